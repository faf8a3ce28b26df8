"""Who follows whom, as a sparse matrix, and the audience signal that follows from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from extractors.core.arrays import Floats, Ints
from extractors.core.columns import AUDIENCE_SHARE
from extractors.core.countries import CODES, to_codes
from extractors.core.errors import GeoError
from geo.files import find_column
from geo.tables import side_table

#: A follower's countries less likely than this are left out, which keeps the matrices sparse.
SMALLEST_PROBABILITY = 0.02


@dataclass(frozen=True)
class Follows:
    ids: pl.Series  # sorted; an id's position is its node
    edges: sparse.csr_array  # accounts by followers; nobody follows themselves or anyone twice

    @classmethod
    def read(cls, source: str | Path | Any) -> "Follows":
        """From a file or a data frame with the columns `account` and `follower`."""
        table, name = side_table(source, "follows")
        columns = [find_column(table, "account"), find_column(table, "follower")]
        if None in columns:
            raise GeoError(f"{name}: needs the columns account and follower; found {', '.join(table.columns)}")
        pairs = table.select(pl.col(columns).cast(pl.String).str.strip_chars()).drop_nulls()
        account, follower = pairs.filter(pl.nth(0) != pl.nth(1)).get_columns()
        ids = pl.concat([account.unique(), follower.unique()]).unique().sort()
        cells = (_nodes(ids, account), _nodes(ids, follower))
        edges = sparse.csr_array((np.ones(len(account), dtype=np.float32), cells), (len(ids) + 1, len(ids) + 1))
        edges.data[:] = 1
        return cls(ids, edges)

    def nodes(self, accounts: pl.Series) -> Ints:
        """The node of each id. Those that are in no edge share a last node that has none."""
        return _nodes(self.ids, accounts)


def _nodes(ids: pl.Series, accounts: pl.Series) -> Ints:
    if len(accounts) > len(ids):
        return accounts.replace_strict(ids, pl.int_range(len(ids), eager=True), default=len(ids)).to_numpy()
    node = ids.search_sorted(accounts).cast(pl.Int64)
    return np.where((ids.gather(node, null_on_oob=True) == accounts).fill_null(False).to_numpy(), node, len(ids))


def thin_out(probabilities: Floats, has_evidence: np.ndarray) -> sparse.csr_array:
    """Accounts by countries, with an empty row where nothing is known."""
    return sparse.csr_array(probabilities * ((probabilities >= SMALLEST_PROBABILITY) & has_evidence[:, None]))


class FollowerCountries:
    """One step over the graph. Followers are judged without their own audience, so no guess comes back."""

    def __init__(self, follows: Follows, judged: Iterable[tuple[pl.Series, sparse.csr_array]]) -> None:
        """`judged` gives batches of ids with their `thin_out` probabilities. Of repeated ids the first counts."""
        self._follows = follows
        nodes, rows = [np.zeros(0, dtype=int)], [sparse.csr_array((0, len(CODES)), dtype=np.float32)]
        for ids, probabilities in judged:
            nodes.append(follows.nodes(ids))
            rows.append(probabilities)
        node, first = np.unique(np.concatenate(nodes), return_index=True)
        every = sparse.vstack(rows, format="csr")
        pick = sparse.csr_array((np.ones(len(node), np.float32), (node, first)), (len(follows.ids) + 1, every.shape[0]))
        self._countries = pick @ every
        self._placed = (np.diff(self._countries.indptr) > 0).astype(np.float32)

    def attach(self, accounts: pl.DataFrame) -> pl.DataFrame:
        """Fill `audience` for the accounts that have none of their own and have a follower who could be placed."""
        edges = self._follows.edges[self._follows.nodes(accounts["account"])]
        people, totals = edges @ self._placed, (edges @ self._countries).tocoo()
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
