"""Puts ringmill's codecs on the bench, so that the engines get real work."""

from collections import deque
from types import SimpleNamespace

import numpy as np
from cocotb.task import resume

from overlay.mover_bench.bus import BASE
from overlay.mover_bench.host import REQUESTS, WINDOW
from ringmill_overlay.driver import BUFFERS, DmaMemory, Shell

_BUFFER_WORDS = 4111
_STORE_WORDS = 1 << 14


class BenchTransport:
    """A `Transport`, to be called from a thread that `cocotb.task.bridge` has started."""

    max_words = 4096

    def __init__(self, host):
        self._host = host
        self._words = np.frombuffer(host.bus.memory, np.uint64)
        self.shell = Shell(SimpleNamespace(read=resume(host.read), write=resume(host.write)))
        starts = [8 * _BUFFER_WORDS * i for i in range(BUFFERS + 1)]
        self.requests = [self._memory(REQUESTS + at, _BUFFER_WORDS) for at in starts[:-1]]
        self.scratch = None
        self.store = self._memory(REQUESTS + starts[-1], _STORE_WORDS)
        self._replies = [WINDOW.start + at for at in starts[:-1]]
        self.reset()

    def submit(self, buffer, pieces, reply_words, store_changed, reply_place=None):
        self._host.describe_packet(self._replies[buffer], reply_words, pieces.tolist())
        self._in_flight.append(self._memory(self._replies[buffer], reply_words))
        resume(self._host.submit)()

    def collect(self):
        self._collected += 1
        resume(self._host.until_replied)(self._collected)
        return self._in_flight.popleft().words

    def take_cycles(self, in_shell):
        return in_shell

    def reset(self):
        self._in_flight, self._collected = deque(), 0
        resume(self._host.restart)(log_size=10)

    def close(self):
        pass

    def _memory(self, address, words):
        return DmaMemory(self._words[(address - BASE) // 8 :][:words], address)
