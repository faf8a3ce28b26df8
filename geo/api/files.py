"""Files to pandas."""

import logging
from collections.abc import Mapping, Sequence

import pandas as pd
import polars as pl

from geo.files import KEPT, ReadOptions, load_accounts
from geo.files.sources import Sources

_LOG = logging.getLogger("geo")


def read_accounts(
    sources: Sources, *, columns: Mapping[str, str] | None = None, keep: Sequence[str] = (), strict: bool = False
) -> pd.DataFrame:
    """Read files, globs or folders in any supported layout, as a row per account in our own columns.

    `columns` maps a field to the input's column, as in `{"bio": "about_me"}`. `keep` names input columns to carry
    through as text; one that has the name of a field, such as `country`, is called `input_country`. `posts` and
    `audience` hold lists of dicts. A malformed cell is left out, or is an error if `strict`. The logger `geo` gets
    malformed cells as a warning and the layout recognised as information.
    """
    options = ReadOptions(columns or {}, [keep] if isinstance(keep, str) else keep, strict)
    accounts = load_accounts(sources, options, _LOG.info, _LOG.warning)
    accounts = accounts.rename({KEPT + name: f"input_{name}" if name in accounts else name for name in options.keep})
    nested = [name for name, dtype in accounts.schema.items() if dtype == pl.List]
    frame = accounts.drop(nested).to_pandas().astype({"followers": "Int64"})
    for name in nested:
        frame[name] = pd.Series(accounts[name].to_list(), dtype=object)
    return frame[accounts.columns]
