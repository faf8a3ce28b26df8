"""Print the tables of docs/audiences.md, for the shipped model.

    python benchmarks/audiences.py CORPUS_FOLDER [--test-split | --scale]

`--test-split` draws the mixes from the test split of the training corpus, on which constants may be tuned.
`--scale` takes CPU time and peak memory on one and on ten million edges.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import geo
from extractors.core.countries import CODES
from extractors.mix import INSTAGRAM
from geo.audiences.follows import FollowerCountries, Follows, thin_out
from geo.audiences.shares import FAINTEST, estimate_shares
from geo.files import load_accounts
from geo.files.limits import BATCH_ACCOUNTS
from geo.labels.labeller import Labeller
from geo.model.splits import Splits
from geo.model.store import load_model

SIZES, MIXES_OF_A_KIND = (50, 200, 1000), 20
#: A mix is built around countries with at least this many accounts to draw from.
ENOUGH_ACCOUNTS = 40
#: A country with this share matters to an advertiser.
NOTABLE = 0.05
EDGES, EDGES_AN_ACCOUNT = 10_000_000, 20
#: Ids are as long as Twitter's.
FIRST_ID = 10**17


def draw_mix(kind: str, counts: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """One home country among the usual crowd, a few countries alone, or something like the whole stream."""
    stream, large, mix = counts / counts.sum(), np.flatnonzero(counts >= ENOUGH_ACCOUNTS), np.zeros(len(counts))
    if kind == "wide":
        return random.dirichlet(30 * stream)
    if kind == "few":
        chosen = random.choice(large, random.integers(2, 7), replace=False)
        mix[chosen] = random.dirichlet(np.ones(len(chosen)))
        return mix
    mix[random.choice(large)] = random.uniform(0.3, 0.85)
    return mix + stream * (1 - mix.sum())


def draw_audiences(pool: pl.DataFrame) -> pl.DataFrame:
    """A row per blogger and person, drawn with replacement. Someone drawn again gets a new id."""
    random = np.random.default_rng(0)
    _, country, counts = np.unique(pool["country"].to_numpy(), return_inverse=True, return_counts=True)
    audiences: list[pl.DataFrame] = []
    for size in SIZES:
        for kind in ("home", "few", "wide") * MIXES_OF_A_KIND:
            chance = (draw_mix(kind, counts, random) / counts)[country]
            people = pool[random.choice(len(pool), size, p=chance / chance.sum())]
            audiences.append(people.with_columns(blogger=pl.lit(f"blogger {len(audiences)}"), size=size))
    again = pl.int_range(pl.len()).over("blogger", "account")
    return pl.concat(audiences).with_columns(account=pl.format("{}-{}", "account", again))


def shares_of(drawn: pl.DataFrame, column: str) -> pl.DataFrame:
    counts = drawn.drop_nulls(column).group_by(account="blogger", country=column).len()
    return counts.select("account", "country", (pl.col("len") / pl.sum("len").over("account")).alias(column + "_share"))


def score_mixes(title: str, drawn: pl.DataFrame, people: pl.DataFrame, estimate: pd.DataFrame) -> None:
    """Against counting the answers for `people`. An error is half the sum of the differences in share."""
    answers = pl.from_pandas(geo.predict(people, jobs=1)).select("account", "prediction", "best_guess")
    drawn, keys = drawn.join(answers, on="account"), ["account", "country"]
    table = pl.from_pandas(estimate).select(*keys, "share", "low", "high")
    for column in ("country", "prediction", "best_guess"):
        table = table.join(shares_of(drawn, column), on=keys, how="full", coalesce=True)
    table = table.fill_null(0).join(drawn.select("size", account="blogger").unique(), on="account")
    truth, share = pl.col("country_share"), pl.col("share")
    holds = truth.is_between("low", "high")
    figures = [
        *[
            (pl.col(each) - truth).abs().sum() / 2 / pl.n_unique("account")
            for each in ("prediction_share", "best_guess_share", "share")
        ],
        holds.filter(share > 0).mean(),
        holds.filter((share >= NOTABLE) | (truth >= NOTABLE)).mean(),
        (pl.col("high") - pl.col("low")).filter(share >= NOTABLE).mean(),
    ]
    for size, rows in [*[(f"{size:,}", table.filter(size=size)) for size in SIZES], ("all", table)]:
        *errors, listed, notable, width = (rows.select(each).item() * 100 for each in figures)
        cells = [title, size, *[f"{each:.1f}" for each in errors], f"{listed:.0f}%", f"{notable:.0f}%", f"{width:.0f}"]
        print(f"| {' | '.join(cells)} |")


def mixes(dev: pl.DataFrame) -> None:
    errors = "error: confident answers | error: best guesses | error: `geo audience`"
    print(f"| source | people | {errors} | intervals that hold | from 5% up | width |\n{'|---' * 8}|")
    drawn = draw_audiences(dev)
    people = drawn.unique("account", maintain_order=True).select(dev.columns)
    follows = drawn.select(account="blogger", follower="account")
    score_mixes("followers", drawn, people, geo.audience(people, follows, jobs=1))

    text = pl.col("posts").list.first().struct.field("text")
    comments = drawn.group_by(account="blogger").agg(comments=pl.struct(text, author="account"))
    bloggers = comments.select("account", posts=pl.concat_list(pl.struct("comments")))
    score_mixes("commenters", drawn, people.select("account", captions=text), geo.audience(bloggers, jobs=1))


def test_split(corpus: Path) -> pl.DataFrame:
    """Like `twitter_dev`: users of the random stream, labelled from a location that is then removed."""
    profiles = pl.read_parquet(corpus / "twitter_profiles.parquet").filter(sample="random")
    profiles = profiles.filter(Splits.of(profiles["account"]).test)
    labelled = profiles.with_columns(Labeller()(profiles.select("location"))["country"])
    return labelled.drop_nulls("country").drop("location", "sample")


def signal_row(title: str, answers: pd.DataFrame, truth: pl.Series) -> None:
    right, answered = answers["best_guess"] == truth.to_numpy(), answers["prediction"].notna()
    accuracy = f"{right[answered].mean():.1%}" if answered.any() else ""
    print(f"| {title} | {len(truth):,} | {right.mean():.1%} | {answered.mean():.1%} | {accuracy} |")


def twitter_gain(corpus: Path, dev: pl.DataFrame) -> None:
    """The followers keep their locations, as they would in a user's file."""
    follows = pl.read_csv(corpus / "twitter_follows.csv", infer_schema=False).join(dev, on="account", how="semi")
    followed = dev.join(follows, on="account", how="semi")
    followers = pl.read_parquet(corpus / "twitter_profiles.parquet").join(
        follows, left_on="account", right_on="follower", how="semi"
    )
    everyone = pl.concat([followed, followers], how="diagonal")
    for title, given in (("without", None), ("with", follows)):
        answers = geo.predict(everyone, follows=given, population="twitter", jobs=1).head(len(followed))
        signal_row(f"`twitter_dev`, {title} `--follows`", answers, followed["country"])


def lastfm(corpus: Path) -> None:
    """Its classes are anonymous, so each stands for the country of the same rank on Instagram. Half state theirs."""
    users = pl.read_csv(corpus / "lastfm_countries.csv", infer_schema=False)
    follows = pl.read_csv(corpus / "lastfm_follows.csv", infer_schema=False)
    classes = users["country"].value_counts().sort("count", "country", descending=True)
    codes = [CODES[each] for each in np.argsort(-INSTAGRAM)[: len(classes)]]
    hidden = np.random.default_rng(0).random(len(users)) < 0.5
    users = users.with_columns(pl.col("country").replace_strict(classes["country"], codes))
    users = users.with_columns(platform_country=users["country"].set(pl.Series(hidden), None))
    population = dict(users["platform_country"].drop_nulls().value_counts().rows())
    answers = geo.predict(users, follows=follows, population=population, jobs=1)

    friends = follows.join(users.drop_nulls(), left_on="follower", right_on="account")
    votes = friends.group_by("account").agg(vote=pl.col("platform_country").mode().min())
    users = users.join(votes, on="account", how="left", maintain_order="left")
    reached = hidden & users["vote"].is_not_null().to_numpy()
    truth = users["country"].filter(reached)
    signal_row("LastFM, with `--follows`", answers[reached], truth)
    majority = (users["vote"].filter(reached) == truth).to_numpy().mean()
    print(f"| LastFM, commonest country among friends | {len(truth):,} | {majority:.1%} | | |")
    alone = answers["best_guess"][hidden & ~reached]
    print(f"\nOf {len(alone):,} LastFM users with no friend who states a country, {alone.count():,} got a guess.")


def ids(numbers: np.ndarray) -> pl.Series:
    return pl.Series(numbers + FIRST_ID).cast(pl.String)


def write_graph(path: str, followers: np.ndarray, bloggers: int) -> None:
    """A random graph in which a few accounts have most of the followers."""
    blogger = (np.random.default_rng(0).random(len(followers)) ** 4 * bloggers).astype(int)
    pl.DataFrame({"account": blogger + FIRST_ID, "follower": followers + FIRST_ID}).write_csv(path)


def scale(corpus: Path) -> None:
    """Real profiles under new ids."""
    profiles, random = pl.read_parquet(corpus / "twitter_profiles.parquet"), np.random.default_rng(1)
    print("| job | accounts | edges | CPU seconds | peak memory |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        accounts, follows, output = (f"{folder}/{name}" for name in ("accounts.parquet", "follows.csv", "out.parquet"))
        for edges in (EDGES // 10, EDGES):
            rows = np.arange(edges // EDGES_AN_ACCOUNT)
            profiles[rows % len(profiles)].with_columns(account=ids(rows)).write_parquet(accounts)
            write_graph(follows, random.integers(0, len(rows), edges), len(rows))
            for name in ("predict", "audience"):
                command = ["geo", name, accounts, "--follows", follows, "--jobs", "1", "-o", output]
                measure(f"`geo {name}` | {len(rows):,} | {edges:,}", command)
        write_graph(follows, np.arange(EDGES), BATCH_ACCOUNTS)
        command = [sys.executable, __file__, str(corpus), "--distinct", follows]
        measure(f"audiences of followers already placed | {EDGES:,} | {EDGES:,}", command)


def distinct_followers(corpus: Path, path: str) -> None:
    """The worst case for memory, a follower for each edge. One batch's probabilities stand for those of every batch."""
    follows = Follows.read(path)
    assessment = load_model().assess(load_accounts(corpus / "twitter_dev.parquet"), INSTAGRAM)
    rows = thin_out(assessment.probabilities, assessment.has_evidence, FAINTEST)
    batch = np.arange(rows.shape[0])
    followers = FollowerCountries(follows, ((ids(batch + start), rows) for start in range(0, EDGES, len(batch))))
    for _ in estimate_shares(followers.of(follows.bloggers), followers.countries, INSTAGRAM):
        pass


def measure(title: str, command: list[str]) -> None:
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    print(f"| {title} | {usage.ru_utime + usage.ru_stime:.0f} | {usage.ru_maxrss * 1024 / 1e9:.1f} GB |", flush=True)


def main(corpus: Path) -> None:
    dev = pl.read_parquet(corpus / "twitter_dev.parquet")
    mixes(dev)
    print("\n| accounts and method | accounts | best guess right | answered | answers right |\n|---|---|---|---|---|")
    twitter_gain(corpus, dev)
    lastfm(corpus)


if __name__ == "__main__":
    match sys.argv[1:]:
        case [given]:
            main(Path(given))
        case [given, "--test-split"]:
            mixes(test_split(Path(given)))
        case [given, "--scale"]:
            scale(Path(given))
        case [given, "--distinct", graph]:
            distinct_followers(Path(given), graph)
        case _:
            sys.exit(__doc__)
