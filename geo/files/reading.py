"""Files and frames of any layout as batches of accounts in our own columns."""

import logging
from collections.abc import Iterable, Iterator
from functools import partial
from math import ceil
from typing import Any

import numpy as np
import polars as pl

from extractors.core.columns import ACCOUNT
from geo.files.faults import InputError
from geo.files.frames import frame_chunks
from geo.files.grouping import Groups, ungrouped
from geo.files.headers import fold
from geo.files.layouts import known_names
from geo.files.limits import BATCH_ACCOUNTS, BATCH_BYTES
from geo.files.options import KEPT, ReadOptions
from geo.files.posts import EVIDENCE, REACTIONS, PostShape
from geo.files.recognition import Recognised
from geo.files.sources import Source, Sources
from geo.files.tables import Say, chunks, count_rows, open_sources, to_stderr

_DEFAULTS = ReadOptions()
_LOG = logging.getLogger("geo")


def account_batches(
    sources: Sources, options: ReadOptions = _DEFAULTS, say: Say = to_stderr, warn: Say | None = None
) -> Iterator[pl.DataFrame]:
    """The accounts of paths, globs, folders or `-`, in input order. No batch is empty.

    `say` is told what was recognised, and `warn`, which is `say` unless given, of malformed cells.
    """
    return _numbered(evenly_batched(_accounts(sources, options, EVIDENCE, say, warn or say)))


def load_accounts(
    sources: Sources, options: ReadOptions = _DEFAULTS, say: Say = to_stderr, warn: Say | None = None
) -> pl.DataFrame:
    nobody = pl.DataFrame(schema={**ACCOUNT, **dict.fromkeys((KEPT + name for name in options.keep), pl.String)})
    return pl.concat([nobody, *account_batches(sources, options, say, warn)], rechunk=True)


def frame_batches(frame: Any, options: ReadOptions = _DEFAULTS, warn: Say = _LOG.warning) -> Iterator[pl.DataFrame]:
    """The accounts of a pandas or polars frame. Rows are never grouped, so that answers line up with its index."""
    source = Recognised("the DataFrame", partial(frame_chunks, frame), options)
    yield from _numbered(evenly_batched(map(ungrouped, source.frames(EVIDENCE))))
    if source.faults.count:
        warn(source.faults.summary())


def read_posts(sources: Sources, options: ReadOptions = _DEFAULTS, say: Say = to_stderr) -> pl.DataFrame:
    """A row for each post: account, followers, text, time, url, likes, comments (a count) and type.

    `type` is image, video, carousel or null. Posts are by account, each account's in the file's order.
    """
    nobody = pl.DataFrame(
        schema={"account": pl.String, "followers": pl.Int64, "posts": pl.List(pl.Struct(REACTIONS.schema))}
    )
    batches = (batch.select(nobody.columns) for batch in _numbered(_accounts(sources, options, REACTIONS, say, say)))
    posts = pl.concat([nobody, *batches]).explode("posts", empty_as_null=False, keep_nulls=False)
    return posts.unnest("posts").rename({"comment_count": "comments"})


def count_accounts(sources: Sources) -> int | None:
    """About how many accounts there are, for a progress bar; None if only reading them all would tell."""
    total = 0
    try:
        for source in open_sources(sources):
            if not (source.path and source.path.is_file()) or (rows := count_rows(source)) is None:
                return None
            if not _recognise(source, ReadOptions(allow_bare=True)).has_a_row_per_account:
                return None
            total += rows
    except InputError:
        # Reading the file will say what is wrong with it.
        return None
    return total


def _recognise(source: Source, options: ReadOptions) -> Recognised:
    known = known_names() | {fold(name) for name in (*options.columns.values(), *options.keep) if name}
    return Recognised(source.name, partial(chunks, source, known=known), options)


def _accounts(sources: Sources, options: ReadOptions, shape: PostShape, say: Say, warn: Say) -> Iterator[pl.DataFrame]:
    groups = Groups(shape)
    for file in open_sources(sources):
        source = _recognise(file, options)
        guessed = f"; read as {file.code_page} (if letters look wrong, save it as UTF-8)" if file.code_page else ""
        say(source.summary() + guessed)
        if source.layout.group:
            for frame in source.frames(shape):
                groups.add(frame, source.layout.group)
        else:
            yield from groups.accounts()
            groups = Groups(shape)
            yield from source.frames(shape)
        if source.faults.count:
            warn(source.faults.summary())
    yield from groups.accounts()


def evenly_batched(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The same rows, with small frames joined and large ones cut."""
    waiting: list[pl.DataFrame] = []
    fill = 0.0
    for frame in filter(len, frames):
        size = max(len(frame) / BATCH_ACCOUNTS, frame.estimated_size() / BATCH_BYTES)
        if waiting and fill + size > 1:
            yield from _cut(waiting, fill)
            waiting, fill = [], 0.0
        waiting.append(frame)
        fill += size
    if waiting:
        yield from _cut(waiting, fill)


def _cut(frames: list[pl.DataFrame], fill: float) -> Iterator[pl.DataFrame]:
    frame = frames[0] if len(frames) == 1 else pl.concat(frames, rechunk=True)
    return iter([frame]) if fill <= 1 else frame.iter_slices(ceil(len(frame) / ceil(fill)))


def _numbered(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The row number, from 1, stands in for a missing account."""
    done = 0
    for batch in batches:
        if batch["account"].has_nulls():
            numbers = pl.Series(np.arange(done + 1, done + len(batch) + 1)).cast(pl.String)
            batch = batch.with_columns(pl.col("account").fill_null(numbers))
        done += len(batch)
        yield batch
