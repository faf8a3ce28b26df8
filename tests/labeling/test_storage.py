import sqlite3
from contextlib import closing

import pytest

from extractors.core.errors import GeoError
from labeling.answers import AnswerCache
from labeling.decisions import Decisions
from labeling.storage import store_folder


def test_reading_makes_no_file(tmp_path):
    assert Decisions(tmp_path / "store").read() == {}
    assert AnswerCache(tmp_path / "store").latest_answers("georgia") == {}
    assert not list(tmp_path.iterdir())


def test_decisions_are_kept_changed_and_withdrawn(tmp_path):
    Decisions(tmp_path).save({"georgia": "US", "windhoek": "NA", "'; drop table entries; --": "no_place"})
    Decisions(tmp_path).save({"georgia": "GE", "'; drop table entries; --": None})
    assert Decisions(tmp_path).read() == {"georgia": "GE", "windhoek": "NA"}


@pytest.mark.parametrize(
    ("name", "read"), [("decisions.sqlite", lambda store: Decisions(store).read()), ("answers.sqlite", AnswerCache)]
)
def test_an_unknown_version_or_a_broken_file_is_refused_and_left_alone(name, read, tmp_path):
    with closing(sqlite3.connect(tmp_path / name)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(GeoError, match=f"{name} has format version 99"):
        read(tmp_path)
    (tmp_path / name).write_text("not a database")
    with pytest.raises(GeoError, match=f"cannot use .*{name}"):
        read(tmp_path)
    assert (tmp_path / name).read_text() == "not a database"


def test_the_store_is_chosen_then_set_then_the_users(tmp_path, monkeypatch):
    monkeypatch.setenv("GEO_STORE", str(tmp_path / "set"))
    assert store_folder(tmp_path / "chosen") == tmp_path / "chosen"
    assert store_folder() == tmp_path / "set"
    monkeypatch.delenv("GEO_STORE")
    assert store_folder() == tmp_path / "user"
