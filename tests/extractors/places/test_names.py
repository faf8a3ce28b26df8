import polars as pl
import pytest

from extractors.core.countries import CODES, NAMES
from extractors.places.names import country_codes


@pytest.mark.parametrize(
    ("cell", "code"),
    [
        (" de ", "DE"),
        ("DEU", "DE"),
        ("UK", "GB"),
        ("U.S.A.", "US"),
        ("Deutschland", "DE"),
        ("Côte d'Ivoire", "CI"),
        ("Korea, Republic of", "KR"),
        ("Korea, Democratic People's Republic of", "KP"),
        ("日本", "JP"),
        ("England", "GB"),
        ("Georgia", "GE"),
        ("NA", "NA"),
        ("N/A", None),
        ("#N/A", None),
        ("Paris", None),
        ("Texas", None),
        ("ZZ", None),
        ("", None),
        (None, None),
    ],
)
def test_country_codes(cell, code):
    assert country_codes(pl.Series([cell], dtype=pl.String)).to_list() == [code]


def test_every_country_is_known_by_its_english_name():
    assert country_codes(pl.Series([NAMES[code] for code in CODES])).to_list() == list(CODES)
