"""JSON as scrapers and pandas write it."""

import ast
import json
import warnings
from datetime import datetime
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
    except msgspec.DecodeError, UnicodeError:
        return LENIENT.decode(text)


class _PlainValues(ast.NodeTransformer):
    """Spells as literals what `repr` does not: times and missing values. Nothing is run."""

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(None) if node.id in ("nan", "NaT") else node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        name = ast.unparse(node.func)
        if name == "Timestamp" and node.args:
            return node.args[0]
        if name == "datetime.datetime" and all("utc" in ast.unparse(zone).lower() for zone in node.keywords):
            return ast.Constant(datetime(*map(ast.literal_eval, node.args)).isoformat())
        return node


def python_literal(text: str) -> Any:
    """A list or dict as pandas writes one into a CSV cell; None if it is not one."""
    if len(text) >= MEGABYTE:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(_PlainValues().visit(ast.parse(text, mode="eval")))
    except ValueError, TypeError, SyntaxError, OverflowError, RecursionError, MemoryError:
        return None
