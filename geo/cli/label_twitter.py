"""`geo label-twitter`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from geo.cli.files import output_option, say
from geo.cli.progress import progress
from labeling.options import ASK, PUBLIC_WIKIDATA, Services

column_option = click.option(
    "--column",
    metavar="location=COLUMN",
    callback=lambda _context, _parameter, given: given and given.removeprefix("location="),
    help="The column of locations, if it has another name.",
)
store_option = click.option(
    "--store",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Folder of the review decisions and cached answers.  [default: $GEO_STORE, or your user data folder]",
)


def _asking(strings: list[str]) -> Iterator[str]:
    return (string for (string,) in progress(zip(strings), "Asking", len(strings)))


@click.command("label-twitter", short_help="Turn profiles' location strings into country labels.")
@click.argument("sources", metavar="FILES...", nargs=-1, required=True)
@output_option
@column_option
@click.option("--strict", is_flag=True, help="Stop at the first malformed row.")
@click.option("--aliases", metavar="FILE", help="Your own names and non-places: a table of location,country.")
@click.option("--nominatim", metavar="URL", help="Also ask this Nominatim server. There is no default.")
@click.option(
    "--wikidata",
    metavar="[URL]",
    is_flag=False,
    flag_value=PUBLIC_WIKIDATA,
    help="Also ask Wikidata, or the copy at this URL.",
)
@click.option("--contact", metavar="EMAIL", help="Your address, sent with each request. Public servers require it.")
@click.option(
    "--ask",
    type=click.Choice(ASK),
    default=ASK[0],
    show_default=True,
    help="Which strings the services see: those the offline resolver is unsure of, or all.",
)
@click.option(
    "--recurring", is_flag=True, help="This job runs on a schedule: ask the public Nominatim 4 times a minute."
)
@store_option
@click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Worker processes.  [default: all cores]")
def command(
    sources: tuple[str, ...],
    output: Path | None,
    column: str | None,
    strict: bool,
    aliases: str | None,
    store: Path | None,
    jobs: int | None,
    **services: Any,
) -> None:
    """Label each profile with the country its location names.

    Keeps every row and column, and adds country, label_status (accepted, no_place, several or review),
    label_confidence and label_source. Offline unless you name a service.
    """
    from geo.files import TableWriter, count_accounts
    from geo.labels.labeller import Labeller, Run
    from geo.labels.profiles import profile_batches

    batches, column = profile_batches(sources, column, strict, say)
    run = Run(Labeller(aliases, store, column), Services(**services), say, _asking)
    batches = progress(batches, "Labelling", count_accounts(sources))
    with TableWriter(output, inputs=[*sources, *filter(None, [aliases])]) as writer:
        for batch in run.label(batches, jobs, ", ".join(sources)):
            writer.write(batch)
    say(run.summary())
