import json
import shutil
from pathlib import Path

import polars as pl
import pytest

import geo
from extractors.core.errors import GeoError
from geo.files import account_batches, frame_batches, grouping, load_accounts, read_posts, read_table, write_table
from geo.files.layouts import layouts
from geo.files.posts import alt_places

FIXTURES = sorted(path for path in Path(__file__).with_name("fixtures").iterdir() if path.suffix != ".md")
POST = "https://www.instagram.com/p/{}/".format


def said_by(author, text):
    return {"author": author, "text": text}


INES = {
    "account": "demo_ines",
    "name": "Inês in Motion",
    "bio": "Pão e viagens\nPorto",
    "url": "https://ines.example.pt https://loja.example.pt",
    "platform_country": "PT",
    "followers": 5200,
    "posts": [
        {"text": "Bom dia", "time": "2026-02-10 08:30", "url": POST("A1"), "place": "Porto, Portugal"},
        {"text": "Fim de semana", "time": "2026-02-08 17:00", "place": "Braga, Portugal"},
        {"text": "Receita antiga", "time": "2021-05-01 10:00"},
    ],
}
DEFNE = {
    "account": "demo_defne",
    "name": "Defne",
    "posts": [
        {"text": "Günaydın", "time": "2026-01-03 07:00", "url": POST("B1"), "place": "İzmir, Turkey"}
        | {"comments": [said_by("demo_fan", "Çok güzel"), said_by("demo_defne", "Sağ ol")]},
        {"text": "Akşam", "time": "2026-01-05 19:00", "url": POST("B3")},
    ],
}
KAI = {
    "account": "demo_kai",
    "name": "Kai",
    "posts": [
        {"text": "Surf's up", "time": "2026-01-04 07:00", "url": POST("B2"), "place": "Byron Bay"}
        | {"comments": [{"text": "Good on ya"}]}
    ],
}
SHOPS = [
    {"account": "demo_tacos", "name": "Tacos Demo", "bio": "Los mejores tacos", "url": "https://tacos.example.mx"}
    | {"email": "hola@tacos.example.mx", "address": "Calle Falsa 12, Puebla, Mexico, 72000", "followers": 880}
    | {"posts": [{"text": "Hoy abrimos", "time": "2022-01-25 18:00", "place": "Puebla"}]},
    {"account": "demo_tea", "name": "Tea Demo", "bio": "Loose leaf", "followers": 41}
    | {"address": "1 Sample Street, Leeds, United Kingdom LS1 1AA"}
    | {"posts": [{"text": "New blend", "time": "2025-01-07 20:11"}]},
]
FIKA = {"account": "demo_fika", "name": "Fika Demo", "bio": "Kanelbullar varje dag", "followers": 2300} | {
    "url": "https://fika.example.se",
    "posts": [{"text": "Nybakat", "time": "2025-08-17 07:00", "url": POST("F1")}],
}
NORDIC = {"audience": [{"country": "NO", "share": 0.25}, {"country": "SE", "share": 0.75}], "audience_size": 200}
GDANSK = {"posts": [{"text": "Dzień dobry", "time": "2017-11-10 18:10", "url": POST("E1"), "place": "Gdańsk"}]}
MATEO = {"account": "demo_mateo", "name": "Mateo", "bio": "Mate y fútbol", "location": "Rosario", "followers": 69} | {
    "url": "https://mateo.example.ar"
}
ROSARIO = {"text": "Che @demo_other", "time": "2022-03-10 16:31", "place": "Rosario, Argentina", "country": "AR"} | {
    "lat": -32.95,
    "lon": -60.65,
    "url": "https://x.com/i/status/1",
}
PRAISE = {"comments": [said_by("demo_fan", "Bahut badhiya")]}

EXPECTED = {
    "apify_profiles": [INES, {"account": "demo_quiet", "followers": 3}],
    "apify_posts": [DEFNE, KAI],
    "brightdata_profiles": SHOPS,
    "brightdata_reels": [
        {
            "account": "demo_rohan",
            "followers": 7100,
            "posts": [
                {"text": "Chai in Pune", "time": "2025-03-01 05:00", "url": POST("C1")} | PRAISE,
                {"text": "Monsoon", "time": "2025-03-02 05:00", "url": POST("C2")} | PRAISE,
            ],
        }
    ],
    "brightdata_tiktok": [
        {"account": "demo_ndapewa", "name": "Ndapewa", "bio": "Dunes and dance", "url": "https://dance.example.na"}
        | {"platform_country": "NA", "followers": 19}
    ],
    "brightdata_x_posts": [
        {"account": "demo_aoife", "name": "Aoife", "bio": "Galway cyclist", "followers": 160}
        | {"posts": [{"text": "Grand soft day", "time": "2024-05-21 06:30"}]}
    ],
    "graph_business_discovery": [FIKA],
    "graph_follower_demographics": [{"account": "17840000000000501"} | NORDIC],
    "instagram_scraper": [{"account": "9401"} | GDANSK],
    "web_profile_info": [{"account": "demo_zofia", "name": "Zofia", "bio": "Morze", "followers": 77} | GDANSK],
    "instaloader": [
        {
            "account": "demo_lotte",
            "name": "Lotte",
            "bio": "Fietsen en koffie",
            "url": "https://lotte.example.nl https://winkel.example.nl",
            "phone": "+31 20 555 0100",
            "address": "Utrecht, Netherlands, 3511",
            "followers": 640,
            "posts": [
                {"text": "Goedemorgen", "time": "2025-06-01 09:00", "url": POST("D1")}
                | {"place": "Utrecht", "lat": 52.09, "lon": 5.12}
                | {"comments": [said_by("demo_fan", "Wat mooi"), said_by("demo_lotte", "Dank je")]},
                {"text": "Op pad", "time": "2025-06-02 09:00", "url": POST("D2")}
                | {"place": "Gouda", "lat": 52.01, "lon": 4.71},
            ],
        }
    ],
    "phantombuster_posts": [
        {
            "account": "demo_velo",
            "posts": [
                {"text": "Nouvelle roue", "time": "2025-04-02 09:00", "url": POST("G1"), "place": "Nantes, France"}
            ],
        }
    ],
    "phantombuster_profiles": [
        {"account": "demo_velo", "name": "Vélo Démo", "bio": "Atelier vélo", "url": "https://velo.example.fr"}
        | {"phone": "+33 1 99 00 12 34", "email": "salut@velo.example.fr", "followers": 310}
        | {"address": "2 rue Inventée, 44000, Nantes, FR"}
    ],
    "post_rows": [
        {
            "account": "demo_sari",
            "posts": [
                {"text": "Selamat pagi", "time": "2025-03-02 07:00", "place": "Bandung"},
                {"text": "Makan siang", "time": "2025-03-25 12:00", "place": "Bogor"},
            ],
        },
        {"account": "demo_joon", "posts": [{"text": "안녕", "time": "2025-03-04 09:00"}]},
    ],
    "typed_sheet": [
        {"account": "007", "name": "Zoë", "bio": "Kuchen, Kaffee\nund Köln", "url": "zoe.example.de"}
        | {"followers": 12500, "posts": [{"place": "Köln"}, {"place": "Paris, France"}], "country": "DE"}
        | {"audience": [{"country": "DE", "share": 0.605}, {"country": "AT", "share": 0.1}]},
        {"account": "NA", "name": "Sam", "followers": 1200, "country": "GB"},
    ],
    "x_v1_tweets": [
        {"account": "demo_wanjiru", "name": "Wanjiru", "bio": "Runner", "url": "https://run.example.ke"}
        | {"location": "Nairobi", "followers": 450}
        | {
            "posts": [
                {"text": "Tea & mandazi", "time": "2020-12-10 20:53", "place": "Nairobi, Kenya", "country": "KE"}
                | {"lat": -1.29, "lon": 36.82}
            ]
        }
    ],
    "x_v2_flat": [MATEO | {"posts": [ROSARIO]}],
    "x_v2_pages": [MATEO | {"posts": [ROSARIO]}],
    "x_v2_users": [MATEO],
}


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.name)
def test_each_layout_gives_its_accounts(path, read):
    assert read(path, strict=True) == EXPECTED[path.stem]


@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.name)
def test_what_read_accounts_returns_is_taken_back_unchanged(path):
    assert pl.concat(frame_batches(geo.read_accounts(path))).equals(load_accounts(path, say=str))


def test_every_layout_has_a_fixture_and_every_fixture_a_command_in_the_docs(read, said, tmp_path):
    write_table(load_accounts(FIXTURES[0], say=str), tmp_path / "ours.csv")
    read([*FIXTURES, tmp_path / "ours.csv"])
    assert [layout.name for layout in layouts() if not any(f": {layout.name}" in line for line in said)] == []
    docs = (Path(__file__).parents[3] / "docs" / "inputs.md").read_text(encoding="utf-8")
    assert [path.name for path in FIXTURES if f"geo predict {path.name}" not in docs] == []


@pytest.mark.parametrize(
    "name", ["apify_profiles.csv", "apify_posts.json", "brightdata_profiles.csv", "x_v1_tweets.json"]
)
@pytest.mark.parametrize("extension", ["xlsx", "csv", "parquet", "jsonl"])
def test_an_export_saved_in_another_format_reads_the_same(name, extension, fixtures, read, tmp_path):
    write_table(read_table(fixtures / name), tmp_path / f"copy.{extension}")
    assert read(tmp_path / f"copy.{extension}", strict=True) == read(fixtures / name)


def test_it_says_what_it_recognised_used_and_ignored(fixtures, read, said):
    read(fixtures / "phantombuster_posts.csv")
    assert said[0].endswith(
        "PhantomBuster Instagram posts; used postUrl, username, description, pubDate, location, likeCount; "
        "ignored query, timestamp"
    )


def test_an_exports_country_is_truth_only_if_the_user_or_our_labeller_says_so(fixtures, read, tmp_path):
    export = fixtures / "brightdata_profiles.csv"
    assert "country" not in read(export)[0]
    assert read(export, columns={"country": "country"})[0]["country"] == "US"
    write_table(
        read_table(export).with_columns(country=pl.lit("NA"), label_status=pl.lit("accepted")), tmp_path / "l.csv"
    )
    assert read(tmp_path / "l.csv")[0]["country"] == "NA"


def test_a_typed_sheet_is_not_taken_for_an_export(save, read):
    sheet = save("Account,Biography,Avg Engagement,Followers Count,Location,Country\na,Hi,3%,5,Oslo,NO\n")
    assert read(sheet) == [{"account": "a", "bio": "Hi", "followers": 5, "location": "Oslo", "country": "NO"}]


def test_on_a_tweets_row_the_location_is_the_profiles(save, read):
    (account,) = read(save("screen_name,location,text,created_at\na,Oslo,Hei,2024-01-01\nA,,RT @b: Hola,2024-01-02\n"))
    assert account == {"account": "a", "location": "Oslo", "posts": [{"text": "Hei", "time": "2024-01-01 00:00"}]}


def test_files_of_one_account_are_joined(fixtures, read):
    assert read(fixtures / "graph_*.json") == [FIKA | NORDIC]


def test_insights_without_followers_are_refused(save, read):
    insights = save(json.dumps({"data": [{"name": "reach", "period": "day", "total_value": {"value": 5}}]}), "i.json")
    with pytest.raises(GeoError, match=r"hold no accounts.*follower_demographics"):
        read(insights)


def test_a_damaged_file_in_an_instaloader_folder_costs_that_file(fixtures, read, said, tmp_path):
    folder = shutil.copytree(fixtures / "instaloader", tmp_path / "saved")
    post = next(folder.rglob("*.xz"))
    post.write_bytes(post.read_bytes()[:60])
    assert [post["text"] for post in read(folder)[0]["posts"]] == ["Goedemorgen"]
    assert post.name in said[-1]


def test_rounded_ids_do_not_pool_different_owners(save, read):
    rows = "ownerId,ownerUsername,caption\n1.78414E+16,a,one\n1.78414E+16,b,two\n1.78414E+16,a,three\n"
    assert [(row["account"], len(row["posts"])) for row in read(save(rows))] == [("a", 2), ("b", 1)]


def test_grouping_on_disk_gives_the_same_accounts(save, monkeypatch):
    rows = "".join(f"u{number * 7919 % 3001},post {number},2024-01-01\n" for number in range(20_000))
    path = save("account,text,time\n" + rows)
    in_memory = load_accounts(path, say=str)
    monkeypatch.setattr(grouping, "HELD_BYTES", 1000)
    assert pl.concat(account_batches(path, say=str)).equals(in_memory)
    assert (len(in_memory), in_memory["posts"].list.len().sum()) == (3001, 20_000)
    assert in_memory["account"].to_list() == [f"u{number * 7919 % 3001}" for number in range(3001)]


def test_posts_with_their_reactions(fixtures):
    posts = read_posts([fixtures / "apify_profiles.csv", fixtures / "instaloader"], say=str)
    assert posts.columns == ["account", "followers", "text", "time", "url", "likes", "comments", "type"]
    assert posts.select("account", "followers", "likes", "comments", "type").rows() == [
        ("demo_ines", 5200, 40, 2, "image"),
        ("demo_ines", 5200, None, 0, "carousel"),
        ("demo_ines", 5200, 7, 1, "video"),
        ("demo_lotte", 640, 21, 2, "image"),
        ("demo_lotte", 640, 8, None, "video"),
    ]


@pytest.mark.parametrize(
    ("alt", "author", "place"),
    [
        ("Photo by Ana in St. Louis, Missouri with @bo, and @cy.", "Ana", "St. Louis, Missouri"),
        ("Photo by Ana at Café Demo. May be an image of coffee.", None, "Café Demo"),
        ("Photo shared by Ana on May 02, 2024 in Lima tagging @bo.", None, "Lima"),
        ("Photo taken in Kyoto, Japan.", None, "Kyoto, Japan"),
        ("Photo by Made in Italy on May 02, 2024.", None, None),
        ("Photo by Made in Italy with @bo.", "Made in Italy", None),
        ("Photo by Ana on May 02, 2024. May be an image of text that says 'Lost in Paris'.", "Ana", None),
        ("A dog in Berlin", "Ana", None),
    ],
)
def test_places_in_alt_text(alt, author, place):
    assert alt_places(pl.Series([alt]), pl.Series([author], dtype=pl.String)).to_list() == [place]
