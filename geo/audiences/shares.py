"""From the probabilities of single people to each audience's shares, with 90% intervals.

Adding up probabilities pulls every audience towards the population they were worked out for. So each audience's own
mix is estimated by EM, its people are weighed again for that mix, and then they are added up.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from extractors.core.arrays import Floats, Ints, run_starts, spread
from extractors.core.countries import CODES

#: A person's countries less likely than this are left out. At 0.02, small English-speaking countries lose out.
FAINTEST = 0.002
#: A country with less than this share, or less than this part of one person, is noise and is not listed.
SMALLEST_SHARE, _SMALLEST_PART = 0.005, 0.05
#: More rounds fit the model's faults rather than the audience.
_ROUNDS = 10
#: A country weighs at most this many times its clear cases (the sum of squared probabilities). Without the limit,
#: a rare country that the model slightly overrates for plain English takes the doubtful followers of the US.
_MOST_PER_CLEAR_CASE = 8.0
#: Audiences gather in few countries, so a country's weight fades where it stands for fewer people than this.
_FADES_BELOW = 1.0
#: Each audience is taken to hold this many more people, spread like the population.
_PRIOR_PEOPLE = 1.0
#: The model's errors do not average out, so an interval reaches either way by this multiple of the share in doubt.
#: Like the figures above, it was chosen on mixes drawn from the shipped model's test split.
_DOUBT_REACH = 1.75
#: Even a clear case is sometimes wrong, so the lower end leaves out one person and this share of the audience.
_MISPLACED = 0.004
#: The normal quantile of a two-sided 90% interval.
_Z = 1.645
#: A larger audience is sampled evenly, which moves a share by 0.3 points at most, and bounds the memory.
LARGEST_SAMPLE = 100_000
#: Audiences are worked on in groups of about this many people, where each audience counts for ten more.
_GROUP, _PER_AUDIENCE = 50_000, 10


@dataclass(frozen=True)
class Shares:
    """A row per (audience, country), by audience."""

    audience: Ints
    country: Ints
    share: Floats
    low: Floats
    high: Floats
    people: Floats  # in the whole audience


def sampling_interval(share: Floats, people: Floats) -> tuple[Floats, Floats]:
    """Wilson's 90% interval for a share among that many people."""
    spare = _Z**2 / people
    middle, reach = share + spare / 2, np.sqrt(spare * (np.maximum(share * (1 - share), 0) + spare / 4))
    return (middle - reach) / (1 + spare), (middle + reach) / (1 + spare)


def estimate_shares(members: sparse.csr_array, probabilities: sparse.csr_array, mix: Floats) -> Iterator[Shares]:
    """`members` is audiences by people. `probabilities` is people by countries, worked out for `mix`; none is empty."""
    people = np.diff(members.indptr)
    sampled = np.minimum(people, LARGEST_SAMPLE)
    starts = np.flatnonzero(run_starts(np.cumsum(sampled + _PER_AUDIENCE) // _GROUP))
    for first, end in pairwise([*starts, len(people)]):
        audience, nth = spread(np.zeros(end - first, dtype=int), sampled[first:end])
        whole = first + audience
        person = members.indices[members.indptr[whole] + nth * people[whole] // sampled[whole]]
        audience, country, share, doubt = _unmix(audience, probabilities[person], mix)
        audience += first
        size = sampled[audience]
        low = sampling_interval(np.maximum(share - 1 / size - _MISPLACED, 0), size)[0]
        high = sampling_interval(share, size)[1]
        low = np.maximum(share - np.hypot(share - low, _DOUBT_REACH * doubt), 0)
        high = np.minimum(share + np.hypot(high - share, _DOUBT_REACH * doubt), 1)
        yield Shares(audience, country, share, low, high, people[audience])


def _unmix(audience: Ints, probabilities: sparse.csr_array, mix: Floats) -> tuple[Ints, Ints, Floats, Floats]:
    """The (audience, country) pairs worth listing, the share of each, and how much of that share is in doubt."""
    key = np.repeat(audience * len(CODES), np.diff(probabilities.indptr)) + probabilities.indices
    present = np.bincount(key) > 0
    owner, country = np.divmod(np.flatnonzero(present), len(CODES))
    cells = (probabilities.data.astype(float), (np.cumsum(present) - 1)[key], probabilities.indptr)
    #: People by pairs, so that all audiences are solved at once and none touches another.
    chances = sparse.csr_array(cells, (len(audience), len(owner)))
    squares, prior = chances.power(2), mix[country]

    def add_up(factor: Floats, matrix: sparse.csr_array = chances, power: int = 1) -> Floats:
        """Over each pair's people, their probability once every country's odds are multiplied by its factor."""
        return factor**power * (matrix.T @ (chances @ factor) ** -power)

    factor = np.ones(len(owner))
    counts = plain = add_up(factor)
    clear = add_up(factor, squares, 2)
    for _ in range(_ROUNDS):
        weight = np.minimum(counts, _MOST_PER_CLEAR_CASE * clear)
        factor = weight**2 / (weight + _FADES_BELOW) / prior + _PRIOR_PEOPLE
        counts = add_up(factor)
    doubtful = counts - add_up(factor, squares, 2)

    # Nobody is evidence for their own country, so one person's part in the correction is taken back.
    people = np.bincount(audience)[owner]
    share = np.minimum((counts + (plain - counts) / people) / people, 1)
    doubt = (doubtful + (plain - clear - doubtful) / people) / people
    listed = share >= np.maximum(SMALLEST_SHARE, _SMALLEST_PART / people)
    return owner[listed], country[listed], share[listed], doubt[listed]
