"""The shell's slots, and the Python that goes with the engine in each."""

from __future__ import annotations

from collections.abc import Callable

from ringmill_overlay import _ntt, _swifftx
from ringmill_overlay._link import Codec

SLOTS = {"loopback": 0, "swifftx": 1, "ntt": 2}

# Each takes the abilities that its slot reports.
CODECS: dict[str, Callable[[int], Codec]] = {"swifftx": _swifftx.Codec, "ntt": _ntt.Codec}

GENERATORS = {"swifftx": _swifftx.generated_sources, "ntt": _ntt.generated_sources}
