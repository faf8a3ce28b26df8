"""`geo.popularity.interactions`."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from extractors.core.errors import GeoError
from geo.files.faults import listing
from geo.popularity import store
from geo.popularity.inputs import Rows, Source, choose
from geo.popularity.post_interactions.embeddings import EMBEDDINGS, Embedding, gensim_models
from geo.popularity.post_interactions.model import METHODS, Holdout, InteractionsModel, train
from geo.popularity.post_interactions.scales import FEWEST_PAGE_POSTS, Scales
from geo.popularity.result import Evaluation, Result, counted, page_of, score_table, written_back
from geo.popularity.timeline import Timeline

FIELDS = {
    "page": ("page_name", "page_id", "account"),
    "time": ("timestamp", "datetime", "created_time", "post_created", "published", "status_published", "date"),
    "type": ("post_type", "status_type"),
    "message": ("text", "caption", "status_message"),
    "reactions": ("num_reactions", "likes"),
    "comments": ("num_comments",),
    "shares": ("num_shares",),
    "interactions": ("total_interactions",),
}
_PARTS = ("reactions", "comments", "shares")
#: It had the lowest validation error in the `embeddings` benchmark, by a hair over `dbow-sg`.
DEFAULT_EMBEDDING = "skipgram-mean"
FEWEST_POSTS = 50


def interactions(
    posts: Source,
    *,
    method: str = METHODS[0],
    compare: bool = False,
    embedding: str | None = None,
    vectors: str | Path | None = None,
    epochs: int | None = None,
    model: InteractionsModel | str | Path | None = None,
    columns: Mapping[str, str] | None = None,
) -> Result:
    """The reactions, comments and shares in all that each post without them can expect, unless it is an outlier.

    `embedding`, a word2vec file of `vectors` and the embedding's `epochs` are for the paper's networks. `compare`
    scores every method. With `model`, nothing is trained or scored.
    """
    choose("method", method, METHODS)
    methods = METHODS if compare else [method]
    if (embedding or vectors or epochs) and methods == ["boosted"]:
        raise GeoError("only the networks use embeddings; add --method dnn, lstm or elm, or --compare")
    chosen = _embedding(embedding, vectors, epochs)
    if model is None and methods != ["boosted"]:
        gensim_models()  # Refuse before minutes of training.
    saved = None if model is None else store.load(model, InteractionsModel)
    rows = Rows.read(posts, FIELDS, columns)
    timeline = read(rows, needs_outcome=saved is None)
    if saved and not rows.find("page"):
        if len(saved.scales.pages) > 1:
            rows.require("page")
        timeline = Timeline(timeline.frame.with_columns(owner=pl.lit(saved.scales.pages[0])))
    if not saved and not _enough(timeline):
        raise rows.error(
            f"too little history: training needs {FEWEST_POSTS} posts with their counts, on pages that have at least "
            f"{FEWEST_PAGE_POSTS} each; add older posts or use a saved --model"
        )

    scored, by_page = (Evaluation(), pl.DataFrame()) if saved else _evaluate(timeline, methods, method, chosen)
    fitted = cache(lambda: saved or next(train(timeline, [method], chosen)))
    drafts = ~timeline.known
    predicted = fitted().predict(timeline, drafts)[drafts] if drafts.any() else np.zeros(0)
    added = pl.Series(rows.find("interactions") or "interactions", predicted, nan_to_null=True).round().cast(pl.Int64)
    table, own = written_back(rows.frame, timeline.frame["row"].filter(drafts).to_numpy(), added.to_frame())
    summary = (
        f"{counted(len(timeline), 'post')} of {counted(timeline.owner.max() + 1, 'page')}; {added.count():,} predicted"
    )
    if added.count():
        kinds = fitted().scales.kinds
        if strange := (~timeline.frame["kind"].filter(drafts).is_in(kinds) & ~pl.Series(predicted).is_nan()).sum():
            summary += f", {strange:,} of them unreliably, as training saw only the types {listing(map(repr, kinds))}"
    if added.null_count():
        summary += f"; {added.null_count():,} left empty, training having under {FEWEST_PAGE_POSTS} posts of their page"
    return Result(summary + ".", scored, table, fitted, page_of("interactions", by_page=by_page), own)


def read(rows: Rows, needs_outcome: bool = True) -> Timeline:
    rows.require("time", "message")
    if needs_outcome and not any(map(rows.find, (*_PARTS, "interactions"))):
        rows.require(*_PARTS)
    posts = pl.DataFrame(
        {
            "owner": rows.ids("page"),
            "hours": rows.hours("time"),
            "text": rows.texts("message"),
            "kind": rows.texts("type").str.to_lowercase(),
            "outcome": _totals(rows),
        }
    )
    # A blank would be read as a rare type of its own, so a draft without one is of its page's commonest.
    kind, is_draft = pl.col("kind"), pl.col("outcome").is_null()
    commonest = kind.filter(~is_draft).mode().min().over("owner").fill_null("")
    return Timeline.of(
        **posts.with_columns(kind=pl.when(is_draft, kind == "").then(commonest).otherwise(kind)).to_dict()
    )


def _totals(rows: Rows) -> pl.Series:
    counts = pl.DataFrame({part: rows.counts(part) for part in _PARTS})
    # Facebook leaves out a count of 0, so a post is a draft only if all are blank.
    sums = counts.select(pl.when(pl.any_horizontal(pl.all().is_not_null())).then(pl.sum_horizontal(pl.all())))
    # Beside all three parts, an `interactions` column may hold an earlier run's predictions.
    if all(map(rows.find, _PARTS)) and "interactions" not in rows.chosen:
        return sums.to_series()
    return rows.counts("interactions").fill_null(sums.to_series())


def _embedding(name: str | None, vectors: str | Path | None, epochs: int | None) -> Embedding:
    name = name or ("file-mean" if vectors else DEFAULT_EMBEDDING)
    choose("embedding", name, EMBEDDINGS)
    if name.startswith("file") != bool(vectors):
        raise GeoError("--vectors FILE goes with the embeddings file-mean and file-max, and they with it")
    return Embedding(name, vectors, epochs)


def _enough(posts: Timeline) -> bool:
    return bool(np.isfinite(Scales.fit(posts).standard(posts)).sum() >= FEWEST_POSTS)


def _evaluate(
    posts: Timeline, methods: Sequence[str], shown: str, embedding: Embedding
) -> tuple[Evaluation, pl.DataFrame]:
    """The scores of each method, and those of the shown one page by page."""
    holdout = Holdout(posts)
    if not holdout.test.any() or not _enough(holdout.training):
        return Evaluation("Not scored: too few posts to hold the latest out."), pl.DataFrame()
    predictions = {}
    for model in train(holdout.training, methods, embedding):
        predictions[model.method] = model.predict(posts, holdout.test)
    scores = [
        {"method": name, **holdout.scores(counts)} for name, counts in (predictions | holdout.baselines()).items()
    ]
    by_page = holdout.page_scores(predictions[shown])
    note = (
        f"Means over {counted(len(by_page), 'page')}, on the latest 20% of posts ({holdout.test.sum():,}), of which "
        f"{holdout.usual[holdout.test].mean():.0%} are left after trimming to 3 MAD of the page's training posts."
    )
    return Evaluation(note, score_table(scores, 3).with_columns(pl.col("rmse").round(1))), by_page
