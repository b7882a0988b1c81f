"""How each version of the packet format protects its words. docs/packets.md describes both."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

import numpy as np

from ringmill.engine import EngineError
from ringmill_overlay.driver._packets import CommandFields, Reply, parse_reply, request_header
from ringmill_overlay.driver._packing import Request, copy_words, open_reply
from ringmill_overlay.driver._parts import PlainWords, Sink, Source, Words
from ringmill_overlay.driver._transport import DmaMemory, Pieces

REQUEST_OVERHEAD = 12  # words beside the payload, in the format that has the most
REPLY_OVERHEAD = 7


class Format(Protocol):
    reply_overhead: int

    def write(
        self,
        buffer: int,
        command: CommandFields,
        params: int,
        sources: Sequence[Source],
        words: int,
        reply_words: int,
    ) -> Pieces:
        """Write a request whose sources have `words` in all."""

    def read(self, reply: Words, sink: Sink) -> Reply:
        """Check a reply. The sink gets its payload, if that is as long as the sink."""


class _Checksummed:
    """Format 2, whose checksums are made in the pass that copies."""

    reply_overhead = REPLY_OVERHEAD

    def __init__(self, buffers: Sequence[DmaMemory], max_pieces: int) -> None:
        self._requests = [Request(*buffer, max_pieces) for buffer in buffers]

    def write(
        self,
        buffer: int,
        command: CommandFields,
        params: int,
        sources: Sequence[Source],
        words: int,
        reply_words: int,
    ) -> Pieces:
        request = self._requests[buffer]
        request.start(request_header(2, command, params, words, reply_words))
        for source in sources:
            source.append_to(request)
        return request.finish()

    def read(self, reply: Words, sink: Sink) -> Reply:
        words = len(reply) - self.reply_overhead
        if words != sink.words:
            sink = PlainWords(np.empty(_payload_words(reply, self.reply_overhead), np.uint64))
        fields = open_reply(reply, sink.take(reply[1 : 1 + words]))
        if fields is None:
            raise EngineError("bad_reply", "the reply failed its checksum")
        return parse_reply(2, fields, words)


class _WithCrc:
    """Format 1, which ringmill 0.1 built. zlib must not read uncached memory, so it is staged."""

    reply_overhead = 4

    def __init__(self, buffers: Sequence[DmaMemory], max_pieces: int) -> None:
        self._buffers = buffers
        self._staged = np.empty_like(buffers[0].words)
        self._payload = Request(self._staged[5:], 0, 1)

    def write(
        self,
        buffer: int,
        command: CommandFields,
        params: int,
        sources: Sequence[Source],
        words: int,
        reply_words: int,
    ) -> Pieces:
        header, packet = request_header(1, command, params, words, reply_words), self._staged
        packet[:4], packet[4] = np.frombuffer(header, np.uint64), zlib.crc32(header)
        self._payload.clear()
        for source in sources:
            source.append_to(self._payload)
        packet[5 + words] = zlib.crc32(packet[5 : 5 + words].data)
        memory, length = self._buffers[buffer], words + 6
        copy_words(memory.words[:length], packet[:length])
        return np.array([[memory.address, length]], np.uint32)

    def read(self, reply: Words, sink: Sink) -> Reply:
        words, packet = _payload_words(reply, self.reply_overhead), self._staged[: len(reply)]
        copy_words(packet, reply)
        if int(packet[-1]) != zlib.crc32(packet[:-1].data):
            raise EngineError("bad_reply", "the reply failed its CRC")
        if words == sink.words:
            sink.take(packet[1:-3])
        return parse_reply(1, packet[:1].tobytes() + packet[-3:-1].tobytes(), words)


def _payload_words(reply: Words, overhead: int) -> int:
    if len(reply) < overhead:
        raise EngineError("bad_reply", f"a reply of {len(reply)} words is too short to be one")
    return len(reply) - overhead


FORMATS: Mapping[int, Callable[[Sequence[DmaMemory], int], Format]] = {1: _WithCrc, 2: _Checksummed}
