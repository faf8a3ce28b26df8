"""The sections that need the truth: accuracy against coverage, calibration, country size and confusions."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from extractors.core.arrays import Floats
from extractors.core.countries import NAMES
from extractors.wording import Wording
from geo.metrics import SIGNAL, Evaluation, MethodScores, Score
from geo.model.model import Model
from geo.page import COLOURS, GREY, Chart, Section, Table, new_figure

SLOTS, VOTING, CLASS_PER_COUNTRY = "slots", "voting", "a class per country"
_COLOUR = {SLOTS: COLOURS[0], VOTING: COLOURS[1], CLASS_PER_COUNTRY: COLOURS[2]}
#: Countries are grouped by their number of training accounts, from each of these up.
_SIZES = (0, 30, 100, 300, 1_000, 3_000)
_CURVE_POINTS = 200
_COUNTRIES_SHOWN = 20


@dataclass(frozen=True)
class SizeGroup:
    label: str
    countries: int
    accounts: int
    accuracy: dict[str, float]  # by method, every account answered


def share(value: float | None) -> str:
    return "-" if value is None else f"{value:.1%}"


def _methods(evaluation: Evaluation) -> dict[str, tuple[str, MethodScores]]:
    """The prefix of each method's columns among the outcomes, and its scores. The model's own comes first."""
    if evaluation.method == "voting":
        return {VOTING: ("", evaluation.model)}
    return {SLOTS: ("", evaluation.model), VOTING: ("voting_", evaluation.voting)}


def coverage_curve(scored: pl.DataFrame, prefix: str) -> tuple[Floats, Floats]:
    """Coverage and accuracy at every threshold that makes a difference, thinned to what can be drawn."""
    right = pl.col(f"{prefix}guess").eq_missing(pl.col("truth"))
    ties = scored.group_by(probability=f"{prefix}probability").agg(pl.len(), right=right.sum())
    ties = ties.filter(pl.col("probability") > 0).sort("probability", descending=True)
    answered, hits = ties["len"].cum_sum().to_numpy(), ties["right"].cum_sum().to_numpy()
    kept = np.unique(np.searchsorted(answered, np.linspace(0, 1, _CURVE_POINTS + 1)[1:] * answered.max(initial=0)))
    kept = kept[kept < len(answered)]
    return answered[kept] / scored.height, hits[kept] / answered[kept]


def _in_percent(axes: Axes, across: str, up: str) -> None:
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel=across, ylabel=up, xlim=(0, 1.02))


def _coverage_chart(evaluation: Evaluation, scored: pl.DataFrame) -> Chart:
    figure, axes = new_figure()
    for name, (prefix, _) in _methods(evaluation).items():
        coverage, accuracy = coverage_curve(scored, prefix)
        axes.plot(coverage, accuracy, color=_COLOUR[name], label=name, marker="." if len(coverage) < 20 else "")
    at, mark = evaluation.model.at_threshold, f"threshold {evaluation.threshold:g}"
    if at.accuracy is not None:
        axes.axvline(at.coverage, color=GREY, linestyle=":")
        label = f"{mark}: {share(at.accuracy)} right, {share(at.coverage)} answered"
        axes.plot(at.coverage, at.accuracy, "o", color="black", label=label)
    _in_percent(axes, "coverage: accounts answered", "accuracy of the answers")
    low = min(axes.get_ylim()[0], 0.9)
    axes.set_ylim(max(low - 0.2 * (1 - low), -0.02), 1 + 0.03 * (1 - low))
    axes.legend(loc="lower left", fontsize=9)
    where = f"The dot marks the {mark}." if at.answered else f"No account reaches the {mark}."
    how = f"Lowering the threshold moves right along a curve: more accounts are answered, fewer rightly. {where}"
    return Chart("accuracy-coverage", figure, "Curves of accuracy against coverage", how)


def _calibration_chart(evaluation: Evaluation) -> Chart:
    figure, axes = new_figure()
    axes.plot([0, 1], [0, 1], color=GREY, linestyle=":")
    for name, (_, scores) in _methods(evaluation).items():
        bins = np.array([(each.probability, each.accuracy, each.accounts) for each in scores.calibration]).T
        label = f"{name}: off by {100 * scores.calibration_error:.1f} points on average"
        axes.plot(bins[0], bins[1], color=_COLOUR[name], label=label)
        axes.scatter(bins[0], bins[1], 8 + 300 * bins[2] / evaluation.accounts, _COLOUR[name], clip_on=False)
    _in_percent(axes, "probability given to the best guess", "best guesses that were right")
    figure.legend(loc="outside upper center", fontsize=9, frameon=False)
    how = (
        "On the dotted line a probability means what it says; below it the model is too sure, above it too modest. "
        "A larger dot holds more accounts."
    )
    return Chart("calibration", figure, "Calibration: accuracy against stated probability", how)


def _cells(score: Score) -> list[str]:
    interval = "" if score.low is None or score.high is None else f"{100 * score.low:.1f}–{score.high:.1%}"
    return [share(score.coverage), share(score.accuracy), interval]


def accuracy_section(evaluation: Evaluation, scored: pl.DataFrame) -> Section:
    model, voting = evaluation.model, evaluation.voting
    pairs = [(model.all_answered, voting.all_answered), *zip(model.by_threshold, voting.by_threshold, strict=True)]
    columns = ["threshold", "coverage", "accuracy", "95% interval", "voting's coverage", "voting's accuracy"]
    rows = [
        [f"{own.threshold:g}" if at else "none", *_cells(own), *_cells(voted)[:2]]
        for at, (own, voted) in enumerate(pairs)
    ]
    width = 4 if evaluation.method == "voting" else len(columns)
    return Section(
        "Accuracy and coverage",
        "Accuracy is the share of answers that are right, coverage the share of accounts that get one. Both count "
        "only accounts with a known country, which are easier to place than a raw export."
        + " “Slots” is the model, which picks among the best candidates of each account."
        * (width > 4),
        [
            _coverage_chart(evaluation, scored),
            Table(columns[:width], [row[:width] for row in rows]),
            _calibration_chart(evaluation),
        ],
    )


def size_groups(model: Model, evaluation: Evaluation, scored: pl.DataFrame) -> list[SizeGroup]:
    guesses = {name: f"{prefix}guess" for name, (prefix, _) in _methods(evaluation).items()}
    if SIGNAL + Wording.name in scored.columns:
        guesses[CLASS_PER_COUNTRY] = SIGNAL + Wording.name
    trained = sum((Counter(source.accounts) for source in model.sources), Counter[str]())
    size = pl.col("truth").cast(pl.String).replace_strict(trained, default=0)
    groups = []
    for low, high in pairwise([*_SIZES, np.inf]):
        if (rows := scored.filter((size >= low) & (size < high))).height:
            label = f"{low:,}+" if high == np.inf else f"{low:,}–{high - 1:,}"
            right = {name: pl.col(column).eq_missing(pl.col("truth")).mean() for name, column in guesses.items()}
            groups.append(SizeGroup(label, rows["truth"].n_unique(), rows.height, rows.select(**right).to_dicts()[0]))
    return groups


def _size_chart(groups: list[SizeGroup]) -> Chart:
    figure, axes = new_figure(3.7)
    accounts = np.array([group.accounts for group in groups])
    for at, name in enumerate(groups[0].accuracy):
        accuracy = np.array([group.accuracy[name] for group in groups])
        error, across = np.sqrt(accuracy * (1 - accuracy) / accounts), np.arange(len(groups)) + 0.05 * (at - 1)
        axes.errorbar(across, accuracy, error, marker="o", color=_COLOUR[name], label=name, elinewidth=1)
    axes.set_xticks(range(len(groups)), [f"{group.label}\n({group.accounts:,})" for group in groups], fontsize=9)
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.set(xlabel="training accounts of the true country (accounts scored)", ylabel="accuracy, everyone answered")
    axes.set(ylim=(-0.03, 1.03), xlim=(-0.4, len(groups) - 0.6))
    figure.legend(loc="outside upper center", ncols=3, fontsize=9, frameon=False)
    how = "Countries that the model saw little of are on the left. Whiskers are one standard error."
    if CLASS_PER_COUNTRY in groups[0].accuracy:
        how += (
            f" “A class per country” is the {Wording.title} signal alone, a linear model over the text. It cannot name "
            "a country it has hardly seen, and it reads less than the others, which have it among their signals."
        )
    return Chart("accuracy-by-country-size", figure, "Accuracy of each method by the size of the country", how)


def countries_section(model: Model, evaluation: Evaluation, scored: pl.DataFrame) -> Section:
    largest = [
        [NAMES[each.country], f"{each.accounts:,}", *map(share, (each.accuracy, each.coverage, each.precision))]
        for each in evaluation.by_country[:_COUNTRIES_SHOWN]
    ]
    caption = (
        "The largest countries. Accuracy is with everyone answered, coverage is at the threshold, and precision is how "
        "often an answer that names the country is right."
    )
    table = Table(["country", "accounts", "accuracy", "coverage", "precision"], largest, caption)
    chart = _size_chart(size_groups(model, evaluation, scored))
    return Section("Accuracy by country", "Whether small countries are served as well as large ones.", [chart, table])


def confusions_section(evaluation: Evaluation) -> Section:
    accounts = {each.country: each.accounts for each in evaluation.by_country}
    rows = [
        [NAMES[each.truth], NAMES[each.guess], f"{each.accounts:,}", share(each.accounts / accounts[each.truth])]
        for each in evaluation.confusions
    ]
    table = Table(["lives in", "taken for", "accounts", "of all who live there"], rows)
    how = "The wrong best guesses that occur most, whatever their probability."
    return Section("Commonest confusions", how, [table if rows else "No best guess was wrong."])
