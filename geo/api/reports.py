"""Writing the report."""

from collections.abc import Sequence
from pathlib import Path

from geo.api.models import AnyModel, Table, as_batches, as_list, as_model
from geo.files import ReadOptions
from geo.model.population import Population
from geo.prediction import DEFAULT_THRESHOLD, PredictOptions
from geo.reports.building import write_report


def report(
    accounts: Table,
    output: str | Path = "reports",
    model: AnyModel = None,
    *,
    threshold: float = DEFAULT_THRESHOLD,
    population: Population = "instagram",
    follows: Table | None = None,
    overrides: Table | None = None,
    country: str | Sequence[str] = (),
    name_accounts: bool = False,
    jobs: int | None = None,
) -> Path:
    """Write the page and images of `geo report` into the folder `output`, and return the page's path."""
    options = PredictOptions(threshold, population, follows, overrides, as_list(country), jobs)
    batches = as_batches(accounts, options.reading(ReadOptions()))
    return write_report(as_model(model), batches, options, output, name_accounts=name_accounts)[0]
