"""Which layout a table has, and so where each of our fields lies in it. The layouts are in layouts.toml."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from extractors.core.columns import ACCOUNT, POST
from geo.files.faults import InputError, listing
from geo.files.headers import fold
from geo.files.values import Values, steps

#: A field's name to the paths at which it may lie.
Paths = Mapping[str, tuple[str, ...]]

#: The path of a value itself, as of a row that is a post.
ITSELF = "."
ACCOUNT_FIELDS = (*ACCOUNT.names(), "captions", "geotags", "state")
POST_PREFIX = "post."
_POST_FIELDS = (*(field.name for field in POST.fields), "alt")
_NO_EVIDENCE = ("key", "account", "followers", "country", "audience_size", "state")
#: `geo label-twitter` writes this column, so the `country` beside it is our label and not the vendor's guess.
_LABELLED = "label_status"
_POST_ROWS = "a row per post"


@dataclass(frozen=True)
class Layout:
    name: str
    when: tuple[tuple[str, ...], ...]
    unless: tuple[str, ...]
    account: Paths
    posts: tuple[str, ...]
    post: Paths
    comment: Paths
    group: str | None

    def fits(self, rows: Values) -> bool:
        def has(paths: tuple[str, ...]) -> bool:
            return any(rows.follow(path) for path in paths)

        return all(map(has, self.when)) and not has(self.unless)

    def row_paths(self, leave_out: Iterable[str] = ()) -> list[str]:
        """Every path that starts at the row."""
        paths = [path for field in self.account.keys() - set(leave_out) for path in self.account[field]]
        if ITSELF in self.posts:
            paths += [path for paths in self.post.values() for path in paths]
        return [path for path in (*paths, *self.posts) if path != ITSELF]

    def evidence_paths(self) -> list[str]:
        return self.row_paths(leave_out=_NO_EVIDENCE)


def _paths(table: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    return {field: tuple(paths.split()) for field, paths in table.items()}


@cache
def _declared() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("layouts.toml").read_text(encoding="utf-8"))


@cache
def layouts() -> tuple[Layout, ...]:
    declared = _declared()
    return tuple(
        Layout(
            name=layout["name"],
            when=tuple(tuple(paths.split()) for paths in layout["when"]),
            unless=tuple(layout.get("unless", "").split()),
            account=_paths(layout["account"]),
            posts=tuple(layout.get("posts", "").split()),
            post=_paths(declared["post"][layout["post"]]) if "post" in layout else {},
            comment=_paths(declared["comment"]),
            group=layout.get("group"),
        )
        for layout in declared["layout"]
    )


def head(path: str) -> str:
    """The folded name of the column in which a path starts."""
    return fold(next(iter(steps(path.partition("=")[0])), ""))


@cache
def known_names() -> frozenset[str]:
    paths = [path for layout in layouts() for path in layout.row_paths()]
    return frozenset(map(head, [*paths, *_declared()["other"]["columns"].split()]))


def recognise(rows: Values, columns: Mapping[str, str]) -> Layout:
    """The first layout that fits, with the user's own `columns` in place of its paths."""
    layout = next(layout for layout in layouts() if layout.fits(rows))
    maps_posts = any(field.startswith(POST_PREFIX) for field in columns)
    if maps_posts and layout is layouts()[-1] and not rows.spellings("posts") and "posts" not in columns:
        layout = next(layout for layout in layouts() if layout.name == _POST_ROWS)
    if layout.name == _POST_ROWS:
        layout = _shared_names(layout, rows)
    if rows.spellings(_LABELLED):
        layout = replace(layout, account={**layout.account, "country": ("country",)})
    return _with_columns(layout, columns) if columns else layout


def _shared_names(layout: Layout, rows: Values) -> Layout:
    """On a post's row `country` is the account's, as is `location` unless by a caption, and `url` if by a bio."""
    account, post = dict(layout.account), {**layout.post, "country": ()}
    if not rows.spellings("caption"):
        account["location"] += ("location",)
        post["place"] = tuple(path for path in post["place"] if path != "location")
    if any(map(rows.spellings, account["bio"])):
        account["url"] += ("url",)
    return replace(layout, account=account, post=post)


def _with_columns(layout: Layout, columns: Mapping[str, str]) -> Layout:
    # A column that the user gave a meaning no longer has the one its name suggests.
    taken = set(map(fold, columns.values()))

    def free(paths: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(path for path in paths if fold(path.removesuffix("[]")) not in taken)

    account = {field: free(paths) for field, paths in layout.account.items()}
    post = {field: free(paths) if ITSELF in layout.posts else paths for field, paths in layout.post.items()}
    posts = free(layout.posts)
    for given, column in columns.items():
        field = given.strip().lower()
        is_list = field in ("posts", "captions", f"{POST_PREFIX}comments")
        paths = (column.removesuffix("[]") + "[]" * is_list,) if column else ()
        if field == "posts":
            posts, post = paths, post or dict(layouts()[-1].post)
        elif field in ACCOUNT_FIELDS:
            account[field] = paths
        elif field.removeprefix(POST_PREFIX) in _POST_FIELDS and field.startswith(POST_PREFIX):
            post[field.removeprefix(POST_PREFIX)] = paths
        else:
            fields = listing([*ACCOUNT_FIELDS, *(POST_PREFIX + field for field in _POST_FIELDS)], most=50)
            raise InputError(f"--column {given}={column}: there is no field {given!r}; the fields are {fields}")
    return replace(layout, account=account, posts=posts, post=post)
