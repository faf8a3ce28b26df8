"""Labelling and review on pandas DataFrames."""

import os
from typing import Any

import pandas as pd
import polars as pl

from extractors.core.errors import GeoError
from geo.files.limits import BATCH_ACCOUNTS
from geo.files.tables import to_stderr
from geo.labels.columns import LABEL_COLUMNS, displaced, location_column
from geo.labels.labeller import Labeller, Run
from geo.labels.queue import find_questions, save_sheet, to_sheet
from geo.labels.typed import as_text
from labeling.decisions import Decisions
from labeling.options import PUBLIC_WIKIDATA, Services
from labeling.storage import store_folder

Folder = str | os.PathLike[str] | None


def label_twitter(
    profiles: pd.DataFrame,
    *,
    column: str | None = None,
    aliases: Any = None,
    nominatim: str | None = None,
    wikidata: str | bool | None = None,
    contact: str | None = None,
    ask: str = "unsure",
    recurring: bool = False,
    store: Folder = None,
    jobs: int | None = None,
) -> pd.DataFrame:
    """A copy of `profiles` with `country`, `label_status`, `label_confidence` and `label_source` added.

    The options are those of `geo label-twitter`. `aliases` is a file, a DataFrame or a mapping such as
    `{"The Big Smoke": "GB", "Narnia": None}`; `wikidata=True` means the public server. A column of `profiles` that
    has one of the four names is kept as `input_country` and so on.
    """
    wikidata_url = PUBLIC_WIKIDATA if wikidata is True else wikidata or None
    run = Run(Labeller(aliases, store), Services(nominatim, wikidata_url, contact, ask, recurring), to_stderr)
    locations = _text_columns(profiles, column)
    batches = locations.iter_slices(BATCH_ACCOUNTS) if len(locations) else [locations]
    labels = pl.concat(run.label(batches, jobs, "the DataFrame")).select(LABEL_COLUMNS).to_pandas()
    kept = profiles.rename(columns=displaced([name for name in profiles.columns if isinstance(name, str)]))
    return kept.assign(**{name: labels[name].array for name in LABEL_COLUMNS})


def review_queue(
    labelled: pd.DataFrame, *, status: str | list[str] = "review", column: str | None = None, store: Folder = None
) -> pd.DataFrame:
    """The doubtful strings of a `label_twitter` result, most accounts first, with each source's answer.

    Fill in its `decision` column and pass it to `decide`.
    """
    folder = store_folder(store)
    table = _text_columns(labelled, column, "label_status", "label_source")
    questions = find_questions([table], folder, [status] if isinstance(status, str) else status, source="the DataFrame")
    return to_sheet(questions, Decisions(folder)).to_pandas()


def decide(decisions: Any, *, store: Folder = None) -> int:
    """Save review decisions for later runs of `label_twitter`, and return how many there were.

    `decisions` is a filled-in `review_queue`, a file of one, or a mapping such as `{"Georgia": "US", "Mars": None}`.
    """
    return save_sheet(decisions, Decisions(store_folder(store)))


def _text_columns(frame: pd.DataFrame, column: str | None, *others: str) -> pl.DataFrame:
    """The locations, as `location`, and those of the other columns that exist. The rest is never converted."""
    if not isinstance(frame, pd.DataFrame):
        raise GeoError(f"expected a pandas DataFrame, not {type(frame).__name__}; geo.read_accounts reads a file")
    names = list(map(str, frame.columns))
    wanted = {"location": location_column(names, column, "the DataFrame")} | {n: n for n in others if n in names}
    return as_text(frame.iloc[:, list(map(names.index, wanted.values()))].set_axis(list(wanted), axis=1))
