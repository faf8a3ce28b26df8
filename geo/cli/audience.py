"""`geo audience`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from geo.cli.files import accounts_input, output_option, say

if TYPE_CHECKING:
    from geo.files import ReadOptions

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("audience")
@accounts_input
@click.option("--follows", type=_FILE, help="A file of account,follower. FILES hold the followers' profiles.")
@click.option(
    "--population",
    default="instagram",
    show_default=True,
    metavar="P",
    help="The mix that each estimate starts from: instagram, twitter, auto, or a file of country,users.",
)
@click.option("--overrides", type=_FILE, help="A file of account,country,note for followers you know.")
@click.option("--model", type=click.Path(path_type=Path), metavar="DIR", help="A model from `geo train`.")
@click.option("--jobs", type=click.IntRange(1), help="Worker processes.  [default: all cores]")
@output_option
def command(
    sources: tuple[str, ...], reading: ReadOptions, model: Path | None, output: Path | None, **given: Any
) -> None:
    """Say which countries each blogger's audience lives in.

    It uses the blogger's followers in --follows, or else the audience column, or else the distinct commenters. Each
    row has a share, its 90% interval, the number of people behind it and the source.
    """
    from geo.audiences.breakdown import audience_batches
    from geo.cli.progress import progress
    from geo.files import TableWriter, account_batches, count_accounts
    from geo.model.store import load_model
    from geo.prediction import PredictOptions

    options = PredictOptions(**given)
    with TableWriter(output, [*sources, *options.files]) as writer:
        batches = progress(account_batches(sources, options.reading(reading), say), "Placing", count_accounts(sources))
        for table in audience_batches(load_model(model), batches, options, say):
            writer.write(table)
