"""The section on the training accounts' countries against Instagram's, and the weights that follow."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import PercentFormatter

from extractors.core.arrays import Floats
from extractors.core.countries import CODES, NAMES
from extractors.mix import INSTAGRAM
from geo.model.model import Source
from geo.page import COLOURS, GREY, Chart, Section, new_figure

_COUNTRIES_SHOWN = 20
_BAR = 0.4


@dataclass(frozen=True)
class Shares:
    name: str
    accounts: Floats  # by country
    weight: Floats  # of one account; NaN for a country that has none


def training_shares(sources: Sequence[Source]) -> Shares:
    """Of the sources named after Twitter or, if there are none, of all."""
    twitter = [source for source in sources if "twitter" in source.name.lower()]
    counts = np.array([[source.accounts.get(code, 0) for code in CODES] for source in twitter or sources])
    weights = np.array([[source.weights.get(code, 0) for code in CODES] for source in twitter or sources])
    accounts = counts.sum(axis=0)
    weight = (counts * weights).sum(axis=0) / np.where(accounts, accounts, np.nan)
    return Shares("Twitter" if twitter else "Training", accounts, weight)


def weights_section(sources: Sequence[Source]) -> Section:
    found = training_shares(sources)
    share = found.accounts / found.accounts.sum()
    shown = np.argsort(np.maximum(share, INSTAGRAM), kind="stable")[-_COUNTRIES_SHOWN:]
    shown = shown[np.argsort(INSTAGRAM[shown])]
    rows, names = np.arange(len(shown)), [NAMES[CODES[country]] for country in shown]

    shares, axes = new_figure(5)
    axes.barh(rows + _BAR / 2, share[shown], _BAR, color=COLOURS[0], label=f"{found.name} accounts")
    axes.barh(rows - _BAR / 2, INSTAGRAM[shown], _BAR, color=COLOURS[1], label="Instagram users")
    axes.set_yticks(rows, names)
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.set(xlabel="share of all", ylim=(-0.7, len(rows) - 0.3))
    axes.legend(loc="lower right")

    weights, axes = new_figure(4.6)
    weight = np.nan_to_num(found.weight[shown], nan=1)
    bars = axes.barh(rows, weight - 1, left=1, color=[COLOURS[int(each > 1)] for each in weight])
    labels = ["no accounts" if np.isnan(each) else f"×{each:.2f}" for each in found.weight[shown]]
    axes.bar_label(bars, labels, padding=3, fontsize=9)
    axes.axvline(1, color=GREY)
    axes.set_xscale("log", base=2)
    axes.set_yticks(rows, names)
    axes.set(xlabel="weight of one account in training", ylim=(-0.7, len(rows) - 0.3))
    axes.set_xlim(weight.min() / 1.8, weight.max() * 1.8)

    return Section(
        f"{found.name} against Instagram",
        "The model learned from accounts whose countries are mixed differently from Instagram's. This section "
        "describes the model, not the accounts reported on.",
        [
            Chart(
                "shares",
                shares,
                "Each country's share of the training accounts and of Instagram's users",
                f"Each large country's share of the {found.accounts.sum():,} {found.name.replace('Tr', 'tr')} accounts, "
                "and of Instagram's published users. Left alone, a model would favour those whose blue bar is longer.",
            ),
            Chart(
                "weights",
                weights,
                "The training weight of an account of each country",
                "An account counts for its country's wanted share (Instagram's, unless training named another "
                "population) over the share found, smoothed and capped. The average account has weight 1.",
            ),
        ],
    )
