"""The rows to label: a table as it is, or the accounts of a nested export."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import polars as pl

from extractors.core.columns import ACCOUNT
from extractors.core.errors import GeoError
from geo.files import ReadOptions, account_batches, table_batches
from geo.files.faults import Faults, InputError
from geo.files.layouts import Layout, known_names
from geo.files.recognition import Recognised
from geo.files.sources import Source, Sources
from geo.files.tables import Say, all_names, chunks, open_sources
from geo.labels.columns import find_location, location_column


def profile_batches(sources: Sources, chosen: str | None, strict: bool, say: Say) -> tuple[Iterator[pl.DataFrame], str]:
    """The batches, at least one, and the name of their location column."""
    options = ReadOptions({"location": chosen} if chosen else {}, strict=strict)
    files = open_sources(sources)
    layouts, columns = [], {}
    for file in files:
        if column := find_location(next(chunks(file, Faults(file.name), known_names())).names, chosen):
            columns[column] = file.name
        elif layout := _nested_layout(file, options):
            layouts.append(layout)
        else:
            columns[location_column(all_names(file, known_names()), chosen, file.name)] = file.name
    if len(columns) + bool(layouts) > 1:
        raise GeoError(f"{[*columns.values()][-1]} has its locations elsewhere than the other files; label it apart")
    if layouts:
        return _accounts(files, layouts, options, say), "location"
    return table_batches(files, say, strict), next(iter(columns))


def _nested_layout(file: Source, options: ReadOptions) -> Layout | None:
    """The layout of an export whose profiles lie inside its records, as X's do inside tweets and pages."""
    with suppress(InputError):
        export = Recognised(file.name, partial(chunks, file, known=known_names()), options)
        if not export.has_a_row_per_account and export.layout.group != "own" and export.layout.account.get("location"):
            return export.layout
    return None


def _accounts(files: list[Source], layouts: list[Layout], options: ReadOptions, say: Say) -> Iterator[pl.DataFrame]:
    fields = [field for field in ACCOUNT if field == "posts" or any(field in layout.account for layout in layouts)]
    yield pl.DataFrame(schema=ACCOUNT).select(fields)
    for batch in account_batches(files, options, say):
        yield batch.select(fields)
