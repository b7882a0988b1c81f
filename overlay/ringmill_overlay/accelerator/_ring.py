"""A ring whose operations run in the fabric."""

from __future__ import annotations

from typing import Any, cast

from numpy.typing import DTypeLike, NDArray

from ringmill.engine import RingJob, RingKind
from ringmill.rings import (
    NO_OPTIONS,
    OPERATIONS,
    Options,
    Ring,
    RingMethods,
    check_shape,
    delivered,
    dtype_wanted,
    thread_count,
)
from ringmill_overlay.accelerator._recording import recording_for
from ringmill_overlay.accelerator._shared_engine import SharedEngine


class AcceleratorRing(RingMethods):
    """The operations of `ringmill.Ring`. One that the design lacks raises ValueError."""

    def __init__(self, engine: SharedEngine, ring: Ring) -> None:
        self._engine = engine
        self._ring = ring

    @property
    def n(self) -> int:
        return self._ring.n

    @property
    def q(self) -> int | tuple[int, ...]:
        return self._ring.q

    @property
    def wrap(self) -> str:
        return self._ring.wrap

    @property
    def root(self) -> int | tuple[int, ...] | None:
        return self._ring.root

    @property
    def order(self) -> str:
        return self._ring.order

    @property
    def moduli(self) -> tuple[int, ...]:
        return self._ring.moduli

    @property
    def modulus(self) -> int:
        return self._ring.modulus

    def __repr__(self) -> str:
        return f"<AcceleratorRing n={self.n} q={self.q} {self._engine}>"

    def _apply(
        self,
        name: str,
        operands: tuple[Any, ...],
        out: NDArray[Any] | None,
        dtype: DTypeLike | None,
        workers: int | None,
        options: Options = NO_OPTIONS,
    ) -> NDArray[Any]:
        thread_count(workers)  # only checked: there is one fabric
        if isinstance(to := options.get("to"), AcceleratorRing):
            options = {**options, "to": to._ring}
        if recording := recording_for(self._engine):
            if out is not None:
                raise TypeError("out cannot be given within run, where no array has values yet.")
            kind = RingKind(name, self._ring, **options)
            return cast("NDArray[Any]", recording.call(kind, operands, dtype))
        wanted = dtype_wanted(dtype, out) if OPERATIONS[name].values.takes_dtype else None
        job = RingJob.of(name, self._ring, *operands, dtype=wanted, **options)
        check_shape(out, job.shape)
        return delivered(cast("NDArray[Any]", self._engine.run(job)), out)
