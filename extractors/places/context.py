"""Finds the names in location strings, and judges from the words around each whether it is meant as a place."""

from typing import NamedTuple

import numpy as np

from extractors.core.arrays import Bools, Floats, Ints, run_starts, spread
from extractors.core.characters import DIGIT, LETTER, UNSPACED
from extractors.core.countries import NOWHERE, POSITION
from extractors.core.text import Text
from extractors.places import layout
from extractors.places.gazetteer import Mentions, from_the_left, load_gazetteer
from extractors.places.layout import COMMA, DASH, FILLER, ORDINARY, SPACE, UNKNOWN
from extractors.places.scripts import HAN, HANGUL, HIRAGANA, KATAKANA, THAI, script_at
from extractors.places.spelling import Runs, cut_short, embedded, misspelt, runs_around, scattered, stretched

# All in log-odds, added to what the gazetteer knows of the name.
#: The name is set apart, but the string has other words; and more so if they are everyday words.
BESIDE_OTHER_WORDS, BESIDE_ORDINARY_WORDS = -0.6, -0.9
#: In a phrase whose writer uses capitals, the name has none.
UNCAPITALISED = -1.5
#: The name is one of several words in a phrase; and for each ordinary word in the string, up to a limit.
IN_PHRASE, PER_ORDINARY_WORD, MOST_ORDINARY_WORDS = -1.5, -0.4, 6
#: Nobody sets a name in Chinese characters apart by spaces, so there a phrase costs less.
IN_HAN_PHRASE = -0.8
#: `London Road` and `Rua Portugal` are streets somewhere else, and `dreaming of Paris` is not living there.
STREET, WISHED_FOR = -9.0, -5.0
#: A slip of the keyboard, and a name run together with other letters.
MISSPELT, EMBEDDED = -3.0, -3.0
#: Neither keeps more of a famous name's odds than this, since the word may well be something else.
GUESS_ODDS = 3.0
#: Two letters after a comma at the end are a state or country, if they can be.
CLOSING_CODE = 2.0
#: An abbreviation is in capitals while other words are not.
CAPITALS, LONGEST_ABBREVIATION = 2.0, 3
#: A code that does not stand out by its capitals, with more words to follow.
CODE_IN_PHRASE = -3.0
#: A code that is the whole string, in capitals; and one among the words of a script without spaces.
LONE_CODE, CODE_IN_OTHER_SCRIPT = 1.0, -3.0
#: Whoever writes a village's odd name and nothing else means the village, if it has this many letters.
RARE_WORD_ALONE, SHORTEST_RARE_WORD = 1.0, 6
#: `RJ's warehouse` belongs to a person.
POSSESSIVE = -3.5
#: However famous, a name keeps no more than this in that of a venue: `Café de Paris` could be anywhere.
VENUE_ODDS = 0.7
#: One kana by itself is more often a face: ツ.
FEWEST_CHARACTERS = 2
#: This many names in a row are a list of things, unless they hold one another.
SHORTEST_LIST = 3
#: Bounds the work spent on one string.
MOST_NAMES = 16
_OWN_SCRIPTS = {"TH": (THAI,), "KR": (HANGUL,), "JP": (HIRAGANA, KATAKANA)}


class Named(NamedTuple):
    """The names in a batch of strings, in order."""

    string: Ints
    first_word: Ints
    end_word: Ints
    name: Ints
    #: Log-odds that the name is meant as a place, before other names are considered.
    odds: Floats
    #: The punctuation that the name comes after, and before.
    after: Ints
    before: Ints
    #: Whether the name has the look of a place's: nothing but punctuation, fillers or names stand beside it.
    apart: Bools
    capitals: Bools
    is_code: Bools
    #: The country whose own script the string is in, if it is a sentence or a list; `NOWHERE` for most.
    home: Ints

    def rows(self, which: Ints) -> Named:
        """The names at these positions."""
        return Named._make(column.take(which) for column in self)


def find_names(text: Text) -> tuple[Named, Floats]:
    """The names in the strings, and the share of each string's words that are known, as names or otherwise."""
    gazetteer = load_gazetteer()
    separator, role = layout.separators(text), layout.roles(text)
    exact = gazetteer.scan(text, everything=True, stops=separator >= COMMA)
    unread = np.ones(len(role), dtype=bool)
    unread[_words_of(exact)] = False
    rare = role == UNKNOWN
    role[~unread] = np.maximum(role[~unread], ORDINARY)
    unknown = role == UNKNOWN
    mentions, cost = _merged(exact, *_guesses(text, separator, unread, unknown))

    named = _judge(text, mentions, separator, role)
    odds = named.odds + RARE_WORD_ALONE * _is_a_rare_word_alone(text, named, rare)
    named = named._replace(odds=np.where(cost < 0, np.minimum(named.odds + cost, GUESS_ODDS), odds))
    rank = np.arange(len(named.string)) - np.searchsorted(named.string, named.string)
    kept = np.flatnonzero(gazetteer.name_is_place.take(named.name) & (rank < MOST_NAMES))
    return named.rows(kept), 1 - _per_string(text, unknown) / np.maximum(np.diff(text.first_word), 1)


def _judge(text: Text, mentions: Mentions, separator: Ints, role: Ints) -> Named:
    gazetteer = load_gazetteer()
    first, end, name = mentions
    string = text.word_string.take(first)
    alone, in_text = gazetteer.place_odds(name), gazetteer.place_odds(name, in_text=True)
    after, before = separator.take(first - 1), separator.take(end - 1)
    letters = text.word_end.take(end - 1) - text.word_start.take(first)
    cased = text.word_kind.take(first) == LETTER
    is_code = gazetteer.name_is_code.take(name) | ((letters == 2) & cased)
    opens_capital, closes_capital = layout.capitals(text)
    capitals = opens_capital.take(first) & closes_capital.take(end - 1)
    shouted = _per_string(text, ~closes_capital).take(string) == 0

    placelike = (role >= FILLER) & (role < layout.STREET_NUMBERED)
    sure = (in_text > 0) | (is_code & capitals & (before > SPACE) & (alone > 0))
    placelike[_words_of(Mentions(first[sure], end[sure], name[sure]))] = True
    punctuated = (after > SPACE) & (before > SPACE)
    apart = ((after > SPACE) | placelike.take(first - 1)) & ((before > SPACE) | placelike.take(end, mode="clip"))
    others = _count_outside(text, ~placelike, first, end)
    ordinary = _count_outside(text, ~placelike & (role != UNKNOWN) & (text.word_kind != UNSPACED), first, end)

    in_text += CAPITALS * (apart & capitals & ~shouted & (letters <= LONGEST_ABBREVIATION))
    like_a_word = is_code & (~capitals | shouted) & ~(punctuated & (others == 0))
    odds = np.select([like_a_word, punctuated, apart], [in_text, alone, (alone + in_text) / 2], in_text)
    odds += CODE_IN_PHRASE * (like_a_word & (before == SPACE))
    in_phrase = np.where(script_at(text, text.word_origin.take(first)) == HAN, IN_HAN_PHRASE, IN_PHRASE)
    odds += np.where(apart, BESIDE_OTHER_WORDS * (others > 0) + BESIDE_ORDINARY_WORDS * (ordinary > 0), in_phrase)
    odds += PER_ORDINARY_WORD * np.minimum(ordinary, MOST_ORDINARY_WORDS)
    odds += UNCAPITALISED * (~apart & cased & ~opens_capital.take(first) & opens_capital.take(text.first_word[string]))
    closing = is_code & capitals & ((after == COMMA) | (after == DASH)) & (before >= COMMA)
    odds = np.where(closing, np.maximum(odds, np.minimum(alone, in_text + CLOSING_CODE)), odds)
    odds += STREET * _is_a_street(text, role, separator, first, end) + WISHED_FOR * _wished_for(role, separator).take(
        first
    )
    odds += POSSESSIVE * layout.possessive(text, end - 1)
    odds += LONE_CODE * (is_code & capitals & (after == layout.END) & (before == layout.END))
    odds += CODE_IN_OTHER_SCRIPT * (is_code & (_per_string(text, text.word_kind == UNSPACED).take(string) > 0))
    odds = np.where(_in_a_venue(role, separator, first, end), np.minimum(odds, VENUE_ODDS), odds)

    is_prose = (others > 0) | (np.bincount(string).take(string) >= SHORTEST_LIST)
    home = np.where(is_prose, _homes(text).take(string), NOWHERE)
    return Named(string, first, end, name, odds, after, before, apart, capitals, is_code, home)


def _is_a_rare_word_alone(text: Text, named: Named, rare: Bools) -> Bools:
    """True for a place's own name that is the whole string, and is long and no everyday word."""
    gazetteer = load_gazetteer()
    letters = text.word_end.take(named.end_word - 1) - text.word_start.take(named.first_word)
    own = gazetteer.sense_is_primary.take(gazetteer.first_sense.take(named.name), mode="clip")
    whole = (named.after == layout.END) & (named.before == layout.END)
    return own & whole & (letters >= SHORTEST_RARE_WORD) & (_per_string(text, rare).take(named.string) > 0)


def _homes(text: Text) -> Ints:
    """The country whose own script each string is written in; `NOWHERE` for most."""
    script, home = script_at(text, text.word_origin), np.full(len(text.strings), NOWHERE)
    for code, scripts in _OWN_SCRIPTS.items():
        home[_per_string(text, np.isin(script, scripts)) >= FEWEST_CHARACTERS] = POSITION[code]
    return home


def _per_string(text: Text, marked: Bools) -> Ints:
    """How many marked words each string has."""
    return np.bincount(text.word_string[marked], minlength=len(text.strings))


def _words_of(mentions: Mentions) -> Ints:
    return spread(mentions.first_word, mentions.end_word - mentions.first_word)[1]


def _guesses(text: Text, separator: Ints, unread: Bools, unknown: Bools) -> tuple[Mentions, Floats]:
    """The names that the words outside every exact name may stand for, with the cost of each guess."""
    spelt = unread & (text.word_kind == LETTER)
    # An everyday word by itself is no slip, though it may be one within a name: `Unites States`.
    runs = runs_around(separator, spelt)
    runs = Runs._make(bound[(runs.end - runs.first > 1) | unknown.take(runs.first)] for bound in runs)
    kinds = (
        (cut_short(text, separator), 0.0),
        (scattered(text, np.unique(text.word_string[spelt])), MISSPELT),
        (misspelt(text, runs), MISSPELT),
        (stretched(text, runs_around(separator, spelt & unknown)), MISSPELT),
        (embedded(text, np.flatnonzero(spelt & unknown)), EMBEDDED),
    )
    mentions = Mentions._make(np.concatenate(column) for column in zip(*(kind for kind, _ in kinds), strict=True))
    return mentions, np.concatenate([np.full(len(kind.name), cost) for kind, cost in kinds])


def _merged(exact: Mentions, guessed: Mentions, cost: Floats) -> tuple[Mentions, Floats]:
    """All mentions in order, the longest at each start, so that a guess takes the place of the names inside it."""
    first, end, name = (np.append(*columns) for columns in zip(exact, guessed, strict=True))
    order = np.lexsort((-end, first))
    order = order[run_starts(first[order])]
    order = order[from_the_left(first[order], end[order])]
    return Mentions(first[order], end[order], name[order]), np.append(np.zeros(len(exact.name)), cost)[order]


def _count_outside(text: Text, marked: Bools, first: Ints, end: Ints) -> Ints:
    """For each run of words, how many marked words the rest of its string has."""
    so_far, string = np.append(0, np.cumsum(marked)), text.word_string.take(first)
    return np.diff(so_far.take(text.first_word)).take(string) - (so_far.take(end) - so_far.take(first))


def _is_a_street(text: Text, role: Ints, separator: Ints, first: Ints, end: Ints) -> Bools:
    """True for each run of words that a word beside it makes the name of a street."""
    lead = first - 1 - ((role.take(first - 1) == layout.LINK) & (separator.take(first - 1) == SPACE))
    led = (role.take(lead, mode="wrap") == layout.STREET_BEFORE) & (separator.take(lead, mode="wrap") == SPACE)
    following = np.where(separator.take(end - 1) == SPACE, role.take(end, mode="clip"), UNKNOWN)
    numbered = (text.word_kind.take(first - 1) == DIGIT) & (separator.take(first - 1) == SPACE)
    return led | (following == layout.STREET_AFTER) | (numbered & (following == layout.STREET_NUMBERED))


def _wished_for(role: Ints, separator: Ints) -> Bools:
    """True for each word that follows a word of wish with no punctuation between them."""
    words = np.arange(len(role))
    opens = np.roll(separator, 1) > SPACE
    return np.maximum.accumulate(np.where(role == layout.WISH, words, -1)) >= np.maximum.accumulate(words * opens)


def _in_a_venue(role: Ints, separator: Ints, first: Ints, end: Ints) -> Bools:
    """True for each run of words whose phrase has a word for a kind of venue outside the run.

    A name that follows a venue's whole name is where the branch stands: `Hard Rock Cafe Lisbon`.
    """
    phrase, is_venue = np.cumsum(np.roll(separator, 1) > SPACE), role == layout.VENUE
    so_far = np.append(0, np.cumsum(is_venue))
    inside = np.bincount(phrase, is_venue).take(phrase.take(first)) > so_far.take(end) - so_far.take(first)
    leading = first - np.searchsorted(phrase, phrase.take(first))
    branch = (leading > 1) & (role.take(first - 1) != layout.LINK) & (separator.take(end - 1) > SPACE)
    return inside & ~branch
