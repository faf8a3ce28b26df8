"""The figures of an evaluation. Accuracy is over the accounts answered; coverage is the share answered."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl

from extractors.core.arrays import Bools, Floats
from extractors.core.errors import GeoError

#: Starts the name of the column that holds one signal's own guess.
SIGNAL = "signal:"
WANTED_ACCURACY = 0.97
THRESHOLDS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
#: The article quotes its accuracy at this coverage.
ARTICLE_COVERAGE = 0.86
#: Macro accuracy leaves out countries with fewer accounts, whose own accuracy is noise.
MACRO_FROM = 5
_BINS, _CONFUSIONS = 10, 10
_Z_95 = 1.96


@dataclass(frozen=True)
class Score:
    """The answers at one threshold. `low` and `high` bound the accuracy at 95% (Wilson)."""

    threshold: float
    answered: int
    coverage: float
    accuracy: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Bin:
    accounts: int
    probability: float
    accuracy: float


@dataclass(frozen=True)
class MethodScores:
    all_answered: Score  # an account without evidence counts as wrong
    at_threshold: Score
    most_confident: Score  # at the article's coverage
    by_threshold: list[Score]
    #: The lowest threshold at which the answers on this file reach the wanted accuracy, if any does.
    for_wanted_accuracy: Score | None
    macro_accuracy: float | None
    calibration_error: float
    calibration: list[Bin]


@dataclass(frozen=True)
class CountryScore:
    country: str
    accounts: int
    accuracy: float  # all answered
    voting_accuracy: float
    coverage: float  # at the threshold
    precision: float | None  # of the answers at the threshold that name this country


@dataclass(frozen=True)
class SignalScore:
    signal: str
    coverage: float
    accuracy: float | None  # of its strongest country, where it has one


@dataclass(frozen=True)
class Confusion:
    truth: str
    guess: str
    accounts: int


@dataclass(frozen=True)
class Evaluation:
    accounts: int  # scored
    without_truth: int
    trained_on: int
    threshold: float
    wanted_accuracy: float
    truth_in_slots: float
    model: MethodScores
    voting: MethodScores
    by_country: list[CountryScore]
    by_signal: list[SignalScore]
    confusions: list[Confusion]
    method: str = "stack"

    def to_dict(self) -> dict[str, Any]:
        """Plain data, with the model's headline figures repeated at the top."""
        at_threshold = self.model.at_threshold
        headline = {"accuracy": at_threshold.accuracy, "coverage": at_threshold.coverage}
        return headline | {"accuracy_all_answered": self.model.all_answered.accuracy} | asdict(self)


def scorable(outcomes: pl.DataFrame) -> pl.DataFrame:
    return outcomes.filter(pl.col("truth").is_not_null() & ~pl.col("trained_on"))


def measure(outcomes: pl.DataFrame, threshold: float, wanted_accuracy: float = WANTED_ACCURACY) -> Evaluation:
    """From the rows of `geo.evaluation.outcomes`."""
    scored, without_truth = scorable(outcomes), outcomes["truth"].null_count()
    if without_truth == outcomes.height:
        raise GeoError("no account has a `country` to score against; fill it in, or run `geo label-twitter` first")
    if not scored.height:
        raise GeoError("the model was trained on every labelled account here; evaluate it on others")
    wrong = scored.filter(pl.col("guess") != pl.col("truth")).group_by(pl.col("truth", "guess").cast(pl.String)).len()
    return Evaluation(
        scored.height,
        without_truth,
        outcomes.height - without_truth - scored.height,
        threshold,
        wanted_accuracy,
        float(scored["in_slots"].to_numpy().mean()),
        method_scores(scored, "", threshold, wanted_accuracy),
        method_scores(scored, "voting_", threshold, wanted_accuracy),
        _by_country(scored, threshold),
        [_signal_score(scored, name) for name in scored.columns if name.startswith(SIGNAL)],
        [Confusion(*row) for row in wrong.sort(-pl.col("len").cast(int), "truth", "guess").head(_CONFUSIONS).rows()],
    )


def method_scores(scored: pl.DataFrame, prefix: str, threshold: float, wanted_accuracy: float) -> MethodScores:
    scored = scored.with_columns(right=pl.col(f"{prefix}guess").eq_missing(pl.col("truth")))
    probability = scored[f"{prefix}probability"].to_numpy()
    order = np.argsort(-probability, kind="stable")
    probability, right = probability[order], scored["right"].to_numpy()[order]

    def first(answered: int, threshold: float) -> Score:
        return Score(float(threshold), answered, answered / len(right), *_wilson(int(right[:answered].sum()), answered))

    def at(threshold: float) -> Score:
        return first(int(np.count_nonzero((probability >= threshold) & (probability > 0))), threshold)

    ends_a_tie = np.diff(probability, append=0) < 0
    enough = np.flatnonzero(ends_a_tie & (np.cumsum(right) >= wanted_accuracy * np.arange(1, len(right) + 1)))
    confident = max(round(ARTICLE_COVERAGE * len(right)), 1)
    countries = scored.group_by("truth").agg(pl.len(), pl.col("right").mean()).filter(pl.col("len") >= MACRO_FROM)
    bins = _calibration(probability, right)
    return MethodScores(
        first(len(right), 0),
        at(threshold),
        first(confident, probability[confident - 1]),
        [at(each) for each in sorted({*THRESHOLDS, threshold})],
        at(probability[enough[-1]]) if len(enough) else None,
        float(countries["right"].sort().to_numpy().mean()) if countries.height else None,
        sum(each.accounts * abs(each.probability - each.accuracy) for each in bins) / len(right),
        bins,
    )


def _signal_score(scored: pl.DataFrame, column: str) -> SignalScore:
    guess = pl.col(column)
    shares = scored.select(guess.is_not_null().mean(), right=(guess == pl.col("truth")).mean())
    return SignalScore(column.removeprefix(SIGNAL), *shares.row(0))


def _wilson(right: int, count: int) -> tuple[float, float, float] | tuple[None, None, None]:
    if not count:
        return None, None, None
    centre = (right + _Z_95**2 / 2) / (count + _Z_95**2)
    margin = _Z_95 * (right * (count - right) / count + _Z_95**2 / 4) ** 0.5 / (count + _Z_95**2)
    return right / count, max(centre - margin, 0.0), min(centre + margin, 1.0)


def _calibration(probability: Floats, right: Bools) -> list[Bin]:
    which = np.minimum((probability * _BINS).astype(int), _BINS - 1)
    members = [which == each for each in np.unique(which)]
    return [Bin(int(rows.sum()), float(probability[rows].mean()), float(right[rows].mean())) for rows in members]


def _by_country(scored: pl.DataFrame, threshold: float) -> list[CountryScore]:
    answered, right = pl.col("probability") >= threshold, pl.col("guess").eq_missing(pl.col("truth"))
    named = scored.filter(answered).group_by(truth="guess").agg(precision=right.mean())
    table = scored.group_by("truth").agg(
        pl.len(),
        accuracy=right.mean(),
        voting=pl.col("voting_guess").eq_missing(pl.col("truth")).mean(),
        coverage=(answered & pl.col("guess").is_not_null()).mean(),
    )
    table = table.join(named, on="truth", how="left").cast({"truth": pl.String})
    return [CountryScore(*row) for row in table.sort("len", "truth", descending=[True, False]).rows()]
