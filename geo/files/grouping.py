"""Rows that are single posts, gathered into accounts in order of first appearance.

An account's last post may be the file's last row, so rows wait until the end: on disk, once they are many.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from geo.files.accounts import KEY
from geo.files.limits import MEGABYTE
from geo.files.posts import PostShape, post_lists

#: Rows held in memory at once.
HELD_BYTES = 32 * MEGABYTE

#: The position of an account's first row.
_FIRST = "first row"


class Groups:
    def __init__(self, shape: PostShape) -> None:
        self._shape = shape
        self._held: list[pl.DataFrame] = []
        self._hashes: list[np.ndarray] = []
        self._stored: list[Path] = []
        self._rows = self._held_bytes = 0
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    def add(self, rows: pl.DataFrame, group: str) -> None:
        handle = pl.col("account").str.to_lowercase().str.strip_prefix("@")
        alone = pl.int_range(self._rows, self._rows + len(rows)).cast(pl.String)
        key = pl.coalesce(f"{group} id " + pl.col(KEY), f"{group} handle " + handle, alone)
        self._hashes.append(rows.select(key.hash()).to_series().to_numpy())
        self._held.append(rows)
        self._rows += len(rows)
        self._held_bytes += int(rows.estimated_size())
        if self._held_bytes > HELD_BYTES:
            self._store_held()

    def _store_held(self) -> None:
        self._stored.append(self._store(pl.concat(self._held), str(len(self._stored))))
        self._held, self._held_bytes = [], 0

    def _store(self, rows: pl.DataFrame, name: str) -> Path:
        self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="geo-", ignore_cleanup_errors=True)
        path = Path(self._scratch.name, name)
        rows.write_ipc(path, compression="lz4")
        return path

    def accounts(self) -> Iterator[pl.DataFrame]:
        if not self._rows:
            return
        _, first, account = np.unique(np.concatenate(self._hashes), return_index=True, return_inverse=True)
        if self._stored:
            yield from map(self._merged, self._parts(first[account]))
        else:
            yield self._merged(pl.concat(self._held).with_columns(pl.Series(_FIRST, first[account])))

    def _parts(self, first: np.ndarray) -> Iterator[pl.DataFrame]:
        """The stored rows dealt into parts of about equal size, each with all the rows of its accounts."""
        if self._held:
            self._store_held()
        sizes = np.bincount(first)
        part_of = (np.cumsum(sizes) - sizes) * len(self._stored) // self._rows
        parts: dict[int, list[Path]] = {}
        start = 0
        for path in self._stored:
            rows = pl.read_ipc(path.read_bytes())
            path.unlink()
            firsts = first[start : (start := start + len(rows))]
            rows = rows.with_columns(pl.Series(_FIRST, firsts), part=pl.Series(part_of[firsts]))
            for (part,), piece in rows.partition_by("part", as_dict=True, include_key=False).items():
                parts.setdefault(part, []).append(self._store(piece, f"{path.name}-{part}"))
        for part in sorted(parts):
            yield pl.concat([pl.read_ipc(path.read_bytes()) for path in parts[part]])

    def _merged(self, rows: pl.DataFrame) -> pl.DataFrame:
        accounts = rows.drop("posts").group_by(_FIRST).agg(pl.all().first(ignore_nulls=True)).sort(_FIRST)
        position = np.searchsorted(accounts[_FIRST].to_numpy(), rows[_FIRST].to_numpy())
        owner = np.repeat(position, rows["posts"].list.len().fill_null(0).to_numpy())
        posts = rows["posts"].explode(empty_as_null=False, keep_nulls=False).struct.unnest()
        accounts = accounts.with_columns(posts=post_lists([(posts, owner)], len(accounts), self._shape))
        return ungrouped(accounts.select(rows.drop(_FIRST).columns))


def ungrouped(rows: pl.DataFrame) -> pl.DataFrame:
    """Each row as an account of its own. Its id stands in for a missing handle."""
    return rows.with_columns(pl.col("account").fill_null(pl.col(KEY))).drop(KEY) if KEY in rows.columns else rows
