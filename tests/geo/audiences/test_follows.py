"""The follows graph and the audience signal made from it. Every account is invented."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import geo
from extractors.core.countries import CODES, POSITION
from geo.audiences.follows import FollowerCountries, Follows, thin_out
from geo.files import ReadOptions, frame_batches

GERMAN = "Ich backe jeden Sonntag Brot und Kuchen in meiner kleinen Küche"


def edges(*pairs):
    return pd.DataFrame([pair.split("<") for pair in pairs], columns=["account", "follower"])


def judged(*people):
    """Each is an id and its probabilities."""
    probabilities = np.zeros((len(people), len(CODES)), dtype=np.float32)
    for row, (_, countries) in enumerate(people):
        for code, probability in countries.items():
            probabilities[row, POSITION[code]] = probability
    return pl.Series([name for name, _ in people]), thin_out(probabilities, probabilities.any(axis=1))


def attached(follows, batches, **columns):
    (accounts,) = frame_batches(pd.DataFrame(columns), ReadOptions(allow_bare=True))
    accounts = FollowerCountries(Follows.read(follows), batches).attach(accounts)
    return [
        shares and ({each["country"]: round(each["share"], 3) for each in shares}, size)
        for shares, size in accounts.select("audience", "audience_size").rows()
    ]


def test_the_audience_is_the_mean_over_the_followers_who_could_be_placed():
    follows = edges("star<a", "star<b", "star<blank", "star<absent", "unread<blank")
    batches = [judged(("a", {"DE": 0.8, "AT": 0.19, "CH": 0.01})), judged(("b", {"AT": 1}), ("blank", {}))]
    found = attached(follows, batches, account=["star", "unread", "a", "stranger"])
    assert found == [({"DE": 0.4, "AT": 0.595}, 2), None, None, None]


def test_repeated_edges_and_accounts_count_once_and_following_oneself_not_at_all():
    follows = edges("star<a", "star<a", "star<A", "star<b", "star<star", "star<@Star")
    people = judged(("a", {}), ("a", {"DE": 1}), ("a", {"FR": 1}), ("b", {"AT": 1}), ("star", {"JP": 1}))
    assert attached(follows, [people], account=["star"]) == [({"DE": 0.5, "AT": 0.5}, 2)]


def test_an_audience_of_its_own_is_kept():
    found = attached(edges("star<a"), [judged(("a", {"DE": 1}))], account=["star"], audience=["FR:30"])
    assert found == [({"FR": 1}, 30)]


@pytest.mark.parametrize(
    ("follows", "star", "fan"),
    [
        (pd.DataFrame({" Account": ["@Star "], "FOLLOWER": [" Fan"]}), "star", "@fan"),
        (pd.DataFrame({"account": [7.0, None], "follower": [2**60 + 1, 5]}), "7", str(2**60 + 1)),
        (pl.DataFrame({"account": [7], "follower": [8]}), "7", "8"),
        (edges("NA<007"), "NA", "007"),
    ],
)
def test_ids_match_as_people_write_them(follows, star, fan):
    assert attached(follows, [judged((fan, {"DE": 1}))], account=[star]) == [({"DE": 1}, 1)]


def test_missing_columns_are_named():
    with pytest.raises(geo.GeoError, match="follows: needs the columns account and follower; found from, to"):
        Follows.read(pd.DataFrame({"from": ["a"], "to": ["b"]}))


@pytest.mark.parametrize("follows", [edges("star<somebody"), edges()])
def test_a_file_that_matches_nobody_changes_nothing_and_says_so(follows, caplog):
    accounts = pd.DataFrame({"account": ["star"], "bio": [GERMAN]})
    pd.testing.assert_frame_equal(geo.predict(accounts, follows=follows), geo.predict(accounts))
    assert "no follower could be placed" in caplog.text


@pytest.mark.parametrize("loop", [["star<star"], ["star<fan", "fan<star"], ["fan<star", "other<fan", "star<other"]])
def test_an_accounts_own_guess_never_comes_back(loop):
    accounts = pd.DataFrame({"account": ["star", "fan", "other"], "bio": [GERMAN, None, None]})
    alone, looped = (geo.predict(accounts, follows=follows, threshold=0) for follows in (None, edges(*loop)))
    pd.testing.assert_series_equal(looped.loc[0], alone.loc[0])
    assert looped["best_guess"].notna().tolist() == [True, "fan<star" in loop, False]


def test_followers_settle_what_the_language_leaves_open():
    fans = [f"fan{number}" for number in range(8)]
    accounts = pd.DataFrame(
        {"account": ["star", *fans], "bio": [GERMAN] * 9, "location": [None, *["Graz, Austria"] * 8]}
    )
    assert geo.predict(accounts)["best_guess"][0] == "DE"
    assert geo.predict(accounts, follows=edges(*[f"star<{fan}" for fan in fans]))["best_guess"][0] == "AT"


def test_the_order_of_the_rows_does_not_matter(example_data):
    accounts, follows = geo.read_accounts(example_data / "accounts.csv"), pd.read_csv(example_data / "follows.csv")
    backwards = geo.predict(accounts[::-1], follows=follows[::-1])
    pd.testing.assert_frame_equal(backwards[::-1], geo.predict(accounts, follows=example_data / "follows.csv"))
