"""Rebuild the shipped model and the `twitter` population from the corpus. docs/model.md describes the corpus.

python data/build_model.py CORPUS_FOLDER
"""

import sys
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from geo.files import KEPT, ReadOptions, load_accounts
from geo.labels.labeller import Labeller
from geo.model.model import Model
from geo.model.population import TWITTER_FILE
from geo.model.store import SHIPPED
from geo.model.training import TrainOptions, train_model

#: The labelled sets that may be trained on. `twitter_dev` is for scoring only.
CREATOR_SETS = ("instagram_dev", "instagram_recent_dev", "creators_dev")
_FEWEST_ACCOUNTS = 5


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def read_sources(corpus: Path) -> dict[str, pl.DataFrame]:
    """The Twitter profiles, labelled offline, as one source for each way they were sampled; then the creator sets."""
    profiles = load_accounts(corpus / "twitter_profiles.parquet", ReadOptions(keep=["sample"]), say)
    profiles = profiles.with_columns(Labeller()(profiles.select("location"))["country"])
    sources = {
        f"twitter_{sample}": profiles.filter(pl.col(f"{KEPT}sample") == sample).drop(f"{KEPT}sample")
        for sample in ("random", "keyword")
    }
    return sources | {name: load_accounts(corpus / f"{name}.parquet", ReadOptions(), say) for name in CREATOR_SETS}


def train(corpus: Path, sources: Mapping[str, pl.DataFrame]) -> Model:
    return train_model(sources, TrainOptions(follows=corpus / "twitter_follows.csv"), say)


def main(corpus: Path) -> None:
    sources = read_sources(corpus)
    users = sources["twitter_random"]["country"].drop_nulls().value_counts(name="users")
    users.filter(pl.col("users") >= _FEWEST_ACCOUNTS).sort("country").write_csv(TWITTER_FILE)
    train(corpus, sources).save(SHIPPED)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
