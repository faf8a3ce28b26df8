import pickle

import polars as pl

from labeling.offline import OfflineLabeller


def test_a_row_per_location_in_order():
    labels = OfflineLabeller()(pl.Series(["Paris, France", None, "Windhoek, Namibia", "", "Paris, France"]))
    assert labels["guess"].to_list() == ["FR", None, "NA", None, "FR"]
    assert labels["status"].to_list() == ["accepted", "no_place", "accepted", "no_place", "accepted"]


def test_decisions_outrank_aliases_which_outrank_the_resolver_in_another_process_too():
    aliases = pl.DataFrame({"location": ["Paris", "Berlin", "Rome"], "decision": ["US", "no_place", "several"]})
    decisions = pl.DataFrame({"key": ["paris", "madrid"], "decision": ["CA", "no_place"]})
    labeller = pickle.loads(pickle.dumps(OfflineLabeller(aliases, decisions)))
    labels = labeller(pl.Series([" PARIS", "Berlin", "Rome", "Madrid", "Tokyo"]))
    assert labels["status", "guess", "source"].rows() == [
        ("accepted", "CA", "review"),
        ("no_place", None, "alias"),
        ("several", None, "alias"),
        ("no_place", None, "review"),
        ("accepted", "JP", "offline"),
    ]


def test_an_alias_is_the_source_however_the_string_is_spelled():
    aliases = pl.DataFrame({"location": ["Córdoba", "Narnia"], "decision": ["ES", "no_place"]})
    labels = OfflineLabeller(aliases)(pl.Series(["Cordoba!", "narnia.", "Spain", "🇪🇸", "40.42,-3.70", ""]))
    assert labels["guess"].to_list() == ["ES", None, "ES", "ES", "ES", None]
    assert labels["source"].to_list() == ["alias"] * 2 + ["offline"] * 4
