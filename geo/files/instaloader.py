"""An Instaloader folder: a file for each profile and post, with a post's comments and geotag in files beside it."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from geo.files import documents
from geo.files.faults import Faults, InputError
from geo.files.sources import Source

_NODE_FILE = re.compile(r"(?!\.)(.*(?<!_comments))\.json(?:\.xz)?")
_COORDINATES = re.compile(r"q=(-?[\d.]{1,25}),(-?[\d.]{1,25})")
_FILES_TRIED = 5
_LOCATION_LENGTH = 4096


def _node_files(folder: Path) -> Iterator[tuple[Path, str]]:
    for parent, folders, names in os.walk(folder):
        # Instaloader puts other people's posts that tag the account under `:tagged`.
        folders[:] = sorted(name for name in folders if not name.endswith((":tagged", "：tagged")))
        for name in sorted(names):
            if match := _NODE_FILE.fullmatch(name):
                yield Path(parent, name), match[1]


def is_folder(folder: Path) -> bool:
    for path, _ in islice(_node_files(folder), _FILES_TRIED):
        try:
            record, _ = next(documents.records(Source(path)), (None, 0))
        except InputError:
            continue
        if isinstance(record, dict) and "instaloader" in record:
            return True
    return False


def records(folder: Path, faults: Faults) -> Iterator[documents.Sized]:
    row = 0
    for path, stem in _node_files(folder):
        for record, size in _read(path, faults, row + 1):
            if isinstance(record, dict) and "instaloader" in record:
                row += 1
                if (comments := path.with_name(f"{stem}_comments.json")).is_file():
                    read = _read(comments, faults, row)
                    record["comments"] = [comment for comment, _ in read]
                    size += sum(length for _, length in read)
                if (location := path.with_name(f"{stem}_location.txt")).is_file():
                    record["location"] = _location(location)
                yield record, size


def _read(path: Path, faults: Faults, row: int) -> list[documents.Sized]:
    """An interrupted download leaves one file cut short, which should not cost the folder."""
    try:
        return list(documents.records(Source(path)))
    except InputError as error:
        faults.add(row, "", path.name, f"was skipped: {str(error).removeprefix(f'{path}: ')}")
        return []


def _location(path: Path) -> dict[str, Any]:
    with Source(path).text() as text:
        name, _, link = text.read(_LOCATION_LENGTH).partition("\n")
    point = _COORDINATES.search(link)
    return {"name": name, "lat": point and point[1], "lng": point and point[2]}
