"""A batch of accounts, with everything they wrote normalised once for all extractors."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any

import numpy as np
import polars as pl

from extractors.core.arrays import Ints
from extractors.core.text import Text

#: Characters read of one name, bio, caption or comment. Instagram's longest caption has 2,200.
LONGEST_PASSAGE = 5_000
_MICROSECONDS_A_DAY = 86_400e6
#: A link's path is noise to everything that reads words; its host is not.
_LINK = r"(?i:https?://(?:www\.)?)([^/\s]*)\S*"


class Field(IntEnum):
    """Where a passage comes from. Those up to EMAIL belong to the profile, the rest to a post."""

    NAME = 0
    BIO = 1
    HANDLE = 2
    URL = 3
    PHONE = 4
    EMAIL = 5
    CAPTION = 6
    GEOTAG = 7
    COMMENT = 8


_PROFILE_COLUMNS = ("name", "bio", "account", "url", "phone", "email")


class Batch:
    """Accounts, their posts, and their passages: every non-empty piece of text, ordered by `Field`."""

    def __init__(self, accounts: pl.DataFrame) -> None:
        self.accounts = accounts
        self.size = accounts.height
        posts, self.post_account = flatten(accounts["posts"])
        self.posts = posts.struct.unnest()
        #: Days since 1970; NaN for a post without a time.
        self.post_day = self.posts["time"].to_physical().to_numpy() / _MICROSECONDS_A_DAY
        comments, comment_post = flatten(self.posts["comments"])

        own, each_post = np.arange(self.size), np.arange(len(posts))
        columns = [accounts[name] for name in _PROFILE_COLUMNS]
        columns += [self.posts["text"], self.posts["place"], comments.struct.field("text")]
        passages = pl.concat(columns, rechunk=True)
        filled = np.flatnonzero(passages.is_not_null().to_numpy())
        owners = [*[own] * len(_PROFILE_COLUMNS), self.post_account, self.post_account, self.post_account[comment_post]]
        in_posts = [np.full(self.size * len(_PROFILE_COLUMNS), -1), each_post, each_post, comment_post]

        self.passage_field = np.repeat(np.arange(len(Field)), [len(column) for column in columns])[filled]
        self.passage_account = np.concatenate(owners)[filled]
        #: The row of `posts` a passage belongs to; -1 in the profile.
        self.passage_post = np.concatenate(in_posts)[filled]
        self.passages = passages.drop_nulls().str.head(LONGEST_PASSAGE)
        self.text = Text(self.passages.str.replace_all(_LINK, "$1").to_list())
        self.word_field = self.passage_field.take(self.text.word_string)
        self._parsed: dict[Callable[..., Any], Any] = {}

    def once[Parsed](self, parse: Callable[[Batch], Parsed]) -> Parsed:
        """`parse(self)`, worked out once however many extractors or folds ask for it."""
        if parse not in self._parsed:
            self._parsed[parse] = parse(self)
        return self._parsed[parse]

    def find(self, pattern: str, *fields: Field) -> tuple[Ints, list[str]]:
        """Every match of a regular expression in those fields, links whole: its passage and its text."""
        passages = np.flatnonzero(among(self.passage_field, *fields))
        matches, which = flatten(self.passages.gather(passages).str.extract_all(pattern))
        return passages[which], matches.to_list()


def among(field: Ints, *fields: Field) -> np.ndarray:
    """Whether each of `field` is one of `fields`."""
    wanted = np.zeros(len(Field), dtype=bool)
    wanted[list(fields)] = True
    return wanted.take(field)


def flatten(lists: pl.Series) -> tuple[pl.Series, Ints]:
    """The items of a list column, and the row each came from."""
    lengths = np.nan_to_num(lists.list.len().to_numpy()).astype(np.int64)
    return lists.explode(empty_as_null=False, keep_nulls=False), np.repeat(np.arange(len(lists)), lengths)
