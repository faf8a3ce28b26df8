"""From what the user named to bytes and text: paths, globs, folders, standard input, compression and encoding."""

import bz2
import glob
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import tempfile
import weakref
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any, Union

from geo.files.faults import InputError
from geo.files.limits import FREE_UNPACKED, MAX_ROW_SIZE, MAX_UNPACK_RATIO, MEGABYTE

PathLike = str | os.PathLike[str]
Sources = Union[PathLike, "Source", Iterable[Union[PathLike, "Source"]]]

STANDARD_INPUT = "-"
COMPRESSIONS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
_SIGNATURES = {".gz": rb"\x1f\x8b", ".bz2": rb"BZh\d(?:1AY&SY|\x17rE8P)", ".xz": rb"\xfd7zXZ\x00"}
#: What Windows, Excel and scrapers write. Rarer encodings would only win wrongly on short files.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1259))),
    *("gb18030", "big5hkscs"),
)
_ENCODING_SAMPLE = MEGABYTE
_BLOCK = 32 * 1024


def extension(path: Path) -> str:
    """The extension that names the format: `.csv` for `A.CSV.gz`."""
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()


def _listed(sources: Sources) -> list[PathLike | Source]:
    return [sources] if isinstance(sources, str | os.PathLike | Source) else list(sources)


def named(sources: Sources) -> list[str]:
    given = (source.path or STANDARD_INPUT if isinstance(source, Source) else source for source in _listed(sources))
    return [os.fspath(name) for name in given]


def matches(name: str) -> list[Path]:
    """The file of that name or, if there is none, the files that it matches as a pattern."""
    name = os.path.expanduser(name)  # noqa: PTH111 (an unknown ~user is then simply a missing file)
    if os.path.exists(name):  # noqa: PTH110 (false, not an error, for a name that is too long)
        return [Path(name)]
    return [Path(match) for match in sorted(glob.glob(name, recursive=True))]  # noqa: PTH207 (may be absolute)


def expand(sources: Sources) -> list[Source]:
    found = []
    for source in _listed(sources):
        if isinstance(source, Source):
            found.append(source)
        elif (name := os.fspath(source)) == STANDARD_INPUT:
            found.append(Source(None))
        elif paths := matches(name):
            found.extend(map(Source, paths))
        else:
            raise InputError(f"{name}: no such file")
    return found


def too_long(source: str, what: str) -> InputError:
    return InputError(f"{source}: {what} is longer than the limit of {MAX_ROW_SIZE // MEGABYTE} MB")


def bomb(source: str) -> InputError:
    return InputError(
        f"{source}: unpacks to more than the limit of {MAX_UNPACK_RATIO} times its size; "
        "if you trust it, save it without compression"
    )


class Source:
    """A file, a folder or standard input, which can be read any number of times."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.name = str(path) if path else "standard input"
        self.extension = extension(path) if path and path.name else ""
        self.is_folder = path is not None and path.is_dir()
        #: Known once text has been read, if it is not Unicode.
        self.code_page: str | None = None

    @cached_property
    def _stored(self) -> Path:
        if self.path and self.path.is_file():
            return self.path
        if self.path:
            with self.path.open("rb") as pipe:
                return self._copy(pipe)
        return self._copy(sys.stdin.buffer)

    def _copy(self, stream: IO[bytes]) -> Path:
        with tempfile.NamedTemporaryFile(prefix="geo-", delete=False) as copy:
            weakref.finalize(self, Path(copy.name).unlink, missing_ok=True)
            shutil.copyfileobj(stream, copy)
        return Path(copy.name)

    @cached_property
    def compression(self) -> str | None:
        with self._explained(), self._stored.open("rb") as file:
            start = file.read(16)
        return next((name for name, signature in _SIGNATURES.items() if re.match(signature, start)), None)

    @cached_property
    def unpacked(self) -> Path:
        """A plain file, for formats that are not read from start to end."""
        if not self.compression:
            return self._stored
        with self.binary() as stream:
            return self._copy(stream)

    def start(self, size: int) -> Source:
        """The first bytes as a source of their own."""
        start = Source(self.path)
        with self.binary() as stream:
            start._stored = start._copy(io.BytesIO(stream.read(size)))
        return start

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            reason = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
            raise InputError(f"{self.name}: cannot be read: {reason}") from error

    @contextmanager
    def binary(self, by_line: bool = False) -> Iterator[io.BufferedReader[_Limited]]:
        with self._explained(), self._stored.open("rb") as file:
            stream = COMPRESSIONS[self.compression].open(file) if self.compression else file
            with stream, io.BufferedReader(_Limited(self.name, stream, file, by_line), _BLOCK) as limited:
                yield limited

    def refuse_bomb(self) -> None:
        """Now, rather than after millions of its rows have been answered. Reading checks the rest of the file."""
        if self.compression:
            with self.binary() as stream:
                while stream.raw.packed_position() <= 2 * FREE_UNPACKED // MAX_UNPACK_RATIO and stream.read(MEGABYTE):
                    pass

    @cached_property
    def _encoding(self) -> str:
        import chardet

        with self.binary() as stream:
            start = stream.read(_ENCODING_SAMPLE)
        found = chardet.detect(start, max_bytes=_ENCODING_SAMPLE, include_encodings=_ENCODINGS, compat_names=False)
        if (encoding := found["encoding"]) is None:
            raise InputError(f"{self.name}: not a CSV, TSV, JSON, JSON Lines, XLSX or Parquet file")
        # ASCII is a part of UTF-8, which the rest of the file may need.
        return "utf-8" if encoding == "ascii" else encoding

    @contextmanager
    def text(self, by_line: bool = False) -> Iterator[IO[str]]:
        """A byte that does not decode becomes a lone surrogate, which is reported with its cell."""
        encoding = self._encoding
        self.code_page = None if encoding.startswith("utf") else encoding
        errors = "replace" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
        with self.binary(by_line) as stream, io.TextIOWrapper(stream, encoding, errors, newline="") as text:
            yield text


class _Limited(io.RawIOBase):
    """Refuses a decompression bomb, and an endless line, before either is in memory."""

    def __init__(self, name: str, stream: IO[bytes], packed: IO[bytes], by_line: bool) -> None:
        self._name, self._stream, self._packed, self._by_line = name, stream, packed, by_line
        self._total = self._line = 0

    def readable(self) -> bool:
        return True

    def packed_position(self) -> int:
        return self._packed.tell()

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(min(len(buffer), MEGABYTE))
        self._total += len(data)
        if self._total > FREE_UNPACKED and self._total > MAX_UNPACK_RATIO * self.packed_position():
            raise bomb(self._name)
        if self._by_line:
            self._line = 0 if b"\n" in data or b"\r" in data else self._line + len(data)
            if self._line > MAX_ROW_SIZE:
                raise too_long(self._name, "a line")
        buffer[: len(data)] = data
        return len(data)
