"""What a service says of itself, and of a call."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Answer:
    """Who computed a call's result. A call that was split has several requests."""

    backends: tuple[str, ...]
    request_ids: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Limits:
    max_message_bytes: int | None
    max_json_bytes: int
    max_body_bytes: int
    max_batch_items: int
    max_queue_bytes: int
    max_table_bytes: int
    idle_seconds: float
    # A service that has no programs does not give these.
    max_program_steps: int | None = None
    max_program_seconds: float | None = None
    max_operand_bytes: int | None = None
    operand_seconds: float | None = None


@dataclass(frozen=True, slots=True)
class NamedRing:
    name: str
    n: int
    q: int
    root: int | None


@dataclass(frozen=True, slots=True)
class Backend:
    name: str
    state: str
    last_error: str | None
    abilities: Any
    rates: Any
    build_id: str | None
    clock_mhz: float | None
