"""Keeps requests to a server as far apart as it asks."""

import math
import time
from typing import Protocol

from extractors.core.errors import GeoError
from labeling.services.endpoint import Endpoint
from labeling.storage import Shelves, StoreBusyError, user_folder

DAY = 24 * 60 * 60
#: Runs closer together than this count as one long job, which catches daily and weekly schedules.
JOB_ENDS_AFTER = 8 * DAY
#: A server that asks for a longer pause than this ends the run instead of leaving it silent.
LONGEST_WAIT = 10 * 60


class Clock(Protocol):
    def time(self) -> float: ...

    def sleep(self, seconds: float, /) -> None: ...


class Pace:
    """Call `wait` before each request and `rest` after it.

    A public server's limits cover all of a user's runs together. Its times are therefore kept in a ledger in the
    user's data folder, and holding the ledger keeps a second run out.
    """

    def __init__(self, endpoint: Endpoint, recurring: bool = False, clock: Clock = time) -> None:
        self._endpoint, self._recurring, self._clock = endpoint, recurring, clock
        self._ledger = _hold_ledger(endpoint.host, endpoint.policy.name) if endpoint.policy else None
        times = self._ledger.items("times") if self._ledger else {}
        self._next_request: float = times.get("next request", 0.0)
        same_job = clock.time() - self._next_request < JOB_ENDS_AFTER
        self._job_started: float = times["job started"] if times and same_job else clock.time()

    def close(self) -> None:
        if self._ledger:
            self._ledger.close()

    def wait(self) -> None:
        seconds = self._next_request - self._clock.time()
        if seconds > LONGEST_WAIT:
            raise GeoError(
                f"{self._endpoint.name} asks for no requests for {math.ceil(seconds / 60)} minutes; "
                "run again then, and the answers so far will be reused"
            )
        if seconds > 0:
            self._clock.sleep(seconds)
        self.rest()  # in case the run is killed while the request is under way

    def rest(self, seconds: float = 0) -> None:
        """Allow no request for this long, or for the policy's gap if that is longer."""
        now = self._clock.time()
        if policy := self._endpoint.policy:
            long_job = self._recurring or now - self._job_started > DAY
            seconds = max(seconds, policy.long_job_gap if long_job else policy.gap)
        self._next_request = now + seconds
        if self._ledger:
            self._ledger.put("times", {"job started": self._job_started, "next request": self._next_request})


def _hold_ledger(host: str, name: str) -> Shelves:
    try:
        ledger = Shelves(user_folder() / f"public-{name}.sqlite", busy_seconds=0)
        ledger.create(exclusive=True)
    except StoreBusyError as error:
        raise GeoError(f"another run is using {host}, which allows one at a time; wait for it to end") from error
    return ledger
