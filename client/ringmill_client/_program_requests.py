"""A recorded program as requests: cut to the limits, with any kept operand that a node lacks."""

from __future__ import annotations

import json
import re
from collections.abc import Container, Iterable, Mapping
from typing import Any

import httpx2
import numpy as np

from ringmill_client import _arrays
from ringmill_client._arrays import NPY, Array
from ringmill_client._bodies import MemoryBody
from ringmill_client._errors import ServiceError, TooLargeError, name_polynomial
from ringmill_client._npy_replies import NpyReply
from ringmill_client._session import Computation, Request, Session, Steps, T
from ringmill_client._splitting import Capacity
from ringmill_client._stand_ins import Kept

Inputs = Mapping[str, Array | Kept]
Step = Mapping[str, Any]

_UPLOADS = 3  # of an operand too large to go with its request, before the client gives up
_ALIGNMENT = 64  # of the first array, as in a .npy file


def upload(session: Session, array: Array) -> Steps[str]:
    request = Request("/v1/operands", {}, MemoryBody(*_arrays.npy_parts(array)), NPY, method="PUT")
    return session.fetch(request, _read_id)


def _read_id(reply: httpx2.Response) -> str:
    if not re.fullmatch("[0-9a-f]{64}", its_id := reply.json()["id"]):
        raise ValueError("its id is not a hash")
    return str(its_id)


class ProgramRequests:
    """Some of a recording's steps, by their places in it."""

    def __init__(
        self,
        computation: Computation,
        rings: Mapping[str, object],
        steps: Mapping[int, Step],
        outputs: list[str],
    ) -> None:
        self._computation, self._session = computation, computation.session
        self._rings, self._steps = rings, steps
        self._fields = {"rings": rings, "steps": list(steps.values()), "outputs": outputs}
        self._reply_itemsizes = {
            x["name"]: np.dtype(x["dtype"]).itemsize for x in steps.values() if "dtype" in x
        }
        self._taken = {name for step in steps.values() for name in _operands_of(step)}
        self.names_used = {*outputs, *self._taken}

    def fill(self, inputs: Inputs, results: Mapping[str, Array], limit: Capacity) -> Steps[None]:
        refusal = None
        if max(self._bytes_of(inputs), self._bytes_of(results)) <= limit.size:
            try:
                return (yield from self._in_recording(self._send(inputs, results)))
            except TooLargeError as error:
                if error.status != 413:
                    raise
                refusal = error
        split = yield from self._ask_how_to_split(inputs)
        count = self._rows_within(limit, inputs, results, split) if split else None
        if count is None or count >= split["length"]:  # so it is for the service to judge
            if refusal is not None:
                raise refusal
            return (yield from self._in_recording(self._send(inputs, results)))
        axes = split["axes"]
        if results.keys() & axes and results.keys() - axes:
            parts = [self._fill_side(inputs, results, limit, axes, side) for side in (False, True)]
        else:
            slices = (slice(start, start + count) for start in range(0, split["length"], count))
            parts = [self._fill_rows(inputs, results, limit, axes, rows) for rows in slices]
        yield from _with_first_failure(parts)

    def _fill_rows(
        self,
        inputs: Inputs,
        results: Mapping[str, Array],
        limit: Capacity,
        axes: Mapping[str, int],
        rows: slice,
    ) -> Steps[None]:
        try:
            yield from self.fill(_cut(inputs, axes, rows), _cut(results, axes, rows), limit)
        except ServiceError as error:
            if index := error._problem.get("index"):
                axis = axes.get(self._steps[error._problem["step"]]["name"])
                name_polynomial(
                    error, [i + rows.start * (at == axis) for at, i in enumerate(index)]
                )
            raise

    def _fill_side(
        self,
        inputs: Inputs,
        results: Mapping[str, Array],
        limit: Capacity,
        axes: Container[str],
        along: bool,
    ) -> Steps[None]:
        """Compute the outputs that have the axis, or else those that each part would repeat."""
        own = {name: x for name, x in results.items() if (name in axes) == along}
        needed, steps = set(own), {}
        for place, step in reversed(list(self._steps.items())):
            is_unread = step["name"] not in self._taken  # it must still run, since it may fail
            if step["name"] in needed or (is_unread and (step["name"] in axes) == along):
                needed.update(_operands_of(step))
                steps[place] = step
        part = ProgramRequests(self._computation, self._rings, dict(sorted(steps.items())), [*own])
        return part.fill({name: x for name, x in inputs.items() if name in needed}, own, limit)

    def _rows_within(
        self, limit: Capacity, inputs: Inputs, results: Mapping[str, Array], split: Any
    ) -> int:
        # If what lacks the axis is itself too large, halve this one and then look again.
        half: int = -(-split["length"] // 2)
        most: int = split["most"] if split["most"] > 1 else half
        assert self._session.limits is not None
        for arrays in (inputs, results):
            # A kept operand that is cut travels as a plain one.
            all_rows, no_rows = (
                self._bytes_of(_cut(arrays, split["axes"], slice(x))) for x in (None, 0)
            )
            along, fixed = all_rows - no_rows, no_rows + self._text_bytes(inputs)
            size = limit.size if 2 * fixed < limit.size else self._session.limits.max_body_bytes
            if along:
                most = min(most, max(0, size - fixed) * split["length"] // along or half)
        return most

    def _bytes_of(self, arrays: Inputs) -> int:
        return sum(
            x.size * self._reply_itemsizes.get(name, x.itemsize) + _arrays.NPY_HEADER_BYTES
            for name, x in arrays.items()
            if not isinstance(x, Kept)
        )

    def _text_bytes(self, inputs: Inputs) -> int:
        return len(self._text(dict.fromkeys(inputs, "x" * 80)))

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
        return self._in_recording(self._session.fetch(request, lambda reply: reply.json()["split"]))

    def _in_recording(self, steps: Steps[T]) -> Steps[T]:
        """Make an error name its step by its place in the whole recording."""
        try:
            return (yield from steps)
        except ServiceError as error:
            if (own := error._problem.get("step", -1)) in range(len(self._steps)):
                place = error._problem["step"] = list(self._steps)[own]
                error._reword(error.detail.replace(f"steps[{own}]", f"steps[{place}]", 1))
            raise

    def _send(self, inputs: Inputs, results: Mapping[str, Array]) -> Steps[None]:
        """A node that lacks a kept operand is sent it within the request, and keeps it.

        So the second request needs nothing of whichever node it reaches.
        """
        sink = NpyReply(results.values())
        kept = {name: x for name, x in inputs.items() if isinstance(x, Kept)}
        carried = [name for name, x in kept.items() if x._misses.next_request_carries()]
        for uploads_left in range(_UPLOADS, -1, -1):
            try:
                request = self._request(inputs, carried, sink)
                if carried and not self._fits(request):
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
                missing = [x for x in kept.values() if x.id in error._problem.get("ids", ())]
            if self._fits(request := self._request(inputs, kept, sink)):
                for operand in missing:
                    operand._misses.note()
                return (yield from self._computation.fetch(request, sink.check))
            for operand in missing:
                yield from upload(self._session, operand._array)

    def _fits(self, request: Request) -> bool:
        assert self._session.limits is not None
        assert request.body is not None
        return request.body.sent <= self._session.limits.max_body_bytes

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


def _operands_of(step: Step) -> Iterable[str]:
    """Its other strings, such as a ring's name, are never the name of a value."""
    names = (x for field, x in step.items() if isinstance(x, str) and field != "name")
    return list(step.get("arrays", names))


def _with_first_failure(parts: Iterable[Steps[None]]) -> Steps[None]:
    """Of polynomials with no inverse, name the one that the library would, in whichever part."""
    failures = []
    for part in parts:
        try:
            yield from part
        except ServiceError as error:
            if "index" not in error._problem:
                raise
            failures.append(error)
    if failures:
        raise min(failures, key=lambda error: (error._problem["step"], error._problem["index"]))
