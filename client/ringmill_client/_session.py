"""Settings, retries and replies, with no input or output of their own.

Every call is written once, as a generator. It yields a `Request` and is sent the reply or the
failure, or yields a number of seconds to sleep. `Client` and `AsyncClient` only carry these out.
"""

from __future__ import annotations

import os
import random
import ssl
from collections.abc import Callable, Generator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import httpx2

from ringmill_client._bodies import Body
from ringmill_client._errors import (
    BadReplyError,
    RingmillError,
    error_of_failure,
    error_of_reply,
)
from ringmill_client._models import Answer, Limits
from ringmill_client._npy_replies import NpyReply
from ringmill_client._request_ids import new_id_headers

_DEFAULT_URL = "http://127.0.0.1:8000"
_FIRST_BACKOFF_SECONDS = 0.25
_MAX_BACKOFF_SECONDS = 8.0
_MAX_RETRY_AFTER_SECONDS = 60.0  # past this the caller decides whether to wait
_RETRIED_STATUSES = (None, 408, 429, 502, 503, 504)  # None: no reply came
# Not the shared generator: callers seed that one, and forked workers would retry in step.
_JITTER = random.SystemRandom()


@dataclass(frozen=True, slots=True)
class Request:
    path: str
    query: Mapping[str, str | int] = field(default_factory=dict)
    body: Body | None = None
    content_type: str = "application/octet-stream"
    accept: str = "application/json"
    method: str | None = None  # by default POST with a body, and GET without
    sink: NpyReply | None = None  # takes the body of a successful reply

    def arguments(self) -> dict[str, Any]:
        """For httpx2's `stream`, but for the content. Each attempt has a new id."""
        headers = {"Accept": self.accept, **new_id_headers()}
        if self.body is not None:
            headers |= {"Content-Type": self.content_type, **self.body.headers}
        method = self.method or ("GET" if self.body is None else "POST")
        return {"method": method, "url": self.path, "params": self.query, "headers": headers}


T = TypeVar("T")
Outcome = httpx2.Response | httpx2.RequestError
Steps = Generator[Request | float, Any, T]
Verify = bool | str | os.PathLike[str] | ssl.SSLContext

_LAST_ANSWERS: ContextVar[Mapping[Session, Answer]] = ContextVar("ringmill_last_answers")


def _base_url(url: str) -> httpx2.URL:
    try:
        parsed = httpx2.URL(url if "://" in url else f"http://{url}")
    except httpx2.InvalidURL as error:
        raise ValueError(f"The URL is not valid: {error}") from None
    if parsed.scheme not in ("http", "https") or not parsed.host or parsed.query:
        raise ValueError("The URL must look like http://HOST:PORT or https://HOST:PORT/PREFIX.")
    if not 0 < (parsed.port or 80) < 65536:
        raise ValueError(f"The URL's port is {parsed.port}, but ports end at 65535.")
    return parsed


class Session:
    """What a client knows, apart from its connections."""

    def __init__(
        self,
        url: str | None,
        api_key: str | None,
        backend: str | None,
        timeout: float | None,
        retries: int,
        verify: Verify,
    ) -> None:
        base = _base_url((url or os.environ.get("RINGMILL_URL") or _DEFAULT_URL).strip())
        key = (os.environ.get("RINGMILL_API_KEY", "") if api_key is None else api_key).strip()
        if not (key.isascii() and key.isprintable()):
            raise ValueError("The API key must be one line of ASCII text.")
        if backend not in (None, "cpu", "fpga", "sim"):
            raise ValueError(f"backend is {backend!r}, but must be 'cpu', 'fpga' or 'sim'.")
        if timeout is not None and not timeout > 0:
            raise ValueError(f"timeout is {timeout}, but must be positive, or None for no limit.")
        if retries < 0:
            raise ValueError(f"retries is {retries}, but cannot be negative.")
        if not isinstance(verify, bool | ssl.SSLContext):
            verify = ssl.create_default_context(cafile=verify)
        self.url = str(base.copy_with(userinfo=b"")).rstrip("/")  # safe to show
        self.backend = backend
        self.limits: Limits | None = None
        self.http_options: dict[str, Any] = {
            "base_url": base,
            "headers": {"Authorization": f"Bearer {key}"} if key else {},
            # Waiting behind one's own calls for a connection says nothing about the service.
            "timeout": httpx2.Timeout(timeout, pool=None),
            "verify": verify,
        }
        self._retries = retries

    def exchange(self, request: Request) -> Steps[httpx2.Response]:
        """Get a successful reply. Every route is pure, so asking again is always safe."""
        attempt = 0
        while True:
            outcome: Outcome = yield request
            error: RingmillError
            if isinstance(outcome, httpx2.RequestError):
                error = error_of_failure(outcome, self.url)
            elif outcome.status_code == 200:
                return outcome
            else:
                error = error_of_reply(outcome, self.url)
            asked = error.retry_after or 0.0
            if (
                attempt >= self._retries
                or error.status not in _RETRIED_STATUSES
                or asked > _MAX_RETRY_AFTER_SECONDS
                or (request.body is not None and not request.body.rewind())
            ):
                raise error
            backoff = min(_FIRST_BACKOFF_SECONDS * 2 ** min(attempt, 16), _MAX_BACKOFF_SECONDS)
            yield asked + _JITTER.uniform(backoff / 2, backoff)
            attempt += 1

    def fetch(self, request: Request, read: Callable[[httpx2.Response], T]) -> Steps[T]:
        reply = yield from self.exchange(request)
        try:
            return read(reply)
        except (ValueError, LookupError, TypeError, EOFError) as error:
            raise BadReplyError(
                f"{self.url}{request.path} gave a reply that is not ringmill's: {error}",
                "bad_reply",
                reply.headers.get("x-request-id"),
                reply.status_code,
            ) from error

    @property
    def last_answer(self) -> Answer | None:
        return _LAST_ANSWERS.get({}).get(self)

    def remember(self, answer: Answer | None) -> None:
        # A new mapping each time, because a task's context shares its parent's old one.
        answers = WeakKeyDictionary(_LAST_ANSWERS.get({}))
        if answer is None:
            answers.pop(self, None)
        else:
            answers[self] = answer
        _LAST_ANSWERS.set(answers)


class Computation:
    """The requests of one call, pinned as the client is, and a note of who answered them."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._backends: list[str] = []
        self._request_ids: list[str] = []

    def __enter__(self) -> Computation:
        self.session.remember(None)
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure is None:
            backends = tuple(dict.fromkeys(self._backends))
            self.session.remember(Answer(backends, tuple(self._request_ids)))

    def fetch(self, request: Request, read: Callable[[httpx2.Response], T]) -> Steps[T]:
        def read_and_note(reply: httpx2.Response) -> T:
            result = read(reply)
            self._backends += reply.headers.get_list("ringmill-backend", split_commas=True)
            self._request_ids += reply.headers.get_list("x-request-id")
            return result

        if self.session.backend is not None:
            request = replace(request, query={**request.query, "backend": self.session.backend})
        return self.session.fetch(request, read_and_note)
