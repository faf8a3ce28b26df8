"""The public servers' rules. The transport is replaced, so no name is looked up and no connection made."""

import io
from itertools import pairwise

import pytest
import requests

from extractors.core.errors import GeoError
from labeling.options import PUBLIC_WIKIDATA
from labeling.services.endpoint import Endpoint
from labeling.services.pace import DAY, Pace

PUBLIC = {"nominatim": "https://nominatim.openstreetmap.org", "contact": "ops@example.org"}


class Transport(requests.adapters.BaseAdapter):
    def __init__(self, clock):
        self.clock, self.times, self.faults = clock, [], []

    @property
    def gaps(self):
        return [round(later - earlier, 3) for earlier, later in pairwise(self.times)]

    def send(self, request, **_):
        self.times.append(self.clock.now)
        response = requests.Response()
        response.status_code, headers = self.faults.pop(0) if self.faults else (200, {})
        response.headers.update(headers)
        response.raw = io.BytesIO(b'{"search": []}' if "api.php" in request.url else b"[]")
        return response

    def close(self):
        pass


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    monkeypatch.setattr("socket.getaddrinfo", lambda *_, **__: pytest.fail("a name was looked up"))


@pytest.fixture
def transport(clock):
    return Transport(clock)


def test_one_request_a_second_retries_included(check, transport, said):
    transport.faults = [(200, {}), (503, {"Retry-After": "0"})]
    check(["Aville", "Bville", "Cville"], transport=transport, **PUBLIC)
    assert transport.gaps == [1, 1, 1]
    assert "https://operations.osmfoundation.org/policies/nominatim/" in said[0]
    assert "OpenStreetMap contributors" in said[1]


def test_the_gap_holds_between_runs_and_across_stores(check, transport):
    check(["Aville"], transport=transport, **PUBLIC)
    check(["Bville"], transport=transport, store="another", **PUBLIC)
    assert transport.gaps == [1]


def test_retry_after_outlasts_the_run(check, transport):
    transport.faults = [(429, {"Retry-After": "3600"})]
    for _ in range(2):
        with pytest.raises(GeoError, match="60 minutes"):
            check(["Aville"], transport=transport, **PUBLIC)
    assert len(transport.times) == 1


def test_a_recurring_job_makes_four_requests_a_minute(check, transport):
    check(["Aville", "Bville", "Cville"], transport=transport, recurring=True, **PUBLIC)
    assert transport.gaps == [15, 15]


@pytest.mark.parametrize(("days_later", "gap"), [(0.5, 1), (1.1, 15), (7, 15), (30, 1)])
def test_a_job_that_goes_on_past_a_day_slows_down(days_later, gap, check, transport, clock):
    check(["Aville"], transport=transport, **PUBLIC)
    clock.now += days_later * DAY
    check(["Bville", "Cville"], transport=transport, **PUBLIC)
    assert transport.gaps[-1] == gap


def test_a_second_run_is_kept_out(check, transport, clock):
    first = Pace(Endpoint("Nominatim", PUBLIC["nominatim"], PUBLIC["contact"]), clock=clock)
    with pytest.raises(GeoError, match="another run is using"):
        check(["Aville"], transport=transport, store="another", **PUBLIC)
    first.close()
    check(["Aville"], transport=transport, **PUBLIC)
    assert len(transport.times) == 1


def test_wikidata_gets_under_200_requests_a_minute(check, transport):
    check(["Aville", "Bville"], transport=transport, wikidata=PUBLIC_WIKIDATA, contact="ops@example.org")
    assert transport.gaps[0] > 60 / 200


def test_your_own_server_is_not_slowed(check, transport):
    check(["Aville", "Bville"], transport=transport, nominatim="https://geocoder.invalid")
    assert transport.gaps == [0]


@pytest.mark.parametrize(
    "url",
    [
        "https://nominatim.openstreetmap.org",
        "http://NOMINATIM.OpenStreetMap.org.:80/search",
        "https://me@nominatim.osm.org/",
        "https://ｎominatim.openstreetmap。org",
        PUBLIC_WIKIDATA,
    ],
)
def test_a_public_server_needs_a_contact_however_it_is_spelt(url):
    with pytest.raises(GeoError, match=r"add --contact.*https://"):
        Endpoint("Nominatim", url, None)


@pytest.mark.parametrize("contact", ["me", "ops@example.org\r\nX-Other: 1", "ops@example.org) (", "ops@example.org\n"])
def test_a_contact_is_an_address_and_nothing_more(contact):
    with pytest.raises(GeoError, match="--contact takes"):
        Endpoint("Nominatim", PUBLIC["nominatim"], contact)


@pytest.mark.parametrize("url", ["", "localhost:8080", "profiles.csv", "ftp://x.invalid", "http://x.invalid:port"])
def test_a_bad_url_is_refused(url):
    with pytest.raises(GeoError, match="--nominatim takes a URL"):
        Endpoint("Nominatim", url, None)
