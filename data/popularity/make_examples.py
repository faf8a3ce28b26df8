"""Write the invented example inputs beside this file. Each follows a rule that a model can find."""

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl

START = datetime(2024, 1, 1)
#: What a post is about, and how many times the usual response it gets.
TOPICS = {
    "Meet our new puppy 🐶 #dogs": 2.0,
    "We got engaged ❤ so happy": 1.8,
    "Sunrise over the lake ✈ #travel": 1.2,
    "Lemon cake for the weekend 🍰 #baking": 1.0,
    "Notes from a rainy day": 0.8,
    "Use my code for a discount @demo_shop #ad": 0.5,
}
ENDINGS = ("", " What do you think?", " More soon.", " Thanks for looking!")


def _posts(random: np.random.Generator, count: int, drafts: int) -> pl.DataFrame:
    topic = random.integers(len(TOPICS), size=count)
    video = random.random(count) < 0.3
    response = np.array(list(TOPICS.values()))[topic] * np.where(video, 0.6, 1) * random.lognormal(0, 0.25, count)
    response[count - drafts :] = np.nan
    return pl.DataFrame(
        {
            "time": [START + timedelta(days=day, hours=int(random.integers(7, 23))) for day in range(count)],
            "text": [list(TOPICS)[at] + ENDINGS[random.integers(len(ENDINGS))] for at in topic],
            "video": video,
            "response": response,
        }
    ).fill_nan(None)


def _count(usual: float) -> pl.Expr:
    return (pl.col("response") * usual).round().cast(pl.Int64)


def instagram(random: np.random.Generator) -> pl.DataFrame:
    return pl.concat(
        _posts(random, 120, 1).select(
            account=pl.lit(name),
            time="time",
            likes=_count(usual),
            is_video="video",
            followers=usual * 25,
            caption="text",
        )
        for name, usual in (("demo_ana", 80), ("demo_ben", 300), ("demo_cleo", 1200), ("demo_dev", 5000))
    )


def facebook(random: np.random.Generator) -> pl.DataFrame:
    kind = pl.when("video").then(pl.lit("video")).otherwise(pl.lit("photo"))
    return pl.concat(
        _posts(random, 250, 2).select(
            page=pl.lit(name),
            time="time",
            type=kind,
            message="text",
            reactions=_count(usual),
            comments=_count(usual / 10),
            shares=_count(usual / 20),
        )
        for name, usual in (("demo_daily", 200), ("demo_weekly", 3000))
    )


def shares(random: np.random.Generator) -> pl.DataFrame:
    """Two circles of 60 users. A link spreads in one of them, in a flash or over a day or two."""
    rows = []
    for item in range(70):
        users = random.choice(60, random.integers(25, 50), replace=False) + 60 * random.integers(2)
        ages = np.append(0, random.exponential(random.choice([1, 10]), len(users) - 1))
        rows += [(f"u{user}", f"link{item}", item * 8 + age) for user, age in zip(users, ages, strict=True)]
    frame = pl.DataFrame(rows, ["user", "item", "hours"], orient="row").filter(pl.col("hours") < 69 * 8 + 6)
    return frame.sort("hours").select("user", "item", time=START + pl.duration(minutes=(pl.col("hours") * 60).round()))


if __name__ == "__main__":
    for make in (instagram, facebook, shares):
        table = make(np.random.default_rng(0))
        table.write_csv(Path(__file__).with_name(f"{make.__name__}.csv"), datetime_format="%Y-%m-%d %H:%M")
