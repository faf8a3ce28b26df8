import numpy as np
import polars as pl

from extractors.base import Examples
from extractors.batch import Batch
from extractors.core.columns import ACCOUNT
from extractors.core.countries import to_codes, to_positions
from extractors.mix import INSTAGRAM
from geo.model.examples import Part


def test_an_audience_copied_to_another_country_keeps_its_shares_at_home_and_abroad():
    shares = [{"country": "US", "share": 0.7}, {"country": "NZ", "share": 0.1}, {"country": "GB", "share": 0.2}]
    rows = [{"country": "US", "audience": shares, "audience_size": 3.0}, {"country": "NZ"}, {"country": "PT"}]
    accounts = pl.DataFrame(rows, schema=ACCOUNT)
    examples = Examples(Batch(accounts), to_positions(accounts["country"]), np.ones(3), INSTAGRAM, INSTAGRAM)
    (copy,) = Part(examples, 0, np.zeros(3, dtype=bool)).thinned()
    audiences = [[entry["country"] for entry in each] for each in copy.examples.batch.accounts["audience"]]
    assert to_codes(copy.examples.truth).to_list() == ["US", "NZ", "PT"]
    assert audiences == [["US", "NZ", "GB"], ["NZ", "US", "GB"], ["PT", "NZ", "GB"]]
