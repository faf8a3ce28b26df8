"""The list of signals, and the evidence table they produce together."""

from collections.abc import Iterable, Sequence

import numpy as np

from extractors.audience import Audience
from extractors.base import Extractor, Likelihoods, Pointing, Weighing
from extractors.batch import Batch
from extractors.core.arrays import Bools, Floats
from extractors.core.countries import CODES
from extractors.core.errors import GeoError
from extractors.domains import Domains
from extractors.evidence import Evidence, EvidenceTable, pair_keys
from extractors.flags import Flags
from extractors.formats import Formats
from extractors.geotags import Geotags
from extractors.hours import Hours
from extractors.language import Language
from extractors.local_terms import LocalTerms
from extractors.mix import INSTAGRAM
from extractors.phones import Phones
from extractors.place_names import BioPlaces, PostPlaces
from extractors.wording import Wording

_EXTRACTORS = (
    Geotags,
    BioPlaces,
    PostPlaces,
    Flags,
    Phones,
    Domains,
    Formats,
    LocalTerms,
    Audience,
    Language,
    Wording,
    Hours,
)
SIGNALS: dict[str, type[Extractor]] = {extractor.name: extractor for extractor in _EXTRACTORS}

#: A weighing signal proposes a country that it alone finds this likely.
PROPOSED_FROM = 0.025
#: Flatter than Instagram's mix, so that a small country is proposed too.
_PROPOSAL_MIX = (INSTAGRAM**0.7 / (INSTAGRAM**0.7).sum()).astype(np.float32)
_TINY = np.float32(1e-12)


def make_extractors(names: Iterable[str] | None = None, language_detector: str = "pycld2") -> list[Extractor]:
    """Unfitted extractors for those signals, all by default."""
    wanted = set(SIGNALS if names is None else names)
    if not wanted or wanted - set(SIGNALS):
        unknown = ", ".join(sorted(wanted - set(SIGNALS)))
        raise GeoError(f"no signal is called {unknown!r}; choose among {', '.join(SIGNALS)}")
    kinds = [kind for name, kind in SIGNALS.items() if name in wanted]
    return [Language(language_detector) if kind is Language else kind() for kind in kinds]


def gather_evidence(extractors: Sequence[Extractor], batch: Batch) -> EvidenceTable:
    """Run the extractors. Weighing signals speak on every country that any signal puts forward."""
    table = {each.name: each.extract(batch) for each in extractors if isinstance(each, Pointing)}
    weighed = {each.name: each.weigh(batch) for each in extractors if isinstance(each, Weighing)}
    posteriors = {name: _posterior(found) for name, found in weighed.items()}

    candidate = np.zeros((batch.size, len(CODES)), dtype=bool)
    for evidence in table.values():
        candidate[evidence.account, evidence.country] = True
    for name, found in weighed.items():
        candidate[found.account] |= posteriors[name] >= PROPOSED_FROM
    table |= {name: _rows(found, posteriors[name], candidate[found.account]) for name, found in weighed.items()}
    for each in extractors:
        if isinstance(each, Pointing):
            rivals = [name for name in each.rivals if name in weighed]
            each.confront(table[each.name], {name: _beliefs(table[name], table[each.name]) for name in rivals})
    return {each.name: table[each.name] for each in extractors}


def _beliefs(weighing: Evidence, asked: Evidence) -> Floats:
    """Its strength for each of the rows asked about; 1, which is no objection, where it is silent."""
    keys, wanted = (pair_keys(rows.account, rows.country) for rows in (weighing, asked))
    row = np.searchsorted(keys, wanted)
    return np.where(np.append(keys, -1)[row] == wanted, np.append(weighing.strength, np.float64(1))[row], 1)


def _posterior(found: Likelihoods) -> Floats:
    odds = found.log_ratio - found.log_ratio.max(axis=1, keepdims=True)
    np.exp(odds, out=odds)
    odds *= _PROPOSAL_MIX
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def _rows(found: Likelihoods, posterior: Floats, candidate: Bools) -> Evidence:
    """A row per candidate, its likelihood taken against that of all the countries left without a row."""
    row, country = np.divmod(np.flatnonzero(candidate), len(CODES))
    strength = posterior[row, country]
    posterior[row, country] = 0
    rest_share = 1 - np.bincount(row, _PROPOSAL_MIX[country], minlength=len(candidate))
    rest = (posterior.sum(axis=1) + _TINY) / np.maximum(rest_share, _TINY)
    against_rest = np.log((strength + _TINY) / _PROPOSAL_MIX[country] / rest[row])
    features = np.array(found.describe(row, country, against_rest), dtype=np.float32).T
    no_post = np.full(len(row), -1)
    return Evidence(
        found.account[row], country, strength, features, no_post, lambda rows: found.quote(row[rows], country[rows])
    )
