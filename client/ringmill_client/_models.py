"""What a service says of itself, and of a call."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Answer:
    """The engines that computed a call's result, and the id of each request that it took.

    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     _ = mill.hash(b"abc")
    ...     mill.last_answer.backends
    ('cpu',)
    """

    backends: tuple[str, ...]
    request_ids: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Limits:
    """A service's limits, each named as its option of `ringmill serve` is.

    None means that there is no limit, or that an older service does not have this one.

    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     mill.limits().max_body_bytes
    67108864
    """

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
    """A ring that a service knows by name. `root` is None if it has no transform.

    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     {ring.name: ring.q for ring in mill.rings()}["ml-dsa"]
    8380417
    """

    name: str
    n: int
    q: int
    root: int | None


@dataclass(frozen=True, slots=True)
class Backend:
    """One engine of a service.

    `state` is "up", "out", "recovering" or "unavailable". `rates` has, for each operation, what one
    thread has done in each second that it was busy.

    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     [(backend.name, backend.state) for backend in mill.backends()]
    [('cpu', 'up')]
    """

    name: str
    state: str
    last_error: str | None
    abilities: Any
    rates: Any
    build_id: str | None
    clock_mhz: float | None
