"""Any supported file as chunks of rows, or as a plain table with its columns as found."""

import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from geo.files import documents, instaloader
from geo.files.faults import Faults, InputError
from geo.files.grids import delimited_chunks, sheet_chunks
from geo.files.layouts import known_names
from geo.files.limits import BATCH_ACCOUNTS, CHUNK_SIZE, FREE_UNPACKED, MAX_COLUMNS, MAX_UNPACK_RATIO, MEGABYTE
from geo.files.sources import Source, Sources, bomb, expand, extension
from geo.files.values import Objects, Origin, Typed, Values, of_frame

Say = Callable[[str], None]

_TABLE_EXTENSIONS = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx")
_PROBED_ROWS = 16
#: By chance, so few rows may be this many times as large as the rest.
_PROBE_MARGIN = 4
_COUNTED_SAMPLE = 2 * MEGABYTE
_PARQUET, _ZIP, _OLD_EXCEL = b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def to_stderr(message: str) -> None:
    print(message, file=sys.stderr)


def open_sources(sources: Sources) -> list[Source]:
    """A folder stands for the tables in it, unless it is Instaloader's."""
    found: list[Source] = []
    for source in expand(sources):
        if source.path and source.is_folder and not instaloader.is_folder(source.path):
            files = [path for path in sorted(source.path.iterdir()) if _is_table(path)]
            if not files:
                raise InputError(f"{source.name}: the folder has no tables and no Instaloader files")
            found.extend(map(Source, files))
        else:
            found.append(source)
    if not found:
        raise InputError("no file to read was given")
    return found


def _is_table(path: Path) -> bool:
    return extension(path) in _TABLE_EXTENSIONS and not path.name.startswith((".", "~$")) and path.is_file()


def _signature(source: Source) -> bytes:
    with source.binary() as stream:
        return stream.read(4)


def chunks(source: Source, faults: Faults, known: Collection[str]) -> Iterator[Values]:
    """The rows, in at least one chunk. The content decides the format, as standard input has no extension."""
    if source.path and source.is_folder:
        return documents.record_chunks(instaloader.records(source.path, faults), faults)
    source.refuse_bomb()
    signature = _signature(source)
    if signature == _PARQUET or source.extension == ".parquet":
        return _parquet_chunks(source, faults)
    if signature in (_ZIP, _OLD_EXCEL):
        return sheet_chunks(source, faults, known)
    if documents.is_json(source):
        return documents.record_chunks(documents.records(source), faults)
    return delimited_chunks(source, faults, known)


def _parquet_chunks(source: Source, faults: Faults) -> Iterator[Values]:
    # Unlike polars, pyarrow reads a row group page by page, so that a huge one needs little memory.
    import pyarrow
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(source.unpacked, buffer_size=MEGABYTE, pre_buffer=False) as file:
            size = _parquet_batch_size(source, file)
            done = 0
            for batch in file.iter_batches(size, use_threads=False):
                yield of_frame(pl.DataFrame(batch), Origin(faults, np.arange(done + 1, done + len(batch) + 1)))
                done += len(batch)
            if not done:
                yield of_frame(pl.DataFrame(file.read()), Origin(faults, np.arange(0)))
    except (pyarrow.ArrowException, OSError, pl.exceptions.PolarsError) as error:
        reason = str(error).strip().splitlines()[0]
        raise InputError(f"{source.name}: not a readable Parquet file: {reason}") from error


def _parquet_batch_size(source: Source, file: Any) -> int:
    stored = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
    if stored > max(FREE_UNPACKED, MAX_UNPACK_RATIO * source.unpacked.stat().st_size):
        raise bomb(source.name)
    row_size = stored / max(file.metadata.num_rows, 1)
    if file.metadata.num_rows > _PROBED_ROWS:
        # A repeated value is stored once, so rows may be far larger than the file says.
        probe = next(file.iter_batches(_PROBED_ROWS, use_threads=False))
        row_size = max(row_size, probe.nbytes / _PROBED_ROWS / _PROBE_MARGIN)
    return max(1, min(BATCH_ACCOUNTS, int(CHUNK_SIZE / max(row_size, 1))))


def count_rows(source: Source) -> int | None:
    """Exact for Parquet. For a large text file it is an estimate from the start of the file."""
    signature = _signature(source)
    if source.compression or signature in (_ZIP, _OLD_EXCEL):
        return None
    if signature == _PARQUET:
        with suppress(pl.exceptions.PolarsError):
            return pl.scan_parquet(source.unpacked, glob=False).select(pl.len()).collect().item()
        return None
    start = source.start(_COUNTED_SAMPLE)
    rows = 0
    # The sample's last record is cut short.
    with suppress(InputError):
        if documents.is_json(start):
            for _ in documents.records(start):
                rows += 1
        else:
            rows = sum(map(len, delimited_chunks(start, Faults(source.name), known_names())))
    return round(rows * max(1, source.unpacked.stat().st_size / _COUNTED_SAMPLE)) or None


def all_names(source: Source, known: Collection[str]) -> list[str]:
    """Every key of a JSON file, where the last record may be the first to have one."""
    names: dict[str, Any] = {}
    for chunk in chunks(source, Faults(source.name), known):
        names.update(dict.fromkeys(chunk.names))
        if len(names) > MAX_COLUMNS:
            raise InputError(f"{source.name}: more than the limit of {MAX_COLUMNS:,} columns")
        if not isinstance(chunk, Objects):
            break
    return list(names)


def table_batches(source: Sources, say: Say = to_stderr, strict: bool = False) -> Iterator[pl.DataFrame]:
    """Every row and column of a table, in at least one batch. All batches have the same columns.

    Parquet keeps its types. Other formats give text, null where empty, with JSON for what is nested.
    """
    files, known = open_sources(source), known_names()
    schema = pl.Schema() if len(files) == 1 else _common_schema(files, known)
    for file in files:
        faults = Faults(file.name, strict)
        for chunk in chunks(file, faults, known):
            if not schema and isinstance(chunk, Objects):
                schema = pl.Schema(dict.fromkeys(all_names(file, known), pl.String))
            batch = _as_found(chunk, schema)
            faults.check()
            yield batch
        if faults.count:
            say(faults.summary())


def _common_schema(files: list[Source], known: Collection[str]) -> pl.Schema:
    """The columns of all the files, as text where their types differ."""
    schema: dict[str, Any] = {}
    for file in files:
        found = _as_found(next(chunks(file, Faults(file.name), known)), pl.Schema()).schema
        for name in all_names(file, known):
            dtype = found.get(name, pl.String)
            schema[name] = dtype if schema.get(name, dtype) == dtype else pl.String
    return pl.Schema(schema)


def _as_found(chunk: Values, schema: pl.Schema) -> pl.DataFrame:
    present = set(chunk.names)
    columns = {}
    for name in schema or chunk.names:
        if name not in present:
            columns[name] = pl.Series(dtype=schema[name]).clear(len(chunk))
        elif isinstance(values := chunk.field(name), Typed) and schema.get(name) != pl.String:
            columns[name] = values.series
        else:
            columns[name] = values.verbatim()
    return pl.DataFrame(columns)


def read_table(source: Sources, say: Say = to_stderr, strict: bool = False) -> pl.DataFrame:
    return pl.concat(table_batches(source, say, strict), rechunk=True)
