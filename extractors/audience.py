"""The countries of an account's followers.

Misleads for stars with a worldwide following, and for emigrants who are still read at home.
"""

from types import MappingProxyType

import numpy as np

from extractors.base import Pointing
from extractors.batch import Batch, flatten
from extractors.core.countries import to_positions
from extractors.evidence import Evidence, Hits
from extractors.mix import INSTAGRAM

#: More followers than this say no more: what is left is doubt whether the blogger lives among them, not
#: sampling noise. It also keeps an audience of thousands within what training has seen.
LARGE_SAMPLE = 30
_SMALLEST_SHARE = 0.02


class Audience(Pointing):
    name = "audience"
    title = "audience"
    features = ("share", "root_share", "share_by_size", "lift_by_size")
    trust = MappingProxyType({"strength": 1.0, "lift_by_size": 1.0})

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
        root, sample = np.sqrt(total), np.log(size) / np.log(LARGE_SAMPLE)
        # Half an audience in a small country says more than half in a large one.
        lift = root * np.log1p(total / INSTAGRAM[hits.country])
        return hits.evidence(total * size / (size + 1), (total, root, total * sample, lift * sample))
