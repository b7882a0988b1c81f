"""What every request passes through: keys, problem documents, headers, metrics and the log."""

from __future__ import annotations

import asyncio
import errno
import logging
import time
import traceback
from functools import cache

from prometheus_client import Counter, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ringmill.hashes import ALGORITHMS
from ringmill_service import problems
from ringmill_service.api.encoded_bodies import refuse_encoded_body
from ringmill_service.api.exchange import PLAIN_ID, ClientDisconnectedError, Exchange
from ringmill_service.api.hashing import HASH_ROUTE
from ringmill_service.api.programs import PROGRAM_ROUTES
from ringmill_service.api.replies import Reply
from ringmill_service.api.rings import RING_ROUTES
from ringmill_service.api.route import Route
from ringmill_service.metrics import REJECTIONS
from ringmill_service.node import Node
from ringmill_service.problems import ProblemError

_CLIENT_DISCONNECTED = 499  # as nginx logs it
# The router would cost a short request many times its work. Each path has its route and parameters.
_SHORTCUTS: dict[str, tuple[Route, dict[str, str]]] = {
    **{f"/v1/hash/{name}": (HASH_ROUTE, {"algorithm": name}) for name in ALGORITHMS},
    **{route.path: (route, {}) for route in (*RING_ROUTES, *PROGRAM_ROUTES)},
}

log = logging.getLogger("ringmill")


async def handle(route: Route, exchange: Exchange) -> Reply:
    exchange.route = route.path
    if route.takes:
        refuse_encoded_body(exchange)
    reply = await route.handler(exchange)
    exchange.stop_watching()
    if route.takes:
        caller = exchange.caller
        backends = ",".join(sorted(caller.backends)) or caller.pin or "cpu"
        timing = b"queue;dur=%.3f, compute;dur=%.3f, total;dur=%.3f" % (
            1e3 * caller.queue_seconds,
            1e3 * caller.compute_seconds,
            1e3 * (time.monotonic() - exchange.started),
        )
        reply.raw_headers += [(b"ringmill-backend", backends.encode()), (b"server-timing", timing)]
    return reply


class RequestMiddleware:
    """Plain ASGI middleware: Starlette's BaseHTTPMiddleware would cost more than the request."""

    def __init__(self, app: ASGIApp, node: Node) -> None:
        self._app = app
        self._node = node
        self._series = cache(self._find_series)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        node = self._node
        exchange = Exchange(node, scope, receive)
        status = 0

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"].append((b"x-request-id", exchange.request_id))
                if (echo := exchange.headers.get(b"ringmill-echo")) and PLAIN_ID.fullmatch(echo):
                    message["headers"].append((b"ringmill-echo", echo))
                if exchange.more_body or node.draining:
                    message["headers"].append((b"connection", b"close"))
            elif exchange.more_body and not message.get("more_body"):
                await send({**message, "more_body": True})
                await exchange.linger()
                message = {"type": "http.response.body"}
            await send(message)

        try:
            problem = await self._attempt(exchange, receive, send_with_headers)
            if problem is not None and not status:
                exchange.release()
                await self._refuse(exchange, problem)(scope, receive, send_with_headers)
        finally:
            exchange.release()
            self._record(exchange, status or _CLIENT_DISCONNECTED)

    async def _attempt(
        self, exchange: Exchange, receive: Receive, send: Send
    ) -> ProblemError | None:
        scope, keys = exchange.scope, self._node.keys
        try:
            if (
                keys is not None
                and scope["path"].startswith("/v1/")
                and not keys.admit(exchange.headers.get(b"authorization", b""))
            ):
                detail = "Send a key that this service knows, as Authorization: Bearer KEY."
                return ProblemError("unauthorized", detail, (b"www-authenticate", b"Bearer"))
            shortcut = _SHORTCUTS.get(scope["path"])
            if shortcut is not None and scope["method"] in shortcut[0].methods:
                route, scope["path_params"] = shortcut
                await (await handle(route, exchange))(scope, receive, send)
            else:
                # Routes take the query from the exchange. FastAPI would parse it without a limit.
                await self._app({**scope, "query_string": b"", "exchange": exchange}, receive, send)
        except asyncio.CancelledError:
            if exchange.interruption is None:
                raise
            return _problem_for(exchange.interruption, exchange)
        except Exception as error:
            return _problem_for(error, exchange)
        finally:
            exchange.stop_watching()
        return None

    def _refuse(self, exchange: Exchange, problem: ProblemError) -> Reply:
        if problem.code in REJECTIONS:
            self._node.metrics.rejected.labels(problem.code).inc()
        document = problem.document(exchange.request_id.decode())
        reply = Reply(problems.MEDIA_TYPE, [document], problem.status)
        reply.raw_headers += problem.headers
        return reply

    def _record(self, exchange: Exchange, status: int) -> None:
        seconds = time.monotonic() - exchange.started
        requests, duration = self._series(exchange.route, status)
        requests.inc()
        duration.observe(seconds)
        if self._node.settings.access_log:
            peer, _ = exchange.scope["client"] or ("-", 0)
            request_id = exchange.request_id.decode()
            log.info("%s %s %d %.1f ms %s", peer, exchange.route, status, 1e3 * seconds, request_id)

    def _find_series(self, route: str, status: int) -> tuple[Counter, Histogram]:
        metrics = self._node.metrics
        return metrics.requests.labels(route, status), metrics.request_duration.labels(route)


def _problem_for(error: Exception, exchange: Exchange) -> ProblemError | None:
    # The frames hold the body, in a cycle that only a later garbage collection would free.
    frames, error.__traceback__, error.__context__ = error.__traceback__, None, None
    if isinstance(error, ProblemError):
        return error
    if isinstance(error, ClientDisconnectedError):
        return None
    if isinstance(error, MemoryError):
        return ProblemError("overloaded", "The node is out of memory. Try again after Retry-After.")
    if isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE):
        detail = "The node is out of file descriptors. Try again after Retry-After."
        return ProblemError("overloaded", detail)
    # The error's text is left out, because it may quote a message or a coefficient.
    where = "".join(traceback.format_tb(frames)).rstrip()
    log.error("request %s met %s at\n%s", exchange.request_id.decode(), type(error).__name__, where)
    return ProblemError(
        "internal_error", "This is a bug in ringmill. The node's log has the traceback."
    )
