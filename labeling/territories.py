"""Gives Hong Kong, Puerto Rico, Réunion and their like their own code, whichever source names them.

Both services file them under the sovereign state. The table of territories is the offline resolver's.
"""

import csv
from collections.abc import Iterable
from importlib.resources import files

import numpy as np

from extractors.core.countries import POSITION, to_codes
from extractors.places.gazetteer import load_gazetteer


def _pairs(package: str, name: str, key: str, value: str) -> dict[str, str]:
    lines = files(package).joinpath(name).read_text(encoding="utf-8").splitlines()
    return {row[key]: row[value] for row in csv.DictReader(lines)}


_SOVEREIGN_OF = _pairs("extractors.places", "territories.csv", "territory", "state")
SOVEREIGNS = frozenset(_SOVEREIGN_OF.values())
#: Country codes by ISO 3166-2 code or Wikidata item. Most territories follow the pattern of `US-PR`.
OTHER_CODES = {f"{state}-{territory}": territory for territory, state in _SOVEREIGN_OF.items()}
OTHER_CODES |= _pairs("labeling", "other_codes.csv", "other", "code")


def own_code(country: str, regions: Iterable[str] = (), point: tuple[float, float] | None = None) -> str | None:
    """The code of a place that a service puts in `country`; None if that is no country.

    `regions` are the ISO 3166 codes of the areas around the place. Only without them does the map decide, since its
    borders are too coarse to tell Hong Kong from Shenzhen.
    """
    if country not in SOVEREIGNS:
        return country if country in POSITION else None
    found = [OTHER_CODES.get(region, region) for region in regions if region != country]
    if not found and point:
        latitude, longitude = point
        found = to_codes(load_gazetteer().countries_at(np.array([latitude]), np.array([longitude]))).to_list()
    return next((code for code in found if _SOVEREIGN_OF.get(code) == country), country)
