"""`geo popularity`: three models of how a post will do."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from geo.cli.files import Command, _mapping, output_option, say

_FOLDER = click.Path(file_okay=False, path_type=Path)
#: What a saved model would silently ignore.
_TRAINING_OPTIONS = (
    "method",
    "compare",
    "scores",
    "monte_carlo",
    "spark",
    "observed",
    "groups",
    "embedding",
    "vectors",
    "epochs",
)


@click.group("popularity")
def command() -> None:
    """Predict how a post will do: lift, growth, interactions.

    Each command scores itself on the latest rows, beside baselines, and writes predictions for the rows that have no
    outcome yet. They need an extra: pip install ".[popularity]" in a clone.
    """


def _model_options(*methods: str) -> Callable[[Command], Command]:
    options = [
        click.argument("sources", metavar="FILES...", nargs=-1, required=True),
        click.option("--method", type=click.Choice(methods), default=methods[0], show_default=True),
        click.option("--compare", is_flag=True, help="Score every method, the paper's included."),
        click.option("--save", type=_FOLDER, help="Save the model in this folder."),
        click.option("--model", type=_FOLDER, help="Use this saved model, without training or scoring."),
        click.option("--report", type=_FOLDER, help="Write an HTML report in this folder."),
        click.option("--scores", type=click.Path(dir_okay=False, path_type=Path), help="Write the scores to a file."),
        click.option(
            "--column",
            "columns",
            multiple=True,
            metavar="FIELD=COLUMN",
            callback=_mapping,
            help="Read a field from this column, as in time=sent_at. Repeatable.",
        ),
        output_option,
    ]

    def decorate(function: Command) -> Command:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


@command.command()
@_model_options("relative", "xgb-ip", "rf-ip")
@click.option("-k", "--k", type=int, help="Posts in the moving average.  [default: 50]")
@click.option("--delta", type=float, help="The margin to beat it by: 0.1 is 10%.  [default: 0]")
@click.option(
    "--monte-carlo",
    type=click.IntRange(0),
    default=0,
    metavar="RUNS",
    help="Score by the paper's table over K and delta, from this many random splits each.",
)
@click.option("--spark", metavar="MASTER", help="Train on this Spark master, such as 'local[*]'.")
def lift(**options: Any) -> None:
    """Will a post beat its account's moving average of likes?

    FILES are Instagram exports, or tables with account, time, likes, is_video, followers and caption. Rows without
    likes come back with a probability, and with what helps and hurts them.
    """
    _run("lift", **options)


@command.command()
@_model_options("boosted", "a-parafac", "a-parafac-kway", "parafac")
@click.option("--graph", metavar="FILE", help="Edges as user,friend. Without it, users are linked by what they share.")
@click.option("--observed", default=6, show_default=True, help="Hours of an item that scoring lets the model see.")
@click.option("--horizon", type=int, help="Forecast up to this hour.  [default: 60]")
@click.option("--groups", default=10, show_default=True, help="How many user groups.")
@click.option("--now", metavar="TIME", help="When the shares were collected.  [default: the last share]")
def growth(**options: Any) -> None:
    """From an item's first hours of shares, forecast the rest.

    FILES have a row per share: user, item and time. Writes item,group,hour,forecast for each item younger than the
    horizon, with the total as group "all".
    """
    _run("growth", **options)


@command.command()
@_model_options("boosted", "dnn", "lstm", "elm")
@click.option(
    "--embedding",
    metavar="NAME",
    help="The networks' post vector: cbow, skipgram or file, each with -mean or -max; or dmm, dmc, dbow, dbow-sg.",
)
@click.option("--vectors", metavar="FILE", help="Word vectors in word2vec's text or .bin format.")
@click.option("--epochs", type=click.IntRange(1), help="The embedding's epochs.  [default: by the number of posts]")
def interactions(**options: Any) -> None:
    """Predict a post's reactions, comments and shares in all.

    FILES have page, time, type, message, reactions, comments and shares. Rows without counts come back with
    interactions.
    """
    _run("interactions", **options)


def _run(
    name: str,
    sources: tuple[str, ...],
    output: Path | None,
    scores: Path | None,
    save: Path | None,
    report: Path | None,
    **options: Any,
) -> None:
    from geo import popularity
    from geo.files import TableWriter

    run = getattr(popularity, name)
    if scores and output and scores.resolve() == output.resolve():
        raise click.UsageError("--scores and --output name the same file")
    if options["model"]:
        _refuse_training_options()
    if report:
        from geo.page import check_folder

        check_folder(report)
    # Made first, so that a name that will not do is refused before the training.
    inputs = [*sources, *filter(None, (options.get("graph"), options.get("vectors")))]
    predictions, scores_writer = TableWriter(output, inputs), TableWriter(scores, inputs) if scores else None

    if master := options.pop("spark", None):
        from geo.popularity.post_lift.cluster import session

        options["spark"] = click.get_current_context().with_resource(session(master))

    result = run(sources, **options)
    _show(result.evaluation)
    if scores_writer:
        with scores_writer:
            scores_writer.write(result.evaluation.table)
    if save:
        result.save(save)
        say(f"Saved the model in {save}")
    if report:
        say(f"Wrote {result.report(report)}")
    # Last, since a reader such as `head` that closes the pipe ends the command.
    with predictions:
        predictions.write(result.table)
    say(result.summary)


def _refuse_training_options() -> None:
    context = click.get_current_context()
    for name in _TRAINING_OPTIONS:
        if context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE:
            raise click.ClickException(
                f"with --model nothing is trained or scored; leave out --{name.replace('_', '-')}"
            )


def _show(evaluation: Any) -> None:
    import polars as pl

    if evaluation.method:
        say(evaluation.method)
    if len(evaluation.table):
        with pl.Config(
            tbl_formatting="NOTHING",
            tbl_rows=-1,
            tbl_cols=-1,
            tbl_width_chars=200,
            tbl_hide_column_data_types=True,
            tbl_hide_dataframe_shape=True,
        ):
            say(str(evaluation.table))
