"""Compose the invented data/twitter_profiles.csv from phrases.toml, the same every time.

Usage: python data/examples/make_profiles.py > data/twitter_profiles.csv
"""

import csv
import random
import sys
import tomllib
from pathlib import Path

PROFILES = 630
#: How often a profile has each kind of location.
LOCATION_KINDS = {"places": 0.76, "ambiguous": 0.05, "jokes": 0.07, "two_countries": 0.02, "empty": 0.1}
#: How often a bio or post is a phrase that could come from anywhere, so that a model has something to get wrong.
NONDESCRIPT = 0.2
WITH_FLAG, WITH_SITE, WITH_GEOTAG = 0.12, 0.2, 0.15

PHRASES = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))
chance = random.Random(1)


def pick(alternatives: str, count: int = 1, separator: str = "") -> str:
    return separator.join(chance.sample(alternatives.split("|"), count))


def flag(country: str) -> str:
    return "".join(chr(ord("🇦") + ord(letter) - ord("A")) for letter in country)


def profile(number: int, country: str) -> dict[str, object]:
    local, anywhere = PHRASES["countries"][country], PHRASES["anywhere"]
    locations = {"empty": "", "ambiguous": local["places"], **anywhere, **local}
    (kind,) = chance.choices(list(LOCATION_KINDS), list(LOCATION_KINDS.values()))
    bios, posts = (anywhere[field] if chance.random() < NONDESCRIPT else local[field] for field in ("bios", "posts"))
    return {
        "account": f"demo_user_{number:03}",
        "name": pick(local["names"]) + (f" {flag(country)}" if chance.random() < WITH_FLAG else ""),
        "bio": pick(bios, chance.randint(1, 3), " · "),
        "url": f"https://made-up-demo-{number:03}.{local['domain']}" if chance.random() < WITH_SITE else "",
        "location": pick(locations[kind]),
        "followers": int(chance.lognormvariate(5.5, 1.5)),
        "captions": pick(posts, chance.randint(1, 2), " … "),
        "geotags": pick(local["places"]) if chance.random() < WITH_GEOTAG else "",
    }


def main() -> None:
    countries = list(PHRASES["countries"]) * (PROFILES // len(PHRASES["countries"]))
    chance.shuffle(countries)
    rows = [profile(number, country) for number, country in enumerate(countries, 1)]
    writer = csv.DictWriter(sys.stdout, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)


if __name__ == "__main__":
    main()
