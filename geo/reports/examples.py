"""A few worked explanations."""

from collections.abc import Iterator, Mapping

import numpy as np

from extractors.core.countries import NAMES, NOWHERE, to_positions
from geo.explanations.building import explain_account
from geo.explanations.records import Explanation
from geo.explanations.waterfall import draw_waterfall, waterfall_of
from geo.explanations.words import listings, visible
from geo.model.model import Assessment
from geo.model.population import Population
from geo.page import Chart, Section, Table
from geo.prediction import Predictor


def choose_examples(predictor: Predictor, assessment: Assessment, population: Population) -> dict[str, Explanation]:
    """Under their headings: of each kind, the account with the most signals, since it has the most to show."""
    accounts = assessment.batch.accounts
    truth, answered = to_positions(accounts["country"]), predictor.probability(assessment) >= predictor.threshold
    wrong = (truth != NOWHERE) & (truth != assessment.best)
    signals = np.zeros(accounts.height)
    for rows in assessment.evidence.values():
        signals[rows.account] += 1
    signals[list(assessment.manual)] = 0
    kinds = {"An answer": answered & ~wrong, "Below the threshold": ~answered, "A mistake": answered & wrong}
    examples = {}
    for heading, members in kinds.items():
        if (signals * members).any():
            row = int(np.argmax(signals * members))
            known = f" (the truth is {NAMES[accounts[row, 'country']]})" if truth[row] != NOWHERE else ""
            examples[heading + known] = explain_account(predictor, accounts[row], population)
    return examples


def example_sections(examples: Mapping[str, Explanation]) -> Iterator[Section]:
    for number, (heading, explanation) in enumerate(examples.items(), 1):
        blocks: list[Chart | Table | str] = []
        if waterfall := waterfall_of(explanation):
            how = "Read from the top down: blue steps speak for the best guess and orange ones against it."
            how += " Grey steps are applied after the model and are not SHAP values." * bool(waterfall.later)
            figure = draw_waterfall(waterfall)
            blocks.append(Chart(f"example-{number}", figure, "Waterfall of one account's signals", how))
        for listing in listings(explanation):
            blocks += [Table(listing.columns, listing.rows, listing.heading), *listing.notes, *listing.links]
        who = visible(explanation.account) or "An account whose id and text are withheld"
        yield Section(f"Example {number}. {heading}", f"{who}. {explanation.summary}", blocks)
