"""The hours at which an account posts, against each country's waking hours.

A time of exactly midnight UTC is a date without an hour and is passed over. Misleads when posts are
scheduled for an audience abroad, or an export gives local times without their offset.
"""

from functools import cache
from types import MappingProxyType

import numpy as np
from scipy import sparse

from extractors.base import Likelihoods, Weighing
from extractors.batch import Batch
from extractors.core.arrays import Floats, Ints
from extractors.core.countries import CODES, POSITION
from extractors.mix import read_data

_MINUTES_A_DAY = 24 * 60
_MICROSECONDS_A_MINUTE = 60_000_000
#: Relative posting activity in each local hour from midnight: asleep at four, busiest in the evening.
_ACTIVITY = (2, 1, 0.5, 0.3, 0.3, 0.6, 1.5, 3, 4.5, 5.5, 6, 6, 6.5, 6, 5.5, 5.5, 6, 6.5, 7.5, 7.5, 7, 6, 4.5, 3)
#: Scheduled posts go out on the local hour, which gives away offsets of half an hour such as India's.
_ON_THE_HOUR, _ON_THE_HALF = 4.0, 2.0
#: One time alone is mostly the moment at which the account was collected.
_FEWEST_POSTS = 2
#: An account keeps its habits, so n posts tell as much as this power of n independent ones.
_INDEPENDENCE = 0.6
#: More posts than this show the same habit again.
_PLENTY = 30


@cache
def _log_activity() -> Floats:
    """UTC minute of the day by country."""
    minute = np.arange(_MINUTES_A_DAY)
    local = np.interp(minute / 60 - 0.5, np.arange(24), _ACTIVITY, period=24)
    local *= np.select([minute % 60 == 0, minute % 60 == 30], [_ON_THE_HOUR, _ON_THE_HALF], 1)
    activity = np.full((len(CODES), _MINUTES_A_DAY), 1e-3)
    for row in read_data("utc_offsets.csv"):
        activity[POSITION[row["country"]]] += float(row["share"]) * np.roll(local, -int(row["minutes"]))
    return np.log(activity / activity.mean(axis=1, keepdims=True)).T.astype(np.float32, order="C")


class Hours(Weighing):
    name = "hours"
    title = "posting hours"
    features = ("fit",)
    trust = MappingProxyType({"fit": 0.5})

    def weigh(self, batch: Batch) -> Likelihoods:
        time = batch.posts["time"].to_physical().fill_null(0).to_numpy() % (_MINUTES_A_DAY * _MICROSECONDS_A_MINUTE)
        counts = np.bincount(batch.post_account[time > 0], minlength=batch.size)
        timed = (time > 0) & (counts >= _FEWEST_POSTS)[batch.post_account]
        account = np.flatnonzero(counts >= _FEWEST_POSTS)
        counts, minute = counts[account], time[timed] // _MICROSECONDS_A_MINUTE
        weight = np.repeat(np.minimum(counts, _PLENTY) ** _INDEPENDENCE / counts, counts).astype(np.float32)
        posts = sparse.csr_array((weight, minute, np.append(0, np.cumsum(counts))), (len(account), _MINUTES_A_DAY))

        def quote(row: Ints, country: Ints) -> list[str]:
            turn = posts[row] @ np.exp(2j * np.pi * np.arange(_MINUTES_A_DAY) / _MINUTES_A_DAY)
            return [f"around {hour:02}:00 UTC" for hour in np.rint(np.angle(turn) * 12 / np.pi).astype(int) % 24]

        return Likelihoods(account, posts @ _log_activity(), lambda row, country, ratio: [ratio], quote)
