"""The client whose calls are awaited."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import closing
from functools import wraps
from typing import Any, Concatenate

import httpx2

from ringmill_client import _hashing, _products, _status
from ringmill_client._facade import ClientBase, Facade, P, RingBase, T, Target
from ringmill_client._session import Outcome, Request, Steps


async def _send(http: httpx2.AsyncClient, request: Request) -> Outcome:
    content = None if request.body is None else request.body.chunks_async()
    try:
        return await http.request(**request.arguments(), content=content)
    except httpx2.RequestError as failure:
        return failure


def _awaited(
    call: Callable[Concatenate[Target, P], Steps[T]],
) -> Callable[Concatenate[Facade[Target, httpx2.AsyncClient], P], Coroutine[Any, Any, T]]:
    @wraps(call)
    async def method(
        self: Facade[Target, httpx2.AsyncClient], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        outcome = None
        with closing(call(self._target, *args, **kwargs)) as steps:
            while True:
                try:
                    step = steps.send(outcome)
                except StopIteration as end:
                    result: T = end.value
                    return result
                if isinstance(step, Request):
                    outcome = await _send(self._http, step)
                else:
                    await asyncio.sleep(step)

    return method


class AsyncRemoteRing(RingBase[httpx2.AsyncClient]):
    """`RemoteRing` for asyncio."""

    multiply = _awaited(_products.multiply)
    pointwise = _awaited(_products.pointwise)
    ntt = _awaited(_products.ntt)
    intt = _awaited(_products.intt)
    matvec = _awaited(_products.matvec)


class AsyncClient(ClientBase[httpx2.AsyncClient, AsyncRemoteRing]):
    """`Client` for asyncio. Tasks may share one client."""

    _http_type = httpx2.AsyncClient
    _ring_type = AsyncRemoteRing

    hash = _awaited(_hashing.hash_message)
    hash_file = _awaited(_hashing.hash_file)
    hash_many = _awaited(_hashing.hash_many)
    swifft = _awaited(_hashing.swifft)
    compress = _awaited(_hashing.compress)
    rings = _awaited(_status.rings)
    limits = _awaited(_status.limits)
    backends = _awaited(_status.backends)
    version = _awaited(_status.version)
    metrics = _awaited(_status.metrics)
    healthy = _awaited(_status.healthy)
    ready = _awaited(_status.ready)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> AsyncClient:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
