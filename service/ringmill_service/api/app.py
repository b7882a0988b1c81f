"""The FastAPI application."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from functools import cache, partial
from typing import NoReturn

from fastapi import FastAPI, Request, Response
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from ringmill_service.api import openapi
from ringmill_service.api.batches import BATCH_ROUTE
from ringmill_service.api.blocks import BLOCK_ROUTES
from ringmill_service.api.hashing import HASH_ROUTE
from ringmill_service.api.kept_operands import OPERAND_ROUTES
from ringmill_service.api.middleware import RequestMiddleware, handle
from ringmill_service.api.page import add_page
from ringmill_service.api.programs import PROGRAM_ROUTES
from ringmill_service.api.rings import RING_ROUTES
from ringmill_service.api.route import Route
from ringmill_service.api.status import STATUS_ROUTES
from ringmill_service.node import Node
from ringmill_service.problems import ProblemError, quoted

ROUTES = [
    HASH_ROUTE,
    BATCH_ROUTE,
    *BLOCK_ROUTES,
    *RING_ROUTES,
    *PROGRAM_ROUTES,
    *OPERAND_ROUTES,
    *STATUS_ROUTES,
]


def create_app(node: Node) -> FastAPI:
    app = FastAPIOffline(
        title="ringmill",
        redoc_url=None,
        redirect_slashes=False,
        swagger_ui_parameters={"tryItOutEnabled": True, "validatorUrl": None},
        exception_handlers={HTTPException: _raise_as_problem},
    )
    for route in ROUTES:
        methods = [*route.methods, "HEAD"] if "GET" in route.methods else [*route.methods]
        app.add_api_route(route.path, _endpoint(route), methods=methods)
    add_page(app)
    node.metrics.add_routes(route.path for route in ROUTES)
    app.openapi = cache(partial(openapi.document, ROUTES, node.keys is not None))  # type: ignore[method-assign]
    app.add_middleware(RequestMiddleware, node=node)
    return app


def _endpoint(route: Route) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        exchange = request.scope.pop("exchange")
        exchange.scope["path_params"] = request.path_params
        return await handle(route, exchange)

    return endpoint


async def _raise_as_problem(request: Request, error: HTTPException) -> NoReturn:
    path = quoted(request.scope["path"])
    if error.status_code != 405:
        raise ProblemError("not_found", f"There is no route {path}; /docs lists them.")
    allowed = (error.headers or {}).get("Allow", "GET, HEAD")
    detail = f"{path} takes {allowed}, not {quoted(request.method)}."
    raise ProblemError("method_not_allowed", detail, (b"allow", allowed.encode()))
