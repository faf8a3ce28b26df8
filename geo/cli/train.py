"""`geo train`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from geo.cli.files import accounts_input, say
from geo.cli.predicting import comma_list

if TYPE_CHECKING:
    from geo.files import ReadOptions

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("train")
@accounts_input
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), required=True, metavar="DIR", help="The model's folder."
)
@click.option("--method", type=click.Choice(["stack", "voting"]), default="stack", show_default=True)
@click.option("--signals", metavar="A,B", help="Use only these signals.  [default: all]")
@click.option(
    "--population",
    default="instagram",
    show_default=True,
    metavar="P",
    help="Weight the accounts towards this mix: instagram, twitter, or a file of country,users.",
)
@click.option("--source-population", metavar="P", help="The mix the first file was drawn from.  [default: measured]")
@click.option("--follows", type=_FILE, help="A file of account,follower, from which the audience signal is learned.")
@click.option("--truth", type=_FILE, help="Take each account's country from its linked account in this file.")
@click.option("--on", metavar="COLUMN", help="The column of FILES that names the linked account.")
@click.option("--language-detector", type=click.Choice(["pycld2", "langdetect"]), default="pycld2", show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
def command(
    sources: tuple[str, ...],
    reading: ReadOptions,
    output: Path,
    signals: str | None,
    truth: Path | None,
    on: str | None,
    **settings: Any,
) -> None:
    """Train a model on accounts whose `country` is known.

    Each of FILES is a source with its own mix of countries; a quoted pattern makes several files one source.
    """
    from rich.console import Console

    from geo.cli.scores import headline, scope
    from geo.files import load_accounts
    from geo.model.store import check_destination
    from geo.model.training import TrainOptions, train_model
    from geo.model.truth import link_truth

    check_destination(output)
    options = TrainOptions(signals=None if signals is None else comma_list(signals), **settings)
    reading = replace(reading, keep=[on] if on else [])
    files = {source: load_accounts(source, reading, say) for source in sources}
    model = train_model(link_truth(files, truth, on), options, say)
    model.save(output)
    if model.test:
        say(f"Test split. {scope(model.test)}")
        Console(stderr=True, highlight=False).print(headline(model.test))
    say(f"Saved the model in {output}.")
