"""Puts location strings to the services and merges their answers into the offline labels."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import polars as pl
from requests.adapters import BaseAdapter

from labeling.agreement import SURE, Label, agree
from labeling.answers import Answer, AnswerCache
from labeling.options import Services
from labeling.services.client import Client, UnansweredError
from labeling.services.endpoint import Endpoint
from labeling.services.nominatim import ATTRIBUTION, Nominatim
from labeling.services.pace import Clock, Pace
from labeling.services.wikidata import Wikidata
from labeling.strings import is_personal, is_searchable, key_of, tidy

#: A service that fails on this many strings running is down, not stumped.
FAILURES_IN_A_ROW = 3

_LABEL = pl.Schema({"status": pl.String, "guess": pl.String, "confidence": pl.Float64, "source": pl.String})
_UNSURE = (pl.col("status") == "review") | (pl.col("confidence") < SURE)


class _Asker:
    """One service behind the cache."""

    def __init__(self, service: Nominatim | Wikidata, cache: AnswerCache) -> None:
        self.service, self._cache = service, cache
        self._shelf = (service.name, service.endpoint.name)
        self.counts: Counter[str] = Counter()
        self.failed: dict[str, UnansweredError] = {}
        self._failures_in_a_row = 0

    def known(self, key: str) -> Answer | None:
        return self._cache.answer(*self._shelf, key)

    def ask(self, key: str, location: str) -> Answer | None:
        if key in self.failed:
            return None
        try:
            answer = self.service.ask(location)
        except UnansweredError as error:
            self.failed[key] = error
            self._failures_in_a_row += 1
            if self._failures_in_a_row == FAILURES_IN_A_ROW:
                raise
            return None
        self._cache.keep(*self._shelf, key, answer)
        self._failures_in_a_row = 0
        self.counts["asked"] += 1
        return answer


class CrossCheck:
    """A context manager, called on each frame that `OfflineLabeller` returns. It asks one question at a time.

    `track` wraps the strings about to be sent, to show progress. `transport` and `clock` stand in for the network
    and for time.
    """

    def __init__(
        self,
        services: Services,
        store: Path,
        say: Callable[[str], None],
        track: Callable[[list[str]], Iterable[str]] = iter,
        transport: BaseAdapter | None = None,
        clock: Clock = time,
    ) -> None:
        self._services, self._say, self._track = services, say, track
        self._withheld = 0
        urls = {"Nominatim": services.nominatim, "Wikidata": services.wikidata}
        endpoints = [Endpoint(name, url, services.contact) for name, url in urls.items() if url is not None]
        with ExitStack() as stack:
            cache = stack.enter_context(AnswerCache(store))
            cache.create()  # an answer that could not be kept would have to be asked for again
            self._askers = []
            for endpoint in endpoints:
                client = Client(endpoint, Pace(endpoint, services.recurring, clock), transport)
                stack.callback(client.close)
                service = Nominatim(client) if endpoint.service == "Nominatim" else Wikidata(client, cache)
                self._askers.append(_Asker(service, cache))
                if endpoint.policy:
                    say(endpoint.policy.notice)
            self._open = stack.pop_all()
        if services.nominatim:
            say(ATTRIBUTION)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._open.close()
        if failure is None:
            self._report()

    def __call__(self, labels: pl.DataFrame) -> pl.DataFrame:
        location = pl.col("location")
        wanted = labels.filter(
            pl.col("source") == "offline", is_searchable(location), self._services.ask == "all" or _UNSURE
        )
        harmless = wanted.filter(~is_personal(location))
        self._withheld += len(wanted) - len(harmless)
        questions = harmless.unique("location", keep="first", maintain_order=True).with_columns(
            key=key_of(location), text=tidy(location)
        )
        answers = self._answers(dict(questions.unique("key", keep="first", maintain_order=True)["key", "text"].rows()))
        agreed = [
            agree(Label(*label), candidates or [], answers[key])
            for key, candidates, *label in questions.select("key", "candidates", *_LABEL).rows()
        ]
        changes = pl.DataFrame(agreed, _LABEL, orient="row").with_columns(questions["location"])
        return labels.update(changes, on="location", include_nulls=True)

    def _answers(self, questions: dict[str, str]) -> dict[str, dict[str, Answer | None]]:
        answers = {key: {asker.service.name: asker.known(key) for asker in self._askers} for key in questions}
        for asker in self._askers:
            asker.counts["cached"] += sum(known[asker.service.name] is not None for known in answers.values())
        for key in self._track([key for key, known in answers.items() if None in known.values()]):
            for asker in self._askers:
                answers[key][asker.service.name] = answers[key][asker.service.name] or asker.ask(key, questions[key])
        return answers

    def _report(self) -> None:
        for asker in self._askers:
            asked, cached = asker.counts["asked"], asker.counts["cached"]
            last_failure = next(reversed(asker.failed.values()), None)
            if last_failure and not asked + cached:
                raise last_failure
            new = f"{asked:,} new answer{'s' * (asked != 1)}"
            self._say(f"{asker.service.endpoint.service}: {new}, {cached:,} from the cache")
            if last_failure:
                self._say(
                    f"No answer for {len(asker.failed):,} of the strings; the next run asks again. {last_failure}"
                )
        if self._withheld:
            rows = f"{self._withheld:,} row{'s' * (self._withheld != 1)}"
            self._say(f"Not sent, as they may be personal: the locations of {rows}")
