import polars as pl
import pytest

from labeling.answers import Answer, AnswerCache
from labeling.decisions import Decisions
from labeling.review import Review, questions_about


@pytest.fixture
def questions(tmp_path):
    with AnswerCache(tmp_path) as cache:
        cache.keep("nominatim", "http://old.invalid", "quillhaven", Answer(("AU",)))
        cache.keep("nominatim", "http://new.invalid", "quillhaven", Answer(("NZ", "AU"), "Quillhaven"))
        cache.keep("wikidata", "http://new.invalid", "quillhaven", Answer(("FJ",)))
    counts = pl.DataFrame({"location": ["Paris", "QUILLHAVEN", "Quillhaven ", None], "accounts": [4, 2, 3, 9]})
    return list(questions_about(counts, tmp_path))


def test_most_accounts_first_with_each_sources_newest_answer(questions):
    assert [(question.location, question.accounts) for question in questions] == [("Quillhaven", 5), ("Paris", 4)]
    assert questions[0].choices == ["NZ", "FJ", "AU"]
    assert list(questions[1].answers) == ["offline"]


def test_each_step_is_saved_at_once_and_can_be_undone(questions, tmp_path):
    review = Review(questions, Decisions(tmp_path))
    review.undo()
    review.decide("NZ")
    assert Decisions(tmp_path).read() == {"quillhaven": "NZ"}
    assert Review(questions, Decisions(tmp_path)).questions == questions[1:]
    review.skip()
    assert review.current is None
    review.undo()
    review.undo()
    assert review.current == questions[0]
    assert Decisions(tmp_path).read() == {}
