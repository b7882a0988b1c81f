"""`run` and `keep`: a recorded program as requests, cut to the limits, with its kept operands."""

from __future__ import annotations

import inspect
import json
import re
from collections.abc import Callable, Container, Mapping, Sequence
from functools import partial
from typing import Any

import httpx2
import numpy as np
from numpy.typing import ArrayLike

from ringmill_client import _arrays
from ringmill_client._arrays import NPY, Array
from ringmill_client._bodies import MemoryBody
from ringmill_client._errors import ServiceError, TooLargeError, name_polynomial
from ringmill_client._npy_replies import NpyReply
from ringmill_client._recording import Recording, recording_for
from ringmill_client._ring_calls import RingCall
from ringmill_client._session import Computation, Request, Session, Steps
from ringmill_client._splitting import Capacity, within_limits
from ringmill_client._stand_ins import Kept, StandIn

Inputs = Mapping[str, Array | Kept]

_UPLOADS = 3  # of an operand too large to go with its request, before the client gives up
_ALIGNMENT = 64  # of the first array, as in a .npy file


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
    return Kept((yield from _upload(session, array)), array, dtype)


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
        program = _Program(computation, recording, list(results))
        yield from within_limits(
            computation.session, partial(program.fill, program.inputs, results)
        )
    return [results[recording.name_of(x)] for x in wanted]


def _upload(session: Session, array: Array) -> Steps[str]:
    request = Request("/v1/operands", {}, MemoryBody(*_arrays.npy_parts(array)), NPY, method="PUT")
    return session.fetch(request, _read_id)


def _read_id(reply: httpx2.Response) -> str:
    if not re.fullmatch("[0-9a-f]{64}", its_id := reply.json()["id"]):
        raise ValueError("its id is not a hash")
    return str(its_id)


class _Program:
    def __init__(self, computation: Computation, recording: Recording, outputs: list[str]) -> None:
        self._computation, self._session = computation, computation.session
        rings = {name: fields.as_json() for fields, name in recording.rings.items()}
        self._fields = {"rings": rings, "steps": recording.steps, "outputs": outputs}
        self._reply_itemsizes = {
            x["name"]: np.dtype(x["dtype"]).itemsize for x in recording.steps if "dtype" in x
        }
        used = {*outputs}
        for step in recording.steps:
            used.update(step.get("arrays", (x for x in step.values() if isinstance(x, str))))
        self.inputs = {
            name: x if isinstance(x, Kept) else _arrays.narrowed(x)
            for name, x in recording.inputs.items()
            if name in used
        }

    def fill(self, inputs: Inputs, results: Mapping[str, Array], limit: Capacity) -> Steps[None]:
        refusal = None
        if max(self._bytes_of(inputs), self._bytes_of(results)) <= limit.size:
            try:
                return (yield from self._send(inputs, results))
            except TooLargeError as error:
                if error.status != 413:
                    raise
                refusal = error
        split = yield from self._ask_how_to_split(inputs)
        length, axes = (split["length"], split["axes"]) if split else (1, {})
        count = min(split["most"], self._rows_within(limit, inputs, results, split)) if split else 1
        if count >= length:  # so it is for the service to judge
            if refusal is not None:
                raise refusal
            return (yield from self._send(inputs, results))
        for start in range(0, length, count):
            rows = slice(start, start + count)
            try:
                yield from self.fill(_cut(inputs, axes, rows), _cut(results, axes, rows), limit)
            except ServiceError as error:
                index, axis = (
                    error._problem.get("index"),
                    axes.get(f"s{error._problem.get('step')}"),
                )
                if index and axis is not None:
                    name_polynomial(error, [*index[:axis], start + index[axis], *index[axis + 1 :]])
                raise

    def _rows_within(
        self, limit: Capacity, inputs: Inputs, results: Mapping[str, Array], split: Any
    ) -> int:
        most: int = split["length"]
        assert self._session.limits is not None
        for arrays in (inputs, results):
            # A kept operand that is cut travels as a plain one.
            all_rows, no_rows = (
                self._bytes_of(_cut(arrays, split["axes"], slice(x))) for x in (None, 0)
            )
            along, fixed = all_rows - no_rows, no_rows + self._text_bytes()
            size = limit.size if 2 * fixed < limit.size else self._session.limits.max_body_bytes
            most = min(most, (size - fixed) * split["length"] // along) if along else most
        return max(1, most)

    def _bytes_of(self, arrays: Inputs) -> int:
        return sum(
            x.size * self._reply_itemsizes.get(name, x.itemsize) + _arrays.NPY_HEADER_BYTES
            for name, x in arrays.items()
            if not isinstance(x, Kept)
        )

    def _text_bytes(self) -> int:
        return len(self._text(dict.fromkeys(self.inputs, "x" * 80)))

    def _text(self, inputs: Mapping[str, object]) -> bytes:
        text = json.dumps({**self._fields, "inputs": inputs}, separators=(",", ":")).encode()
        return text + b" " * (-len(text) % _ALIGNMENT)

    def _ask_how_to_split(self, inputs: Inputs) -> Steps[Any]:
        forms = {}
        for name, operand in inputs.items():
            array = operand._array if isinstance(operand, Kept) else operand
            forms[name] = {
                "shape": array.shape,
                "dtype": array.dtype.name,
                "keep": array is not operand,
            }
        request = Request(
            "/v1/program/check", {}, MemoryBody(self._text(forms)), "application/json"
        )
        return self._session.fetch(request, lambda reply: reply.json()["split"])

    def _send(self, inputs: Inputs, results: Mapping[str, Array]) -> Steps[None]:
        """A node that lacks a kept operand is sent it within the request, and keeps it.

        So the second request needs nothing of whichever node it reaches.
        """
        sink = NpyReply(results.values())
        kept = {name: x for name, x in inputs.items() if isinstance(x, Kept)}
        for uploads_left in range(_UPLOADS, -1, -1):
            try:
                request = self._request(inputs, (), sink)
                return (yield from self._computation.fetch(request, sink.check))
            except ServiceError as error:
                if error.code != "unknown_operand":
                    raise
                if not uploads_left:
                    detail = "The kept operands fit no request, and the service cannot hold them."
                    raise TooLargeError(
                        detail, error.code, error.request_id, error.status
                    ) from None
                missing = error._problem.get("ids", ())
            assert self._session.limits is not None
            request = self._request(inputs, kept, sink)
            if (
                request.body is not None
                and request.body.sent <= self._session.limits.max_body_bytes
            ):
                return (yield from self._computation.fetch(request, sink.check))
            for operand in kept.values():
                if operand.id in missing:
                    yield from _upload(self._session, operand._array)

    def _request(self, inputs: Inputs, inline: Container[str], sink: NpyReply) -> Request:
        described: dict[str, object] = {}
        parts: list[bytes | memoryview] = []
        for name, operand in inputs.items():
            if not isinstance(operand, Kept):
                described[name] = None
                parts += _arrays.npy_parts(operand)
            elif name in inline:
                described[name] = {"keep": True}
                parts += _arrays.npy_parts(operand._array)
            else:
                described[name] = {"id": operand.id}
        body = MemoryBody(self._text(described), *parts)
        return Request("/v1/program", {}, body, NPY, NPY, sink=sink)


def _cut(arrays: Mapping[str, Any], axes: Mapping[str, int], rows: slice) -> dict[str, Any]:
    def part(array: Array | Kept, axis: int) -> Any:
        return (array._array if isinstance(array, Kept) else array)[(slice(None),) * axis + (rows,)]

    return {name: part(x, axes[name]) if name in axes else x for name, x in arrays.items()}
