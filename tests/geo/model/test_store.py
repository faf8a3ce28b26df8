import json
import shutil

import pandas as pd
import pytest

import geo


@pytest.fixture
def folder(small_model_folder, tmp_path):
    return shutil.copytree(small_model_folder, tmp_path / "model")


def test_a_saved_model_gives_the_same_answers(small_model, folder, example_data):
    accounts = example_data / "accounts.csv"
    pd.testing.assert_frame_equal(geo.predict(accounts, small_model), geo.predict(accounts, folder))
    assert {path.suffix for path in folder.iterdir()} == {".cbm", ".json", ".npz"}


@pytest.mark.parametrize("name", ["model.json", "stack.cbm", "ranker.npz", "wording.npz"])
def test_damage_is_noticed(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-20])
    with pytest.raises(geo.GeoError, match="damaged"):
        geo.load_model(folder)


def test_a_later_format_is_named(folder):
    manifest = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(geo.GeoError, match="format version 99"):
        geo.load_model(folder)


def test_saving_replaces_a_model_but_nothing_else(small_model, folder):
    small_model.save(folder)
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(geo.GeoError, match=r"notes\.txt"):
        small_model.save(folder)
    assert (folder / "notes.txt").read_text() == "mine"
