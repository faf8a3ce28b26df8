"""What a service says about a string, and the cache that keeps it."""

from pathlib import Path
from typing import NamedTuple

from labeling.storage import Shelves

SERVICES = ("nominatim", "wikidata")


class Answer(NamedTuple):
    """With no countries, the service knows no such place. A service that failed gives no `Answer` at all."""

    countries: tuple[str, ...] = ()  # best first; more than one when namesakes are about as well known
    place: str = ""  # the best hit, for a person to read
    disputed: bool = False  # the best hit itself lies in several countries


class AnswerCache(Shelves):
    """Answers by service, server and `strings.key_of` the location. Two servers may hold different maps."""

    def __init__(self, store: Path) -> None:
        super().__init__(store / "answers.sqlite")

    def keep(self, service: str, server: str, key: str, answer: Answer) -> None:
        self.put(f"{service} {server}", {key: answer})

    def answer(self, service: str, server: str, key: str) -> Answer | None:
        return _revive(self.get(f"{service} {server}", key))

    def latest_answers(self, key: str) -> dict[str, Answer]:
        """Each service's newest answer, from whichever server gave it."""
        return {service: answer for service in SERVICES if (answer := _revive(self.latest(f"{service} ", key)))}


def _revive(stored: list | None) -> Answer | None:
    return Answer(tuple(stored[0]), *stored[1:]) if stored else None
