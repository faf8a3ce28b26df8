"""An evaluation as terminal tables."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from extractors.core.countries import NAMES
from extractors.signals import SIGNALS

Figures = dict[str, Any]

_COUNTRIES_SHOWN = 15


def scope(figures: Figures) -> str:
    left_out = f"{figures['trained_on']:,} the model trained on and {figures['without_truth']:,} without a country"
    return f"Scored {figures['accounts']:,} accounts with their stated facts hidden; left out {left_out}."


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _score(score: Figures) -> list[str]:
    interval = "" if score["low"] is None else f" ({100 * score['low']:.1f}-{100 * score['high']:.1f})"
    return [_percent(score["accuracy"]) + interval, _percent(score["coverage"])]


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for at, column in enumerate(columns):
        table.add_column(column, justify="right" if at else "left")
    for row in rows:
        table.add_row(*row)
    return table


def headline(figures: Figures) -> Table:
    """Accuracy with coverage, the model beside voting."""
    methods = {figures["method"]: figures["model"]} | (
        {"voting": figures["voting"]} if figures["method"] != "voting" else {}
    )
    scores = list(methods.values())

    def row(label: str, cells: Iterable[list[str]]) -> list[str]:
        return [label, *(cell for pair in cells for cell in pair)]

    rows = [
        row("everyone", (_score(each["all_answered"]) for each in scores)),
        row("most confident", (_score(each["most_confident"]) for each in scores)),
        *[
            row(f"threshold {same[0]['threshold']:g}", map(_score, same))
            for same in zip(*(each["by_threshold"] for each in scores), strict=True)
        ],
        row("macro accuracy", ([_percent(each["macro_accuracy"]), ""] for each in scores)),
        row("calibration error", ([f"{each['calibration_error']:.3f}", ""] for each in scores)),
    ]
    return _table(row("answering", ([f"{name} accuracy\n(95% interval)", "coverage"] for name in methods)), rows)


def print_scores(figures: Figures) -> None:
    console = Console(highlight=False)
    console.print(headline(figures))
    wanted, found = f"{figures['wanted_accuracy']:.1%} accuracy", figures["model"]["for_wanted_accuracy"]
    if found:
        accuracy, coverage = _score(found)
        console.print(
            f"For {wanted} on this file use --threshold {found['threshold']:g}: {accuracy} at {coverage} coverage."
        )
    else:
        console.print(f"No threshold gives {wanted} on this file.")
    console.print(f"The truth is among the four candidates for {figures['truth_in_slots']:.1%} of the accounts.")

    at = f"\nat {figures['threshold']:g}"
    shares = ("accuracy", "voting_accuracy", "coverage", "precision")
    countries = [
        [
            f"{each['country']} {NAMES[each['country']]}",
            f"{each['accounts']:,}",
            *(_percent(each[name]) for name in shares),
        ]
        for each in figures["by_country"][:_COUNTRIES_SHOWN]
    ]
    columns = [
        "largest countries",
        "accounts",
        "accuracy,\neveryone",
        "voting,\neveryone",
        f"coverage{at}",
        f"precision{at}",
    ]
    console.print(_table(columns, countries))
    signals = [
        [SIGNALS[each["signal"]].title, _percent(each["coverage"]), _percent(each["accuracy"])]
        for each in figures["by_signal"]
    ]
    console.print(_table(["signal alone", "present", "right"], signals))
