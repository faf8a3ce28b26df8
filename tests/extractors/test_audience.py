import pytest


def test_shares_become_rows(rows_of):
    rows = rows_of("audience", audience="US:0.6; GB:0.1; FR:0.001")
    assert {code: row["share"] for code, row in rows.items()} == pytest.approx({"US": 0.6, "GB": 0.1})


def test_many_followers_say_more_than_one(rows_of):
    one, many = (rows_of("audience", audience=f"DE:{count}; AT:{count}")["DE"] for count in (2, 500))
    assert one["strength"] < many["strength"]
    assert many["quote"] == "50% of 1,000"
