"""The client whose calls wait for their result."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import closing
from functools import wraps
from typing import Any

import httpx2

from ringmill_client._calls import Remote, T
from ringmill_client._client import ClientBase
from ringmill_client._request_ids import check_reply
from ringmill_client._ring import RingBase
from ringmill_client._session import Outcome, Request, Steps


def _send(http: httpx2.Client, request: Request) -> Outcome:
    content = None if request.body is None else request.body.chunks()
    try:
        with http.stream(**request.arguments(), content=content) as reply:
            check_reply(reply)
            if request.sink and reply.status_code == 200:
                request.sink.start()
                for chunk in reply.iter_bytes():
                    request.sink.write(chunk)
            else:
                reply.read()
            return reply
    except httpx2.RequestError as failure:
        return failure


def _blocking(call: Callable[..., Steps[T]]) -> Callable[..., T]:
    @wraps(call)
    def method(self: Remote[httpx2.Client], /, *args: Any, **kwargs: Any) -> T:
        outcome = None
        with closing(call(self, *args, **kwargs)) as steps:
            while True:
                try:
                    step = steps.send(outcome)
                except StopIteration as end:
                    result: T = end.value
                    return result
                if isinstance(step, Request):
                    outcome = _send(self._http, step)
                else:
                    time.sleep(step)

    return method


class RemoteRing(RingBase[httpx2.Client], driver=_blocking):
    """The operations of `ringmill.Ring`, computed by a service. `Client.ring` makes one.

    The methods take no `out`, and `workers` has no effect. Beside the errors of the library, each
    may raise a `RingmillError`.

    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     mill.ring(n=2, q=17).multiply([1, 2], [3, 4])
    array([12, 10])
    """


class Client(ClientBase[httpx2.Client, RemoteRing], driver=_blocking):
    """A connection to a ringmill service. Threads may share one.

    `url` defaults to RINGMILL_URL, or else to `http://127.0.0.1:8000`, and `api_key` defaults to
    RINGMILL_API_KEY. If `backend` is "cpu", "fpga" or "sim", only that engine may answer. `timeout`
    is the longest silence to bear, in seconds, and does not bound a whole call. `retries` says how
    often to try again after a lost connection, a time-out or an overload. For https, `verify` may
    be a file of CA certificates or an SSLContext.

    Nothing is sent until the first call. A bad argument raises ValueError or TypeError, and any
    call may raise a `RingmillError`.

    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     mill.hash(b"abc").hex()[:16]
    'b76bf4fdfcf51bcb'
    """

    _http_type = httpx2.Client
    _ring_type = RemoteRing

    def close(self) -> None:
        """Close the connections, as the end of a `with` block does.

        >>> from ringmill_client import Client
        >>> mill = Client()
        >>> mill.close()
        """
        self._http.close()

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
