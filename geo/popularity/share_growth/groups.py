"""Users in groups, by METIS on the follow graph or on who shares what."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
import pymetis
from scipy import sparse

from extractors.core.arrays import Ints
from geo.popularity.share_growth.cascades import Cascades
from geo.popularity.store import stored

#: A sharer is linked to the next few of the same item. All pairs would be quadratic in a viral one.
NEXT_SHARERS = 5
#: A graph too small for groups of this size gets fewer groups.
SMALLEST_GROUP = 5


def co_sharing(cascades: Cascades, until: float) -> pl.DataFrame:
    shares = pl.DataFrame({"item": cascades.item, "user": cascades.users}).filter(cascades.hours < until)
    return pl.concat(
        shares.select(
            "user", friend=pl.when(pl.col("item") == pl.col("item").shift(lag)).then(pl.col("user").shift(lag))
        )
        for lag in range(1, NEXT_SHARERS + 1)
    ).drop_nulls()


@stored
@dataclass(frozen=True)
class Groups:
    """Groups `1` to `count`, and `other` for users who are not in the graph."""

    users: list[str]
    labels: Ints
    count: int

    @classmethod
    def fit(cls, edges: pl.DataFrame, count: int, recursive: bool = True) -> Self:
        """By recursive bisection, or k-way. Direction is ignored, and an edge weighs as often as it is listed."""
        edges = edges.filter(pl.col("user") != pl.col("friend"))
        users = pl.concat([edges["user"], edges["friend"]]).unique().sort()
        count = min(count, max(1, len(users) // SMALLEST_GROUP))
        if count == 1:
            return cls(users.to_list(), np.zeros(len(users), np.int64), 1)
        ends = tuple(edges[end].cast(pl.Enum(users)).to_physical().to_numpy() for end in ("user", "friend"))
        graph = sparse.csr_array((np.ones(len(edges), np.int64), ends), shape=(len(users), len(users)))
        graph = graph + graph.T
        adjacency = pymetis.CSRAdjacency(graph.indptr.astype(np.int64), graph.indices.astype(np.int64))
        parts = pymetis.part_graph(count, adjacency, eweights=graph.data, recursive=recursive)
        return cls(users.to_list(), np.asarray(parts.vertex_part, np.int64), count)

    @property
    def names(self) -> list[str]:
        return [*map(str, range(1, self.count + 1)), "other"]

    def of(self, users: pl.Series) -> Ints:
        known = pl.Series(self.users, dtype=pl.String)
        return users.replace_strict(known, self.labels, default=self.count, return_dtype=pl.Int64).to_numpy()
