"""Measures a job, once, and cuts a big one into slices that are measured as they are cut.

Work is counted in units of about a nanosecond on one AVX2 core. Only the proportions matter:
each engine's seconds per unit are measured, in costs.py.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from ringmill.engine import BlocksJob, Job, PieceJob, RecordsJob, RingJob, RingKind, SwifftKind
from ringmill.hashes import BLOCK_SIZE
from ringmill.rings import (
    OPERATIONS,
    Ring,
    layout_of,
    limb_ring,
    nanoseconds_with_kept,
    operand_rows,
    sum_of_parts,
    unchecked_ring,
)
from ringmill_service.scheduling.sharing import keeping_what_repeats

CALL_WORK = 2_000  # from Python into a kernel and back
TINY_WORK = 25_000  # about what it costs to wake a thread, and far less than a DMA transfer
MAX_SLICE_WORK = 1 << 22
_BLOCK_WORK = 300  # one compression
_RECORD_WORK = 2 * _BLOCK_WORK  # a message's closing block and its final transform
_FEWEST_COLUMNS = 256

Cap = Callable[[], int]


@dataclass(slots=True)
class Work:
    """A job, with all that the scheduler needs to know of its size."""

    job: Job
    units: int
    profile: Hashable  # one of a few; its jobs take an engine about the same time per unit
    items: int  # of the parts of one polynomial, only the first counts
    message_bytes: int = 0
    table_units: int = 0  # what the CPU must spend on tables before it can start
    sized_for: str | None = None  # the engine whose speed decided the size
    continues: bool = False  # its result is merged with that of the slice before it
    columns: tuple[slice, int] | None = None  # if it has only these of so many coefficients
    steps: Mapping[str, int] | None = None  # of a program: the items of each operation

    @property
    def tiny(self) -> bool:
        """Whether it is cheaper done on the event loop than handed to a thread or a DMA."""
        return self.units <= TINY_WORK and not self.table_units


def measure(job: PieceJob | RecordsJob | BlocksJob | RingJob) -> Work:
    if isinstance(job, PieceJob):
        size = len(job.data)
        return Work(job, size // BLOCK_SIZE * _BLOCK_WORK + _RECORD_WORK, "piece", job.items, size)
    if isinstance(job, RecordsJob):
        size = int(job.lengths.sum())
        units = size // BLOCK_SIZE * _BLOCK_WORK + job.items * _RECORD_WORK
        return Work(job, units, "records", job.items, size)
    if isinstance(job, BlocksJob):
        each = 40 + 4 * job.kind.m if isinstance(job.kind, SwifftKind) else _BLOCK_WORK
        return Work(job, job.items * each, job.kind.operation, job.items, job.blocks.size)
    operation, layout = OPERATIONS[job.kind.operation], layout_of(job.kind.ring)
    options, items = job.kind.options, job.items
    choices = (value for value in options.values() if isinstance(value, bool | str))
    profile = (operation.name, *ring_class(job.kind.ring), *choices, job.kept is None)
    table_units = operation.table_nanoseconds(layout, job.operands, options)
    return Work(job, _ring_units(job, items), profile, items, table_units=table_units)


def ring_class(ring: Ring) -> tuple[int, int, bool]:
    """Rings of one class take an engine about the same time for each unit of work."""
    lane_width = min(max(ring.moduli).bit_length() // 16, 2)  # 16, 32 or 64 bits
    return ring.n.bit_length(), lane_width, ring.root is not None


def _ring_units(job: RingJob, items: int) -> int:
    operation, layout = OPERATIONS[job.kind.operation], layout_of(job.kind.ring)
    if job.kept is None:
        return items * operation.nanoseconds(layout, job.operands, job.kind.options)
    return nanoseconds_with_kept(operation, layout, items, job.operands, job.kind.options, job.kept)


class Workspace(NamedTuple):
    """Upper bounds on the bytes that the CPU needs for a job, beside its operands and result."""

    shared: int
    per_thread: int
    max_threads: int  # that its slices could keep busy


def workspace_of(job: RingJob) -> Workspace:
    operation, layout = OPERATIONS[job.kind.operation], layout_of(job.kind.ring)
    cost, items, limbs = operation.cost, job.items, len(layout.moduli)
    terms = operation.shape.terms(layout, job.operands, job.kind.options)
    units = items * operation.nanoseconds(layout, job.operands, job.kind.options)
    if not units:
        return Workspace(0, 0, 1)
    products = items * max(terms, 1)
    per_thread = cost.scratch_bytes(layout, items, terms, MAX_SLICE_WORK)
    if terms > 1:
        per_thread += 2 * job.dtype.itemsize * layout.product_length  # partial sums
    for operand in job.operands:
        if not (operand.flags.c_contiguous and operand.dtype.isnative):  # the kernels copy it
            rows = limbs * (products * MAX_SLICE_WORK // units + 1)
            per_thread += min(operand.nbytes, rows * operand.shape[-1] * operand.itemsize)
    # One plan is held for the whole job, and each thread may be using another limb's.
    tables = cost.table_bytes(layout)
    return Workspace(tables, per_thread + (tables if limbs > 1 else 0), products * limbs)


@lru_cache(maxsize=256)
def likely_workspace_bytes(operation: str, n: int | None, wrap: str | None) -> int:
    """What one thread may need, before the ring is known: that of the costliest modulus."""
    try:
        layout = layout_of(Ring(n or 1, 1 << 64, wrap or "negacyclic"))
    except ValueError:
        return 0
    cost = OPERATIONS[operation].cost
    return cost.table_bytes(layout) + cost.scratch_bytes(layout, 1, 1, MAX_SLICE_WORK)


def piece_bytes(units: int) -> int:
    """Where to cut a long message, so that a piece is whole blocks and at most this much work."""
    return units // _BLOCK_WORK * BLOCK_SIZE


def even_slice_work(units: int, cap: int, threads: int) -> int:
    """A cap, lowered by up to a half, that leaves no thread idle while another ends the job."""
    if threads == 1 or units <= cap:
        return cap
    slices = -(-units // (cap * threads)) * threads
    return max(cap // 2, -(-units // slices))


def slices_of(work: Work, cap: Cap, on_cpu: bool = True) -> Generator[Work, None, None]:
    """Cut a batch into views of its buffers. Their results, end to end, are the job's result.

    The exception is a slice that `continues`. `cap()` is asked before every cut, because the
    right size is learnt while slices run. One message may still exceed it, and so may one product
    modulo one prime. Tables count only if the slices may run `on_cpu`.
    """
    job = work.job
    if isinstance(job, RecordsJob):
        yield from map(measure, _record_slices(job, cap))
    elif isinstance(job, BlocksJob):
        for rows in _ranges(job.items, work.units, cap):
            yield measure(replace(job, blocks=job.blocks[rows]))
    elif isinstance(job, RingJob):
        for piece in _ring_slices(job, 0, cap, on_cpu):
            piece.profile = work.profile  # some of its limbs may be narrower than the widest
            yield piece
    else:
        yield work


def merged(piece: Work, result: NDArray[Any], earlier: NDArray[Any] | None) -> NDArray[Any]:
    """Return a slice's result, with what any other slices of the same polynomial have given."""
    if piece.columns is None:
        job = cast("RingJob", piece.job)
        return result if earlier is None else sum_of_parts(job.kind.ring, earlier, result)
    columns, length = piece.columns
    whole = np.empty((*result.shape[:-1], length), result.dtype) if earlier is None else earlier
    whole[..., columns] = result
    return whole


def _ranges(count: int, units: int, cap: Cap) -> Iterator[slice]:
    start = 0
    while start < count:
        stop = min(count, start + max(1, cap() * count // units))
        yield slice(start, stop)
        start = stop


def _record_slices(job: RecordsJob, cap: Cap) -> Iterator[RecordsJob]:
    start = 0
    while start < job.items:
        units = cap()
        lengths = job.lengths[start : start + units // _RECORD_WORK + 1]
        totals = np.cumsum(lengths * (_BLOCK_WORK / BLOCK_SIZE) + _RECORD_WORK)
        stop = start + max(1, int(np.searchsorted(totals, units)))
        yield replace(job, starts=job.starts[start:stop], lengths=job.lengths[start:stop])
        start = stop


def _ring_slices(job: RingJob, axis: int, cap: Cap, on_cpu: bool) -> Iterator[Work]:
    """Cut along the result's axes from `axis` on; those before it have length 1."""
    operation, layout = OPERATIONS[job.kind.operation], layout_of(job.kind.ring)
    rule, options = operation.shape, job.kind.options
    if axis == len(job.shape) - rule.item_axes(layout, options):
        yield from (
            _column_slices(job, cap) if rule.mixes_limbs else _limb_slices(job, cap, on_cpu)
        )
        return

    def cap_after_tables() -> int:
        """Without its tables, an RNS ring goes one polynomial at a time, to be cut by limb."""
        by_limb = on_cpu and len(layout.moduli) > 1
        return cap() - (operation.cost.table_nanoseconds(layout) if by_limb else 0)

    operand_axes = rule.operand_axes(layout, job.operands, axis - len(job.shape), options)
    job = keeping_what_repeats(job, axis)
    first_row = _along(job, axis, operand_axes, slice(0, 1))

    def rows_in_cap() -> int:
        """A row costs less once the transforms that it shares have been made."""
        return cap_after_tables() // _ring_units(first_row, first_row.items)

    count = job.shape[axis]
    for rows in _ranges(count, count, rows_in_cap):
        part = _along(job, axis, operand_axes, rows)
        if part.shape[axis] > 1:
            yield measure(part)
        else:
            yield from _ring_slices(part, axis + 1, cap, on_cpu)


def _column_slices(job: RingJob, cap: Cap) -> Iterator[Work]:
    """Cut the work for one polynomial by coefficient. Each width has tables, so few are used."""
    whole, kind, length, start = measure(job), job.kind, job.shape[-1], 0
    if whole.units <= cap() or length <= _FEWEST_COLUMNS:
        yield whole
        return
    while start < length:
        fitting = max(cap() * length // whole.units, _FEWEST_COLUMNS)
        columns = slice(start, min(start + (1 << fitting.bit_length() - 1), length))
        width, options = columns.stop - start, kind.options
        if "to" in options:
            options["to"] = unchecked_ring(width, options["to"].q)
        narrow = RingKind(kind.operation, unchecked_ring(width, kind.ring.q), **options)
        piece = measure(replace(_along(job, len(job.shape) - 1, [-1], columns), kind=narrow))
        piece.continues, piece.items, piece.columns = start > 0, int(not start), (columns, length)
        yield piece
        start = columns.stop


def _limb_slices(job: RingJob, cap: Cap, on_cpu: bool) -> Iterator[Work]:
    """Cut the work for one polynomial of the result by limb, and then by term."""
    whole, kind = measure(job), job.kind
    limbs, units = len(kind.ring.moduli), whole.units + on_cpu * whole.table_units
    if limbs == 1 or units <= cap():
        yield from _term_slices(job, whole, cap)
        return
    rule = OPERATIONS[kind.operation].shape
    axes = rule.operand_axes(layout_of(kind.ring), job.operands, -2, kind.options)
    for some in _ranges(limbs, units, cap):
        part = replace(
            _along(job, len(job.shape) - 2, axes, some),
            kind=RingKind(kind.operation, limb_ring(kind.ring, some), **kind.options),
        )
        work = measure(part)
        work.items = int(not some.start)
        yield from _term_slices(part, work, cap) if some.stop - some.start == 1 else [work]


def _term_slices(job: RingJob, work: Work, cap: Cap) -> Iterator[Work]:
    rule, layout = OPERATIONS[job.kind.operation].shape, layout_of(job.kind.ring)
    terms = rule.terms(layout, job.operands, job.kind.options)
    if terms <= 1 or work.units <= cap():
        yield work
        return
    axes = rule.summed_axes(layout, job.operands, job.kind.options)
    for some in _ranges(terms, work.units, cap):
        piece = measure(_along(job, None, axes, some))
        piece.continues = some.start > 0
        piece.items = 0 if piece.continues else work.items
        yield piece


def _along(
    job: RingJob, axis: int | None, operand_axes: Sequence[int | None], rows: slice
) -> RingJob:
    """The job for some rows of one axis. The summed axis is not one of the result's."""
    shape = job.shape
    if axis is not None:
        shape = (*shape[:axis], rows.stop - rows.start, *shape[axis + 1 :])
    operands = zip(job.operands, operand_axes, strict=True)
    return replace(job, operands=tuple(operand_rows(*each, rows) for each in operands), shape=shape)
