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
