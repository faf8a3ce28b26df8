"""`geo explain`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from geo.cli.files import accounts_input, say
from geo.cli.predicting import predict_options

if TYPE_CHECKING:
    from geo.files import ReadOptions
    from geo.model.model import Model
    from geo.prediction import PredictOptions


@click.command("explain")
@accounts_input
@click.option("--account", metavar="ID", help="The account to explain.")
@click.option("--row", type=click.IntRange(1), metavar="N", help="Explain the Nth account instead.")
@predict_options
@click.option("--json", "as_json", is_flag=True, help="Print the explanation as JSON.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also draw the waterfall into this .png, .svg or .pdf file.",
)
def command(
    sources: tuple[str, ...],
    reading: ReadOptions,
    model: Model,
    options: PredictOptions,
    account: str | None,
    row: int | None,
    as_json: bool,
    output: Path | None,
) -> None:
    """Show why one account got its answer, or none."""
    from geo.cli.progress import progress
    from geo.explanations.building import explain_batches
    from geo.explanations.terminal import print_explanation
    from geo.explanations.waterfall import picture_format
    from geo.files import account_batches
    from geo.files.output import explained, refuse_inputs

    if output:
        picture_format(output)
        refuse_inputs(output, [*sources, *options.files])
    batches = progress(account_batches(sources, options.reading(reading), say), "Reading")
    explanation = explain_batches(model, batches, options, account, row)
    # Redirected on Windows, standard output has a code page that lacks most scripts and every emoji.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    with explained("standard output"):
        if as_json:
            click.echo(json.dumps(explanation.to_dict(), indent=2))
        else:
            print_explanation(explanation)
    if output:
        explanation.save_picture(output)
        say(f"Drew the waterfall in {output}.")
