"""Posts from tables and from Instagram exports, in any mix: an export for the past and a table of drafts, say."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import pandas as pd
import polars as pl

from extractors.core.errors import GeoError
from geo.files import find_column, read_posts
from geo.files.tables import open_sources
from geo.popularity.inputs import Rows, Source
from geo.popularity.timeline import Timeline

FIELDS = {
    "account": ("username", "handle", "user", "profile", "owner", "owner_username", "author", "account_id", "user_id"),
    "time": ("timestamp", "datetime", "posted_at", "taken_at", "published", "date"),
    "likes": ("like_count", "likes_count", "likes_num"),
    "is_video": ("type", "media_type", "video"),
    "followers": ("follower_count", "followers_count", "followers_num"),
    "caption": ("text", "message", "description"),
}
#: Files that are read together, or by one saved model, spell a format in many ways: `Sidecar`, `CAROUSEL_ALBUM`.
_KINDS = {
    "carousel": r"sidecar|carousel|album",
    "video": r"video|reel|clips|igtv|^(true|t|yes|y|1(\.0+)?)$",
    "image": r"image|photo|^(false|f|no|n|0(\.0+)?)?$",
}


def read(source: Source, columns: Mapping[str, str]) -> tuple[Timeline, Any, str]:
    """The posts, the rows as they were given, and a name for them in messages."""
    if isinstance(source, pd.DataFrame | pl.DataFrame):
        tables = [Rows.read(source, FIELDS, columns)]
    else:
        files = [file.path or "-" for file in open_sources(source)]
        tables = [_table(file, columns, alone=len(files) == 1) for file in files]
    if not any(table.find("likes") for table in tables):
        tables[0].require("likes")
    posts = pl.concat(_posts(table) for table in tables)

    accounts = posts["owner"].filter(posts["owner"] != "").unique()
    if len(accounts) == 1:
        posts = posts.with_columns(owner=pl.lit(accounts[0]))
    elif len(accounts):
        for table in tables:
            table.require("account")
    given = tables[0].frame if len(tables) == 1 else pl.concat((t.frame for t in tables), how="diagonal_relaxed")
    return Timeline.of(**posts.to_dict()), given, ", ".join(table.name for table in tables)


def _table(file: Any, columns: Mapping[str, str], alone: bool) -> Rows:
    """A table with a row per post keeps its own columns. Anything else may be an export."""
    rows = Rows.read(file, FIELDS)
    chosen = {field: column for field, column in columns.items() if alone or find_column(rows.frame, column)}
    rows = Rows(_without_hidden_likes(rows.frame), rows.name, FIELDS, chosen)
    if file != "-" and not (rows.find("time") and rows.find("likes")):
        # If it is no export either, the table's own message about the missing column is the useful one.
        with suppress(GeoError):
            notes: list[str] = []
            if (posts := read_posts(file, say=notes.append))["likes"].count():
                return Rows(posts, rows.name, FIELDS)
    return rows


def _without_hidden_likes(frame: pl.DataFrame) -> pl.DataFrame:
    """Apify writes -1 where the owner hides the count. In any other column, a negative count is a mistake."""
    likes = pl.col("^likesCount$")
    return frame.with_columns(pl.when(likes.cast(pl.String) != "-1").then(likes))


def _kinds(cells: pl.Series) -> pl.Series:
    cell = pl.col("kind").str.to_lowercase()
    known = [pl.when(cell.str.contains(words)).then(pl.lit(kind)) for kind, words in _KINDS.items()]
    return cells.to_frame("kind").select(pl.coalesce(*known, cell)).to_series()


def _posts(rows: Rows) -> pl.DataFrame:
    rows.require("time")
    return pl.DataFrame(
        {
            "owner": rows.ids("account"),
            "hours": rows.hours("time"),
            "text": rows.texts("caption"),
            "kind": _kinds(rows.texts("is_video")),
            "followers": rows.counts("followers"),
            "outcome": rows.counts("likes"),
        }
    )
