"""Time whole processes side by side, for docs/performance.md. Linux only, since memory is read from /proc.

    python benchmarks/speed.py CORPUS_FOLDER PLAIN_RECIPE.py [JOB ...]

The plain recipe needs geotext. JOB is any of: predict, start, commands, memory, train.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import polars as pl

GEO = Path(sys.executable).with_name("geo")
INSTAGRAM_ACCOUNTS, PLAIN_THIN, PLAIN_INSTAGRAM = 40_800, 4_000, 816
_API = "import sys, geo, pandas; geo.predict(pandas.read_parquet(sys.argv[1]))"


def _peak_megabytes(process: int) -> float:
    """Of the largest process in that tree."""
    with suppress(OSError, IndexError):
        own = float(Path(f"/proc/{process}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
        children = " ".join(path.read_text() for path in Path(f"/proc/{process}/task").glob("*/children"))
        return max([own, *(_peak_megabytes(int(child)) for child in children.split())])
    return 0


def run(*command: object, times: int = 1) -> tuple[float, float]:
    """The median seconds from start to exit, and the peak megabytes."""
    seconds, peak = [], 0.0
    for _ in range(times):
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
            peak = max(peak, _peak_megabytes(process.pid))
        seconds.append(time.perf_counter() - start)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
    return statistics.median(seconds), peak


def enlarged(source: Path, rows: int, target: Path) -> Path:
    """Real accounts, repeated with a different ending on every text so that no copy can hit a cache."""
    accounts = pl.read_parquet(source)
    texts = [name for name in ("account", "name", "bio", "location") if name in accounts.columns]

    def copy(number: int) -> pl.LazyFrame:
        ending = f" {number}" if number else ""
        marked = pl.element().struct.with_fields(pl.field(["text", "place"]) + ending)
        return accounts.lazy().with_columns(pl.col(texts) + ending, pl.col("posts").list.eval(marked))

    pl.concat(map(copy, range(-(-rows // accounts.height)))).head(rows).sink_parquet(target, row_group_size=20_000)
    return target


def show(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def predict(corpus: Path, recipe: Path, scratch: Path) -> None:
    from geo.files import load_accounts, write_table

    thin, rich, out = corpus / "twitter_profiles.parquet", corpus / "instagram_dev.parquet", scratch / "answers.csv"
    pl.read_parquet(thin).sample(PLAIN_THIN, seed=0).write_parquet(scratch / "thin.parquet")
    for kind, small, large in (
        ("thin", scratch / "thin.parquet", thin),
        ("thin", None, enlarged(thin, 1_000_000, scratch / "million.parquet")),
        ("Instagram", enlarged(rich, PLAIN_INSTAGRAM, scratch / "few.parquet"), scratch / "rich.parquet"),
    ):
        if not large.exists():
            enlarged(rich, INSTAGRAM_ACCOUNTS, large)
        ways = {"`geo predict`, Parquet": (GEO, "predict", large, "-o", out)}
        if small:
            rows, seconds = pl.read_parquet(small).height, run(sys.executable, recipe, small, out)[0]
            plain = rows / seconds
            show(kind, "plain recipe", f"{rows:,}", f"{seconds:.1f}", f"{plain:,.0f}", 1)
            for suffix, name in (("csv", "CSV"), ("jsonl", "JSON Lines")):
                write_table(load_accounts(large), scratch / f"accounts.{suffix}")
                ways[f"`geo predict`, {name}"] = (GEO, "predict", scratch / f"accounts.{suffix}", "-o", out)
            ways["`geo.predict`, with reading by pandas"] = (sys.executable, "-c", _API, large)
        rows = pl.scan_parquet(large).select(pl.len()).collect().item()
        for way, command in ways.items():
            seconds = run(*command, times=3 if small else 1)[0]
            show(kind, way, f"{rows:,}", f"{seconds:.1f}", f"{rows / seconds:,.0f}", f"{rows / seconds / plain:.0f}")


def start(corpus: Path, recipe: Path, scratch: Path) -> None:
    import geo

    ten = enlarged(corpus / "instagram_dev.parquet", 10, scratch / "ten.parquet")
    show("`geo --help`", f"{run(GEO, '--help', times=5)[0]:.2f} s")
    show("`geo predict` on ten Instagram accounts", f"{run(GEO, 'predict', ten, times=5)[0]:.2f} s")
    for kind, name in (("thin", "twitter_dev"), ("Instagram", "instagram_dev")):
        accounts, seconds = pl.read_parquet(corpus / f"{name}.parquet").to_pandas(), []
        for row in range(200):
            began = time.perf_counter()
            geo.predict(accounts[row : row + 1])
            seconds.append(time.perf_counter() - began)
        show(f"`geo.predict` on one {kind} account, model loaded", f"{1000 * statistics.median(seconds):.0f} ms")


def commands(corpus: Path, recipe: Path, scratch: Path) -> None:
    timed: dict[str, list[str]] = {}
    for rows in (10_000, 100_000):
        accounts = enlarged(corpus / "twitter_dev.parquet", rows, scratch / "accounts.parquet")
        ids = pl.read_parquet(accounts)["account"]
        pl.DataFrame({"account": ids.gather(pl.int_range(rows, eager=True) // 100), "follower": ids}).write_csv(
            scratch / "follows.csv"
        )
        for name, options in {
            "evaluate": (),
            "explain": ("--account", ids[-1]),
            "report": ("-o", scratch / f"report{rows}"),
            "audience": ("--follows", scratch / "follows.csv"),
        }.items():
            timed.setdefault(name, []).append(f"{run(GEO, name, accounts, *options)[0]:.1f} s")
    for name, seconds in timed.items():
        show(f"`geo {name}`", *seconds)


def memory(corpus: Path, recipe: Path, scratch: Path) -> None:
    thin = corpus / "twitter_profiles.parquet"
    files = [enlarged(thin, rows, scratch / f"{rows}.parquet") for rows in (200_000, 2_000_000)]
    for name in ("predict", "label-twitter"):
        costs = [run(GEO, name, path, "-o", scratch / "out.parquet") for path in files]
        show(f"`geo {name}`", *(f"{seconds:.0f} s, {peak:.0f} MB" for seconds, peak in costs))


def train(corpus: Path, recipe: Path, scratch: Path) -> None:
    run(GEO, "label-twitter", corpus / "twitter_profiles.parquet", "-o", scratch / "labelled.parquet")
    others = [corpus / f"{name}_dev.parquet" for name in ("instagram", "instagram_recent", "creators")]
    follows = ("--follows", corpus / "twitter_follows.csv")
    seconds, peak = run(GEO, "train", scratch / "labelled.parquet", *others, *follows, "-o", scratch / "model")
    show("`geo train` on the corpus, with follows", f"{seconds:.0f} s, {peak:,.0f} MB")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (predict, start, commands, memory, train)}
    for name in sys.argv[3:] or jobs:
        with tempfile.TemporaryDirectory() as folder:
            jobs[name](Path(sys.argv[1]), Path(sys.argv[2]), Path(folder))
        print()
