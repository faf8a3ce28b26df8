import numpy as np

from extractors.base import Examples
from extractors.core.countries import CODES, POSITION
from extractors.core.text import Text
from extractors.mix import measure_mix
from extractors.wording import Wording


def fitted(batch_of, bios):
    truth = np.array([POSITION[country] for country, _ in bios])
    mix, wording = measure_mix(truth), Wording()
    wording.fit([Examples(batch_of(*({"bio": bio} for _, bio in bios)), truth, np.ones(len(truth)), mix, mix)])
    return wording


BIOS = [("AR", "daily zorblat photos")] * 60 + [("SE", "daily quimfel photos")] * 60 + [("SE", "secretword")] * 4


def test_it_learns_a_word_and_quotes_it(batch_of):
    found = fitted(batch_of, BIOS).weigh(batch_of({"bio": "daily Zorblat"}, {"bio": "quimfel"}))
    best = found.log_ratio.argmax(axis=1)
    assert [CODES[each] for each in best] == ["AR", "SE"]
    assert found.quote(np.arange(2), best) == ["Zorblat", "quimfel"]


def test_neighbours_borrow_weights(batch_of):
    ratio = fitted(batch_of, BIOS).weigh(batch_of({"bio": "zorblat"})).log_ratio[0]
    assert ratio[POSITION["UY"]] > ratio[POSITION["JP"]] > ratio[POSITION["SE"]]


def test_a_word_of_fewer_than_five_accounts_is_not_stored(batch_of):
    stored = np.isin(Text(["zorblat secretword"]).word_hashes, fitted(batch_of, BIOS).learned["tokens"])
    assert stored.tolist() == [True, False]
