"""Gives Hong Kong, Puerto Rico, Réunion and their like their own code, whichever source names them.

Both services file them under the sovereign state. `territories.csv` lists each with its ISO 3166-2 codes, and the
Wikidata items of the two realms whose country code sits on another item than the one places point to.
"""

import csv
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from extractors.core.countries import POSITION, to_codes
from extractors.places.gazetteer import load_gazetteer

_ROWS = list(csv.DictReader(Path(__file__).with_name("territories.csv").read_text(encoding="utf-8").splitlines()))
_SOVEREIGN_OF = {row["code"]: row["sovereign"] for row in _ROWS}
_BY_SUBDIVISION = {subdivision: row["code"] for row in _ROWS for subdivision in row["subdivisions"].split()}

SOVEREIGNS = frozenset(_SOVEREIGN_OF.values())
BY_WIKIDATA_ITEM = {item: row["code"] for row in _ROWS for item in row["wikidata"].split()}


def own_code(country: str, regions: Iterable[str] = (), point: tuple[float, float] | None = None) -> str | None:
    """The code of a place that a service puts in `country`; None if that is no country.

    `regions` are the ISO 3166 codes of the areas around the place. Only without them does the map decide, since its
    borders are too coarse to tell Hong Kong from Shenzhen.
    """
    if country not in SOVEREIGNS:
        return country if country in POSITION else None
    found = [_BY_SUBDIVISION.get(region, region) for region in regions if region != country]
    if not found and point:
        latitude, longitude = point
        found = to_codes(load_gazetteer().countries_at(np.array([latitude]), np.array([longitude]))).to_list()
    return next((code for code in found if _SOVEREIGN_OF.get(code) == country), country)
