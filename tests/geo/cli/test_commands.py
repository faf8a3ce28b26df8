import io
import json
import subprocess
import sys
from pathlib import Path

import click
import pandas as pd
import pytest

import geo
from geo.cli import COMMANDS, main

ROOT = Path(__file__).parents[3]


def test_the_main_job(run_geo, example_data):
    result = run_geo("predict", example_data / "accounts.csv", "--threshold", 0.9)
    sources = io.StringIO(result.stdout), example_data / "accounts.csv"
    answers, accounts = (pd.read_csv(source, keep_default_na=False, na_values="") for source in sources)
    assert answers["account"].tolist() == accounts["account"].tolist()
    answered = answers["prediction"].notna()
    assert answered.mean() > 0.6
    assert (answers["prediction"] == accounts["country"])[answered].all()
    assert f"Answered {answered.sum()} of {len(accounts)} accounts" in result.stderr


def test_label_train_predict_and_evaluate_in_turn(run_geo, example_data, tmp_path):
    labelled, model, answers = tmp_path / "labelled.jsonl", tmp_path / "model", tmp_path / "answers.parquet"
    run_geo("label-twitter", example_data / "twitter_profiles.csv", "-o", labelled)
    assert "Test split" in run_geo("train", labelled, "-o", model).stderr
    run_geo("predict", example_data / "accounts.csv", "--model", model, "-o", answers)
    assert pd.read_parquet(answers)["best_guess"][0] == "DE"
    assert json.loads(run_geo("evaluate", labelled, "--model", model, "--json").stdout)["trained_on"] > 300
    assert "voting accuracy" in run_geo("evaluate", labelled, "--model", model).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "missing.csv"),
        (["empty.csv"], "empty"),
        (["good.csv", "--threshold", "2"], "from 0 to 1"),
        (["good.csv", "--threshold", "nan"], "from 0 to 1"),
        (["good.csv", "--threshold", "high"], "--threshold"),
        (["good.csv", "--model", "damaged"], "damaged"),
        (["good.csv", "--model", "nowhere"], "not a model"),
        (["good.csv", "--population", "tiktok"], "not instagram, twitter"),
        (["good.csv", "--country", "Narnia", "--country", "DE"], "Narnia"),
        (["good.csv", "--model", "damaged", "-o", "damaged/model.json"], "would be replaced"),
    ],
)
def test_a_fault_is_one_line_and_a_failure(run_geo, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    Path("empty.csv").touch()
    Path("good.csv").write_text("account,bio\ndemo,Baker in Leipzig\n")
    Path("damaged").mkdir()
    Path("damaged/model.json").write_text("{")
    result = run_geo("predict", *arguments)
    assert result.exit_code and not result.stdout
    (line,) = result.stderr.splitlines()
    assert cause in line


def test_a_header_without_rows_gives_a_header(run_geo, tmp_path):
    (tmp_path / "none.csv").write_text("account,bio,note\n")
    result = run_geo("predict", tmp_path / "none.csv", "--keep", "note")
    assert result.stdout.split() == ["account,prediction,probability,best_guess,alternatives,city,evidence,note"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("command", ["predict", "evaluate"])
def test_a_full_disk_is_one_line(example_data, command):
    arguments = [Path(sys.executable).with_name("geo"), command, example_data / "accounts.csv"]
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode and "Traceback" not in done.stderr
    assert "standard output: cannot be written" in done.stderr


def test_the_summary_counts_corrections(run_geo, example_data, tmp_path):
    (tmp_path / "mine.csv").write_text("account,country\ndemo_just_vibes,PT\ndemo_nobody,ES\n")
    result = run_geo("predict", example_data / "accounts.csv", "--overrides", tmp_path / "mine.csv")
    assert "mine.csv: 1." in result.stderr


def test_help_imports_no_heavy_library():
    code = "import sys; from geo.cli import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "polars", "pandas", "catboost"} & set(loaded)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    docs = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
    command = main.get_command(None, name)
    commands = [command, *getattr(command, "commands", {}).values()]
    options = [option for each in commands for option in each.params if isinstance(option, click.Option)]
    assert f"geo {name}" in docs
    assert [option.opts for option in options if not any(flag in docs for flag in option.opts)] == []


def test_every_function_of_the_api_is_documented():
    manual = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert [name for name in geo.__all__ if f"geo.{name}" not in manual] == []
