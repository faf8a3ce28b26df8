"""The report's page, section by section."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import polars as pl

from extractors.core.countries import CODES, NAMES
from geo.explanations.building import population_name
from geo.explanations.records import Explanation
from geo.explanations.words import visible
from geo.metrics import scorable
from geo.model.model import Assessment, Model
from geo.page import Page, Section, Table, check_folder, write_page
from geo.prediction import PredictOptions
from geo.reports.accuracy import accuracy_section, confusions_section, countries_section, share
from geo.reports.examples import choose_examples, example_sections
from geo.reports.influence import impacts, importances
from geo.reports.maps import maps_section
from geo.reports.signals import importance_section, scorecard_section, shap_section
from geo.reports.survey import Survey, take_survey
from geo.reports.weights import weights_section


def write_report(
    model: Model, batches: Iterable[pl.DataFrame], options: PredictOptions, folder: str | Path, *, name_accounts: bool
) -> tuple[Path, str]:
    """The page's path, and a line on which accounts it covers."""
    check_folder(folder)
    survey = take_survey(model, batches, options)
    sample = survey.predictor.assess(survey.sample)
    examples = choose_examples(survey.predictor, sample, options.population)
    if not name_accounts:
        examples = {heading: each.anonymous() for heading, each in examples.items()}
    return write_page(build_page(survey, sample, examples), folder), scope(survey)


def build_page(survey: Survey, sample: Assessment, examples: Mapping[str, Explanation], *notes: str) -> Page:
    """`sample` is the assessment of the survey's sample. `notes` are further paragraphs on what the accounts are."""
    model, evaluation = survey.predictor.model, survey.evaluation
    sections = [_about(survey, notes), maps_section(survey.totals)]
    if evaluation:
        scored = scorable(survey.outcomes)
        sections += [
            accuracy_section(evaluation, scored),
            countries_section(model, evaluation, scored),
            confusions_section(evaluation),
        ]
    sections += [scorecard_section(survey), *_influence(survey, sample), weights_section(model.sources)]
    return Page("Where the bloggers live", _headline(survey), [*sections, *example_sections(examples)])


def _headline(survey: Survey) -> str:
    accounts, answered = survey.outcomes.height, survey.totals.answered
    threshold = f"at threshold {survey.options.threshold:g}"
    said = f"The model answers {answered:,} of {accounts:,} accounts ({share(answered / accounts)}) {threshold}."
    if not (evaluation := survey.evaluation):
        return said
    at, everyone = evaluation.model.at_threshold, evaluation.model.all_answered
    if (evaluation.accounts, at.answered) != (accounts, answered):
        said += f" Of the {evaluation.accounts:,} scored with stated facts hidden, it answers {share(at.coverage)}."
    if at.answered:
        said += f" Those answers are right {share(at.accuracy)} of the time."
    return f"{said} Made to answer everyone, it is right for {share(everyone.accuracy)}."


def scope(survey: Survey) -> str:
    if found := survey.evaluation:
        reasons = {"that the model trained on": found.trained_on, "without a country": found.without_truth}
        left_out = " and ".join(f"{count:,} {reason}" for reason, count in reasons.items() if count)
        said = f"The scores are those of {found.accounts:,} accounts with their stated facts hidden"
        return f"{said}; they leave out {left_out}." if left_out else f"{said}; the model trained on none of them."
    if survey.outcomes["truth"].count():
        return "The model trained on every labelled account here, so the figures that need the truth are left out."
    return "No account has a country to score against, so the figures that need the truth are left out."


def _about(survey: Survey, notes: Iterable[str]) -> Section:
    model, options = survey.predictor.model, survey.options
    trained = sum(sum(source.accounts.values()) for source in model.sources)
    rows = [
        ["model", f"{model.method} over {len(model.extractors)} signals, trained on {trained:,} accounts"],
        ["population", visible(population_name(options.population))],
        ["stated facts", "location, address and platform's country: in the maps and examples, never in a score"],
    ]
    if options.follows is not None:
        rows.append(["follows", "followers' countries count as evidence"])
    if options.overrides is not None:
        rows.append(["corrections", "manual corrections outrank the model, in the scores too"])
    for country in survey.predictor.countries:
        rows.append([f"accounts in {NAMES[CODES[country]]}", f"about {survey.totals.countries[country]:,.1f}"])
    return Section("What was measured", scope(survey), [*notes, Table(["setting", "value"], rows)])


def _influence(survey: Survey, sample: Assessment) -> Iterator[Section]:
    model, trained_on = survey.predictor.model, survey.outcomes["trained_on"]
    unseen = trained_on.len() - int(trained_on.sum())
    pool = f"{unseen or trained_on.len():,} accounts that the model {'did not train' if unseen else 'trained'} on"
    drawn = "all" if sample.batch.size in (unseen, trained_on.len()) else f"a sample of {sample.batch.size:,} of the"
    measured = f"Measured on {drawn} {pool}."
    if not (found := importances(model, sample)):
        return
    yield importance_section(found, measured)
    if model.stack is None:
        yield Section("SHAP", "A voting model has no SHAP values: its weights, in the scorecard, are all there is.")
    elif len((shap := impacts(model.stack, sample)).values):
        yield shap_section(shap, measured)
