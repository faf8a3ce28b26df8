"""Labels a table batch by batch. The command, the Python API and Spark all run this."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import chain, islice
from typing import Any

import polars as pl

from extractors.core.errors import GeoError
from geo.labels.columns import displaced, location_column, with_labels
from geo.labels.typed import read_aliases
from geo.parallel import map_batches
from labeling.decisions import Decisions
from labeling.offline import OfflineLabeller
from labeling.options import Services
from labeling.storage import store_folder

Say = Callable[[str], None]
Track = Callable[[list[str]], Iterable[str]]

#: Labelling a batch is so quick that workers repay their start only on a table longer than this.
_BATCHES_BEFORE_WORKERS = 32


class Labeller:
    """Call it on a polars batch to get the batch back with the label columns, offline.

    Aliases and review decisions are read here, once, so a pickled copy works on a machine that has neither file.
    """

    def __init__(
        self, aliases: Any = None, store: str | os.PathLike[str] | None = None, column: str | None = None
    ) -> None:
        self.store, self.column = store_folder(store), column
        self.offline = OfflineLabeller(
            None if aliases is None else read_aliases(aliases), Decisions(self.store).table()
        )

    def __call__(self, batch: pl.DataFrame) -> pl.DataFrame:
        return with_labels(batch, self.offline(self.locations(batch)))

    def locations(self, batch: pl.DataFrame, source: str = "the table") -> pl.Series:
        locations = batch[location_column(batch.columns, self.column, source)]
        if locations.dtype.is_nested() or locations.dtype == pl.Object:
            raise GeoError(f"{source}: column {locations.name!r} holds {locations.dtype.base_type()} values, not text")
        return locations


class Run:
    """One pass over a table, with the services if any are named. It counts what it labels."""

    def __init__(self, labeller: Labeller, services: Services, say: Say, track: Track = iter) -> None:
        self._labeller, self._services, self._say, self._track = labeller, services, say, track
        self._counts: Counter[str] = Counter()

    def label(self, batches: Iterable[pl.DataFrame], jobs: int | None, source: str) -> Iterator[pl.DataFrame]:
        waiting: deque[pl.DataFrame] = deque()

        def locations() -> Iterator[pl.Series]:
            """Only this column travels to the workers."""
            for number, batch in enumerate(batches):
                column = self._labeller.locations(batch, source)
                for name, kept_as in () if number else displaced(batch.columns).items():
                    self._say(f"The input's own column {name!r} is kept as {kept_as!r}")
                waiting.append(batch)
                yield column

        with self._cross_check() as cross_check:
            work, columns = self._labeller.offline, locations()
            here = map(work, islice(columns, _BATCHES_BEFORE_WORKERS if jobs is None else 0))
            for offline in chain(here, map_batches(work, columns, jobs)):
                labels = cross_check(offline)
                self._counts.update(dict(labels["status"].value_counts().rows()))
                self._counts["decided"] += int((labels["source"] == "review").sum())
                yield with_labels(waiting.popleft(), labels)

    def summary(self) -> str:
        counts = self._counts
        rows = counts.total() - counts["decided"]
        line = (
            f"{rows:,} row{'s' * (rows != 1)}: {counts['accepted']:,} accepted, "
            f"{counts['no_place']:,} no place, {counts['several']:,} several, {counts['review']:,} for geo review"
        )
        if counts["decided"]:
            line += f"; {counts['decided']:,} follow your decisions in {self._labeller.store}"
        return line

    def _cross_check(self) -> AbstractContextManager[Callable[[pl.DataFrame], pl.DataFrame]]:
        if self._services.offline:
            return nullcontext(lambda labels: labels)
        # Only now, as this loads requests and geopy.
        from labeling.crosscheck import CrossCheck

        return CrossCheck(self._services, self._labeller.store, self._say, self._track)
