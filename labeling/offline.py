"""Labels from what is on this machine: review decisions, then the user's aliases, then the resolver."""

import polars as pl

from extractors.places.resolver import Resolver
from labeling.decisions import NOT_ONE_COUNTRY
from labeling.strings import key_of

STATUSES = ("accepted", "no_place", "several", "review")


class OfflineLabeller:
    """Holds no file and no connection, so it can be sent to other processes.

    `aliases` has the columns `location` and `decision`; `decisions` is a `Decisions.table()`.
    """

    def __init__(self, aliases: pl.DataFrame | None = None, decisions: pl.DataFrame | None = None) -> None:
        settled = [pl.DataFrame(schema=dict.fromkeys(("key", "decision", "decided_by"), pl.String))]
        if decisions is not None:
            settled.append(decisions.select("key", "decision", decided_by=pl.lit("review")))
        if aliases is not None:
            settled.append(
                aliases.select(key=key_of(pl.col("location")), decision="decision", decided_by=pl.lit("alias"))
            )
            aliases = aliases.filter(pl.col("decision") != "several").select(
                "location", country=pl.col("decision").replace("no_place", None)
            )
        self._settled = pl.concat(settled).unique("key", keep="first")
        self._resolver = Resolver(aliases)

    def __call__(self, locations: pl.Series) -> pl.DataFrame:
        """A row per location: `location`, `status`, `guess`, `confidence`, `source` and `candidates`."""
        rows = locations.cast(pl.String).fill_null("").rename("location").to_frame()
        distinct = rows["location"].unique()
        resolved = self._resolver.resolve(distinct).select(
            distinct,
            status=pl.col("status").cast(pl.String),
            guess=pl.col("country").cast(pl.String),
            confidence=pl.col("confidence").cast(pl.Float64),
            # The resolver is certain only of an alias, which it matches whatever the accents and punctuation.
            source=pl.when(pl.col("confidence") == 1).then(pl.lit("alias")).otherwise(pl.lit("offline")),
            candidates="candidates",
        )
        return rows.join(self._settle(resolved), on="location", how="left", maintain_order="left")

    def _settle(self, resolved: pl.DataFrame) -> pl.DataFrame:
        if self._settled.is_empty():
            return resolved
        decision = pl.col("decision")
        is_status = decision.is_in(NOT_ONE_COUNTRY)
        decided = {
            "status": pl.when(is_status).then(decision).otherwise(pl.lit("accepted")),
            "guess": pl.when(~is_status).then(decision),
            "confidence": pl.lit(1.0),
            "source": pl.col("decided_by"),
        }
        return (
            resolved.with_columns(key=key_of(pl.col("location")))
            .join(self._settled, on="key", how="left")
            .with_columns(
                pl.when(decision.is_null()).then(name).otherwise(new).alias(name) for name, new in decided.items()
            )
            .select(resolved.columns)
        )
