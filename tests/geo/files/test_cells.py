import json
from datetime import UTC, datetime

import polars as pl
import pytest

from extractors.core.errors import GeoError
from geo.files import find_column, to_countries, to_numbers, to_times


@pytest.mark.parametrize(
    ("cell", "number", "count"),
    [
        ("1234.5", 1234.5, 1234.5),
        ("1,234.5", 1234.5, 1234.5),
        ("1.234,5", 1234.5, 1234.5),
        ("1\u00a0234,5", 1234.5, 1234.5),
        ("1'234", 1234, 1234),
        ("1,234", 1234, 1234),
        ("1.234", 1.234, 1234),
        ("1.234.567", 1234567, 1234567),
        ("12,34,567", 1234567, 1234567),
        ("0,125", 0.125, 0.125),
        ("1,5 K", 1500, 1500),
        ("1.250m", 1_250_000, 1_250_000),
        ("1e3", 1000, 1000),
        ("１２", 12, 12),
        ("inf", None, None),
        ("about 5", None, None),
    ],
)
def test_numbers(cell, number, count):
    assert (to_numbers(pl.Series([cell]))[0], to_numbers(pl.Series([cell]), counts=True)[0]) == (number, count)


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-15T18:00:00.000Z",
        "2024-03-15T23:30:00+0530",
        "2024-03-15 18:00",
        "2024/3/15 18:00:00",
        '"2024-03-15T18:00:00Z"',
        "15.03.2024 18:00",
        "15/03/24 18:00",
        "3/15/2024 6:00 PM",
        "March 15, 2024 1:00 pm EST",
        "Fri Mar 15 18:00:00 +0000 2024",
        "Fri, 15 Mar 2024 19:00:00 +0100",
        "1710525600",
        1710525600000,
        45366.75,
        datetime(2024, 3, 15, 18),
    ],
)
def test_times(cell):
    assert to_times(pl.Series([cell, None])).to_list() == [datetime(2024, 3, 15, 18, tzinfo=UTC), None]


@pytest.mark.parametrize("cell", ["soon", "March", "10:30", "31/02/2024", "2024-13-01", "25/25/2024", "9" * 30, ""])
def test_what_is_no_date(cell):
    assert to_times(pl.Series([cell])).to_list() == [None]


def test_day_and_month_are_not_guessed():
    assert to_times(pl.Series(["01/02/2024", "13/02/2024"]))[0].month == 2
    with pytest.raises(GeoError, match="column when: '01/02/2024' may have the day or the month first"):
        to_times(pl.Series("when", ["01/02/2024"]))


def test_countries():
    cells = pl.Series(["NA", " de ", "UK", "USA", "Deutschland", "N/A", "", "Narnia", None])
    assert to_countries(cells).to_list() == ["NA", "DE", "GB", "US", "DE", None, None, None, None]


def test_finding_a_column():
    frame = pl.DataFrame({"Screen Name": [1], "user": [1]})
    assert (find_column(frame, "account", "screen_name", "user"), find_column(frame, "bio")) == ("Screen Name", None)


@pytest.mark.parametrize(
    ("cell", "shares", "size"),
    [
        ("US:0.6; GB:0.1", {"US": 0.6, "GB": 0.1}, None),
        ("US: 0,6; UK: 0,1", {"US": 0.6, "GB": 0.1}, None),
        ("United States 60%, NA (10%), other 30%", {"US": 0.6, "NA": 0.1}, None),
        ("45% US, 12 % United Kingdom, 3% FR", {"US": 0.45, "GB": 0.12, "FR": 0.03}, None),
        ("US:60% GB:10%", {"US": 0.6, "GB": 0.1}, None),
        ("US 30 / GB 10", {"US": 0.75, "GB": 0.25}, 40),
        ("US:60.5; GB:10", {"US": 0.605, "GB": 0.1}, None),
        ("US:30; GB:10", {"US": 0.75, "GB": 0.25}, 40),
        ("US:1,500; GB:250; other:250", {"US": 0.75, "GB": 0.125}, 2000),
        ("US:1.500; GB:500", {"US": 0.75, "GB": 0.25}, 2000),
        ("US:51%; GB:51%", {"US": 0.5, "GB": 0.5}, None),
        ('{"US": 3, "GB": 1}', {"US": 0.75, "GB": 0.25}, 4),
        ({"US": 0.125, "GB": 0.25}, {"US": 0.125, "GB": 0.25}, None),
        ([{"country": "US", "count": 1}], {"US": 1.0}, 1),
        ([["US", 3], ["GB", 1]], {"US": 0.75, "GB": 0.25}, 4),
    ],
)
def test_audiences(cell, shares, size, save, read):
    (account,) = read(save(json.dumps({"audience": cell}), "a.json"), strict=True)
    assert {entry["country"]: entry["share"] for entry in account["audience"]} == pytest.approx(shares)
    assert account.get("audience_size") == size


def test_a_bad_entry_of_an_audience_costs_that_entry(save, read, said):
    (account,) = read(save("audience\nUS:0.5; Narnia:0.2; GB:many; FR:-0.1\n"))
    assert account["audience"] == [{"country": "US", "share": 0.5}]
    assert "3 malformed cells" in said[-1]
