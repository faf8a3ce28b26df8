"""Turns the offline resolver's label and the services' answers into one label."""

from collections.abc import Mapping
from typing import NamedTuple

from labeling.answers import Answer

#: From this confidence up, the resolver is sure of itself.
SURE = 0.9
#: Each service that agrees multiplies the odds by this, and each that differs divides them. It is an assumption,
#: and a modest one, because gazetteers copy from one another.
SERVICE_ODDS = 3.0
#: The confidence to start from when the resolver has no guess. Two services then bring it to `SURE`.
NO_GUESS = 0.5


class Label(NamedTuple):
    status: str
    guess: str | None
    confidence: float
    source: str


def agree(offline: Label, candidates: list[str], answers: Mapping[str, Answer | None]) -> Label:
    """The label of a string. `candidates` are the resolver's; an answer is None if that service failed on it."""
    found = {service: answer for service, answer in answers.items() if answer and answer.countries}
    has_no_opinion = offline.status == "no_place" and offline.confidence < SURE
    if not found:
        # A failure is not evidence that there is no such place.
        failed = has_no_opinion and None in answers.values()
        return Label("review", None, 0.0, offline.source) if failed else offline

    source = "+".join(found if has_no_opinion else [offline.source, *found])
    if offline.status == "several":
        fits = all(set(answer.countries).intersection(candidates) for answer in found.values())
        return offline._replace(status="several" if fits else "review", source=source)

    if offline.status == "no_place":
        guess = next(iter(found.values())).countries[0]
        prior = NO_GUESS if has_no_opinion else 1 - offline.confidence
    else:
        guess, prior = offline.guess or next(iter(found.values())).countries[0], offline.confidence
    backing = [answer for answer in found.values() if answer.countries == (guess,)]
    opposing = [answer for answer in found.values() if guess not in answer.countries or answer.disputed]

    if offline.status == "accepted":
        agreed = not opposing  # a service that knows namesakes does not contradict the choice among them
    elif offline.status == "review":
        agreed = len(backing) == len(found) and offline.guess is not None
    else:
        agreed = has_no_opinion and len(backing) == len(found) > 1  # one service alone finds a village for any word
    confidence = _shifted(prior, SERVICE_ODDS ** (len(backing) - len(opposing)))
    return Label("accepted" if agreed else "review", guess, confidence, source)


def _shifted(probability: float, odds_ratio: float) -> float:
    return probability * odds_ratio / (probability * odds_ratio + 1 - probability)
