"""The engine that runs jobs on the processor's kernels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from ringmill import hashes, simd
from ringmill.engine._jobs import (
    OPERATION_NAMES,
    BlocksJob,
    Job,
    Kind,
    PieceJob,
    RecordsJob,
    Result,
    RingJob,
    SwifftKind,
)
from ringmill.programs import ProgramJob, evaluate
from ringmill.rings import OPERATIONS, layout_of, run_with_kept


class CpuEngine:
    """The `Engine` that computes on the processor. Any number of threads may share one.

    >>> from ringmill.engine import CpuEngine
    >>> CpuEngine().name
    'cpu'
    """

    name = "cpu"
    cycles = 0

    def describe(self) -> Mapping[str, object]:
        """Return `abilities`, `build_id` and `clock_mhz`. The last two are None.

        >>> from ringmill.engine import CpuEngine
        >>> "multiply" in CpuEngine().describe()["abilities"]["operations"]
        True
        """
        abilities = {"operations": list(OPERATION_NAMES), "simd": simd.active()}
        return {"abilities": abilities, "build_id": None, "clock_mhz": None}

    def supports(self, kind: Kind) -> bool:
        """Return True, since the processor can run every kind.

        >>> from ringmill.engine import CpuEngine, HashKind
        >>> CpuEngine().supports(HashKind(256))
        True
        """
        return True

    def run(self, kind: Kind, jobs: Sequence[Job]) -> list[Result]:
        """Return the results in order. A job of another kind raises ValueError.

        >>> from ringmill.engine import CpuEngine, PieceJob
        >>> job = PieceJob.of(b"abc")
        >>> CpuEngine().run(job.kind, [job])[0].hex()[:16]
        'b76bf4fdfcf51bcb'
        """
        for job in jobs:
            if job.kind is not kind and job.kind != kind:
                raise ValueError(f"A batch of {kind} holds a job of {job.kind}.")
        return [_compute(job) for job in jobs]

    def recover(self) -> None:
        """Do nothing, since there is nothing to reset.

        >>> from ringmill.engine import CpuEngine
        >>> CpuEngine().recover()
        """

    def close(self) -> None:
        """Do nothing, since there is nothing to release.

        >>> from ringmill.engine import CpuEngine
        >>> CpuEngine().close()
        """


def _compute(job: Job) -> Result:
    if isinstance(job, PieceJob):
        if job.closing_bits is None:
            return hashes.absorb(job.chaining, job.counter, job.salt, job.data)
        return hashes.finish(
            job.chaining, job.counter, job.salt, job.data, job.closing_bits, job.kind.digest_bits
        )
    if isinstance(job, RecordsJob):
        return hashes.hash_records(
            job.data, job.starts, job.lengths, job.salt, job.kind.digest_bits
        )
    if isinstance(job, BlocksJob):
        if isinstance(job.kind, SwifftKind):
            return hashes.swifft_uint16(job.blocks, job.kind.m, job.kind.key)
        return hashes.compress(job.blocks)
    return evaluate(job) if isinstance(job, ProgramJob) else _compute_in_ring(job)


def _compute_in_ring(job: RingJob) -> Result:
    kind = job.kind
    operation, options = OPERATIONS[kind.operation], kind.options
    kept = job.kept or (None, None)
    if any(kept) or not job.verified:
        values = np.empty(job.shape, job.dtype)
        run_with_kept(operation, layout_of(kind.ring), values, job.operands, options, kept)
        return values
    if operation.values.takes_dtype:
        options["dtype"] = job.dtype
    result: Result = getattr(kind.ring, kind.operation)(*job.operands, **options)
    return result
