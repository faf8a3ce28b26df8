"""Flag emoji in the name, bio, captions and comments.

Misleads when the flag is an origin, a cause, a football team or one of a traveller's row of flags.
"""

from string import ascii_uppercase

import numpy as np

from extractors.base import Pointing
from extractors.batch import Batch, Field, among
from extractors.context import TRIP, read_context
from extractors.core.arrays import Bools, Ints, run_starts
from extractors.core.countries import NOWHERE, POSITION
from extractors.evidence import Evidence, Hits

_REGIONAL_A, _TAG_A, _BLACK_FLAG = 0x1F1E6, 0xE0061, 0x1F3F4
_PIN = ord("📍")
#: England, Scotland and Wales: a black flag, five tag letters of which the first two are the country, an end tag.
_SUBDIVISION_LENGTH = 7
#: Flags that stand for part of a country. UM's is drawn like that of the United States and picked by mistake.
_ALSO = {"UM": "US", "EA": "ES", "IC": "ES", "CP": "FR", "MF": "FR", "HM": "AU", "BV": "NO", "SJ": "NO"}
_COUNTRY = np.array(
    [[POSITION.get(_ALSO.get(a + b, a + b), NOWHERE) for b in ascii_uppercase] for a in ascii_uppercase]
)
#: How far before a flag, in characters, a pin still refers to it.
_PIN_REACH = 25
#: A flag in a caption or a comment, next to one in the profile.
_IN_POST = 0.3
#: Flags that are now flown everywhere for a cause, as they were not in most training accounts.
_CAUSES = [POSITION["UA"], POSITION["PS"]]
#: What such a flag counts for, as does one that only illustrates a trip or a liking.
_SECOND_HAND = 0.3


class Flags(Pointing):
    name = "flag"
    title = "flag"
    features = ("in_profile", "in_name", "first", "last", "pinned", "in_a_row", "posts", "share_of_posts")

    def extract(self, batch: Batch) -> Evidence:
        codepoints = batch.text.codepoints
        start, end, country = _find_flags(codepoints)
        passage = batch.text.string_at(start)
        field = batch.passage_field[passage]
        profile = among(field, Field.NAME, Field.BIO)
        first, last = run_starts(passage), run_starts(passage[::-1])[::-1]
        pins = np.append(-1, np.flatnonzero(codepoints == _PIN))
        pin = pins[np.searchsorted(pins, start) - 1]
        pinned = (pin >= batch.text.offsets[passage]) & (start - pin <= _PIN_REACH)

        hits = Hits(
            batch.passage_account[passage],
            country,
            np.where(profile, 1.0, _IN_POST),
            batch.passage_post[passage],
            lambda rows: batch.text.quote(start[rows], end[rows]),
        )
        in_profile, posts = hits.most(profile), hits.total(~profile)
        rivals = np.maximum(hits.over_account(in_profile), 1)
        share_of_posts = posts / (hits.over_account(posts) + 1)
        features = (
            in_profile / rivals,
            hits.most(field == Field.NAME) / rivals,
            hits.most(profile & first & ~last),
            hits.most(profile & last & ~first),
            hits.most(profile & pinned),
            in_profile * (rivals > 2),
            np.log1p(np.minimum(posts, 20)),
            share_of_posts,
        )
        worth = hits.most(np.where(np.isin(country, _CAUSES) | _after_a_trip(batch, start, passage), _SECOND_HAND, 1))
        strength = np.maximum(in_profile / rivals, _IN_POST * share_of_posts)
        return hits.evidence(worth * strength, [worth * feature for feature in features])


def _after_a_trip(batch: Batch, start: Ints, passage: Ints) -> Bools:
    """True for the flags of `Next stop: New Zealand 🇳🇿` and `Japan lover 🇯🇵`."""
    text, context = batch.text, batch.once(read_context)
    word = np.searchsorted(text.word_origin, start)[:, None] - np.arange(1, 3)
    flag, back = np.nonzero(word >= text.first_word[passage, None])
    word = word[flag, back]
    cued = (context.cue_before[word] == TRIP) | (context.cue_after[word] == TRIP)
    return np.bincount(flag, cued, len(start)) > 0


def spell_a_flag(codepoints: np.ndarray) -> np.ndarray:
    """Whether each is a letter of a flag. Taken one at a time, those of Bosnia's would speak for Brazil."""
    return (codepoints >= _REGIONAL_A) & (codepoints < _REGIONAL_A + 26) | (codepoints >= _TAG_A)


def _find_flags(codepoints: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each flag's first character, the character after its last, and its country, in reading order."""
    high = np.flatnonzero(codepoints >= _REGIONAL_A)
    regional = high[codepoints[high] < _REGIONAL_A + 26]
    # Flags in a row have nothing between them, so letters pair up from the start of each run.
    run_start = np.maximum.accumulate(np.where(run_starts(regional - np.arange(len(regional))), regional, 0))
    black = high[(codepoints[high] == _BLACK_FLAG) & (high + _SUBDIVISION_LENGTH < len(codepoints))]
    start = np.sort(np.concatenate([regional[(regional - run_start) % 2 == 0], black]))
    tagged = codepoints[start] == _BLACK_FLAG
    a, b = (codepoints[start + tagged + at].astype(np.int64) - np.where(tagged, _TAG_A, _REGIONAL_A) for at in (0, 1))
    country = np.where((a >= 0) & (a < 26) & (b >= 0) & (b < 26), _COUNTRY[a % 26, b % 26], NOWHERE)
    real = country != NOWHERE
    return start[real], (start + np.where(tagged, _SUBDIVISION_LENGTH, 2))[real], country[real]
