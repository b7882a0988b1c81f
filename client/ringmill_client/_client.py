"""What the blocking and the asynchronous client share: their settings and their calls."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any, Concatenate, Generic, TypeVar

from ringmill_client import _hashing, _programs, _status
from ringmill_client._calls import Call, P, Remote, T
from ringmill_client._connections import Connections, Http
from ringmill_client._fields import Integer, RingFields, ring_fields
from ringmill_client._models import Answer
from ringmill_client._session import Session, Steps, Verify

RingType = TypeVar("RingType")


def _on_session(steps: Callable[Concatenate[Session, P], Steps[T]]) -> Call[P, T]:
    @wraps(steps)
    def method(self: Remote[Any], /, *args: P.args, **kwargs: P.kwargs) -> Steps[T]:
        return steps(self._session, *args, **kwargs)

    return Call(method)


class ClientBase(Remote[Http], Generic[Http, RingType]):
    _http_type: Callable[..., Http]
    _ring_type: Callable[[Session, Connections[Http], RingFields], RingType]

    hash = _on_session(_hashing.hash_message)
    hash_file = _on_session(_hashing.hash_file)
    hash_many = _on_session(_hashing.hash_many)
    swifft = _on_session(_hashing.swifft)
    compress = _on_session(_hashing.compress)
    keep = _on_session(_programs.keep)
    drop = _on_session(_programs.drop)
    run = _on_session(_programs.run)
    rings = _on_session(_status.rings)
    limits = _on_session(_status.limits)
    backends = _on_session(_status.backends)
    version = _on_session(_status.version)
    metrics = _on_session(_status.metrics)
    healthy = _on_session(_status.healthy)
    ready = _on_session(_status.ready)

    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        backend: str | None = None,
        timeout: float | None = 30,
        *,
        retries: int = 3,
        verify: Verify = True,
    ) -> None:
        session = Session(url, api_key, backend, timeout, retries, verify)
        super().__init__(session, Connections(partial(self._http_type, **session.http_options)))

    @property
    def url(self) -> str:
        """The address of the service, without any password."""
        return self._session.url

    @property
    def last_answer(self) -> Answer | None:
        """The `Answer` to this thread's or task's latest call, or None if that call failed."""
        return self._session.last_answer

    def ring(
        self,
        name: str | None = None,
        *,
        n: Integer | None = None,
        q: Integer | Sequence[Integer] | None = None,
        wrap: str = "negacyclic",
        root: Integer | Sequence[Integer] | None = None,
        order: str = "bit-reversed",
    ) -> RingType:
        """Return a ring by its name, or by `n` and `q`.

        The fields are those of :class:`ringmill.Ring`. Giving both a name and `n`, or neither,
        raises TypeError. This makes no request, so a wrong root or RNS prime is reported by the
        first call.

        >>> from ringmill_client import Client
        >>> with Client() as mill:
        ...     mill.ring("ml-kem").q
        3329
        """
        fields = ring_fields(name, n, q, wrap, root, order)
        return self._ring_type(self._session, self._connections, fields)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.url}>"
