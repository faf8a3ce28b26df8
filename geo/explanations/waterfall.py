"""The waterfall of one explanation.

shap's own waterfall sorts every step by size, which would mix the population and the stated facts in with SHAP.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from extractors.core.countries import NAMES
from extractors.core.errors import GeoError
from geo.explanations.records import Explanation
from geo.explanations.words import percent, shap_steps, visible
from geo.files import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMATS = ("png", "svg", "pdf")
_ROW_INCHES, _MARGIN_INCHES = 0.27, 1.25
_BAR = 0.7
_LONGEST_ID = 40


@dataclass(frozen=True)
class Waterfall:
    start: float
    steps: list[tuple[str, float]]  # the model's own
    later: list[tuple[str, float]]  # applied after it
    axis: str
    outcome: str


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
        axis = f"votes for {NAMES[country]}" + (f" less {NAMES[rival]}" if rival else "")
        return Waterfall(0, steps, [], axis, "lead")
    first, last = explanation.adjustments[0], explanation.adjustments[-1]
    return Waterfall(
        shap.start if shap else first.log_odds - first.value,
        shap_steps(shap) if shap else [],
        [(each.title, each.value) for each in explanation.adjustments],
        f"log-odds of {NAMES[country]}",
        percent(last.probability),
    )


def draw_waterfall(waterfall: Waterfall, title: str = "") -> Figure:
    from geo.page import COLOURS, GREY, new_figure

    labels = [label for label, _ in waterfall.steps] + [f"then {label}" for label, _ in waterfall.later]
    values = np.array([value for _, value in (*waterfall.steps, *waterfall.later)])
    colours = [COLOURS[int(value < 0)] for _, value in waterfall.steps] + [GREY] * len(waterfall.later)
    levels, rows = np.cumsum([waterfall.start, *values]), np.arange(len(values))
    left = np.minimum(levels[:-1], levels[1:])

    figure, axes = new_figure(_ROW_INCHES * (len(rows) + title.count("\n") + bool(title)) + _MARGIN_INCHES)
    axes.grid(False, axis="y")
    axes.use_sticky_edges = False
    bars = axes.barh(rows, np.abs(values), _BAR, left, color=colours)
    axes.bar_label(bars, [f"{value:+z.2f}" for value in values], padding=3, fontsize=9)
    axes.vlines(levels, np.append(-1, rows - _BAR / 2), np.append(rows + _BAR / 2, len(rows)), GREY, lw=0.6)
    axes.plot(levels[[0, -1]], [-1, len(rows)], "o", color="black")
    axes.annotate(waterfall.outcome, (levels[-1], len(rows)), (6, 0), textcoords="offset points", va="center")
    axes.set_yticks(range(-1, len(rows) + 1), ["at the start", *labels, "in the end"])
    axes.tick_params("y", length=0)
    room = max(np.ptp(levels), 1)
    axes.set(xlabel=waterfall.axis, ylim=(len(rows) + 0.6, -1.6))
    axes.set_xlim(levels.min() - 0.04 * room, levels.max() + 0.22 * room)
    if title:
        figure.suptitle(title, fontsize=11)
    return figure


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
