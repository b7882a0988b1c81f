"""Moves packets to the fabric and their replies back, one at a time, through pynq's DMA driver.

That driver has no reset, and its `start` and `wait` loop until the hardware agrees. So each is
called only once a poll with a deadline has shown that it will return.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ringmill.engine import EngineError
from ringmill_overlay._platform import DMA
from ringmill_overlay.devices._programming import Programmed
from ringmill_overlay.devices._pynq_transport import PynqTransport, registers_of
from ringmill_overlay.devices._waiting import Waiter
from ringmill_overlay.driver import BUFFERS, REQUEST_OVERHEAD, DmaMemory, Pieces, Shell, Words

_CHANNELS = {"sending": 0x00, "receiving": 0x30}  # where each one's control register is
_STATUS = 0x04
_RUN, _RESET = 1 << 0, 1 << 2
_HALTED, _IDLE = 1 << 0, 1 << 1
_ERRORS = {1 << 4: "an internal error", 1 << 5: "a slave error", 1 << 6: "a decode error"}


class AmdDmaTransport(PynqTransport):
    """A `ringmill_overlay.driver.Transport` over AMD's AXI DMA in simple mode."""

    store = scratch = None  # simple mode cannot gather

    def __init__(
        self, programmed: Programmed, shell: Shell, waiter: Waiter, max_words: int
    ) -> None:
        super().__init__(programmed, shell, waiter)
        # Drivers are looked up once: an Overlay refuses that after another has been loaded.
        self._registers = registers_of(programmed.overlay, DMA.instance)
        self._stop()
        self._dma = getattr(programmed.overlay, DMA.instance)
        self.max_words: int = min(max_words, self._dma.buffer_max_size // 8 - REQUEST_OVERHEAD)

        buffers = self._allocate(*[self.max_words + REQUEST_OVERHEAD] * (2 * BUFFERS))
        self._requests = [buffer.allocation for buffer in buffers[:BUFFERS]]
        self._replies = [buffer.allocation for buffer in buffers[BUFFERS:]]
        self.requests = [buffer.memory for buffer in buffers[:BUFFERS]]
        self._queued: deque[tuple[int, int, int]] = deque()  # the first is under way
        self._answered: deque[Words] = deque()

    def submit(
        self,
        buffer: int,
        pieces: Pieces,
        reply_words: int,
        store_changed: bool,
        reply_place: DmaMemory | None = None,
    ) -> None:
        [(_, words)] = pieces.tolist()
        self._queued.append((buffer, words, reply_words))
        if len(self._queued) == 1:
            self._start()
        elif self._channels_match(_IDLE, _IDLE):
            self._go_on()

    def collect(self) -> Words:
        if not self._answered:
            self._waiter.until(lambda: self._channels_match(_IDLE, _IDLE), "no reply came")
            self._go_on()
        return self._answered.popleft()

    def take_cycles(self, in_shell: int) -> int:
        return in_shell  # this DMA counts none

    def reset(self) -> None:
        self._queued.clear()
        self._answered.clear()
        self._stop()
        self._dma.sendchannel.start()
        self._dma.recvchannel.start()

    def _start(self) -> None:
        buffer, words, reply_words = self._queued[0]
        with _reported():
            # The receiver goes first: an unread reply would stall the sender.
            self._dma.recvchannel.transfer(self._replies[buffer], nbytes=8 * reply_words)
            self._dma.sendchannel.transfer(self._requests[buffer], nbytes=8 * words)

    def _go_on(self) -> None:
        """Take the reply that has come, and start the next packet before it is unpacked."""
        buffer, *_ = self._queued.popleft()
        with _reported():
            self._dma.sendchannel.wait()
            self._dma.recvchannel.wait()
        words = self._dma.recvchannel.transferred // 8
        self._answered.append(self._replies[buffer].view(np.ndarray)[:words])
        if self._queued:
            self._start()

    def _stop(self) -> None:
        # The shell is held throughout. It then swallows what the DMA has left to send, and cannot
        # push stale words into the DMA, which takes a few even before it is armed.
        self.shell.hold_in_reset(True)
        self._registers.write(0, _RESET)
        self._waiter.until(lambda: not self._registers.read(0) & _RESET, "the DMA stayed in reset")
        self.shell.hold_in_reset(False)
        for control in _CHANNELS.values():
            self._registers.write(control, _RUN)
        self._waiter.until(lambda: self._channels_match(_HALTED, 0), "the DMA did not start")

    def _channels_match(self, mask: int, bits: int) -> bool:
        matched = True
        for name, control in _CHANNELS.items():
            status = self._registers.read(control + _STATUS)
            for bit, error in _ERRORS.items():
                if status & bit:
                    raise EngineError("dma_error", f"the DMA met {error} while {name}")
            matched &= status & mask == bits
        return matched


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise EngineError("dma_error", f"the DMA driver failed: {error}") from error
