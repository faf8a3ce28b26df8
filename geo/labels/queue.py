"""The review queue of a labelled table, and its way out to a spreadsheet and back."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any

import polars as pl

from extractors.core.errors import GeoError
from geo.files import find_column, read_table, write_table
from geo.labels.columns import location_column
from geo.labels.typed import UNDECIDED, as_decisions, as_table, refuse_conflicts, required
from labeling.answers import SERVICES, Answer
from labeling.decisions import Decisions
from labeling.offline import STATUSES
from labeling.review import Question, questions_about
from labeling.strings import key_of

SOURCES = ("offline", *SERVICES)

_COUNTS = pl.Schema({"location": pl.String, "accounts": pl.Int64})
_SHEET = pl.Schema([*_COUNTS.items(), *((name, pl.String) for name in ("decision", *SOURCES, "id"))])


def find_questions(
    batches: Iterable[pl.DataFrame],
    store: Path,
    statuses: Sequence[str] = ("review",),
    column: str | None = None,
    source: str = "the table",
) -> list[Question]:
    """The strings of the rows with these statuses, and those already decided, so that a decision can be changed."""
    if unknown := set(statuses).difference(STATUSES):
        raise GeoError(f"{unknown.pop()!r} is not a status; choose from {', '.join(STATUSES)}")
    counts = [pl.DataFrame(schema=_COUNTS)]
    for batch in batches:
        status, label_source = find_column(batch, "label_status"), find_column(batch, "label_source")
        if status is None:
            raise GeoError(f"{source} has no column 'label_status'; give a file that geo label-twitter wrote")
        wanted = _word(status).is_in(list(statuses))
        if label_source:
            wanted |= _word(label_source) == "review"
        location = pl.col(location_column(batch.columns, column, source)).cast(pl.String)
        counts.append(batch.filter(wanted).group_by(location=location).agg(accounts=pl.len().cast(pl.Int64)))
    return list(questions_about(pl.concat(counts).group_by("location").sum(), store))


def _word(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.String).str.strip_chars().str.to_lowercase()


def describe(answer: Answer) -> str:
    """As in `US, GE (Georgia, United States)`."""
    place = "".join(filter(str.isprintable, answer.place))
    return (", ".join(answer.countries) or "nothing found") + (f" ({place})" if place else "")


def to_sheet(questions: list[Question], decisions: Decisions) -> pl.DataFrame:
    decided = decisions.read()
    rows = [
        (
            question.location,
            question.accounts,
            decided.get(question.key),
            *(describe(question.answers[source]) if source in question.answers else None for source in SOURCES),
            _id(question.key),
        )
        for question in questions
    ]
    return pl.DataFrame(rows, _SHEET, orient="row")


def export_sheet(questions: list[Question], decisions: Decisions, path: Path, labelled: str) -> None:
    """Write the queue, unless that would replace decisions that exist only in the file."""
    if path.is_file() and path.stat().st_size:
        earlier = read_table(path)
        if find_column(earlier, "decision"):
            saved = decisions.read()
            if any(saved.get(key) != decision for key, decision in _read_sheet(path, questions).items()):
                raise GeoError(f"{path} holds decisions that are not saved; --import it first, or choose another name")
    write_table(to_sheet(questions, decisions), path, inputs=[labelled])


def save_sheet(given: Any, decisions: Decisions, questions: Iterable[Question] = ()) -> int:
    """Record the filled-in rows, all or none, and return how many there were."""
    chosen = _read_sheet(given, questions)
    decisions.save(chosen)
    return len(chosen)


def _read_sheet(given: Any, questions: Iterable[Question]) -> dict[str, str | None]:
    """A spreadsheet may turn `1-2` into a date or `東京` into `??`; the `id` still tells which string was meant."""
    table, source = as_table(given, "decision")
    id_column = find_column(table, "id")
    sheet = pl.DataFrame(
        {
            "location": required(table, source, "location").cast(pl.String),
            "decision": as_decisions(required(table, source, "decision", "country"), source),
        }
    ).with_columns(id=table[id_column].cast(pl.String) if id_column else pl.lit(None, pl.String))
    keys = {_id(question.key): question.key for question in questions}
    exported = pl.col("id").replace_strict(keys, default=None, return_dtype=pl.String)
    sheet = sheet.with_columns(key=exported.fill_null(key_of(pl.col("location")))).with_row_index("row", 1)
    sheet = sheet.drop_nulls("decision")
    for row in sheet.filter(pl.col("key").is_null())["row"][:1]:
        raise GeoError(f"{source}, row {row}: a decision without a location; fill it in or delete the row")
    refuse_conflicts(sheet, source)
    return dict(sheet.select("key", pl.col("decision").replace(UNDECIDED, None)).rows())


def _id(key: str) -> str:
    # The letter keeps a spreadsheet from reading it as a number.
    return "q" + blake2b(key.encode(), digest_size=6).hexdigest()
