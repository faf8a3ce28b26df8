"""The estimate, on made-up people whose probabilities are exactly calibrated."""

import numpy as np
import polars as pl
import pytest
from scipy import sparse, stats

from extractors.core.countries import CODES, POSITION
from geo.audiences import shares
from geo.audiences.shares import estimate_shares, sampling_interval

US, CA, JP, TT = (POSITION[code] for code in ("US", "CA", "JP", "TT"))
MIX = np.full(len(CODES), 1e-4)
MIX[[US, CA, JP]] = 0.6, 0.15, 0.25
#: A third of the people in the US and Canada show which it is; the rest show only that it is one of the two.
PLAIN_ENGLISH = {US: 0.8, CA: 0.2}


def audience(us=0, ca=0, jp=0, plain=PLAIN_ENGLISH):
    return [{US: 1}] * (us // 3) + [{CA: 1}] * (ca // 3) + [plain] * ((us + ca) * 2 // 3) + [{JP: 1}] * jp


def estimate(*audiences):
    people = [person for each in audiences for person in each]
    probabilities = np.zeros((len(people), len(CODES)), dtype=np.float32)
    for row, person in enumerate(people):
        probabilities[row, list(person)] = list(person.values())
    owner = np.repeat(np.arange(len(audiences)), [len(each) for each in audiences])
    members = sparse.csr_array((np.ones(len(owner)), (owner, np.arange(len(owner)))), (len(audiences), len(owner)))
    found = estimate_shares(members, sparse.csr_array(probabilities), MIX)
    return pl.concat(pl.DataFrame(vars(each)) for each in found)


def column(table, name="share"):
    return dict(table.select("country", name).rows())


def test_it_recovers_a_mix_that_adding_up_and_counting_both_miss():
    # Adding up gives Canada 0.30, and counting the certain gives Japan 0.43.
    table = estimate(audience(us=180, ca=540, jp=180))
    assert column(table) == pytest.approx({US: 0.2, CA: 0.6, JP: 0.2}, abs=0.01)
    assert table["people"].to_list() == [900] * 3


def test_a_rare_country_without_a_clear_case_does_not_take_the_doubtful():
    overrated = {US: 0.795, CA: 0.2, TT: 0.005}
    assert TT not in column(estimate(audience(us=900, plain=overrated)))


def test_one_person_keeps_their_own_probabilities():
    assert column(estimate([PLAIN_ENGLISH])) == pytest.approx(PLAIN_ENGLISH)


def test_intervals_narrow_with_more_people_and_with_less_doubt():
    def widths(people):
        table = estimate(people)
        assert table.select(pl.col("share").is_between("low", "high").all()).item()
        return column(table.with_columns(width=pl.col("high") - pl.col("low")), "width")

    few, many = widths(audience(9, 9, 9)), widths(audience(900, 900, 900))
    assert all(many[country] < few[country] for country in (US, CA, JP))
    assert many[JP] < many[CA] / 3


def test_an_audience_does_not_depend_on_the_others_or_on_the_grouping(monkeypatch):
    audiences = [audience(30, 60, 5), [], audience(jp=70), audience(90, 3), []]
    together = estimate(*audiences)
    assert together["audience"].unique().sort().to_list() == [0, 2, 3]
    assert together.filter(audience=3).drop("audience").equals(estimate(audiences[3]).drop("audience"))
    monkeypatch.setattr(shares, "_GROUP", 7)
    assert estimate(*audiences).equals(together)


def test_a_huge_audience_is_sampled_evenly(monkeypatch):
    monkeypatch.setattr(shares, "LARGEST_SAMPLE", 100)
    table = estimate([{US: 1}] * 700 + [{JP: 1}] * 300)
    assert column(table) == pytest.approx({US: 0.7, JP: 0.3})
    assert column(table, "high")[JP] == pytest.approx(sampling_interval(0.3, 100)[1])
    assert table["people"].to_list() == [1000, 1000]


@pytest.mark.parametrize(("count", "people"), [(0, 5), (3, 10), (70, 70), (600, 14_000)])
def test_the_sampling_interval_is_wilsons(count, people):
    wanted = stats.binomtest(count, people).proportion_ci(0.9, "wilson")
    assert sampling_interval(count / people, people) == pytest.approx(wanted, abs=1e-4)
