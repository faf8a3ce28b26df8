import gzip
import json

import polars as pl
import pytest
import xlsxwriter

from extractors.core.errors import GeoError
from geo.files.limits import FREE_UNPACKED, MAX_COLUMNS, MAX_POSTS, MAX_ROW_SIZE, MEGABYTE

TOO_MUCH = MAX_ROW_SIZE + 4 * MEGABYTE
PAST_A_LIMIT = {
    "line": (lambda: "bio\n" + "x" * TOO_MUCH, "longer than the limit"),
    "quoted cell": (lambda: 'bio\n"' + ("x" * 1023 + "\n") * (TOO_MUCH // 1024), "never closed"),
    "record": (lambda: json.dumps([{"bio": "x" * TOO_MUCH}]), "longer than the limit"),
    "nesting": (lambda: '[{"bio": ' + "[" * 100_000, "nested deeper"),
    "nesting in a line": (lambda: '{"bio": "a"}\n{"bio": ' + "[" * 100_000, "nested deeper"),
    "columns": (lambda: "bio" + ",x" * MAX_COLUMNS + "\na\n", "columns are more than the limit"),
    "bomb": (lambda: gzip.compress(b"bio\n" + b"a\n" * (FREE_UNPACKED // 2 + MEGABYTE), 6), "unpacks to more"),
}


@pytest.mark.parametrize("kind", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(kind, save, read):
    content, message = PAST_A_LIMIT[kind]
    with pytest.raises(GeoError, match=message):
        read(save(content(), "accounts"))


def test_a_parquet_row_past_the_limit_is_refused(tmp_path, read):
    pl.DataFrame({"posts": [["a"], ["x" * TOO_MUCH]]}).write_parquet(tmp_path / "a.parquet")
    with pytest.raises(GeoError, match="row 2 is longer"):
        read(tmp_path / "a.parquet")


def test_a_sheet_with_a_cell_in_the_far_corner_is_refused(tmp_path, read):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "bio")
        sheet.write("XFD1048576", "x")
    with pytest.raises(GeoError, match="limit"):
        read(tmp_path / "a.xlsx")


def test_over_the_limit_the_newest_posts_stay(save, read):
    posts = [{"text": "undated"}] + [{"text": f"p{age}", "time": 1.7e9 - age} for age in range(MAX_POSTS + 5, 0, -1)]
    many, few = read(save(json.dumps([{"posts": posts}, {"posts": posts[:2]}]), "a.json"))
    assert [post["text"] for post in many["posts"]] == [f"p{age}" for age in range(MAX_POSTS, 0, -1)]
    assert len(few["posts"]) == 2


@pytest.mark.parametrize("character", ["1", ".", "🙂", "[", "'"])
def test_a_megabyte_of_one_character_in_any_cell_leaves_the_account(character, save, read):
    flood = character * (MEGABYTE // len(character.encode()))
    post = dict.fromkeys(("text", "time", "lat", "country", "alt", "comments"), flood)
    fields = dict.fromkeys(("bio", "url", "followers", "audience", "geotags", "captions", "country"), flood)
    first, second = read(save(json.dumps([fields | {"posts": [post]}, {"posts": flood}], ensure_ascii=False), "a.json"))
    assert first["bio"] == first["posts"][0]["text"] == flood
    assert second == {"account": "2"}
