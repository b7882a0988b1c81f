"""The packets in flight. The next is packed, and the last unpacked, while the fabric computes."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ringmill.engine import EngineError
from ringmill_overlay.driver._formats import FORMATS
from ringmill_overlay.driver._packets import SELF_TEST_BATCH, CommandFields, Cycles, Reply
from ringmill_overlay.driver._packing import Store
from ringmill_overlay.driver._parts import Part, PlainWords, Sink, Source, Words
from ringmill_overlay.driver._transport import MAX_PIECES, DmaMemory, Transport

# Larger packets leave the fabric idle for longer at a batch's two ends. Smaller ones pay more often
# for the interpreter and for waking the second thread: tests/bench/board.py weighs the two.
_PACKET_WORDS = 3 << 14


class PacketQueue:
    """After any failure it drops all that is in flight, and resets before it sends again."""

    def __init__(self, transport: Transport, on_reset: Callable[[], None]) -> None:
        self._transport = transport
        self._on_reset = on_reset
        memory = transport.store
        self.store = None if memory is None else Store(*memory)
        self._format = FORMATS[transport.shell.version()](
            transport.requests, 1 if memory is None else MAX_PIECES
        )
        self._buffers = len(transport.requests)
        self._in_flight: deque[tuple[CommandFields, Sink, int]] = deque()
        self._sent = 0
        self._needs_reset = False
        self.scratch = transport.scratch
        self.max_words = transport.max_words
        self.batch = SELF_TEST_BATCH
        self.cycles = 0
        self.last = Reply((0, 0, 0, 0), 0, 0, 0, 0, 0)
        self.closed = False

    def send(
        self,
        slot: int,
        op: int,
        params: int,
        parts: Sequence[Part],
        reply: Sink,
        place: DmaMemory | None = None,
    ) -> None:
        # tests/bench/board.py counts this path: each call here takes a board about 3 microseconds.
        if self.closed:
            self.require_open()
        try:
            sources: list[Source] = []
            words, reply_words = 0, reply.words
            for part in parts:
                source: Any = PlainWords(part) if type(part) is np.ndarray else part
                sources.append(source)
                words += source.words
            if words > self.max_words or reply_words > self.max_words:
                raise ValueError(
                    f"{words} words in and {reply_words} out pass the limit of {self.max_words}"
                )
            if self._needs_reset:
                self.reset()
            elif len(self._in_flight) == self._buffers:
                self._collect()
            self._sent += 1
            buffer = self._sent % self._buffers
            command = slot, op, self._sent % 256, self.batch
            pieces = self._format.write(buffer, command, params, sources, words, reply_words)
            changed = self.store is not None and self.store.take_changed()
            room = reply_words + self._format.reply_overhead
            self._transport.submit(buffer, pieces, room, changed, place)
            self._in_flight.append((command, reply, reply_words))
        except BaseException:
            self.abandon()
            raise

    def collect(self) -> None:
        self.finish(len(self._in_flight) - 1)

    def finish(self, leaving: int = 0) -> None:
        try:
            while len(self._in_flight) > leaving:
                self._collect()
        except BaseException:
            self.abandon()
            raise

    def abandon(self) -> None:
        self._needs_reset = True
        self._in_flight.clear()
        self._on_reset()

    def reset(self) -> None:
        if not self._needs_reset:
            self.abandon()
        self._transport.reset()
        if self.store is not None:
            self.store.clear()
        self._needs_reset = False

    def require_open(self) -> None:
        if self.closed:
            raise EngineError("unavailable", "the overlay has been closed")

    def _collect(self) -> None:
        command, sink, words = self._in_flight.popleft()
        reply = self._format.read(self._transport.collect(), sink)
        reply.require_answer_to(command, words)
        self.last = reply
        cycles = self._transport.take_cycles(reply.total_cycles)
        if command[-1] != SELF_TEST_BATCH:
            self.cycles += cycles


class SlotLink:
    """A `Link` to the engine in one slot."""

    def __init__(self, queue: PacketQueue, slot: int) -> None:
        self._queue, self._slot = queue, slot
        self.max_words = queue.max_words
        self.store, self.scratch = queue.store, queue.scratch
        self.collect, self.finish = queue.collect, queue.finish

    @property
    def packet_words(self) -> int:
        return min(_PACKET_WORDS, self.max_words)

    @property
    def last(self) -> Cycles:
        return self._queue.last.cycles

    def send(
        self,
        op: int,
        params: int,
        parts: Sequence[Part],
        reply: Sink,
        place: DmaMemory | None = None,
    ) -> None:
        self._queue.send(self._slot, op, params, parts, reply, place)

    def exchange(self, op: int, params: int, payload: Words, reply_words: int) -> Words:
        if payload.dtype != np.uint64:
            raise TypeError(f"a payload is uint64, not {payload.dtype}")
        reply = np.empty(reply_words, np.uint64)
        self.send(int(op), int(params), [np.ascontiguousarray(payload)], PlainWords(reply))
        self.finish()
        return reply
