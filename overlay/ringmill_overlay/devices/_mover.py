"""Moves packets through ringmill's own mover, which docs/mover.md describes."""

from __future__ import annotations

from collections import deque
from typing import Any

from ringmill.engine import EngineError
from ringmill_overlay.devices._programming import Programmed
from ringmill_overlay.devices._pynq_transport import PynqTransport
from ringmill_overlay.devices._waiting import Waiter
from ringmill_overlay.driver import (
    BUFFERS,
    MAX_PIECES,
    REQUEST_OVERHEAD,
    SCRATCH_WORDS,
    STORE_WORDS,
    DescriptorRing,
    DmaMemory,
    Pieces,
    Shell,
    Words,
)

VERSION_REGISTER = 0x100  # it reads 0 in a design that has no mover
VERSION = 1

# Indices into pynq's array of the registers, which is several times quicker than its methods.
_CONTROL = 0x104 // 4
_STATUS = 0x108 // 4
_RING_ADDRESS = 0x10C // 4
_RING_LOG_SIZE = 0x110 // 4
_WINDOW_START = 0x114 // 4
_WINDOW_END = 0x118 // 4
_SUBMITTED = 0x11C // 4
_REPLIED = 0x120 // 4
_REPLY_WORDS = 0x124 // 4
_BUSY_CYCLES = 0x128 // 4

_STOPPED = 1
_ERRORS = {
    1: "met a bus error while reading a descriptor",
    2: "met a bus error while reading a request",
    3: "met a bus error while writing a reply",
    4: "read a stale or damaged descriptor",
    5: "was given a reply outside its window",
    6: "got a reply longer than its buffer",
    7: "stopped at an earlier reply, which was short",
    8: "was given a malformed descriptor",
}

_LOG_DESCRIPTORS = (BUFFERS * (MAX_PIECES + 1) - 1).bit_length()
_BURST_WORDS = 16


class MoverTransport(PynqTransport):
    """A `ringmill_overlay.driver.Transport` that queues packets in a ring of descriptors."""

    def __init__(
        self, programmed: Programmed, shell: Shell, waiter: Waiter, mmio: Any, max_words: int
    ) -> None:
        super().__init__(programmed, shell, waiter)
        self._registers = mmio.array
        self._seconds_per_word = 1e-6 / programmed.clock_mhz  # at the least
        self.max_words = max_words
        self._stop()

        # Every buffer starts at a burst's boundary. The window holds replies and scratch.
        size = -(-(max_words + REQUEST_OVERHEAD) // _BURST_WORDS) * _BURST_WORDS
        self._descriptors, self._store, self._window, *self._requests = self._allocate(
            2 << _LOG_DESCRIPTORS, STORE_WORDS, BUFFERS * size + SCRATCH_WORDS, *[size] * BUFFERS
        )
        self.requests = [buffer.memory for buffer in self._requests]
        self.store = self._store.memory
        words, address = self._window.memory
        *self._replies, self.scratch = (
            DmaMemory(words[i * size :], address + 8 * i * size) for i in range(BUFFERS + 1)
        )
        self._ring = DescriptorRing(self._descriptors.memory.words)
        # For each packet in flight: where its reply goes, and the words in its request.
        self._in_flight: deque[tuple[Words, int]] = deque()
        self._collected = 0  # modulo 2^16, like the register
        self._busy_cycles = 0
        self._start()

    def submit(
        self,
        buffer: int,
        pieces: Pieces,
        reply_words: int,
        store_changed: bool,
        reply_place: DmaMemory | None = None,
    ) -> None:
        memory, address = reply_place or self._replies[buffer]
        submitted, words = self._ring.append_packet(address, reply_words, pieces)
        self._requests[buffer].flush()
        if store_changed:
            self._store.flush()
        self._descriptors.flush()
        self._registers[_SUBMITTED] = submitted
        self._in_flight.append((memory[:reply_words], words))

    def collect(self) -> Words:
        reply, _ = self._in_flight.popleft()
        registers = self._registers
        if int(registers[_REPLIED]) == self._collected:
            # The next packet keeps the fabric busy for at least as long as its words take.
            slack = self._in_flight[0][1] * self._seconds_per_word if self._in_flight else 0.0
            self._waiter.until(self._has_replied, "no reply came", slack)
        self._collected = (self._collected + 1) & 0xFFFF
        self._window.invalidate()
        # The mover stops at a short reply, so only the latest can be one.
        words = int(registers[_REPLY_WORDS])
        if words != len(reply) and int(registers[_REPLIED]) == self._collected:
            return reply[:words]
        return reply

    def take_cycles(self, in_shell: int) -> int:
        earlier, self._busy_cycles = self._busy_cycles, int(self._registers[_BUSY_CYCLES])
        return (self._busy_cycles - earlier) & 0xFFFF_FFFF

    def reset(self) -> None:
        self._stop()
        self._start()

    def _stop(self) -> None:
        self._registers[_CONTROL] = 0
        self.shell.hold_in_reset(True)
        self._waiter.until(self._has_stopped, "the mover did not stop")
        self.shell.hold_in_reset(False)

    def _start(self) -> None:
        self._in_flight.clear()
        self._ring.clear()
        self._descriptors.flush()
        registers, (words, address) = self._registers, self._window.memory
        registers[_RING_ADDRESS] = self._descriptors.memory.address
        registers[_RING_LOG_SIZE] = _LOG_DESCRIPTORS
        registers[_WINDOW_START] = address
        registers[_WINDOW_END] = address + words.nbytes
        registers[_CONTROL] = 1
        self._collected = 0
        self._busy_cycles = int(registers[_BUSY_CYCLES])

    def _has_stopped(self) -> bool:
        return bool(int(self._registers[_STATUS]) & _STOPPED)

    def _has_replied(self) -> bool:
        # In this order, since a short reply is counted before its error is raised.
        error = int(self._registers[_STATUS]) >> 8
        if int(self._registers[_REPLIED]) != self._collected:
            return True
        if error:
            raise EngineError("dma_error", f"the mover {_ERRORS.get(error, f'has error {error}')}")
        return False
