"""Labelled files to weighted batches of training accounts, by fold."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from extractors.base import Examples
from extractors.batch import Batch
from extractors.core.arrays import Bools, Floats
from extractors.core.columns import ACCOUNT, POST
from extractors.core.countries import CODES, to_positions
from extractors.core.errors import GeoError
from extractors.mix import measure_mix
from geo.model.model import Source
from geo.model.population import share_weights
from geo.model.splits import FOLDS, Splits

FEWEST_ACCOUNTS = 50
BATCH_ACCOUNTS = 8_000
#: A file's total weight grows as this power of its size, so that a small file of the right kind of account is
#: heard beside a large one of another kind.
SOURCE_POWER = 0.75
#: Accounts with this many posts also train with parts of them left out, at this weight for each copy.
_RICH_FROM_POSTS, _THINNED_WEIGHT = 4, 0.3
#: This many accounts of a batch also train on their audience alone, and on their link alone.
_MOST_ALONE, _MOST_COPIES = 500, 10


@dataclass(frozen=True)
class Part:
    """A batch of one source and one fold."""

    examples: Examples
    fold: int
    validation: Bools

    def thinned(self) -> Iterator[Part]:
        """Some of its accounts as poorer exports would show them."""
        accounts, examples = self.examples.batch.accounts, self.examples
        rich = np.flatnonzero((accounts["posts"].list.len() >= _RICH_FROM_POSTS).fill_null(False).to_numpy())
        full = accounts[rich]
        copies = [(rich, thin) for thin in (without_geotags(full), without_posts(full), *_stretches(full))]
        copies.append((rich, _only(_blank_in_posts(full, "text", "comments"), "posts")))
        linked = np.flatnonzero(accounts["url"].is_not_null().to_numpy())[:_MOST_ALONE]
        copies.append((linked, _only(accounts[linked], "url")))
        # Users' audiences are large and few in training are, so an account gets more copies the larger its own.
        people = (accounts["audience_size"].fill_null(1) * accounts["audience"].is_not_null()).to_numpy()
        followed = np.argsort(-people, kind="stable")[:_MOST_ALONE]
        followed = np.repeat(followed, np.ceil(np.minimum(people[followed], _MOST_COPIES)).astype(int))
        # They are nearly all in large countries, so each copy after the first takes another account's country.
        again = np.diff(followed, prepend=-1) == 0
        like = np.where(again, np.arange(len(followed)) % len(accounts), followed)
        audiences = _only(accounts[followed], "audience", "audience_size")
        copies.append((like, _swapped(audiences, accounts["country"][followed], accounts["country"][like])))
        for rows, thin in copies:
            if len(rows):
                weight = examples.weight[rows] * _THINNED_WEIGHT
                copy = replace(examples, batch=Batch(thin), truth=examples.truth[rows], weight=weight)
                yield Part(copy, self.fold, self.validation[rows])


def _only(accounts: pl.DataFrame, *columns: str) -> pl.DataFrame:
    return accounts.select(*columns, account=pl.lit("")).match_to_schema(ACCOUNT, missing_columns="insert")


def _swapped(accounts: pl.DataFrame, one: pl.Series, other: pl.Series) -> pl.DataFrame:
    """The accounts with two countries each changing places in the audience."""
    audiences = [
        [{**entry, "country": {a: b, b: a}.get(entry["country"], entry["country"])} for entry in audience]
        for audience, a, b in zip(accounts["audience"].to_list(), one, other, strict=True)
    ]
    return accounts.with_columns(audience=pl.Series(audiences, dtype=ACCOUNT["audience"]))


def _stretches(accounts: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """The accounts with each third of their posts, which is often one trip and nothing else."""
    count = pl.col("posts").list.len().cast(pl.Int64)
    for third in range(3):
        yield accounts.with_columns(pl.col("posts").list.slice(count * third // 3, (count + 2) // 3))


def _blank_in_posts(accounts: pl.DataFrame, *names: str) -> pl.DataFrame:
    blank = {field.name: pl.lit(None, field.dtype) for field in POST.fields if field.name in names}
    return accounts.with_columns(pl.col("posts").list.eval(pl.element().struct.with_fields(**blank)))


def without_geotags(accounts: pl.DataFrame) -> pl.DataFrame:
    return _blank_in_posts(accounts, "place", "country", "lat", "lon")


def without_posts(accounts: pl.DataFrame) -> pl.DataFrame:
    return accounts.with_columns(pl.col("posts").list.head(0))


@dataclass(frozen=True)
class TrainingSet:
    parts: list[Part]
    sources: list[Source]
    test: pl.DataFrame
    #: Accounts that are not trained on, which may still be someone's followers.
    others: pl.DataFrame

    @property
    def mix(self) -> Floats:
        """The mix of countries the model effectively sees."""
        return np.average(
            [part.examples.mix for part in self.parts], 0, [part.examples.weight.sum() for part in self.parts]
        )


def prepare(files: Mapping[str, pl.DataFrame], wanted: Floats, found: Floats | None) -> TrainingSet:
    """Split each file, and weight its accounts from its own mix towards the `wanted` one.

    `found` is the mix that the first file was drawn from, where that is known and differs from the file's own.
    """
    used = {
        name: accounts["country"].is_not_null().to_numpy() & ~Splits.of(accounts["account"]).test
        for name, accounts in files.items()
    }
    _check(files, used)
    sizes = np.array([rows.sum() for rows in used.values()])
    per_weight = sizes.sum() / (sizes**SOURCE_POWER).sum()
    parts: list[Part] = []
    sources: list[Source] = []
    for name, accounts in files.items():
        accounts = accounts.filter(used[name])
        truth, splits = to_positions(accounts["country"]), Splits.of(accounts["account"])
        own = measure_mix(truth) if found is None or sources else found
        by_country = share_weights(wanted, own)
        weight, mix = by_country[truth] / by_country[truth].mean(), own * by_country / (own @ by_country)
        countries, first, counts = np.unique(truth, return_index=True, return_counts=True)
        codes = [CODES[country] for country in countries]
        by_code = [dict(zip(codes, values.tolist(), strict=True)) for values in (counts, weight[first].round(3))]
        sources.append(Source(Path(name).name, *by_code))
        weight = weight * per_weight * len(truth) ** (SOURCE_POWER - 1)
        for fold in range(FOLDS):
            members = np.flatnonzero(splits.fold == fold)
            for start in range(0, len(members), BATCH_ACCOUNTS):
                rows = members[start : start + BATCH_ACCOUNTS]
                examples = Examples(Batch(accounts[rows]), truth[rows], weight[rows], own, mix)
                parts.append(Part(examples, fold, splits.validation[rows]))
    if (
        len({part.fold for part in parts}) < FOLDS
        or len({bool(each) for part in parts for each in np.unique(part.validation)}) < 2
    ):
        raise GeoError("too few different accounts to split for training; give each labelled row its own id")
    others = pl.concat(accounts.filter(~used[name]) for name, accounts in files.items())
    return TrainingSet(parts, sources, others.filter(pl.col("country").is_not_null()), others)


def _check(files: Mapping[str, pl.DataFrame], used: Mapping[str, Bools]) -> None:
    for name, rows in used.items():
        if not rows.any():
            raise GeoError(
                f"{name}: no account to train on has a `country`; fill it in, or run `geo label-twitter` first"
            )
    truth = pl.concat(accounts["country"].drop_nulls() for accounts in files.values())
    if len(truth) < FEWEST_ACCOUNTS:
        raise GeoError(
            f"only {len(truth)} accounts have a `country`; training needs {FEWEST_ACCOUNTS}, and 200 is better"
        )
    if truth.n_unique() == 1:
        raise GeoError(f"every labelled account is in {truth[0]}; training needs at least two countries")
