"""`geo review`."""

import sys
from pathlib import Path

import click

from geo.cli.files import say
from geo.cli.label_twitter import column_option, store_option


@click.command("review", short_help="Decide the location strings that labelling left in doubt.")
@click.argument("labelled", metavar="FILE")
@click.option(
    "--export",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="SHEET",
    help="Write the queue to this .csv or .xlsx file instead of asking.",
)
@click.option("--import", "filled_in", metavar="SHEET", help="Save the decision column of an exported queue.")
@click.option(
    "--status",
    "statuses",
    type=click.Choice(["review", "several", "no_place", "accepted"]),
    multiple=True,
    default=["review"],
    show_default=True,
    help="Go through the rows with this label_status. Repeatable.",
)
@column_option
@store_option
def command(
    labelled: str,
    export: Path | None,
    filled_in: str | None,
    statuses: tuple[str, ...],
    column: str | None,
    store: Path | None,
) -> None:
    """Decide the doubtful strings of a file that label-twitter wrote, most accounts first.

    Each decision is saved at once and outranks every source in later runs of label-twitter. FILE is not changed.
    """
    from geo.files import table_batches
    from geo.labels.prompt import prompt
    from geo.labels.queue import export_sheet, find_questions, save_sheet
    from labeling.decisions import Decisions
    from labeling.review import Review
    from labeling.storage import store_folder

    store = store_folder(store)
    decisions = Decisions(store)
    questions = find_questions(table_batches(labelled, say), store, statuses, column, labelled)
    if filled_in:
        say(_saved(save_sheet(filled_in, decisions, questions), decisions.path))
    if export:
        export_sheet(questions, decisions, export, labelled)
        say(f"Strings written to {export}: {len(questions):,}. Fill in the decision column, then use --import.")
    if filled_in or export:
        return

    review = Review(questions, decisions)
    if not review.current:
        say("Nothing is left to review." + " Run geo label-twitter again to apply your decisions." * bool(questions))
    elif not sys.stdin.isatty():
        raise click.ClickException("geo review needs a terminal; without one, use --export and --import")
    else:
        prompt(review)
        say(_saved(len(review.decided), decisions.path))


def _saved(count: int, path: Path) -> str:
    if not count:
        return "No decision was made."
    return f"Saved {count:,} decision{'s' * (count > 1)} in {path}. Run geo label-twitter again to apply them."
