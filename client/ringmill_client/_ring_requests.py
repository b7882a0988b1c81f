"""A call of a ring as requests, with its batch cut to the limits."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from math import prod

import numpy as np

from ringmill_client import _arrays, _ring_calls
from ringmill_client._arrays import NPY, Array
from ringmill_client._bodies import MemoryBody
from ringmill_client._errors import InvalidRequestError, name_polynomial
from ringmill_client._fields import RingFields
from ringmill_client._npy_replies import NpyReply
from ringmill_client._ring_calls import RingCall
from ringmill_client._session import Computation, Request, Steps
from ringmill_client._splitting import Capacity, Shape, tiles, within_limits


def compute(computation: Computation, call: RingCall) -> Steps[Array]:
    result = np.empty(call.shape, call.dtype)
    fill = {"sum": _fill_sums, "inverse": _fill_inverses}.get(call.operation, _fill)
    yield from within_limits(computation.session, partial(fill, computation, call, result))
    return result


def _fill(computation: Computation, call: RingCall, result: Array, limit: Capacity) -> Steps[None]:
    for tile in tiles(call.batch, partial(_fits, call, limit)):
        yield from _fill_tile(computation, call, result, tile)


def _fill_sums(
    computation: Computation, call: RingCall, result: Array, limit: Capacity
) -> Steps[None]:
    """Too many terms for one request are summed in runs, and then those sums are."""
    (terms,), axis = _arrays_of(call), call.alignments[0].index(None)
    count = terms.shape[axis]
    if count > 2 and not _fits(call, limit, (1,) * len(call.batch)):
        room = limit.size - _arrays.NPY_HEADER_BYTES
        run, sums = max(2, room // (prod(call.item) * terms.itemsize)), []
        for start in range(0, count, run):
            some = terms[(slice(None),) * axis + (slice(start, start + run),)]
            sums.append(np.empty(call.shape, call.wire_dtype))
            yield from _fill(computation, replace(call, operands={"a": some}), sums[-1], limit)
        again = replace(call, operands={"a": np.stack(sums, axis)})
        return (yield from _fill_sums(computation, again, result, limit))
    yield from _fill(computation, call, result, limit)


def _fill_inverses(
    computation: Computation, call: RingCall, result: Array, limit: Capacity
) -> Steps[None]:
    """The batch goes in its own order, so that a refusal is for the first that has no inverse."""
    rows = {"a": _arrays_of(call)[0].reshape(-1, *call.item)}
    flat = _ring_calls.broadcast("inverse", call.ring, rows, call.dtype)
    for tile in tiles(flat.batch, partial(_fits, flat, limit)):
        try:
            yield from _fill_tile(computation, flat, result.reshape(flat.shape), tile)
        except InvalidRequestError as error:
            if index := error._problem.get("index"):
                own = np.unravel_index(tile[0].start + index[0], call.batch)
                name_polynomial(error, list(map(int, own)))
            raise


def _fill_tile(
    computation: Computation, call: RingCall, result: Array, tile: tuple[slice, ...]
) -> Steps[None]:
    sink = NpyReply([result[tile]], call.wire_dtype or call.dtype)
    body = MemoryBody(*(part for x in _parts(call, tile) for part in _arrays.npy_parts(x)))
    request = Request(f"/v1/{call.operation}", _query(call), body, NPY, NPY, sink=sink)
    yield from computation.fetch(request, sink.check)


def _arrays_of(call: RingCall) -> list[Array]:
    """A stand-in raises TypeError here: it has left its own client's `run`."""
    return list(map(np.asarray, call.operands.values()))


def _parts(call: RingCall, tile: tuple[slice, ...]) -> list[Array]:
    return [
        x[(*(slice(None) if axis is None else tile[axis] for axis in alignment), ...)]
        for x, alignment in zip(_arrays_of(call), call.alignments, strict=True)
    ]


def _fits(call: RingCall, limit: Capacity, box: Shape) -> bool:
    sent = sum(x.nbytes + _arrays.NPY_HEADER_BYTES for x in _parts(call, tuple(map(slice, box))))
    itemsize = (call.wire_dtype or call.dtype).itemsize
    received = prod(box + call.item) * itemsize + _arrays.NPY_HEADER_BYTES
    return max(sent, received) <= limit.size and prod(box) <= limit.items


def _query(call: RingCall) -> dict[str, str | int]:
    query = call.ring.query()
    for name, value in call.options.items():
        query |= value.query(f"{name}_") if isinstance(value, RingFields) else {name: value}
    if call.wire_dtype is not None:
        query["dtype"] = call.wire_dtype.name
    return query
