"""Requests to a fixed-ring engine. docs/fixed-ring-engines.md gives their layout."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from ringmill.engine import EngineError
from ringmill_overlay.driver import Link
from ringmill_overlay.engines._limbs import Indices
from ringmill_overlay.engines.fixed._parameters import Parameters

_MAX_COUNT = (1 << 20) - 1  # the width of that field
_FEWEST_JOBS = 8  # to a packet, or a pipeline would spend most of it filling and draining


def capacity(engine: Parameters, link: Link, operands: int) -> int:
    """Return how many jobs of this many operands to put in one packet."""
    bits = operands * engine.limb.n * engine.field_bits
    if bits > 64 * link.max_words:
        raise EngineError(
            "unavailable",
            f"Packets of {link.max_words} words are too small for n = {engine.limb.n}.",
        )
    best = max(64 * link.packet_words // bits, _FEWEST_JOBS)
    return min(best, 64 * link.max_words // bits, _MAX_COUNT)


@lru_cache(maxsize=8)
def coefficient_order(engine: Parameters) -> Indices | None:
    """Return the index of each coefficient in a payload, or None if they are in order."""
    if engine.architecture.lanes != 2:
        return None
    return np.arange(engine.limb.n).reshape(2, -1).T.ravel()  # a stream takes each half
