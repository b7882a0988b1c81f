"""What a call raises, beside ValueError and TypeError for input that is never sent.

RingmillError
  TransportError          no reply came
    TimedOutError
  ServiceError            the service refused or failed
    InvalidRequestError   400, 415, 422; also a ValueError, as from ringmill.Ring
    AuthenticationError   401, 403
    TooLargeError         413
    UnavailableError      429, 502, 503, 504
  BadReplyError           the reply is not one that ringmill gives
"""

from __future__ import annotations

import time
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import httpx2

from ringmill_client._request_ids import StrayReplyError


class RingmillError(Exception):
    """The base of every error that involves the service.

    `code` is stable and meant for programs, and `detail` is for people. `request_id` finds the
    request in the service's log. `status` and `retry_after` come from the reply. The last three are
    None where there is no such value.

    >>> from ringmill_client import Client, RingmillError
    >>> try:
    ...     Client().ring("saber").ntt([0] * 256)
    ... except RingmillError as error:
    ...     error.code
    'invalid_operand'
    """

    def __init__(
        self,
        detail: str,
        code: str = "unknown",
        request_id: str | None = None,
        status: int | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code
        self.request_id = request_id
        self.status = status
        self.retry_after = retry_after
        self._problem: dict[str, Any] = {}  # the service's whole document

    def _reword(self, detail: str) -> None:
        self.detail, self.args = detail, (detail,)

    def __str__(self) -> str:
        if self.request_id is None:
            return self.detail
        return f"{self.detail} ({self.code}, request {self.request_id})"


class TransportError(RingmillError):
    """The connection could not be made, or broke, on every attempt.

    >>> from ringmill_client import RingmillError, TransportError
    >>> issubclass(TransportError, RingmillError)
    True
    """


class TimedOutError(TransportError):
    """The service was silent for longer than the client's time-out.

    >>> from ringmill_client import TimedOutError, TransportError
    >>> issubclass(TimedOutError, TransportError)
    True
    """


class ServiceError(RingmillError):
    """The service replied with an error status.

    >>> from ringmill_client import Client, ServiceError
    >>> try:
    ...     Client().ring("saber").ntt([0] * 256)
    ... except ServiceError as error:
    ...     error.status
    422
    """


class InvalidRequestError(ServiceError, ValueError):
    """The service found the input wrong (400, 415 or 422). It is also a ValueError.

    >>> from ringmill_client import Client, InvalidRequestError
    >>> try:
    ...     Client().ring(n=4, q=17).inverse([0, 0, 0, 0])
    ... except InvalidRequestError as error:
    ...     error.detail
    'a has no inverse in ring (4, 17).'
    """


class AuthenticationError(ServiceError):
    """The key is missing or wrong (401 or 403).

    >>> from ringmill_client import AuthenticationError, ServiceError
    >>> issubclass(AuthenticationError, ServiceError)
    True
    """


class TooLargeError(ServiceError):
    """Something that cannot be split is past a limit of the service (413).

    >>> from ringmill_client import ServiceError, TooLargeError
    >>> issubclass(TooLargeError, ServiceError)
    True
    """


class UnavailableError(ServiceError):
    """The service is overloaded, or the pinned engine is out (429, 502, 503 or 504).

    >>> from ringmill_client import Client, UnavailableError
    >>> try:
    ...     Client(backend="fpga", retries=0).hash(b"abc")
    ... except UnavailableError as error:
    ...     error.code
    'backend_unavailable'
    """


class BadReplyError(RingmillError):
    """The reply does not fit the request, as when the URL is another service's.

    >>> from ringmill_client import BadReplyError, RingmillError
    >>> issubclass(BadReplyError, RingmillError)
    True
    """


_ERROR_OF_STATUS: dict[int, type[ServiceError]] = {
    **dict.fromkeys((400, 415, 422), InvalidRequestError),
    **dict.fromkeys((401, 403), AuthenticationError),
    413: TooLargeError,
    **dict.fromkeys((429, 502, 503, 504), UnavailableError),
}


def _seconds_until(retry_after: str) -> float | None:
    if retry_after.isascii() and retry_after.isdigit():
        return float(retry_after)
    date = parsedate_tz(retry_after)
    with suppress(ValueError, OverflowError):
        return None if date is None else max(0.0, mktime_tz(date) - time.time())
    return None


def error_of_reply(reply: httpx2.Response, url: str) -> ServiceError:
    status = reply.status_code
    try:
        problem = reply.json()
        detail, code = str(problem["detail"]), str(problem["code"])
    except (ValueError, KeyError, TypeError):  # a proxy's page
        problem = {}
        detail, code = f"{url} replied {status} {reply.reason_phrase}", f"http_{status}"
        if "location" in reply.headers:
            detail += f", pointing to {reply.headers['location']}"
    error = _ERROR_OF_STATUS.get(status, ServiceError)(
        detail,
        code,
        reply.headers.get("x-request-id"),
        status,
        _seconds_until(reply.headers.get("retry-after", "")),
    )
    error._problem = problem
    return error


def name_polynomial(error: RingmillError, index: list[int]) -> None:
    """Put the caller's index in place of the one that a polynomial had in its request."""
    theirs, ours = ("".join(f"[{i}]" for i in each) for each in (error._problem["index"], index))
    error._problem["index"] = index
    error._reword(error.detail.replace(f"a{theirs} has", f"a{ours} has", 1))


def error_of_failure(failure: httpx2.RequestError, url: str) -> RingmillError:
    error: RingmillError
    if isinstance(failure, StrayReplyError):
        detail = f"At {url}, {failure}. A proxy may be caching replies or changing request ids."
        error = BadReplyError(detail, "bad_reply")
    elif isinstance(failure, httpx2.TimeoutException):
        error = TimedOutError(f"{url} did not answer in time", "timed_out")
    else:
        cause = str(failure) or "the connection was closed"
        error = TransportError(f"no reply from {url}: {cause}", "connection_failed")
    error.__cause__ = failure
    return error
