"""Picking the account to explain out of the input, without assessing the others."""

from collections.abc import Iterable

import polars as pl

from extractors.core.errors import GeoError
from geo.audiences.follows import account_key

_ROW = "explain:row"
_LISTED = 5


def find_account(batches: Iterable[pl.DataFrame], account: str | None, row: int | None) -> pl.DataFrame:
    """The account with that id, or at that row (from 1), or the only one there is."""
    if account is not None and row is not None:
        raise GeoError("choose the account by its id or by its row, not both")
    typed = (account or "").strip()
    wanted = account_key(pl.Series([typed])).item()

    seen, found, first, alike = 0, list[pl.DataFrame](), list[str](), list[str]()
    for batch in batches:
        batch = batch.with_columns(pl.int_range(seen + 1, seen + 1 + batch.height).alias(_ROW))
        seen += batch.height
        key = account_key(batch["account"])
        found.append(batch.filter(key == wanted if account is not None else batch[_ROW] == (1 if row is None else row)))
        first.extend(batch["account"].head(_LISTED - len(first)))
        alike.extend(batch.filter(key.str.contains(wanted, literal=True))["account"].head(_LISTED - len(alike)))
        if account is None and seen >= (2 if row is None else row):
            break
    if not seen:
        raise GeoError("there are no accounts to explain")
    if account is None and row is None and seen > 1:
        raise GeoError(f"there are several accounts; choose one with --account, such as {first[0]!r}")

    matches = pl.concat(found)
    if not matches.height and account is None:
        raise GeoError(f"there is no row {row}; the accounts are counted from 1" + f" to {seen}" * ((row or 0) > 0))
    if not matches.height:
        hint = f"did you mean {_listed(alike)}?" if wanted and alike else f"the first ids are {_listed(first)}"
        raise GeoError(f"none of the {seen:,} accounts is {typed!r}; {hint}")
    if (matches["account"] == typed).any():
        matches = matches.filter(pl.col("account") == typed)
    accounts = matches.drop(_ROW)
    if not all(accounts[at].equals(accounts[0]) for at in range(1, accounts.height)):
        rows = _listed(matches[_ROW].head(_LISTED)) + ", ..." * (matches.height > _LISTED)
        raise GeoError(f"{typed!r} is on {matches.height:,} rows that differ ({rows}); choose one with --row")
    return accounts[0]


def _listed(items: Iterable[object]) -> str:
    return ", ".join(map(repr, items))
