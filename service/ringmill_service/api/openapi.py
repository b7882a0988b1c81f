"""The OpenAPI document, from the routes' own schemas."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from pydantic import TypeAdapter

from ringmill.hashes import ALGORITHMS
from ringmill_service import problems
from ringmill_service.api.reply_examples import EXAMPLE_ID, problem_example, reply_example
from ringmill_service.api.route import Content, Route
from ringmill_service.api.schemas import Problem
from ringmill_service.node import VERSION

Json = dict[str, Any]

_COMPUTED_HEADERS = {
    "Ringmill-Backend": "The engines that computed the result, separated by commas.",
    "Server-Timing": "The milliseconds that the request spent queued, computing, and in total.",
    "X-Request-ID": "The request's id in the log. A caller may choose it by sending this header.",
}
_READY_HEADERS = {"Ringmill-Ready-Backends": "The engines in service, separated by commas."}
_ALGORITHM = {
    "name": "algorithm",
    "in": "path",
    "required": True,
    "description": "The number is the digest's size in bits.",
    "schema": {"type": "string", "enum": list(ALGORITHMS), "default": "swifftx-256"},
}
_ID = {
    "name": "id",
    "in": "path",
    "required": True,
    "description": "The id that PUT /v1/operands returned.",
    "schema": {"type": "string", "pattern": "^[0-9a-f]{64}$", "default": EXAMPLE_ID},
}


def document(routes: Sequence[Route], with_keys: bool) -> Json:
    schemas: Json = {}
    paths = {
        route.path: {
            method.lower(): _operation(route, method, schemas, with_keys)
            for method in route.methods
        }
        for route in routes
    }
    components = {"schemas": schemas}
    if with_keys:  # even an empty list would give /docs an Authorize button
        components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "ringmill",
            "version": VERSION,
            "description": "SWIFFT and SWIFFTX hashing, and exact arithmetic in polynomial rings. "
            "Open a route and press Execute to try its example.",
        },
        "paths": paths,
        "components": components,
    }


def _operation(route: Route, method: str, schemas: Json, with_keys: bool) -> Json:
    name = "_".join(part for part in route.path.split("/") if part.isalpha())
    versioned = route.path.startswith("/v1/")
    replies = {next(iter(route.gives)): reply_example(route)}
    success: Json = {"description": "OK", "content": _content(route.gives, replies, schemas)}
    operation: Json = {
        "operationId": name
        if method == route.methods[0] != "DELETE"
        else f"{name}_{method.lower()}",
        "tags": [route.tag],
        "summary": route.summary,
        "description": route.description,
        "parameters": [x for x in (_ALGORITHM, _ID) if f"{{{x['name']}}}" in route.path]
        + _parameters(route),
        "responses": {"200": success},
    }
    statuses = {503} if route.path == "/readyz" else {422} if versioned else set()
    if route.path == "/readyz":
        success["headers"] = _headers(_READY_HEADERS)
    if route.takes:
        operation["requestBody"] = {"content": _content(route.takes, route.examples, schemas)}
        operation["requestBody"]["required"] = any(route.takes.values())
        success["headers"] = _headers(_COMPUTED_HEADERS)
        statuses |= {400, 408, 413, 415, 503}
    if "{algorithm}" in route.path:
        statuses.add(404)
    if route.path == "/v1/program":
        statuses.add(409)
    if versioned and with_keys:
        operation["security"] = [{"key": []}]
        statuses.add(401)
    for status in sorted(statuses):
        codes = [code for code, its_status in problems.STATUS_OF.items() if its_status == status]
        example = {problems.MEDIA_TYPE: problem_example(status)}
        operation["responses"][str(status)] = {
            "description": f"{HTTPStatus(status).phrase}. The code is {' or '.join(codes)}.",
            "content": _content({problems.MEDIA_TYPE: Problem}, example, schemas),
        }
    return operation


def _headers(meanings: Mapping[str, str]) -> Json:
    return {
        header: {"description": text, "required": True, "schema": {"type": "string"}}
        for header, text in meanings.items()
    }


def _parameters(route: Route) -> list[Json]:
    parameters = []
    for name, schema in route.query.model_json_schema()["properties"].items():
        if "anyOf" in schema:  # an optional value: a query leaves it out, and has no null
            schema.update(schema.pop("anyOf")[0])
            del schema["default"]
        text = schema.pop("description")
        parameters.append({"name": name, "in": "query", "description": text, "schema": schema})
    return parameters


def _content(content: Content, examples: Mapping[str, object], schemas: Json) -> Json:
    described: Json = {}
    for media_type, model in content.items():
        if model is None:
            text = media_type.startswith("text/")
            schema: Json = {"type": "string"} if text else {"type": "string", "format": "binary"}
        else:
            own = TypeAdapter[Any](model).json_schema(ref_template="#/components/schemas/{model}")
            schemas.update(own.pop("$defs", {}), **{model.__name__: own})
            schema = {"$ref": f"#/components/schemas/{model.__name__}"}
        described[media_type] = {"schema": schema}
        if media_type in examples:
            described[media_type]["example"] = examples[media_type]
    return described
