"""The `city` column, with the shipped model. Every account is invented, and states its country to keep that fixed."""

import pandas as pd
import pytest

import geo

PARIS, VERSAILLES, NICE = {"lat": 48.86, "lon": 2.35}, {"lat": 48.8, "lon": 2.13}, {"lat": 43.7, "lon": 7.26}
ALL_YEAR, HOLIDAY = range(0, 200, 25), range(210, 222)


def posts(days, **fields):
    return [{"time": str(pd.Timestamp("2025-01-01") + pd.Timedelta(days=day)), **fields} for day in days]


def cities(accounts, **options):
    return geo.predict(pd.DataFrame(accounts), **options)["city"].fillna("").tolist()


CASES = {
    "a home in the bio": ("GB", {"bio": "Food blogger based in Manchester"}, "Manchester"),
    "a borough": ("US", {"bio": "📍 Brooklyn, NY"}, "New York City"),
    "another script": ("JP", {"bio": "札幌在住"}, "Sapporo"),
    "home and origin": ("GB", {"bio": "Born in Leeds, living in Bristol"}, "Bristol"),
    "a namesake with its region": ("CA", {"bio": "📍 London, Ontario"}, "London"),
    "an origin alone": ("US", {"bio": "Originally from Chicago"}, ""),
    "a team": ("US", {"bio": "Chicago Cubs fan"}, ""),
    "a region": ("US", {"bio": "Based in Texas"}, ""),
    "three cities alike": ("DE", {"bio": "Hamburg | München | Berlin"}, ""),
    "one caption": ("US", {"captions": "Great weekend in Chicago"}, ""),
    "a commenter's home": ("US", {"posts": [{"text": "hi", "comments": [{"text": "based in Chicago"}]}]}, ""),
    "coordinates in a suburb": ("FR", {"posts": posts(ALL_YEAR, **VERSAILLES)}, "Paris"),
    "geotags by name": ("FR", {"posts": posts(ALL_YEAR, place="Lyon, France")}, "Lyon"),
    "home and more posts from a holiday": ("FR", {"posts": posts(ALL_YEAR, **PARIS) + posts(HOLIDAY, **NICE)}, "Paris"),
    "only the holiday tagged": ("FR", {"posts": posts(ALL_YEAR, text="Bonjour") + posts(HOLIDAY, **NICE)}, ""),
    "a stated location over the bio": ("FR", {"location": "Lyon, France", "bio": "based in Paris"}, "Lyon"),
    "an address over the location": ("FR", {"location": "Lyon", "address": "Marseille, France"}, "Marseille"),
    "a city state": ("SG", {}, "Singapore"),
    "a district of a city state": ("HK", {"location": "Sha Tin, Hong Kong"}, "Hong Kong"),
    "a former student": ("US", {"bio": "Boston University alum"}, ""),
    "a local paper": ("US", {"bio": "Boston news and weather"}, "Boston"),
    "nothing": ("FR", {}, ""),
}


@pytest.mark.parametrize(("country", "account", "city"), CASES.values(), ids=CASES)
def test_one_account(country, account, city):
    assert cities([{"platform_country": country, **account}]) == [city]


def test_accounts_in_one_batch_do_not_affect_each_other():
    accounts = [{"platform_country": country, **account} for country, account, _ in CASES.values()]
    assert cities(accounts) == [city for *_, city in CASES.values()]


@pytest.mark.parametrize(
    "clue", [{"bio": "based in Paris"}, {"location": "Paris"}, {"posts": posts(ALL_YEAR, **PARIS)}]
)
def test_a_city_outside_the_predicted_country_is_not_given(clue):
    accounts = [{"account": country, **clue} for country in ("FR", "DE")]
    overrides = pd.DataFrame({"account": ["FR", "DE"], "country": ["FR", "DE"]})
    assert cities(accounts, overrides=overrides) == ["Paris", ""]


def test_no_city_without_a_prediction():
    assert cities([{"location": "Lyon, France"}]) == ["Lyon"]
    assert cities([{"location": "Lyon, France"}], threshold=1) == [""]


def test_a_model_without_the_place_signals_still_reads_geotags(labelled_profiles):
    model = geo.train(labelled_profiles, method="voting", signals="language")
    accounts = [{"platform_country": "FR", **each} for each in ({"posts": posts(ALL_YEAR, **NICE)}, {"bio": "📍 Nice"})]
    assert cities(accounts, model=model) == ["Nice", ""]
