"""The forms in which people write a name that the sources give in one official form."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.languages import get_official_languages

LISTS = Path(__file__).with_name("lists")
SHORTEST_FAMILIAR, SHORTEST_KANA, SHORTEST_TRANSCRIBED = 5, 3, 4


def read_list(name: str) -> list[str]:
    """The lines of a word list, without comments and blank lines."""
    lines = (LISTS / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line.strip() and not line.startswith("#")]


def read_items(name: str) -> list[str]:
    """The items of a word list that separates them with semicolons and line breaks."""
    return [item.strip() for line in read_list(name) for item in line.split(";") if item.strip()]


_TITLES = read_items("titles")
_BEFORE = re.compile("|".join(sorted((t[:-1] for t in _TITLES if t.endswith("*")), key=len, reverse=True)), re.I)
_AFTER = re.compile(f"(?:{'|'.join(t[1:] for t in _TITLES if t.startswith('*'))})$", re.I)
_SHORTENINGS = [(re.compile(rf"\b{long}\b"), short) for long, short in (i.split(" = ") for i in read_items("short"))]
_FILLERS = set(read_items("fillers"))
_ARTICLE = re.compile(r"^(?:La|El|Los|Las|Le|Les|A[ldnrstz]|Balneário|Villa|Ciudad|Heroica)[ -](?:de )?")
_TAIL = re.compile(r"[ -](?:del?|d[oa]s?|della|di|sur|en|on|upon|am|an der|im|ob der|nad)[ -].*")
_RUSSIAN = re.compile("([А-Я][а-яё]{3,}?[^аеиоуыэюяйь ]и?)([аяь]?)")
_CASE_ENDINGS = {"а": "еы", "я": "и", "ь": "ие", "": "еа"}
_HIRAGANA = re.compile("[ぁ-ゖー]+")
_LONG_VOWEL = re.compile("(?<=[おこごそぞとどのほぼぽもよょろゅ])[うお]")
_TO_KATAKANA = {letter: letter + ord("ア") - ord("あ") for letter in range(ord("ぁ"), ord("ゖ") + 1)}
# Unicode names the syllables as Kunrei spelling does; GeoNames follows Hepburn.
_SYLLABLES = {
    unicodedata.name(chr(letter)).split()[-1].lower(): chr(letter)
    for letter in range(ord("あ"), ord("ん") + 1)
    if "SMALL" not in unicodedata.name(chr(letter))
}
_SYLLABLES |= {"shi": "し", "chi": "ち", "tsu": "つ", "fu": "ふ", "ji": "じ"}
_SYLLABLES |= {
    onset + vowel: _SYLLABLES[onset.removesuffix("y") + "i"] + small
    for onset in ("sh", "ch", "j", "ky", "gy", "ny", "hy", "by", "my", "ry")
    for vowel, small in zip("auo", "ゃゅょ", strict=True)
}
_SYLLABLE = re.compile("|".join(sorted(_SYLLABLES, key=len, reverse=True)))
_DOUBLED = re.compile(r"([kspt])(?=\1)|t(?=ch)")
_ASIDE = re.compile(r"\s*[(\[（].*?[)\]）]")


def untitled(name: str) -> str:
    """The name without asides and administrative titles: `Kabupaten Bogor` is Bogor, `札幌市` is 札幌."""
    name = _ASIDE.sub("", name).split(",")[0]
    if title := _BEFORE.match(name):
        name = name[title.end() :]
    return _AFTER.sub("", name).strip()


def is_generic(name: str) -> bool:
    """Whether a name such as `North West` or `Capital Region` is all fillers, and so could be anywhere."""
    return _FILLERS.issuperset(name.lower().replace("-", " ").split())


def shortened(name: str) -> Iterator[str]:
    """The name with a common word cut short or spelt out: `Ft Worth`, `Saint Louis`."""
    for long, short in _SHORTENINGS:
        if (changed := long.sub(short, name)) != name:
            yield changed


def familiar(name: str) -> Iterator[str]:
    """The name without its article, or without the tail that tells it from its namesakes: `Alcalá de Henares`."""
    for shorter in {_ARTICLE.sub("", name), _TAIL.sub("", name)} - {name}:
        if len(shorter) >= SHORTEST_FAMILIAR:
            yield shorter


def declined(name: str) -> list[str]:
    """A Russian name as it is written after `in` and `from`: Москве, Москвы."""
    if not (parts := _RUSSIAN.fullmatch(name)):
        return []
    return [parts[1] + ending for ending in _CASE_ENDINGS[parts[2]]]


def in_kana(name: str) -> Iterator[str]:
    """A hiragana name as it is also typed: with its long vowels as strokes, and in katakana."""
    if len(name) >= SHORTEST_KANA and _HIRAGANA.fullmatch(name):
        for form in (name, _LONG_VOWEL.sub("ー", name)):
            yield from (form, form.translate(_TO_KATAKANA))


def transcribed(name: str) -> Iterator[str]:
    """A Japanese name in Latin letters as it is typed in kana: Kurashiki is くらしき."""
    name = name.lower().replace("ō", "ou").replace("ū", "uu")
    kana = _SYLLABLE.sub(lambda syllable: _SYLLABLES[syllable[0]], _DOUBLED.sub("っ", name))
    if name.isascii() and len(kana) >= SHORTEST_TRANSCRIBED:
        yield from in_kana(kana)


def script(name: str) -> str:
    """The script of the name's last letter, as the first word of its Unicode name."""
    letter = next((character for character in reversed(name) if character.isalpha() and character not in "ーʻʼ"), "a")
    return unicodedata.name(letter, "LATIN").split()[0]


@cache
def languages(country: str) -> tuple[str, ...]:
    """The official languages of a country and its regions."""
    return get_official_languages(country, regional=True, de_facto=True)


def country_names(language: str) -> dict[str, str]:
    """CLDR's names of the countries in a language; none if CLDR lacks the language."""
    try:
        return dict(Locale.parse(language).territories)
    except UnknownLocaleError:
        return {}


@cache
def scripts(country: str) -> set[str]:
    """The scripts in which a country writes its own places."""
    return {script(country_names(language).get(country, "")) for language in languages(country)}
