"""Streams batches through worker processes, in order and in bounded memory."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from extractors.core.errors import GeoError
from geo.garbage import collect_seldom

#: Starting workers takes about as long as handling this many batches here.
FEW_BATCHES = 4
_QUEUED_PER_WORKER = 3
ONE_THREAD = dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")

_work: Callable[[Any], Any]


def map_batches[In, Out](work: Callable[[In], Out], batches: Iterable[In], jobs: int | None = None) -> Iterator[Out]:
    """`map(work, batches)` on `jobs` processes, all cores by default. `work` is sent to each worker once."""
    if jobs is not None and jobs < 1:
        raise GeoError(f"jobs must be at least 1, not {jobs}")
    rest = iter(batches)
    head = [] if jobs == 1 else list(islice(rest, FEW_BATCHES + 1))
    if len(head) <= FEW_BATCHES:
        yield from map(work, chain(head, rest))
        return

    import cloudpickle
    import loky

    jobs = jobs or loky.cpu_count()
    # As bytes, because a worker that imports while it reads its pipe holds up the start of the next.
    pool = loky.ProcessPoolExecutor(jobs, initializer=_start, initargs=(cloudpickle.dumps(work),), env=ONE_THREAD)
    queued: deque[loky.Future] = deque()
    try:
        for batch in chain(head, rest):
            queued.append(pool.submit(_run, batch))
            if len(queued) >= jobs * _QUEUED_PER_WORKER:
                yield queued.popleft().result()
        while queued:
            yield queued.popleft().result()
    except loky.BrokenProcessPool as error:
        raise GeoError("a worker process died, perhaps for lack of memory; try again with fewer --jobs") from error
    finally:
        pool.shutdown(kill_workers=True)


def _start(work: bytes) -> None:
    global _work
    collect_seldom()
    _work = pickle.loads(work)


def _run(batch: Any) -> Any:
    return _work(batch)
