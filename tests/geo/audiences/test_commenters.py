"""Every account and comment is invented."""

import pandas as pd

from extractors.core.columns import ACCOUNT
from geo.audiences.commenters import find_commenters
from geo.files import frame_batches


def commenters(**posts):
    """Each account's posts, as lists of (author, text)."""
    cells = [
        [{"text": "a post", "comments": [{"author": author, "text": text} for author, text in post]} for post in each]
        for each in posts.values()
    ]
    (accounts,) = frame_batches(pd.DataFrame({"account": list(posts), "posts": cells}))
    rows, people = find_commenters(accounts)
    assert people.schema == ACCOUNT
    texts = [[post["text"] for post in each] for each in people["posts"].to_list()]
    return list(zip(rows.tolist(), people["account"], texts, strict=True))


def test_a_person_counts_once_for_each_blogger_with_all_they_wrote_there():
    found = commenters(one=[[("ana", "olá"), ("bo", "hej")], [("@Ana", "linda")]], quiet=[[]], two=[[("ana", "oi")]])
    assert found == [(0, "ana", ["olá", "linda"]), (0, "bo", ["hej"]), (2, "ana", ["oi"])]


def test_the_owners_replies_are_left_out():
    assert commenters(Lena=[[("ana", "olá"), ("@lena", "danke")]]) == [(0, "ana", ["olá"])]


def test_unsigned_comments_count_as_a_person_for_each_text():
    found = commenters(one=[[(None, "olá"), (None, "hej")], [(None, "olá")]])
    assert found == [(0, "", ["olá", "olá"]), (0, "", ["hej"])]


def test_no_comments_give_nobody():
    assert commenters(one=[[]]) == []
