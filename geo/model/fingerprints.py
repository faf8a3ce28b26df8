"""Short fingerprints of what accounts say, by which a model knows its training rows without holding their ids."""

from hashlib import blake2b

import numpy as np
import polars as pl

from extractors.core.arrays import Ints

#: Few enough bytes to say nothing of the text, enough that one row in ten million matches by chance.
_BYTES = 5


def fingerprints(accounts: pl.DataFrame) -> Ints:
    """Of the name, bio, link and captions, white space aside; 0 for an account that has none of them."""
    captions = pl.col("posts").list.eval(pl.element().struct.field("text")).list.sort().list.join("")
    content = pl.concat_str("name", "bio", "url", captions, ignore_nulls=True).str.replace_all(r"\s+", "")
    texts = accounts.select(content.fill_null("").cast(pl.Binary)).to_series().to_list()
    return np.array([int.from_bytes(blake2b(text, digest_size=_BYTES).digest()) if text else 0 for text in texts], int)
