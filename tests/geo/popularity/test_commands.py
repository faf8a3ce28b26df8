"""What the three commands share, on the invented examples."""

import errno
import io
import re
from unittest.mock import Mock

import pandas as pd
import polars as pl
import pytest

from geo import popularity
from geo.cli.popularity import command
from geo.files import TableWriter

ANSWERS = {"lift": "probability", "growth": "forecast", "interactions": "interactions"}


def refusal(done):
    assert done.exit_code != 0
    assert done.stdout == ""
    assert done.stderr.count("\n") == 1
    return done.stderr


@pytest.mark.parametrize("name", ANSWERS)
def test_the_command_agrees_with_python_and_with_its_saved_model(run_geo, examples, results, tmp_path, name):
    model, scores, report = tmp_path / "model", tmp_path / "scores.csv", tmp_path / "report"
    done = run_geo("popularity", name, examples[name], "--save", model, "--scores", scores, "--report", report)
    assert done.exit_code == 0
    answer, result = ANSWERS[name], results[name]
    assert pd.read_csv(io.StringIO(done.stdout))[answer].tolist() == result.predictions[answer].tolist()
    pd.testing.assert_frame_equal(pd.read_csv(scores), result.scores)
    page = (report / "index.html").read_text("utf-8")
    assert all(method in done.stderr and method in page for method in result.scores["method"])
    assert run_geo("popularity", name, examples[name], "--model", model).stdout == done.stdout


@pytest.mark.parametrize(
    ("name", "column", "value", "problem"),
    [
        *((name, "time", "teatime", "is not a time") for name in ANSWERS),
        ("lift", "likes", "-5", "is negative"),
        ("lift", "likes", "lots", "is not a number"),
        ("interactions", "shares", "-1", "is negative"),
        ("growth", "user", "", "is empty"),
    ],
)
def test_a_bad_cell_is_named_and_nothing_is_overwritten(run_geo, examples, tmp_path, name, column, value, problem):
    frame = pd.read_csv(examples[name], dtype=str)
    frame.loc[6, column] = value
    frame.to_csv(tmp_path / "in.csv", index=False)
    (tmp_path / "out.csv").write_text("earlier")
    message = refusal(run_geo("popularity", name, tmp_path / "in.csv", "-o", tmp_path / "out.csv"))
    assert re.search(rf"in\.csv: row 7, column {column}: .*{value}.* {problem}", message)
    assert (tmp_path / "out.csv").read_text() == "earlier"


@pytest.mark.parametrize("name", ANSWERS)
def test_a_column_can_be_named(run_geo, examples, results, tmp_path, name):
    pd.read_csv(examples[name], dtype=str).rename(columns={"time": "sent"}).to_csv(tmp_path / "in.csv", index=False)
    results[name].save(tmp_path / "model")
    arguments = "popularity", name, tmp_path / "in.csv", "--model", tmp_path / "model"
    assert "--column time=COLUMN" in refusal(run_geo(*arguments))
    assert results[name].summary in run_geo(*arguments, "--column", "time=sent").stderr


def test_a_caption_stays_text_in_the_page_and_the_spreadsheet(run_geo, instagram, tmp_path):
    instagram.loc[119, "caption"] = "=1+1 <script>x</script> $\\bad$"
    instagram.to_csv(tmp_path / "in.csv", index=False)
    run_geo("popularity", "lift", tmp_path / "in.csv", "--report", tmp_path / "page", "-o", tmp_path / "out.xlsx")
    assert "&lt;script&gt;x" in (tmp_path / "page" / "index.html").read_text("utf-8")
    assert pd.read_excel(tmp_path / "out.xlsx", engine="openpyxl")["caption"][0] == instagram["caption"][119]


def test_a_report_that_would_replace_a_users_page_is_refused_before_any_work(run_geo, examples, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert "not part of a report" in refusal(run_geo("popularity", "lift", examples["lift"], "--report", tmp_path))


@pytest.mark.parametrize(
    "option", [["--compare"], ["--scores", "scores.csv"], ["--monte-carlo", 2], ["--method", "rf-ip"]]
)
def test_an_option_that_a_saved_model_would_ignore_is_refused(run_geo, examples, tmp_path, option):
    done = run_geo("popularity", "lift", examples["lift"], "--model", tmp_path, *option)
    assert f"leave out {option[0]}" in refusal(done)


def test_a_closed_pipe_does_not_lose_the_model(run_geo, examples, tmp_path, monkeypatch):
    monkeypatch.setattr(TableWriter, "write", Mock(side_effect=BrokenPipeError(errno.EPIPE, "Broken pipe")))
    assert run_geo("popularity", "growth", examples["growth"], "--save", tmp_path).exit_code != 0
    assert (tmp_path / "popularity.json").is_file()


def test_every_option_is_documented(example_data):
    manual = (example_data.parent / "docs" / "popularity.md").read_text("utf-8")
    options = {name for one in command.commands.values() for option in one.params for name in option.opts}
    assert not {name for name in options if name.startswith("--") and name not in manual}


@pytest.mark.parametrize("name", ANSWERS)
def test_a_polars_frame_gives_the_answers_of_a_pandas_one(examples, results, name):
    found = getattr(popularity, name)(pl.read_csv(examples[name], try_parse_dates=True), model=results[name].model)
    assert found.predictions[ANSWERS[name]].tolist() == results[name].predictions[ANSWERS[name]].tolist()
