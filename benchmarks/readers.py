"""Print the reading figures of docs/inputs.md.

python benchmarks/readers.py layouts
python benchmarks/readers.py memory CORPUS_FOLDER
"""

import json
import lzma
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl

from geo.files import TableWriter, account_batches

FIXTURES = Path(__file__).resolve().parents[1] / "tests/geo/files/fixtures"
#: Copies of a fixture in the smaller file, and of the Instaloader folder, which has five files.
COPIES, FOLDERS = 2_000, 50
#: The fixtures' handles and ids.
_IDENTITY = re.compile(r'demo_[a-z]+|(?<=[", ])(?:9[0-9]0[12]|1784[0-9]{13})\b')
#: Run in a fresh process. On Linux, `ru_maxrss` would count the parent's memory too.
_PEAK = "; print(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1], time.process_time())"
_READ = "import re, sys, time, geo.files as f; sum(map(len, f.account_batches(sys.argv[1])))" + _PEAK


def _copies(text: str, count: int) -> Iterator[str]:
    return (_IDENTITY.sub(rf"\g<0>{copy:05}", text) for copy in range(count))


def _enlarge(fixture: Path, target: Path, times: int) -> None:
    if fixture.is_dir():
        for path in (path for path in fixture.rglob("*") if path.is_file()):
            opener = lzma.open if path.suffix == ".xz" else open
            with opener(path, "rt", encoding="utf-8") as file:
                texts = _copies(file.read(), FOLDERS * times)
            for copy, text in enumerate(texts):
                (target / str(copy)).mkdir(parents=True, exist_ok=True)
                with opener(target / str(copy) / path.name, "wt", encoding="utf-8") as file:
                    file.write(text)
        return
    text, header = fixture.read_text("utf-8"), ""
    if fixture.suffix == ".json":
        records = json.loads(text)
        body = json.dumps(records if isinstance(records, list) else [records])[1:-1]
        target.write_text(f"[{','.join(_copies(body, COPIES * times))}]", "utf-8")
        return
    if fixture.suffix == ".csv":
        *titles, header, text = text.split("\n", 3 if fixture.stem == "typed_sheet" else 1)
        header = "\n".join([*titles, header, ""])
    target.write_text(header + "".join(_copies(text, COPIES * times)), "utf-8")


def _read(path: Path) -> tuple[int, float]:
    start = time.process_time()
    return sum(map(len, account_batches(path, say=lambda _: None))), time.process_time() - start


def layouts(scratch: Path) -> None:
    print("fixture | accounts | CPU seconds | ten times the accounts | CPU seconds | ratio")
    for fixture in sorted(path for path in FIXTURES.iterdir() if path.suffix != ".md"):
        _read(fixture)
        for times in (1, 10):
            _enlarge(fixture, scratch / f"{times}{fixture.name}", times)
        (few, short), (many, long) = (_read(scratch / f"{times}{fixture.name}") for times in (1, 10))
        print(f"{fixture.name} | {few:,} | {short:.2f} | {many:,} | {long:.2f} | {long / short:.1f}")


def _saved(accounts: pl.DataFrame, rows: int, path: Path) -> Path:
    with TableWriter(path) as writer:
        for start in range(0, rows, accounts.height):
            writer.write(accounts.head(rows - start).with_columns(pl.col("account") + f"-{start}"))
    return path


def _run(code: str, *arguments: object) -> str:
    done = subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True, check=True)
    kilobytes, seconds = map(float, done.stdout.split())
    return f"{seconds:.1f} CPU seconds | {kilobytes / 1024:.0f} MB"


def memory(scratch: Path, corpus: str) -> None:
    accounts = pl.read_parquet(Path(corpus, "twitter_profiles.parquet"))
    for suffix in ("parquet", "csv", "jsonl"):
        for rows in (200_000, 2_000_000):
            print(f"reading | {rows:,} | {suffix} | {_run(_READ, _saved(accounts, rows, scratch / f'a.{suffix}'))}")


if __name__ == "__main__":
    jobs: dict[str, Callable[..., None]] = {"layouts": layouts, "memory": memory}
    with tempfile.TemporaryDirectory() as folder:
        jobs[sys.argv[1]](Path(folder), *sys.argv[2:])
