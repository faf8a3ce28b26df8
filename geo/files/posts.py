"""An account's own posts, with their places and comments."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from extractors.core.arrays import Ints
from extractors.core.columns import COMMENT, POST
from geo.files.cells import CELL, apply, nulls, to_countries, to_counts, to_degrees, to_texts
from geo.files.fields import Fields, complete, nested
from geo.files.layouts import ITSELF, Layout
from geo.files.limits import MAX_POSTS
from geo.files.times import DayFirst, read_times, time_problem
from geo.files.values import Values

#: Posts laid end to end, and the row of each one's account.
Flat = tuple[pl.DataFrame, Ints]

_TEXTS = ("text", "escaped_text", "url", "code", "status", "place", "alt", "owner")
#: What stands around a post's id in its link.
_LINKS = {"code": ("https://www.instagram.com/p/", "/"), "status": ("https://x.com/i/status/", "")}
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">"}
_TYPES = {"carousel": "sidecar|carousel|album", "video": "video|reel|clips|igtv", "image": "image|photo"}

# Instagram's alt text: "Photo by NAME [on DATE] [in PLACE] [with @x]. May be an image of ...".
_ALT_START = r"^(?:Photo|Video) (?:shared )?by "
_ALT_DATE = r" on [A-Z][a-z]+ [0-9]{1,2}, [0-9]{4}"
_ALT_END = r"(?s)(?:\. (?:May be|Image may|No photo)|,? (?:with|tagging) @|\.$).*"
_LONGEST_ALT = 400


@dataclass(frozen=True)
class PostShape:
    """What is wanted of posts: their fields, and at most how many of an account's."""

    schema: pl.Schema
    most: int | None


#: For finding the country, and for measuring popularity.
EVIDENCE = PostShape(pl.Schema(POST.to_schema()), MAX_POSTS)
REACTIONS = PostShape(
    pl.Schema(
        {name: EVIDENCE.schema[name] for name in ("text", "time", "url")}
        | {"likes": pl.Int64(), "comment_count": pl.Int64(), "type": pl.String()}
    ),
    None,
)
_COMMENT = pl.Schema(COMMENT.to_schema())


def post_values(rows: Values, layout: Layout) -> Iterator[tuple[Values, Ints]]:
    for path in layout.posts:
        for values, owner in rows.follow(path, lists_only=True):
            if len(values):
                yield values, np.arange(len(rows)) if owner is None else owner


class PostReader:
    def __init__(self, layout: Layout, shape: PostShape, day_first: DayFirst) -> None:
        self._layout, self._shape, self._day_first = layout, shape, day_first

    def read(self, accounts: Fields, handles: pl.Series | None, names: pl.Series | None) -> pl.Series:
        """The list of posts of each account."""
        parts = [self._posts(*found, handles, names) for found in post_values(accounts.rows, self._layout)]
        return post_lists([*parts, *self._typed(accounts)], len(accounts.rows), self._shape)

    def _posts(self, values: Values, owner: Ints, handles: pl.Series | None, names: pl.Series | None) -> Flat:
        fields = Fields(values, self._layout.post)
        texts = fields.texts(_TEXTS)
        columns: dict[str, pl.Series | None] = dict(texts)
        if "escaped_text" in texts:
            columns["text"] = _or(texts.get("text"), texts["escaped_text"].str.replace_many(_ENTITIES))
        for field, (before, after) in _LINKS.items():
            if field in texts:
                columns["url"] = _or(texts.get("url"), before + texts[field] + after)
        columns["time"] = fields.converted("time", partial(read_times, day_first=self._day_first), time_problem)
        if self._shape is REACTIONS:
            columns |= _reactions(fields)
        else:
            if "alt" in texts:
                authors = nulls(pl.String, len(values)) if names is None else names.gather(owner)
                columns["place"] = _or(texts.get("place"), alt_places(texts["alt"], authors))
            columns["country"] = fields.converted("country", to_countries, "is not a country")
            columns["lat"] = fields.converted("lat", partial(to_degrees, most=90), "is not a latitude")
            columns["lon"] = fields.converted("lon", partial(to_degrees, most=180), "is not a longitude")
            columns["comments"] = self._comments(fields)

        others = fields.flag("repost")
        if "owner" in texts and handles is not None:
            mine = texts["owner"].str.to_lowercase() == handles.gather(owner).str.to_lowercase()
            others |= ~mine.fill_null(True).to_numpy()
        may_be_retweets = ITSELF in self._layout.posts or "escaped_text" in self._layout.post
        if may_be_retweets and (text := columns.get("text")) is not None:
            others |= text.str.starts_with("RT @").fill_null(False).to_numpy()
        return _without_empty(complete(columns, self._shape.schema, len(values)), owner, ~others)

    def _comments(self, posts: Fields) -> pl.Series | None:
        parts = []
        for values, owner in posts.reach("comments"):
            texts = Fields(values, self._layout.comment).texts(_COMMENT.names())
            if "text" in texts:
                # A `comments` column often holds how many there are.
                worded = texts["text"].str.contains(r"[^\d\s.,\-]").fill_null(False).to_numpy()
                post = np.arange(len(values)) if owner is None else owner
                parts.append(_without_empty(complete(dict(texts), _COMMENT, len(values)), post, worded))
        lists = nested(*_stacked(parts), len(posts.rows)) if parts else None
        if first := posts.texts(["first_comment"]):
            alone = complete({"text": first["first_comment"]}, _COMMENT, len(posts.rows))
            return _or(lists, nested(*_without_empty(alone, np.arange(len(alone))), len(alone)))
        return lists

    def _typed(self, accounts: Fields) -> Iterator[Flat]:
        """`captions` and `geotags` as posts that have only a text, or only a place."""
        every = np.arange(len(accounts.rows))
        for cells in accounts.cells("captions"):
            yield self._only("text", cells.series, every if cells.owner is None else cells.owner)
        for values, owner in accounts.reach("geotags"):
            items, row = values.items()
            if (series := items.scalars()) is not None:
                places = to_texts([series])[0].fill_null("").str.replace_all(r"[\n|；]", ";").str.split(";")
                row = np.repeat(row if owner is None else owner[row], places.list.len().to_numpy())
                yield self._only("place", places.explode(empty_as_null=False), row)

    def _only(self, field: str, series: pl.Series, owner: Ints) -> Flat:
        return _without_empty(complete({field: to_texts([series])[0]}, self._shape.schema, len(series)), owner)


def _or(first: pl.Series | None, second: pl.Series) -> pl.Series:
    return second if first is None else first.fill_null(second)


def _reactions(fields: Fields) -> dict[str, pl.Series | None]:
    stated = fields.texts(["type"]).get("type", nulls(pl.String, len(fields.rows)))
    kinds = [pl.when(CELL.str.contains(f"(?i){words}")).then(pl.lit(kind)) for kind, words in _TYPES.items()]
    video = pl.when(pl.Series(fields.flag("video"))).then(pl.lit("video"))
    return {
        "likes": fields.converted("likes", to_counts, "is not a count"),
        "comment_count": fields.converted("comment_count", to_counts, "is not a count"),
        "type": apply(pl.coalesce(*kinds, video), stated),
    }


def alt_places(alts: pl.Series, authors: pl.Series) -> pl.Series:
    """The geotag that alt text names. "Made in Italy" as the author's name, or as text in the picture, is none."""
    alt = pl.col("alt").str.head(_LONGEST_ALT).str.replace(_ALT_END, "")
    rest = alt.str.replace(_ALT_START, "")
    after_author = (
        pl.when(alt.str.contains(r"^(?:Photo|Video) taken "))
        .then(alt.str.replace(r"^\w+ taken", ""))
        .when(~alt.str.contains(_ALT_START))
        .then(None)
        .when(rest.str.starts_with(pl.col("author")))
        .then(rest.str.strip_prefix(pl.col("author")))
        .when(rest.str.contains(_ALT_DATE))
        .then(rest.str.extract(f"({_ALT_DATE}.*)"))
        .otherwise(rest.str.extract(r"( (?:in|at) .*)"))
    )
    place = after_author.str.replace(_ALT_DATE, "").str.extract(r"^ (?:in|at) (.+)").str.strip_chars()
    return pl.DataFrame({"alt": alts, "author": authors}).select(place).to_series()


def _without_empty(items: pl.DataFrame, owner: Ints, wanted: np.ndarray | None = None) -> Flat:
    wanted = np.ones(len(items), dtype=bool) if wanted is None else wanted
    if all(column.has_nulls() for column in items.iter_columns()):
        wanted = wanted & items.select(pl.any_horizontal(pl.all().is_not_null())).to_series().to_numpy()
    return (items, owner) if wanted.all() else (items.filter(wanted), owner[wanted])


def _stacked(parts: list[Flat]) -> Flat:
    return pl.concat([items for items, _ in parts]), np.concatenate([owner for _, owner in parts])


def post_lists(parts: list[Flat], length: int, shape: PostShape) -> pl.Series:
    """A list for each account, in the order given. Over the limit the newest stay, and undated ones go first."""
    if not parts:
        return nulls(pl.List(pl.Struct(shape.schema)), length)
    posts, owner = _stacked(parts)
    if shape.most and len(posts) > shape.most and np.bincount(owner).max() > shape.most:
        age = pl.col("time").to_physical().fill_null(-(2**63)).rank("ordinal", descending=True).over("owner")
        newest = posts.select("time", owner=pl.Series(owner)).select(age <= shape.most).to_series().to_numpy()
        posts, owner = posts.filter(newest), owner[newest]
    return nested(posts, owner, length)
