"""Refuses bodies that are not simply the caller's bytes: their digest would be a wrong answer."""

from __future__ import annotations

from ringmill_service.api.exchange import Exchange
from ringmill_service.problems import ProblemError

_REMEDY = "Send the bytes themselves: curl -T FILE URL to hash a file, else --data-binary @FILE."


def refuse_encoded_body(exchange: Exchange) -> None:
    headers = exchange.headers
    if exchange.media_type.startswith(b"multipart/"):
        raise ProblemError(
            "unsupported_media_type", f"A multipart form is not supported. {_REMEDY}"
        )
    if headers.get(b"content-encoding", b"").lower() not in (b"", b"identity"):
        raise ProblemError(
            "unsupported_media_type", f"Content-Encoding is not supported. {_REMEDY}"
        )
    if headers.get(b"transfer-encoding", b"chunked").lower() != b"chunked":
        raise ProblemError(
            "unsupported_media_type", f"The only supported Transfer-Encoding is chunked. {_REMEDY}"
        )
    if b"content-range" in headers:
        raise ProblemError(
            "malformed_request",
            "An upload cannot be resumed. Send it whole, with no Content-Range.",
        )
