"""Print the figures of docs/cities.md, for the shipped model.

    python benchmarks/cities.py CORPUS_FOLDER [--fit]

`--fit` instead estimates the weights in geo/cities/ on the Twitter accounts outside the test split.
"""

import sys
import time
from pathlib import Path

import numpy as np
import polars as pl
from scipy.optimize import minimize

from extractors.mix import INSTAGRAM
from extractors.places.resolver import Resolver
from geo.cities import find_cities
from geo.cities.choice import find_candidates
from geo.cities.clues import WEIGHTS
from geo.files import load_accounts
from geo.files.limits import BATCH_ACCOUNTS
from geo.model.examples import without_posts
from geo.model.splits import Splits
from geo.model.store import load_model
from geo.prediction import PredictOptions, Predictor

#: The weights hold given the country, so they are fitted where the country is at least this probable.
FITTED_FROM = 0.7


def twitter(corpus: Path, *, test: bool) -> pl.DataFrame:
    """The accounts whose location names a city: that city as `truth`, and the location hidden."""
    accounts = load_accounts(corpus / "twitter_profiles.parquet")
    accounts = accounts.filter(Splits.of(accounts["account"]).test == test)
    truth = Resolver().resolve(accounts["location"])["city"]
    return accounts.with_columns(truth=truth, location=pl.lit(None, pl.String)).drop_nulls("truth")


def instagram(corpus: Path) -> pl.DataFrame:
    """The accounts whose profile alone gives a city: that city as `truth`, and the profile hidden."""
    accounts = load_accounts([corpus / f"instagram_{name}.parquet" for name in ("dev", "recent_dev", "unlabelled")])
    accounts = accounts.filter(pl.col("posts").list.len() > 0)
    truth = Predictor.of(load_model(), PredictOptions(threshold=0))(without_posts(accounts))["city"]
    hidden = dict.fromkeys(("name", "bio", "url", "email", "location", "address"), pl.lit(None, pl.String))
    return accounts.with_columns(truth=truth, account=pl.lit("0"), **hidden).drop_nulls("truth")


def score(title: str, accounts: pl.DataFrame, options: PredictOptions) -> None:
    answers = Predictor.of(load_model(), options)(accounts)
    filled, answered = answers["city"].count(), answers["prediction"].count()
    right = (answers["city"] == accounts["truth"]).sum() / filled
    margin = 1.96 * (right * (1 - right) / filled) ** 0.5
    print(
        f"| {title} | {len(accounts):,} | {filled:,} | {filled / len(accounts):.1%} | {filled / answered:.1%} "
        f"| {right:.1%} ± {margin * 100:.1f} |"
    )


def timing(accounts: pl.DataFrame, repeats: int) -> float:
    """CPU seconds that the city adds to assessing the accounts."""
    model, seconds = load_model(), []
    assessment = model.assess(accounts, INSTAGRAM)
    for _ in range(repeats):
        start = time.process_time()
        find_cities(model, assessment)
        seconds.append(time.process_time() - start)
    return float(np.median(seconds))


def fit(accounts: pl.DataFrame) -> None:
    """Maximum likelihood of the true city, or of "none of them" where no clue names it."""
    model, parts = load_model(), []
    for batch in accounts.iter_slices(BATCH_ACCOUNTS):
        assessment = model.assess(batch, INSTAGRAM)
        if (found := find_candidates(model, assessment)) is not None:
            used = assessment.probabilities.max(axis=1)[found.account] >= FITTED_FROM
            right = found.city == batch["truth"].to_numpy()[found.account]
            missed = (np.bincount(found.account, used) > 0) & (np.bincount(found.account, right) == 0)
            parts.append((found, right & used, missed))

    def loss(weights: np.ndarray) -> float:
        total = weights @ weights / 2
        for found, right, missed in parts:
            probability = found.probabilities(weights[:-1], weights[-1])
            likelihood = np.append(probability[right], 1 - np.bincount(found.account, probability)[missed])
            total -= np.log(likelihood + 1e-9).sum()
        return total

    fitted = minimize(loss, np.zeros(len(WEIGHTS) + 1), method="L-BFGS-B").x
    for name, weight in zip([*WEIGHTS, "AGREEMENT"], fitted, strict=True):
        print(f"{name}: {weight:.2f}")


def main(corpus: Path) -> None:
    accounts = twitter(corpus, test=True)
    print("| accounts and options | accounts | filled | of all | of answered | right |\n|---|---|---|---|---|---|")
    score("Twitter, defaults", accounts, PredictOptions())
    score("Twitter, `--population twitter`", accounts, PredictOptions(population="twitter"))
    score("Twitter, `--threshold 0`", accounts, PredictOptions(threshold=0))
    rich = instagram(corpus)
    score("Instagram, posts against profile", rich, PredictOptions())
    thin, with_posts = (timing(each, 5) / len(each) * 1e6 for each in (accounts, rich))
    single = np.mean([timing(one, 3) for one in accounts.head(100).iter_slices(1)])
    print(
        f"\n{thin:.1f} µs a Twitter account, {with_posts:.0f} µs an Instagram one; {single * 1e3:.1f} ms for one alone"
    )


if __name__ == "__main__":
    if "--fit" in sys.argv[2:]:
        fit(twitter(Path(sys.argv[1]), test=False))
    else:
        main(Path(sys.argv[1]))
