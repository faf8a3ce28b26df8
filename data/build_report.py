"""Rebuild the shipped model's report in reports/. docs/model.md describes the corpus.

python data/build_report.py CORPUS_FOLDER [OUTPUT_FOLDER]
"""

import sys
from pathlib import Path

from geo.files import account_batches, load_accounts
from geo.model.store import load_model
from geo.page import write_page
from geo.prediction import PredictOptions, Predictor
from geo.reports.building import build_page
from geo.reports.examples import choose_examples
from geo.reports.survey import take_survey

DATA = Path(__file__).resolve().parent
#: The one labelled set of the corpus that no model is trained on.
SCORED = "twitter_dev.parquet"
NOTES = (
    "This is the report of the shipped model. Its accounts are real users from Twitter's random stream, most with a "
    "single post, so they say less than an Instagram profile does, and the maps show Twitter's users. Their countries "
    "are model-labelled from the profile's location, which was then removed.",
    "The worked examples are invented accounts from data/accounts.csv. No real account is named or quoted.",
)


def main(corpus: Path, output: Path = DATA.parent / "reports") -> None:
    model, defaults = load_model(), PredictOptions()
    survey = take_survey(model, account_batches(corpus / SCORED), PredictOptions(population="twitter"))
    predictor = Predictor.of(model, defaults)
    examples = choose_examples(predictor, predictor.assess(load_accounts(DATA / "accounts.csv")), defaults.population)
    page = build_page(survey, survey.predictor.assess(survey.sample), examples, *NOTES)
    print(write_page(page, output))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
