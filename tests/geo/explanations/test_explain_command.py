import json

import pandas as pd
import pytest
from click.testing import CliRunner

from geo.cli import main


@pytest.fixture
def explain(run_geo, example_data):
    return lambda account, *options: run_geo("explain", example_data / "accounts.csv", "--account", account, *options)


def test_the_table_names_signals_in_plain_words(explain):
    printed = explain("demo_lena_backt").stdout
    assert all(words in printed for words in ("DE Germany", "phone code", "+49 30 23125 042", "base value"))
    assert "slot" not in printed


def test_json_is_all_that_standard_output_holds(explain, tmp_path):
    explanation = json.loads(explain("demo_lena_backt", "--json", "-o", tmp_path / "why.png").stdout)
    assert explanation["prediction"] == explanation["candidates"][0]["country"] == "DE"
    assert (tmp_path / "why.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("account", "picture", "message"),
    [
        ("demo_lena", "why.png", "did you mean 'demo_lena_backt'"),
        ("demo_lena_backt", "why.csv", ".png, .svg or .pdf"),
        ("demo_blank_0001", "why.png", "nothing to draw"),
    ],
)
def test_a_mistake_gets_one_line_and_no_file(explain, tmp_path, account, picture, message):
    result = explain(account, "-o", tmp_path / picture)
    assert result.exit_code == 1
    assert message in result.stderr.splitlines()[-1]
    assert not list(tmp_path.iterdir())


def test_a_users_text_stays_text(run_geo, tmp_path):
    account = r"[/b]:smile: $\oops$"
    pd.DataFrame({"account": [account], "location": ["Paris, France\x1b[2J"]}).to_csv(tmp_path / "one.csv", index=False)
    printed = run_geo("explain", tmp_path / "one.csv", "-o", tmp_path / "why.svg").stdout
    assert account in printed
    assert r"France\x1b[2J" in printed
    assert account in (tmp_path / "why.svg").read_text(encoding="utf-8")


def test_a_narrow_code_page_spells_out_what_it_lacks(example_data):
    arguments = ["explain", str(example_data / "accounts.csv"), "--account", "demo_sora_gohan"]
    result = CliRunner(charset="cp1252").invoke(main, arguments, catch_exceptions=False)
    assert "札幌".encode("unicode_escape") in result.stdout_bytes
