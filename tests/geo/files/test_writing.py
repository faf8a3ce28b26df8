import codecs
import os
import subprocess
import sys

import click
import openpyxl
import polars as pl
import pytest
from click.testing import CliRunner

from extractors.core.errors import GeoError
from geo.cli.files import accounts_input, keep_option, output_option, say
from geo.files import TableWriter, load_accounts, read_table, write_table

FORMATS = ["csv", "tsv", "json", "jsonl", "parquet", "xlsx", "csv.gz", "jsonl.xz"]
FORMULAS = ["=1+1", "+49 30 1234", "-cmd", "@handle", "\t=1", "'=kept", "<r>&</r>"]
TABLE = pl.DataFrame({"account": ["a"], "bio": ["Zoë"]})
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes, modes and limits")


@pytest.mark.parametrize("extension", FORMATS)
def test_labelled_accounts_read_back_the_same(extension, fixtures, tmp_path):
    accounts = load_accounts(fixtures / "*_[pd]*.json", say=str).with_columns(country=pl.lit("NA"))
    with TableWriter(tmp_path / f"out.{extension}") as writer:
        for batch in (accounts.clear(), *accounts.iter_slices(3)):
            writer.write(batch.with_columns(label_status=pl.lit("accepted"), label_confidence=0.99))
    assert load_accounts(tmp_path / f"out.{extension}", say=str).equals(accounts)
    assert os.listdir(tmp_path) == [f"out.{extension}"]  # noqa: PTH208


def test_csv_opens_in_excel_with_accents_and_without_formulas(tmp_path):
    table = pl.DataFrame({"=name": ["Zoë", "-3.5", *FORMULAS], "number": -1})
    write_table(table, tmp_path / "out.csv")
    written = (tmp_path / "out.csv").read_bytes()
    assert written.startswith(codecs.BOM_UTF8 + "'=name,number\nZoë,-1\n-3.5,-1\n'=1+1,-1\n'+49 30 1234,-1\n".encode())
    assert read_table(tmp_path / "out.csv")["=name"].equals(table["=name"])


def test_xlsx_has_text_as_strings_and_numbers_as_numbers(tmp_path):
    write_table(pl.DataFrame({"bio": [*FORMULAS, "007"], "p": 0.5, "id": 1234567890123456789}), tmp_path / "out.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_rows(min_row=2))
    assert [(row[0].value, row[0].data_type) for row in rows] == [(text, "s") for text in [*FORMULAS, "007"]]
    assert [cell.value for cell in rows[0][1:]] == [0.5, "1234567890123456789"]


def test_text_too_long_for_xlsx_is_not_cut(tmp_path):
    with pytest.raises(GeoError, match="row 1, column bio has 40,000 characters"):
        write_table(pl.DataFrame({"bio": ["x" * 40_000]}), tmp_path / "out.xlsx")


@pytest.mark.parametrize("extension", FORMATS)
def test_an_interruption_leaves_the_earlier_file_whole(extension, save, tmp_path):
    earlier = save("earlier", f"out.{extension}")
    with pytest.raises(KeyboardInterrupt), TableWriter(earlier) as writer:
        writer.write(TABLE)
        raise KeyboardInterrupt
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(earlier, "earlier")]


@posix
def test_a_full_disk_leaves_the_earlier_file_whole(save, tmp_path):
    script = """
import resource, sys, polars, pyarrow.parquet, xlsxwriter, geo.files
table = polars.select(id=polars.int_range(5000).hash().cast(str))
resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))
for path in sys.argv[1:]:
    try:
        geo.files.write_table(table, path)
    except geo.GeoError as error:
        print(error)
"""
    paths = [save("earlier", f"out.{extension}") for extension in FORMATS]
    run = subprocess.run([sys.executable, "-B", "-c", script, *paths], capture_output=True, text=True, check=False)
    assert (run.stdout.count("cannot be written"), run.stderr) == (len(paths), "")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"] * len(paths)


@posix
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_full_disk_behind_standard_output_is_an_error(unbuffered, tmp_path):
    script = """
import resource, polars, geo.files
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
geo.files.write_table(polars.DataFrame({"n": range(10_000)}), None)
"""
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    with (tmp_path / "answers.csv").open("wb") as file:
        run = subprocess.run([sys.executable, "-c", script], stdout=file, stderr=subprocess.PIPE, env=environment)
    assert b"standard output: cannot be written" in run.stderr


def test_an_input_is_never_replaced(save, tmp_path):
    source = save("account,bio\na,b\n")
    (tmp_path / "link.csv").symlink_to(source)
    for output, given in (
        (source, source),
        (tmp_path / "link.csv", source),
        (source, tmp_path / "*"),
        (source, tmp_path),
    ):
        with pytest.raises(GeoError, match="also an input"):
            write_table(TABLE, output, inputs=[given])
    assert source.read_text() == "account,bio\na,b\n"


@posix
def test_a_private_file_stays_private(save):
    earlier = save("earlier")
    earlier.chmod(0o600)
    write_table(TABLE, earlier)
    assert (earlier.stat().st_mode & 0o777, read_table(earlier).equals(TABLE)) == (0o600, True)


def test_an_unknown_extension_is_refused(tmp_path):
    with pytest.raises(GeoError, match=r"use one of \.csv"):
        TableWriter(tmp_path / "out.doc")


@posix
def test_a_closed_pipe_is_quiet():
    script = """
import click, polars, geo.files
click.command("write")(lambda: geo.files.write_table(polars.select(n=polars.int_range(500_000)), None))()
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        assert run.stdout.readline() == b"n\n"
        run.stdout.close()
        assert run.stderr.read() == b""


def test_the_shared_options_of_commands(save):
    @click.command()
    @accounts_input
    @keep_option
    @output_option
    def command(sources, reading, output):
        write_table(load_accounts(sources, reading, say).select("bio", "keep:twitter"), output, sources)

    path = str(save("account,about_me,twitter\na,Zoë,b\n"))
    result = CliRunner().invoke(command, [path, "--column", "bio=about_me", "--keep", "twitter, account", "--strict"])
    assert result.stdout == "bio,keep:twitter\nZoë,b\n"
    assert "used account, about_me, twitter" in result.stderr
    assert "FIELD=COLUMN" in CliRunner().invoke(command, [path, "--column", "bio"]).stderr


@posix
def test_a_terminal_is_shown_control_characters_and_a_file_keeps_them(tmp_path):
    table = pl.DataFrame({"bio": ["Zoë\x1b[2J\x07"]})
    screen, terminal = os.openpty()
    with os.fdopen(screen, "rb", buffering=0) as shown, os.fdopen(terminal, "wb"):
        write_table(table, os.ttyname(terminal))
        assert [shown.readline().decode().strip() for _ in range(2)] == ["bio", r"Zoë\x1b[2J\x07"]
    write_table(table, tmp_path / "out.csv")
    assert read_table(tmp_path / "out.csv").equals(table)
