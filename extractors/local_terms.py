"""Words that belong to a country: demonyms, national platforms, festivals, regional words and personal names.

The lists in `data/local_terms/` need no training rows, so they find bloggers in countries the corpus hardly
has. Misleads for emigrants, who take their names, food and festivals with them.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from extractors.batch import Batch, Field
from extractors.context import read_parts
from extractors.core.arrays import Ints, spread
from extractors.core.countries import POSITION
from extractors.evidence import Evidence
from extractors.mentions import POOLED, Mentioning, Mentions, Readings, pooled, span, with_parts
from extractors.mix import DATA, INSTAGRAM
from extractors.phrases import Phrases, read_list

KINDS = ("demonym", "institution", "culture", "variety", "name")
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
    # Commenters' words are their own.
    return found.take(batch.word_field.take(found.first_word) != Field.COMMENT)


class LocalTerms(Mentioning):
    name = "local_term"
    title = "local term"
    features = (*POOLED, "in_profile", "terms", "span", *KINDS)

    def mentions(self, batch: Batch) -> Mentions:
        return batch.once(_find_terms)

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
