"""The section on Twitter's countries against Instagram's, and the training weights that follow."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from extractors.core.arrays import Floats
from extractors.core.countries import CODES, NAMES
from extractors.mix import INSTAGRAM
from geo.model.model import Source
from geo.model.population import read_population
from geo.page import COLOURS, GREY, Chart, Section, new_figure

_COUNTRIES_SHOWN = 20
_BAR = 0.4


def _shares_figure(names: Sequence[str], twitter: Floats, instagram: Floats, training: Floats) -> Figure:
    figure, axes = new_figure(5)
    rows = np.arange(len(names))
    axes.barh(rows + _BAR / 2, twitter, _BAR, color=COLOURS[0], label="Twitter's users")
    axes.barh(rows - _BAR / 2, instagram, _BAR, color=COLOURS[1], label="Instagram's users")
    axes.plot(training, rows + _BAR / 2, "|", color="black", markeredgewidth=1.5, label="training accounts")
    axes.set_yticks(rows, names)
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.set(xlabel="share of all", ylim=(-0.7, len(rows) - 0.3))
    axes.legend(loc="lower right")
    return figure


def _weights_figure(names: Sequence[str], weights: Floats) -> Figure:
    """A country without training accounts has the weight NaN."""
    figure, axes = new_figure(4.6)
    rows, drawn = np.arange(len(names)), np.nan_to_num(weights, nan=1)
    bars = axes.barh(rows, drawn - 1, left=1, color=[COLOURS[int(each > 1)] for each in drawn])
    labels = ["no accounts" if np.isnan(each) else f"×{each:.2f}" for each in weights]
    axes.bar_label(bars, labels, padding=3, fontsize=9)
    axes.axvline(1, color=GREY)
    axes.set_xscale("log", base=2)
    axes.set_yticks(rows, names)
    axes.set(xlabel="weight of one account in training", ylim=(-0.7, len(rows) - 0.3))
    axes.set_xlim(float(drawn.min()) / 1.8, float(drawn.max()) * 1.8)
    return figure


def weights_section(sources: Sequence[Source]) -> Section:
    """Each training file has its own weights; those of the largest are shown."""
    source, twitter = max(sources, key=lambda each: sum(each.accounts.values())), read_population("twitter")
    accounts = np.array([source.accounts.get(code, 0) for code in CODES])
    weights, training = np.array([source.weights.get(code, np.nan) for code in CODES]), accounts / accounts.sum()
    shown = np.argsort(np.max([twitter, INSTAGRAM, training], axis=0), kind="stable")[-_COUNTRIES_SHOWN:]
    shown = shown[np.argsort(INSTAGRAM[shown])]
    names = [NAMES[CODES[country]] for country in shown]
    return Section(
        "Twitter against Instagram",
        "Truth comes from Twitter, whose countries are mixed differently from Instagram's. This section describes "
        f"the model and the {accounts.sum():,} accounts of its largest training file, not the accounts reported on.",
        [
            Chart(
                "shares",
                _shares_figure(names, twitter[shown], INSTAGRAM[shown], training[shown]),
                "Each country's share of Twitter's users, of Instagram's users and of the training accounts",
                "Twitter's shares are those of a random sample of its stream, Instagram's those of its published "
                "users. Left alone, a model taught on Twitter would favour the countries whose blue bar is longer.",
            ),
            Chart(
                "weights",
                _weights_figure(names, weights[shown]),
                "The training weight of an account of each country",
                "An account counts for its country's wanted share (Instagram's by default) over its share in the "
                "source, smoothed and capped; the average account counts for 1. The source's share is that of the "
                "training accounts, the black mark in the figure above, unless training was given another.",
            ),
        ],
    )
