"""A table for each kind of location string. All strings are invented."""

import pickle

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extractors.core.countries import CODES, NAMES, NOWHERE
from extractors.places.resolver import Resolver
from extractors.places.territories import STATE

ACCEPTED = {
    "a region or country constrains the town": """
        London, Ontario = CA; Paris, Texas = US; Paris TX = US; Lagos, Portugal = PT; Córdoba, España = ES
        Córdoba, Argentina = AR; Perth, Scotland = GB; Birmingham, AL = US; Santiago de los Caballeros = DO
        Lebanon, Ohio = US; Egypt, PA = US; Jamaica, NY = US; Tbilisi, Georgia = GE; Athens, Georgia = US
        San Fernando, Cádiz = ES; Hyderabad, Sindh = PK; Valencia, Venezuela = VE; Sydney, Nova Scotia = CA""",
    "two letters are a state or a country": """
        Oakland, CA = US; Toronto, CA = CA; Munich, DE = DE; Dover, DE = US; Gary, IN = US; Pune, IN = IN
        Denver, CO = US; Medellín, CO = CO; Perth, WA = AU; Tacoma, WA = US; Olinda - PE = BR; Arequipa, PE = PE
        Macau/RN = BR; Quuxville, TX = US; mobile al = US; Portland, OR = US; Bangor, ME = US""",
    "a bare name is the famous place or the state": """
        Melbourne = AU; Oregon = US; Paris = FR; London = GB; Barcelona = ES; Athens = GR; Colorado = US
        Moscow = RU; Lima = PE; Turkey = TR; Ontario = CA; Naples = IT; New Mexico = US; Jakarta Selatan = ID""",
    "territories keep their code": """
        Kowloon, Hong Kong = HK; Hong Kong, China = HK; San Juan, Puerto Rico = PR; Puerto Rico, USA = PR
        Saint-Denis, La Réunion = RE; Guadeloupe, France = GP; Macau = MO; Taipei = TW; Pristina = XK
        St Helier, Jersey = JE; Guam = GU; Jersey, Channel Islands = JE; Windhoek, NA = NA; Namibia = NA""",
    "a territory's town beside its state": """
        Nouméa, France = NC; Cayenne, France = GF; Nuuk, Denmark = GL; Mariehamn, Finland = AX; Pristina, Serbia = XK
        Saint-Denis, Réunion, France = RE; Saint-Denis, France = FR; St Peter Port, UK = GG; Nice, France = FR""",
    "a town may have a country's name": "Trinidad, Cuba = CU; Armenia, Colombia = CO; Antigua, Guatemala = GT",
    "a namesake that accounts' languages and geotags point to": "Cali = US; Cali, Colombia = CO; Cali 🇨🇴 = CO",
    "a small town by itself": "Golegã = PT; Catoira = ES; Unawatuna = LK; Gausdal = NO",
    "geotags of venues and sights": """
        Hard Rock Cafe Lisbon = PT; Quux Bakery Los Angeles = US; Trafalgar Square = GB; Jardin du Luxembourg = FR
        Arches National Park = US; Camp Nou = ES; Museum of Liverpool = GB; The Quux Hotel, Tokyo = JP
        Ngorongoro = TZ""",
    "case, accents and dots": """
        SAO PAULO = BR; são paulo = BR; İSTANBUL = TR; zurich = CH; N.Y.C. = US; U.K. = GB; U.S.A = US
        Washington, D.C. = US; Bogotá, D.C. = CO; México D.F. = MX; B O S T O N = US; #newyork = US; St. Louis = US""",
    "slips and stretched or joined words": """
        Philipines = PH; Phillipines = PH; Califronia = US; Amsterdamm = NL; Chicagoooo = US; madeinindonesia = ID
        Unitedd Kingdom = GB; Rio de Janiero = BR; San Diegoooo = US; Sãão Paulo = BR; Guada la jara = MX; U|S|A = US
        MaconGA = US; おだわら = JP; ロッポンギ = JP
        в Москве = RU; из Казани = RU; とーきょー = JP; ナゴヤ = JP""",
    "styled letters": "𝐏𝐚𝐫𝐢𝐬 = FR; Ｔｏｋｙｏ = JP; ʟᴏɴᴅᴏɴ = GB; Cαnαdα = CA; Texa$ = US; ⓑⓔⓡⓛⓘⓝ = DE",
    "look-alike letters": "C∆N∆D∆ = CA; Нoвoсибирск, Россия = RU",
    "flags": """
        🇧🇷 = BR; she/her 🇳🇦 = NA; 🏴󠁧󠁢󠁳󠁣󠁴󠁿 = GB; Berlin 🇹🇷 = DE; Córdoba 🇪🇸 = ES; Georgia 🇬🇪 = GE; 🇪🇺🇸🇪 = SE""",
    "coordinates": """
        ÜT: 48.85,2.35 = FR; iPhone: -33.8688,151.2093 = AU; 35.68 139.69 = JP; 52°31'N 13°24'E = DE
        34°36'12"S, 58°22'54"W = AR; N 48°8' 0'' / E 11°34' 0'' = DE; 39.74°n 104.99°w = US; 12°3'S 77°2'O = PE
        N48.14 E11.58 = DE; N 40\ufffd 25' 0'' / W 3\ufffd 42' 0'' = ES""",
    "a town that the gazetteer lacks lies where the string says": """
        Scarborough, ON = CA; Nottingham, Pennsylvania = US; Emirates Stadium, London = GB
        Santa Cruz, Rio de Janeiro = BR; Salinas - Ecuador = EC; Goshen, Ind. = US""",
    "a town's own name outweighs another's old one": "Cancún = MX; Chichester = GB; Romford = GB; Anápolis = BR",
    "a code by itself": "US = US; U.S. = US; MX = MX; UK = GB; TX = US",
    "cut off at Twitter's thirty characters": """
        Quuxtown Heights, United Kingd = GB; Quuxzinho de Cima, Belo Horizo = BR
        Bairro Quuxzinho, Rio de Janei = BR""",
    "long names are not cut": """
        Papua New Guinea = PG; Equatorial Guinea = GQ; Guinea-Bissau = GW; South Sudan = SS; New South Wales = AU
        Northern Ireland = GB; Dominican Republic = DO; New England = US; North Korea = KP; Trinidad and Tobago = TT""",
    "other scripts and own languages": """
        北海道札幌市 = JP; 沖縄県 = JP; 大阪の片隅 = JP; 仙台のあたり = JP
        广东省深圳市 = CN; 서울특별시 마포구 = KR; 경기도 = KR
        จังหวัดเชียงใหม่ = TH; الرياض = SA; استان اصفهان = IR; Новосибирская область = RU; उत्तर प्रदेश = IN
        Bayern = DE; Jawa Tengah = ID; Catalunya = ES; Toscana = IT; Θεσσαλονίκη = GR""",
    "nicknames, areas and dialling codes": """
        Philly = US; CDMX = MX; Jogja = ID; Joburg = ZA; SoCal = US; Mallorca = ES; the 757 = US; +62 = ID
        206 to 503 = US; the 604 = CA""",
    "street addresses": """
        12 London Road, Dublin 4 = IE; Rua Portugal 80, Curitiba = BR; 5 Mill Lane, ZZ Estate, LS1 4AP = GB
        900 Elm St, Springfield, IL 62701 = US; Hauptstraße 7, 50667 Köln = DE; 〒150-0002 = JP
        12 Rue de Rome, 13001 Marseille = FR; 45 Washington St, Cork = IE; Plaza de España 2, Rosario = AR
        Jl. Quux Raya No. 4 = ID; Brgy Quux = PH; อ.กขค จ.งจฉ = TH""",
}
NO_PLACE = """
    Nice to meet you; Planet Earth; N/A; n.a.; worldwide; in my own world; Hogwarts; South America; Middle Earth
    on the road; to go; Paris Hilton; Mars; he/him; dreaming of Narnia; love me; 0.0000,0.0000; 30.00,-40.00
    https://example.com/london; paris@example.com; タイムライン; 12.03.2019; +18; 🌍; I love reading books
    RJ’s garage; por toj laos; Cyrusville; on top of the world; elle/il; here we stand; Antarctica; room 412"""


def resolve(string, aliases=None):
    return Resolver(aliases).resolve(pl.Series([string], dtype=pl.String)).row(0, named=True)


def items(table):
    return [item.strip() for line in table.strip().splitlines() for item in line.split("; ")]


CASES = [(kind, *item.split(" = ")) for kind, table in ACCEPTED.items() for item in items(table)]


@pytest.mark.parametrize(("kind", "string", "country"), CASES)
def test_accepted(kind, string, country):
    answer = resolve(string)
    assert (answer["country"], answer["status"], answer["candidates"][:1]) == (country, "accepted", [country])


@pytest.mark.parametrize("string", [*items(NO_PLACE), "", " ", None])
def test_ordinary_text_and_jokes_are_no_place(string):
    answer = resolve(string)
    assert (answer["status"], answer["country"], answer["candidates"], answer["city"]) == ("no_place", None, [], None)


@pytest.mark.parametrize(("string", "countries"), [("Georgia", "US GE"), ("Córdoba", "AR ES"), ("Punjab", "IN PK")])
def test_a_split_name_goes_to_review(string, countries):
    answer = resolve(string)
    assert answer["status"] == "review"
    assert set(answer["candidates"][:2]) == set(countries.split())


@pytest.mark.parametrize(
    ("string", "countries"),
    [
        ("London / Paris", "GB FR"),
        ("Spain & Portugal", "ES PT"),
        ("Mexico, USA", "MX US"),
        ("Tokyo ✈ New York", "JP US"),
        ("Austin, TX | Berlin", "US DE"),
        ("🇮🇹🇦🇷", "IT AR"),
        ("Canada Rivne", "CA UA"),
        ("India | UK", "IN GB"),
        ("Miami, London", "US GB"),
    ],
)
def test_two_countries_are_several(string, countries):
    answer = resolve(string)
    assert answer["status"] == "several"
    assert set(answer["candidates"]) == set(countries.split())
    assert answer["confidence"] <= 0.5


@pytest.mark.parametrize(
    ("string", "city"),
    [
        ("Brooklyn, NY", "New York City"),
        ("New York", "New York City"),
        ("Buffalo, New York", "Buffalo"),
        ("東京都渋谷区", "Tokyo"),
        ("Yokohama", "Yokohama"),
        ("Portland, Maine", "Portland"),
        ("São Paulo, Brasil", "São Paulo"),
        ("48.85,2.35", "Paris"),
        ("Texas", None),
        ("Kansas", None),
        ("Mexico", None),
        ("Oklahoma", None),
    ],
)
def test_city(string, city):
    assert resolve(string)["city"] == city


def test_no_country_name_is_accepted_as_another_country():
    answers = Resolver().resolve(pl.Series([NAMES[code] for code in CODES])).with_columns(code=pl.Series(CODES))
    accepted = answers.filter(status="accepted")
    assert accepted.filter(pl.col("country") != pl.col("code"))["code"].to_list() == []
    assert set(CODES) - set(accepted["code"]) <= {"AQ", "BJ", "CG", "GE", "JE"}  # a joke, or shared with a namesake


def test_every_territory_keeps_its_code_before_the_name_of_its_state():
    pairs = {CODES[at]: CODES[state] for at, state in enumerate(STATE) if state != NOWHERE}
    strings = pl.Series([f"{NAMES[code].split(',')[0]}, {NAMES[state]}" for code, state in pairs.items()])
    answers = Resolver().resolve(strings)
    assert answers.select("country", "status").rows() == [(code, "accepted") for code in pairs]


@pytest.mark.parametrize(
    "string",
    [
        "Café de Paris",
        "China Garden Restaurant",
        "The Roma Theater",
        "Joe's Cafe",
        "AB MA 노래 목록",
        "Austin's heart",
        "韓国ドラマと韓国料理がすき",
        "ジャズ、ソウル、ポップ",
        "シャーロット/アリス/エマ",
        "フェニックス、ドラゴン、オーロラ",
    ],
)
def test_what_is_only_named_after_a_place_is_not_accepted(string):
    assert resolve(string)["status"] in ("review", "no_place")


@pytest.mark.parametrize(
    ("doubtful", "sure"), [("PA", "Erie, PA"), ("CA", "Fresno, CA"), ("Oxford Quux", "Oxford, UK")]
)
def test_a_lone_code_or_a_name_in_a_phrase_is_less_sure_than_an_address(doubtful, sure):
    assert resolve(doubtful)["confidence"] <= 0.95 < resolve(sure)["confidence"]


def test_unknown_words_are_less_surely_no_place_than_known_ones():
    assert resolve("Planet Earth")["confidence"] > 0.95 > resolve("Qwzxuv")["confidence"]


def test_aliases_outrank_the_gazetteer():
    aliases = pl.DataFrame({"location": ["The Hive", "Paris", "🌵", "Georgia"], "country": ["NA", None, "MX", "GE"]})
    resolver = pickle.loads(pickle.dumps(Resolver(aliases)))  # as on its way to a worker process
    answers = resolver.resolve(pl.Series(["the  HIVE!", "paris", "🌵", "🌲", "Georgia", "Lyon", None]))
    assert answers.select("country", "status", "candidates", "city").rows() == [
        ("NA", "accepted", ["NA"], None),
        (None, "no_place", [], None),
        ("MX", "accepted", ["MX"], None),
        (None, "no_place", [], None),
        ("GE", "accepted", ["GE"], None),
        ("FR", "accepted", ["FR"], "Lyon"),
        (None, "no_place", [], None),
    ]


def test_an_empty_batch_has_the_usual_columns():
    usual = Resolver().resolve(pl.Series(["Oslo"])).schema
    assert Resolver().resolve(pl.Series([], dtype=pl.String)).schema == usual


@pytest.mark.parametrize("unit", ["1", ".", "1.", "🇧", "😀", "a ", "San Jose ", "ﷺ"])
def test_only_the_start_of_a_huge_string_is_read(unit):
    assert resolve("Oslo, Norway | " + unit * 300_000)["candidates"][0] == "NO"


PIECES = st.sampled_from([string for _, string, _ in CASES] + items(NO_PLACE) + ["new", "york", "road", "rua", "wish"])
STRINGS = st.none() | st.text(max_size=12) | st.lists(PIECES | st.sampled_from(" ,/\n-"), max_size=4).map("".join)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.lists(STRINGS, max_size=8))
def test_an_answer_does_not_depend_on_the_rest_of_the_batch(strings):
    together = Resolver().resolve(pl.Series(strings, dtype=pl.String))
    assert together.rows(named=True) == [resolve(string) for string in strings]
    assert together["confidence"].is_between(0, 1).all()
