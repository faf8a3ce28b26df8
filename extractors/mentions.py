"""Learns when a listed name, met in running text, tells where the writer lives.

A mention is telling with some probability, its reliability; otherwise the writer is as likely to live in its
country as anyone who writes that language. The reliability is a logistic model over the name itself, what kind
of name it is, how it is written and the words around it. So `Nice` and `Reading` fade without a stop list, and
a name never seen in training is judged by its kind.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from extractors.base import Examples, Pointing
from extractors.batch import Batch, Field
from extractors.context import CUES, read_context, read_parts
from extractors.core.arrays import Bools, Floats, Hashes, HashIndex, Ints, run_starts, spread
from extractors.core.countries import NOWHERE
from extractors.evidence import Hits
from extractors.language import language_background
from extractors.tokens import combine, common_tokens, once_per_account

#: A mention less reliable than this is no evidence.
FAINTEST = 0.04
_RELIABLE_FROM = 0.2
#: Before any training, a mention is about this reliable, as log-odds.
_PRIOR_LOG_ODDS = -1.5
_RIDGE = 0.6
_ITERATIONS = 60
_LENGTH_CLASS = np.array([0, 0, 1, 2, 3, 4, 5, 6, 6, 7, 7, 7, 8])


@dataclass(frozen=True)
class Mentions:
    """Listed names found in a batch."""

    first_word: Ints
    end_word: Ints
    entry: Ints  # the name's place in its list
    part: Ints  # 0 for whole words; the number of letters at the start of a word, or minus those at its end
    settled: Ints  # the country, where the name beside it leaves only one; else NOWHERE

    def take(self, rows: Ints | Bools) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def letters(self, batch: Batch) -> tuple[Ints, Ints]:
        start, end = batch.text.word_start.take(self.first_word), batch.text.word_end.take(self.end_word - 1)
        return np.where(self.part < 0, end + self.part, start), np.where(self.part > 0, start + self.part, end)


def with_parts(batch: Batch, whole: tuple[Ints, Ints, Ints], which: Ints, entry: Ints) -> Mentions:
    """Whole-word mentions, then the longest of the `which` parts at each end of each word that is not one."""
    parts = batch.once(read_parts)
    free = np.ones(len(batch.word_field), dtype=bool)
    free[whole[0]] = False
    kept = free[parts.word[which]] & run_starts(2 * parts.word[which] + parts.is_ending[which])
    which, entry = which[kept], entry[kept]
    word, part = parts.word[which], np.where(parts.is_ending[which], -1, 1) * parts.length[which]
    columns = zip((*whole, np.zeros_like(whole[0])), (word, word + 1, entry, part), strict=True)
    first, end, entry, part = map(np.concatenate, columns)
    return Mentions(first, end, entry, part, np.full(len(first), NOWHERE))


def letter_case(batch: Batch, first_word: Ints) -> Ints:
    """0 for `paris`, 1 for `Paris`, 2 for `PARIS`, 3 where the first letter is not plain Latin."""
    text = batch.text
    first, second = (text.codepoints.take(text.word_origin.take(first_word) + at) for at in (0, 1))
    capital = (first <= ord("Z")).astype(np.int64)
    return np.where(first > ord("z"), 3, capital + capital * ((second >= ord("A")) & (second <= ord("Z"))))


@dataclass(frozen=True)
class Readings:
    """The countries each entry of a list can stand for: `country[first[entry]:first[entry + 1]]`."""

    first: Ints
    country: Ints
    share: Floats

    def of(self, found: Mentions, smallest_share: float = 0.08) -> tuple[Ints, Ints, Floats]:
        """The mention, the reading and its share, for each reading worth a row."""
        first = self.first.take(found.entry)
        owner, reading = spread(first, self.first.take(found.entry + 1) - first)
        settled = found.settled.take(owner)
        share = np.where(settled == NOWHERE, self.share.take(reading), settled == self.country.take(reading))
        likely = share >= smallest_share
        return owner[likely], reading[likely], share[likely]


@dataclass(frozen=True)
class Believed:
    """The readings of the mentions that are reliable enough to be evidence."""

    mentions: Mentions  # one per reading
    reading: Ints
    passage: Ints
    reliability: Floats  # of the mention, whichever reading is meant
    strength: Floats
    hits: Hits
    first_of_its_name: Bools  # within its account


class Mentioning(Pointing):
    @abstractmethod
    def mentions(self, batch: Batch) -> Mentions: ...

    @abstractmethod
    def readings(self) -> Readings: ...

    @abstractmethod
    def traits(self, batch: Batch, found: Mentions) -> Sequence[Ints]:
        """What the list knows of each mention, as small numbers. The first is its kind."""

    def at_home(self, batch: Batch, found: Mentions) -> Bools:
        """Whether each mention is given as where the writer lives."""
        return np.zeros(len(found.entry), dtype=bool)

    def _tokens(self, batch: Batch, found: Mentions) -> Hashes:
        """Mentions by templates."""
        text, context = batch.text, batch.once(read_context)
        first, last = found.first_word, found.end_word - 1
        start, end = found.letters(batch)
        name, glued = text.hashes(start, end), np.sign(found.part) + 1
        case, field, tag = letter_case(batch, first), batch.word_field.take(first), context.tag.take(first)
        length = _LENGTH_CLASS.take(end - start, mode="clip")
        script = np.frexp(text.letters.take(start))[1]
        passage = text.word_string.take(first)
        opens, closes = text.first_word.take(passage) == first, text.first_word.take(passage + 1) == last + 1
        previous = text.word_hashes.take(first - 1) * ~opens
        following = text.word_hashes.take(last + 1, mode="clip") * ~closes
        traits = self.traits(batch, found)
        # What a name means elsewhere says little where it is given as a home: `Jepang` is mostly a topic.
        home = self.at_home(batch, found)
        name = name + home.astype(np.uint64)
        templates = [
            (name, glued != 1),
            (name, case + 4 * tag + 12 * (field == Field.NAME)),
            (length + 16 * script, glued + 4 * np.minimum(last - first, 2)),
            (traits[0], field + 16 * tag + 64 * case + 256 * glued),
            (previous,),
            (following,),
            (context.sign_before.take(first),),
            (text.codepoints.take(text.origin.take(end - 1) + 1),),
            (context.cue_before.take(first) + len(CUES) * context.cue_after.take(last), field),
            *[(trait, (glued != 1) + 2 * home) for trait in traits],
        ]
        return np.stack([combine(salt, *parts) for salt, parts in enumerate(templates)], axis=1)

    def learn(self, examples: Sequence[Examples]) -> dict[str, np.ndarray]:
        from scipy.optimize import minimize

        readings, rows, counted = self.readings(), [], []
        for each, background in zip(examples, language_background(examples), strict=True):
            found = self.mentions(each.batch)
            account = each.batch.passage_account[each.batch.text.word_string[found.first_word]]
            tokens = self._tokens(each.batch, found)
            counted.append(once_per_account(np.repeat(account, tokens.shape[1]), tokens.ravel()))
            owner, reading, share = readings.of(found)
            country = readings.country[reading]
            # The likelihood of the truth, against its background, if the mention is telling.
            told = share * (country == each.truth[account[owner]]) / background[account[owner]]
            # An account that repeats a name is still one witness.
            _, repeat, repeats = np.unique(combine(0, account, found.entry), return_inverse=True, return_counts=True)
            rows.append((tokens, np.bincount(owner, told, minlength=len(account)), 1 / repeats[repeat]))
        tokens, told, weight = (np.concatenate(column) for column in zip(*rows, strict=True))
        vocabulary = common_tokens(counted)
        design = _design(HashIndex(vocabulary), tokens)

        def loss(weights: Floats) -> tuple[float, Floats]:
            reliability = _reliability(design, weights)
            likelihood = reliability * told + 1 - reliability + 1e-9
            slope = weight * (1 - told) / likelihood * reliability * (1 - reliability)
            penalty = _RIDGE * weights
            return -(weight * np.log(likelihood)).sum() + (penalty * weights).sum() / 2, design.T @ slope + penalty

        weights = np.zeros(len(vocabulary))
        if len(vocabulary):
            # Scaling by frequency lets rare and common tokens converge together.
            scale = 1 / np.sqrt(_RIDGE + 0.02 * (design.T @ weight))

            def scaled(steps: Floats) -> tuple[float, Floats]:
                value, slope = loss(steps * scale)
                return value, slope * scale

            weights = scale * minimize(scaled, weights, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS}).x
        return {"tokens": vocabulary, "weights": weights.astype(np.float16)}

    @cached_property
    def _index(self) -> HashIndex:
        return HashIndex(self.learned["tokens"])

    @cached_property
    def _weights(self) -> Floats:
        return self.learned["weights"].astype(np.float32)

    def believe(self, batch: Batch) -> Believed:
        found, readings, text = self.mentions(batch), self.readings(), batch.text
        reliability = _reliability(_design(self._index, self._tokens(batch, found)), self._weights)
        kept = np.flatnonzero(reliability >= FAINTEST)
        owner, reading, share = readings.of(found.take(kept))
        found, reliability = found.take(kept[owner]), reliability[kept[owner]]
        passage, strength = text.word_string[found.first_word], reliability * share

        def quote(rows: Ints) -> list[str]:
            last = text.origin[text.word_end[found.end_word[rows] - 1] - 1]
            return text.quote(text.word_origin[found.first_word[rows]], last + 1)

        account, post = batch.passage_account[passage], batch.passage_post[passage]
        novel = np.zeros(len(account), dtype=bool)
        novel[np.unique(combine(0, account, reading), return_index=True)[1]] = True
        hits = Hits(account, readings.country[reading], strength, post, quote)
        return Believed(found, reading, passage, reliability, strength, hits, novel)


def _design(index: HashIndex, tokens: Hashes) -> sparse.csr_array:
    which, column = index.find(tokens.ravel())
    starts = np.searchsorted(which, np.arange(len(tokens) + 1) * tokens.shape[1])
    return sparse.csr_array((np.ones(len(which), dtype=np.float32), column, starts), (len(tokens), len(index)))


def _reliability(design: sparse.csr_array, weights: Floats) -> Floats:
    return 1 / (1 + np.exp(-(design @ weights + _PRIOR_LOG_ODDS)))


def span(batch: Batch, believed: Believed) -> Floats:
    """How far apart in time a country's reliable mentions lie: one trip's are close together."""
    day = np.append(batch.post_day, np.nan)[batch.passage_post[believed.passage]]
    counted = ~np.isnan(day) & (believed.strength >= _RELIABLE_FROM)
    last, first = (believed.hits.most(np.where(counted, each, -np.inf)) for each in (day, -day))
    return np.log1p((last + first).clip(0, 365) / 7)


#: What `pooled` returns, in order.
POOLED = ("best", "best_squared", "others", "share", "share_squared")


def pooled(believed: Believed) -> list[Floats]:
    """How strong a country's best mention is, what the others add, and its share among all countries."""
    hits = believed.hits
    total = hits.total(believed.strength)
    share = total / (hits.over_account(total) + 0.5)
    return [hits.strength, hits.strength**2, np.log1p(np.clip(total - hits.strength, 0, 20)), share, share**2]
