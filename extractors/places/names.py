"""Country codes from whatever people call a country."""

import numpy as np
import polars as pl

from extractors.core.countries import CODES, NAMES, NOWHERE, to_codes, to_positions
from extractors.core.text import Text
from extractors.places.gazetteer import load_gazetteer

# The names that the project itself prints always come back as they went out, `Congo` too.
_BY_NAME = {NAMES[code]: code for code in CODES}
_NOT_APPLICABLE = r"(?i)^\W*n\s*[/\\.]\s*a\W*$|^(nan|#na|<na>)$"


def country_codes(cells: pl.Series) -> pl.Series:
    """The alpha-2 code for each code, alpha-3 code or country name in any language; null for anything else.

    `NA` is Namibia, and `N/A` is nothing.
    """
    cells = cells.cast(pl.String).str.strip_chars()
    countries = to_positions(cells.str.to_uppercase())
    codes = to_codes(countries).fill_null(cells.replace_strict(_BY_NAME, default=None, return_dtype=pl.String))
    others = cells.filter(codes.is_null()).drop_nulls().unique()
    if len(others := others.filter(~others.str.contains(_NOT_APPLICABLE))):
        gazetteer = load_gazetteer()
        which, name = gazetteer.find(Text(others).string_hashes(), codes=True)
        owner, sense = gazetteer.senses(name)
        place = gazetteer.sense_place[sense]
        # The likeliest sense comes first, and so is written last.
        of_country = np.flatnonzero(place < len(CODES))[::-1]
        named = np.full(len(others), NOWHERE)
        named[which[owner[of_country]]] = place[of_country]
        codes = codes.fill_null(cells.replace_strict(others, to_codes(named), default=None, return_dtype=pl.String))
    return codes.alias(cells.name)
