import bz2
import gzip
import io
import json
import lzma
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import geo
from extractors.core.columns import ACCOUNT
from extractors.core.errors import GeoError
from geo.files import ReadOptions, account_batches, count_accounts, frame_batches, read_table, table_batches

CLEAN = 'account,name,bio,followers,country\n007,Zoë Müller,"Café in München\nund Köln",1200,NA\nNA,Bo,,5,GB\n'
ACCOUNTS = [
    {"account": "007", "name": "Zoë Müller", "bio": "Café in München\nund Köln", "followers": 1200, "country": "NA"},
    {"account": "NA", "name": "Bo", "followers": 5, "country": "GB"},
]
AS_SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "titles": "Creators; spring list\nExported,2024-01-01\n\n" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "empty rows": CLEAN.replace("NA\nNA", "NA\n,,,,\n  \n\nNA") + ",,,,\n",
    "empty columns": CLEAN.replace("account", ",account").replace("007", ",007").replace("\nNA,", "\n,NA,"),
    "synonyms": CLEAN.replace("account,name,bio,followers", " Username ,FULL NAME,Biography,Follower Count"),
    "sheet names": CLEAN.replace("account,name,bio", "Instagram Handle,Influencer Name,Bio."),
    "null": CLEAN.replace("Bo,,", "Bo,null,"),
    "typed values": CLEAN.replace("1200", '"1,200"').replace("GB", "United Kingdom").replace(",5,", ",5.0,"),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")},
    **{module.__name__: module.compress(CLEAN.encode()) for module in (gzip, bz2, lzma)},
    "json": json.dumps(ACCOUNTS, indent=2),
    "json lines": "\n".join(map(json.dumps, ACCOUNTS)),
    "json wrapped": json.dumps({"count": 2, "accounts": ACCOUNTS}),
    "json by column": pd.DataFrame(ACCOUNTS).to_json(),
    "json of lists": json.dumps(pl.DataFrame(ACCOUNTS).to_dict(as_series=False)),
    "json utf-16": json.dumps(ACCOUNTS, ensure_ascii=False).encode("utf-16"),
    "json documents": "\n".join(json.dumps(account, indent=1) for account in ACCOUNTS),
    "parquet": (lambda buffer: pl.DataFrame(ACCOUNTS).write_parquet(buffer) or buffer.getvalue())(io.BytesIO()),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_saved_reads_like_the_clean_one_from_a_path_or_a_pipe(form, save, read, monkeypatch):
    path = save(AS_SAVED[form], "accounts")
    assert read(path, strict=True) == ACCOUNTS
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    assert read("-", strict=True) == ACCOUNTS


@pytest.mark.parametrize(
    ("bio", "encoding"),
    [("São Paulo", "cp1252"), ("Живу в Москве", "cp1251"), ("Kraków, Łódź", "cp1250"), ("Malmö", "utf-8")],
)
def test_a_code_page_is_read_and_named(bio, encoding, save, read, said):
    assert read(save(f"account;bio\nb;{bio}\n".encode(encoding)))[0]["bio"] == bio
    assert (f"read as {encoding}" in said[0]) == (encoding != "utf-8")


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_a_column_name_may_hold_the_other_delimiters(delimiter, save, read):
    name = "IG | TikTok; city, region, country".replace(delimiter, "")
    text = delimiter.join(["account", name, "bio\na", "x", "Kuchen\n"])
    assert read(save(text), strict=True) == [{"account": "a", "bio": "Kuchen"}]


def test_after_a_megabyte_of_ascii_an_accent_is_utf8_or_a_reported_fault(save, read, said):
    text = "account;bio\n" + f"a;{'plain words ' * 100}\n" * 1000 + "b;Malmö\n"
    assert read(save(text), strict=True)[-1]["bio"] == "Malmö"
    assert read(save(text.encode("cp1252")))[-1]["bio"] == "Malm\ufffd"
    assert "row 1001, column bio" in said[-1]


def test_a_workbook_with_a_cover_sheet_a_title_and_typed_cells(tmp_path, read):
    book = openpyxl.Workbook()
    book.active.append(["Prepared for", "the spring campaign"])
    sheet = book.create_sheet()
    for row in (["Creators"], [], [None, "Username", "Bio", "Phone", "Followers"], [None, 12, "Hi", 4930123456, 7.0]):
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    assert read(tmp_path / "book.xlsx") == [{"account": "12", "bio": "Hi", "phone": "4930123456", "followers": 7}]


def test_long_ids_stay_exact(save, read):
    records = '{"id": 1234567890123456789, "bio": "a"}\n{"id": 123456789012345678901234, "bio": "b"}\n'
    assert [row["account"] for row in read(save(records, "a.jsonl"))] == [
        "1234567890123456789",
        "123456789012345678901234",
    ]


def test_one_column_keeps_its_commas(save, read):
    assert read(save("location\nParis, France\nOslo\n"), strict=True) == [
        {"account": "1", "location": "Paris, France"},
        {"account": "2", "location": "Oslo"},
    ]


def test_row_numbers_run_on_across_batches_and_files(save):
    path = save("bio\n" + "hello\n" * 9000)
    batches = list(account_batches([path, path], say=str))
    assert all(batch.schema == ACCOUNT and len(batch) <= 8000 for batch in batches)
    assert pl.concat(batches)["account"].to_list() == [str(number) for number in range(1, 18_001)]


def test_a_bio_of_many_lines_may_straddle_two_chunks(save):
    bio = "line\n" * 400 + "end"
    table = read_table(save("account,bio\n" + f'a,"{bio}"\n' * 3000), strict=True)
    assert table["bio"].to_list() == [bio] * 3000


def test_a_key_that_only_a_late_record_has(save, read):
    path = save('{"account": "a"}\n' * 9000 + '{"account": "b", "Bio": "Hi", "twitter": "@b"}\n', "a.jsonl")
    assert read(path, keep=["twitter"])[-1] == {"account": "b", "bio": "Hi", "keep:twitter": "@b"}
    assert {tuple(batch.columns) for batch in table_batches(path)} == {("account", "Bio", "twitter")}


def test_globs_and_folders(save, read, tmp_path):
    save("account,bio\nb,x\n", "2.csv")
    save('{"account": "a", "bio": "x", "extra": 1}', "1 [copy].json")
    assert [row["account"] for row in read([tmp_path / "*.csv", tmp_path / "1 [copy].json", tmp_path])] == list("baab")
    assert read_table(tmp_path).rows() == [("a", "x", "1"), ("b", "x", None)]


def test_mapped_and_kept_columns(save, read):
    path = save("Handle,About Me,Country,Twitter\na,Hi,Oslo,@a\n")
    options = {"columns": {"bio": "about_me", "location": "country"}, "keep": ["twitter", "country"]}
    assert read(path, **options) == [
        {"account": "a", "bio": "Hi", "location": "Oslo", "keep:twitter": "@a", "keep:country": "Oslo"}
    ]


def test_mapped_post_columns_make_a_row_a_post(save, read):
    accounts = read(save("who,said\na,one\nb,two\na,three\n"), columns={"account": "who", "post.text": "said"})
    assert accounts[0] == {"account": "a", "posts": [{"text": "one"}, {"text": "three"}]}


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("id,colour\n1,red\n", {}, "no usable column.*id, colour"),
        ("account,about_me,country\n1,Hi,DE\n", {}, "no usable column.*account, about_me, country"),
        ("account\na\n", {}, "no usable column"),
        ("account,bio\na,b\n", {"keep": ["twitter"]}, "--keep names 'twitter'.*account, bio"),
        ("account,bio\na,b\n", {"columns": {"name": "nom"}}, "--column names 'nom'"),
        ("account,bio\na,b\n", {"columns": {"colour": "bio"}}, "no field 'colour'"),
        ("", {}, "empty"),
        ('[{"bio": "a"},\n{"bio": }]', {}, "line 2 is not valid JSON"),
        ('[{"bio": "a"},', {}, "cut short"),
        (gzip.compress(CLEAN.encode())[:-20], {}, "damaged or cut short"),
        (b"PAR1 and nothing more", {}, "not a readable Parquet file"),
        (b"PK\x03\x04 and nothing more", {}, "not a readable workbook"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {}, "not a CSV"),
    ],
)
def test_what_cannot_be_read_is_an_error_that_names_the_cause(content, options, message, save, read):
    with pytest.raises(GeoError, match=message):
        read(save(content, "accounts"), **options)


def test_a_bare_list_is_read_when_asked_for(save, read):
    assert read(save("account\na\n"), allow_bare=True) == [{"account": "a"}]


def test_a_malformed_cell_costs_that_cell(save, read, said):
    path = save('account,bio,followers,posts,country\na,x,1,12,\na,y,lots,,\nb,z,3,"[{""text"": ",Narnia\n')
    assert read(path) == [
        {"account": "a", "bio": "x", "followers": 1},
        {"account": "a", "bio": "y"},
        {"account": "b", "bio": "z", "followers": 3},
    ]
    assert "3 malformed cells" in said[-1]
    assert "row 3, column posts" in said[-1]
    with pytest.raises(GeoError, match="row 2, column followers: 'lots' is not a count"):
        read(path, strict=True)


def test_a_stray_quotation_mark_swallows_no_row(save, read, said):
    rows = read(save('account,bio\na,"Carpe diem\nb,plain\nc,"quoted, well"\nd,"Live" life\ne,"open\nf,last\n'))
    assert [row["bio"] for row in rows] == ['"Carpe diem', "plain", "quoted, well", "Live life", '"open', "last"]
    assert "row 1: " in said[-1]


def test_a_broken_line_of_json_keeps_its_place(save, read, said):
    lines = '{"bio": "a"}\n{"bio": \n{"bio": "cut \\ud83d", "followers": NaN}\n{"bio": {"en": "c"}, "name": "D"}\n'
    assert read(save(lines, "a.jsonl")) == [
        {"account": "1", "bio": "a"},
        {"account": "2"},
        {"account": "3", "bio": "cut \ufffd"},
        {"account": "4", "name": "D"},
    ]
    assert "3 malformed cells" in said[-1]


def test_a_bad_value_in_a_post_costs_that_value(save, read):
    posts = [{"text": "a", "time": "soon", "lat": "48,1", "lon": 999, "comments": 3}, "b", None]
    assert read(save(json.dumps([{"posts": posts}]), "a.json"))[0]["posts"] == [
        {"text": "a", "lat": 48.1},
        {"text": "b"},
    ]


def test_posts_as_pandas_saves_them(read, tmp_path):
    pd.DataFrame({"posts": [[{"text": "it's", "lat": None}]]}).to_csv(tmp_path / "a.csv")
    assert read(tmp_path / "a.csv", strict=True)[0]["posts"] == [{"text": "it's"}]


def test_the_whole_file_settles_the_order_of_day_and_month(save, read, said):
    undecided = "account,text,time\n" + "a,x,01/02/2024\n" + "b,x,2024-01-01\n" * 9000
    assert read(save(undecided + "c,x,01/13/2024\n"))[0]["posts"][0]["time"] == "2024-01-02 00:00"
    assert read(save(undecided))[0]["posts"] == [{"text": "x"}]
    assert "day or the month first" in said[-1]


def test_frames_keep_a_row_for_each_row():
    frame = pd.DataFrame(
        {
            "account": [7.0, np.nan, 7.0],
            "text": ["a", None, "b"],
            "date": pd.to_datetime(["2024-01-01 10:00", None, "2024-01-02 10:00"]),
            "followers": pd.array([1, None, 3], dtype="Int64"),
            "country": pd.Categorical(["NA", None, "de"]),
        },
        index=[5, 5, 2],
    )
    for given in (frame, frame.convert_dtypes(dtype_backend="pyarrow"), pl.from_pandas(frame)):
        (batch,) = frame_batches(given, ReadOptions(strict=True))
        assert batch.schema == ACCOUNT
        assert batch.select("account", "followers", "country", pl.col("posts").list.len()).rows() == [
            ("7", 1, "NA", 1),
            ("2", None, None, None),
            ("7", 3, "DE", 1),
        ]


def test_kept_columns_in_pandas_do_not_change_the_accounts(fixtures):
    path = fixtures / "brightdata_profiles.json"
    frame = geo.read_accounts(path, keep=["fbid", "external_url", "country"])
    assert frame["input_country"][0] == "US"
    assert pl.concat(frame_batches(frame)).equals(pl.concat(account_batches(path, say=str)))


def test_counting_accounts(save, fixtures, tmp_path):
    pl.DataFrame(ACCOUNTS).write_parquet(tmp_path / "a.parquet")
    assert count_accounts([tmp_path / "a.parquet", save(CLEAN)]) == 4
    assert count_accounts(save('{"bio": "%s"}\n' % ("x" * 500) * 10_000, "a.jsonl")) == pytest.approx(10_000, rel=0.01)
    assert count_accounts("-") is count_accounts(fixtures / "apify_posts.json") is None


def test_a_small_file_loads_nothing_heavy(save):
    script = "import sys, geo.files; geo.files.load_accounts(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script, save(CLEAN)], capture_output=True, text=True, check=True)
    assert not {"pandas", "pyarrow", "extractors.places"} & set(loaded.stdout.split())


def test_a_state_goes_with_its_town_and_never_alone(save, read):
    accounts = read(save("City,State\nLondon,Ontario\nLeeds,\n,DE\n"))
    assert [account.get("location") for account in accounts] == ["London, Ontario", "Leeds", None]


def test_accounts_saved_by_pandas_keep_their_posts(fixtures, tmp_path, read):
    geo.read_accounts(fixtures / "apify_posts.json").to_csv(tmp_path / "saved.csv")
    assert read(tmp_path / "saved.csv", strict=True) == read(fixtures / "apify_posts.json")


def test_a_pandas_cell_may_hold_timestamps_and_nan_but_no_other_call(save, read, said):
    posts = [[{"text": "a", "lat": np.nan, "time": pd.Timestamp("2024-01-31 09:00+01:00")}], "[{'text': str(1)}]"]
    first, second = read(save(pd.DataFrame({"posts": posts}).to_csv(index=False)))
    assert first["posts"] == [{"text": "a", "time": "2024-01-31 08:00"}]
    assert "posts" not in second
    assert "1 malformed cell" in said[-1]
