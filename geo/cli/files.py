"""The arguments and options of every command that reads accounts or writes a table."""

import signal
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]

_KEEP = "geo.keep"


def say(message: str) -> None:
    click.echo(message, err=True)


def _mapping(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"{pair!r} is not FIELD=COLUMN, as in bio=about_me")
    return {field.strip(): column.strip() for field, _, column in (pair.partition("=") for pair in pairs)}


def accounts_input(command: Command) -> Command:
    """Adds FILES, --column and --strict, and passes `sources` and `reading`."""

    @wraps(command)
    def with_reading(*arguments: Any, column: dict[str, str], strict: bool, **options: Any) -> Any:
        from geo.files.options import ReadOptions

        # Under the handler that importing polars installs, Ctrl-C does not end a wait on standard input.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        keep = click.get_current_context().meta.get(_KEEP, ())
        return command(*arguments, reading=ReadOptions(column, keep, strict), **options)

    click.option("--strict", is_flag=True, help="Stop at the first malformed cell.")(with_reading)
    click.option(
        "--column",
        multiple=True,
        metavar="FIELD=COLUMN",
        callback=_mapping,
        help="Read a field from this column, as in bio=about_me. Repeatable.",
    )(with_reading)
    return click.argument("sources", metavar="FILES...", nargs=-1, required=True)(with_reading)


def _remember_keep(context: click.Context, parameter: click.Parameter, lists: tuple[str, ...]) -> None:
    names = (name.strip() for names in lists for name in names.split(","))
    context.meta[_KEEP] = tuple(dict.fromkeys(filter(None, names)))


keep_option = click.option(
    "--keep",
    multiple=True,
    metavar="COLS",
    expose_value=False,
    callback=_remember_keep,
    help="Copy these input columns to the output, as in twitter,country.",
)

output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write this .csv, .tsv, .xlsx, .json, .jsonl or .parquet file instead of CSV on standard output.",
)
