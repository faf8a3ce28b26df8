"""Words that belong to a country: demonyms, national platforms, festivals, regional words and personal names.

The lists in `data/local_terms/` need no training rows, so they find bloggers in countries the corpus hardly
has. Misleads for emigrants, who take their names, food and festivals with them.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from extractors.batch import Batch, Field, among
from extractors.context import HOME, WITHIN, read_context, read_parts
from extractors.core.arrays import Ints, spread
from extractors.core.countries import POSITION
from extractors.evidence import Evidence
from extractors.mentions import POOLED, Mentioning, Mentions, Readings, letter_case, pooled, span, with_parts
from extractors.mix import DATA, INSTAGRAM
from extractors.phrases import Phrases, read_list

KINDS = ("demonym", "institution", "culture", "variety", "name")
_DEMONYM = KINDS.index("demonym")
#: Words from a demonym to the place where its bearer lives: enough for `Indian mom in the USA`.
DEMONYM_REACH = 4
#: Shorter terms turn up inside other words by chance.
_SHORTEST_INSIDE_WORDS = 5


@cache
def _term_list() -> tuple[Phrases, Ints, Readings]:
    """The terms, the kind of each, and its countries, shared out by the root of their size."""
    lines = [
        (kind, [POSITION[code] for code in head.split()], terms)
        for kind, name in enumerate(KINDS)
        for head, terms in read_list(DATA / "local_terms" / f"{name}.txt")
    ]
    line = np.repeat(np.arange(len(lines)), [len(terms) for _, _, terms in lines])
    counts = np.array([len(countries) for _, countries, _ in lines])
    term, listed = spread((np.cumsum(counts) - counts)[line], counts[line])
    country = np.concatenate([countries for _, countries, _ in lines])[listed]
    size = np.sqrt(INSTAGRAM[country])
    readings = Readings(np.append(0, np.cumsum(counts[line])), country, size / np.bincount(term, size)[term])
    kinds = np.array([kind for kind, _, _ in lines])[line]
    return Phrases([term for _, _, terms in lines for term in terms]), kinds, readings


def _find_terms(batch: Batch) -> Mentions:
    phrases, parts = _term_list()[0], batch.once(read_parts)
    long = np.flatnonzero(parts.length >= _SHORTEST_INSIDE_WORDS)
    which, term = phrases.find(parts.hashes[long])
    found = with_parts(batch, phrases.scan(batch.text), long[which], term)
    # Commenters' words are their own, and a venue's name only repeats its geotag.
    return found.take(~among(batch.word_field.take(found.first_word), Field.COMMENT, Field.GEOTAG))


def demonyms(batch: Batch) -> tuple[Ints, Ints]:
    """The word after each demonym, and its likeliest country."""
    found, (_, kinds, readings) = batch.once(_find_terms), _term_list()
    found = found.take((kinds.take(found.entry) == _DEMONYM) & (found.part == 0))
    return found.end_word, readings.country.take(readings.first.take(found.entry))


class LocalTerms(Mentioning):
    name = "local_term"
    title = "local term"
    features = (*POOLED, "in_profile", "terms", "span", *KINDS)

    def mentions(self, batch: Batch) -> Mentions:
        """Without the demonym of `Brasileira em Dublin`: the place says where she is, whichever country it is in."""
        found, text, cue = batch.once(_find_terms), batch.text, batch.once(read_context).cue_before
        own = (_term_list()[1].take(found.entry) == _DEMONYM) & (batch.word_field.take(found.first_word) <= Field.BIO)
        row = np.flatnonzero(own)
        room = text.first_word[text.word_string[found.first_word[row]] + 1] - found.end_word[row]
        owner, word = spread(found.end_word[row], np.minimum(room, DEMONYM_REACH))
        placed = np.isin(cue[word], (HOME, WITHIN)) & (letter_case(batch, word) != 0)
        return found.take(np.delete(np.arange(len(own)), row[owner[placed]]))

    def readings(self) -> Readings:
        return _term_list()[2]

    def traits(self, batch: Batch, found: Mentions) -> Sequence[Ints]:
        _, kinds, readings = _term_list()
        kind = kinds.take(found.entry)
        return kind, kind + len(KINDS) * readings.country.take(readings.first.take(found.entry))

    def extract(self, batch: Batch) -> Evidence:
        believed = batch.once(self.believe)
        strength, hits, kind = believed.strength, believed.hits, _term_list()[1][believed.mentions.entry]
        features = [
            *pooled(believed),
            hits.most(strength * (batch.passage_post[believed.passage] < 0)),
            np.log1p(np.minimum(hits.total(strength * believed.first_of_its_name), 10)),
            span(batch, believed),
            *[hits.most(strength * (kind == each)) for each in range(len(KINDS))],
        ]
        return hits.evidence(hits.strength, features)
