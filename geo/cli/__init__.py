"""The `geo` command. Each subcommand parses, makes one library call and prints.

Command modules import the library inside the command, so that `--help` needs nothing but click.
"""

from importlib import import_module
from typing import Any

import click

from extractors.core.errors import GeoError
from geo.garbage import collect_seldom

#: Each is the `command` of the module of that name, in the order `--help` lists them.
COMMANDS = ("predict", "explain", "audience", "evaluate", "report", "label-twitter", "review", "train", "popularity")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return import_module(f"geo.cli.{cmd_name.replace('-', '_')}").command

    def invoke(self, ctx: click.Context) -> Any:
        """Turn every failure a user can mend into one line and a non-zero exit."""
        try:
            return super().invoke(ctx)
        except click.BadParameter as error:
            raise click.UsageError(error.format_message()) from error
        except GeoError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="blogger-geo")
def main() -> None:
    """Find the country a blogger lives in, offline and with reasons."""
    collect_seldom()
