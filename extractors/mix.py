"""A mix is the share of each country among some accounts, as an array in the order of `CODES`."""

import csv
from pathlib import Path

import numpy as np

from extractors.core.arrays import Floats, Ints
from extractors.core.countries import CODES, INHABITANTS, POSITION

DATA = Path(__file__).with_name("data")

#: Users per head assumed where no Instagram figure is published; far fewer where it is blocked.
_UNLISTED_USERS_PER_HEAD, _BLOCKED = 0.1, {"CN": 0.004, "KP": 0.0001}
_FEWEST_USERS = 500
#: Any set of accounts is taken to hold this many more, spread like Instagram's, so that no share is zero.
SMOOTHING_ACCOUNTS = 50


def read_data(name: str) -> list[dict[str, str]]:
    """The rows of one of the extractors' CSV files."""
    return list(csv.DictReader((DATA / name).read_text(encoding="utf-8").splitlines()))


def _instagram_mix() -> Floats:
    per_head = np.array([_BLOCKED.get(code, _UNLISTED_USERS_PER_HEAD) for code in CODES])
    users = np.maximum(INHABITANTS * per_head, _FEWEST_USERS)
    for row in read_data("instagram_users.csv"):
        users[POSITION[row["country"]]] = float(row["users"])
    return users / users.sum()


INSTAGRAM = _instagram_mix()


def measure_mix(truth: Ints) -> Floats:
    """The smoothed mix of labelled accounts."""
    counts = np.bincount(truth, minlength=len(CODES)) + SMOOTHING_ACCOUNTS * INSTAGRAM
    return counts / counts.sum()
