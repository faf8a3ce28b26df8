import pytest


@pytest.mark.parametrize(
    ("bio", "country"),
    [
        ("Baker in Leipzig", "DE"),
        ("𝐒ã𝐨 𝐏𝐚𝐮𝐥𝐨", "BR"),
        ("ᴛᴏʀᴏɴᴛᴏ", "CA"),
        ("Живу в Алматы", "KZ"),
        ("札幌在住です", "JP"),
        ("📍sg", "SG"),
        ("Austin, TX", "US"),
        ("#melbournefoodie", "AU"),
    ],
)
def test_places_in_a_bio(rows_of, bio, country):
    assert next(iter(rows_of("bio_place", bio=bio))) == country


@pytest.mark.parametrize("bio", ["plant lover and a friend of the earth", "to go or not to go", "it is in my soul"])
def test_ordinary_words_are_no_place(rows_of, bio):
    assert rows_of("bio_place", bio=bio) == {}


def test_cues_tell_home_from_origin_and_trip(rows_of):
    rows = rows_of("bio_place", bio="Born in Warsaw, based in Lisbon. Next stop: Tokyo")
    cues = {code: [cue for cue in ("home", "origin", "trip") if row[cue]] for code, row in rows.items()}
    assert (cues["PL"], cues["PT"], cues["JP"]) == (["origin"], ["home"], ["trip"])


@pytest.mark.parametrize(
    "post", [{"text": "Sunset over Nairobi"}, {"text": "#nairobi"}, {"comments": [{"text": "Love Nairobi"}]}]
)
def test_places_in_posts(rows_of, post):
    assert "nairobi" in rows_of("post_place", posts=[post])["KE"]["quote"].lower()
    assert rows_of("bio_place", posts=[post]) == {}


def test_mentions_far_apart_have_a_longer_span(rows_of):
    def span(*days):
        return rows_of("post_place", posts=[{"text": "In Nairobi", "time": day} for day in days])["KE"]["span"]

    assert span("2025-01-01", "2025-09-01") > span("2025-01-01", "2025-01-03") > span("2025-01-01") == 0
