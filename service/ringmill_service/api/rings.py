"""A route for each operation in the table, in JSON and in .npy."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ringmill.engine import RingJob
from ringmill.rings import OPERATIONS, Operation, Ring, layout_of
from ringmill_service.api import npy
from ringmill_service.api.exchange import Exchange
from ringmill_service.api.integers import write_coefficients
from ringmill_service.api.operands import outline, read_exponents, read_operand
from ringmill_service.api.replies import JSON, NPY, Reply, raw_bytes
from ringmill_service.api.ring_calls import options_of, refused_as, ring_of, verify
from ringmill_service.api.ring_schemas import body_schema, example_body, query_schema, ring_in_query
from ringmill_service.api.rounded_numbers import rounding_hint
from ringmill_service.api.route import Route
from ringmill_service.api.schemas import NpyQuery, PinQuery, RingBody, RingResult
from ringmill_service.api.validation import read_json, read_query
from ringmill_service.problems import ProblemError
from ringmill_service.scheduling import likely_workspace_bytes


@dataclass(frozen=True)
class _Endpoint:
    operation: Operation
    body: type[RingBody]
    query: type[NpyQuery]

    def job(self, ring: Ring, operands: Sequence[Any], options: dict[str, Any]) -> RingJob:
        with refused_as("invalid_operand"):
            job = RingJob.of(self.operation.name, ring, *operands, **options)
        return job if self.operation.verify is None else replace(job, verified=False)

    def job_of_lists(self, ring: Ring, body: RingBody, options: dict[str, Any]) -> RingJob:
        rule = self.operation.shape
        operands: list[Any] = []
        for place, name in enumerate(self.operation.operands):
            operand = getattr(body, name), name, ring, rule.takes_products
            if rule.holds_polynomials(place):
                array = read_operand(*operand)
                operands.append(outline(*operand) if array is None else array)
            else:
                operands.append(read_exponents(getattr(body, name), name, 2 * ring.n))
        job = self.job(ring, operands, options)
        if any(isinstance(operand, list) for operand in operands):
            raise RuntimeError("the ring took an outline, which does not hold the caller's values")
        return job


async def _answer(endpoint: _Endpoint, exchange: Exchange) -> Reply:
    if exchange.media_type == NPY.encode():
        return await _answer_npy(endpoint, exchange)
    advice = f" With JSON the other fields go in the body; {NPY} takes them in the query."
    read_query(exchange, PinQuery, advice)
    body, size = await read_json(exchange, endpoint.body, NPY, endpoint.operation.operands)
    ring = None
    try:
        ring = await ring_of(exchange, body.ring)
        options = await options_of(exchange, endpoint.operation, ring, dict(body))
        job = await exchange.run_off_loop(size, partial(endpoint.job_of_lists, ring, body, options))
    except ProblemError as problem:
        # One number may be meant, so a q or root that looks rounded is only named in a refusal.
        if ring is None or (ring.root is None and endpoint.operation.needs_transform):
            fields = body.ring
            problem.detail += rounding_hint("q", fields.q) or rounding_hint("root", fields.root)
        raise
    q, values = endpoint.operation.values.bound(layout_of(ring), job.kind.options), prod(job.shape)
    brackets = 3 * sum(prod(job.shape[:axis]) for axis in range(len(job.shape)))
    reply_size = values * (len(str(q)) + 3 + endpoint.operation.values.signed) + brackets
    await exchange.claim_reply(reply_size)
    await exchange.claim(2 * values * job.dtype.itemsize)
    parts = await _compute(exchange, job)
    return await exchange.run_off_loop(reply_size, lambda: _json_reply(job, parts, q))


async def _answer_npy(endpoint: _Endpoint, exchange: Exchange) -> Reply:
    operation, query = endpoint.operation, read_query(exchange, endpoint.query)
    # So that the bodies of requests that must wait for their workspaces do not pile up meanwhile.
    workspace = likely_workspace_bytes(operation.name, query.n, query.wrap)
    body = await exchange.binary_body(lambda length: length + workspace)
    given = dict(query)
    in_query = [given[name] for name in operation.operands if given.get(name) is not None]
    operands = npy.read_arrays(body, operation.operands[: len(operation.operands) - len(in_query)])
    ring = await ring_of(exchange, ring_in_query(query))
    given |= {
        each.name: ring_in_query(query, each.name) for each in operation.options if each.is_ring
    }
    options = await options_of(exchange, operation, ring, given)
    job = endpoint.job(ring, [*operands, *in_query], options)
    await exchange.claim_reply(prod(job.shape) * job.dtype.itemsize)
    parts = await _compute(exchange, job)
    return Reply(NPY, [npy.header_for(job.shape, job.dtype), *raw_bytes(parts)])


async def _compute(exchange: Exchange, job: RingJob) -> list[NDArray[Any]]:
    exchange.check_items(job.items, "polynomials")
    parts = await exchange.node.workspaces.compute(job, exchange.caller)
    if not job.verified:
        await exchange.run_off_loop(prod(job.shape), partial(verify, job, parts))
    return parts


def _json_reply(job: RingJob, parts: list[NDArray[Any]], q: int) -> Reply:
    values = [part.ravel() for part in parts] or [np.empty(0, job.dtype)]
    result = np.concatenate(values).reshape(job.shape)
    return Reply(JSON, [b'{"result":', *write_coefficients(result, q), b"}"])


def _described(operation: Operation) -> str:
    """The method's docstring says what it returns. Under `python -OO` there is none."""
    first_line = (getattr(Ring, operation.name).__doc__ or "").partition("\n")[0]
    return f"{first_line} {operation.values.description}".lstrip()


def _route(operation: Operation) -> Route:
    endpoint = _Endpoint(operation, body_schema(operation), query_schema(operation))
    return Route(
        f"/v1/{operation.name}",
        partial(_answer, endpoint),
        "Rings",
        operation.summary,
        f"{_described(operation)} For a large batch, use `Content-Type: {NPY}`. The body "
        f"then holds {' and '.join(operation.operands)}, in the form that `numpy.save` writes. "
        "The other fields go in the query, and the reply is one array.",
        query=endpoint.query,
        takes={JSON: endpoint.body, NPY: None},
        gives={JSON: RingResult, NPY: None},
        examples={JSON: example_body(operation)},
    )


RING_ROUTES = [_route(operation) for operation in OPERATIONS.values()]
