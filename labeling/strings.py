"""When two location strings are the same question, and which strings may never leave the machine."""

from pathlib import Path

import polars as pl

#: Up to this length case carries meaning: `LA` is a city and `la` a word.
ABBREVIATION_LENGTH = 3
#: Both services refuse queries not much longer than this, and no place needs as many.
LONGEST_QUERY = 200

_LINES = Path(__file__).with_name("personal.txt").read_text(encoding="utf-8").splitlines()
_PERSONAL = "(?i)" + "|".join(f"(?:{line})" for line in _LINES if line and not line.startswith("#"))


def tidy(location: pl.Expr) -> pl.Expr:
    """The string in plain letters on one line, without invisible characters; null if nothing is left."""
    plain = location.str.normalize("NFKC").str.replace_all(r"\p{Cf}", "")
    return plain.str.replace_all(r"[\s\p{Cc}]+", " ").str.strip_chars().replace("", None)


def key_of(location: pl.Expr) -> pl.Expr:
    """What answers and decisions are filed under, so that `Georgia` and ` GEORGIA` are asked about once."""
    tidied = tidy(location)
    return pl.when(tidied.str.len_chars() > ABBREVIATION_LENGTH).then(tidied.str.to_lowercase()).otherwise(tidied)


def is_personal(location: pl.Expr) -> pl.Expr:
    """Whether the string may hold an e-mail, phone number, handle, link, street address or exact position."""
    return tidy(location).str.contains(_PERSONAL)


def is_searchable(location: pl.Expr) -> pl.Expr:
    """Whether a service could make anything of the string."""
    tidied = tidy(location)
    return tidied.str.contains(r"\p{L}") & (tidied.str.len_chars() <= LONGEST_QUERY)
