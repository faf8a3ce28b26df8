"""Explaining one account."""

from collections.abc import Sequence

from geo.api.models import AnyModel, Table, as_batches, as_list, as_model
from geo.explanations.building import explain_batches
from geo.explanations.records import Explanation
from geo.files import ReadOptions
from geo.model.population import Population
from geo.prediction import DEFAULT_THRESHOLD, PredictOptions


def explain(
    accounts: Table,
    account: str | int | None = None,
    model: AnyModel = None,
    *,
    row: int | None = None,
    threshold: float = DEFAULT_THRESHOLD,
    population: Population = "instagram",
    follows: Table | None = None,
    overrides: Table | None = None,
    country: str | Sequence[str] = (),
    jobs: int | None = None,
) -> Explanation:
    """Why the account with that id, or at that `row` (from 1), got its answer.

    Print the result, or use its fields, `to_dict()` and `save_picture(path)`.
    """
    options = PredictOptions(threshold, population, follows, overrides, as_list(country), jobs)
    batches = as_batches(accounts, options.reading(ReadOptions()))
    return explain_batches(as_model(model), batches, options, None if account is None else str(account), row)
