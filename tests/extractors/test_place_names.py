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
    cues = {code: [cue for cue in ("home", "only_origin", "only_trip") if row[cue]] for code, row in rows.items()}
    assert (cues["PL"], cues["PT"], cues["JP"]) == (["only_origin"], ["home"], ["only_trip"])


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


@pytest.mark.parametrize(
    ("bio", "country"),
    [
        ("📍Hyderabad, Pakistan", "PK"),
        ("Birmingham, AL", "US"),
        ("Perth, Scotland", "GB"),
        ("Kingston, Jamaica", "JM"),
        ("Tbilisi, Georgia", "GE"),
        ("Cambridge (Ontario)", "CA"),
    ],
)
def test_a_region_or_country_settles_the_town_before_it(rows_of, bio, country):
    assert list(rows_of("bio_place", bio=bio)) == [country]


@pytest.mark.parametrize(("bio", "country"), [("Paris / Texas", "FR"), ("Birmingham | Alabama", "GB")])
def test_a_list_of_places_is_not_one_place(rows_of, bio, country):
    assert {country, "US"} <= set(rows_of("bio_place", bio=bio))


@pytest.mark.parametrize(
    ("bio", "country"),
    [("Живу в Германии", "DE"), ("Життя в Польщі", "PL"), ("Mieszkam w Norwegii", "NO"), ("কলকাতার মেয়ে", "IN")],
)
def test_a_case_ending_does_not_hide_a_name(rows_of, bio, country):
    assert list(rows_of("bio_place", bio=bio)) == [country]


@pytest.mark.parametrize(
    ("bio", "country", "home"),
    [
        ("Brasileira em Dublin", "IE", True),
        ("Indian mom in the USA", "US", True),
        ("Based in the UK", "GB", True),
        ("Best cakes in Dublin", "IE", False),
    ],
)
def test_home_is_where_a_cue_or_a_foreign_demonym_puts_it(rows_of, bio, country, home):
    assert (rows_of("bio_place", bio=bio)[country]["home"] > 0) == home


def test_a_geotag_is_not_counted_again_as_text(rows_of):
    for signal in ("post_place", "local_term", "wording"):
        assert rows_of(signal, posts=[{"place": "Kenyan Grill, Nairobi, Kenya"}]) == {}
