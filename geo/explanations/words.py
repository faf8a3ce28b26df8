"""An explanation in plain words: a summary and a few small tables, the same in a terminal and on a page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from extractors.base import Weighing
from extractors.core.countries import NAMES
from extractors.signals import PROPOSED_FROM, SIGNALS
from geo.explanations.records import POPULATION, Clue, Explanation, Shap
from geo.files.faults import spelled_out
from geo.model.slots import AGREEMENT, COUNTRY, GROUP_TITLES

#: From these log-odds up: about twentyfold odds, threefold, and a tenth more.
_DEGREES = ((3.0, "strongly "), (1.0, ""), (0.1, "slightly "))
#: A runner-up that holds this much of the doubt is its cause.
_RIVAL_SHARE = 0.4
_LONGEST_TEXT = 120
NOTHING_FOUND = "signals that found nothing"
#: A language or a currency fits dozens of countries; the tables name the strongest few, JSON all.
_COUNTRIES_PER_MATCH = 3
_GROUPS_IN_WORDS = (
    f"+1 nearly triples the odds. “{GROUP_TITLES[COUNTRY].capitalize()}” is mostly how common the country is; "
    f"“{GROUP_TITLES[AGREEMENT]}” corrects for signals that repeat or contradict one another."
)


@dataclass(frozen=True)
class Listing:
    heading: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    links: Sequence[str] = ()


def visible(text: str | None, longest: int | None = _LONGEST_TEXT) -> str:
    """A user's text on one line, with anything a terminal would obey spelled out."""
    line = re.sub(r"[ \t\r\n]+", " ", text or "")
    if longest and len(line) > longest:
        line = line[:longest] + "…"
    return spelled_out(line)


def percent(probability: float) -> str:
    """With every decimal that is compared with the threshold."""
    return f"{probability:.2%}"


def summarise(explanation: Explanation) -> str:
    country, manual = explanation.explained, explanation.manual
    if manual:
        said = f"{NAMES[manual.country]}, by a manual correction" + (f" ({visible(manual.note)})" * bool(manual.note))
        if country is None:
            return f"{said}. Without it there is no evidence."
        probability = percent(explanation.adjustments[-1].probability)
        return f"{said}. Without it the best guess would be {NAMES[country]}, at {probability}."
    if country is None:
        return "No answer: no signal found anything to go on, and no stated fact names a country."
    probability, threshold = percent(explanation.probability), f"{100 * explanation.threshold:g}%"
    if explanation.prediction:
        place = ", ".join(filter(None, (explanation.city, NAMES[country])))
        return f"{place}. The probability of {NAMES[country]} is {probability}; the threshold is {threshold}."
    below = f"the best guess, {NAMES[country]}, is at {probability}, below the threshold of {threshold}"
    return f"No answer: {below}. {_doubt(explanation)}"


def _doubt(explanation: Explanation) -> str:
    best, *rivals = explanation.candidates
    if rivals and rivals[0].probability >= _RIVAL_SHARE * (1 - best.probability):
        return f"The evidence also fits {NAMES[rivals[0].country]}, at {percent(rivals[0].probability)}."
    pointing = [clue.title for clue in explanation.evidence if clue.country == best.country and not _weighs(clue)]
    pointing += [each.title for each in explanation.adjustments if best.country in each.countries]
    if pointing:
        return f"What points to it ({', '.join(pointing)}) does not rule out the other countries."
    return "Nothing names that country, and what there is fits many others too."


def _weighs(clue: Clue) -> bool:
    return issubclass(SIGNALS[clue.signal], Weighing)


def _effect(value: float) -> str:
    direction = "for" if value > 0 else "against"
    return next((degree + direction for least, degree in _DEGREES if abs(value) >= least), "hardly matters")


def _signed(value: float) -> str:
    return f"{value:+z.2f}"


def shap_steps(shap: Shap) -> list[tuple[str, float]]:
    """The contributions by title, those of the absent signals as one."""
    absent = [each.value for each in shap.contributions if not each.present]
    steps = [(each.title, each.value) for each in shap.contributions if each.present]
    return steps + [(NOTHING_FOUND, sum(absent))] * bool(absent)


def listings(explanation: Explanation) -> Iterator[Listing]:
    if explanation.explained is None:
        return
    name = NAMES[explanation.explained]
    alone = next(each.model_probability for each in explanation.candidates if each.country == explanation.explained)
    yield _candidates(explanation)
    if explanation.evidence:
        yield _evidence(explanation)
    if explanation.shap:
        rows = [[title, _signed(value), _effect(value)] for title, value in shap_steps(explanation.shap)]
        rows.append(["base value", _signed(explanation.shap.start), ""])
        heading = f"How the signals bring {name} to {percent(alone)} (SHAP)"
        yield Listing(heading, ["signal", "log-odds", name], rows, [_GROUPS_IN_WORDS])
    if explanation.votes:
        rows = [[vote.title, NAMES[vote.country], f"{vote.weight:.2f}"] for vote in explanation.votes]
        yield Listing(f"The vote gives {name} {percent(alone)}", ["signal", "votes for", "weight"], rows)
    rows = []
    for each in explanation.adjustments:
        reading = "" if each.name == POPULATION else f"({', '.join(each.countries) or 'no country'})"
        says = f"{visible(each.text)} {reading}".strip()
        rows.append([each.title, says, _signed(each.value), percent(each.probability)])
    if manual := explanation.manual:
        probability = percent(manual.country == explanation.explained)
        rows.append(["manual correction", f"{visible(manual.note)} ({manual.country})".strip(), "", probability])
    yield Listing("Applied after the model", ["step", "says", "log-odds", name], rows)


def _candidates(explanation: Explanation) -> Listing:
    listed = [
        (f"{each.country} {NAMES[each.country]}", each.model_probability, each.probability)
        for each in explanation.candidates
    ]
    _, alone, final = zip(*listed, strict=True)
    listed.append(("all others", max(1 - sum(alone), 0), max(1 - sum(final), 0)))
    rows = [[name, percent(first), percent(last)] for name, first, last in listed]
    return Listing("Candidates", ["country", "from the signals", "in the end"], rows)


def _countries(clues: Sequence[Clue], explained: str | None) -> str:
    shown = [clue for at, clue in enumerate(clues) if at < _COUNTRIES_PER_MATCH or clue.country == explained]
    listed = " ".join(f"{clue.country}:{clue.strength:.2f}" for clue in shown)
    return listed + " …" * (len(shown) < len(clues))


def _evidence(explanation: Explanation) -> Listing:
    """A row per match. A signal that weighs every country is shown only where it favours one."""
    matches: dict[tuple[str, str | None, str | None, str | None], list[Clue]] = {}
    for clue in explanation.evidence:
        if not _weighs(clue) or clue.strength >= PROPOSED_FROM or clue.country == explanation.explained:
            key = (clue.title, clue.matched, clue.time, clue.url)
            matches.setdefault(key, []).append(clue)
    # Links go below the table, where they are not broken across lines.
    links = list(dict.fromkeys(url for *_, url in matches if url))
    rows = [
        [
            title,
            _countries(clues, explanation.explained),
            visible(matched),
            f"{(time or '').partition('T')[0]} {f'[{links.index(url) + 1}]' if url else ''}".strip(),
        ]
        for (title, matched, time, url), clues in matches.items()
    ]
    columns = ["signal", "country:strength", "matched", "post"]
    filled = [at for at in range(len(columns)) if any(row[at] for row in rows)]
    rows = [[row[at] for at in filled] for row in rows]
    numbered = [f"[{at}] {visible(url, None)}" for at, url in enumerate(links, 1)]
    return Listing("Evidence", [columns[at] for at in filled], rows, links=numbered)
