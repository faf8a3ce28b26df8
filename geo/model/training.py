"""Training: extractors out of fold, then both meta-classifiers on the same evidence, then the test split."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from extractors.base import Extractor
from extractors.batch import Batch
from extractors.core.arrays import Floats
from extractors.core.errors import GeoError
from extractors.signals import gather_evidence, make_extractors
from geo.audiences.follows import FollowerCountries, Follows, thin_out
from geo.evaluation import evaluate_batches
from geo.model.decider import Observed
from geo.model.examples import BATCH_ACCOUNTS, Part, TrainingSet, prepare
from geo.model.fingerprints import fingerprints
from geo.model.model import Model
from geo.model.population import Population, read_population
from geo.model.splits import FOLDS
from geo.model.stack import Stack
from geo.model.voting import Voting
from geo.prediction import PredictOptions

METHODS = ("stack", "voting")
_REPORT_EVERY_TREES = 100


@dataclass(frozen=True)
class TrainOptions:
    method: str = "stack"
    signals: Sequence[str] | None = None
    #: The mix to weight the accounts towards, and the mix the first file was drawn from if it is not to be measured.
    population: Population = "instagram"
    source_population: Population | None = None
    follows: Any = None
    language_detector: str = "pycld2"
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise GeoError(f"no method is called {self.method!r}; choose {' or '.join(METHODS)}")
        make_extractors(self.signals, self.language_detector)


class Study(NamedTuple):
    """All that the meta-classifiers are fitted on."""

    model: Model  # with its extractors fitted, and nothing else
    real: list[Observed]
    copies: list[Observed]  # thinned
    test: pl.DataFrame


def train_model(files: Mapping[str, pl.DataFrame], options: TrainOptions, say: Callable[[str], None]) -> Model:
    """Train on batches of accounts, each a source with its own mix of countries."""
    model, real, copies, test = study(files, options, say)
    model.voting.fit(real)
    if options.method == "stack":
        say("Fitting the ranker and the trees")
        model.stack = Stack(
            model.mix, options.seed, lambda trees: None if trees % _REPORT_EVERY_TREES else say(f"{trees} trees")
        )
        model.stack.fit(real + copies)
    # Every test account may repeat what a training account says.
    if len(test) and not model.was_trained_on(test).all():
        model.test = evaluate_batches(model, test.iter_slices(BATCH_ACCOUNTS), PredictOptions(jobs=1)).to_dict()
    return model


def study(files: Mapping[str, pl.DataFrame], options: TrainOptions, say: Callable[[str], None]) -> Study:
    found = None if options.source_population is None else read_population(options.source_population)
    follows = None if options.follows is None else Follows.read(options.follows)
    data = prepare(files, read_population(options.population), found)
    say(f"Training on {sum(part.examples.batch.size for part in data.parts):,} accounts, testing on {len(data.test):,}")

    by_fold = []
    for fold in range(FOLDS):
        say(f"Fitting the extractors, fold {fold + 1} of {FOLDS}")
        by_fold.append(fit_extractors([part for part in data.parts if part.fold != fold], options))
    say("Fitting the extractors on all folds")
    prints = np.unique(np.concatenate([fingerprints(part.examples.batch.accounts) for part in data.parts]))
    model = Model(fit_extractors(data.parts, options), data.mix, Voting(data.mix), None, data.sources, prints)

    test = data.test
    if follows is not None:
        say("Placing the followers")
        followers = FollowerCountries(follows, _judge_followers(model, data, by_fold, options))
        for part in data.parts:
            part.examples.batch.accounts = followers.attach(part.examples.batch.accounts)
        test = followers.attach(test)

    real = [observe(part, by_fold[part.fold]) for part in data.parts]
    copies = [observe(copy, by_fold[part.fold]) for part in data.parts for copy in part.thinned()]
    return Study(model, real, copies, test)


def fit_extractors(parts: Sequence[Part], options: TrainOptions) -> list[Extractor]:
    extractors = make_extractors(options.signals, options.language_detector)
    for extractor in extractors:
        extractor.fit([part.examples for part in parts])
    return extractors


def observe(part: Part, extractors: Sequence[Extractor]) -> Observed:
    return Observed(part.examples, gather_evidence(extractors, part.examples.batch), part.validation)


def _judge_followers(
    model: Model, data: TrainingSet, by_fold: Sequence[Sequence[Extractor]], options: TrainOptions
) -> Iterator[tuple[pl.Series, sparse.csr_array]]:
    """Every account's countries as prediction would give them, from extractors that were not fitted on it."""
    observed = [observe(part, by_fold[part.fold]) for part in data.parts]
    first = Stack(model.mix, options.seed, trees=1)
    first.fit(observed)
    mix: Floats = read_population(options.population)
    others = (Batch(accounts) for accounts in data.others.iter_slices(BATCH_ACCOUNTS))
    unseen = ((batch, gather_evidence(model.extractors, batch)) for batch in others)
    for group in ([(each.examples.batch, each.evidence) for each in observed], unseen):
        for batch, evidence in group:
            judged = model.judge(batch, evidence, first, mix, facts=True)
            yield batch.accounts["account"], thin_out(judged.probabilities, judged.has_evidence)
