"""`geo evaluate`."""

import json
from typing import TYPE_CHECKING

import click

from geo.cli.files import accounts_input, say
from geo.cli.predicting import predict_options

if TYPE_CHECKING:
    from geo.files import ReadOptions
    from geo.model.model import Model
    from geo.prediction import PredictOptions


@click.command("evaluate")
@accounts_input
@predict_options
@click.option("--accuracy", type=float, default=0.97, show_default=True, help="Find the threshold that gives this.")
@click.option("--json", "as_json", is_flag=True, help="Print every figure as JSON.")
def command(
    sources: tuple[str, ...],
    reading: ReadOptions,
    model: Model,
    options: PredictOptions,
    accuracy: float,
    as_json: bool,
) -> None:
    """Score the model on accounts whose `country` is known."""
    from geo.cli.progress import progress
    from geo.cli.scores import print_scores, scope
    from geo.evaluation import evaluate_batches
    from geo.files import account_batches, count_accounts
    from geo.files.output import explained

    batches = progress(account_batches(sources, options.reading(reading), say), "Scoring", count_accounts(sources))
    figures = evaluate_batches(model, batches, options, accuracy).to_dict()
    say(scope(figures))
    with explained("standard output"):
        if as_json:
            click.echo(json.dumps(figures, indent=2))
        else:
            print_scores(figures)
