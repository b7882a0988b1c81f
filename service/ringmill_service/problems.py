"""Every way in which a request can fail, as an RFC 9457 problem document."""

from __future__ import annotations

from collections.abc import Sized
from http import HTTPStatus

import orjson

MEDIA_TYPE = "application/problem+json"

# Programs match on these codes, so none may change.
STATUS_OF = {
    "malformed_request": 400,
    "malformed_body": 400,
    "unauthorized": 401,
    "not_found": 404,
    "unknown_algorithm": 404,
    "method_not_allowed": 405,
    "timeout": 408,
    "unknown_operand": 409,
    "too_large": 413,
    "unsupported_media_type": 415,
    "invalid_parameter": 422,
    "invalid_field": 422,
    "invalid_length": 422,
    "invalid_ring": 422,
    "invalid_operand": 422,
    "unsupported_by_backend": 422,
    "headers_too_large": 431,
    "internal_error": 500,
    "overloaded": 503,
    "backend_unavailable": 503,
    "draining": 503,
}


class ProblemError(Exception):
    """A refusal. The detail is for the caller and may quote their input, so it is never logged."""

    def __init__(self, code: str, detail: str, *headers: tuple[bytes, bytes]) -> None:
        super().__init__(code)
        self.code = code
        self.detail = detail
        self.status = STATUS_OF[code]
        self.members: dict[str, object] = {}  # what the document says beside its usual fields
        self.headers = [*headers, (b"retry-after", b"1")] if self.status == 503 else [*headers]

    def document(self, request_id: str) -> bytes:
        return orjson.dumps(
            {
                "type": "about:blank",
                "title": HTTPStatus(self.status).phrase,
                "status": self.status,
                "code": self.code,
                "detail": self.detail,
                "request_id": request_id,
                **self.members,
            }
        )


def audit_failure() -> ProblemError:
    return ProblemError(
        "backend_unavailable",
        "The overlay failed an audit after it had done part of this request. Send it again.",
    )


def quoted(value: object) -> str:
    """A caller's value, escaped and short enough for a message."""
    if not isinstance(value, str) and isinstance(value, Sized):
        return "an object" if isinstance(value, dict) else "a list"
    if isinstance(value, bool) or value is None:
        return orjson.dumps(value).decode()
    if isinstance(value, str) and len(value) > 40:
        return f"{value[:40]!r}..."
    return repr(value)
