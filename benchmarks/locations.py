"""Precision and recall of the offline resolver beside local-geocode, Carmen and geotext.

    python benchmarks/locations.py CORPUS --peers PEERS/bin/python [--speed]

CORPUS holds `locations_dev.csv` and `twitter_profiles.parquet`. PEERS is a Python 3.11 environment (for Carmen) with
`local-geocode carmen geotext pyarrow "setuptools<80"`; this file runs itself there, so at the top it imports nothing
else. `--speed` times whole processes that label the corpus, Parquet to Parquet, and measures their memory.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

Labeller = Callable[[list[str]], list[str | None]]
CONFIDENCE_BANDS = (0.25, 0.5, 0.75, 0.9, 0.97, 1.0)
#: Each process is run this often, taking turns, and its best time counts.
RUNS = 3
#: Copies of the corpus that make two million accounts.
COPIES = 11


def resolver() -> Labeller:
    import polars as pl

    from extractors.places.resolver import Resolver

    accepted = pl.when(status="accepted").then("country")
    return lambda strings: Resolver().resolve(pl.Series(strings)).select(accepted).to_series().to_list()


def local_geocode() -> Labeller:
    from geocode.geocode import Geocode

    coder = Geocode()
    coder.load()
    # It gives the places it finds best first; continents have no country.
    return lambda strings: [
        next((code for place in coder.decode(string) if isinstance(code := place["country_code"], str)), None) or None
        for string in strings
    ]


def carmen() -> Labeller:
    import carmen

    coder = carmen.get_resolver(order=["profile"])
    coder.load_locations(str(Path(carmen.__file__).with_name("data") / "geonames_locations_combined.json"))

    def label(string: str) -> str | None:
        answer = coder.resolve_tweet({"user": {"location": string}})
        return answer[1].country if answer else None

    return lambda strings: list(map(label, strings))


def geotext() -> Labeller:
    from geotext import GeoText

    return lambda strings: [next(iter(GeoText(string).country_mentions), None) for string in strings]


PEERS = {"local-geocode": local_geocode, "Carmen": carmen, "geotext": geotext}


def timed(labeller: Labeller, strings: list[str]) -> tuple[list[str | None], float]:
    """The answers, and the strings per CPU-second once everything is loaded."""
    labeller(strings)
    start = time.process_time()
    return labeller(strings), len(strings) / (time.process_time() - start)


def compare(corpus: Path, python: str) -> None:
    import polars as pl

    from extractors.places.names import country_codes
    from extractors.places.resolver import Resolver

    rows = pl.read_csv(corpus / "locations_dev.csv", schema_overrides={"location": pl.String})
    rows = rows.filter(~pl.col("truth").is_in(["several", "unsure"]))
    seen = pl.read_parquet(corpus / "twitter_profiles.parquet", columns=["location"])["location"].drop_nulls()
    absent = ~pl.col("location").is_in(seen.implode())
    strings = rows["location"].to_list()
    results = {"blogger-geo": timed(resolver(), strings)}
    for peer in PEERS:
        command = [python, __file__, "--answer-as", peer]
        reply = subprocess.run(command, input=json.dumps(strings), stdout=subprocess.PIPE, text=True, check=True)
        results[peer] = json.loads(reply.stdout.splitlines()[-1])

    users, answer, truth = pl.col("users"), pl.col("answer"), pl.col("truth")
    right = users.filter(answer == truth).sum()
    precision, recall = right / users.filter(answer.is_not_null()).sum(), right / users.filter(truth != "none").sum()
    print(f"{rows['users'].sum():,} users, {rows.filter(absent)['users'].sum():,} with a string absent from the corpus")
    print("| tool | precision | recall | precision, absent | recall, absent | strings per CPU-second |")
    print("|---|---|---|---|---|---|")
    for tool, (answers, speed) in results.items():
        scored = rows.with_columns(answer=country_codes(pl.Series(answers, dtype=pl.String)))
        figures = [part.select(p=precision, r=recall).row(0) for part in (scored, scored.filter(absent))]
        print(
            f"| {tool} | {' | '.join(f'{100 * x:.1f}' for pair in figures for x in pair)} | {round(speed, -2):,.0f} |"
        )

    guesses = rows.hstack(Resolver().resolve(rows["location"])).filter(pl.col("status").is_in(["accepted", "review"]))
    print("\n| confidence | users | mean confidence | right |\n|---|---|---|---|")
    for low, high in pairwise(CONFIDENCE_BANDS):
        band = guesses.filter(pl.col("confidence").is_between(low, high, closed="left")).rename({"country": "answer"})
        total, said, hit = band.select(users.sum(), c=(users * pl.col("confidence")).sum(), r=right).row(0)
        print(f"| {low} to {high} | {total:,} | {100 * said / total:.1f} | {100 * hit / total:.1f} |")


def label_with_peer(source: Path, output: Path) -> None:
    import pandas as pd

    profiles = pd.read_parquet(source)
    locations = profiles["location"].dropna()
    profiles["country"] = pd.Series(local_geocode()(locations.tolist()), index=locations.index)
    profiles.to_parquet(output)


def repeat(source: Path, output: Path) -> None:
    import polars as pl

    pl.concat([pl.scan_parquet(source)] * COPIES).sink_parquet(output)


def measured(command: Sequence[object]) -> tuple[float, float, float]:
    """The seconds and CPU-seconds that a command takes, and the megabytes of its largest process (on Linux)."""
    words, start = list(map(str, command)), time.perf_counter()
    _, status, used = os.wait4(os.posix_spawn(words[0], words, os.environ), 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1000


def speed(corpus: Path, python: str) -> None:
    source, geo = corpus / "twitter_profiles.parquet", Path(sys.executable).with_name("geo")
    with TemporaryDirectory() as folder:
        large, output = Path(folder, "large.parquet"), Path(folder, "labelled.parquet")
        # Elsewhere, because a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(repeat, source, large).result()
        label = [geo, "label-twitter", "-o", output]
        jobs = {
            "local-geocode": [python, __file__, "--label", source, output],
            "`geo label-twitter`": [*label, source],
            "`geo label-twitter --jobs 1`": [*label, source, "--jobs", "1"],
        }
        runs = [[measured(command) for command in jobs.values()] for _ in range(RUNS)]
        results = {job: min(times) for job, times in zip(jobs, zip(*runs, strict=True), strict=True)}
        results[f"`geo label-twitter`, {COPIES} copies"] = measured([*label, large])
    print("| process | seconds | CPU-seconds | largest process, MB |\n|---|---|---|---|")
    for job, (seconds, cpu, megabytes) in results.items():
        print(f"| {job} | {seconds:.1f} | {cpu:.1f} | {megabytes:,.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, nargs="?")
    parser.add_argument("--peers", default=sys.executable, help="the Python that has the other tools")
    parser.add_argument("--answer-as", choices=PEERS, help=argparse.SUPPRESS)
    parser.add_argument("--speed", action="store_true", help="time whole processes instead")
    parser.add_argument("--label", nargs=2, type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.answer_as:
        print(json.dumps(timed(PEERS[options.answer_as](), json.load(sys.stdin))))
    elif options.label:
        label_with_peer(*options.label)
    elif options.corpus:
        (speed if options.speed else compare)(options.corpus, options.peers)
    else:
        parser.error("name the corpus folder")


if __name__ == "__main__":
    main()
