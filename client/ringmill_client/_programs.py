"""`run`, `keep` and `drop`."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ringmill_client import _arrays
from ringmill_client._arrays import Array
from ringmill_client._errors import ServiceError
from ringmill_client._program_requests import ProgramRequests, upload
from ringmill_client._recording import Recording, recording_for
from ringmill_client._ring_calls import RingCall
from ringmill_client._session import Computation, Request, Session, Steps
from ringmill_client._splitting import within_limits
from ringmill_client._stand_ins import Kept, StandIn


def keep(session: Session, /, operand: ArrayLike) -> Steps[Kept]:
    """Upload a copy of an operand, and return a `Kept` that goes wherever an array does.

    An operand that is larger than the service's limits allow raises `TooLargeError`.

    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     x = mill.keep([0, 1, 0, 0])
    ...     mill.ring(n=4, q=17).multiply(x, [1, 2, 3, 4])
    array([13,  1,  2,  3])
    """
    array, dtype = _arrays.frozen("operand", operand)
    return Kept((yield from upload(session, array)), array, dtype)


def drop(session: Session, /, kept: Kept) -> Steps[None]:
    """Remove a kept operand from the node that answers. Using it again uploads it again.

    Anything but a `Kept` raises TypeError.

    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     mill.drop(mill.keep([0, 1, 0, 0]))
    """
    if not isinstance(kept, Kept):
        raise TypeError(f"kept must be what keep returned, not {type(kept).__name__}.")
    yield from session.exchange(Request(f"/v1/operands/{kept.id}", method="DELETE"))


def run(
    session: Session, function: Callable[..., Any], /, *arguments: Any, **options: Any
) -> Steps[Any]:
    """Return what the function would, sending its calls on this client's rings as one request.

    The function is called once, with stand-ins for the integer arrays and kept operands among its
    arguments. It returns an array or a tuple of arrays. A stand-in has a shape, and supports
    indexing, `reshape` and `numpy.stack`. Anything that needs its values raises TypeError. If the
    service refuses a step, the error names the line that made it.

    >>> import numpy as np
    >>> def square_plus(ring, a, b):
    ...     return ring.add(ring.multiply(a, a), b)
    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     mill.run(square_plus, mill.ring(n=4, q=17), np.array([1, 1, 0, 0]), [5] * 4)
    array([6, 7, 6, 5])
    """
    if recording_for(session):
        return function(*arguments, **options)
    with Computation(session) as computation:
        recording = Recording(session)
        with recording.active():
            named = {name: recording.stand_in_for(x) for name, x in options.items()}
            returned = function(*map(recording.stand_in_for, arguments), **named)
        if inspect.iscoroutine(returned):
            returned.close()
            raise TypeError("The function must be an ordinary one, even with an AsyncClient.")
        several = isinstance(returned, tuple | list)
        results = list(returned) if several else [returned]
        if not all(isinstance(result, StandIn | np.ndarray) for result in results):
            raise TypeError("The function must return an array, or a tuple of arrays.")
        wanted = [result for result in results if isinstance(result, StandIn)]
        try:
            arrays = iter((yield from _compute(computation, recording, wanted)))
        except ServiceError as error:
            if isinstance(step := error._problem.get("step"), int):
                error._reword(f"{error.detail} The call is at {recording.line_of(step)}")
            raise
    results = [next(arrays) if isinstance(x, StandIn) else x for x in results]
    return (tuple(results) if isinstance(returned, tuple) else results) if several else results[0]


def compute_with_kept(computation: Computation, call: RingCall) -> Steps[Array]:
    """Only a program can name a kept operand, so the call goes as a program of one step."""
    recording = Recording(computation.session)
    try:
        (result,) = yield from _compute(computation, recording, [recording.call(call)])
    except ServiceError as error:
        error._reword(re.sub(r"^steps\[0\] \(\w+\): ", "", error.detail))
        raise
    return result


def _compute(
    computation: Computation, recording: Recording, wanted: Sequence[StandIn]
) -> Steps[list[Array]]:
    results = {recording.name_of(x): np.empty(x.shape, x.dtype) for x in wanted}
    if results:
        rings = {name: fields.as_json() for fields, name in recording.rings.items()}
        program = ProgramRequests(computation, rings, dict(enumerate(recording.steps)), [*results])
        inputs = {
            name: x if isinstance(x, Kept) else _arrays.narrowed(x)
            for name, x in recording.inputs.items()
            if name in program.names_used
        }
        yield from within_limits(computation.session, partial(program.fill, inputs, results))
    return [results[recording.name_of(x)] for x in wanted]
