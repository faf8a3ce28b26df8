import pytest


@pytest.mark.parametrize(
    ("bio", "country", "kind"), [("Proud Kenyan", "KE", "demonym"), ("NHS nurse", "GB", "institution")]
)
def test_terms(rows_of, bio, country, kind):
    row = rows_of("local_term", bio=bio)[country]
    assert row[kind] == pytest.approx(row["strength"])


def test_a_commenter_s_words_are_not_the_blogger_s(rows_of):
    assert rows_of("local_term", posts=[{"comments": [{"text": "Proud Kenyan"}]}]) == {}
