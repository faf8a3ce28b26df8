"""The mix of countries a user expects, the weights that lead to it, and estimating it from a file."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from extractors.core.arrays import Floats
from extractors.core.countries import CODES, NOWHERE, to_positions
from extractors.core.errors import GeoError
from extractors.mix import INSTAGRAM
from geo.files import find_column, read_table, to_countries, to_numbers

#: `instagram`, `twitter`, `auto`, a file of `country,users`, or users by country code.
Population = str | Path | Mapping[str, float]
AUTO = "auto"
TWITTER_FILE = Path(__file__).with_name("twitter_users.csv")
#: The share left to countries a population does not list, so that strong evidence for one still wins.
UNLISTED = 0.01
#: No training account counts for more, or less, than this many average ones.
WEIGHT_CAP = 4.0
#: An estimate starts from this many imaginary accounts with Instagram's mix, which steadies a small file.
_PRIOR_ACCOUNTS = 50
#: More rounds fit the model's faults: a rare country that it slightly overrates takes the doubtful accounts of the US.
_ROUNDS = 3


def read_population(population: Population) -> Floats:
    if not isinstance(population, str | Path):
        users = dict(population)  # a pandas Series will do, as `value_counts` gives
        table = pl.DataFrame({"country": list(users), "users": [float(each) for each in users.values()]})
        return _mix(table, "population")
    if population in ("instagram", "twitter"):
        return INSTAGRAM if population == "instagram" else _twitter()
    if population == AUTO:
        raise GeoError("population 'auto' is for predicting; here give instagram, twitter or a file of country,users")
    if not Path(population).exists():
        raise GeoError(f"population '{population}' is not instagram, twitter, auto or a file of country,users")
    return _mix(read_table(Path(population)), str(population))


@cache
def _twitter() -> Floats:
    return _mix(pl.read_csv(TWITTER_FILE.read_bytes()), "twitter")


def _mix(table: pl.DataFrame, source: str) -> Floats:
    codes, counts = find_column(table, "country"), find_column(table, "users", "share", "accounts")
    if codes is None or counts is None:
        raise GeoError(f"{source}: a population needs the columns country and users; found {', '.join(table.columns)}")
    country, users = to_positions(to_countries(table[codes])), to_numbers(table[counts]).cast(pl.Float64).to_numpy()
    faulty = np.flatnonzero((country == NOWHERE) | ~np.isfinite(users) | (users < 0))
    if len(faulty):
        row = int(faulty[0])
        raise GeoError(
            f"{source}: row {row + 1}: {table[row, codes]!r}, {table[row, counts]!r} is not a country and a count"
        )
    if not users.sum():
        raise GeoError(f"{source}: the population has no users")
    return (1 - UNLISTED) * np.bincount(country, users, len(CODES)) / users.sum() + UNLISTED * INSTAGRAM


def share_weights(wanted: Floats, found: Floats) -> Floats:
    """The weight of an account of each country: its wanted share over the share found, capped."""
    return np.clip(wanted / found, 1 / WEIGHT_CAP, WEIGHT_CAP)


def estimate_mix(probabilities: Floats, assumed: Floats) -> Floats:
    """The mix that best explains probabilities that were worked out for the `assumed` one (by EM)."""
    likelihood, mix = (probabilities / assumed).astype(np.float32), assumed
    for _ in range(_ROUNDS):
        current = mix.astype(np.float32)
        counts = current * np.einsum("ac,a->c", likelihood, 1 / np.einsum("ac,c->a", likelihood, current))
        counts = counts + _PRIOR_ACCOUNTS * INSTAGRAM
        mix = counts / counts.sum()
    return (1 - UNLISTED) * mix + UNLISTED * INSTAGRAM
