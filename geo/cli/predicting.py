"""The options that `predict` shares with every command that must agree with it."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]

_FILE = click.Path(dir_okay=False, path_type=Path)
_OPTIONS = (
    click.option("--threshold", type=float, default=0.9, show_default=True, help="Answer from this probability up."),
    click.option(
        "--population",
        default="instagram",
        show_default=True,
        metavar="P",
        help="The mix of countries expected: instagram, twitter, auto, or a file of country,users.",
    ),
    click.option("--follows", type=_FILE, help="A file of account,follower: followers' countries become evidence."),
    click.option("--overrides", type=_FILE, help="A file of account,country,note that outranks the model."),
    click.option("--country", metavar="CODES", multiple=True, help="Add these countries' probabilities, as in DE,AT."),
    click.option("--model", type=click.Path(path_type=Path), metavar="DIR", help="A model from `geo train`."),
    click.option("--jobs", type=click.IntRange(1), help="Worker processes.  [default: all cores]"),
)


def comma_list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def predict_options(command: Command) -> Command:
    """Adds the options, and passes `model` (a Model) and `options` (PredictOptions)."""

    @wraps(command)
    def with_options(*arguments: Any, model: Path | None, country: tuple[str, ...], **given: Any) -> Any:
        from geo.files.output import refuse_inputs
        from geo.model.store import SHIPPED, load_model
        from geo.prediction import PredictOptions

        if given.get("output"):
            refuse_inputs(given["output"], [model or SHIPPED])
        names = ("threshold", "population", "follows", "overrides", "jobs")
        options = PredictOptions(countries=comma_list(",".join(country)), **{name: given.pop(name) for name in names})
        return command(*arguments, model=load_model(model), options=options, **given)

    for option in reversed(_OPTIONS):
        option(with_options)
    return with_options
