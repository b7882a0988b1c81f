"""The client whose calls wait for their result."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import closing
from functools import wraps
from typing import Concatenate

import httpx2

from ringmill_client import _hashing, _products, _status
from ringmill_client._facade import ClientBase, Facade, P, RingBase, T, Target
from ringmill_client._session import Outcome, Request, Steps


def _send(http: httpx2.Client, request: Request) -> Outcome:
    content = None if request.body is None else request.body.chunks()
    try:
        return http.request(**request.arguments(), content=content)
    except httpx2.RequestError as failure:
        return failure


def _blocking(
    call: Callable[Concatenate[Target, P], Steps[T]],
) -> Callable[Concatenate[Facade[Target, httpx2.Client], P], T]:
    @wraps(call)
    def method(self: Facade[Target, httpx2.Client], /, *args: P.args, **kwargs: P.kwargs) -> T:
        outcome = None
        with closing(call(self._target, *args, **kwargs)) as steps:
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


class RemoteRing(RingBase[httpx2.Client]):
    """The transforms and products of `ringmill.Ring`, computed by a service."""

    multiply = _blocking(_products.multiply)
    pointwise = _blocking(_products.pointwise)
    ntt = _blocking(_products.ntt)
    intt = _blocking(_products.intt)
    matvec = _blocking(_products.matvec)


class Client(ClientBase[httpx2.Client, RemoteRing]):
    """A ringmill service. Threads may share one client."""

    _http_type = httpx2.Client
    _ring_type = RemoteRing

    hash = _blocking(_hashing.hash_message)
    hash_file = _blocking(_hashing.hash_file)
    hash_many = _blocking(_hashing.hash_many)
    swifft = _blocking(_hashing.swifft)
    compress = _blocking(_hashing.compress)
    rings = _blocking(_status.rings)
    limits = _blocking(_status.limits)
    backends = _blocking(_status.backends)
    version = _blocking(_status.version)
    metrics = _blocking(_status.metrics)
    healthy = _blocking(_status.healthy)
    ready = _blocking(_status.ready)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
