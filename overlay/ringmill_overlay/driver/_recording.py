"""Records what passes between a codec and its engine, as vectors for a test bench."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ringmill.engine import CpuEngine, EngineError, same_results
from ringmill_overlay.driver._engine import OverlayEngine
from ringmill_overlay.driver._link import Link
from ringmill_overlay.driver._packets import Cycles
from ringmill_overlay.driver._packing import Request
from ringmill_overlay.driver._parts import Part, PlainWords, Sink, Words


class Exchange(NamedTuple):
    work: str  # of which this packet is a part
    op: int
    params: int
    payload: Words
    reply: Words


class _RecordingLink:
    store = scratch = None

    def __init__(self, link: Link, work: str, exchanges: list[Exchange]) -> None:
        self._link, self._work, self._exchanges = link, work, exchanges
        self.max_words, self.packet_words = link.max_words, link.packet_words

    @property
    def last(self) -> Cycles:
        return self._link.last

    def send(
        self, op: int, params: int, parts: Sequence[Part], reply: Sink, place: object = None
    ) -> None:
        sources = [PlainWords(part) if isinstance(part, np.ndarray) else part for part in parts]
        payload = np.empty(sum(source.words for source in sources), np.uint64)
        request = Request(payload, 0, 1)
        for source in sources:
            source.append_to(request)
        reply.take(self.exchange(op, params, payload, reply.words))

    def collect(self) -> None:
        """Each reply has been taken by the time that `send` returns."""

    def finish(self) -> None:
        self._link.finish()

    def exchange(self, op: int, params: int, payload: Words, reply_words: int) -> Words:
        reply = self._link.exchange(op, params, payload, reply_words)
        self._exchanges.append(
            Exchange(self._work, int(op), int(params), payload.flatten(), reply.copy())
        )
        return reply


def record_self_test(engine: OverlayEngine, name: str) -> list[Exchange]:
    """Return the packets of one engine's known answers, which need nothing sent before them."""
    codec = engine.codecs[name]
    codec.invalidate()
    exchanges: list[Exchange] = []
    for kind, jobs in codec.known_answers():
        results = codec.run(kind, jobs, _RecordingLink(engine.link(name), str(kind), exchanges))
        if not same_results(results, CpuEngine().run(kind, jobs)):
            raise EngineError("audit", f"the {name} engine got {kind.operation} wrong")
    return exchanges
