"""`geo predict`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from geo.cli.files import accounts_input, keep_option, output_option, say
from geo.cli.predicting import predict_options

if TYPE_CHECKING:
    from geo.files import ReadOptions
    from geo.model.model import Model
    from geo.prediction import PredictOptions


@click.command("predict")
@accounts_input
@predict_options
@keep_option
@output_option
def command(
    sources: tuple[str, ...], reading: ReadOptions, model: Model, options: PredictOptions, output: Path | None
) -> None:
    """Say which country each account lives in, how surely, and why."""
    from geo.cli.progress import progress
    from geo.files import TableWriter, account_batches, count_accounts
    from geo.prediction import predict_batches

    accounts = answered = corrected = 0
    with TableWriter(output, [*sources, *options.files]) as writer:
        batches = predict_batches(model, account_batches(sources, options.reading(reading), say), options, reading.keep)
        for answers in progress(batches, "Predicting", count_accounts(sources)):
            writer.write(answers)
            accounts, answered = accounts + answers.height, answered + answers["prediction"].count()
            corrected += int((answers["probability"] == 1).sum())
    if options.overrides:
        say(f"Accounts corrected by {options.overrides}: {corrected:,}.")
    share = answered / max(accounts, 1)
    say(f"Answered {answered:,} of {accounts:,} accounts ({share:.0%}) at threshold {options.threshold:g}.")
