"""Places that are not written as names: flags, coordinates, postcodes and dialling codes."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from extractors.core.arrays import Floats, Ints
from extractors.core.countries import NOWHERE, POSITION
from extractors.core.text import Text
from extractors.places.gazetteer import load_gazetteer

#: Log-odds that each stands for the owner's country. A flag may be one of origin or sympathy, so names outweigh it.
FLAG_ODDS, COORDINATE_ODDS, POSTCODE_ODDS = 3.0, 7.0, 4.0
#: `+62` by itself; and an area code as `the 757` or the whole string, or else among other words.
DIALLING_ODDS, AREA_ODDS, AREA_AMONG_WORDS_ODDS = 2.5, 1.6, -1.2
#: Smaller numbers after a plus sign are more often ages.
LOWEST_DIALLING_CODE = 41

_FLAG = re.compile("[🇦-🇿]{2}|🏴\U000e0067\U000e0062")
_FLAGS = {"".join(chr(ord(letter) - ord("A") + ord("🇦")) for letter in code): n for code, n in POSITION.items()}
_FLAGS |= {"🏴\U000e0067\U000e0062": POSITION["GB"], "🇪🇦": POSITION["ES"], "🇮🇨": POSITION["ES"], "🇺🇲": POSITION["US"]}

_DECIMAL = r"(?<![\d.])([-−]?\d{1,2}\.\d{2,20})()()() ?[,;/ ] {0,2}([-−]?\d{1,3}\.\d{2,20})()()()(?!\d|\.\d)"
_ANGLE = (
    r"(?<![\d.])(\d{1,3}(?:\.\d+)?) ?[°o]? ?(?:(\d{1,2}(?:\.\d+)?) ?['′’] ?)?(?:(\d{1,2}(?:\.\d+)?) ?[\"”′']{0,2} ?)?"
)
_BETWEEN = r"[-,;/|'\s]{0,4}"
# Degrees, minutes, seconds and side, twice. `O` is oeste or ouest; lower case needs a degree sign somewhere.
_COORDINATES = (
    re.compile(_DECIMAL),
    re.compile(rf"{_ANGLE}([NS]){_BETWEEN}{_ANGLE}([EW])\b"),
    re.compile(rf"(?i)(?=[\d.]+ ?°){_ANGLE}([NS])(?:orth|outh)?{_BETWEEN}{_ANGLE}([EWO])(?:ast|est)?\b"),
)
_SIDE_FIRST = re.compile(r"\b([NSEW]) ?(\d[\d.]*°[\d.'\"′’” ]*)")

# The states whose codes no other country puts before five digits.
_STATES = "A[KLRZ]|C[AOT]|DC|FL|GA|I[AL]|K[SY]|LA|M[ADNO]|N[CDHJMVY]|O[HKR]|PA|S[CD]|T[NX]|UT|V[AT]|W[AIVY]"
# Only forms that one country alone uses: five digits could be anywhere.
_POSTCODES = {
    "GB": r"[A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}",
    "CA": r"[ABCEGHJ-NPRSTVXY]\d[A-Z] ?\d[A-Z]\d",
    "US": rf"(?:{_STATES}) \d{{5}}",
    "JP": r"(?<=〒)\d{3}-?\d{4}",
    "BR": r"CEP:? ?\d{5}-?\d{3}",
}
_POSTCODE = re.compile(rf"\b(?:{'|'.join(f'(?P<{code}>{form})' for code, form in _POSTCODES.items())})\b")
_DIALLING = re.compile(r"(?<![\w+])\+ ?(\d{2,3})(?![ )-]{0,2}[\d%]|[\w.])")
_AREA = re.compile(r"(?i)(\b(?:the|tha|da) )?(?<![\d.:+])(\d{3})(?![\d%]|[.:,]\d)")
_AREA_CODES = set(re.findall(r"(?m)^#.*|(\d+)", Path(__file__).with_name("area_codes.txt").read_text(encoding="utf-8")))


class Marks(NamedTuple):
    """What the patterns found: the string, the place and the log-odds of each find."""

    string: Ints
    place: Ints
    odds: Floats


def find_marks(text: Text) -> Marks:
    """Every flag, pair of coordinates, telling postcode and dialling code in the strings."""
    found = [(flag.start(), _FLAGS.get(flag[0], NOWHERE), FLAG_ODDS) for flag in _FLAG.finditer(text.joined)]
    found = [mark for mark in found if mark[1] != NOWHERE]
    points = []
    for string in np.unique(text.word_string[text.letters.take(text.word_start) <= ord("9")]).tolist():
        written, start = text.strings[string], text.offsets[string]
        if postcode := _POSTCODE.search(written):
            found.append((start, POSITION[str(postcode.lastgroup)], POSTCODE_ODDS))
        found += [(start, *mark) for mark in _telephone_marks(written)]
        if point := _coordinates(written):
            points.append((start, *point))
    if points:
        starts, lat, lon = np.array(points).T
        gazetteer = load_gazetteer()
        countries, cities = gazetteer.countries_at(lat, lon), gazetteer.cities_at(lat, lon)
        on_land = countries != NOWHERE
        places = np.where(cities >= 0, cities, countries)
        found += [(*point, COORDINATE_ODDS) for point in zip(starts[on_land], places[on_land], strict=True)]
    starts, places, odds = np.array(found).reshape(-1, 3).T
    return Marks(text.string_at(starts.astype(int)), places.astype(int), odds)


def _telephone_marks(written: str) -> Iterator[tuple[int, float]]:
    if (dialled := _DIALLING.search(written)) and int(dialled[1]) >= LOWEST_DIALLING_CODE:
        from phonenumbers import region_code_for_country_code  # slow to import, and seldom needed

        if (code := region_code_for_country_code(int(dialled[1]))) in POSITION:
            yield POSITION[code], DIALLING_ODDS
    areas = _AREA.findall(written)
    if areas and all(number in _AREA_CODES for _, number in areas):
        plain = areas[0][0] or sum(map(str.isalnum, written)) == 3 * len(areas)
        yield POSITION["US"], AREA_ODDS if plain else AREA_AMONG_WORDS_ODDS


def _coordinates(written: str) -> tuple[float, float] | None:
    if len(_SIDE_FIRST.findall(written)) == 2:
        written = _SIDE_FIRST.sub(r"\2\1 ", written)
    for form in _COORDINATES:
        if point := form.search(written):
            return _degrees(*point.groups()[:4]), _degrees(*point.groups()[4:])
    return None


def _degrees(degrees: str, minutes: str | None, seconds: str | None, side: str) -> float:
    angle = float(degrees.replace("−", "-")) + float(minutes or 0) / 60 + float(seconds or 0) / 3600
    return -angle if side.upper() in ("S", "W", "O") else angle
