"""A progress bar for long runs: shown on a terminal, absent in a pipe."""

import sys
from collections.abc import Iterable, Iterator, Sized

#: A run that ends sooner than this shows no bar.
QUIET_SECONDS = 1


def progress[Batch: Sized](batches: Iterable[Batch], label: str, total: int | None = None) -> Iterator[Batch]:
    """Yield the batches, counting their rows."""
    if not sys.stderr.isatty():
        yield from batches
        return

    from tqdm import tqdm

    with tqdm(desc=label, total=total, unit=" rows", unit_scale=True, delay=QUIET_SECONDS, leave=False) as bar:
        for batch in batches:
            yield batch
            bar.update(len(batch))
