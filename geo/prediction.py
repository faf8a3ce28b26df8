"""Batches of accounts to answers. Predicting, evaluating, explaining and reporting all start from `Predictor`."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from extractors.core.arrays import Floats, Ints
from extractors.core.columns import ACCOUNT
from extractors.core.countries import CODES, NOWHERE, to_codes, to_positions
from extractors.core.errors import GeoError
from extractors.mix import INSTAGRAM
from geo.audiences.follows import FollowerCountries, Follows, thin_out
from geo.cities import find_cities
from geo.files import KEPT, ReadOptions, to_countries
from geo.model.model import Assessment, Model
from geo.model.population import AUTO, Population, estimate_mix, read_population
from geo.overrides import Overrides
from geo.parallel import map_batches
from geo.reasons import give_reasons

DEFAULT_THRESHOLD = 0.9
#: Probabilities are written, and compared with the threshold, at this many decimals.
DECIMALS = 4
#: Only a correction is certain.
_HIGHEST = 1 - 10**-DECIMALS
_ALTERNATIVES, _SMALLEST_ALTERNATIVE = 3, 0.01
_HUNDREDTHS = pl.Series([f":{count / 100:.2f}" for count in range(101)])
#: `auto` looks at this many accounts, spread evenly over the input.
_AUTO_SAMPLE = 30_000


@dataclass(frozen=True)
class PredictOptions:
    threshold: float = DEFAULT_THRESHOLD
    population: Population = "instagram"
    follows: Any = None  # a file or a data frame, as is `overrides`
    overrides: Any = None
    #: Countries whose probability gets a column.
    countries: Sequence[str] = ()
    jobs: int | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise GeoError(f"the threshold is a probability from 0 to 1, such as 0.9, not {self.threshold:g}")

    @property
    def is_auto(self) -> bool:
        return isinstance(self.population, str) and self.population == AUTO

    @property
    def files(self) -> list[Path]:
        """The files these options read, which no output may replace."""
        return [Path(each) for each in (self.population, self.follows, self.overrides) if isinstance(each, str | Path)]

    def reading(self, options: ReadOptions) -> ReadOptions:
        """With follows or corrections, a bare list of accounts is worth answering."""
        return replace(options, allow_bare=self.follows is not None or self.overrides is not None)


@dataclass(frozen=True)
class Predictor:
    """Everything needed to answer one batch, whatever the others hold. It can be sent to another process."""

    model: Model
    mix: Floats
    threshold: float = DEFAULT_THRESHOLD
    overrides: Overrides | None = None
    countries: Sequence[int] = ()
    use_facts: bool = True

    @classmethod
    def of(cls, model: Model, options: PredictOptions) -> Predictor:
        """Under `auto` it starts from Instagram's mix, which `prepared` then replaces."""
        mix = INSTAGRAM if options.is_auto else read_population(options.population)
        overrides = None if options.overrides is None else Overrides.read(options.overrides)
        return cls(model, mix, options.threshold, overrides, _shortlist(options.countries))

    def assess(self, accounts: pl.DataFrame) -> Assessment:
        assessment = self.model.assess(accounts, self.mix, facts=self.use_facts)
        if self.overrides is None:
            return assessment
        rows, countries, notes = self.overrides.find(accounts["account"])
        assessment.probabilities[rows] = np.arange(len(CODES)) == countries[:, None]
        return replace(assessment, manual=dict(zip(rows.tolist(), notes.to_list(), strict=True)))

    def probability(self, assessment: Assessment) -> Floats:
        """That the best guess is right; 0 without one."""
        probability = np.minimum(assessment.probabilities.max(axis=1).astype(float).round(DECIMALS), _HIGHEST)
        probability[list(assessment.manual)] = 1
        return probability * assessment.has_evidence

    def answers(self, assessment: Assessment) -> pl.DataFrame:
        accounts, best, probability = assessment.batch.accounts, assessment.best, self.probability(assessment)
        columns = {
            "account": accounts["account"],
            "prediction": to_codes(np.where(probability >= self.threshold, best, NOWHERE)),
            "probability": pl.Series(probability),
            "best_guess": to_codes(best),
            "alternatives": _alternatives(assessment),
            "city": find_cities(self.model, assessment).scatter(np.flatnonzero(probability < self.threshold), None),
            "evidence": give_reasons(assessment),
        }
        for country in self.countries:
            share = assessment.probabilities[:, country].astype(float).round(DECIMALS)
            columns[f"probability_{CODES[country]}"] = pl.Series(np.minimum(share, probability))
        for kept in accounts.columns:
            if kept.startswith(KEPT):
                name = kept.removeprefix(KEPT)
                columns[f"input_{name}" if name in columns else name] = accounts[kept]
        return pl.DataFrame(columns)

    def __call__(self, accounts: pl.DataFrame) -> pl.DataFrame:
        return self.answers(self.assess(accounts))

    def known_probabilities(self, accounts: pl.DataFrame) -> Floats:
        """Those of the accounts that have any evidence."""
        assessment = self.assess(accounts)
        return assessment.probabilities[assessment.has_evidence]

    def as_followers(self, accounts: pl.DataFrame) -> tuple[pl.Series, sparse.csr_array]:
        assessment = self.assess(accounts)
        return accounts["account"], thin_out(assessment.probabilities, assessment.has_evidence)


def _shortlist(countries: Sequence[str]) -> list[int]:
    if not countries:
        return []
    positions = to_positions(to_countries(pl.Series(list(countries), dtype=pl.String))).tolist()
    if NOWHERE in positions:
        raise GeoError(f"{countries[positions.index(NOWHERE)]!r} is not a country; give codes such as DE,AT")
    return list(dict.fromkeys(positions))


def _alternatives(assessment: Assessment) -> pl.Series:
    size = assessment.batch.size
    cells = np.flatnonzero(assessment.probabilities >= _SMALLEST_ALTERNATIVE / 2)
    account, country = np.divmod(cells, len(CODES))
    share = assessment.probabilities[account, country]
    order = np.argsort(account << 32 | ((1 - share.astype(float)) * 2**31).astype(np.int64), kind="stable")
    first = np.searchsorted(account, np.arange(size + 1))
    columns: list[pl.Series] = []
    for rank in range(1, _ALTERNATIVES + 1):
        item = np.append(order, 0).take(first[:-1] + rank, mode="clip")
        listed: Ints = np.where((np.diff(first) > rank) & assessment.has_evidence, country[item], NOWHERE)
        columns.append(to_codes(listed) + _HUNDREDTHS.gather(np.ceil(share[item] * 100 - 0.5).clip(1).astype(int)))
    return pl.select(pl.concat_str(columns, separator="; ", ignore_nulls=True).replace("", None)).to_series()


@contextmanager
def prepared(
    model: Model, batches: Iterable[pl.DataFrame], options: PredictOptions, *, use_facts: bool = True
) -> Iterator[tuple[Predictor, Iterable[pl.DataFrame]]]:
    """The predictor and the batches to give it, after the passes over the input that `auto` and follows need."""
    informed = Predictor.of(model, options)
    predictor = replace(informed, use_facts=use_facts)
    batches = (batch for batch in batches if batch.height)
    if not options.is_auto and options.follows is None:
        yield predictor, batches
        return

    follows = None if options.follows is None else Follows.read(options.follows)
    with tempfile.TemporaryDirectory() as folder:
        spool = _Spool(Path(folder), batches)
        if options.is_auto and spool.accounts:
            step = -(-spool.accounts // _AUTO_SAMPLE)
            sample = map_batches(predictor.known_probabilities, spool.every(step), options.jobs)
            predictor = replace(predictor, mix=estimate_mix(np.concatenate(list(sample)), predictor.mix))
        if follows is None:
            yield predictor, spool
        else:
            # A follower's stated location is not the blogger's, so it counts even where facts are hidden.
            judged = map_batches(replace(informed, mix=predictor.mix).as_followers, spool, options.jobs)
            yield predictor, map(FollowerCountries(follows, judged).attach, spool)


class _Spool:
    """Batches kept on disk, so that they can be read again even if they came down a pipe."""

    def __init__(self, folder: Path, batches: Iterable[pl.DataFrame]) -> None:
        self._paths: list[Path] = []
        self.accounts = 0
        for batch in batches:
            self._paths.append(folder / str(len(self._paths)))
            try:
                batch.write_ipc(self._paths[-1], compression="lz4")
            except OSError as error:
                raise GeoError(f"{folder}: no room to hold the input for a second pass; set TMPDIR") from error
            self.accounts += batch.height

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return (pl.read_ipc(path.read_bytes()) for path in self._paths)

    def every(self, step: int) -> Iterator[pl.DataFrame]:
        """Every `step`-th account, wherever the batches happen to end."""
        seen, held = 0, []
        for at, batch in enumerate(self, 1):
            held.append(batch.gather_every(step, -seen % step))
            seen += batch.height
            if at % step == 0 or at == len(self._paths):
                if (sample := pl.concat(held)).height:
                    yield sample
                held = []


def predict_batches(
    model: Model, batches: Iterable[pl.DataFrame], options: PredictOptions, keep: Sequence[str] = ()
) -> Iterator[pl.DataFrame]:
    """The answers. Without any account, one empty table with their columns and those to `keep`."""
    with prepared(model, batches, options) as (predictor, ready):
        answers = None
        for answers in map_batches(predictor, ready, options.jobs):
            yield answers
        if answers is None:
            nobody = pl.DataFrame(schema={**ACCOUNT, **{KEPT + name: pl.String for name in keep}})
            yield predictor(nobody.clear(1).with_columns(account=pl.lit(""))).clear()
