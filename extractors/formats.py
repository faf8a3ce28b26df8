"""Currency signs, postcodes and other notation that only some countries use.

Misleads when a shop quotes prices for customers abroad.
"""

import re
from collections.abc import Sequence
from functools import cache

from extractors.batch import Field
from extractors.core.countries import POSITION
from extractors.matching import Matching, Reading
from extractors.mix import INSTAGRAM, read_data

_FORMATS = read_data("formats.csv")


@cache
def _readers() -> list[tuple[re.Pattern[str], list[Reading]]]:
    readers = []
    for row in _FORMATS:
        users = {code: INSTAGRAM[POSITION[code]] for code in row["countries"].split()}
        readings = [Reading(code, count / sum(users.values()), row["kind"]) for code, count in users.items()]
        readers.append((re.compile(row["pattern"], re.ASCII), readings))
    return readers


class Formats(Matching):
    name = "format"
    title = "currency or postcode"
    # ASCII word boundaries keep the search on the regex engine's fast path.
    pattern = "|".join(row["pattern"] for row in _FORMATS).replace(r"\b", r"(?-u:\b)")
    fields = (Field.NAME, Field.BIO, Field.CAPTION)
    kinds = ("currency", "postcode", "notation")

    def read(self, match: str, field: Field) -> Sequence[Reading]:
        return next((readings for pattern, readings in _readers() if pattern.fullmatch(match)), ())
