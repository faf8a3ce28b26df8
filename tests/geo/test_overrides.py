"""Corrections and shortlists, through `geo predict`. The accounts are invented."""

import io

import pandas as pd
import pytest

import geo

ACCOUNTS = "account,bio\nLena,Kuchen aus Leipzig\n007,Melange in Wien\nblank,\nlena,Brot\n"


@pytest.fixture
def predict(run_geo, tmp_path):
    def run(*options, corrections=None, accounts=ACCOUNTS):
        (tmp_path / "accounts.csv").write_text(accounts, encoding="utf-8")
        if corrections:
            (tmp_path / "corrections.csv").write_text(corrections, encoding="utf-8")
            options += ("--overrides", tmp_path / "corrections.csv")
        return run_geo("predict", tmp_path / "accounts.csv", *options)

    return run


def table(result):
    return pd.read_csv(io.StringIO(result.stdout), dtype={"account": str}, keep_default_na=False)


def test_a_correction_outranks_the_model_and_is_marked(predict):
    corrections = "Username;Country;Note\n @LENA ;Namibia;moved\nblank;uk;null\n7;FR;\n007;null;to ask\ngone;US;\n"
    plain, corrected = table(predict()), table(predict(corrections=corrections))
    marked = corrected.drop(1)[["prediction", "probability", "alternatives", "city", "evidence"]]
    moved = ["NA", 1, "", "", "manual: moved"]
    assert marked.to_numpy().tolist() == [moved, ["GB", 1, "", "", "manual"], moved]
    assert corrected.loc[1].equals(plain.loc[1])


def test_a_bare_list_of_accounts_can_be_corrected(predict):
    answers = table(predict(corrections="account,country\nb,DE\n", accounts="account\na\nb\n"))
    assert answers["prediction"].tolist() == ["", "DE"]


@pytest.mark.parametrize(
    ("corrections", "message"),
    [
        ("account,country\na,DE\nb,Narnia\n", "row 2: 'Narnia' is not a country"),
        ("account,country\n,DE\n", "row 1: the account is missing"),
        ("account,country\nnull,DE\n", "row 1: the account is missing"),
        ("account,country\na,DE\n@A,Germany\nA,AT\n", "row 3: 'a' already has another country"),
        ("account,land\na,DE\n", "needs the columns account and country; found account, land"),
    ],
)
def test_a_mistake_in_the_corrections_is_named_before_any_answer(predict, corrections, message):
    result = predict(corrections=corrections)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_the_corrections_are_never_replaced(predict, tmp_path):
    corrections = "account,country\nlena,AT\n"
    assert "also an input" in predict("-o", tmp_path / "corrections.csv", corrections=corrections).stderr
    assert (tmp_path / "corrections.csv").read_text() == corrections


def test_a_frame_of_corrections_may_have_gaps_and_numbers_for_ids():
    accounts = pd.DataFrame({"account": ["12", "13"], "bio": None})
    corrections = pd.DataFrame({"account": [12, None], "country": ["DE", None]})
    assert geo.predict(accounts, overrides=corrections)["evidence"].tolist() == ["manual", "no evidence"]


def test_a_shortlist_adds_a_column_for_each_country(predict):
    plain, listed = table(predict()), table(predict("--country", "de, Austria,DE"))
    assert list(listed) == [*plain, "probability_DE", "probability_AT"]
    assert listed[list(plain)].equals(plain)
    assert listed.loc[0, "probability_DE"] == plain.loc[0, "probability"] > listed.loc[0, "probability_AT"]
    assert listed.loc[1, "probability_AT"] == plain.loc[1, "probability"]
    assert listed.loc[2, "probability_DE"] == 0


def test_a_shortlist_follows_corrections(predict):
    listed = table(predict("--country", "DE,AT", corrections="account,country\nlena,AT\n"))
    assert listed.loc[0, ["probability_DE", "probability_AT"]].tolist() == [0, 1]


def test_a_shortlist_names_what_is_no_country(predict):
    assert "'XX' is not a country" in predict("--country", "DE,XX").stderr
