"""What APIs and tools wrap around their records. Unwrapped, the records are recognised like any others."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from geo.files.values import Objects, Values

Record = dict[str, Any]

_WRAPPERS = ("accounts", "profiles", "users", "items", "results", "records", "rows", "statuses", "GraphImages", "data")
_ACCOUNT_NAMES = ("account", "username", "bio", "biography")
_FOLLOWER_METRICS = ("follower_demographics", "audience_country")


@dataclass(frozen=True)
class Envelope:
    name: str
    fits: Callable[[Values], Any]
    records: Callable[[Record], list[Record]]
    #: What to say if nothing is inside.
    remedy: str = "export them again"

    def open(self, rows: Values) -> Values:
        # A row that could not be read is empty, and stays.
        opened = [self.records(row) if row else [row] for row in rows.objects()]
        owner = np.repeat(np.arange(len(opened)), np.fromiter(map(len, opened), np.int64, len(opened)))
        return Objects(list(chain.from_iterable(opened)), rows.origin.take(owner))


def _at(record: Any, *keys: str) -> Any:
    for key in keys:
        record = record.get(key) if isinstance(record, dict) else None
    return record


def _records_at(record: Any, *keys: str) -> list[Record]:
    found = _at(record, *keys)
    return [item for item in (found if isinstance(found, list) else [found]) if isinstance(item, dict)]


def _x_page(page: Record) -> list[Record]:
    """Authors and places are looked up, so that people who are only mentioned never become accounts."""
    users = {str(user.get("id")): user for user in _records_at(page, "includes", "users")}
    places = {str(place.get("id")): place for place in _records_at(page, "includes", "places")}
    items = _records_at(page, "data")
    for item in items:
        # Marks the layout, whichever fields were asked of the API.
        item["__twarc"] = None
        if author := users.get(str(item.get("author_id"))):
            item["author"] = author
        if isinstance(item.get("geo"), dict):
            item["geo"] = places.get(str(item["geo"].get("place_id")), {}) | item["geo"]
    return items


def _insights(response: Record) -> list[Record]:
    """A record for each account's followers. Another metric's countries are not those of followers."""
    found = []
    for metric in _records_at(response, "data"):
        if metric.get("name") in _FOLLOWER_METRICS:
            account = str(metric.get("id") or "").partition("/")[0]
            found.append({"id": account, "follower_demographics": _by_country(metric)})
    return found


def _by_country(metric: Record) -> Any:
    for breakdown in _records_at(metric, "total_value", "breakdowns"):
        keys = breakdown.get("dimension_keys")
        if isinstance(keys, list) and "country" in keys:
            position = keys.index("country")
            counts: dict[str, Any] = Counter()
            for result in _records_at(breakdown, "results"):
                values, count = result.get("dimension_values"), result.get("value")
                if isinstance(values, list) and position < len(values) and str(count).isdecimal():
                    counts[str(values[position])] += int(str(count))
            return [{"country": country, "count": count} for country, count in counts.items()]
    return next((day.get("value") for day in reversed(_records_at(metric, "values"))), None)


def _instaloader(file: Record) -> list[Record]:
    if _at(file, "instaloader", "node_type") not in ("Profile", "Post", "StoryItem"):
        return []
    nodes = _records_at(file, "node")
    for node in nodes:
        node["instaloader"] = None
        if "comments" in file:
            node["comments_file"] = file["comments"]
        if isinstance(file.get("location"), dict):
            stated = {key: value for key, value in next(iter(_records_at(node, "location")), {}).items() if value}
            node["location"] = file["location"] | stated
    return nodes


def _web_profile(response: Record) -> list[Record]:
    return _records_at(response, "data", "user") or _records_at(response, "graphql", "user") or [{}]


def _wrapped(record: Record) -> list[Record]:
    wrapper = next((key for key in _WRAPPERS if isinstance(record.get(key), list)), None)
    return [record] if wrapper is None else [item if isinstance(item, dict) else {} for item in record[wrapper]]


def _columns(record: Record) -> Record:
    """Each column's cells by row, if the record is a whole table, as pandas' `to_json` writes one."""
    columns = {name: dict(enumerate(cells)) if isinstance(cells, list) else cells for name, cells in record.items()}
    rows = {tuple(cells) if isinstance(cells, dict) else None for cells in columns.values()}
    return columns if len(rows) == 1 and None not in rows else {}


def _by_column(record: Record) -> list[Record]:
    if not (columns := _columns(record)):
        return [record]
    return [{name: cells[row] for name, cells in columns.items()} for row in next(iter(columns.values()))]


def _is_by_column(rows: Values) -> bool:
    first = next(iter(rows.objects()), None)
    return _has(*_ACCOUNT_NAMES)(rows) and isinstance(first, dict) and bool(_columns(first))


def _has(*paths: str) -> Callable[[Values], bool]:
    return lambda rows: any(rows.follow(path) for path in paths)


def _is_wrapper(rows: Values) -> bool:
    holds_records = any(items.names for key in _WRAPPERS for items, _ in rows.follow(f"{key}[]"))
    return holds_records and not _has(*_ACCOUNT_NAMES)(rows)


_ENVELOPES = (
    Envelope("Instaloader files", _has("instaloader"), _instaloader),
    Envelope(
        "Instagram Graph API insights",
        _has("data[].total_value", "data[].period"),
        _insights,
        "ask the API for the metric follower_demographics with breakdown=country",
    ),
    Envelope("Instagram web profiles", _has("data.user.username", "graphql.user"), _web_profile),
    Envelope("API pages", _has("includes.users", "data[].author_id", "data[].public_metrics"), _x_page),
    Envelope("JSON columns", _is_by_column, _by_column),
    Envelope("wrapped lists", _is_wrapper, _wrapped),
)


def find_envelope(rows: Values) -> Envelope | None:
    return (
        next((envelope for envelope in _ENVELOPES if envelope.fits(rows)), None) if isinstance(rows, Objects) else None
    )
