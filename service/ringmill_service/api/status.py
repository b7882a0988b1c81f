"""The routes that say what this node is and how it is doing."""

from __future__ import annotations

import asyncio
from dataclasses import asdict
from functools import cache

from pydantic import BaseModel

from ringmill.rings import NAMED_RINGS, Ring
from ringmill_service.api.exchange import Exchange
from ringmill_service.api.integers import safe_integer
from ringmill_service.api.replies import JSON, Reply, json_reply
from ringmill_service.api.route import Handler, Route
from ringmill_service.api.schemas import Backends, BackendStatus, NamedRings, NoQuery, Status
from ringmill_service.api.validation import read_query
from ringmill_service.node import VERSION
from ringmill_service.problems import ProblemError
from ringmill_service.scheduling import Backend, Health
from ringmill_service.settings import Limits

_PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8"


async def rings(exchange: Exchange) -> Reply:
    read_query(exchange, NoQuery)
    return json_reply({"rings": await asyncio.to_thread(_named_rings)})


async def limits(exchange: Exchange) -> Reply:
    read_query(exchange, NoQuery)
    return json_reply(asdict(exchange.node.limits))


async def backends(exchange: Exchange) -> Reply:
    read_query(exchange, NoQuery)
    node = exchange.node
    entries = [_describe(backend) for backend in node.scheduler.router.backends]
    if (missing := node.missing_overlay) is not None:
        entries.append(_describe_health(missing))
    statuses = [BackendStatus.model_validate(entry) for entry in entries]
    return json_reply(Backends(version=VERSION, backends=statuses).model_dump())


async def health(exchange: Exchange) -> Reply:
    return json_reply({"status": "alive"})


async def readiness(exchange: Exchange) -> Reply:
    if exchange.node.draining:
        raise ProblemError("draining", "This node is shutting down. Send new work to another.")
    # A header, because a balancer's check can match one, and the body stays as other checks expect.
    up = [backend.name for backend in exchange.node.scheduler.router.backends if backend.health.up]
    reply = json_reply({"status": "ready"})
    reply.raw_headers.append((b"ringmill-ready-backends", ",".join(up).encode()))
    return reply


async def metrics(exchange: Exchange) -> Reply:
    return Reply(_PROMETHEUS_TEXT, [await asyncio.to_thread(exchange.node.metrics.render)])


@cache
def _named_rings() -> list[object]:
    entries: list[object] = []
    for name, (n, q) in NAMED_RINGS.items():
        root = Ring(n, q).root
        shown = safe_integer(root, q) if isinstance(root, int) else None
        entries.append({"name": name, "n": n, "q": safe_integer(q, q), "root": shown})
    return entries


def _describe_health(health: Health) -> dict[str, object]:
    return {
        "name": health.name,
        "state": health.state,
        "last_error": health.last_error,
        "last_error_age_seconds": health.last_error_age,
    }


def _describe(backend: Backend) -> dict[str, object]:
    return {
        **_describe_health(backend.health),
        "rates": {name: rate for name, meter in backend.meters.items() if (rate := meter.rate())},
        **backend.engine.describe(),
    }


def _route(
    path: str, handler: Handler, summary: str, schema: type[BaseModel | Limits] | None
) -> Route:
    gives = {"text/plain" if schema is None else JSON: schema}
    return Route(path, handler, "Status", summary, methods=("GET",), gives=gives)


STATUS_ROUTES = [
    _route("/v1/rings", rings, "List the named rings", NamedRings),
    _route("/v1/limits", limits, "List the limits in force", Limits),
    _route("/v1/backends", backends, "Show the version and each engine's state", Backends),
    _route("/healthz", health, "Check that the process is alive", Status),
    _route("/readyz", readiness, "Check that the node is taking work", Status),
    _route("/metrics", metrics, "Read the Prometheus metrics", None),
]
