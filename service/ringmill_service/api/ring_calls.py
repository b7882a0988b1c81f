"""The rings and options that a request names, and the library's errors as refusals."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from numpy.typing import NDArray

from ringmill.engine import RingJob
from ringmill.rings import MAX_N, OPERATIONS, NoInverseError, Operation, Ring, layout_of
from ringmill_service.api.exchange import Exchange
from ringmill_service.api.schemas import RingFields
from ringmill_service.problems import ProblemError
from ringmill_service.scheduling import ALWAYS_SERVED_N


async def ring_of(exchange: Exchange, fields: RingFields) -> Ring:
    """Call it only after the body has been read: until then a caller can leave unnoticed."""
    rings = exchange.node.rings
    if ring := rings.find(fields):
        return ring
    given = {name: value for name, value in fields if value is not None}
    with refused_as("invalid_ring"):
        if given.keys() & {"name", "n", "q"} not in ({"name"}, {"n", "q"}):
            raise ValueError("Give a ring's name, or both n and q; /v1/rings lists the names.")
        _check_size(fields, exchange.node.limits.max_body_bytes)
        return await rings.make(fields, **given)


async def options_of(
    exchange: Exchange, operation: Operation, ring: Ring, given: Mapping[str, Any]
) -> dict[str, Any]:
    """Pick out the operation's options and the dtype. Another ring has this one's n by default."""
    names = ("dtype", *(option.name for option in operation.options))
    options = {name: given[name] for name in names if given.get(name) is not None}
    for name, fields in options.items():
        if isinstance(fields, RingFields):
            try:
                options[name] = await ring_of(exchange, fields.with_default_n(ring.n))
            except ProblemError as problem:
                problem.detail = f"In {name}: {problem.detail}"
                raise
    return options


def verify(job: RingJob, parts: Sequence[NDArray[Any]]) -> None:
    """Check the whole result of a job whose slices could not."""
    if check := OPERATIONS[job.kind.operation].verify:
        with refused_as("invalid_operand"):
            check(layout_of(job.kind.ring), job.shape, parts)


@contextmanager
def refused_as(code: str) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        problem = ProblemError(code, str(error))
        if isinstance(error, NoInverseError):
            problem.members["index"] = error.index
        raise problem from None


def _check_size(fields: RingFields, limit: int) -> None:
    """Finding a ring's roots takes time in proportion to its coefficients."""
    coefficients = (fields.n or 0) * (len(fields.q) if isinstance(fields.q, tuple) else 1)
    if ALWAYS_SERVED_N < (fields.n or 0) <= MAX_N and coefficients > limit:
        raise ProblemError(
            "too_large",
            f"One polynomial has {coefficients} coefficients, and max_body_bytes is {limit}.",
        )
