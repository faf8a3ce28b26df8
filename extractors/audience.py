"""The countries of an account's followers.

Misleads for stars with a worldwide following, and for emigrants who are still read at home.
"""

import numpy as np

from extractors.base import Pointing
from extractors.batch import Batch, flatten
from extractors.core.countries import to_positions
from extractors.evidence import Evidence, Hits

#: More followers than this say no more: what is left is doubt whether the blogger lives among them, not
#: sampling noise. It also keeps an audience of thousands within what training has seen.
LARGE_SAMPLE = 10
_SMALLEST_SHARE = 0.02


class Audience(Pointing):
    name = "audience"
    title = "audience"
    features = ("share", "root_share", "squared_share", "share_by_size")

    def extract(self, batch: Batch) -> Evidence:
        entries, account = flatten(batch.accounts["audience"])
        share = entries.struct.field("share").to_numpy()
        kept = np.flatnonzero(share >= _SMALLEST_SHARE)
        account, share, country = account[kept], share[kept], to_positions(entries.struct.field("country"))[kept]
        people = batch.accounts["audience_size"].to_numpy()[account]

        def quote(rows: np.ndarray) -> list[str]:
            pairs = zip(share[rows].tolist(), people[rows].tolist(), strict=True)
            return [f"{part:.0%}" + ("" if np.isnan(count) else f" of {count:,.0f}") for part, count in pairs]

        hits = Hits(account, country, share, np.full(len(account), -1), quote)
        size = np.clip(np.nan_to_num(people[hits.best], nan=LARGE_SAMPLE), 1, LARGE_SAMPLE)
        total = np.minimum(hits.total(share), 1)
        return hits.evidence(total * size / (size + 1), (total, np.sqrt(total), total**2, total * np.log(size)))
