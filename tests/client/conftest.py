import asyncio
import inspect
from contextlib import ExitStack, closing

import pytest

from ringmill_client import AsyncClient, AsyncRemoteRing, Client
from service.harness import serving


class Awaiting:
    """Lets the tests of the blocking client run on the asynchronous one."""

    def __init__(self, wrapped, loop):
        self._wrapped, self._loop = wrapped, loop
        self.last_answer = None

    def __getattr__(self, name):
        member = getattr(self._wrapped, name)

        async def in_one_task(coroutine):
            try:
                return await coroutine
            finally:
                self.last_answer = getattr(self._wrapped, "last_answer", None)

        def call(*arguments, **options):
            options = {key: getattr(x, "_wrapped", x) for key, x in options.items()}
            result = member(*(getattr(x, "_wrapped", x) for x in arguments), **options)
            if inspect.iscoroutine(result):
                return self._loop.run_until_complete(in_one_task(result))
            return Awaiting(result, self._loop) if isinstance(result, AsyncRemoteRing) else result

        return call if callable(member) else member


@pytest.fixture(scope="module", params=["blocking", "asynchronous"])
def connect(request):
    with ExitStack() as stack:
        loop = stack.enter_context(closing(asyncio.new_event_loop()))
        stack.callback(lambda: loop.run_until_complete(loop.shutdown_asyncgens()))

        def connect(*arguments, **options):
            if request.param == "blocking":
                return stack.enter_context(Client(*arguments, **options))
            client = Awaiting(AsyncClient(*arguments, **options), loop)
            stack.callback(client.aclose)
            return client

        yield connect


@pytest.fixture(scope="session")
def url():
    with serving() as service:
        yield service.url


@pytest.fixture(scope="session")
def cramped_url():
    """A service on which small batches must be split."""
    with serving("--max-body-bytes", "8192", "--max-batch-items", "7") as service:
        yield service.url


@pytest.fixture(scope="module")
def mill(connect, url):
    return connect(url)


@pytest.fixture(scope="module")
def cramped(connect, cramped_url):
    return connect(cramped_url)
