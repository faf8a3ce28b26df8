import polars as pl
import pytest

from extractors.core.errors import GeoError
from geo.explanations.finding import find_account

ACCOUNTS = pl.DataFrame({"account": ["007", "@Ana", "twin", "twin", "same", "same"], "bio": list("abcdee")})


@pytest.mark.parametrize(
    ("account", "row", "bio"), [("007", None, "a"), (" ana", None, "b"), ("same", None, "e"), (None, 4, "d")]
)
def test_an_account_is_found_in_any_batch(account, row, bio):
    assert find_account(ACCOUNTS.iter_slices(3), account, row)["bio"].to_list() == [bio]


@pytest.mark.parametrize(
    ("account", "row", "message"),
    [
        ("7", None, "did you mean '007'"),
        ("nobody", None, "none of the 6 accounts"),
        ("twin", None, r"rows that differ \(3, 4\)"),
        (None, 7, "counted from 1 to 6"),
        (None, None, "choose one with --account"),
        ("007", 1, "not both"),
    ],
)
def test_a_doubtful_choice_is_refused(account, row, message):
    with pytest.raises(GeoError, match=message):
        find_account(ACCOUNTS.iter_slices(3), account, row)
