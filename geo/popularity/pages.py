"""The report page of each model."""

from datetime import UTC, datetime
from textwrap import shorten

import polars as pl

from geo.page import COLOURS, GREY, Chart, Page, Section, Table, new_figure
from geo.popularity.result import Result

#: A page draws this many drafts or items, and names this many of the user's pages. The output has them all.
MOST_CHARTS, MOST_BARS = 6, 40
_LABEL_LENGTH = 28


def lift_page(result: Result, drafts: pl.DataFrame, effects: pl.DataFrame) -> Page:
    sections = _scores(result, "balanced_accuracy", "Higher is better, and guessing scores 50 in balanced accuracy.")
    blocks: list[Chart | Table | str] = []
    for number, draft in enumerate(drafts.head(MOST_CHARTS).iter_rows(named=True)):
        themes = effects.drop("base").row(number, named=True)
        values = dict(sorted(themes.items(), key=lambda theme: -abs(theme[1])))
        colours = [COLOURS[value < 0] for value in values.values()]
        time = datetime.fromtimestamp(round(draft["hours"] * 3600), UTC)
        facts = f"{draft['owner']} {time:%Y-%m-%d %H:%M} UTC, {draft['kind']}, probability {draft['probability']:.0%}"
        blocks.append(f"{facts}: {shorten(draft['text'], 200, placeholder='…')}")
        blocks.append(_bars(f"draft-{number + 1}", values, "SHAP value", colours))
    if blocks:
        how = "Blue bars raise the chance of beating the moving average and orange bars lower it."
        if len(drafts) > MOST_CHARTS:
            how += f" These are the first {MOST_CHARTS} of {len(drafts):,} drafts."
        sections.append(Section("What helps and what hurts", how, blocks))
    return Page("Will the post beat its account's average?", result.summary, sections)


def growth_page(result: Result, by_hour: pl.DataFrame, forecasts: pl.DataFrame) -> Page:
    sections = _scores(result, "rep", "REP is the error as a percentage of the actual shares, so lower is better.")
    if len(by_hour):
        chart = _lines("error-by-hour", by_hour.select("method", "hour", "rep"), "REP of the total, %")
        sections.append(Section("Error by hour", "A method helps where its line is under carry-forward's.", [chart]))
    if len(totals := forecasts.filter(pl.col("group") == "all")):
        largest = totals.group_by("item").agg(pl.col("forecast").max()).sort("forecast", "item")["item"][-MOST_CHARTS:]
        shown = totals.filter(pl.col("item").is_in(largest.implode())).select("item", "hour", "forecast")
        how = "The largest young items. Each line starts at the item's present age."
        sections.append(Section("Forecasts", how, [_lines("forecasts", shown, "shares in all")]))
    return Page("How far will the item spread?", result.summary, sections)


def interactions_page(result: Result, by_page: pl.DataFrame) -> Page:
    sections = _scores(result, "r2", "R2 is the part of the variation within a page that a method explains.")
    if len(by_page) > 1:
        best = by_page.drop_nulls("r2").sort("r2", descending=True).head(MOST_BARS)
        chart = _bars("pages", dict(best.select("page", "r2").iter_rows()), "R2", [COLOURS[0]] * len(best))
        how = f"The best {len(best)} of {len(by_page):,} pages. Below 0, the page's own later mean would do better."
        sections.append(Section("Page by page", how, [chart]))
    return Page("How many interactions will the post get?", result.summary, sections)


def _scores(result: Result, measure: str, how_to_read: str) -> list[Section]:
    note, table = result.evaluation.method, result.evaluation.table
    if table.is_empty():
        return [Section("Held-out scores", note or "Not scored, as a saved model was used.")]
    blocks: list[Chart | Table | str] = [Table(table.columns, table.rows(), note)]
    if table["method"].is_unique().all() and not table[measure].has_nulls():
        colours = [COLOURS[0], *[GREY] * (len(table) - 1)]
        blocks.insert(0, _bars("scores", dict(table.select("method", measure).iter_rows()), measure, colours))
    return [Section("Held-out scores", how_to_read, blocks)]


def _label(text: str) -> str:
    return text if len(text) <= _LABEL_LENGTH else f"…{text[1 - _LABEL_LENGTH :]}"


def _bars(name: str, values: dict[str, float], measure: str, colours: list[str]) -> Chart:
    figure, axes = new_figure(0.8 + 0.25 * len(values))
    axes.barh(range(len(values)), list(values.values()), color=colours)
    axes.set_yticks(range(len(values)), [_label(label) for label in values])
    axes.set(xlabel=measure.replace("_", " "), ylim=(len(values) - 0.4, -0.6))
    axes.grid(False, axis="y")
    return Chart(name, figure, "; ".join(f"{label}: {value:.2f}" for label, value in values.items()))


def _lines(name: str, points: pl.DataFrame, measure: str) -> Chart:
    """A line for each value of the first column, through the other two."""
    figure, axes = new_figure()
    parts = points.partition_by(points.columns[0])
    lines = [axes.plot(part[:, 1].to_numpy(), part[:, 2].to_numpy(), marker=".", markersize=3)[0] for part in parts]
    figure.legend(lines, [_label(part[0, 0]) for part in parts], loc="outside lower center", ncols=2, frameon=False)
    axes.set(xlabel="hours since the first share", ylabel=measure, ylim=(0, None))
    return Chart(name, figure, f"{measure} by hour")
