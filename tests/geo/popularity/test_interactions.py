"""`geo.popularity.interactions`, on invented posts."""

import sys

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
    assert "1 predicted, 1 of them unreliably" in result.summary
    assert "; 1 left empty" in result.summary


@pytest.mark.parametrize("options", [{"method": "dnn"}, {"compare": True}])
def test_without_gensim_the_networks_say_where_to_get_it(facebook, monkeypatch, options):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(GeoError, match="take it from conda-forge"):
        popularity.interactions(facebook, **options)


@pytest.mark.usefixtures("with_gensim")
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


def test_a_total_outranks_some_of_its_parts_and_all_of_them_when_named(results, facebook):
    total = facebook[PARTS].sum(axis=1, min_count=1)
    for posts, columns in [
        (facebook.drop(columns=["reactions", "shares"]).assign(interactions=total), {}),
        (facebook.assign(interactions=total, reactions=total * 0), {"interactions": "interactions"}),
        (facebook.assign(interactions=7), {}),
    ]:
        predicted = popularity.interactions(posts, model=results["interactions"].model, columns=columns).predictions
        assert predicted["interactions"].tolist() == results["interactions"].predictions["interactions"].tolist()


def test_a_draft_without_a_type_is_of_its_pages_commonest_and_a_new_type_is_pointed_out(results, facebook):
    def run(kind):
        posts = facebook.assign(type=facebook["type"].where(facebook["reactions"].notna(), kind))
        return popularity.interactions(posts[posts["page"] == "demo_daily"], model=results["interactions"].model)

    blank, commonest = run(None), run(facebook.dropna().query("page == 'demo_daily'")["type"].mode()[0])
    assert blank.predictions["interactions"].tolist() == commonest.predictions["interactions"].tolist()
    assert blank.summary == "250 posts of 1 page; 2 predicted."
    assert "2 predicted, 2 of them unreliably" in run("hologram").summary


def test_a_model_of_several_pages_needs_to_be_told_the_page(results, facebook):
    with pytest.raises(GeoError, match="no page column"):
        popularity.interactions(facebook.drop(columns="page"), model=results["interactions"].model)
