import polars as pl
import pytest

from labeling.strings import is_personal, is_searchable, key_of


def of(function, string):
    return pl.select(function(pl.lit(string))).item()


@pytest.mark.parametrize(
    "string",
    [
        "Leeds | demo@example.org",
        "demo＠example.org",
        "demo [at] example [dot] org",
        "demo at example dot org",
        "@demo",
        "Rio, IG: demo",
        "ig - demo",
        "snap demoperson",
        "👻 demoperson",
        "demo_person",
        "demoperson99",
        "demo#0001",
        "t.me/demo",
        "example.com",
        "https://example.test",
        "Denver +1 (303) 555-0142",
        "0 2 0 7 9 4 6 0 0 0 0",
        "٠٢٠٧٩٤٦٠٠٠٠",
        "𝟓𝟓𝟓-𝟎𝟏𝟒𝟐",
        "ÜT: 4.8,2.3",
        "12 Invented Road, Leeds",
        "Erfundenstraße 5, Köln",
        "Calle Inventada 7",
    ],
)
def test_personal(string):
    assert of(is_personal, string)


@pytest.mark.parametrize(
    "string", ["St. Louis, MO", "Charleston, SC", "Washington D.C.", "75011 Paris", "Dublin 4", "Boise, ID", "札幌市"]
)
def test_not_personal(string):
    assert not of(is_personal, string)


@pytest.mark.parametrize(("string", "searchable"), [("Oz", True), ("✨", False), ("1984", False), ("a" * 201, False)])
def test_searchable(string, searchable):
    assert of(is_searchable, string) is searchable


@pytest.mark.parametrize(
    ("string", "key"), [(" NEW\n\u00a0York ", "new york"), ("𝐑𝐨𝐦𝐚", "roma"), ("LA", "LA"), ("la", "la"), (" ", None)]
)
def test_key(string, key):
    assert of(key_of, string) == key
