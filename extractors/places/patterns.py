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
#: `+62` by itself; and an area code as `the 757`, `303 to 720` or the whole string, or else among other words.
DIALLING_ODDS, AREA_ODDS, AREA_AMONG_WORDS_ODDS = 2.5, 1.6, -1.2
#: A word of one country's addresses, such as `Jl.`.
ADDRESS_WORD_ODDS = 1.6
#: Smaller numbers after a plus sign are more often ages.
LOWEST_DIALLING_CODE = 41


def _named_groups(forms: dict[str, str]) -> str:
    return "|".join(f"(?P<{code}>{form})" for code, form in forms.items())


_FLAG = re.compile("[🇦-🇿]{2}|🏴\U000e0067\U000e0062")
_FLAGS = {"".join(chr(ord(letter) - ord("A") + ord("🇦")) for letter in code): n for code, n in POSITION.items()}
_FLAGS |= {"🏴\U000e0067\U000e0062": POSITION["GB"], "🇪🇦": POSITION["ES"], "🇮🇨": POSITION["ES"], "🇺🇲": POSITION["US"]}

_DECIMAL = r"(?<![\d.])([-−]?\d{1,2}\.\d{2,20})()()() ?[,;/ ]\s{0,2}([-−]?\d{1,3}\.\d{2,20})()()()(?!\d|\.\d)"
_ANGLE = (
    r"(?<![\d.])(\d{1,3}(?:\.\d+)?) ?[°o\ufffd]? ?"
    r"(?:(\d{1,2}(?:\.\d+)?) ?['′’] ?)?(?:(\d{1,2}(?:\.\d+)?) ?[\"”′']{0,2} ?)?"
)
_BETWEEN = r"[-,;/|'\s]{0,4}"
# A degree sign that went through the wrong encoding has become U+FFFD.
# Degrees, minutes, seconds and side, twice. `O` is oeste or ouest; lower case needs a degree sign somewhere.
_COORDINATES = (
    re.compile(_DECIMAL),
    re.compile(rf"{_ANGLE}([NS]){_BETWEEN}{_ANGLE}([EW])\b"),
    re.compile(rf"(?i)(?=[\d.]+ ?°){_ANGLE}([NS])(?:orth|outh)?{_BETWEEN}{_ANGLE}([EWO])(?:ast|est)?\b"),
)
_SIDE_FIRST = re.compile(r"\b([NSEW]) ?(\d[\d.]*[°\ufffd][\d.'\"′’” ]*|\d+\.\d+)")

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
_POSTCODE = re.compile(rf"\b(?:{_named_groups(_POSTCODES)})\b")
_DIALLING = re.compile(r"(?<![\w+])\+ ?(\d{2,3})(?![ )-]{0,2}[\d%]|[\w.])")
_AREA = re.compile(r"(?i)(\b(?:the|tha|da) )?(?<![\d.:+])(\d{3})(?![\d%]|[.:,]\d)")
_AREA_LINES = Path(__file__).with_name("area_codes.txt").read_text(encoding="utf-8").splitlines()
_AREA_CODES = {number: POSITION[line[:2]] for line in _AREA_LINES if line[0] != "#" for number in line.split()[1:]}
# Abbreviations that only one country puts before the name of a street, district or school.
_ADDRESS_WORDS = {
    "ID": r"(?i:jl|kec|kab)\. ?[A-Za-z]|(?i:sm[apk]n) ?\d",
    "PH": r"(?i:brgy)\b",
    "TH": r"[อจ]\. ?[ก-ไ]{2}",
}
_ADDRESS_WORD = re.compile(rf"\b(?:{_named_groups(_ADDRESS_WORDS)})")


class Marks(NamedTuple):
    """What the patterns found: the string, the place and the log-odds of each find."""

    string: Ints
    place: Ints
    odds: Floats


def find_marks(text: Text) -> Marks:
    """Every flag, pair of coordinates, telling postcode and dialling code in the strings."""
    found = [(flag.start(), _FLAGS.get(flag[0], NOWHERE), FLAG_ODDS) for flag in _FLAG.finditer(text.joined)]
    found = [mark for mark in found if mark[1] != NOWHERE]
    found += [
        (word.start(), POSITION[str(word.lastgroup)], ADDRESS_WORD_ODDS) for word in _ADDRESS_WORD.finditer(text.joined)
    ]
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
    known = {number for _, number in areas if number in _AREA_CODES}
    countries = {_AREA_CODES[number] for number in known}
    if len(countries) == 1 and 2 * len(known) > len(set(areas)):
        plain = areas[0][0] or len(known) > 1 or sum(map(str.isalnum, written)) == 3 * len(areas)
        yield countries.pop(), AREA_ODDS if plain else AREA_AMONG_WORDS_ODDS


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
