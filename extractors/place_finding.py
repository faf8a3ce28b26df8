"""Finds the place names in a batch: as written, with a case ending, or inside a hashtag or handle."""

from functools import cache

import numpy as np

from extractors.batch import Batch, Field
from extractors.context import HOME, read_context, read_parts
from extractors.core.arrays import Bools, HashIndex, Ints, run_starts, spread
from extractors.core.characters import LETTER
from extractors.core.text import Text
from extractors.evidence import best_of_runs
from extractors.mentions import Mentions, letter_case, with_parts
from extractors.mix import DATA
from extractors.phrases import Phrases, read_list
from extractors.places.gazetteer import CITY, COUNTRY, REGION, load_gazetteer

#: People a town needs before its name is looked for inside longer words, by the name's length from three letters.
_INSIDE_WORDS_FROM = np.array([np.inf, np.inf, np.inf, 1e6, 5e5, 1e5, 5e4, 2e4])
#: A name with lower log-odds of being a place, such as `plant` or `White`, is one only after a cue.
_ORDINARY_BELOW = -1.9
_LONGEST_DOMAIN_ENDING = 3
_SHORTEST_STEM = 3
#: Without a preposition before it, an inflected word must hold a name with these log-odds.
_WELL_KNOWN = 4.0
#: What may stand between a town and its region or country. A slash, a bar or an emoji makes a list.
_JOINING_SIGNS = [0, *map(ord, ",-(،、")]
#: A country's name picks only a namesake this likely, or `Milan, USA` would be one place. A region picks any.
_SMALLEST_NAMESAKE = np.log(0.002)
#: The second name must mean the region or country this often, which the `Buffalo` of `Madrid, Buffalo` does not.
_SMALLEST_AREA = np.log(0.1)


def find_places(batch: Batch) -> Mentions:
    first, end, name = _written(batch)
    word, base = _inflected(batch, spread(first, end - first)[1])
    order = np.argsort(np.append(first, word), kind="stable")
    first, end, name = (np.append(*pair)[order] for pair in ((first, word), (end, word + 1), (name, base)))

    parts = batch.once(read_parts)
    which, inner = load_gazetteer().find(parts.hashes)
    famous = _famous(inner, parts.length[which])
    found = with_parts(batch, (first, end, name), which[famous], inner[famous])
    _settle(batch, found, len(first))
    return found


def _written(batch: Batch) -> tuple[Ints, Ints, Ints]:
    gazetteer, context, text = load_gazetteer(), batch.once(read_context), batch.text
    first, end, name = gazetteer.scan(text, everything=True)
    # A bare code is a place only in capitals, as in `Austin, TX`, or right after a cue, as in `📍sg`.
    code = gazetteer.name_is_code.take(name)
    kept = np.where(code, letter_case(batch, first) == 2, gazetteer.place_odds(name, in_text=True) > _ORDINARY_BELOW)
    kept |= (context.cue_before.take(first) == HOME) | (context.cue_after.take(end - 1) == HOME) & code
    kept &= gazetteer.name_is_place.take(name)
    # The `uk` of `shop.co.uk` is the domain signal's to count.
    letters = text.word_end[end - 1] - text.word_start[first]
    kept &= (letters > _LONGEST_DOMAIN_ENDING) | (text.codepoints.take(text.word_origin[first] - 1) != ord("."))
    # Ids are often random letters and digits, in which short names turn up by chance.
    kept &= (batch.word_field.take(first) != Field.HANDLE) | (letters > 5)
    return first[kept], end[kept], name[kept]


def _famous(name: Ints, letters: Ints) -> Bools:
    gazetteer = load_gazetteer()
    reading = gazetteer.first_reading.take(name)
    place = gazetteer.reading_place.take(reading)
    people = np.where(gazetteer.place_kind[place] == CITY, gazetteer.place_population[place], 1e6)
    large = gazetteer.reading_primary.take(reading) & (people >= _INSIDE_WORDS_FROM.take(letters, mode="clip"))
    return large & (gazetteer.place_odds(name, in_text=True) > _ORDINARY_BELOW)


class _Endings:
    """The rules of endings.txt, in the order of their endings' hashes."""

    def __init__(self) -> None:
        (_, prepositions), *lines = read_list(DATA / "endings.txt")
        rules = [(head, *rule.split(">")) for head, rules in lines for rule in rules]
        endings, bases = (Text([rule[at] for rule in rules]) for at in (1, 2))
        order = np.argsort(endings.string_hashes(), kind="stable")
        hashes, first = np.unique(endings.string_hashes()[order], return_index=True)
        self.prepositions, self.index, self.first = (
            Phrases(prepositions),
            HashIndex(hashes),
            np.append(first, len(rules)),
        )
        self.letters, self.base = endings.string_letters()[order], bases.string_hashes()[order]
        self.anywhere = np.array([rule[0] == "anywhere" for rule in rules])[order]


_endings = cache(_Endings)


def _inflected(batch: Batch, taken: Ints) -> tuple[Ints, Ints]:
    """The words, other than those `taken`, that are a well-known name with a case ending; and the names."""
    text, rules, gazetteer = batch.text, _endings(), load_gazetteer()
    governed = np.zeros(len(batch.word_field) + 1, dtype=bool)
    governed[rules.prepositions.find(text.word_hashes)[0] + 1] = True
    tried = (governed[:-1] | (batch.word_field == Field.BIO)) & (text.word_kind == LETTER)
    tried[taken] = False
    word = np.flatnonzero(tried)
    word = word[letter_case(batch, word) != 0]
    room = text.word_end[word] - text.word_start[word] - _SHORTEST_STEM
    owner, length = spread(np.ones_like(word), room.clip(0, rules.letters.max()))
    end = text.word_end[word[owner]]
    which, ending = rules.index.find(text.hashes(end - length, end))
    at, rule = spread(rules.first[ending], rules.first[ending + 1] - rules.first[ending])
    word = word[owner[which[at]]]
    stem = text.word_start[word], text.word_end[word] - rules.letters[rule]
    which, name = gazetteer.find(text.hashes_with(*stem, rules.base[rule]))
    word, odds = word[which], gazetteer.place_odds(name, in_text=True)
    kept = np.flatnonzero(
        odds > np.where(governed[word], 0, np.where(rules.anywhere[rule[which]], _WELL_KNOWN, np.inf))
    )
    kept = kept[best_of_runs(word[kept], odds[kept])]
    return word[kept], name[kept]


def _settle(batch: Batch, found: Mentions, whole: int) -> None:
    """Give both names of `Hyderabad, Pakistan` or `Birmingham, AL` the one country in which they fit together."""
    gazetteer, first, name = load_gazetteer(), found.first_word[:whole], found.entry[:whole]
    joined = (found.end_word[:whole][:-1] == first[1:]) & (np.diff(batch.text.word_string.take(first)) == 0)
    joined &= np.isin(batch.once(read_context).sign_before.take(first[1:]), _JOINING_SIGNS) & (name[:-1] != name[1:])
    joined &= ~gazetteer.name_is_code.take(name[:-1]) & (batch.word_field.take(first[1:]) != Field.NAME)
    pair = np.flatnonzero(joined)
    if not len(pair):
        return
    stride = len(gazetteer.place_kind) + 1
    owner, sense = gazetteer.senses(name[pair + 1])
    area = gazetteer.sense_place[sense]
    kind = gazetteer.place_kind[area]
    meant = (kind != CITY) & ((gazetteer.sense_log_share[sense] > _SMALLEST_AREA) | gazetteer.sense_is_code[sense])
    areas = (owner * stride + np.where(kind == REGION, gazetteer.place_region[area], area))[meant]

    owner, sense = gazetteer.senses(name[pair])
    place, log_share = gazetteer.sense_place[sense], gazetteer.sense_log_share[sense]
    kind, country = gazetteer.place_kind[place], gazetteer.place_country[place]
    fits = np.isin(owner * stride + gazetteer.place_region[place], areas) & (kind == CITY)
    fits |= np.isin(owner * stride + country, areas) & (kind != COUNTRY) & (log_share > _SMALLEST_NAMESAKE)
    best = np.flatnonzero(fits)
    best = best[run_starts(owner[best])]
    found.settled[pair[owner[best]]] = found.settled[pair[owner[best]] + 1] = country[best]
