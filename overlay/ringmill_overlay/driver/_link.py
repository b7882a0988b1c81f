"""What the driver and an engine's codec need of each other."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from ringmill.engine import Job, Kind, Result
from ringmill.programs import ProgramJob
from ringmill.rings import Ring
from ringmill_overlay.driver._packets import Cycles
from ringmill_overlay.driver._packing import Store
from ringmill_overlay.driver._parts import Part, Sink, Words
from ringmill_overlay.driver._transport import DmaMemory


class Workload(NamedTuple):
    """A batch to time, and how much work it is: `units` of `unit`, such as 64 of "product"."""

    label: str
    kind: Kind
    jobs: Sequence[Job]
    units: int
    unit: str


class Link(Protocol):
    """The way to one engine in the fabric. Framing, checksums and deadlines lie behind it.

    A failure raises EngineError, drops every packet in flight, and resets the engines.
    """

    @property
    def max_words(self) -> int:
        """The most words in one payload, either way."""

    @property
    def packet_words(self) -> int:
        """The size to which a batch is best cut, so that packing overlaps computing."""

    @property
    def store(self) -> Store | None:
        """Where tables and kept operands stay packed, if the mover can gather them from there."""

    @property
    def scratch(self) -> DmaMemory | None:
        """Where replies may stay, if the mover can gather them from there."""

    @property
    def last(self) -> Cycles:
        """The cycles that the last packet to be answered took."""

    def send(
        self,
        op: int,
        params: int,
        parts: Sequence[Part],
        reply: Sink,
        place: DmaMemory | None = None,
    ) -> None:
        """Pack a request and queue it. Wait only if every buffer is in flight.

        `op` has 8 bits and `params` 128. The parts have been read when this returns. Sinks are
        filled in order, during later calls. The reply goes to a `place` in the scratch memory, if
        one is given.
        """

    def collect(self) -> None:
        """Wait until the oldest reply has been taken and checked."""

    def finish(self) -> None:
        """Wait until every reply has been taken and checked."""

    def exchange(self, op: int, params: int, payload: Words, reply_words: int) -> Words:
        """Send one array in C order, finish, and return the reply's payload as a new array."""


class Codec(Protocol):
    """Turns jobs into one engine's payloads and back. It is made from the engine's abilities."""

    @property
    def operations(self) -> Mapping[str, Callable[..., object]]:
        """How it runs each operation that it has, by name. The driver gives it no other."""

    def why_unsupported(self, kind: Kind) -> str | None:
        """Return why the engine cannot run this kind of one of its operations, or None if it can.

        The service asks for every job, so this must be quick.
        """

    def describe(self) -> Mapping[str, object]:
        """Return the abilities other than the operations, ready for JSON."""

    def invalidate(self) -> None:
        """Drop any record of what the engine holds, because it has been reset."""

    def run(self, kind: Kind, jobs: Sequence[Job], link: Link) -> list[Result]:
        """Return the results in order, having finished all the packets that they took."""

    def known_answers(self) -> Sequence[tuple[Kind, Sequence[Job]]]:
        """Return small batches that reach every operation, to be compared with the CPU's."""

    def sample_work(self) -> Sequence[Workload]:
        """Return batches large enough to show the engine's speed."""

    def measure_cycles(self, link: Link, ring: Ring | None = None) -> Mapping[str, float]:
        """Return this engine's cycle figures, counted over a link that never stalls.

        An engine that takes several rings is timed in `ring`, if one is given.
        """


class ChainingCodec(Protocol):
    def run_chain(self, job: ProgramJob, link: Link) -> tuple[NDArray[Any], ...] | None:
        """Run a program of one ring with its values left in DMA memory, or else return None."""


# Takes the abilities that a slot reports, and a link over which to ask for more.
CodecFactory = Callable[[int, Link], Codec]
