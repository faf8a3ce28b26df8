import pytest


@pytest.mark.parametrize(
    ("account", "country"),
    [
        ({"bio": "Call +1 416 555 0134"}, "CA"),
        ({"bio": "+1 (212) 555-0134"}, "US"),
        ({"bio": "Заказы +7 701 555 01 34"}, "KZ"),
        ({"bio": "+7 916 555-01-34"}, "RU"),
        ({"bio": "+44 (0)20 7946 0134 10am to 6pm"}, "GB"),
        ({"phone": "0049 30 23125042"}, "DE"),
        ({"url": "https://wa.me/5511955550134"}, "BR"),
        ({"captions": "Orders: +234 803 555 0134"}, "NG"),
    ],
)
def test_international_numbers(rows_of, account, country):
    assert list(rows_of("phone", **account)) == [country]


@pytest.mark.parametrize(
    "bio", ["Since 2019-04-21", "+800 1234 5678", "1 000 000 000 views", "+18 only", "id=9876543210"]
)
def test_other_digits_are_nothing(rows_of, bio):
    assert rows_of("phone", bio=bio) == {}


@pytest.mark.parametrize(
    ("bio", "country"), [("(801) 555-0134", "US"), ("98765 43210", "IN"), ("0812-5555-0134", "ID")]
)
def test_local_numbers(rows_of, bio, country):
    assert next(iter(rows_of("phone", bio=bio))) == country
