"""All profiles here are invented."""

import json
import pickle

import polars as pl
import pytest
from click.testing import CliRunner

from geo.cli import main
from geo.files import read_table
from geo.labels.labeller import Labeller

ADDED = ["country", "label_status", "label_confidence", "label_source"]


def test_every_row_and_column_is_kept_and_nothing_else_written(label, folder):
    rows = label('id,Location,note\n007,"Windhoek, Namibia",NA\n007,N/A,\n8,,x\n9,Berlin / Tokyo,\n10,Georgia,\n')
    assert list(rows[0]) == ["id", "Location", "note", *ADDED]
    assert [list(row.values())[:5] for row in rows] == [
        ["007", "Windhoek, Namibia", "NA", "NA", "accepted"],
        ["007", "N/A", "", "", "no_place"],
        ["8", "", "x", "", "no_place"],
        ["9", "Berlin / Tokyo", "", "", "several"],
        ["10", "Georgia", "", "", "review"],
    ]
    assert [path.name for path in folder.iterdir()] == ["in.csv"]


@pytest.mark.parametrize("extension", ["csv", "xlsx", "jsonl", "parquet"])
def test_namibia_survives_every_format(extension, label):
    label("location\nWindhoek\n", "-o", f"out.{extension}")
    assert read_table(f"out.{extension}")["country"].to_list() == ["NA"]


def test_the_inputs_own_country_is_kept(label, run):
    (row,) = label("location,Country,input_country\nTokyo,Peru,Chile\n")
    assert (row["country"], row["input_input_Country"], row["input_country"]) == ("JP", "Peru", "Chile")
    assert "'Country' is kept as 'input_input_Country'" in run("label-twitter", "in.csv").stderr


def test_a_table_without_rows_keeps_its_header(label, run):
    label("account,location\n")
    assert run("label-twitter", "in.csv").stdout.strip().split(",") == ["account", "location", *ADDED]


def test_the_location_column_can_be_named(label, run):
    assert label("account,where\na,Tokyo\n", "--column", "location=where")[0]["country"] == "JP"
    assert "in.csv has no column 'location', only account, where" in run("label-twitter", "in.csv").stderr


def user(name, location):
    return {
        "id": name,
        "id_str": name,
        "username": name,
        "screen_name": name,
        "description": "hi",
        "location": location,
    }


@pytest.mark.parametrize(
    "records",
    [
        [
            {"id_str": "1", "text": text, "created_at": "Mon Jan 06 10:00:00 +0000 2020", "user": user(name, place)}
            for name, place, text in [("demo_a", "Tokyo", "one"), ("demo_a", "Tokyo", "two"), ("demo_b", "Lima", "3")]
        ],
        [{"data": [user("demo_a", "Tokyo"), user("demo_b", "Lima")], "__twarc": {}}],
        [
            {
                "data": [{"id": "1", "author_id": name, "text": "hi"} for name in ("demo_a", "demo_b")],
                "includes": {"users": [user("demo_a", "Tokyo"), user("demo_b", "Lima")]},
            }
        ],
    ],
    ids=["v1 tweets", "v2 users", "v2 pages"],
)
def test_a_nested_export_gives_a_row_per_account(records, label):
    rows = label("\n".join(map(json.dumps, records)), name="in.jsonl")
    assert [(row["account"], row["bio"], row["country"]) for row in rows] == [
        ("demo_a", "hi", "JP"),
        ("demo_b", "hi", "PE"),
    ]


def test_aliases(label, folder):
    (folder / "aliases.csv").write_text("Location,Country\nThe Dunes,NA\nTokyo,none\nLima,\nZorbleton,germany\n")
    rows = label("location\nthe dunes\nTokyo\nLima\nZorbleton\n", "--aliases", "aliases.csv")
    assert [(row["country"], row["label_source"]) for row in rows] == [(code, "alias") for code in ("NA", "", "", "DE")]


@pytest.mark.parametrize(
    ("aliases", "options", "cause"),
    [
        ("location,country\nA town,DE\nB town,Narnia\n", [], "aliases.csv, row 2, column 'country': 'Narnia'"),
        ("location,country\nA town,DE\nA TOWN,FR\n", [], "'A TOWN' is listed twice"),
        ("A town,DE\n", [], "aliases.csv has no column 'location'"),
        ("location,country\n", ["-o", "aliases.csv"], "also an input"),
        ("location,country\n", ["--ask", "all"], "needs a service"),
        ("location,country\n", ["--column", "location=x"], "no column 'x'"),
    ],
)
def test_mistakes_are_named(aliases, options, cause, run, folder):
    (folder / "in.csv").write_text("location\nTokyo\n")
    (folder / "aliases.csv").write_text(aliases)
    result = run("label-twitter", "in.csv", "--aliases", "aliases.csv", *options)
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr


def test_workers_and_a_pickled_labeller_give_the_same_rows(run):
    places = pl.Series(["Tokyo", "Georgia", None, "Lima, Peru", "Zorbleton", "in my head"])
    table = pl.DataFrame({"location": places.sample(50_000, with_replacement=True, seed=1)}).with_row_index()
    table.write_parquet("in.parquet")
    run("label-twitter", "in.parquet", "-o", "out.parquet", "--jobs", "2")
    assert pl.read_parquet("out.parquet").equals(pickle.loads(pickle.dumps(Labeller()))(table))


@pytest.mark.parametrize("content", ["location\nTokyo\n", json.dumps({"data": [user("demo_a", "Tokyo")], "meta": {}})])
def test_standard_input(content):
    assert ",JP,accepted," in CliRunner().invoke(main, ["label-twitter", "-"], input=content).stdout
