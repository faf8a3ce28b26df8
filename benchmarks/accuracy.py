"""Print the accuracy tables of docs/model.md.

    python -m benchmarks.accuracy CORPUS_FOLDER

The shipped model's whole recipe is run once per fold, without that fold of the Instagram and creator sets. Each
of those accounts, and each of `twitter_dev`, is scored by the one model that never saw it.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import catboost
import loky
import numpy as np
import polars as pl

from data.build_model import TWITTER, read_sources, recipe, say
from extractors.base import Weighing
from extractors.batch import Batch
from extractors.core.arrays import Floats
from extractors.core.countries import CODES, NOWHERE, to_codes
from extractors.evidence import EvidenceTable
from extractors.mix import INSTAGRAM
from extractors.signals import SIGNALS, gather_evidence
from geo.files import load_accounts
from geo.metrics import MethodScores, method_scores
from geo.model.decider import Observed
from geo.model.examples import without_geotags, without_posts
from geo.model.model import Model
from geo.model.population import estimate_mix, read_population
from geo.model.slots import SLOTS, categories
from geo.model.splits import FOLDS, Splits, id_hashes
from geo.model.stack import Stack
from geo.model.training import study
from geo.model.voting import Voting
from geo.parallel import ONE_THREAD

SETS = ("instagram_dev", "instagram_recent_dev", "twitter_dev", "creators_dev")
VIEWS = {"whole": lambda accounts: accounts, "no geotags": without_geotags, "no posts": without_posts}
ARTICLE_SIGNALS = ("geotag", "bio_place", "flag", "phone", "language", "audience")
#: A country with fewer training accounts is small.
SMALL_BELOW = 500
OURS, UNWEIGHTED, RANKER = "ours", "ours without share reweighting", "ours with one tree"

#: From accounts and their evidence to probabilities for Instagram's mix; all zero without evidence.
Method = Callable[[Batch, EvidenceTable], Floats]


def shifted(probabilities: Floats, factor: Floats) -> Floats:
    odds = probabilities * factor
    return odds / np.maximum(odds.sum(axis=1, keepdims=True), 1e-30)


def only(evidence: EvidenceTable, signals: Sequence[str]) -> EvidenceTable:
    return {signal: rows for signal, rows in evidence.items() if signal in signals}


def deciding(model: Model, decider: Stack | Voting, observed: Sequence[Observed], signals: Sequence[str]) -> Method:
    decider.fit([replace(each, evidence=only(each.evidence, signals)) for each in observed])

    def method(batch: Batch, evidence: EvidenceTable) -> Floats:
        judged = model.judge(batch, only(evidence, signals), decider, INSTAGRAM, facts=False)
        return judged.probabilities * judged.has_evidence[:, None]

    return method


def class_per_country(wording: Weighing, batch: Batch, evidence: EvidenceTable) -> Floats:
    found, odds = wording.weigh(batch), np.zeros((batch.size, len(CODES)))
    odds[found.account] = np.exp(found.log_ratio)
    return shifted(odds, INSTAGRAM)


def published_design(model: Model, observed: Sequence[Observed]) -> Method:
    """The article's signals; slots ranked by voting; CatBoost alone over each signal's strength in each slot."""
    observed = [replace(each, evidence=only(each.evidence, ARTICLE_SIGNALS)) for each in observed]
    voting = Voting(model.mix)
    voting.fit(observed)

    def slots(batch: Batch, evidence: EvidenceTable) -> tuple[np.ndarray, Floats, np.ndarray]:
        strength = np.zeros((batch.size, len(CODES) + 1, len(evidence)), dtype=np.float32)
        for at, rows in enumerate(evidence.values()):
            strength[rows.account, rows.country, at] = rows.strength
        rating = strength @ np.array([voting.weights[signal] for signal in evidence])
        best = np.argsort(-rating, axis=1, kind="stable")[:, :SLOTS]
        best = np.where(np.take_along_axis(rating, best, axis=1) > 0, best, NOWHERE)
        numbers = np.take_along_axis(strength, best[:, :, None], axis=1).reshape(batch.size, -1)
        return best, numbers, categories(best, evidence)

    found = [slots(each.examples.batch, each.evidence) for each in observed]
    best, numbers, names = map(np.concatenate, zip(*found, strict=True))
    truth, weight = (
        np.concatenate([getattr(each.examples, name) for each in observed]) for name in ("truth", "weight")
    )
    target = np.column_stack([best == truth[:, None], np.ones(len(truth))]).argmax(axis=1)
    trees = catboost.CatBoostClassifier(
        200, 0.2, 6, border_count=32, one_hot_max_size=255, allow_writing_files=False, thread_count=1, verbose=False
    ).fit(catboost.Pool(catboost.FeaturesData(numbers, names), target, weight=weight))

    def method(batch: Batch, evidence: EvidenceTable) -> Floats:
        best, numbers, names = slots(batch, only(evidence, ARTICLE_SIGNALS))
        classes = trees.predict_proba(catboost.Pool(catboost.FeaturesData(numbers, names)))
        odds = classes[:, SLOTS:] * np.append(model.mix, 0)
        np.put_along_axis(odds, best, classes[:, :SLOTS], axis=1)
        return shifted(odds[:, :NOWHERE], INSTAGRAM / model.mix) * (best[:, :1] != NOWHERE)

    return method


def unweighted(observed: Sequence[Observed]) -> Method:
    """Every account counts once, and answers are given for the mix of the training accounts."""
    examples = [each.examples for each in observed]
    stack = Stack(
        np.average([each.drawn_from for each in examples], 0, [each.batch.size for each in examples]), trees=1
    )
    plain = [replace(each, weight=np.ones(each.batch.size), mix=each.drawn_from) for each in examples]
    stack.fit([replace(each, examples=one) for each, one in zip(observed, plain, strict=True)])
    return lambda batch, evidence: stack.decide(batch, evidence).probabilities


def fold_of(accounts: pl.DataFrame) -> np.ndarray:
    """Apart from the folds inside training, which must all stay filled."""
    return id_hashes("outer " + accounts["account"]) % FOLDS


def run_fold(corpus: Path, fold: int) -> dict[tuple[str, str, str], tuple[pl.Series, Floats]]:
    """For each method, set and view: the truth and the probabilities of this fold's accounts.

    In place of a method's probabilities, `has SIGNAL` is 1 for the accounts that have it.
    """
    sources = {
        name: accounts if name.startswith(TWITTER) else accounts.filter(fold_of(accounts) != fold)
        for name, accounts in read_sources(corpus).items()
    }
    model, real, copies, _ = study(sources, recipe(corpus), say)
    every, observed = list(SIGNALS), real + copies
    wording = next(each for each in model.extractors if each.name == "wording")
    methods: dict[str, Method] = {
        "weighted voting": deciding(model, Voting(model.mix), real, every),
        "a class per country": partial(class_per_country, wording),
        "the published design": published_design(model, real),
        OURS: deciding(model, Stack(model.mix), observed, every),
        UNWEIGHTED: unweighted(observed),
        RANKER: deciding(model, Stack(model.mix, trees=1), observed, every),
    }
    for signal in every:
        say(f"Fold {fold + 1}: without {signal}")
        methods[signal] = deciding(model, Stack(model.mix, trees=1), observed, [one for one in every if one != signal])

    results = {}
    for name in SETS:
        accounts = load_accounts(corpus / f"{name}.parquet")
        for view, thin in VIEWS.items():
            batch = Batch(thin(accounts.filter(fold_of(accounts) == fold)))
            evidence = gather_evidence(model.extractors, batch)
            for method in methods if view == "whole" else [OURS]:
                results[method, name, view] = batch.accounts["country"], methods[method](batch, evidence)
            for signal, rows in evidence.items():
                present = np.isin(np.arange(batch.size), rows.account).astype(float)
                results[f"has {signal}", name, view] = batch.accounts["country"], present
    return results


def scores(truth: pl.Series, probabilities: Floats, population: str = "instagram") -> MethodScores:
    known = probabilities.any(axis=1)
    mix = estimate_mix(probabilities[known], INSTAGRAM) if population == "auto" else read_population(population)
    probabilities = shifted(probabilities, mix / INSTAGRAM)
    guess = to_codes(np.where(known, probabilities.argmax(axis=1), NOWHERE))
    scored = pl.DataFrame({"truth": truth, "guess": guess, "probability": probabilities.max(axis=1)})
    return method_scores(scored, "", 0.9, 0.97)


def percent(*shares: float | None) -> str:
    return " / ".join(f"{100 * (share or 0):.1f}" for share in shares)


def table(title: str, rows: Mapping[str, Callable[[str], str]]) -> None:
    print(f"\n| {title} | " + " | ".join(f"`{name}`" for name in SETS) + " |\n" + "|---" * (len(SETS) + 1) + "|")
    for label, cell in rows.items():
        print(f"| {label} | " + " | ".join(map(cell, SETS)) + " |")


def main(corpus: Path) -> None:
    pooled = defaultdict(list)
    for results in loky.ProcessPoolExecutor(env=ONE_THREAD).map(partial(run_fold, corpus), range(FOLDS)):
        for key, result in results.items():
            pooled[key].append(result)
    found = {
        key: (pl.concat(t for t, _ in parts), np.concatenate([p for _, p in parts])) for key, parts in pooled.items()
    }

    def of(method: str, name: str, population: str = "auto", view: str = "whole") -> MethodScores:
        return scores(*found[method, name, view], population)

    def answered(name: str, view: str) -> str:
        score = of(OURS, name, "instagram", view).at_threshold
        return percent(score.accuracy, score.coverage)

    def everyone(method: str, name: str, population: str = "auto") -> str:
        score = of(method, name, population)
        return percent(score.all_answered.accuracy, score.most_confident.accuracy)

    def at_97(name: str) -> str:
        score = of(OURS, name).for_wanted_accuracy
        return percent(score and score.coverage)

    table("default settings", {view: partial(answered, view=view) for view in VIEWS})
    compared = ("weighted voting", "a class per country", "the published design", RANKER, OURS)
    table("`--population auto`", {method: partial(everyone, method) for method in compared})
    table(
        OURS,
        {
            "95% interval, everyone": lambda name: percent((each := of(OURS, name).all_answered).low, each.high),
            "coverage at 97% accuracy": at_97,
            "calibration error": lambda name: f"{of(OURS, name).calibration_error:.3f}",
            **{f"`--population {mix}`": partial(everyone, OURS, population=mix) for mix in ("instagram", "twitter")},
        },
    )

    def gain(signal: str, name: str) -> str:
        right, loss = [], []
        present = found[f"has {signal}", name, "whole"][1]
        for method in (RANKER, signal):
            truth, probabilities = found[method, name, "whole"]
            right.append(of(method, name).all_answered.accuracy)
            loss.append(-np.log(probabilities[np.array(CODES) == truth.to_numpy()[:, None]] + 1e-3))
        if not present.any():
            return ""
        return f"{100 * (right[0] - right[1]):+.1f} / {np.average(loss[1] - loss[0], weights=present):+.2f}"

    table("signal", {f"`{signal}`": partial(gain, signal) for signal in SIGNALS})

    trained = pl.concat(
        each.filter(~Splits.of(each["account"]).test)["country"] for each in read_sources(corpus).values()
    )
    large = trained.drop_nulls().value_counts().filter(pl.col("count") >= SMALL_BELOW)["country"]

    def small(method: str, name: str) -> str:
        truth, probabilities = found[method, name, "whole"]
        rows = ~truth.is_in(large.implode()).to_numpy()
        parts = (scores(truth.filter(each), probabilities[each]).all_answered.accuracy for each in (rows, ~rows))
        return percent(*parts)

    table("small / large countries", {method: partial(small, method) for method in (UNWEIGHTED, RANKER)})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
