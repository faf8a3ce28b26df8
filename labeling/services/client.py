"""The one place that sends requests. It returns an answer or raises: a fault never looks like "nothing found"."""

from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import Any

import requests
from geopy.adapters import get_retry_after

from extractors.core.errors import GeoError
from labeling.services.endpoint import Endpoint
from labeling.services.pace import Pace

#: Nominatim gives up on a query after ten seconds; this leaves room for a slow link.
TIMEOUT_SECONDS = 20.0
#: The pause after each failed try, unless the server asks for a longer one. The last is before the next question.
PAUSES = (1, 2, 4, 0)
#: The least pause after being told to slow down, as Wikidata asks for `maxlag`.
SLOW_DOWN_SECONDS = 5

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_REJECTS_QUESTION = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_URI_TOO_LONG)


class ServiceError(GeoError):
    """The service cannot be used now."""


class UnansweredError(ServiceError):
    """The service failed on this question, and may well answer others."""


class Fault(Exception):
    """One try went wrong in a way that may pass."""

    def __init__(self, cause: str, *, of_question: bool = False, pause: float = 0) -> None:
        super().__init__(cause)
        self.of_question, self.pause = of_question, pause


class Client:
    """Asks one server, one request at a time, with retries that keep to its pace."""

    def __init__(self, endpoint: Endpoint, pace: Pace, transport: requests.adapters.BaseAdapter | None = None) -> None:
        self.endpoint, self._pace = endpoint, pace
        self._session = requests.Session()
        self._session.headers["User-Agent"] = endpoint.user_agent
        self._session.trust_env = endpoint.host not in _LOOPBACK  # a proxy cannot reach this machine's loopback
        if transport:
            self._session.mount(f"{endpoint.scheme}://", transport)

    def close(self) -> None:
        self._session.close()
        self._pace.close()

    def get[Reading](self, url: str, read: Callable[[Any], Reading], query: Mapping[str, str] | None = None) -> Reading:
        """`read` applied to the JSON reply. It raises `Fault` at a reply that is no answer."""
        for pause in PAUSES:
            self._pace.wait()
            retry_after = 0.0
            try:
                response = self._send(url, query)
                retry_after = get_retry_after(response.headers) or 0.0
                reading = self._read(response, read)
            except Fault as fault:
                self._pace.rest(max(pause, fault.pause, retry_after))
                last = fault
            except ServiceError:
                self._pace.rest(retry_after)
                raise
            else:
                self._pace.rest()
                return reading
        error = UnansweredError if last.of_question else ServiceError
        raise error(self._message(f"{last} ({len(PAUSES)} tries)", "run again later to resume"))

    def _send(self, url: str, query: Mapping[str, str] | None) -> requests.Response:
        try:
            # A redirect could lead to a public server, past its policy.
            return self._session.get(url, params=query, timeout=TIMEOUT_SECONDS, allow_redirects=False)
        except requests.ReadTimeout as error:
            raise Fault("timed out", of_question=True) from error
        except requests.RequestException as error:
            raise Fault(f"could not be reached: {type(error).__name__}") from error

    def _read[Reading](self, response: requests.Response, read: Callable[[Any], Reading]) -> Reading:
        status = response.status_code
        answered = f"answered HTTP {status}"
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            remedy = "it blocks this client or wants a login; check its usage policy and --contact"
            raise ServiceError(self._message(f"refused access with HTTP {status}", remedy))
        if response.is_redirect:
            target = response.headers["Location"].partition("?")[0]
            raise ServiceError(self._message(f"redirects to {target!r}", "give that server's URL if you trust it"))
        if status == HTTPStatus.TOO_MANY_REQUESTS:
            raise Fault(f"{answered}, too many requests", pause=SLOW_DOWN_SECONDS)
        if status in _REJECTS_QUESTION:
            raise UnansweredError(self._message(answered, "check the URL"))
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.REQUEST_TIMEOUT:
            raise Fault(answered, of_question=True)
        if status != HTTPStatus.OK:
            raise ServiceError(self._message(answered, "check the URL"))
        try:
            return read(response.json())
        except requests.JSONDecodeError as error:
            raise Fault("sent something other than JSON, such as a block page") from error
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise Fault(f"sent a reply that is not shaped like {self.endpoint.service}'s") from error

    def _message(self, cause: str, remedy: str) -> str:
        return f"{self.endpoint.service} at {self.endpoint.name} {cause}; {remedy}"
