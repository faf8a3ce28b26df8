"""A saved model that cannot be used says why."""

import json

import pytest

from extractors.core.errors import GeoError
from geo import popularity


@pytest.fixture
def saved(results, tmp_path):
    results["lift"].save(tmp_path)
    return tmp_path


def test_another_format_version_is_refused(saved, instagram):
    manifest = json.loads((saved / "popularity.json").read_text())
    assert manifest["format"] == 1
    (saved / "popularity.json").write_text(json.dumps(manifest | {"format": 2}))
    with pytest.raises(GeoError, match="model format 2, where 1 is known; train it again"):
        popularity.lift(instagram, model=saved)


@pytest.mark.parametrize("name", ["popularity.json", "popularity.npz"])
def test_a_cut_or_missing_file_is_refused(saved, instagram, name):
    (saved / name).write_bytes((saved / name).read_bytes()[:100])
    with pytest.raises(GeoError, match="damaged"):
        popularity.lift(instagram, model=saved)
    (saved / name).unlink()
    with pytest.raises(GeoError, match="name a folder that --save wrote"):
        popularity.lift(instagram, model=saved)


def test_another_commands_model_is_refused(saved, shares, results):
    with pytest.raises(GeoError, match="use the command that saved it"):
        popularity.growth(shares, model=saved)
    with pytest.raises(GeoError, match="give a GrowthModel"):
        popularity.growth(shares, model=results["lift"].model)
