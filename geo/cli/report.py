"""`geo report`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from geo.cli.files import accounts_input, say
from geo.cli.predicting import predict_options

if TYPE_CHECKING:
    from geo.files import ReadOptions
    from geo.model.model import Model
    from geo.prediction import PredictOptions


@click.command("report")
@accounts_input
@predict_options
@click.option("--name-accounts", is_flag=True, help="Name and quote the accounts of the worked examples.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    metavar="DIR",
    default="reports",
    show_default=True,
    help="The folder for index.html and its images.",
)
def command(
    sources: tuple[str, ...],
    reading: ReadOptions,
    model: Model,
    options: PredictOptions,
    name_accounts: bool,
    output: Path,
) -> None:
    """Write a page of maps, scores and SHAP figures that works offline."""
    from geo.cli.progress import progress
    from geo.files import account_batches, count_accounts
    from geo.reports.building import write_report

    batches = progress(account_batches(sources, options.reading(reading), say), "Scoring", count_accounts(sources))
    page, scope = write_report(model, batches, options, output, name_accounts=name_accounts)
    say(f"Wrote {page}. {scope}")
