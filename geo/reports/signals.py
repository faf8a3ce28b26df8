"""The sections on what the signals contribute: importance, SHAP and the scorecard."""

import warnings
from collections.abc import Sequence

import numpy as np
import polars as pl
import shap
from matplotlib.figure import Figure

from geo.explanations.contrast import title_of
from geo.metrics import SIGNAL
from geo.page import COLOURS, Chart, Section, Table, new_figure
from geo.reports.accuracy import share
from geo.reports.influence import Impacts, Importance
from geo.reports.survey import Survey

_ROW_INCHES, _MARGIN_INCHES = 0.27, 0.8


def _bars(titles: Sequence[str], values: Sequence[float], axis: str, style: str) -> Figure:
    figure, axes = new_figure(_ROW_INCHES * len(titles) + _MARGIN_INCHES)
    axes.grid(False)
    order = np.argsort(values)[::-1]
    drawn = shap.Explanation(np.array(values), feature_names=list(titles))
    shap.plots.bar(drawn, max_display=len(titles), order=order, ax=axes, show=False)
    # shap labels every bar twice, in large type.
    axes.set_yticks(range(len(titles), 0, -1), [titles[at] for at in order.tolist()], color="black")
    for bar, text, at in zip(axes.patches, axes.texts, order.tolist(), strict=True):
        bar.set_facecolor(COLOURS[0])
        text.set(text=format(values[at], style), fontsize=9, color="black")
    axes.tick_params(labelsize=10)
    axes.set_xlim(0, 1.15 * max(values) or 1)
    axes.set_ylim(0.4, len(titles) + 0.6)
    axes.set_xlabel(axis, fontsize=10)
    return figure


def importance_section(found: Sequence[Importance], scope: str) -> Section:
    axis = "probability moved, percentage points"
    raw = _bars([each.title for each in found], [100 * each.overall for each in found], axis, ".1f")
    titles = [f"{each.title} ({each.accounts:,})" for each in found]
    normalised = _bars(titles, [100 * each.where_present for each in found], axis, ".1f")
    return Section(
        "Feature importance",
        f"How much probability moves to other countries when one signal is withheld from the model. {scope}",
        [
            Chart(
                "importance",
                raw,
                "Bars of each signal's importance over all accounts",
                "Averaged over all accounts, so a signal that few have looks small however decisive it is. "
                "Signals that repeat one another each look smaller than they would alone.",
            ),
            Chart(
                "importance-normalised",
                normalised,
                "Bars of each signal's importance where it is present",
                "The same, normalised by how often the signal is present: what it is worth to an account that has it. "
                "The number of such accounts is in brackets; a bar that rests on a handful is rough.",
            ),
        ],
    )


def _beeswarm(found: Impacts) -> Figure:
    figure, axes = new_figure(0.34 * len(found.titles) + _MARGIN_INCHES)
    axes.grid(False)
    drawn = shap.Explanation(found.values, data=found.strength, feature_names=found.titles)
    # shap shuffles the dots with numpy's global generator. The picture must repeat, and the caller's draws too.
    state = np.random.get_state()
    np.random.seed(0)
    try:
        with warnings.catch_warnings():
            # A row without strengths is drawn grey, as wanted, but not without a warning.
            warnings.filterwarnings("ignore", "All-NaN")
            shap.plots.beeswarm(drawn, max_display=len(found.titles), ax=axes, plot_size=None, s=7, show=False)
    finally:
        np.random.set_state(state)
    for dots in axes.collections:
        dots.set_clim(0, 1)
    axes.tick_params(labelsize=10)
    axes.tick_params("y", length=0)
    axes.set_xlabel("SHAP: log-odds for the best guess", fontsize=10)
    scale = figure.axes[-1]
    scale.set_ylabel("strength for the best guess", fontsize=10)
    scale.set_yticks([0, 1], ["none", "full"], fontsize=9)
    return figure


def shap_section(found: Impacts, scope: str) -> Section:
    mean = _bars(found.titles, np.abs(found.values).mean(axis=0).tolist(), "mean absolute SHAP, log-odds", ".2f")
    return Section(
        "SHAP",
        "What each signal adds to the odds of the model's best guess against all other countries, before the "
        f"population and the stated facts are applied. +1 nearly triples the odds. {scope}",
        [
            Chart(
                "shap-beeswarm",
                _beeswarm(found),
                "SHAP beeswarm: a dot for each account and signal",
                "Each dot is an account. Right of the line the signal spoke for the best guess, left of it for a "
                "rival. Red dots had strong evidence for that country, blue ones none; grey rows are not signals.",
            ),
            Chart(
                "shap-mean-impact",
                mean,
                "Bars of each signal's mean absolute SHAP value",
                "The mean distance of those dots from the line: the longer the bar, the more the model leans on it.",
            ),
        ],
    )


def scorecard_section(survey: Survey) -> Section:
    weights = survey.predictor.model.voting.weights
    if survey.evaluation:
        how = "How many of the scored accounts have each signal, and how often its strongest country is the truth."
        columns = ["signal", "present", "right", "weight in voting"]
        rows = [
            [title_of(each.signal), share(each.coverage), share(each.accuracy), f"{weights[each.signal]:.2f}"]
            for each in sorted(survey.evaluation.by_signal, key=lambda each: -each.coverage)
        ]
    else:
        how = "How many of the accounts have each signal. Richer exports, with posts and geotags, get more answers."
        columns = ["signal", "present", "weight in voting"]
        present = survey.outcomes.select(pl.col(SIGNAL + name).is_not_null().mean().alias(name) for name in weights)
        rows = [
            [title_of(signal), share(coverage), f"{weights[signal]:.2f}"]
            for signal, coverage in sorted(present.row(0, named=True).items(), key=lambda each: -each[1])
        ]
    return Section("Signal scorecard", how, [Table(columns, rows)])
