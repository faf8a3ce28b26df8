"""The evidence table: a row per (account, signal, country). Extractors write it and everything else reads it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from extractors.core.arrays import Floats, Ints, run_starts
from extractors.core.countries import CODES

#: Gives the text that matched for some rows. It is a function because few rows are ever shown.
Quote = Callable[[Ints], list[str]]


@dataclass(frozen=True)
class Evidence:
    """One signal's rows, sorted by account, then country."""

    account: Ints  # the row of the batch
    country: Ints
    strength: Floats  # 0 to 1: how firmly this signal alone points at the country
    features: Floats  # a column for each of the extractor's `features`
    post: Ints  # the row of `Batch.posts` that the matched text is in; -1 if none
    quote: Quote

    def __len__(self) -> int:
        return len(self.account)

    def take(self, rows: Ints) -> Evidence:
        columns = {name: getattr(self, name)[rows] for name in ("account", "country", "strength", "features", "post")}
        return replace(self, **columns, quote=lambda kept: self.quote(rows[kept]))

    def strongest(self) -> Ints:
        """The strongest row of each account that has any."""
        return best_of_runs(self.account, self.strength)


#: Each signal's rows, under its name.
EvidenceTable = Mapping[str, Evidence]


def pair_keys(account: Ints, country: Ints) -> Ints:
    """One sortable number per (account, country): its place in a flattened accounts-by-countries array."""
    return account.astype(np.int64) * len(CODES) + country


def best_of_runs(keys: Ints, values: Floats) -> Ints:
    """For each run of equal keys, the position of its first greatest value."""
    starts = run_starts(keys)
    run = np.cumsum(starts) - 1
    best = np.flatnonzero(values == np.maximum.reduceat(values, np.flatnonzero(starts))[run])
    return best[run_starts(run[best])]


class Hits:
    """Single matches, pooled into one row per (account, country). The strongest match is the one quoted."""

    def __init__(self, account: Ints, country: Ints, strength: Floats, post: Ints, quote: Quote) -> None:
        keys = pair_keys(account, country)
        self._order = np.argsort(keys, kind="stable")
        self._keys = keys[self._order]
        self._starts = np.flatnonzero(run_starts(self._keys))
        self.best = self._order[best_of_runs(self._keys, strength[self._order])]
        self.account, self.country, self.strength = account[self.best], country[self.best], strength[self.best]
        self._post, self._quote = post, quote

    def total(self, values: np.ndarray) -> Floats:
        """The sum over each row's matches."""
        return np.add.reduceat(values[self._order].astype(float), self._starts)

    def most(self, values: np.ndarray) -> Floats:
        """The maximum over each row's matches."""
        return np.maximum.reduceat(values[self._order].astype(float), self._starts)

    def over_account(self, values: Floats) -> Floats:
        """For each row, the sum of `values` over all rows of its account."""
        return np.bincount(self.account, values).astype(float)[self.account]

    def countries(self) -> Floats:
        """For each row, how many countries its account has."""
        return self.over_account(np.ones(len(self.best)))

    def evidence(self, strength: Floats, features: Sequence[np.ndarray]) -> Evidence:
        best, quote = self.best, self._quote
        table = np.array(features, dtype=np.float32).reshape(len(features), len(best)).T
        return Evidence(self.account, self.country, strength, table, self._post[best], lambda rows: quote(best[rows]))


def quoting(texts: Sequence[str]) -> Quote:
    return lambda rows: [texts[row] for row in rows.tolist()]
