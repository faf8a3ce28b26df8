"""One chunk of a source's rows as clean accounts."""

from collections.abc import Sequence
from functools import reduce

import polars as pl

from extractors.core.columns import ACCOUNT
from geo.files.audience import read_audience
from geo.files.cells import CELL, apply, nulls, to_countries, to_counts, to_ids, to_numbers
from geo.files.fields import Fields, complete
from geo.files.layouts import Layout
from geo.files.limits import MAX_ROW_SIZE
from geo.files.options import KEPT
from geo.files.posts import PostReader, PostShape
from geo.files.sources import too_long
from geo.files.times import DayFirst
from geo.files.values import Values

#: Beside our columns, a row that may be one of several of an account has the id that they share.
KEY = "key"

_TEXTS = ("name", "bio", "url", "short_url", "phone", "email", "location", "state", "address")
_JOINED = {"url": " ", "address": ", "}
_TEXT_SIZE = pl.sum_horizontal(
    pl.col(pl.String).str.len_bytes(),
    pl.col("posts").list.eval(pl.element().struct.json_encode().str.len_bytes()).list.sum(),
)
_ROUNDED_ID = r"^[0-9][.,][0-9]+[eE]\+?[0-9]+$"


class AccountReader:
    def __init__(self, layout: Layout, keep: Sequence[str], shape: PostShape, day_first: DayFirst) -> None:
        self._layout, self._keep = layout, keep
        self._posts = PostReader(layout, shape, day_first)
        self._schema = pl.Schema(
            {**ACCOUNT, "posts": pl.List(pl.Struct(shape.schema))}
            | dict.fromkeys((KEPT + name for name in keep), pl.String())
            | ({KEY: pl.String()} if layout.group else {})
        )

    def read(self, rows: Values) -> pl.DataFrame:
        """`account` is null where the row names none."""
        fields = Fields(rows, self._layout.account)
        texts = fields.texts(_TEXTS, _JOINED)
        columns: dict[str, pl.Series | None] = dict(texts)
        if links := [texts[field] for field in ("url", "short_url") if field in texts]:
            columns["url"] = reduce(pl.Series.fill_null, links).str.replace_all("\n", " ", literal=True)
        if "location" in texts and "state" in texts:
            # Alone, a state is no use: `DE` and `IN` would be read as countries.
            columns["location"] = (texts["location"] + ", " + texts["state"]).fill_null(texts["location"])
        columns["account"] = fields.converted("account", to_ids, "is not an id")
        columns[KEY] = fields.converted(KEY, _whole_ids, "is an id that a spreadsheet has rounded")
        columns["followers"] = fields.converted("followers", to_counts, "is not a count")
        for field in ("platform_country", "country"):
            columns[field] = fields.converted(field, to_countries, "is not a country")
        columns["posts"] = self._posts.read(fields, columns["account"], texts.get("name"))
        for values, _ in fields.reach("audience"):
            if audience := read_audience(values):
                stated = fields.converted("audience_size", to_numbers, "is not a number")
                columns["audience"], counted = audience
                size = counted if stated is None else counted.fill_null(stated)
                columns["audience_size"] = size.set(audience[0].is_null(), None)
                break
        for name in self._keep:
            columns[KEPT + name] = _kept(rows, name)
        accounts = complete(columns, self._schema, len(rows))
        if accounts.estimated_size() > MAX_ROW_SIZE:
            large = accounts.select(_TEXT_SIZE > MAX_ROW_SIZE).to_series().arg_true()
            if len(large):
                raise too_long(rows.origin.faults.source, f"row {rows.origin.rows[large[0]]}")
        return accounts


def _whole_ids(series: pl.Series) -> pl.Series:
    """`1.78414E+16` stands for millions of ids, whose posts must not be pooled."""
    return apply(pl.when(~CELL.str.contains(_ROUNDED_ID)).then(CELL), to_ids(series))


def _kept(rows: Values, name: str) -> pl.Series:
    spellings = [values.verbatim() for values, owner in rows.follow(name) if owner is None]
    return reduce(pl.Series.fill_null, spellings) if spellings else nulls(pl.String, len(rows))
