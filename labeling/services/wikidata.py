"""Wikidata's opinion of a string. It searches the text itself, so that it is independent of Nominatim."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from extractors.core.text import Text
from labeling.answers import Answer
from labeling.services.client import SLOW_DOWN_SECONDS, Client, Fault
from labeling.services.wikidata_items import Item, summarise
from labeling.storage import Shelves
from labeling.strings import ABBREVIATION_LENGTH
from labeling.territories import SOVEREIGNS, own_code

#: Search lists the best-known items first; namesakes further down are too obscure to be meant.
HITS = 10
#: `wbgetentities` refuses more.
IDS_PER_REQUEST = 50
#: Seconds of replication lag at which Wikidata should turn us away, as it asks of batch jobs.
MAXLAG = "5"
#: A namesake with at least this share of the first hit's population is a rival.
RIVAL_POPULATION = 0.2
#: Steps from a neighbourhood up to its territory. The limit also ends the loops that the data holds.
DEEPEST_NESTING = 6

_ITEM_ID = re.compile(r"Q[1-9]\d*")
_SLOW_DOWN = ("maxlag", "ratelimited")


class Wikidata:
    """An answer takes several requests. Each is cached as it arrives, so that none is ever repeated."""

    name = "wikidata"

    def __init__(self, client: Client, cache: Shelves) -> None:
        self.endpoint = endpoint = client.endpoint
        self._client, self._cache = client, cache
        self._url = f"{endpoint.scheme}://{endpoint.netloc}{endpoint.path or '/w/api.php'}"
        self._searches, self._known_items = f"searches {endpoint.name}", f"items {endpoint.name}"

    def ask(self, location: str) -> Answer:
        hits = self._search(location)
        # Search does not parse addresses, but their last part is the widest. Two letters could be anything.
        region = location.rpartition(",")[2].strip(" .")
        if not hits and "," in location and len(region) > ABBREVIATION_LENGTH:
            hits = self._search(region)

        items = self._items(list(hits))
        named = [(hits[id_], item) for id_, item in items.items() if not item["is_disambiguation"]]
        # When the best-known bearer of a name is a planet or a band, a village of that name proves nothing.
        if not named or not _is_place(named[0][1]):
            return Answer()
        (description, first), *others = named
        own = self._countries(first)
        if not own:
            return Answer()
        least = first["population"] * RIVAL_POPULATION
        rivals = [item for _, item in others if _is_place(item) and item["population"] >= least]
        countries = own + [country for rival in rivals for country in self._countries(rival)]
        return Answer(tuple(dict.fromkeys(countries)), description, disputed=len(own) > 1)

    def _countries(self, place: Item) -> list[str]:
        if place["code"]:
            return [place["code"]]
        states = [code for item in self._items(place["countries"]).values() if (code := item["code"])]
        regions = self._regions(place) if SOVEREIGNS.intersection(states) else []
        point = (place["point"][0], place["point"][1]) if place["point"] else None
        return list(dict.fromkeys(code for state in states if (code := own_code(state, regions, point))))

    def _regions(self, place: Item) -> list[str]:
        """The ISO 3166 codes of the areas that the place is or lies in."""
        regions = list(place["subdivisions"])
        for _ in range(DEEPEST_NESTING):
            around = list(self._items(place["lies_in"][:1]).values())
            if not around:
                break
            place = around[0]
            regions += place["subdivisions"]
            if place["code"]:
                return [*regions, place["code"]]
        return regions

    def _search(self, name: str) -> dict[str, str]:
        """The items called exactly this, best known first, each with its description."""
        hits = self._cache.get(self._searches, name.lower())
        if hits is None:
            query = {"search": name, "language": "en", "type": "item", "limit": str(HITS)}
            hits = self._call("wbsearchentities", query, lambda reply: _exact_hits(name, reply["search"]))
            self._cache.put(self._searches, {name.lower(): hits})
        return hits

    def _items(self, ids: Sequence[str]) -> dict[str, Item]:
        # One malformed id would fail a whole request.
        items = {id_: self._cache.get(self._known_items, id_) for id_ in ids if _ITEM_ID.fullmatch(id_)}
        unknown = [id_ for id_, item in items.items() if item is None]
        for start in range(0, len(unknown), IDS_PER_REQUEST):
            items |= self._fetch(unknown[start : start + IDS_PER_REQUEST])
        return items

    def _fetch(self, ids: list[str]) -> dict[str, Item]:
        query = {"ids": "|".join(ids), "props": "claims"}
        items = self._call("wbgetentities", query, lambda reply: {i: summarise(reply["entities"][i]) for i in ids})
        self._cache.put(self._known_items, items)
        return items

    def _call[Reading](self, action: str, query: dict[str, str], read: Callable[[Any], Reading]) -> Reading:
        def read_unless_error(reply: Any) -> Reading:
            if "error" not in reply:
                return read(reply)
            code = reply["error"]["code"]
            if code in _SLOW_DOWN:
                raise Fault(f"is overloaded ({code})", pause=SLOW_DOWN_SECONDS)
            raise Fault(f"reported the error {code!r:.200}", of_question=True)

        query = {"action": action, "format": "json", "maxlag": MAXLAG, **query}
        return self._client.get(self._url, read_unless_error, query)


def _is_place(item: Item) -> bool:
    """Songs and firms have a country too, but no place on the map."""
    return bool(item["code"] or (item["countries"] and (item["point"] or item["lies_in"] or item["population"])))


def _exact_hits(name: str, hits: list[dict[str, Any]]) -> dict[str, str]:
    """Search also returns names that merely start with the text."""
    wanted, *matched = Text([name, *(hit["match"]["text"] for hit in hits)]).string_hashes().tolist()
    return {
        hit["id"]: ", ".join(filter(None, (hit.get("label", name), hit.get("description"))))
        for hit, letters in zip(hits, matched, strict=True)
        if letters == wanted
    }
