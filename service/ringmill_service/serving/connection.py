"""uvicorn's HTTP protocol, with the limits that it lacks: on silence, heads and stalled readers."""

from __future__ import annotations

import asyncio
from http import HTTPStatus
from typing import TYPE_CHECKING

from ringmill_service import problems
from ringmill_service.api.exchange import new_request_id
from ringmill_service.problems import ProblemError

if TYPE_CHECKING:
    from uvicorn.protocols.http.h11_impl import H11Protocol as HttpProtocol
else:
    from uvicorn.protocols.http.auto import AutoHTTPProtocol as HttpProtocol

MAX_HEAD_BYTES = 64 << 10
_MAX_PIPELINED_REQUESTS = 1024
_TLS_CLOSE_SECONDS = 2.0


class Connection(HttpProtocol):
    """`timeout_keep_alive` is the limit on silence of every kind."""

    _head_bytes = 0
    _head_timer: asyncio.TimerHandle | None = None
    _write_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._expect_head()

    def connection_lost(self, exc: Exception | None) -> None:
        for timer in (self._head_timer, self._write_timer):
            if timer is not None:
                timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        previous = self.cycle
        between_requests = previous is None or previous.response_complete
        super().data_received(data)
        if self.cycle is not previous:
            self._head_bytes = 0
            if self._head_timer is not None:
                self._head_timer.cancel()
                self._head_timer = None
            if len(getattr(self, "pipeline", ())) > _MAX_PIPELINED_REQUESTS:
                self.transport.abort()  # httptools would queue them without bound
        elif between_requests:
            self._head_bytes += len(data)
            if self._head_bytes > MAX_HEAD_BYTES:
                detail = f"The request line and headers are longer than {MAX_HEAD_BYTES} bytes."
                self._refuse(ProblemError("headers_too_large", detail))
            elif self._head_timer is None:
                self._expect_head()

    def send_400_response(self, msg: str) -> None:
        self._refuse(ProblemError("malformed_request", "This is not a valid HTTP/1.1 request."))

    def shutdown(self) -> None:
        super().shutdown()
        if self.scheme == "https" and self.transport.is_closing():
            # A TLS close waits 30 s for the peer's farewell, which an idle client never sends.
            self.loop.call_later(_TLS_CLOSE_SECONDS, self.transport.abort)

    def pause_writing(self) -> None:
        super().pause_writing()
        self._expect_reader()

    def resume_writing(self) -> None:
        if self._write_timer is not None:
            self._write_timer.cancel()
        super().resume_writing()

    def _expect_head(self) -> None:
        seconds = self.timeout_keep_alive
        problem = ProblemError("timeout", f"No whole request head came within {seconds:g} s.")
        self._head_timer = self.loop.call_later(seconds, self._refuse, problem)

    def _expect_reader(self, unsent_before: int | None = None) -> None:
        unsent = self.transport.get_write_buffer_size()
        if unsent_before is not None and unsent >= unsent_before:
            self.transport.abort()
        else:
            seconds = self.timeout_keep_alive
            self._write_timer = self.loop.call_later(seconds, self._expect_reader, unsent)

    def _refuse(self, problem: ProblemError) -> None:
        if self.transport.is_closing():
            return
        if self.cycle is None or self.cycle.response_complete or not self.cycle.response_started:
            request_id = new_request_id().decode()
            document = problem.document(request_id)
            head = (
                f"HTTP/1.1 {problem.status} {HTTPStatus(problem.status).phrase}\r\n"
                f"content-type: {problems.MEDIA_TYPE}\r\ncontent-length: {len(document)}\r\n"
                f"x-request-id: {request_id}\r\nconnection: close\r\n\r\n"
            )
            self.transport.write(head.encode() + document)
        self.transport.close()
