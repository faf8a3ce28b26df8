"""Names of countries, regions and towns in text, hashtags, handles and link hosts, in any script.

Misleads when the place is an origin, a trip, a team, a piece of news or a person's name; `mentions` learns how
often, from the words around it.
"""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from extractors.batch import Batch, Field, among
from extractors.context import HOME, ORIGIN, PLAIN, TRIP, read_context, read_parts
from extractors.core.arrays import Ints, run_starts
from extractors.evidence import Evidence
from extractors.mentions import POOLED, Mentioning, Mentions, Readings, letter_case, pooled, span, with_parts
from extractors.places.gazetteer import CITY, COUNTRY, load_gazetteer

#: People a town needs before its name is looked for inside longer words, by the name's length from three letters.
_INSIDE_WORDS_FROM = np.array([np.inf, np.inf, np.inf, 1e6, 5e5, 1e5, 5e4, 2e4])


#: A name with lower log-odds of being a place, such as `plant` or `White`, is one only after a cue.
_ORDINARY_BELOW = -1.9
_LONGEST_ENDING = 3


def find_places(batch: Batch) -> Mentions:
    gazetteer, context = load_gazetteer(), batch.once(read_context)
    first, end, name = gazetteer.scan(batch.text, everything=True)
    # A bare code is a place only in capitals, as in `Austin, TX`, or right after a cue, as in `📍sg`.
    code = gazetteer.name_is_code.take(name)
    kept = np.where(code, letter_case(batch, first) == 2, gazetteer.place_odds(name, in_text=True) > _ORDINARY_BELOW)
    kept |= (context.cue_before.take(first) == HOME) | (context.cue_after.take(end - 1) == HOME) & code
    kept &= gazetteer.name_is_place.take(name)
    # The `uk` of `shop.co.uk` is the domain signal's to count.
    letters = batch.text.word_end[end - 1] - batch.text.word_start[first]
    kept &= (letters > _LONGEST_ENDING) | (batch.text.codepoints.take(batch.text.word_origin[first] - 1) != ord("."))
    # Ids are often random letters and digits, in which short names turn up by chance.
    kept &= (batch.word_field.take(first) != Field.HANDLE) | (letters > 5)

    parts = batch.once(read_parts)
    which, inner = gazetteer.find(parts.hashes)
    reading = gazetteer.first_reading.take(inner)
    place = gazetteer.reading_place.take(reading)
    people = np.where(gazetteer.place_kind[place] == CITY, gazetteer.place_population[place], 1e6)
    famous = gazetteer.reading_primary.take(reading) & (
        people >= _INSIDE_WORDS_FROM.take(parts.length[which], mode="clip")
    )
    famous &= gazetteer.place_odds(inner, in_text=True) > _ORDINARY_BELOW
    return with_parts(batch, (first[kept], end[kept], name[kept]), which[famous], inner[famous])


class _Places(Mentioning):
    fields: ClassVar[tuple[Field, ...]]

    def mentions(self, batch: Batch) -> Mentions:
        found = batch.once(find_places)
        return found.take(among(batch.word_field.take(found.first_word), *self.fields))

    def readings(self) -> Readings:
        gazetteer = load_gazetteer()
        return Readings(gazetteer.first_reading, gazetteer.reading_country, gazetteer.reading_share)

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
            kind + 4 * neighbours,
        )


class BioPlaces(_Places):
    name = "bio_place"
    title = "place in profile"
    fields = (Field.NAME, Field.BIO, Field.HANDLE, Field.URL, Field.EMAIL)
    features = (*POOLED, "home", "origin", "trip", "country_name", "last")

    def extract(self, batch: Batch) -> Evidence:
        believed, context, gazetteer = batch.once(self.believe), batch.once(read_context), load_gazetteer()
        found, strength, hits = believed.mentions, believed.strength, believed.hits
        before, after = context.cue_before[found.first_word], context.cue_after[found.end_word - 1]
        is_country = gazetteer.place_kind[gazetteer.reading_place[believed.reading]] == COUNTRY
        features = [
            *pooled(believed),
            *[hits.most(strength * ((before == cue) | (after == cue))) for cue in (HOME, ORIGIN, TRIP)],
            hits.most(strength * is_country),
            hits.most(strength * run_starts(believed.passage[::-1])[::-1] * (found.part == 0)),
        ]
        return hits.evidence(hits.strength, features)


class PostPlaces(_Places):
    name = "post_place"
    title = "place in posts"
    fields = (Field.CAPTION, Field.GEOTAG, Field.COMMENT)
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
