import os
import select
import signal
import subprocess
import sys
import time

import polars as pl
import pytest

from geo.files import read_table
from labeling.decisions import Decisions

LABELLED = """location,label_status
Córdoba,review
Georgia,review
Tokyo,accepted
GEORGIA,review
=Zorbleton(),review
Georgia,review
Córdoba,review
"""


@pytest.fixture(autouse=True)
def labelled(folder):
    (folder / "labelled.csv").write_text(LABELLED, encoding="utf-8")


@pytest.fixture
def decisions(folder):
    return Decisions(folder / "store")


def fill_in(*cells, **columns):
    read_table("queue.csv").with_columns(decision=pl.Series(cells), **columns).write_csv("queue.csv", separator=";")


def test_the_queue_goes_out_and_comes_back(run, label, folder):
    run("review", "labelled.csv", "--export", "queue.csv")
    queue = read_table("queue.csv")
    assert queue["location", "accounts"].rows() == [("Georgia", "3"), ("Córdoba", "2"), ("=Zorbleton()", "1")]
    assert set(queue["offline"][0].split(", ")) == {"US", "GE"}
    assert "\n'=Zorbleton()" in (folder / "queue.csv").read_text(encoding="utf-8")

    fill_in("na", "Spain", "none", location=pl.lit("??"))
    assert "Saved 3 decisions" in run("review", "labelled.csv", "--import", "queue.csv").stderr
    rows = label("location\ngeorgia\nCórdoba\n=Zorbleton()\n")
    assert [(row["country"], row["label_source"]) for row in rows] == [(code, "review") for code in ("NA", "ES", "")]


def test_a_decision_can_be_changed_or_withdrawn(run, decisions):
    decisions.save({"georgia": "US", "córdoba": "AR", "=zorbleton()": "no_place"})
    run("review", "labelled.csv", "--export", "queue.csv")
    assert read_table("queue.csv")["decision"].to_list() == ["US", "AR", "no_place"]
    fill_in("GE", "undecided", None)
    run("review", "labelled.csv", "--import", "queue.csv")
    assert decisions.read() == {"georgia": "GE", "=zorbleton()": "no_place"}


def test_one_bad_cell_saves_nothing(run, decisions):
    run("review", "labelled.csv", "--export", "queue.csv")
    fill_in("US", "Narnia", None)
    assert "row 2, column 'decision': 'Narnia'" in run("review", "labelled.csv", "--import", "queue.csv").stderr
    assert decisions.read() == {}


def test_an_export_does_not_replace_unsaved_work(run):
    run("review", "labelled.csv", "--export", "queue.csv")
    fill_in("US", None, None)
    assert "--import it first" in run("review", "labelled.csv", "--export", "queue.csv").stderr
    assert run("review", "labelled.csv", "--import", "queue.csv", "--export", "queue.csv").exit_code == 0
    assert read_table("queue.csv")["decision"][0] == "US"


def test_without_a_terminal_or_labels_the_remedy_is_named(run, folder):
    assert "use --export" in run("review", "labelled.csv").stderr
    (folder / "raw.csv").write_text("location\nGeorgia\n")
    assert "geo label-twitter" in run("review", "raw.csv").stderr


class Terminal:
    def __init__(self, *arguments):
        self.termios = pytest.importorskip("termios")
        self.screen, keyboard = os.openpty()
        command = [sys.executable, "-c", "from geo.cli import main; main()", *arguments]
        self.process = subprocess.Popen(command, stdin=keyboard, stdout=keyboard, stderr=keyboard)
        os.close(keyboard)

    def expect(self, text):
        shown = b""
        while text.encode() not in shown:
            assert select.select([self.screen], [], [], 60)[0], shown
            shown += os.read(self.screen, 1)

    def press(self, key):
        """Keys typed before the terminal leaves line mode are dropped."""
        while self.termios.tcgetattr(self.screen)[3] & self.termios.ICANON and self.process.poll() is None:
            time.sleep(0.005)
        os.write(self.screen, key.encode())


def test_one_key_answers_in_a_terminal_are_saved_at_once(decisions):
    terminal = Terminal("review", "labelled.csv")
    try:
        terminal.expect("1 of 3")
        terminal.press("1")
        terminal.expect("2 of 3")
        assert decisions.read()["georgia"] in ("US", "GE")
        terminal.press("u")
        terminal.expect("1 of 3")
        assert decisions.read() == {}
        terminal.press("s")
        terminal.expect("2 of 3")
        terminal.press("c")
        terminal.expect("go back)")
        os.write(terminal.screen, b"Narnia\nnamibia\n")
        terminal.expect("saved as Namibia")
        terminal.press("n")
        terminal.expect("the last one")
    finally:
        terminal.process.kill()
        terminal.process.wait()
        os.close(terminal.screen)
    assert decisions.read() == {"córdoba": "NA", "=zorbleton()": "no_place"}


def test_ctrl_c_ends_the_wait_for_a_typed_country():
    terminal = Terminal("review", "labelled.csv")
    try:
        terminal.expect("1 of 3")
        terminal.press("c")
        terminal.expect("go back)")
        time.sleep(0.2)
        terminal.process.send_signal(signal.SIGINT)
        terminal.expect("No decision was made.")
        assert terminal.process.wait(60) == 0
    finally:
        terminal.process.kill()
        os.close(terminal.screen)
