"""Writing a file whole or not at all, and never over an input."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from extractors.core.errors import GeoError
from geo.files.sources import STANDARD_INPUT, PathLike, Sources, matches, named


class OutputError(GeoError):
    """A file that cannot be written."""


def refuse_inputs(path: Path, inputs: Sources) -> None:
    """Links and other spellings of an input's name count, as do the files in an input folder."""
    if not path.is_file():
        return
    for name in named(inputs):
        if name == STANDARD_INPUT:
            same = False
            with suppress(OSError, ValueError):
                same = os.path.samestat(os.fstat(sys.stdin.fileno()), path.stat())
        else:
            same = any(
                found.resolve() in path.resolve().parents or (found.exists() and path.samefile(found))
                for found in matches(name)
            )
        if same:
            raise OutputError(f"{path}: this is also an input and would be replaced; choose another name")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A temporary file to write, which takes the place of `path` only if the block succeeds."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    temporary = target.with_name(f".{secrets.token_hex(6)}.part{target.suffix}")
    with explained(path):
        if target.is_dir():
            raise OutputError(f"{path}: this is a folder; name a file")
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary.touch(exist_ok=False)
    try:
        with explained(path):
            if target.exists():
                if not os.access(target, os.W_OK):
                    raise OutputError(f"{path}: the file is read-only; choose another name")
                # Before anything is written, so that a private file is never open to others.
                shutil.copymode(target, temporary)
            yield temporary
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
            temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def explained(path: PathLike) -> Iterator[None]:
    """A closed pipe is left to the caller, for whom it is no failure."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"{path}: cannot be written: {error.strerror or error}") from error
