"""Which operands the slices of a ring job have in common, and so keep the transforms of.

With a matrix and many vectors, that is the matrix. If one vector's work is itself cut by rows, it
is that vector too, for as long as those slices last.
"""

from __future__ import annotations

import asyncio
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ringmill.engine import RingJob
from ringmill.rings import OPERATIONS, KeptOperand, layout_of

_SPARE_SLICES = 2  # beside one for each thread: the one that waits, and the one being cut
_COPIED_PER_TURN = 1 << 16  # coefficients: under a millisecond, even with wide strides


def kept_bytes(job: RingJob, threads: int) -> int:
    """The most memory that sharing a job's transforms can take, or 0 if it has none to share."""
    if not KeptOperand.suits(OPERATIONS[job.kind.operation], job.operands):
        return 0
    layout, total = layout_of(job.kind.ring), 0
    axes = range(len(job.shape) - layout.polynomial_axes)
    for place, operand in enumerate(job.operands):
        axis = next((axis for axis in axes if _repeats(job, place, axis)), None)
        if axis is not None and not (job.kept and job.kept[place]):
            parts = prod(job.shape[:axis])  # which are kept one after another
            at_once = min(parts, threads + _SPARE_SLICES)
            total += at_once * KeptOperand.nbytes(layout, operand.size // parts)
    return total and total + sum(x.nbytes for x in job.operands if not _is_plain(x))


async def with_plain_operands(job: RingJob) -> RingJob:
    """The same job, with a copy of any operand that is in Fortran's order or big-endian."""
    # Transforms that are already kept are found by the addresses of their operand's rows.
    pairs = zip(job.operands, job.kept or (None, None), strict=True)
    return replace(job, operands=tuple([x if kept else await _plain(x) for x, kept in pairs]))


def _is_plain(operand: NDArray[Any]) -> bool:
    return operand.flags.c_contiguous and operand.dtype.isnative


async def _plain(operand: NDArray[Any]) -> NDArray[Any]:
    if _is_plain(operand):
        return operand
    copy, filled = np.empty(operand.size, operand.dtype.newbyteorder("=")), 0
    for run in np.nditer(
        operand, ["external_loop", "buffered"], order="C", buffersize=_COPIED_PER_TURN
    ):
        copy[filled : filled + len(run)] = run
        filled += len(run)
        await asyncio.sleep(0)
    return copy.reshape(operand.shape)


def sharing_transforms(job: RingJob) -> RingJob:
    """The same job, whose slices may take up to `kept_bytes`. Its operands must be plain."""
    return replace(job, kept=job.kept or (None, None), shares=True)


def keeping_what_repeats(job: RingJob, axis: int) -> RingJob:
    """The job, ready to be cut along this axis. Those before it have length 1."""
    if job.kept is None or not job.shares:
        return job
    kept = list(job.kept)
    for place, operand in enumerate(job.operands):
        if kept[place] is None and _repeats(job, place, axis):
            kept[place] = KeptOperand(layout_of(job.kind.ring), operand, scaled=not any(kept))
    return replace(job, kept=(kept[0], kept[1]))


def _repeats(job: RingJob, place: int, axis: int) -> bool:
    """Whether an operand is broadcast along an axis of the result."""
    if job.shape[axis] == 1:
        return False
    kind, operand = job.kind, job.operands[place]
    rule, layout = OPERATIONS[kind.operation].shape, layout_of(kind.ring)
    own = rule.operand_axes(layout, job.operands, axis - len(job.shape), kind.options)[place]
    return own is None or operand.ndim < -own or operand.shape[own] == 1
