import numpy as np
import pytest
from scipy.special import softmax

import geo
from extractors.batch import Batch
from extractors.core.countries import NOWHERE
from extractors.signals import gather_evidence
from geo.files import ReadOptions, load_accounts
from geo.model.ranker import Candidates, Ranker
from geo.model.slots import SLOTS


@pytest.fixture(scope="module")
def seen(example_data):
    model, batch = geo.load_model(), Batch(load_accounts(example_data / "accounts.csv", ReadOptions(), print))
    return model.stack, batch, gather_evidence(model.extractors, batch)


def test_base_value_plus_contributions_is_the_raw_score(seen):
    stack, batch, evidence = seen
    found = stack.attribute(batch, evidence)
    assert found.base + found.values.sum(axis=2) == pytest.approx(found.raw, abs=1e-4)

    account, slot = np.nonzero(found.slots != NOWHERE)
    decided = stack.decide(batch, evidence).probabilities[account, found.slots[account, slot]]
    assert softmax(found.raw, axis=1)[account, slot] == pytest.approx(decided, abs=1e-5)


def test_the_rows_of_a_candidate_add_up_to_what_its_evidence_changes(seen):
    stack, batch, evidence = seen
    candidates = Candidates.gather(batch, evidence)
    score, support = stack.ranker.score(candidates, evidence)
    none = np.zeros(0, dtype=int)
    bare = Candidates(candidates.account, candidates.country, dict.fromkeys(evidence, none), candidates.setting)
    without, _ = stack.ranker.score(bare, {signal: rows.take(none) for signal, rows in evidence.items()})
    total = sum(np.bincount(candidates.of_row[signal], support[signal], len(score)) for signal in evidence)
    assert total == pytest.approx(score - without, abs=1e-3)


def test_the_mean_of_rankers_gives_the_mean_of_their_scores(seen):
    stack, batch, evidence = seen
    candidates, random = Candidates.gather(batch, evidence), np.random.default_rng(0)
    shapes = [each.shape for each in vars(stack.ranker).values()]
    members = [Ranker(*(random.normal(size=shape).astype(np.float32) for shape in shapes)) for _ in range(3)]
    scores = [each.score(candidates, evidence)[0] for each in members]
    assert Ranker.mean(members).score(candidates, evidence)[0] == pytest.approx(np.mean(scores, axis=0), abs=1e-2)


def test_probabilities_add_up_and_empty_slots_come_last(seen):
    stack, batch, evidence = seen
    decision = stack.decide(batch, evidence)
    assert decision.probabilities.sum(axis=1) == pytest.approx(1, abs=1e-4)
    empty = decision.slots == NOWHERE
    assert decision.slots.shape == (batch.size, SLOTS) and empty.any()
    assert (empty[:, 1:] >= empty[:, :-1]).all()
