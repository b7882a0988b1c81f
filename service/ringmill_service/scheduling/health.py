"""Whether an engine is in service, and how long to leave it out after a fault."""

from __future__ import annotations

import logging
import time
from typing import Literal

from ringmill_service.metrics import Metrics

FIRST_DELAY_SECONDS = 0.1
MAX_DELAY_SECONDS = 30.0
BACKOFF_RESET_SECONDS = 30.0

State = Literal["up", "out", "recovering", "unavailable"]

log = logging.getLogger("ringmill")


class Health:
    """up -> out -> recovering -> up, or out again for twice as long. `unavailable` never loaded."""

    def __init__(self, name: str, metrics: Metrics, load_error: str | None = None) -> None:
        self.name = name
        self.last_error = load_error
        self._gauge = metrics.backend_up.labels(name)
        self._outages = metrics.backend_outages.labels(name)
        self._last_outage = metrics.last_outage.labels(name)
        self._delay = 0.0
        self._up_since = self._last_error_at = time.monotonic()
        self._enter("up" if load_error is None else "unavailable")

    @property
    def last_error_age(self) -> float | None:
        return None if self.last_error is None else time.monotonic() - self._last_error_at

    def fail(self, error: str) -> float:
        """Take the engine out. Returns the seconds to wait before resetting it."""
        if self.up and time.monotonic() - self._up_since >= BACKOFF_RESET_SECONDS:
            self._delay = 0.0
        self._delay = min(max(2 * self._delay, FIRST_DELAY_SECONDS), MAX_DELAY_SECONDS)
        self.last_error, self._last_error_at = error, time.monotonic()
        if self.up:
            self._outages.inc()
            self._last_outage.set_to_current_time()
        self._enter("out")
        log.warning("%s is out of service for %.1f s: %s", self.name, self._delay, error)
        return self._delay

    def begin_recovery(self) -> None:
        self._enter("recovering")
        log.info("%s is being reset and checked", self.name)

    def restore(self) -> None:
        self._up_since = time.monotonic()
        self._enter("up")
        log.info("%s passed its known answers and is back in service", self.name)

    def _enter(self, state: State) -> None:
        self.state = state
        self.up = state == "up"
        self._gauge.set(self.up)
