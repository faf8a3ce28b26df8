"""JSON as scrapers and pandas write it."""

import ast
import json
import warnings
from typing import Any

import msgspec

from geo.files.limits import MEGABYTE

#: Takes what the standard forbids but scrapers write: NaN, half an emoji, and raw line breaks inside strings.
LENIENT = json.JSONDecoder(strict=False)
_STANDARD = msgspec.json.Decoder().decode


def loads(text: str) -> Any:
    """Raises ValueError, or RecursionError past about 1,000 levels."""
    try:
        return _STANDARD(text)
    except (msgspec.DecodeError, UnicodeError):
        return LENIENT.decode(text)


def python_literal(text: str) -> Any:
    """A list or dict as pandas writes one into a CSV cell; None if it is not one."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text) if len(text) < MEGABYTE else None
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None
