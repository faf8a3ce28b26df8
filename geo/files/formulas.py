"""Keeps text in a CSV file from running as a spreadsheet formula, and gives it back unchanged."""

import polars as pl

# Text that already starts with apostrophes gains one more, so that restoring is exact.
_FORMULA = r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])"
_NEGATIVE_NUMBER = r"^-[0-9]+(?:\.[0-9]+)?$"


def escape(text: pl.Expr) -> pl.Expr:
    runs = text.str.contains(f"^{_FORMULA}") & ~text.str.contains(_NEGATIVE_NUMBER)
    return pl.when(runs).then("'" + text).otherwise(text).name.keep()


def restore(text: pl.Series) -> pl.Series:
    marked = text.str.starts_with("'").arg_true()
    if not len(marked):
        return text
    return text.clone().scatter(marked, text.gather(marked).str.replace(f"^'({_FORMULA})", "$1"))
