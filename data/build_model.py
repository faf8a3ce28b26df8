"""Rebuild the shipped model and the `twitter` population from the corpus. docs/model.md describes the corpus.

python data/build_model.py CORPUS_FOLDER
"""

import sys
from pathlib import Path

import polars as pl

from geo.files import ReadOptions, load_accounts
from geo.labels.labeller import Labeller
from geo.model.population import TWITTER_FILE
from geo.model.store import SHIPPED
from geo.model.training import TrainOptions, train_model

TWITTER = "twitter_profiles"
#: The files that may be trained on (`twitter_dev` is for scoring only), each with the column that divides it into
#: sources. Samples and platforms differ in both countries and topics, and a model must not tie the two together.
FILES = {TWITTER: "sample", "instagram_dev": None, "instagram_recent_dev": None, "creators_dev": "platform"}
_FEWEST_ACCOUNTS = 5


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def read_sources(corpus: Path) -> dict[str, pl.DataFrame]:
    """The accounts of each source, the Twitter profiles labelled offline."""
    sources = {}
    for name, column in FILES.items():
        path = corpus / f"{name}.parquet"
        accounts = load_accounts(path, ReadOptions(), lambda message: None)
        if name == TWITTER:
            accounts = accounts.with_columns(Labeller()(accounts.select("location"))["country"])
        if column is None:
            sources[name] = accounts
        else:
            kinds = pl.read_parquet(path, columns=[column])[column]
            sources |= {
                f"{name} ({kind})": accounts.filter(kinds == kind) for kind in kinds.unique(maintain_order=True)
            }
    return sources


def recipe(corpus: Path) -> TrainOptions:
    return TrainOptions(follows=corpus / "twitter_follows.csv")


def main(corpus: Path) -> None:
    sources = read_sources(corpus)
    # Keyword searches swell the US and GB by picking English text, so Twitter's mix is that of the random stream.
    users = sources[f"{TWITTER} (random)"]["country"].drop_nulls().value_counts(name="users")
    users.filter(pl.col("users") >= _FEWEST_ACCOUNTS).sort("country").write_csv(TWITTER_FILE)
    train_model(sources, recipe(corpus), say).save(SHIPPED)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
