"""Stand-ins for the services. Replies are invented, in the shape of real ones; nothing here leaves loopback."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import polars as pl
import pytest

from labeling.answers import AnswerCache
from labeling.crosscheck import CrossCheck
from labeling.options import Services


@pytest.fixture(autouse=True)
def own_user_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "user")


@dataclass
class Clock:
    now: float = 1e9
    slept: list = field(default_factory=list)

    def time(self):
        return self.now

    def sleep(self, seconds):
        self.slept.append(seconds)
        self.now += seconds


@pytest.fixture
def clock():
    return Clock()


def statement(value, rank="normal", **more):
    return {"mainsnak": {"snaktype": "value", "datavalue": {"value": value}}, "type": "statement", "rank": rank, **more}


class Server(ThreadingHTTPServer):
    """Nominatim at /search and Wikidata at /w/api.php. Each of `faults` replaces one reply; None lets one pass."""

    statement = staticmethod(statement)

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.agents, self.faults = [], [], []
        self.places, self.names, self.entities = {}, {}, {}

    @property
    def searched(self):
        return [query.get("q") or query["search"] for query in self.requests if "ids" not in query]

    def place(self, name, country, importance=0.6, rank=16, point=(0, 0), **address):
        self.places.setdefault(name.lower(), []).append(
            {
                "lat": str(point[0]),
                "lon": str(point[1]),
                "class": "place",
                "place_rank": rank,
                "importance": importance,
                "display_name": f"{name}, {country.upper()}",
                "address": {"country_code": country, **address} if country else address,
            }
        )

    def item(self, id_, name=None, found_by=None, **claims):
        """Claims are statements, item ids or plain values."""

        def as_statement(value):
            if isinstance(value, str) and value[0] == "Q":
                return statement({"entity-type": "item", "numeric-id": int(value[1:]), "id": value})
            return value if isinstance(value, dict) and "mainsnak" in value else statement(value)

        listed = {prop: values if isinstance(values, list) else [values] for prop, values in claims.items()}
        self.entities[id_] = {"id": id_, "claims": {p: list(map(as_statement, v)) for p, v in listed.items()}}
        if name:
            hit = {"id": id_, "label": name, "match": {"type": "label", "language": "en", "text": name}}
            self.names.setdefault((found_by or name).lower(), []).append(hit)

    def town(self, id_, name, country, people=1000, point=(0, 0), **claims):
        position = {"latitude": point[0], "longitude": point[1]}
        self.item(id_, name, P17=country, P625=position, P1082={"amount": f"+{people}"}, **claims)

    def reply(self, query):
        if "q" in query:
            return self.places.get(query["q"].lower(), [])
        if "search" in query:
            return {"search": self.names.get(query["search"].lower(), []), "success": 1}
        ids = query["ids"].split("|")
        if len(ids) > 50:
            return {"error": {"code": "toomanyvalues"}}
        return {"entities": {id_: self.entities.get(id_, {"id": id_, "missing": ""}) for id_ in ids}, "success": 1}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, query = self.server, dict(parse_qsl(urlsplit(self.path).query))
        server.requests.append(query)
        server.agents.append(self.headers["User-Agent"])
        fault = server.faults.pop(0) if server.faults else None
        if fault == "silence":
            self.rfile.read()  # until the client hangs up
        if isinstance(fault, str):
            return
        status, body, headers = fault or (200, server.reply(query), {})
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def said():
    return []


@pytest.fixture
def check(tmp_path, clock, said):
    """One run over strings that the resolver does not know, or over (string, status, guess, confidence) rows."""

    def run(*batches, transport=None, store="store", **services):
        columns = {"location": pl.String, "status": pl.String, "guess": pl.String, "confidence": pl.Float64}
        checked = []
        with CrossCheck(Services(**services), tmp_path / store, said.append, transport=transport, clock=clock) as check:
            for batch in batches:
                rows = [(row, "no_place", None, 0.5) if isinstance(row, str) else row for row in batch]
                labels = pl.DataFrame(rows, columns, orient="row")
                checked.append(check(labels.with_columns(source=pl.lit("offline"), candidates=pl.concat_list("guess"))))
        return pl.concat(checked)

    return run


@pytest.fixture
def answer(check, tmp_path):
    """The cached answer of one service after a run over one string."""

    def run(location, **services):
        check([location], **services)
        with AnswerCache(tmp_path / "store") as cache:
            (found,) = cache.latest_answers(location.lower()).values()
        return found

    return run
