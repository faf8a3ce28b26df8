"""Tables written batch by batch, in the format that the file's extension names."""

import codecs
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import IO, Any, Self

import polars as pl

from geo.files import formulas
from geo.files.cells import as_text
from geo.files.faults import listing, spelled_out
from geo.files.output import OutputError, explained, refuse_inputs, replacing
from geo.files.sources import COMPRESSIONS, PathLike, Sources, extension

_EXCEL_ROWS = 1_048_576
_EXCEL_CELL = 32_767
#: Excel keeps 15 digits of a number.
_EXCEL_WHOLE = 10**15


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """Numbers as they are, and all else as text."""
    columns = (column if column.dtype.is_numeric() else as_text(column) for column in frame.iter_columns())
    return pl.DataFrame(dict(zip(frame.columns, columns, strict=True))).fill_nan(None)


class _Format:
    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream
        self.started = False

    def write(self, frame: pl.DataFrame) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        """Complete the file."""

    def release(self) -> None:
        """Let go of what is held, whether or not the file was completed."""


class _Delimited(_Format):
    def __init__(self, stream: IO[bytes], separator: str = ",", mark: bytes = codecs.BOM_UTF8) -> None:
        super().__init__(stream)
        self._separator = separator
        # Excel reads accents correctly only after this mark.
        self._mark = mark

    def write(self, frame: pl.DataFrame) -> None:
        if not self.started and frame.width:
            self.stream.write(self._mark)
            self._rows(pl.DataFrame([frame.columns], orient="row"))
        self._rows(_flat(frame))

    def _rows(self, frame: pl.DataFrame) -> None:
        safe = frame.with_columns(formulas.escape(pl.col(pl.String).replace("", None)))
        text = safe.write_csv(include_header=False, separator=self._separator)
        rest = memoryview((spelled_out(text) if self.stream.isatty() else text).encode())
        # Under PYTHONUNBUFFERED, standard output takes what fits on the disk, and only the next write fails.
        while rest:
            rest = rest[self.stream.write(rest) :]


class _JsonLines(_Format):
    def write(self, frame: pl.DataFrame) -> None:
        self.stream.write(self.lines(frame))

    @staticmethod
    def lines(frame: pl.DataFrame) -> bytes:
        return frame.with_columns(pl.col(pl.Binary).bin.encode("hex")).write_ndjson().encode()


class _JsonArray(_Format):
    _opened = False

    def write(self, frame: pl.DataFrame) -> None:
        if len(frame):
            self.stream.write(b",\n" if self._opened else b"[\n")
            self.stream.write(_JsonLines.lines(frame).rstrip(b"\n").replace(b"\n", b",\n"))
            self._opened = True

    def finish(self) -> None:
        self.stream.write(b"\n]\n" if self._opened else b"[]\n")


class _Parquet(_Format):
    _writer: Any = None

    def write(self, frame: pl.DataFrame) -> None:
        from pyarrow import parquet

        # A column that is all null so far has no type yet, and text can hold whatever follows.
        table = frame.cast({pl.Null: pl.String}).to_arrow()
        if self._writer is None:
            self._writer = parquet.ParquetWriter(self.stream, table.schema, compression="zstd")
        self._writer.write_table(table.cast(self._writer.schema))

    def finish(self) -> None:
        if self._writer is None:
            self.write(pl.DataFrame())
        self._writer.close()

    def release(self) -> None:
        if self._writer is not None:
            with suppress(OSError):
                self._writer.close()
            self._writer.is_open = False


class _Workbook(_Format):
    def __init__(self, stream: IO[bytes]) -> None:
        import xlsxwriter

        super().__init__(stream)
        self._scratch = tempfile.TemporaryDirectory(prefix="geo-", ignore_cleanup_errors=True)
        self._book = xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": self._scratch.name})
        self._book.use_zip64()
        self._sheet = self._book.add_worksheet()
        self._sheet.freeze_panes(1, 0)
        self._row = 0

    def write(self, frame: pl.DataFrame) -> None:
        if self._row + len(frame) + (not self.started) > _EXCEL_ROWS:
            raise OutputError(f"an XLSX sheet holds {_EXCEL_ROWS:,} rows; write .csv or .parquet instead")
        if not self.started:
            self._append(frame.columns, frame.columns)
        for row in _flat(frame).iter_rows():
            self._append(row, frame.columns)

    def _append(self, row: Any, names: list[str]) -> None:
        for column, cell in enumerate(row):
            if cell is None:
                continue
            if not isinstance(cell, str) and abs(cell) < _EXCEL_WHOLE:
                self._sheet.write_number(self._row, column, cell)
            elif len(text := str(cell)) > _EXCEL_CELL:
                raise OutputError(
                    f"row {self._row}, column {listing([names[column]])} has {len(text):,} characters and an XLSX "
                    f"cell holds {_EXCEL_CELL:,}; write .csv or .parquet instead"
                )
            elif text.startswith("<r>") and text.endswith("</r>"):
                # xlsxwriter would copy this into the sheet as markup.
                self._sheet.write_rich_string(self._row, column, text[0], text[1], text[2:])
            else:
                self._sheet.write_string(self._row, column, text)
        self._row += 1

    def finish(self) -> None:
        from xlsxwriter.exceptions import FileCreateError

        try:
            self._book.close()
        except FileCreateError as error:
            raise error.args[0] from None

    def release(self) -> None:
        with suppress(OSError):
            self._sheet.row_data_fh.close()
        self._scratch.cleanup()


_FORMATS: dict[str, Callable[[IO[bytes]], _Format]] = {
    ".csv": _Delimited,
    ".tsv": partial(_Delimited, separator="\t"),
    ".json": _JsonArray,
    ".jsonl": _JsonLines,
    ".ndjson": _JsonLines,
    ".parquet": _Parquet,
    ".xlsx": _Workbook,
}


class TableWriter:
    """A context manager. The file appears when the block succeeds; no path means CSV on standard output."""

    def __init__(self, path: PathLike | None, inputs: Sources = ()) -> None:
        self._path = None if path is None or str(path) == "-" else Path(path).expanduser()
        self._name = str(self._path or "standard output")
        # A device or a named pipe, such as /dev/null, must not be replaced by a file.
        self._is_stream = self._path is None or self._path.is_char_device() or self._path.is_fifo()
        if self._path and not self._is_stream:
            refuse_inputs(self._path, inputs)
            if extension(self._path) not in _FORMATS:
                raise OutputError(f"{path}: the extension names the format; use one of {', '.join(_FORMATS)}")

    def __enter__(self) -> Self:
        with explained(self._name), ExitStack() as stack:
            if self._path is None:
                sys.stdout.flush()
                self._format: _Format = _Delimited(sys.stdout.buffer, mark=b"")
            elif self._is_stream:
                self._format = _Delimited(stack.enter_context(self._path.open("wb")), mark=b"")
            else:
                stream: IO[bytes] = stack.enter_context(stack.enter_context(replacing(self._path)).open("wb"))
                if compression := COMPRESSIONS.get(self._path.suffix.lower()):
                    stream = stack.enter_context(_compressed(compression, stream))
                self._format = _FORMATS[extension(self._path)](stream)
            stack.callback(self._format.release)
            self._open = stack.pop_all()
        return self

    def write(self, frame: pl.DataFrame) -> None:
        with explained(self._name):
            self._format.write(frame)
            self._format.started = True
            if self._is_stream:
                self._format.stream.flush()

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        with explained(self._name):
            if error is not None:
                self._open.__exit__(kind, error, trace)
                return
            with self._open:
                self._format.finish()


def _compressed(module: Any, stream: IO[bytes]) -> Any:
    if module.__name__ == "gzip":
        # Without the temporary file's name or the time, so that equal tables are equal files.
        return module.GzipFile("", "wb", 6, stream, mtime=0)
    return module.open(stream, "wb")


def write_table(frame: pl.DataFrame, path: PathLike | None, inputs: Sources = ()) -> None:
    with TableWriter(path, inputs) as writer:
        writer.write(frame)
