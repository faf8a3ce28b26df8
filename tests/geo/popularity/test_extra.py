"""Geolocation owes nothing to the extra, and without it the command says how to get it."""

import subprocess
import sys

import pytest

from extractors.core.errors import GeoError
from geo import popularity


@pytest.fixture
def without_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)


@pytest.mark.usefixtures("without_extra")
@pytest.mark.parametrize("name", ["lift", "growth", "interactions"])
def test_the_command_and_python_say_how_to_get_the_extra(run_geo, examples, name):
    done = run_geo("popularity", name, examples[name])
    assert done.exit_code == 1
    assert done.stderr.count("\n") == 1
    assert 'pip install ".[popularity]"' in done.stderr
    with pytest.raises(GeoError, match="xgboost"):
        getattr(popularity, name)


def test_help_imports_none_of_the_extra():
    script = (
        "import sys, geo.popularity; from geo.cli import main;"
        "main(['popularity', 'lift', '--help'], standalone_mode=False);"
        "sys.exit(', '.join({'xgboost', 'jax', 'gensim', 'sklearn', 'pyspark'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "--monte-carlo" in done.stdout
