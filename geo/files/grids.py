"""Formats made of rows of cells: delimited text and workbooks."""

import csv
import re
import zipfile
from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import IO, Any

import numpy as np
import polars as pl

from geo.files import formulas
from geo.files.faults import Faults, InputError
from geo.files.headers import HEADER_WITHIN, count_known, distinct_names, find_header
from geo.files.limits import (
    BATCH_ACCOUNTS,
    CHUNK_SIZE,
    FREE_UNPACKED,
    MAX_COLUMNS,
    MAX_ROW_SIZE,
    MAX_SHEET_CELLS,
    MAX_UNPACK_RATIO,
    MAX_WORKBOOK_SIZE,
    MEGABYTE,
)
from geo.files.sources import Source, too_long
from geo.files.values import Objects, Origin, Table, Values

Row = list[Any]

_DELIMITERS = "\t;|,"
_ANY_DELIMITER = re.compile(f"[{_DELIMITERS}]")
_HEADER_SAMPLE = 2000
_CODE_FENCE = "```"
#: Cells in one chunk, however short the rows that are padded to the header's width.
_CHUNK_CELLS = 1_000_000


class _CsvColumn(Objects):
    """Cells of which our writer may have escaped some."""

    def scalars(self) -> pl.Series | None:
        cells = super().scalars()
        return cells if cells is None else formulas.restore(cells)

    def verbatim(self) -> pl.Series:
        return formulas.restore(super().verbatim())

    def items(self, lists_only: bool = False) -> tuple[Values, Any]:
        return super().items(True) if lists_only else Objects(self.verbatim().to_list(), self.origin).items()


def delimited_chunks(source: Source, faults: Faults, known: Collection[str]) -> Iterator[Values]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_SIZE))
    with source.text(by_line=True) as text:
        top = list(islice(filter(str.strip, text), 1))
        if not top:
            raise InputError(f"{source.name}: the file is empty")
        while len(top) < HEADER_WITHIN and sum(map(len, top)) < CHUNK_SIZE and (line := text.readline()):
            top.append(line)
        words = [[cell.strip('"\r\n ') for cell in _ANY_DELIMITER.split(line[:_HEADER_SAMPLE])] for line in top]
        lines = top[find_header(words, known) :]
        delimiter = _delimiter(lines[0][:_HEADER_SAMPLE].rstrip("\r\n"), known)
        blocks = _Parser(source.name, delimiter, faults).blocks(lines, text)
        first = next(filter(None, blocks), [[""]])
        header = Objects(first[0], Origin(Faults(source.name), np.zeros(len(first[0]), dtype=int))).verbatim()
        names = formulas.restore(header).to_list()
        yield from _chunks(names, chain([first[1:]], blocks), faults, delimiter)


def _delimiter(header: str, known: Collection[str]) -> str:
    sniffer = csv.Sniffer()
    # A column may be called `IG | TikTok`, so the delimiter that sets our own names apart is preferred.
    sniffer.preferred = sorted(_DELIMITERS, key=lambda each: -count_known(header.split(each), known))
    # The added comma is the last choice, and the only one in a file of one column.
    return sniffer.sniff(header + ",", _DELIMITERS).delimiter


def _filled(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row and (str(row[0]).strip() or any(str(cell).strip() for cell in row))]


class _Parser:
    """Lines to rows. A quotation mark that is never closed spoils its own line, not those after it."""

    def __init__(self, name: str, delimiter: str, faults: Faults) -> None:
        self._name, self._delimiter, self._faults = name, delimiter, faults
        self._rows = -1
        #: Text that may still be read a second time. It grows with the file, so the work stays linear.
        self._allowance = 2 * MAX_ROW_SIZE

    def _reader(self, lines: Any, **dialect: Any) -> Any:
        return csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True, **dialect)

    def blocks(self, lines: list[str], text: IO[str]) -> Iterator[list[Row]]:
        while True:
            more = text.readlines(CHUNK_SIZE)
            self._allowance += 4 * CHUNK_SIZE
            rows, lines = self._parse(lines + more, last=not more)
            yield rows
            if not more:
                return

    def _parse(self, lines: list[str], last: bool) -> tuple[list[Row], list[str]]:
        """The complete rows, and the lines of a row that may go on in the next block."""
        rows: list[Row] = []
        start = 0
        while start < len(lines):
            reader = self._reader(map(lines.__getitem__, range(start, len(lines))), strict=True)
            read, used = [], 0
            try:
                for row in reader:
                    read.append(row)
                    used = reader.line_num
            except csv.Error:
                pass
            rows += (read := _filled(read))
            self._rows += len(read)
            broken = lines[start + used : start + reader.line_num]
            start += used
            size = sum(map(len, broken))
            if not broken or (not last and start + len(broken) == len(lines) and size <= MAX_ROW_SIZE):
                break
            self._allowance -= size
            if size > MAX_ROW_SIZE or self._allowance < 0:
                raise too_long(self._name, f"row {self._rows + 1} has a quotation mark that is never closed, or")
            rows.append(self._alone(broken[0]))
            start += 1
        if rows and rows[-1] == [_CODE_FENCE]:
            rows.pop()
        return rows, lines[start:]

    def _alone(self, line: str) -> Row:
        self._rows += 1
        line = line.rstrip("\r\n")
        if line.count('"') % 2 == 0:
            return next(self._reader([line]))
        self._faults.add(self._rows, "", line, "has a quotation mark that is never closed")
        return next(self._reader([line], quoting=csv.QUOTE_NONE))


def _chunks(header: list[str], blocks: Iterator[list[Row]], faults: Faults, delimiter: str = "") -> Iterator[Values]:
    """At least one chunk, so that a table without rows still has its columns."""
    if len(header) > MAX_COLUMNS:
        raise InputError(f"{faults.source}: {len(header):,} columns are more than the limit of {MAX_COLUMNS:,}")
    names, width, done = distinct_names(header), len(header), 0
    size = min(BATCH_ACCOUNTS, _CHUNK_CELLS // width)
    kind = _CsvColumn if delimiter else Objects
    for block in blocks:
        for start in range(0, len(block), size):
            rows = block[start : start + size]
            if set(map(len, rows)) != {width}:
                rows = [_fitted(row, names, delimiter, faults, number) for number, row in enumerate(rows, done + 1)]
            yield _table(names, rows, kind, Origin(faults, np.arange(done + 1, done + len(rows) + 1)))
            done += len(rows)
    if not done:
        yield _table(names, [], kind, Origin(faults, np.arange(0)))


def _table(names: list[str], rows: list[Row], kind: type[Objects], origin: Origin) -> Table:
    positions = {name: position for position, name in enumerate(names)}

    def column(name: str, inner: Origin) -> Values:
        position = positions[name]
        return kind([None if (cell := row[position]) == "" else cell for row in rows], inner)

    return Table(names, column, origin)


def _fitted(row: Row, names: list[str], delimiter: str, faults: Faults, number: int) -> Row:
    """Cells past the header's end come from a delimiter typed without quotes. They stay with the last cell."""
    width = len(names)
    while len(row) > width and not row[-1].strip():
        row.pop()
    if len(row) <= width:
        return row + [""] * (width - len(row))
    last = f"{delimiter} ".join(row[width - 1 :])
    if width > 1:
        faults.add(number, names[-1], last, f"is joined from {len(row) - width + 1} cells, as the row is too long")
    return [*row[: width - 1], last]


def sheet_chunks(source: Source, faults: Faults, known: Collection[str]) -> Iterator[Values]:
    """The first sheet among those with the most known column names."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_workbook(source)
        with source.unpacked.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            best: tuple[int, list[Row], Iterator[Row]] | None = None
            for name in book.sheet_names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                if sheet.height * sheet.width > MAX_SHEET_CELLS:
                    raise InputError(
                        f"{source.name}: a sheet spans more than the limit of {MAX_SHEET_CELLS:,} cells; save it as CSV"
                    )
                rows = (row for row in (sheet.iter_rows() if sheet.height else ()) if _filled([row]))
                if top := list(islice(rows, HEADER_WITHIN)):
                    words = [list(map(str, row)) for row in top]
                    start = find_header(words, known)
                    names = count_known(words[start], known)
                    if best is None or names > best[0]:
                        best = names, [words[start], *top[start + 1 :]], rows
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{source.name}: not a readable workbook ({error}); save it as CSV, or unpack it if it is a ZIP archive"
        ) from error
    if best is None:
        raise InputError(f"{source.name}: the workbook is empty")
    _, (header, *first), rest = best
    yield from _chunks(header, _groups(chain(first, rest)), faults)


def _groups(rows: Iterator[Row]) -> Iterator[list[Row]]:
    while group := list(islice(rows, BATCH_ACCOUNTS)):
        yield group


def _check_workbook(source: Source) -> None:
    if not zipfile.is_zipfile(source.unpacked):
        return
    with zipfile.ZipFile(source.unpacked) as archive:
        most = min(max(FREE_UNPACKED, MAX_UNPACK_RATIO * source.unpacked.stat().st_size), MAX_WORKBOOK_SIZE)
        if sum(part.file_size for part in archive.infolist()) > most:
            raise InputError(f"{source.name}: unpacks to more than the limit of {most // MEGABYTE} MB; save it as CSV")
