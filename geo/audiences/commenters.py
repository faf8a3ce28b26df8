"""The distinct people who commented on each account's posts, as accounts of their own."""

import polars as pl

from extractors.batch import flatten
from extractors.core.arrays import Ints
from extractors.core.columns import ACCOUNT, POST
from geo.audiences.follows import account_key
from geo.files.fields import complete


def find_commenters(accounts: pl.DataFrame) -> tuple[Ints, pl.DataFrame]:
    """The row that each person commented on, in order, and the people, with their comments for posts.

    The owner's own replies are left out. Comments without an author count as a person for each distinct text.
    """
    posts, post_account = flatten(accounts["posts"])
    comments, post = flatten(posts.struct.field("comments"))
    row, author, text = post_account[post], comments.struct.field("author"), comments.struct.field("text")
    table = pl.DataFrame(
        {
            "row": row,
            "account": account_key(author).fill_null(""),
            "owner": account_key(accounts["account"]).gather(row),
            "unsigned": text.set(author.is_not_null(), None),
            "posts": complete({"text": text}, pl.Schema(POST.to_schema()), len(text)).to_struct(),
        }
    )
    others = table.filter(pl.col("account") != pl.col("owner"))
    people = others.group_by("row", "account", "unsigned", maintain_order=True).agg("posts")
    return people["row"].to_numpy(), complete({**people.to_dict()}, ACCOUNT, people.height)
