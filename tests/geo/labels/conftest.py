import csv
import io

import pytest
from click.testing import CliRunner

from geo.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GEO_STORE", str(tmp_path / "store"))
    return tmp_path


@pytest.fixture
def run():
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.fixture
def label(run, folder):
    """The rows that `geo label-twitter` prints for a file with this content."""

    def labelled_rows(content, *options, name="in.csv"):
        (folder / name).write_text(content, encoding="utf-8")
        result = run("label-twitter", name, *options)
        assert result.exit_code == 0, result.stderr
        return list(csv.DictReader(io.StringIO(result.stdout)))

    return labelled_rows
