"""JSON, streamed: an array of records, a record on each line, or documents one after another."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np

from geo.files.faults import Faults, InputError, too_deep
from geo.files.jsontext import LENIENT, loads
from geo.files.limits import BATCH_ACCOUNTS, CHUNK_SIZE, MAX_ROW_SIZE
from geo.files.sources import Source, too_long
from geo.files.values import Objects, Origin, Values

#: A record and the size of its text.
Sized = tuple[Any, int]

_SPACE = r"[\s,\ufeff]*+"
#: Commas are optional, and a comment or code fence may have been pasted along.
_BETWEEN = re.compile(rf"{_SPACE}(?:(?://|```)[^\r\n]*+{_SPACE})*+")
_LINE_EXTENSIONS = (".jsonl", ".ndjson")
_PREVIEW = 64 * 1024


class _Broken(str):
    """A line that is not JSON."""


def _preview(source: Source) -> str:
    with source.text() as text:
        start = text.read(_PREVIEW)
    return start[_skip(start, 0) :]


def _skip(text: str, position: int) -> int:
    return _BETWEEN.match(text, position).end()  # type: ignore[union-attr]  # it matches the empty string


def is_json(source: Source) -> bool:
    if source.extension in (".csv", ".tsv"):
        return False
    start = _preview(source)
    return bool(
        re.match(r'\{\s*["}]|\[\s*[\[\]{]', start) or (start and source.extension in (".json", *_LINE_EXTENSIONS))
    )


def records(source: Source) -> Iterator[Sized]:
    lines = [line.strip() for line in _preview(source).split("\n", 2)[:2]]
    by_line = lines[0].startswith("{") and lines[0].endswith("}") and lines[-1].startswith("{") and len(lines) > 1
    # Indented documents are saved under the extension of JSON Lines too.
    by_line |= source.extension in _LINE_EXTENSIONS and lines[0][:1] != "[" and lines[0] != "{"
    with source.text(by_line) as text:
        yield from (_lines if by_line else _stream)(source.name, text)


def _lines(name: str, text: IO[str]) -> Iterator[Sized]:
    for line in text:
        start = 0 if line[0] == "{" else _skip(line, 0)
        if start < len(line):
            try:
                record = loads(line[start:].rstrip(",\r\n "))
            except ValueError:
                record = _Broken(line.strip())
            except RecursionError:
                raise too_deep(f"{name}: a line of JSON") from None
            yield record, len(line)


def _stream(name: str, text: IO[str]) -> Iterator[Sized]:
    buffer, position, lines_before = "", 0, 0
    in_array = ended = False
    while True:
        start = _skip(buffer, position)
        if start < len(buffer):
            if buffer[start] == "[]"[in_array]:
                in_array, position = not in_array, start + 1
                continue
            try:
                record, end = LENIENT.raw_decode(buffer, start)
                if end < len(buffer) or ended:
                    yield record, end - start
                    position = end
                    continue
            except RecursionError:
                raise too_deep(f"{name}: the JSON") from None
            except ValueError as error:
                # An error before the buffer's last few characters is real, unless a string runs up to them.
                cut = isinstance(error, json.JSONDecodeError) and (
                    error.pos > len(buffer) - 16 or "Unterm" in error.msg
                )
                if ended or not cut:
                    line = lines_before + getattr(error, "lineno", 1)
                    problem = getattr(error, "msg", "a number is too long").removesuffix(" at")
                    raise InputError(f"{name}: line {line} is not valid JSON: {problem}") from None
        elif ended:
            if in_array:
                raise InputError(f"{name}: the JSON is cut short, with no closing ]; export it again")
            return
        if len(buffer) - position > MAX_ROW_SIZE:
            raise too_long(name, "a JSON record (save many as an array or as JSON Lines)")
        more = text.read(CHUNK_SIZE)
        lines_before += buffer.count("\n", 0, position)
        buffer, position, ended = buffer[position:] + more, 0, not more


def record_chunks(sized: Iterable[Sized], faults: Faults) -> Iterator[Values]:
    """At least one chunk. What is not a record stays as an empty row."""
    chunk: list[dict[str, Any]] = []
    done = total = 0
    for record, size in sized:
        if type(record) is not dict:
            problem = "is not valid JSON" if type(record) is _Broken else "is not a JSON object"
            faults.add(done + len(chunk) + 1, "", record, problem)
            record = {}
        chunk.append(record)
        total += size
        if total > CHUNK_SIZE or len(chunk) == BATCH_ACCOUNTS:
            yield Objects(chunk, Origin(faults, np.arange(done + 1, done + len(chunk) + 1)))
            done, chunk, total = done + len(chunk), [], 0
    if chunk or not done:
        yield Objects(chunk, Origin(faults, np.arange(done + 1, done + len(chunk) + 1)))
