"""`geo audience` and `geo.audience`. Every account is invented."""

import io

import pandas as pd
import pytest

import geo

COLUMNS = ["account", "country", "share", "low", "high", "followers", "source"]
COMMENTS = [
    {"author": f"demo_{number}", "text": text}
    for number, text in enumerate(["ขอบคุณมากค่ะ อาหารน่ากินมาก"] * 6 + ["정말 맛있어 보여요 저도 가보고 싶어요"] * 2)
]
POSTS = [{"text": "Lunch today", "comments": COMMENTS}]


@pytest.fixture
def accounts():
    return pd.DataFrame(
        [
            {"account": "all_three", "audience": "FR:1.0", "posts": POSTS},
            {"account": "commented", "posts": POSTS},
            {"account": "stated", "audience": "GB:10; US:60", "posts": POSTS},
            {"account": "fan_1", "location": "Lisboa, Portugal"},
            {"account": "fan_2", "location": "Porto, Portugal"},
            {"account": "blank"},
        ]
    )


@pytest.fixture
def follows():
    pairs = [("unlisted", "fan_1"), *[("all_three", fan) for fan in ("fan_1", "fan_2", "blank", "absent")]]
    return pd.DataFrame([*pairs, ("stated", "absent")], columns=["account", "follower"])


def leading(table):
    return table.drop_duplicates("account")[["account", "country", "followers", "source"]].to_numpy().tolist()


def test_each_blogger_gets_the_best_source_there_is(accounts, follows):
    table = geo.audience(accounts, follows)
    assert list(table.columns) == COLUMNS
    assert leading(table) == [
        ["unlisted", "PT", 1, "follows"],
        ["all_three", "PT", 2, "follows"],
        ["commented", "TH", 8, "commenters"],
        ["stated", "US", 70, "audience"],
    ]
    assert (table.groupby("account")["source"].nunique() == 1).all()
    assert table["share"].between(table["low"], table["high"]).all()


def test_without_follows_the_column_comes_before_the_commenters(accounts):
    table = geo.audience(accounts)
    assert table.drop_duplicates("account")["source"].tolist() == ["audience", "commenters", "audience"]
    shares = table[table["account"] == "commented"].set_index("country")["share"]
    assert shares[["TH", "KR"]].tolist() == pytest.approx([0.75, 0.25], abs=0.06)


def test_counts_get_an_interval_and_shares_are_taken_as_given():
    given = {"audience": ["GB:10; US:60", "NA:60%; ZA:10%", "DE:0.5"], "followers": [9000, 5000, None]}
    assert geo.audience(pd.DataFrame(given)).to_csv(index=False, header=False).splitlines() == [
        "1,US,0.8571,0.775,0.9127,70,audience",
        "1,GB,0.1429,0.0873,0.225,70,audience",
        "2,NA,0.6,0.6,0.6,5000,audience",
        "2,ZA,0.1,0.1,0.1,5000,audience",
        "3,DE,0.5,0.5,0.5,,audience",
    ]


def test_overrides_place_a_follower(accounts, follows):
    table = geo.audience(accounts, follows, overrides=pd.DataFrame({"account": ["fan_1"], "country": ["IS"]}))
    assert leading(table)[0] == ["unlisted", "IS", 1, "follows"]


@pytest.mark.parametrize("population", ["instagram", "twitter", "auto"])
def test_the_command_agrees_with_python_and_says_what_it_used(run_geo, example_data, population):
    accounts, follows = example_data / "accounts.csv", example_data / "follows.csv"
    result = run_geo("audience", accounts, "--follows", follows, "--population", population)
    printed = pd.read_csv(io.StringIO(result.stdout), keep_default_na=False, dtype={"followers": "Int64"})
    pd.testing.assert_frame_equal(printed, geo.audience(accounts, follows, population=population), check_dtype=False)
    assert "1 of 29 followers are left out" in result.stderr
    assert "18 from followers (54 people), 1 from the audience column (21,000 people), 1 from comm" in result.stderr


@pytest.mark.parametrize("with_follows", [False, True])
def test_batches_and_jobs_do_not_change_the_result(monkeypatch, accounts, follows, with_follows):
    follows = follows if with_follows else None
    whole = geo.audience(accounts, follows)
    monkeypatch.setattr("geo.files.reading.BATCH_ACCOUNTS", 1)
    pd.testing.assert_frame_equal(geo.audience(accounts, follows, jobs=2 if with_follows else 1), whole)


def test_with_no_source_it_says_what_it_needs_and_writes_nothing(run_geo, example_data, tmp_path):
    result = run_geo("audience", example_data / "twitter_profiles.csv", "-o", tmp_path / "out.csv")
    assert result.exit_code == 1
    assert "no audience to report: that takes a follows file" in result.stderr
    assert not list(tmp_path.iterdir())


def test_the_follows_file_cannot_be_overwritten(run_geo, example_data, tmp_path):
    follows = tmp_path / "follows.csv"
    follows.write_text("account,follower\na,demo_lena_backt\n")
    assert run_geo("audience", example_data / "accounts.csv", "--follows", follows, "-o", follows).exit_code == 1
    assert follows.read_text() == "account,follower\na,demo_lena_backt\n"
