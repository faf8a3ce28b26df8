"""Print the tables of docs/cities.md, for the shipped model.

    python benchmarks/cities.py CORPUS_FOLDER [--fit]

`--fit` instead estimates the weights in geo/cities/ on the accounts that the tables leave out.
"""

import sys
import time
from pathlib import Path

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.stats import binomtest

from extractors.core.arrays import Bools, Floats
from extractors.mix import INSTAGRAM
from extractors.places.resolver import Resolver
from geo.cities import find_cities
from geo.cities.choice import Candidates, find_candidates, likely_countries
from geo.cities.clues import WEIGHTS
from geo.files import load_accounts
from geo.files.limits import BATCH_ACCOUNTS
from geo.model.examples import without_posts
from geo.model.splits import Splits
from geo.model.store import load_model
from geo.prediction import PredictOptions, Predictor

_REPEATS = 5


def twitter(corpus: Path, *, test: bool) -> pl.DataFrame:
    """The accounts whose location names a city: that city as `truth`, and the location hidden."""
    accounts = load_accounts(corpus / "twitter_profiles.parquet")
    accounts = accounts.filter(Splits.of(accounts["account"]).test == test)
    if test:
        accounts = accounts.filter(~load_model().was_trained_on(accounts))
    truth = Resolver().resolve(accounts["location"])["city"]
    return accounts.with_columns(truth=truth, location=pl.lit(None, pl.String)).drop_nulls("truth")


def instagram(corpus: Path, *, test: bool) -> pl.DataFrame:
    """The accounts whose profile alone gives a city: that city as `truth`, and the profile hidden."""
    accounts = load_accounts([corpus / f"instagram_{name}.parquet" for name in ("dev", "recent_dev", "unlabelled")])
    accounts = accounts.filter(pl.col("posts").list.len() > 0, load_model().was_trained_on(accounts) != test)
    truth = Predictor.of(load_model(), PredictOptions(threshold=0))(without_posts(accounts))["city"]
    hidden = dict.fromkeys(("name", "bio", "url", "email", "location", "address"), pl.lit(None, pl.String))
    return accounts.with_columns(truth=truth, account=pl.lit("0"), **hidden).drop_nulls("truth")


def names_truth(found: Candidates, accounts: pl.DataFrame) -> Bools:
    return found.city == accounts["truth"].to_numpy()[found.account]


def score(title: str, accounts: pl.DataFrame, options: PredictOptions) -> None:
    predictor = Predictor.of(load_model(), options)
    assessment = predictor.assess(accounts)
    city = predictor.answers(assessment)["city"]
    found = find_candidates(predictor.model, assessment.batch, assessment.best)
    named = 0 if found is None else names_truth(found, accounts).sum()
    right = binomtest(int((city == accounts["truth"]).sum()), city.count())
    low, high = right.proportion_ci(method="wilson")
    print(
        f"| {title} | {len(accounts):,} | {named / len(accounts):.1%} | {city.count() / len(accounts):.1%} "
        f"| {right.statistic:.1%} | {low:.0%} to {high:.0%} |"
    )


def cost(title: str, batches: list[pl.DataFrame]) -> None:
    """CPU time, with a fresh assessment for each run so that nothing is remembered."""
    model, seconds = load_model(), np.zeros((_REPEATS, 2))
    for run in seconds:
        for accounts in batches:
            start = time.process_time()
            assessment = model.assess(accounts, INSTAGRAM)
            assessed = time.process_time()
            find_cities(model, assessment)
            run += assessed - start, time.process_time() - assessed
    country, city = np.median(seconds, axis=0) / sum(map(len, batches)) * 1e6
    print(f"| {title} | {city:,.1f} µs | {city / country:.0%} |")


def fit(*sources: pl.DataFrame) -> None:
    """Maximum likelihood of the true city, or of "none of them" where no clue names it, with a unit normal prior."""
    model, parts = load_model(), []
    for batch in (each for accounts in sources for each in accounts.iter_slices(BATCH_ACCOUNTS)):
        assessment = model.assess(batch, INSTAGRAM)
        if (found := find_candidates(model, assessment.batch, likely_countries(assessment))) is not None:
            parts.append((found, names_truth(found, batch)))

    def loss(weights: Floats) -> float:
        total = weights @ weights / 2
        for found, right in parts:
            odds = found.odds(weights[:-1], weights[-1])
            total += np.log1p(np.bincount(found.account, odds)).sum() - np.log(odds[right]).sum()
        return float(total)

    fitted = minimize(loss, np.zeros(len(WEIGHTS) + 1), method="L-BFGS-B").x
    for name, weight in zip([*WEIGHTS, "AGREEMENT"], fitted, strict=True):
        print(f"{name}: {weight:.2f}")


def main(corpus: Path) -> None:
    thin, rich = twitter(corpus, test=True), instagram(corpus, test=True)
    print("| accounts and options | accounts | a clue names the city | filled | right where filled | 95% interval |")
    print("|---|---|---|---|---|---|")
    score("Twitter, defaults", thin, PredictOptions())
    score("Twitter, `--population twitter`", thin, PredictOptions(population="twitter"))
    score("Twitter, `--threshold 0`", thin, PredictOptions(threshold=0))
    score("Instagram, posts against profile", rich, PredictOptions())
    print("\n| accounts | CPU time for the city, each | added to the time for the country |\n|---|---|---|")
    cost("Twitter, in one batch", [thin])
    cost("Twitter, one at a time", list(thin.head(30).iter_slices(1)))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    if "--fit" in sys.argv[2:]:
        fit(twitter(folder, test=False), instagram(folder, test=False))
    else:
        main(folder)
