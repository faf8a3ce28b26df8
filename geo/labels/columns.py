"""The column that labelling reads, and the four it adds."""

from collections.abc import Sequence

import polars as pl

from extractors.core.errors import GeoError
from geo.files.faults import listing
from geo.files.headers import fold

LABEL_COLUMNS = ("country", "label_status", "label_confidence", "label_source")
#: In order of preference. Beside a column that names the user, a plain `location` is a tweet's.
LOCATION_NAMES = (
    "user_location",
    "user.location",
    "author_location",
    "author.location",
    "author/location",
    "location",
    "profile_location",
)


def find_location(names: Sequence[str], chosen: str | None = None) -> str | None:
    """The column that holds the profile's location, ignoring case, spaces and underscores."""
    for wanted in [chosen] if chosen else LOCATION_NAMES:
        if found := [name for name in names if fold(name) == fold(wanted)]:
            return wanted if wanted in found else found[0]
    return None


def location_column(names: Sequence[str], chosen: str | None = None, source: str = "the table") -> str:
    if not names:
        raise GeoError(f"{source} is empty; it needs a column of locations")
    if (found := find_location(names, chosen)) is None:
        raise GeoError(
            f"{source} has no column {chosen or 'location'!r}, only {listing(names)}; "
            "name the right one with --column location=COLUMN"
        )
    return found


def displaced(names: Sequence[str]) -> dict[str, str]:
    """New names for the input's own columns that readers would take for ours."""
    ours, taken = set(map(fold, LABEL_COLUMNS)), set(map(fold, names))
    renamed = {}
    for name in names:
        if fold(name) in ours:
            new = name
            while fold(new) in taken:
                new = f"input_{new}"
            renamed[name] = new
            taken.add(fold(new))
    return renamed


def label_columns(labels: pl.DataFrame) -> pl.DataFrame:
    """`LABEL_COLUMNS` from the rows that `labeling` returns."""
    return labels.select(
        country=pl.when(pl.col("status") == "accepted").then("guess"),
        label_status="status",
        label_confidence=pl.col("confidence").round(3),
        label_source="source",
    )


def with_labels(batch: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """Every row and column of the batch, followed by `LABEL_COLUMNS`."""
    return batch.rename(displaced(batch.columns)).hstack(label_columns(labels))
