"""The client whose calls are awaited."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import closing
from functools import partial, wraps
from typing import Any

import httpx2

from ringmill_client._calls import Remote, T
from ringmill_client._client import ClientBase
from ringmill_client._recording import recording_for
from ringmill_client._request_ids import check_reply
from ringmill_client._ring import RingBase
from ringmill_client._session import Outcome, Request, Steps


async def _send(http: httpx2.AsyncClient, request: Request) -> Outcome:
    content = None if request.body is None else request.body.chunks_async()
    try:
        async with http.stream(**request.arguments(), content=content) as reply:
            check_reply(reply)
            if request.sink and reply.status_code == 200:
                request.sink.start()
                async for chunk in reply.aiter_bytes():
                    request.sink.write(chunk)
            else:
                await reply.aread()
            return reply
    except httpx2.RequestError as failure:
        return failure


def _awaited(call: Callable[..., Steps[T]]) -> Callable[..., Coroutine[Any, Any, T]]:
    @wraps(call)
    async def method(self: Remote[httpx2.AsyncClient], /, *args: Any, **kwargs: Any) -> T:
        outcome = None
        with closing(call(self, *args, **kwargs)) as steps:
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


class _BoundOperation(partial[Any]):
    """A ring's method. Within `run` it gives a stand-in at once, and elsewhere a coroutine.

    As a partial of a coroutine function, it still passes for one.
    """

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        (ring,) = self.args
        if not recording_for(ring._session):
            return super().__call__(*args, **kwargs)
        try:
            next(self.func.__wrapped__(ring, *args, **kwargs))  # type: ignore[attr-defined]
        except StopIteration as end:
            return end.value


class _Operation:
    def __init__(self, call: Callable[..., Steps[Any]]) -> None:
        self._method = _awaited(call)

    def __get__(self, ring: object, owner: type) -> Any:
        if ring is None:
            return self._method
        bound = _BoundOperation(self._method, ring)
        vars(bound).update(__name__=self._method.__name__, __doc__=self._method.__doc__)
        return bound


class AsyncRemoteRing(RingBase[httpx2.AsyncClient], driver=_Operation):
    """`RemoteRing` for asyncio. Its methods are awaited, except within `AsyncClient.run`.

    >>> import asyncio
    >>> from ringmill_client import AsyncClient
    >>> async def main():
    ...     async with AsyncClient() as mill:
    ...         return await mill.ring(n=2, q=17).multiply([1, 2], [3, 4])
    >>> asyncio.run(main())
    array([12, 10])
    """


class AsyncClient(ClientBase[httpx2.AsyncClient, AsyncRemoteRing], driver=_awaited):
    """`Client` for asyncio. Tasks may share one.

    It has the same arguments, calls and errors. Every call but `ring` is awaited.

    >>> import asyncio
    >>> from ringmill_client import AsyncClient
    >>> async def main():
    ...     async with AsyncClient() as mill:
    ...         return (await mill.hash(b"abc")).hex()[:16]
    >>> asyncio.run(main())
    'b76bf4fdfcf51bcb'
    """

    _http_type = httpx2.AsyncClient
    _ring_type = AsyncRemoteRing

    async def aclose(self) -> None:
        """Close the connections, as the end of an `async with` block does.

        >>> import asyncio
        >>> from ringmill_client import AsyncClient
        >>> asyncio.run(AsyncClient().aclose())
        """
        await self._http.aclose()

    async def __aenter__(self) -> AsyncClient:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()
