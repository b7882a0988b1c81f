"""Declares each call once, for the blocking and the asynchronous client alike."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar, overload

import httpx2

from ringmill_client._connections import Connections, Http
from ringmill_client._session import Session, Steps

P = ParamSpec("P")
T = TypeVar("T")
Driver = Callable[[Callable[..., Steps[Any]]], object]


class Remote(Generic[Http]):
    """An object whose calls are requests. A subclass names the driver that makes them methods."""

    def __init__(self, session: Session, connections: Connections[Http]) -> None:
        self._session = session
        self._connections = connections

    @property
    def _http(self) -> Http:
        return self._connections.pool

    def __init_subclass__(cls, driver: Driver | None = None, **options: Any) -> None:
        super().__init_subclass__(**options)
        if driver is not None:
            for name in dir(cls):
                if isinstance(member := getattr(cls, name), Call):
                    setattr(cls, name, driver(member.steps))


class Call(Generic[P, T]):
    """A method written as a generator of requests, which a driver has yet to carry out."""

    def __init__(self, steps: Callable[Concatenate[Any, P], Steps[T]]) -> None:
        self.steps = steps

    if TYPE_CHECKING:  # what each driver puts in its place

        @overload
        def __get__(
            self, instance: None, owner: type[Remote[httpx2.Client]]
        ) -> Callable[Concatenate[Any, P], T]: ...
        @overload
        def __get__(
            self, instance: None, owner: type[Remote[httpx2.AsyncClient]]
        ) -> Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]: ...
        @overload
        def __get__(self, instance: Remote[httpx2.Client], owner: type) -> Callable[P, T]: ...
        @overload
        def __get__(
            self, instance: Remote[httpx2.AsyncClient], owner: type
        ) -> Callable[P, Coroutine[Any, Any, T]]: ...
        def __get__(self, instance: object, owner: type) -> Any: ...
