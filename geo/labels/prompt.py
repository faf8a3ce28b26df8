"""The terminal face of a `Review`: one question on the screen, one key to answer it."""

import signal

import click
import polars as pl

from extractors.core.countries import NAMES
from extractors.core.errors import GeoError
from geo.labels.queue import describe
from geo.labels.typed import UNDECIDED, as_decisions
from labeling.review import Question, Review

_DIGITS = "123456789"
_STATUS_KEYS = {"n": "no_place", "m": "several"}
_KEYS = "[c] other country  [n] no place  [m] several  [s] skip  [u] undo  [q] quit"
_LONGEST_LINE = 200


def prompt(review: Review) -> None:
    """Ask until the person quits. It waits after the last question too, so that that answer can be undone."""
    # Under the handler that polars installs, Ctrl-C does not interrupt the wait for a typed line.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        while True:
            _show(review)
            if not _act(review):
                return
    except KeyboardInterrupt, EOFError, click.Abort:
        click.echo(err=True)


def _act(review: Review) -> bool:
    """Wait for a key that means something, and act on it. False to quit."""
    question = review.current
    decisions = dict(zip(_DIGITS, question.choices, strict=False)) | _STATUS_KEYS if question else {}
    while (key := click.getchar().lower()) not in ("q", ""):
        if key == "u":
            review.undo()
        elif not question:
            continue
        elif key in decisions:
            review.decide(decisions[key])
        elif key == "s":
            review.skip()
        elif key == "c":
            if decision := _typed_country():
                review.decide(decision)
        else:
            continue
        return True
    return False


def _typed_country() -> str | None:
    while True:
        typed = click.prompt("Country code or name (Enter to go back)", "", show_default=False, err=True)
        try:
            decision = as_decisions(pl.Series([typed]), "").item()
        except GeoError:
            click.echo(f"{typed!r} is not a country.", err=True)
        else:
            return None if decision == UNDECIDED else decision


def _show(review: Review) -> None:
    lines = [""]
    if review.steps:
        last, decision = review.questions[len(review.steps) - 1], review.steps[-1]
        outcome = f"saved as {NAMES.get(decision, decision.replace('_', ' '))}" if decision else "skipped"
        lines += [click.style(f"{_clipped(last.location)}: {outcome}", dim=True), ""]
    if question := review.current:
        lines += _question(question, f"{len(review.steps) + 1:,} of {len(review.questions):,}")
    else:
        lines.append("That was the last one.  [u] undo  [q] quit")
    click.echo("\n".join(lines), err=True)


def _question(question: Question, position: str) -> list[str]:
    accounts = f"{question.accounts:,} account{'s' * (question.accounts != 1)}"
    choices = [f"[{digit}] {NAMES[code]}" for digit, code in zip(_DIGITS, question.choices, strict=False)]
    return [
        f"{position}  {click.style(_clipped(question.location), bold=True)}  ({accounts})",
        *(f"  {source:<10} {_clipped(describe(answer))}" for source, answer in question.answers.items()),
        *(["  ".join(choices)] if choices else []),
        _KEYS,
    ]


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_LINE else text[:_LONGEST_LINE] + "…"
