"""Weighs every place that a string's names can stand for, letting one name narrow down another."""

from typing import NamedTuple

import numpy as np

from extractors.core.arrays import Bools, Floats, Ints, spread
from extractors.core.countries import NOWHERE, POSITION
from extractors.places.context import Named
from extractors.places.gazetteer import CITY, COUNTRY, REGION, load_gazetteer
from extractors.places.layout import COMMA, DASH, END
from extractors.places.patterns import Marks
from extractors.places.territories import STATE

# All in log-odds. Chance seldom puts a town next to its own region, and a little more often next to its country.
IN_REGION, IN_COUNTRY = 7.0, 5.0
#: Two places in the same region; and in the same country, which only strengthens the better of them.
NEIGHBOURS, COMPATRIOTS = 3.0, 1.5
#: Other words stand between the two names.
NOT_ADJACENT = -2.5
#: Whoever writes a sentence with a foreign name for a place is seldom there.
FOREIGN_NAME_IN_PHRASE = -2.5
#: Among Japanese words a foreign town keeps no more than this: ソウル is soul, and フェニックス a phoenix.
LOANWORD_ODDS = 0.3
#: The least that a region or country counts for where it is written as in an address, as in `Gary, IN`.
ADDRESS_ODDS = 1.0
#: Namesakes rarer than this need the form of an address to be believed: `Paris, Texas` but not `Paris / Texas`.
RARE_NAMESAKE = np.log(0.03)
#: In an address no namesake counts as rarer than this: `Egypt, PA` is a village.
RAREST_IN_ADDRESS = -5.0
#: A namesake of this many people is believed before a dash too: `Salinas - Ecuador`.
SIZEABLE = 30_000
#: A name with these odds is a place in its own right.
FAMOUS_ODDS = 4.0
#: A pair counts only if it explains the string about as well as either name alone.
NEARLY_AS_GOOD = np.log(0.5)
#: A code by itself is read less by its use in addresses: its shares are raised to this power. `PA` may be Panama.
LONE_CODE_POWER = 0.5
#: In `Langley, VA` the town is one that the gazetteer lacks, so its namesakes elsewhere keep only these odds. A place
#: of this many people is known everywhere, and `London, NY` names two. A small one need have no known namesake there.
QUALIFIED_ODDS, WORLD_CITY, SMALL_TOWN = -2.0, 900_000, 100_000
#: A name followed by a state is its territory's if it means that this often, and a place in the state less often than
#: the second figure: `Jersey, UK`.
TERRITORY_SHARE, STATE_SHARE = np.log(0.25), np.log(0.15)
_RULED_OUT = -20.0


class Candidates(NamedTuple):
    """A row for each place that a name or mark can stand for, sorted by string and country."""

    string: Ints
    country: Ints
    place: Ints
    #: The name or mark that the row comes from. Marks are numbered after the names.
    source: Ints
    is_mark: Bools
    #: Whether the place is named by its code, and whether by one of several words in a phrase.
    by_code: Bools
    in_phrase: Bools
    #: Log-odds of the place from its own name alone, and with the other names in the string.
    own: Floats
    odds: Floats
    log_share: Floats
    #: Whether the place lies in, or holds, another place in the string.
    nested: Bools


def weigh(named: Named, marks: Marks) -> Candidates:
    """Every sense of every name, and every mark, with its odds."""
    gazetteer = load_gazetteer()
    name, sense = gazetteer.senses(named.name)
    place, log_share = gazetteer.sense_place.take(sense), gazetteer.sense_log_share.take(sense)
    log_share = _evened_for_lone_codes(named, name, log_share)
    foreign = ~gazetteer.sense_is_primary.take(sense) & ~gazetteer.sense_is_code.take(sense)
    abroad = (named.home.take(name) != NOWHERE) & (gazetteer.place_country.take(place) != named.home.take(name))
    own = named.odds.take(name) + log_share + FOREIGN_NAME_IN_PHRASE * ((foreign | abroad) & ~named.apart.take(name))
    loanword = abroad & (named.home.take(name) == POSITION["JP"]) & (gazetteer.place_kind.take(place) != COUNTRY)
    own = np.where(loanword, np.minimum(own, LOANWORD_ODDS), own)

    source = np.append(name, len(named.name) + np.arange(len(marks.place)))
    string, place = np.append(named.string, marks.string).take(source), np.append(place, marks.place)
    own, log_share = np.append(own, marks.odds), np.append(log_share, np.zeros(len(marks.place)))
    country, is_mark = gazetteer.place_country.take(place), source >= len(named.name)
    no_marks = np.zeros(len(marks.place), dtype=bool)
    by_code, in_phrase = (np.append(of, no_marks) for of in (gazetteer.sense_is_code.take(sense), ~named.apart[name]))
    found = Candidates(
        string, country, place, source, is_mark, by_code, in_phrase, own, own, log_share, np.zeros_like(is_mark)
    )
    order = np.argsort(string * NOWHERE + country, kind="stable")
    found = Candidates._make(column.take(order) for column in found)
    if len(named.name):
        inner, outer = _pairs(found)
        _nest(found, named, inner, outer)
        _corroborate(found, named, inner, outer)
        _yield_to_qualifiers(found, named)
        _yield_to_territories(found)
    return found


def _evened_for_lone_codes(named: Named, name: Ints, log_share: Floats) -> Floats:
    lone = load_gazetteer().name_is_code.take(named.name) & (named.after == END) & (named.before == END)
    evened = LONE_CODE_POWER * log_share
    return np.where(lone.take(name), evened - np.log(np.bincount(name, np.exp(evened)).take(name)), log_share)


def _yield_to_qualifiers(found: Candidates, named: Named) -> None:
    """A lesser place, followed by a comma and a larger one, lies in that one whatever its namesakes say."""
    gazetteer = load_gazetteer()
    likeliest = gazetteer.sense_place.take(gazetteer.first_sense.take(named.name))
    kind, people = gazetteer.place_kind.take(likeliest), gazetteer.place_population.take(likeliest)
    great = (kind == COUNTRY) | (people >= WORLD_CITY)
    lesser = ~named.is_code & (~great | ~named.apart)
    larger = named.apart & (named.odds > 0) & (named.after == COMMA) & (great | (kind == REGION))
    close = (named.string[:-1] == named.string[1:]) & (named.first_word[1:] - named.end_word[:-1] <= 1)

    # Adding NOWHERE to the number of a name and country gives that of the next name and the same country.
    pair = found.source * NOWHERE + found.country
    there = np.isin(pair + NOWHERE, pair[~found.is_mark & (found.nested | (found.log_share > RARE_NAMESAKE))])
    has_namesake = np.bincount(found.source, there, len(named.name))[: len(named.name) - 1] > 0
    # A code needs the namesake, as it may be some other country's: `Girona, CT`.
    believable = has_namesake | (~named.is_code[1:] & (~named.apart | (people < SMALL_TOWN))[:-1])
    elsewhere = ~there & np.isin(found.source, np.flatnonzero(lesser[:-1] & larger[1:] & close & believable))
    # A name that the one before it has already placed is settled: `Reno, Nevada, Mexico`.
    elsewhere &= ~(found.nested & np.isin(pair - NOWHERE, pair[found.nested]))
    found.odds[elsewhere] = np.minimum(found.odds[elsewhere], QUALIFIED_ODDS)


def _yield_to_territories(found: Candidates) -> None:
    """`Hong Kong, China` is in Hong Kong: a state's name beside its territory's says nothing more."""
    state, here = STATE.take(found.country), found.string * NOWHERE + found.country
    if (state == NOWHERE).all():
        return
    # A lesser place will do where the state's name comes next: `Nouméa, France`.
    sources, is_country = found.source.max() + 2, (found.place < NOWHERE) & (found.own > 0) & ~found.is_mark
    next_name = (found.string * NOWHERE + state) * sources + found.source + 1
    followed = np.isin(next_name, (here * sources + found.source)[is_country])
    followed &= (state != NOWHERE) & (found.log_share > TERRITORY_SHARE) & (found.own > 0)
    # ... unless the state has a fair namesake itself: `Saint-Denis, France`.
    fair = (found.source * NOWHERE + found.country)[(found.log_share > STATE_SHARE) & (found.place >= NOWHERE)]
    followed &= ~np.isin(found.source * NOWHERE + state, fair)
    found.odds[followed] = np.maximum(found.odds, found.own + IN_COUNTRY)[followed]

    territory = followed | ((state != NOWHERE) & (found.odds > FAMOUS_ODDS) & (found.log_share > np.log(0.5)))
    territory |= found.nested & np.isin(here, here[followed])
    beside = np.isin(here, (found.string * NOWHERE + state)[territory])
    same_name = np.isin(found.source, found.source[territory])
    in_region = np.isin(found.string, found.string[beside & found.nested & ~same_name & (found.place >= NOWHERE)])
    found.odds[beside & ~in_region & (same_name | (found.place < NOWHERE))] = _RULED_OUT


def _pairs(found: Candidates) -> tuple[Ints, Ints]:
    """Each candidate, with each candidate of another name in its string and country that could hold it."""
    group = found.string * NOWHERE + found.country
    outer = np.flatnonzero((load_gazetteer().place_kind.take(found.place) != CITY) | (found.log_share > RARE_NAMESAKE))
    first, end = np.searchsorted(group, group[outer]), np.searchsorted(group, group[outer], side="right")
    which, inner = spread(first, end - first)
    outer = outer.take(which)
    different = found.source.take(inner) != found.source.take(outer)
    return inner[different], outer[different]


def _nest(found: Candidates, named: Named, inner: Ints, outer: Ints) -> None:
    """Give a place and the region or country that holds it their joint odds."""
    gazetteer = load_gazetteer()
    small, large = found.place.take(inner), found.place.take(outer)
    small_kind, large_kind = gazetteer.place_kind.take(small), gazetteer.place_kind.take(large)
    region, large_region = gazetteer.place_region.take(small), gazetteer.place_region.take(large)
    same_region = (region == large_region) & (region >= 0) & (small != large)
    in_region = same_region & ((region == large) | (gazetteer.place_city.take(small) == large))
    in_country = (large_kind == COUNTRY) & (small_kind != COUNTRY)
    # The gazetteer does not know which towns a county holds, nor where in its country a listed area lies.
    town_and_region = (large_kind == REGION) & (small_kind == CITY)
    in_county, in_area = town_and_region & same_region, town_and_region & (large_region < 0)
    fits = [in_region, in_country | in_county, same_region | in_area]
    bonus = np.select(fits, [IN_REGION, IN_COUNTRY, NEIGHBOURS], -np.inf)

    written = ~found.is_mark.take(inner) & ~found.is_mark.take(outer)
    first, second = (named.rows(np.minimum(found.source.take(side), len(named.name) - 1)) for side in (inner, outer))
    follows = written & (first.end_word == second.first_word)
    adjacent = follows | (written & (second.end_word == first.first_word))
    between = np.where(first.first_word < second.first_word, second.after, first.after)
    # Brazilians write `Macau/RN`.
    between = np.where(follows & in_region & second.is_code, np.minimum(between, COMMA), between)
    unlisted = written & (between <= COMMA)

    # A rare namesake of a famous place needs the form of an address. Even then `Mexico, USA` names two countries.
    a_country = gazetteer.sense_place.take(gazetteer.first_sense.take(first.name)) < NOWHERE
    sizeable = gazetteer.place_population.take(small) >= SIZEABLE
    # A sizeable town does go by a country's name: `Trinidad, Cuba`.
    a_country &= ~(sizeable & follows & (between == COMMA) & (small_kind == CITY))
    believed = (found.log_share.take(inner) > RARE_NAMESAKE) | (written & (first.odds < FAMOUS_ODDS))
    believed |= unlisted & (
        in_region | (in_county & follows) | (in_country & ~a_country & ((between != DASH) | sizeable))
    )
    # A code that is also a word (`in`, `on`, `me`) only counts where an address would have it.
    first_counts = ~first.is_code | (first.odds > 0) | (adjacent & second.apart & first.capitals)
    second_counts = ~second.is_code | (second.odds > 0) | (follows & second.apart)
    believed &= ~written | (first_counts & second_counts & (first.name != second.name))

    as_address = follows & unlisted & second.apart & ((between == COMMA) | second.capitals | first.apart)
    small_own, large_own = found.own.take(inner), found.own.take(outer)
    placed = as_address & (in_region | (in_country & ~a_country))
    small_odds = np.maximum(small_own, np.where(placed, first.odds + RAREST_IN_ADDRESS, -np.inf))
    large_odds = np.maximum(large_own, np.where(as_address & (large_kind != CITY), ADDRESS_ODDS, -np.inf))
    together = small_odds + large_odds + bonus + NOT_ADJACENT * ~adjacent
    nested = believed & (together > np.maximum(small_own, large_own) + NEARLY_AS_GOOD)
    for side in (inner[nested], outer[nested]):
        np.maximum.at(found.odds, side, together[nested])
        found.nested[side] = True


def _corroborate(found: Candidates, named: Named, inner: Ints, outer: Ints) -> None:
    """Strengthen the better of two likely places in one country. A flag does so as much as a neighbour."""
    likely = np.minimum(found.log_share.take(inner), found.log_share.take(outer)) > RARE_NAMESAKE
    name = np.where(found.is_mark, -found.source - 1, named.name.take(found.source, mode="clip"))
    likely &= name.take(inner) != name.take(outer)
    inner, outer = inner[likely], outer[likely]
    one, other = found.own.take(inner), found.own.take(outer)
    most = np.where(found.is_mark.take(inner) | found.is_mark.take(outer), NEIGHBOURS, COMPATRIOTS)
    strengthened = np.maximum(one, other) + np.clip(np.minimum(one, other), 0, most)
    np.maximum.at(found.odds, np.where(one > other, inner, outer), strengthened)
