"""`geo.popularity.interactions`, on invented posts."""

import pandas as pd
import pytest

from extractors.core.errors import GeoError
from geo import popularity
from geo.popularity.post_interactions import paper

PARTS = ["reactions", "comments", "shares"]


def test_it_beats_the_baselines_where_messages_matter(results):
    scores = results["interactions"].scores.set_index("method")["r2"]
    assert scores["boosted"] > 0.6 > 0.05 > max(scores["page mean"], scores["recent mean"])


def test_drafts_come_back_near_what_the_invented_rule_gives(results, facebook):
    predicted = results["interactions"].predictions
    pd.testing.assert_frame_equal(predicted.drop(columns="interactions"), facebook[facebook["reactions"].isna()])
    rule = [1.15 * usual * topic for usual, topic in ((200, 0.8), (200, 1.8), (3000, 1.8), (3000, 1.8))]
    assert predicted["interactions"].tolist() == pytest.approx(rule, rel=0.25)


def test_a_total_column_stands_for_its_parts(results, facebook):
    totals = facebook.drop(columns=PARTS).assign(interactions=facebook[PARTS].sum(axis=1, min_count=1))
    predicted = popularity.interactions(totals, model=results["interactions"].model).predictions
    assert predicted["interactions"].tolist() == results["interactions"].predictions["interactions"].tolist()


def test_drafts_alone_are_enough_for_a_saved_model_but_a_new_page_is_left_empty(results):
    drafts = pd.DataFrame({"page": ["demo_daily", "demo_new"], "time": "2024-09-09", "message": "Meet our new puppy"})
    result = popularity.interactions(drafts, model=results["interactions"].model)
    assert result.predictions["interactions"].isna().tolist() == [False, True]
    assert "1 predicted; 1 left empty" in result.summary


def test_the_networks_are_compared_and_can_be_saved(facebook, tmp_path, monkeypatch):
    for kind in ("dnn", "lstm"):
        monkeypatch.setitem(paper.GRID, kind, paper.GRID[kind][:1])
    result = popularity.interactions(facebook, method="lstm", compare=True, epochs=10)
    scores = result.scores.set_index("method")["r2"]
    assert scores.index.tolist() == ["boosted", "dnn", "lstm", "elm", "page mean", "recent mean"]
    assert scores[["dnn", "lstm", "elm"]].min() > 0.2
    result.save(tmp_path)
    pd.testing.assert_frame_equal(popularity.interactions(facebook, model=tmp_path).predictions, result.predictions)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (slice(0, 40), {}, "too little history: training needs 50 posts"),
        (slice(None), {"embedding": "dbow"}, "only the networks use embeddings"),
        (slice(None), {"method": "dnn", "embedding": "bert"}, "no embedding .bert."),
        (slice(None), {"method": "dnn", "embedding": "file-max"}, "--vectors FILE goes with"),
    ],
)
def test_refusals(facebook, rows, options, message):
    with pytest.raises(GeoError, match=message):
        popularity.interactions(facebook[rows], **options)
