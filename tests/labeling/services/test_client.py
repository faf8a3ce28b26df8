import socket

import pytest

from extractors.core.errors import GeoError

FAULTS = {
    "time-out": "silence",
    "dropped connection": "hang up",
    "429": (429, "<html>Slow down</html>", {}),
    "500": (500, "Internal Server Error", {}),
    "503": (503, "Query took too long to process.", {}),
    "block page": (200, "<html>Access blocked</html>", {}),
    "error inside a 200": (200, {"error": {"code": "internal_api_error", "info": "invented"}}, {}),
    "maxlag": (200, {"error": {"code": "maxlag", "info": "Waiting for all: 7 seconds lagged."}}, {}),
    "empty object": (200, {}, {}),
    "null": (200, "null", {}),
    "empty body": (200, "", {}),
    "another API": (200, [{"id": 1}], {}),
}


@pytest.fixture(params=["nominatim", "wikidata"])
def service(request, server):
    server.place("Quillhaven", "nz")
    server.item("Q1", "Quillhaven", P297="NZ")
    return {request.param: server.url}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_lasting_fault_stops_the_run_and_is_not_stored(fault, service, server, check, monkeypatch):
    server.faults = [FAULTS[fault]] * 4
    with monkeypatch.context() as patch, pytest.raises(GeoError, match=f"{server.url} .*4 tries.*run again"):
        if fault == "time-out":
            patch.setattr("labeling.services.client.TIMEOUT_SECONDS", 0.1)
        check(["Quillhaven"], **service)
    assert check(["Quillhaven"], **service)["guess"].to_list() == ["NZ"]
    assert len(server.searched) == 5


@pytest.mark.parametrize("fault", ["429", "503", "block page", "maxlag"])
def test_a_passing_fault_is_waited_out(fault, service, server, check, clock):
    server.faults = [FAULTS[fault]]
    assert check(["Quillhaven"], **service)["guess"].to_list() == ["NZ"]
    assert len(clock.slept) == 1


@pytest.mark.parametrize("fault", ["429", "503", "maxlag"])
def test_retry_after_is_obeyed(fault, service, server, check, clock):
    server.faults = [(*FAULTS[fault][:2], {"Retry-After": "42"})]
    check(["Quillhaven"], **service)
    assert clock.slept == [42]
    assert len(server.searched) == 2


def test_maxlag_waits_five_seconds_at_least(server, check, clock):
    server.faults = [(*FAULTS["maxlag"][:2], {"Retry-After": "1"})]
    check(["Quillhaven"], wikidata=server.url)
    assert clock.slept == [5]
    assert server.requests[0]["maxlag"] == "5"


def test_a_very_long_retry_after_ends_the_run(service, server, check):
    server.faults = [(429, "", {"Retry-After": "7200"})]
    with pytest.raises(GeoError, match="120 minutes"):
        check(["Quillhaven"], **service)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ((403, "<html>Blocked</html>", {}), "refused access with HTTP 403.*usage policy"),
        ((404, "", {}), "HTTP 404; check the URL"),
        ((301, "", {"Location": "/elsewhere?q=x"}), "redirects to '/elsewhere'"),
    ],
)
def test_a_refusal_stops_at_once_with_the_cause(fault, cause, service, server, check):
    server.faults = [fault]
    with pytest.raises(GeoError, match=cause):
        check(["Quillhaven", "Inkford"], **service)
    assert len(server.requests) == 1


def test_a_server_that_is_not_listening_is_named(check):
    with socket.socket() as deaf, pytest.raises(GeoError, match="could not be reached"):
        deaf.bind(("127.0.0.1", 0))
        check(["Quillhaven"], nominatim=f"http://127.0.0.1:{deaf.getsockname()[1]}")


def test_requests_name_the_program_and_its_operator(service, server, check):
    check(["Quillhaven"], contact="ops@example.org", **service)
    assert server.agents[0].startswith("blogger-geo/")
    assert " (ops@example.org) requests/" in server.agents[0]


def test_a_password_in_the_url_is_neither_shown_nor_stored(server, check, tmp_path):
    server.faults = [None, (403, "", {})]
    with pytest.raises(GeoError) as error:
        check(["Quillhaven", "Inkford"], nominatim=server.url.replace("//", "//me:hunter2@"))
    assert "hunter2" not in str(error.value)
    assert b"hunter2" not in (tmp_path / "store" / "answers.sqlite").read_bytes()
