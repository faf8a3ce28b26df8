"""The services as users reach them: through the command and the Python API."""

import subprocess
import sys
import time

import pandas as pd
import pytest
from click.testing import CliRunner

import geo
from geo.cli import main


@pytest.fixture
def arguments(server, tmp_path):
    server.place("Quillhaven", "nz")
    (tmp_path / "in.csv").write_text("account,location\nid71,Quillhaven\nid72,Zorbleton\nid73,Xyzzyville\nid74,Tokyo\n")
    files = [tmp_path / "in.csv", "-o", tmp_path / "out.csv", "--store", tmp_path / "store"]
    return ["label-twitter", *map(str, files), "--nominatim", server.url]


def test_a_killed_run_loses_no_answer(arguments, server, tmp_path):
    server.faults = [None, None, "silence"]
    with subprocess.Popen([sys.executable, "-c", "from geo.cli import main; main()", *arguments]) as run:
        while len(server.requests) < 3 and run.poll() is None:
            time.sleep(0.01)
        run.kill()
    assert CliRunner().invoke(main, arguments).exit_code == 0
    assert server.searched == ["Quillhaven", "Zorbleton", "Xyzzyville", "Xyzzyville"]
    assert "id7" not in str(server.requests)
    assert "id71,Quillhaven,,review,0.75,nominatim" in (tmp_path / "out.csv").read_text()


def test_a_refusal_is_one_line_and_keeps_the_earlier_output(arguments, server, tmp_path):
    (tmp_path / "out.csv").write_text("earlier")
    server.faults = [(403, "<html>Blocked</html>", {})]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 1
    assert "refused access with HTTP 403" in result.stderr.splitlines()[-1]
    assert (tmp_path / "out.csv").read_text() == "earlier"


def test_review_shows_the_answers_and_a_decided_string_is_not_sent(server, tmp_path):
    server.place("Quillhaven", "nz")
    profiles = pd.DataFrame({"location": ["Quillhaven"]})
    queue = geo.review_queue(geo.label_twitter(profiles, nominatim=server.url, store=tmp_path), store=tmp_path)
    assert queue["nominatim"].tolist() == ["NZ (Quillhaven, NZ)"]
    geo.decide(queue.assign(decision="Fiji"), store=tmp_path)
    labelled = geo.label_twitter(profiles, wikidata=server.url, ask="all", store=tmp_path)
    assert labelled["country"].tolist() == ["FJ"]
    assert len(server.requests) == 1
