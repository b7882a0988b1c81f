"""The check that what an engine returned has the form of its jobs' results."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ringmill.engine import BlocksJob, EngineError, Job, PieceJob, RecordsJob, Result, SwifftKind
from ringmill.programs import ProgramJob

_STATE_BYTES = 65  # a chaining value, or the output of one compression
_SWIFFT_RESIDUES = 64


def check_forms(jobs: Sequence[Job], results: Sequence[Result]) -> None:
    """Raise EngineError unless each result has its job's type and shape."""
    for place, (job, result) in enumerate(zip(jobs, results, strict=True)):
        found, expected = _form_of(result), _expected_form(job)
        if found != expected:
            raise EngineError("bad_reply", f"result {place} is {found}, but must be {expected}")


def _form_of(result: object) -> object:
    if isinstance(result, np.ndarray):
        return result.dtype.newbyteorder("="), result.shape
    if isinstance(result, tuple):
        return list(map(_form_of, result))
    return (bytes, len(result)) if isinstance(result, bytes) else type(result)


def _expected_form(job: Job) -> object:
    if isinstance(job, PieceJob):
        return bytes, _STATE_BYTES if job.closing_bits is None else job.kind.digest_bits // 8
    if isinstance(job, ProgramJob):
        return [job.shaped.forms[value][::-1] for value in job.kind.outputs]
    if isinstance(job, RecordsJob):
        return np.dtype(np.uint8), (job.items, job.kind.digest_bits // 8)
    if not isinstance(job, BlocksJob):
        return job.dtype, job.shape
    if isinstance(job.kind, SwifftKind):
        return np.dtype(np.uint16), (job.items, _SWIFFT_RESIDUES)
    return np.dtype(np.uint8), (job.items, _STATE_BYTES)
