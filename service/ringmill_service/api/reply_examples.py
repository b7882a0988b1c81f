"""What the OpenAPI document shows as each route's reply. A test holds a live service to them."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

import numpy as np
import orjson

import ringmill
from ringmill.engine import OPERATION_NAMES
from ringmill.hashes import ALGORITHMS, DEFAULT_SALT
from ringmill.rings import Ring
from ringmill_service.api.kept_operands import identify
from ringmill_service.api.route import Route
from ringmill_service.node import VERSION
from ringmill_service.problems import ProblemError
from ringmill_service.settings import Limits

EXAMPLE_ID = identify(np.array([1, 2, 3, 4], np.int64))[0]

_ALGORITHM = "swifftx-256"
_CPU = {
    "name": "cpu",
    "state": "up",
    "last_error": None,
    "last_error_age_seconds": None,
    "abilities": {"operations": list(OPERATION_NAMES), "simd": "avx2"},
    "rates": {},
    "build_id": None,
    "clock_mhz": None,
}
_FIXED: dict[str, object] = {
    "/v1/program": {"results": [[12, 16, 1, 9]]},
    "/v1/program/check": {
        "outputs": [{"shape": [100, 4], "dtype": "int64"}],
        "split": {"length": 100, "most": 100, "axes": {"s": 0, "product": 0, "t": 0}},
    },
    "/v1/operands": {"id": EXAMPLE_ID},
    "/v1/operands/{id}": {"status": "dropped"},
    "/v1/rings": {"rings": [{"name": "ml-kem", "n": 256, "q": 3329, "root": 17}]},
    "/v1/limits": asdict(Limits()),
    "/v1/backends": {"version": VERSION, "backends": [_CPU]},
    "/healthz": {"status": "alive"},
    "/readyz": {"status": "ready"},
    "/metrics": 'ringmill_backend_up{backend="cpu"} 1.0',
}
# Errors that any route with such a status can give.
_PROBLEMS = {
    400: ("malformed_request", "This is not a valid HTTP/1.1 request."),
    401: ("unauthorized", "Send a key that this service knows, as Authorization: Bearer KEY."),
    404: ("unknown_algorithm", f"'md5' is not one of {', '.join(ALGORITHMS)}."),
    408: ("timeout", "The body paused for 30 s, or fell that far behind 8 KiB a second."),
    409: (
        "unknown_operand",
        f"This node does not hold the operand {EXAMPLE_ID}. Send it again, with the request.",
    ),
    413: ("too_large", "The body is longer than 67108864 bytes."),
    415: ("unsupported_media_type", "A multipart form is not supported."),
    422: ("invalid_parameter", "The query gives 'backend' twice."),
    503: ("draining", "This node is shutting down. Send new work to another."),
}


def reply_example(route: Route) -> Any:
    """Return the reply to the route's example request."""
    if route.path in _FIXED:
        return _FIXED[route.path]
    body: Any = next(iter(route.examples.values()))
    match route.path.removeprefix("/v1/"):
        case "hash/{algorithm}":
            digest, salt = ringmill.digest(body.encode()).hex(), DEFAULT_SALT.hex()
            bits = 8 * len(body)
            return {"algorithm": _ALGORITHM, "digest": digest, "salt": salt, "message_bits": bits}
        case "hash/{algorithm}/batch":
            digests = ringmill.hash_many([text.encode() for text in body["messages"]])
            return {"algorithm": _ALGORITHM, "results": [{"digest": x.hex()} for x in digests]}
        case "swifft":
            return {"results": ringmill.swifft(body.encode()).tolist()}
        case "compress":
            return {"results": [row.tobytes().hex() for row in ringmill.compress(body.encode())]}
        case name:
            fields = {k: Ring(**x) if isinstance(x, dict) else x for k, x in body.items()}
            return {"result": getattr(fields.pop("ring"), name)(**fields).tolist()}


def problem_example(status: int) -> Any:
    return orjson.loads(ProblemError(*_PROBLEMS[status]).document("5f0c1e22a9b4-1c"))
