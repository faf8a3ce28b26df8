"""The clean columns of a batch of accounts. Readers produce them and extractors rely on them."""

import polars as pl

COMMENT = pl.Struct({"author": pl.String, "text": pl.String})
POST = pl.Struct(
    {
        "text": pl.String,
        "time": pl.Datetime("us", "UTC"),
        "url": pl.String,
        "place": pl.String,
        "country": pl.String,
        "lat": pl.Float64,
        "lon": pl.Float64,
        "comments": pl.List(COMMENT),
    }
)
AUDIENCE_SHARE = pl.Struct({"country": pl.String, "share": pl.Float64})

#: A batch has all of these. Empty is null, `account` is never null, and every country is a valid code.
ACCOUNT = pl.Schema(
    {
        "account": pl.String(),
        "name": pl.String(),
        "bio": pl.String(),
        "url": pl.String(),  # several links are separated by spaces
        "phone": pl.String(),
        "email": pl.String(),
        "location": pl.String(),
        "address": pl.String(),
        "platform_country": pl.String(),
        "followers": pl.Int64(),
        "posts": pl.List(POST),
        "audience": pl.List(AUDIENCE_SHARE),  # shares add up to at most 1
        "audience_size": pl.Float64(),  # people behind the shares; null when only shares were given
        "country": pl.String(),
    }
)

#: What the owner or the platform says outright. No model learns from these.
STATED_FACTS = ("location", "address", "platform_country")
