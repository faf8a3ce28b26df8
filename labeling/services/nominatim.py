"""Nominatim's opinion of a string, through geopy."""

from typing import Any

from geopy import Point, geocoders
from geopy.adapters import BaseSyncAdapter

from labeling.answers import Answer
from labeling.services.client import Client, Fault
from labeling.territories import own_code

ATTRIBUTION = "Nominatim's data is © OpenStreetMap contributors, under the ODbL: https://osm.org/copyright"

#: Enough hits to see a namesake. Asking for one can also change which is first.
HITS = 10
#: Ranks run from 4 for a country to 25 for a neighbourhood. Streets and houses, above that, match any word.
COUNTRY_RANK, FINEST_RANK = 4, 25
#: Importance is roughly the logarithm of a place's fame, from 0 to 1. A hit this near the best is a rival.
RIVAL_IMPORTANCE = 0.1


class Nominatim:
    name = "nominatim"

    def __init__(self, client: Client) -> None:
        self.endpoint = client.endpoint
        self._geocoder = _Geocoder(
            domain=self.endpoint.netloc + self.endpoint.path.removesuffix("/search"),
            scheme=self.endpoint.scheme,
            user_agent=self.endpoint.user_agent,
            adapter_factory=lambda **_: _Adapter(client),
        )

    def ask(self, location: str) -> Answer:
        found = self._geocoder.geocode(location, exactly_one=False, limit=HITS, addressdetails=True, language="en")
        places = [(hit.raw["country"], hit.raw) for hit in found or () if hit.raw["country"]]
        if not places:
            return Answer()
        places.sort(key=lambda place: -place[1]["importance"])
        _, best = places[0]
        rivals = [country for country, hit in places if best["importance"] - hit["importance"] <= RIVAL_IMPORTANCE]
        return Answer(tuple(dict.fromkeys(rivals)), best["display_name"])


class _Geocoder(geocoders.Nominatim):
    def _construct_url(self, base_api: str, params: dict[str, Any]) -> str:
        # Leaves out shops and cafés. `featureType=settlement` would leave out countries too.
        return super()._construct_url(base_api, params | {"layer": "address"})


class _Adapter(BaseSyncAdapter):
    """Sends geopy's requests through our client: geopy's own adapter retries beneath any rate limit."""

    def __init__(self, client: Client) -> None:
        super().__init__(proxies=None, ssl_context=None)
        self._client = client

    def get_json(self, url: str, **_: Any) -> list[dict[str, Any]]:
        return self._client.get(url, _hits)

    def get_text(self, url: str, **_: Any) -> str:
        raise NotImplementedError("geopy asks Nominatim only for JSON")


def _hits(reply: Any) -> list[dict[str, Any]]:
    # geopy would read `{}` or `null` as "nothing found".
    if isinstance(reply, dict) and "error" in reply:
        raise Fault(f"reported the error {reply['error']!r:.200}", of_question=True)
    if not isinstance(reply, list):
        raise TypeError("hits come in a list")
    return [_hit(hit) for hit in reply]


def _hit(hit: dict[str, Any]) -> dict[str, Any]:
    """All that is read of a hit, and read here so that the client treats a misshapen one as a fault."""
    point = Point(float(hit["lat"]), float(hit["lon"]))
    return {
        "lat": point.latitude,
        "lon": point.longitude,
        "importance": float(hit.get("importance") or 0),
        "display_name": str(hit["display_name"]),
        "country": _country(hit, point),
    }


def _country(hit: dict[str, Any], centre: Point) -> str | None:
    rank = hit.get("place_rank", FINEST_RANK)
    if rank > FINEST_RANK or hit.get("addresstype") == "postcode":
        return None
    address = hit.get("address") or {}
    regions = [code for field, code in address.items() if field.startswith("ISO3166-2-lvl")]
    # The middle of a country with islands can lie anywhere.
    point = (centre.latitude, centre.longitude) if rank > COUNTRY_RANK else None
    return own_code((address.get("country_code") or "").upper(), regions, point)
