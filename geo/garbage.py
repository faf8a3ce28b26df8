"""The garbage collector's pace in processes that are ours: the command and its workers, but no caller's."""

import gc


def collect_seldom() -> None:
    """Importing the libraries makes many objects that never die, and the default pace keeps rescanning them."""
    gc.set_threshold(200_000)
