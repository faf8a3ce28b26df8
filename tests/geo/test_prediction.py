"""What the shipped model makes of invented accounts."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import geo
from geo.files import ReadOptions, load_accounts
from geo.prediction import PredictOptions, predict_batches

COLUMNS = ["account", "prediction", "probability", "best_guess", "alternatives", "city", "evidence"]


def answer(population="instagram", **account):
    return geo.predict(pd.DataFrame([{"bio": None} | account]), population=population).iloc[0]


@pytest.fixture(scope="module")
def accounts(example_data):
    return geo.read_accounts(example_data / "accounts.csv")


@pytest.mark.parametrize(
    ("account", "country"),
    [
        ({"bio": "Photographer based in Toronto 🇨🇦"}, "CA"),
        ({"bio": "Mum of two. Living in Auckland, New Zealand"}, "NZ"),
        ({"bio": "Born in Milan 🇮🇹 📍Dubai"}, "AE"),
        ({"bio": "Based in Berlin. Next stop: Tokyo"}, "DE"),
        ({"bio": "Щодня пишу про книжки, каву та життя у великому місті"}, "UA"),
        ({"bio": "من عاشق آشپزی و سفر هستم و هر روز عکس می‌گیرم"}, "IR"),
        ({"bio": "Cakes to order in Windhoek, Namibia"}, "NA"),
        ({"bio": "Based in Berlin, from Brazil"}, "DE"),
        ({"bio": "Brasileira morando em Berlim 🇧🇷🇩🇪"}, "DE"),
        ({"bio": "Живу в Германии, родом из Москвы"}, "DE"),
        ({"bio": "📍Hyderabad, Pakistan"}, "PK"),
        ({"bio": "Sarajevo 🇧🇦"}, "BA"),
        ({"phone": "+7 701 555 01 34"}, "KZ"),
        ({"url": "made-up-demo.com.au"}, "AU"),
        ({"audience": "NZ:0.58; AU:0.21"}, "NZ"),
        ({"geotags": "Lisbon, Portugal; Porto; Lisbon"}, "PT"),
    ],
)
def test_plain_cases(account, country):
    assert answer(**account)["best_guess"] == country


def tagged(country, place, *days):
    return [{"text": "What a day", "country": country, "place": place, "time": day} for day in days]


@pytest.mark.parametrize(
    ("here", "away"), [(("GB", "Bristol"), ("ID", "Bali")), ((None, "Leeds, UK"), (None, "Ubud, Bali"))]
)
def test_a_holiday_does_not_beat_home_but_a_move_does(here, away):
    home = tagged(*here, "2024-01-10", "2024-05-20", "2024-11-02")
    week = tagged(*away, *(f"2024-12-0{1 + post % 7}" for post in range(10)))
    year = tagged(*away, *(f"2025-{month:02}-05" for month in range(1, 11)))
    assert answer(posts=home + week)["best_guess"] == "GB"
    assert answer(posts=home + year)["best_guess"] == "ID"


@pytest.mark.parametrize(
    "bio", [None, "Just living my best life", "🇫🇷🇮🇹🇯🇵🇵🇪🇰🇪", "Hola, me gusta mucho la música", "🇺🇦 Stand with Ukraine"]
)
def test_weak_evidence_is_not_answered(bio):
    assert pd.isna(answer(bio=bio)["prediction"])


def test_a_large_audience_in_a_small_country_is_likelier_than_not():
    assert answer(audience="NZ:0.58; AU:0.21; US:0.08")["probability"] > 0.5


def test_no_evidence_is_no_guess_even_at_threshold_zero():
    row = geo.predict(pd.DataFrame({"account": ["0"], "bio": [None]}), threshold=0).iloc[0]
    assert pd.isna(row["prediction"]) and pd.isna(row["best_guess"])
    assert (row["probability"], row["evidence"]) == (0, "no evidence")


@pytest.mark.parametrize("fact", [{"location": "Lima, Peru"}, {"address": "Cusco, Peru"}, {"platform_country": "PE"}])
def test_a_stated_fact_settles_a_doubt(fact):
    row = answer(bio="Hola, me gusta mucho la música", **fact)
    assert row["prediction"] == "PE"
    assert next(iter(fact.values())) in row["evidence"]


def test_the_population_moves_a_doubtful_account():
    bio = "Hola, me gusta mucho la música"
    assert [answer({code: 1}, bio=bio)["best_guess"] for code in ("CL", "ES")] == ["CL", "ES"]
    assert answer(pd.Series(["CL", "CL"]).value_counts(), bio=bio)["best_guess"] == "CL"


@pytest.mark.parametrize("option", [{"overrides": {"1": "DE"}}, {"follows": [("1", "2")]}])
def test_a_side_table_of_another_type_is_refused(accounts, option):
    with pytest.raises(geo.GeoError, match="must be a file or a DataFrame"):
        geo.predict(accounts, **option)


def test_auto_learns_the_mix_from_the_file():
    frame = pd.DataFrame({"bio": ["Vivo en Santiago de Chile 🇨🇱"] * 300 + ["Hola, me gusta mucho la música"]})
    assert geo.predict(frame)["best_guess"].iloc[-1] != "CL"
    assert geo.predict(frame, population="auto")["best_guess"].iloc[-1] == "CL"


def test_the_index_is_kept_and_the_truth_is_not_read(accounts):
    frame = accounts.set_axis(range(500, 500 - len(accounts), -1))
    answers = geo.predict(frame)
    assert list(answers.columns) == COLUMNS
    assert answers.index.equals(frame.index)
    pd.testing.assert_frame_equal(answers, geo.predict(frame.assign(country="TV")))


def test_the_threshold_alone_decides_who_is_answered(accounts):
    answers = geo.predict(accounts, threshold=0.8)
    assert np.array_equal(answers["prediction"].notna(), answers["probability"] >= 0.8)
    assert 0 < answers["prediction"].count() < len(answers)


def test_an_empty_frame_gives_the_columns(accounts):
    answers = geo.predict(accounts.head(0))
    assert (list(answers.columns), len(answers)) == (COLUMNS, 0)


@pytest.mark.parametrize(("size", "jobs", "population"), [(1, 1, "instagram"), (3, 2, "instagram"), (7, 1, "auto")])
def test_answers_do_not_depend_on_batches_or_jobs(example_data, size, jobs, population):
    accounts, model = load_accounts(example_data / "accounts.csv", ReadOptions(), print), geo.load_model()
    whole = pl.concat(predict_batches(model, [accounts], PredictOptions(population=population, jobs=1)))
    options = PredictOptions(population=population, jobs=jobs)
    assert pl.concat(predict_batches(model, accounts.iter_slices(size), options)).equals(whole)
