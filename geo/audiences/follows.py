"""Who follows whom, as a sparse matrix, and the audience signal that follows from it."""

import logging
from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from extractors.core.arrays import Bools, Floats, Hashes, HashIndex, Ints, run_starts
from extractors.core.columns import AUDIENCE_SHARE
from extractors.core.countries import CODES, to_codes
from extractors.core.errors import GeoError
from geo.files import find_column
from geo.files.cells import to_ids
from geo.files.faults import listing
from geo.tables import side_table

#: As a signal, a follower's countries less likely than this are left out, which keeps the matrices sparse.
SMALLEST_PROBABILITY = 0.02
#: Rows of a follows file whose ids are tidied at once, so that the copies stay small.
_ROWS_AT_ONCE = 500_000

_LOG = logging.getLogger("geo")

#: Ids, and the `thin_out` probabilities of each.
Judged = tuple[pl.Series, sparse.csr_array]


def account_key(accounts: pl.Series) -> pl.Series:
    """Handles are the same in any case, with or without the @."""
    return accounts.cast(pl.String).str.strip_chars().str.strip_prefix("@").str.to_lowercase()


def _hashes(accounts: pl.Series) -> Hashes:
    """Among ten million ids, two share a hash in one file out of 400,000."""
    return account_key(accounts).hash().to_numpy()


@dataclass(frozen=True)
class Follows:
    name: str  # for messages
    bloggers: pl.Series  # those who are followed, in the file's order and spelling
    index: HashIndex  # of all ids; an id's position is its node
    edges: sparse.csr_array  # accounts by followers; nobody follows themselves or anyone twice

    @classmethod
    def read(cls, source: str | Path | Any) -> Follows:
        """From a file or a data frame with the columns `account` and `follower`."""
        name, bloggers, account, follower = _read_pairs(source)
        hashes = np.sort(np.concatenate([account, follower]))
        index = HashIndex(hashes[run_starts(hashes)])
        cells = tuple(index.find(each)[1] for each in (account, follower))
        edges = sparse.csr_array((np.ones(len(account), dtype=np.float32), cells), (len(index) + 1, len(index) + 1))
        edges.data[:] = 1
        return cls(name, bloggers, index, edges)

    def nodes(self, accounts: pl.Series) -> Ints:
        """The node of each id. Those that are in no edge share a last node that has none."""
        nodes = np.full(len(accounts), len(self.index))
        found, position = self.index.find(_hashes(accounts))
        nodes[found] = position
        return nodes

    def is_follower(self) -> Bools:
        """For each node."""
        found = np.zeros(len(self.index) + 1, dtype=bool)
        found[self.edges.indices] = True
        return found


def _read_pairs(source: str | Path | Any) -> tuple[str, pl.Series, Hashes, Hashes]:
    table, name = side_table(source, "follows")
    columns = [find_column(table, "account"), find_column(table, "follower")]
    if None in columns:
        raise GeoError(f"{name}: needs the columns account and follower; found {listing(table.columns) or 'none'}")
    parts = []
    for start in range(0, max(table.height, 1), _ROWS_AT_ONCE):
        pairs = pl.DataFrame({str(each): to_ids(table[str(each)].slice(start, _ROWS_AT_ONCE)) for each in columns})
        blogger, fan = pairs.drop_nulls().get_columns()
        part = pl.DataFrame({"blogger": blogger, "account": _hashes(blogger), "follower": _hashes(fan)})
        parts.append(part.filter(pl.col("account") != pl.col("follower")))
    pairs = pl.concat(parts)
    bloggers = pairs["blogger"].filter(pairs["account"].is_first_distinct())
    return name, bloggers, pairs["account"].to_numpy(), pairs["follower"].to_numpy()


def thin_out(probabilities: Floats, has_evidence: Bools, smallest: float = SMALLEST_PROBABILITY) -> sparse.csr_array:
    """Accounts by countries, with an empty row where nothing is known."""
    return sparse.csr_array(probabilities * ((probabilities >= smallest) & has_evidence[:, None]))


class _Rows:
    """People by countries, grown in place. Stacking the batches at the end would take twice the memory."""

    def __init__(self) -> None:
        self._data, self._indices, self._lengths = array("f"), array("i"), array("i", [0])

    def __len__(self) -> int:
        return len(self._lengths) - 1

    def append(self, rows: sparse.csr_array) -> None:
        for held, more in (self._data, rows.data), (self._indices, rows.indices), (self._lengths, np.diff(rows.indptr)):
            held.frombytes(more.astype(held.typecode).tobytes())

    def matrix(self) -> sparse.csr_array:
        starts = np.cumsum(self._lengths, dtype=sparse.get_index_dtype(maxval=len(self._data)))
        return sparse.csr_array((np.asarray(self._data), np.asarray(self._indices), starts), (len(self), len(CODES)))


class FollowerCountries:
    """One step over the graph. Followers are judged before the graph is looked at, so no guess comes back."""

    def __init__(self, follows: Follows, judged: Iterable[Judged]) -> None:
        """Of accounts with the same id, the first that could be placed counts."""
        self._follows, is_follower = follows, follows.is_follower()
        self._row, rows = np.full(len(is_follower), -1, dtype=np.int32), _Rows()
        for ids, probabilities in judged:
            node = follows.nodes(ids)
            new = np.flatnonzero(is_follower[node] & (self._row[node] < 0) & (np.diff(probabilities.indptr) > 0))
            node, first = np.unique(node[new], return_index=True)
            self._row[node] = len(rows) + np.arange(len(node))
            rows.append(probabilities[new[first]])
        #: The followers who could be placed, by countries.
        self.countries = rows.matrix()
        self.listed, self.placed = int(is_follower.sum()), len(rows)
        if not self.placed:
            _LOG.warning(
                f"{follows.name}: no follower could be placed; each needs a row among the accounts, with the same id"
            )

    def of(self, accounts: pl.Series) -> sparse.csr_array:
        """Those accounts by the rows of `countries` that follow them."""
        edges = self._follows.edges[self._follows.nodes(accounts)]
        row = self._row[edges.indices]
        placed = np.flatnonzero(row >= 0)
        cells = (edges.data[placed], row[placed], np.searchsorted(placed, edges.indptr).astype(np.int32))
        return sparse.csr_array(cells, (len(accounts), self.countries.shape[0]))

    def attach(self, accounts: pl.DataFrame) -> pl.DataFrame:
        """Fill `audience` for the accounts that have none of their own and have a follower who could be placed."""
        followers = self.of(accounts["account"])
        people, totals = np.diff(followers.indptr), (followers @ self.countries).tocoo()
        shares = pl.DataFrame(
            {"row": totals.row, "country": to_codes(totals.col), "share": totals.data / people[totals.row]}
        )
        audience = shares.group_by("row").agg(found=pl.struct("country", "share").cast(AUDIENCE_SHARE))
        rows = pl.DataFrame({"row": np.arange(accounts.height, dtype=totals.row.dtype)})
        found = rows.join(audience, on="row", how="left", maintain_order="left")["found"]
        derived = pl.col("audience").is_null() & found.is_not_null()
        return accounts.with_columns(
            audience=pl.when(derived).then(found).otherwise("audience"),
            audience_size=pl.when(derived).then(pl.Series(people, dtype=pl.Float64)).otherwise("audience_size"),
        )
