"""What the driver needs of anything that moves packets to the fabric and back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ringmill_overlay.driver._parts import Words
from ringmill_overlay.driver._shell import Shell

DEFAULT_MAX_WORDS = 1 << 17
BUFFERS = 3  # each way: one is packed, one computed and one unpacked
MAX_PIECES = 2000  # in one request. With a descriptor for each reply, a ring of 8,192 holds all
STORE_WORDS = 1 << 20
SCRATCH_WORDS = 1 << 19

Pieces = NDArray[np.uint32]  # a row for each: its address, and its words


class Timeouts(NamedTuple):
    """How many seconds a wait may last: with the fabric doing nothing, and in all."""

    idle: float = 0.25
    total: float = 10.0


class DmaMemory(NamedTuple):
    words: Words  # a plain array, which may be uncached
    address: int


class Transport(Protocol):
    """Moves packets in order. Every wait has a deadline, and a failure is an EngineError.

    After a failure or an interruption, the driver calls `reset` before it submits again.
    """

    @property
    def shell(self) -> Shell:
        """The registers of the shell at the other end."""

    @property
    def max_words(self) -> int:
        """The most words in one payload, either way. A buffer has REQUEST_OVERHEAD more."""

    @property
    def requests(self) -> Sequence[DmaMemory]:
        """A buffer for each packet that may be in flight. The replies have as many."""

    @property
    def store(self) -> DmaMemory | None:
        """Memory for what outlives a packet, or None if a request must be a single piece."""

    @property
    def scratch(self) -> DmaMemory | None:
        """Memory in which replies may stay for later requests to gather, or None likewise."""

    def submit(
        self,
        buffer: int,
        pieces: Pieces,
        reply_words: int,
        store_changed: bool,
        reply_place: DmaMemory | None = None,
    ) -> None:
        """Flush that buffer, and the store if it has changed, and queue a packet. Do not wait.

        The reply goes to `reply_place`, which lies in the scratch memory, if one is given.
        """

    def collect(self) -> Words:
        """Wait for the oldest reply, and return a view that lasts until its buffer is submitted.

        A reply that reports a failure may have fewer words than were allowed for.
        """

    def take_cycles(self, in_shell: int) -> int:
        """Return the cycles that the fabric has been busy since the last call, or the last reset.

        `in_shell` is what the latest reply reports, for a mover that has no count of its own.
        """

    def reset(self) -> None:
        """Empty the data mover, the shell and the engines of whatever they hold."""

    def reprogram(self) -> None:
        """Load the bitstream again, for a fault that outlasts a reset. A reset must follow."""

    def close(self) -> None: ...
