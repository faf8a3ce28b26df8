"""Names of countries, regions and towns in text, hashtags, handles and link hosts, in any script.

Misleads when the place is an origin, a trip, a team, a piece of news or a person's name; `mentions` learns how
often, from the words around it.
"""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import ClassVar

import numpy as np

from extractors.batch import Batch, Field, among
from extractors.context import HOME, ORIGIN, PLAIN, TRIP, WITHIN, read_context
from extractors.core.arrays import Bools, Floats, Ints, run_starts
from extractors.core.countries import NOWHERE
from extractors.evidence import Evidence
from extractors.local_terms import DEMONYM_REACH, demonyms
from extractors.mentions import POOLED, Mentioning, Mentions, Readings, pooled, span
from extractors.place_finding import find_places
from extractors.places.gazetteer import COUNTRY, load_gazetteer

#: Features that are a cue times the surprise, in nats, with which another signal meets the place's country.
_CONFRONTED = {
    f"{cue}_despite_{rival}": (cue, rival)
    for cue, rival in (
        ("home", "language"),
        ("home", "wording"),
        ("only_origin", "language"),
        ("only_trip", "language"),
    )
}
_MOST_SURPRISE = 10


def _nationalities(batch: Batch) -> tuple[Ints, Ints]:
    """In order, the word after each demonym or country's name in a profile, and its country."""
    gazetteer, found = load_gazetteer(), batch.once(find_places)
    place = gazetteer.reading_place.take(gazetteer.first_reading.take(found.entry))
    named = (gazetteer.place_kind.take(place) == COUNTRY) & (found.part == 0)
    word, country = map(np.append, demonyms(batch), (found.end_word[named], place[named]), strict=True)
    kept = np.flatnonzero(batch.word_field.take(word - 1) <= Field.BIO)
    kept = kept[np.argsort(word[kept], kind="stable")]
    return word[kept], country[kept]


def _abroad(batch: Batch, found: Mentions) -> Bools:
    """Whether each name is where someone of another country is, as in `Brasileira em Dublin`."""
    (word, people), gazetteer = batch.once(_nationalities), load_gazetteer()
    if not len(word):
        return np.zeros(len(found.entry), dtype=bool)
    first, cue = found.first_word, batch.once(read_context).cue_before.take(found.first_word)
    last = np.maximum(np.searchsorted(word, first) - 1, 0)
    near = (first > word[last]) & (first - word[last] < DEMONYM_REACH) & ((cue == WITHIN) | (cue == HOME))
    near &= batch.text.word_string.take(word[last] - 1) == batch.text.word_string.take(first)
    return near & (gazetteer.reading_country.take(gazetteer.first_reading.take(found.entry)) != people[last])


class _Places(Mentioning):
    fields: ClassVar[tuple[Field, ...]]

    def mentions(self, batch: Batch) -> Mentions:
        found = batch.once(find_places)
        return found.take(among(batch.word_field.take(found.first_word), *self.fields))

    def readings(self) -> Readings:
        gazetteer = load_gazetteer()
        return Readings(gazetteer.first_reading, gazetteer.reading_country, gazetteer.reading_share)

    def at_home(self, batch: Batch, found: Mentions) -> Bools:
        context = batch.once(read_context)
        cued = (context.cue_before.take(found.first_word) == HOME) | (
            context.cue_after.take(found.end_word - 1) == HOME
        )
        return cued | _abroad(batch, found)

    def traits(self, batch: Batch, found: Mentions) -> Sequence[Ints]:
        gazetteer = load_gazetteer()
        reading = gazetteer.first_reading.take(found.entry)
        place, country = gazetteer.reading_place.take(reading), gazetteer.reading_country.take(reading)
        kind = np.where(gazetteer.name_is_code.take(found.entry), 3, gazetteer.place_kind.take(place))
        size = np.log10(gazetteer.place_population.take(place) + 1.0) * 2
        # `Leeds, England`: two names side by side that agree are seldom ordinary words.
        pair = (found.end_word[:-1] == found.first_word[1:]) & (found.entry[:-1] != found.entry[1:])
        pair &= np.diff(batch.text.word_string.take(found.first_word)) == 0
        pair = pair * (1 + (country[:-1] == country[1:])) * (found.part[1:] == 0) * (found.part[:-1] == 0)
        neighbours = np.zeros(len(kind), dtype=np.int64)
        neighbours[:-1] += pair
        neighbours[1:] += 3 * pair
        return (
            kind,
            kind + 4 * gazetteer.reading_primary.take(reading) + 8 * size.astype(np.int64),
            np.clip(gazetteer.place_odds(found.entry, in_text=True), -8, 8).astype(np.int64) + 8,
            kind + 4 * np.where(found.settled == NOWHERE, neighbours, 9),
            batch.word_field.take(found.first_word),
        )


class BioPlaces(_Places):
    name = "bio_place"
    title = "place in profile"
    fields = (Field.NAME, Field.BIO, Field.HANDLE, Field.URL, Field.EMAIL)
    rivals = ("language", "wording")
    features = (*POOLED, "country_name", "last", "settled", "abroad", "home", "only_origin", "only_trip", *_CONFRONTED)
    trust = MappingProxyType(
        {
            "strength": 3.0,
            "abroad": 2.0,
            "home_despite_language": 0.3,
            "home_despite_wording": 0.3,
            "only_trip_despite_language": -0.5,
        }
    )

    def extract(self, batch: Batch) -> Evidence:
        believed, context, gazetteer = batch.once(self.believe), batch.once(read_context), load_gazetteer()
        found, strength, hits = believed.mentions, believed.strength, believed.hits
        before, after = context.cue_before[found.first_word], context.cue_after[found.end_word - 1]
        is_country = gazetteer.place_kind[gazetteer.reading_place[believed.reading]] == COUNTRY
        features = [
            *pooled(believed),
            hits.most(strength * is_country),
            hits.most(strength * run_starts(believed.passage[::-1])[::-1] * (found.part == 0)),
            hits.most(strength * (found.settled != NOWHERE)),
            hits.most(np.sqrt(strength) * _abroad(batch, found)),
            hits.most(strength * self.at_home(batch, found)),
            *[hits.total((before != cue) & (after != cue)) == 0 for cue in (ORIGIN, TRIP)],
            *np.zeros((len(_CONFRONTED), len(hits.best))),
        ]
        return hits.evidence(hits.strength, features)

    def confront(self, evidence: Evidence, beliefs: Mapping[str, Floats]) -> None:
        """A stated home must outweigh an emigrant's language and wording, however sure those are.

        An origin or a trip is likely to be home as well only for someone who writes its language.
        """
        for name, (cue, rival) in _CONFRONTED.items():
            if rival in beliefs:
                surprise = -np.log(beliefs[rival] + np.exp(-_MOST_SURPRISE))
                cued = evidence.features[:, self.features.index(cue)]
                evidence.features[:, self.features.index(name)] = cued**2 * surprise


class PostPlaces(_Places):
    name = "post_place"
    title = "place in posts"
    fields = (Field.CAPTION, Field.COMMENT)
    features = (*POOLED, "in_tag", "country_name", "names", "span")

    def extract(self, batch: Batch) -> Evidence:
        believed, gazetteer = batch.once(self.believe), load_gazetteer()
        found, strength, hits = believed.mentions, believed.strength, believed.hits
        is_country = gazetteer.place_kind[gazetteer.reading_place[believed.reading]] == COUNTRY
        features = [
            *pooled(believed),
            hits.most(strength * (batch.once(read_context).tag[found.first_word] != PLAIN)),
            hits.most(strength * is_country),
            np.log1p(np.minimum(hits.total(strength * believed.first_of_its_name), 10)),
            span(batch, believed),
        ]
        return hits.evidence(hits.strength * features[POOLED.index("share")] ** 0.5, features)
