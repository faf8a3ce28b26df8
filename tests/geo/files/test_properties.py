import copy
import json
from contextlib import suppress
from pathlib import Path

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from extractors.core.columns import ACCOUNT
from extractors.core.errors import GeoError
from geo.files import frame_batches, load_accounts, read_posts, read_table, write_table

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)

FIXTURES = Path(__file__).with_name("fixtures")
TRICKY = ["", "null", "NA", "1,234", "0.5", "2024-03-15", "15/03/2024", "US:1; DE:2", "[", '{"a": 1}', '[{"text": 1}]']
texts = st.sampled_from(TRICKY) | st.text(max_size=8) | st.text("\"',;\t\r\n =@-_x0D\\", max_size=8)
keys = st.sampled_from(["text", "time", "lat", "country", "comments", "author", "place", "name", "share", "US", "0"])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3),
    max_leaves=6,
)
fields = st.sampled_from([*ACCOUNT.names()[1:], "captions", "geotags", "Website", "biography"])
records = st.lists(st.dictionaries(fields, values, max_size=6), min_size=1, max_size=4)


@seeded
@given(records=records)
def test_no_row_is_lost_and_none_depends_on_its_neighbours(records, save):
    lines = [json.dumps({"account": f"a{number}", "bio": None} | record) for number, record in enumerate(records)]
    together = load_accounts(save("\n".join(lines), "a.jsonl"), say=str)
    assert together.schema == ACCOUNT
    assert together.equals(pl.concat([load_accounts(save(line, "a.jsonl"), say=str) for line in lines]))
    assert together.equals(pl.concat(frame_batches(together)))


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx", "json", "parquet"])
@seeded
@given(cells=st.lists(texts.map(lambda text: text.lstrip(" ")).filter(bool), min_size=1, max_size=6))
def test_any_text_survives_being_written(extension, cells, tmp_path):
    table = pl.DataFrame({"account": "a", "bio": cells})
    write_table(table, tmp_path / f"out.{extension}")
    assert read_table(tmp_path / f"out.{extension}", strict=True).rows() == table.rows()


def _places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key
        yield from _places(item)


def _documents(path):
    text = path.read_text(encoding="utf-8")
    return [json.loads(line) for line in text.splitlines()] if path.suffix == ".jsonl" else json.loads(text)


@settings(seeded, max_examples=150)
@given(
    document=st.sampled_from([_documents(path) for path in sorted(FIXTURES.rglob("*.json*")) if path.suffix != ".xz"]),
    data=st.data(),
)
def test_an_export_with_any_value_anywhere_is_read_or_refused_clearly(document, data, save):
    document = copy.deepcopy(document)
    for container, key in data.draw(st.lists(st.sampled_from(list(_places(document))), min_size=1, max_size=3)):
        container[key] = data.draw(values)
    with suppress(GeoError):
        path = save(json.dumps(document), "a.json")
        accounts = load_accounts(path, say=str)
        assert (accounts.schema, accounts["account"].null_count()) == (ACCOUNT, 0)
        assert set(read_posts(path, say=str)["account"]) <= set(accounts["account"])


@settings(seeded, max_examples=150)
@given(
    path=st.sampled_from(sorted(FIXTURES.glob("*.*"))),
    at=st.integers(0, 900),
    cut=st.integers(0, 40),
    noise=st.binary(max_size=4) | texts.map(str.encode),
)
def test_a_damaged_file_is_read_or_refused_clearly(path, at, cut, noise, save):
    content = path.read_bytes()
    with suppress(GeoError):
        assert load_accounts(save(content[:at] + noise + content[at + cut :], path.name), say=str).schema == ACCOUNT
