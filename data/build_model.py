"""Rebuild the shipped model and the `twitter` population from the corpus. docs/model.md describes the corpus.

python data/build_model.py CORPUS_FOLDER
"""

import sys
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from geo.files import ReadOptions, load_accounts
from geo.labels.labeller import Labeller
from geo.model.model import Model
from geo.model.population import TWITTER_FILE
from geo.model.store import SHIPPED
from geo.model.training import TrainOptions, train_model

TWITTER = "twitter_profiles"
#: The labelled sets that may be trained on. `twitter_dev` is for scoring only.
CREATOR_SETS = ("instagram_dev", "instagram_recent_dev", "creators_dev")
_FEWEST_ACCOUNTS = 5


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def read_sources(corpus: Path) -> dict[str, pl.DataFrame]:
    """The Twitter profiles, labelled offline, then the creator sets."""
    sources = {name: load_accounts(corpus / f"{name}.parquet", ReadOptions(), say) for name in (TWITTER, *CREATOR_SETS)}
    sources[TWITTER] = sources[TWITTER].with_columns(Labeller()(sources[TWITTER].select("location"))["country"])
    return sources


def train(corpus: Path, sources: Mapping[str, pl.DataFrame]) -> Model:
    """Keyword searches swell the US and GB by picking English text, so Twitter's mix is that of the random stream."""
    return train_model(sources, TrainOptions(source_population="twitter", follows=corpus / "twitter_follows.csv"), say)


def main(corpus: Path) -> None:
    sources = read_sources(corpus)
    random = pl.read_parquet(corpus / f"{TWITTER}.parquet", columns=["sample"])["sample"] == "random"
    users = sources[TWITTER].filter(random)["country"].drop_nulls().value_counts(name="users")
    users.filter(pl.col("users") >= _FEWEST_ACCOUNTS).sort("country").write_csv(TWITTER_FILE)
    train(corpus, sources).save(SHIPPED)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
