"""What the scheduler needs of anything that computes batches."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, Protocol

from ringmill.engine._jobs import Job, Kind, Result

FaultReason = Literal["timeout", "dma_error", "bad_reply", "audit", "unavailable"]


class EngineError(Exception):
    """The engine failed, not the work, so another engine can run the same jobs.

    `reason` is "timeout", "dma_error", "bad_reply", "audit" or "unavailable".

    >>> from ringmill.engine import EngineError
    >>> EngineError("timeout", "no reply came").reason
    'timeout'
    """

    def __init__(self, reason: FaultReason, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.reason, *self.args), vars(self)


class Engine(Protocol):
    """The protocol of anything that computes batches, synchronously.

    One thread at a time calls `run` and `recover`. Any thread may use the rest at any time.
    `CpuEngine` has an example of each method.

    >>> from ringmill.engine import CpuEngine, Engine
    >>> engine: Engine = CpuEngine()
    >>> engine.name, engine.cycles
    ('cpu', 0)
    """

    @property
    def name(self) -> str:
        """The name of the engine. Ours are `cpu`, `fpga` and `sim`."""

    @property
    def cycles(self) -> int:
        """The fabric clock cycles spent on batches so far; 0 without a fabric."""

    def describe(self) -> Mapping[str, object]:
        """Return `abilities`, `build_id` and `clock_mhz`, ready for JSON."""

    def supports(self, kind: Kind) -> bool:
        """Return whether the engine can run jobs of this kind."""

    def run(self, kind: Kind, jobs: Sequence[Job]) -> list[Result]:
        """Return the results in order, or raise EngineError having changed no job."""

    def recover(self) -> None:
        """Reset the engine and test it with known answers, or raise EngineError."""

    def close(self) -> None:
        """Release whatever the engine holds."""
