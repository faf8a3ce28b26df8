"""Each blogger's audience by country, from the best source that the blogger has."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from extractors.batch import flatten
from extractors.core.countries import CODES, to_codes, to_positions
from extractors.core.errors import GeoError
from geo.audiences.commenters import find_commenters
from geo.audiences.follows import FollowerCountries, Follows, Judged, thin_out
from geo.audiences.shares import FAINTEST, Shares, estimate_shares, sampling_interval
from geo.files.limits import BATCH_ACCOUNTS
from geo.model.model import Model
from geo.parallel import map_batches
from geo.prediction import DECIMALS, PredictOptions, Predictor, prepared

#: The values of the `source` column, best first, and how the summary names each.
SOURCES = {"follows": "followers", "audience": "the audience column", "commenters": "commenters"}
FOLLOWS, STATED, COMMENTERS = SOURCES


def audience_batches(
    model: Model, batches: Iterable[pl.DataFrame], options: PredictOptions, say: Callable[[str], None]
) -> Iterator[pl.DataFrame]:
    """The rows of `geo audience`. Once they are all out, `say` is told what stands behind them."""
    follows = None if options.follows is None else Follows.read(options.follows)
    tally = _Tally()
    with prepared(model, batches, replace(options, follows=None)) as (predictor, ready):
        if follows is None:
            tables = map_batches(_Reader(predictor).own_audiences, tally.reading(ready), options.jobs)
        else:
            tables = _with_follows(_Reader(predictor), tally.reading(ready), follows, options.jobs, say)
        for table in filter(len, tables):
            tally.add(table)
            yield table.drop("row")
    say(tally.summary())


@dataclass(frozen=True)
class _Reader:
    """What a worker process does with a batch."""

    predictor: Predictor

    def __call__(self, task: tuple[pl.DataFrame, np.ndarray]) -> tuple[pl.DataFrame, Judged]:
        accounts, is_follower = task
        followers = accounts.filter(is_follower)
        return self.own_audiences(accounts), (followers["account"], self._judge(followers))

    def own_audiences(self, accounts: pl.DataFrame) -> pl.DataFrame:
        """From the audience column, or else from the commenters."""
        row, people = find_commenters(accounts)
        needed = accounts["audience"].is_null().to_numpy()[row]
        countries = self._judge(people.filter(needed))
        placed = np.flatnonzero(np.diff(countries.indptr))
        cells = (row[needed][placed], placed)
        members = sparse.csr_array((np.ones(len(placed)), cells), (accounts.height, countries.shape[0]))
        estimated = estimate_shares(members, countries, self.predictor.mix)
        tables = [_table(accounts["account"], shares, COMMENTERS) for shares in estimated]
        return pl.concat([_stated(accounts), *tables]).sort("row", maintain_order=True)

    def _judge(self, people: pl.DataFrame) -> sparse.csr_array:
        assessments = map(self.predictor.assess, people.iter_slices(BATCH_ACCOUNTS))
        rows = [thin_out(each.probabilities, each.has_evidence, FAINTEST) for each in assessments]
        return sparse.vstack([sparse.csr_array((0, len(CODES)), dtype=np.float32), *rows], format="csr")


def _stated(accounts: pl.DataFrame) -> pl.DataFrame:
    """Counts are a sample, and get its interval. Shares alone are taken as they are, to be of all the followers."""
    entries, row = flatten(accounts["audience"])
    share, counted = entries.struct.field("share").to_numpy(), accounts["audience_size"].to_numpy()[row]
    low, high = sampling_interval(share, np.where(counted > 0, counted, np.inf))
    people = np.where(counted > 0, counted, accounts["followers"].to_numpy()[row])
    shares = Shares(row, to_positions(entries.struct.field("country")), share, low, high, people)
    return _table(accounts["account"], shares, STATED)


def _with_follows(
    reader: _Reader, batches: Iterable[pl.DataFrame], follows: Follows, jobs: int | None, say: Callable[[str], None]
) -> Iterator[pl.DataFrame]:
    """The bloggers of the follows file first, then the other accounts that have an audience of their own."""
    is_follower, own = follows.is_follower(), []

    def judged() -> Iterator[Judged]:
        tasks = ((batch, is_follower[follows.nodes(batch["account"])]) for batch in batches)
        for table, followers in map_batches(reader, tasks, jobs):
            own.append(table)
            yield followers

    followers = FollowerCountries(follows, judged())
    if 0 < followers.placed < followers.listed:
        missing = f"{followers.listed - followers.placed:,} of {followers.listed:,} followers are left out"
        say(f"{follows.name}: {missing}, having no row among the accounts or nothing in it to go on")
    for shares in estimate_shares(followers.of(follows.bloggers), followers.countries, reader.predictor.mix):
        yield _table(follows.bloggers, shares, FOLLOWS)
    for table in own:
        yield table.filter(np.diff(followers.of(table["account"]).indptr) == 0)


def _table(accounts: pl.Series, shares: Shares, source: str) -> pl.DataFrame:
    """The columns of the output, largest share first, and the `row` of `accounts` that each belongs to."""
    table = pl.DataFrame(
        {
            "row": shares.audience.astype(np.int64),
            "account": accounts.gather(shares.audience),
            "country": to_codes(shares.country),
            **{name: np.round(getattr(shares, name).clip(0, 1), DECIMALS) for name in ("share", "low", "high")},
            "followers": pl.Series(np.round(shares.people)).cast(pl.Int64, strict=False),
            "source": pl.repeat(source, len(shares.audience), eager=True),
        }
    )
    return table.sort("row", "share", "country", descending=[False, True, False])


class _Tally:
    def __init__(self) -> None:
        self._accounts = 0
        self._audiences: Counter[str] = Counter()
        self._people: Counter[str] = Counter()

    def reading(self, batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        for batch in batches:
            self._accounts += batch.height
            yield batch

    def add(self, table: pl.DataFrame) -> None:
        for source, audiences, people in (
            table.unique("row").group_by("source").agg(pl.len(), pl.sum("followers")).rows()
        ):
            self._audiences[source] += audiences
            self._people[source] += people

    def summary(self) -> str:
        if not self._audiences:
            raise GeoError(
                "no audience to report: that takes a follows file of account,follower whose followers are among "
                "the accounts, an audience column, or posts with comments"
            )
        parts = [
            f"{self._audiences[source]:,} from {title} ({_people(self._people[source])})"
            for source, title in SOURCES.items()
            if self._audiences[source]
        ]
        return f"Read {self._accounts:,} account{'s' * (self._accounts != 1)}. Audiences: {', '.join(parts)}."


def _people(count: int) -> str:
    return {0: "people not stated", 1: "1 person"}.get(count, f"{count:,} people")
