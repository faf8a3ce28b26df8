"""What a caller may ask of the readers. Imports nothing, so that the command line can use it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

#: A kept column's name in a batch starts with this, so that it cannot collide with one of ours.
KEPT = "keep:"


@dataclass(frozen=True)
class ReadOptions:
    #: Our field to the input's column, in place of what the layout says. An empty column switches the field off.
    columns: Mapping[str, str] = field(default_factory=dict)
    #: Input columns to carry through as text.
    keep: Sequence[str] = ()
    #: Stop at the first malformed cell instead of leaving it out.
    strict: bool = False
    #: Accept a bare list of accounts, for when the evidence comes from elsewhere, such as who follows them.
    allow_bare: bool = False
