import pytest


@pytest.mark.parametrize(
    ("text", "country"),
    [("Only ₹499", "IN"), ("R$ 50", "BR"), ("£14 each", "GB"), ("500 грн", "UA"), ("Rp 25.000", "ID")],
)
def test_currencies(rows_of, text, country):
    assert next(iter(rows_of("format", bio=text))) == country


def test_a_shared_currency_is_shared_out(rows_of):
    rows = rows_of("format", bio="20 €")
    assert {"DE", "FR", "IT"} < set(rows)
    assert sum(row["strength"] for row in rows.values()) == pytest.approx(1)


def test_plain_numbers_and_initials_are_nothing(rows_of):
    assert rows_of("format", bio="Top 100 of 2024. Porto, PT") == {}
