"""The waterfall of one explanation, drawn by shap."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from extractors.core.countries import NAMES
from extractors.core.errors import GeoError
from geo.explanations.records import Explanation
from geo.explanations.words import chance, percent, shap_steps, visible
from geo.files import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMATS = ("png", "svg", "pdf")
_ROW_INCHES, _MARGIN_INCHES = 0.3, 1.3
_LONGEST_ID = 40


@dataclass(frozen=True)
class Waterfall:
    start: float
    steps: list[tuple[str, float]]  # the model's own
    later: list[tuple[str, float]]  # applied after it
    axis: str


def waterfall_of(explanation: Explanation) -> Waterfall | None:
    """None for an account without evidence."""
    country, shap, votes = explanation.explained, explanation.shap, explanation.votes
    if country is None:
        return None
    if votes:
        totals = {each.country: sum(vote.weight for vote in votes if vote.country == each.country) for each in votes}
        rival = max(sorted(set(totals) - {country}), key=totals.__getitem__, default=None)
        signs = {country: 1, rival: -1}
        steps = [(vote.title, vote.weight * signs[vote.country]) for vote in votes if vote.country in signs]
        return Waterfall(0, steps, [], f"votes for {NAMES[country]}" + (f" less {NAMES[rival]}" if rival else ""))
    later = [(each.title, each.value) for each in explanation.adjustments]
    axis = f"log-odds of {NAMES[country]}"
    if shap:
        return Waterfall(shap.start, shap_steps(shap), later, axis)
    alone = next(each.model_probability for each in explanation.candidates if each.country == country)
    alone = max(alone, 1e-4)
    return Waterfall(float(np.log(alone / (1 - alone))), [], later, axis)


def draw_waterfall(waterfall: Waterfall, title: str = "") -> "Figure":
    import shap
    from matplotlib import pyplot

    from geo.page.figures import GREY, WIDTH_INCHES

    labels, values = zip(*waterfall.steps, *waterfall.later, strict=True)
    drawn = shap.Explanation(np.array(values), waterfall.start, feature_names=list(labels))
    # This one plot of shap's draws on pyplot's current figure, and picks its own size, fonts and formulas.
    with pyplot.ioff():
        figure = pyplot.figure()
        try:
            axes = shap.plots.waterfall(drawn, max_display=len(values), show=False).figure.axes[0]
        finally:
            pyplot.close(figure)
    for twin in figure.axes[1:]:
        twin.remove()
    figure.set_size_inches(WIDTH_INCHES, _ROW_INCHES * len(values) + _MARGIN_INCHES)
    figure.set_layout_engine("constrained")
    for text in axes.texts:
        text.set_fontsize(9)

    # shap puts the largest step on top. Those that come after the model are told apart by colour and name.
    order = np.argsort(-np.abs(drawn.values))[::-1]
    is_later = order >= len(waterfall.steps)
    names = [f"afterwards: {labels[at]}" if late else labels[at] for at, late in zip(order, is_later, strict=True)]
    axes.set_yticks(range(len(names)), names, color="black")
    for arrow in axes.patches:
        if isinstance(arrow, pyplot.Polygon) and is_later[round(arrow.get_xy()[0, 1])]:
            arrow.set_color(GREY)
    for text in axes.texts:
        if is_later[round(text.get_position()[1])] and text.get_horizontalalignment() != "center":
            text.set_color(GREY)
    axes.tick_params(labelsize=10)
    left, right = axes.get_xlim()
    axes.set_xlim(left - 0.1 * (right - left), right + 0.1 * (right - left))
    axes.set_xlabel(waterfall.axis + _journey(waterfall))
    figure.suptitle(title, fontsize=11)
    return figure


def _journey(waterfall: Waterfall) -> str:
    if not waterfall.later:
        return ""
    end = waterfall.start + sum(value for _, value in (*waterfall.steps, *waterfall.later))
    return f"\nfrom {percent(chance(waterfall.start))} to {percent(min(chance(end), 0.9999))}"


def picture_format(path: Path) -> str:
    if (extension := path.suffix.lower().removeprefix(".")) not in _FORMATS:
        raise GeoError(f"{path}: the waterfall is a .png, .svg or .pdf picture; for data, use --json")
    return extension


def save_waterfall(explanation: Explanation, path: Path) -> None:
    from geo.page.figures import render

    extension, waterfall = picture_format(path), waterfall_of(explanation)
    if waterfall is None:
        raise GeoError(f"{path}: nothing to draw, since the account has no evidence")
    title = visible(explanation.account, _LONGEST_ID)
    if explanation.manual:
        title += f"\ncorrected manually to {NAMES[explanation.manual.country]}; this is the model's own view"
    picture = render(draw_waterfall(waterfall, title), extension)
    with replacing(path) as temporary:
        temporary.write_bytes(picture)
