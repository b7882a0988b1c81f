"""A route: its handler, and what the OpenAPI document says of it."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field

from pydantic import BaseModel

from ringmill_service.api.exchange import Exchange
from ringmill_service.api.replies import Reply
from ringmill_service.api.schemas import NoQuery

Handler = Callable[[Exchange], Awaitable[Reply]]
Content = Mapping[str, type | None]  # media type: the schema of JSON, or None for bytes


@dataclass(frozen=True)
class Route:
    """Handlers read their own bodies and queries, so that limits hold before memory is spent."""

    path: str
    handler: Handler
    tag: str
    summary: str
    description: str = ""
    methods: tuple[str, ...] = ("POST",)
    query: type[BaseModel] = NoQuery
    takes: Content = field(default_factory=dict)
    gives: Content = field(default_factory=dict)
    examples: Mapping[str, object] = field(default_factory=dict)  # media type: a working body
