"""The contract that every extractor is held to."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import geo
from extractors.core.countries import CODES
from extractors.core.errors import GeoError
from extractors.evidence import pair_keys
from extractors.signals import SIGNALS, gather_evidence, make_extractors

PIECES = ["Paris", "📍", "🇧🇷", "🇧", "+44 20 7946 0134", "demo.de", "#", "@", "東京", "based in", "₹5", "\n", " ", "."]
TEXT = st.lists(st.sampled_from(PIECES) | st.text(max_size=6), max_size=8).map("".join)
POST = st.fixed_dictionaries(
    {"text": TEXT},
    optional={
        "place": TEXT,
        "lat": st.floats(-90, 90),
        "lon": st.floats(-180, 180),
        "time": st.just("2025-01-02T03:04Z"),
    },
)
ACCOUNT = st.fixed_dictionaries(
    {"account": st.just("demo"), "name": TEXT, "bio": TEXT, "posts": st.lists(POST, max_size=3)}
)


def evidence(batch):
    return gather_evidence(geo.load_model().extractors, batch)


def check_contract(table, accounts):
    for signal, rows in table.items():
        assert (np.diff(pair_keys(rows.account, rows.country)) > 0).all()
        assert (rows.account < accounts).all() and (rows.country < len(CODES)).all()
        assert ((rows.strength >= 0) & (rows.strength <= 1 + 1e-6)).all()
        assert rows.features.shape == (len(rows), len(SIGNALS[signal].features))
        assert np.isfinite(rows.features).all()
        assert len(rows.quote(np.arange(len(rows)))) == len(rows)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(ACCOUNT, min_size=1, max_size=3))
def test_rows_are_well_formed_and_do_not_depend_on_other_accounts(batch_of, accounts):
    together, alone = evidence(batch_of(*accounts)), evidence(batch_of(accounts[-1]))
    check_contract(together, len(accounts))
    for signal, rows in together.items():
        last = rows.take(np.flatnonzero(rows.account == len(accounts) - 1))
        assert np.array_equal(last.country, alone[signal].country)
        assert np.array_equal(last.features, alone[signal].features)


@pytest.mark.parametrize("piece", ["7", ".", "a.", "🇧🇷", "😀", "+1 ", "#", "京"])
def test_a_megabyte_of_one_thing(batch_of, piece):
    text = piece * (1_000_000 // len(piece.encode()))
    check_contract(evidence(batch_of({"bio": text, "url": text, "posts": [{"text": text, "place": text}]})), 1)


def test_an_unknown_signal_is_refused_with_the_choices():
    with pytest.raises(GeoError, match=r"'astrology'; choose among geotag"):
        make_extractors(["flag", "astrology"])
