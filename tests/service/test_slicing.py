"""Slices, end to end, give the whole job's result."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from ring_calls import refusal, ring_calls
from ringmill import Ring, find_primes
from ringmill.engine import CpuEngine, HashKind, RecordsJob, RingJob
from ringmill.hashes._constants import DEFAULT_SALT
from ringmill.rings import OPERATIONS, layout_of
from ringmill_service.scheduling.work import even_slice_work, measure, merged, slices_of


def assert_slices_make_the_whole(job, cap):
    slices, parts = list(slices_of(measure(job), lambda: cap)), []
    for piece in slices:
        (part,) = CpuEngine().run(piece.job.kind, [piece.job])
        parts.append(merged(piece, part, parts.pop() if piece.continues else None))
    (whole,) = CpuEngine().run(job.kind, [job])
    assert {part.dtype for part in parts} == {whole.dtype}
    np.testing.assert_array_equal(np.concatenate([part.ravel() for part in parts]), whole.ravel())
    assert sum(piece.items for piece in slices) == job.items
    # Rounding, and the one inverse transform of each partial sum, may add to a slice.
    assert all(piece.units <= 1.5 * cap or is_indivisible(piece.job) for piece in slices)
    return slices


def is_indivisible(job):
    if not isinstance(job, RingJob):
        return job.items == 1
    ring, rule = job.kind.ring, OPERATIONS[job.kind.operation].shape
    if rule.mixes_limbs:
        return job.items == 1 and ring.n <= 256
    terms = rule.terms(layout_of(ring), job.operands, job.kind.options)
    return job.items == len(ring.moduli) == 1 and terms <= 1


@pytest.mark.parametrize("operation", OPERATIONS)
@given(data=st.data(), q=st.sampled_from([17, (17,), (17, 97, 65537)]), cap=st.integers(1, 3000))
def test_ring_slices(operation, data, q, cap):
    ring = Ring(4, q, order="natural")
    operands, options = data.draw(ring_calls(operation, ring))
    assume(not refusal(operation, ring, options))
    assert_slices_make_the_whole(RingJob.of(operation, ring, *operands, **options), cap)


@pytest.mark.parametrize("wrap", ["negacyclic", "cyclic", "none"])
@pytest.mark.parametrize(
    ("q", "dtype"),
    [
        (2, "int8"),
        (127, "int8"),
        (256, "uint8"),
        (65521, "uint16"),
        (2**31, "int32"),
        (2**32 - 5, "uint32"),
        (2**63, "int64"),
        (2**64 - 59, "uint64"),
        (2**64 - 2**32 + 1, "uint64"),
        (2**64, "uint64"),
        ((97, 2**64 - 2**32 + 1), "uint64"),
    ],
)
def test_partial_sums_are_exact_where_they_fill_their_dtype(wrap, q, dtype):
    draw, limbs = np.random.default_rng(1), np.shape(q)
    matrix, vector = (draw.integers(0, 2**64, (*k, 9, *limbs, 8), np.uint64) for k in ((2,), ()))
    job = RingJob.of("matvec", Ring(8, q, wrap), matrix, vector, dtype=dtype)
    assert len(assert_slices_make_the_whole(job, 1)) == 2 * 9 * np.size(q)


@pytest.mark.parametrize("wrap", ["negacyclic", "none"])
@pytest.mark.parametrize("operation", ["convert", "switch", "decompose"])
def test_one_polynomial_whose_limbs_mix_is_cut_by_coefficient(operation, wrap):
    primes = find_primes(2048, 50, 5)
    ring, options = Ring(2048, primes[:3], wrap), {"to": Ring(2048, primes[2:], wrap)}
    if operation == "decompose":
        ring, options = Ring(2048, 2**64, wrap), {"bits": 3}
    a = np.random.default_rng(0).integers(0, 2**63, (2, *np.shape(ring.q), 2048))
    job = RingJob.of(operation, ring, ring.multiply(a, a), **options)
    assert len(assert_slices_make_the_whole(job, measure(job).units // 7)) >= 8


def test_missing_tables_are_built_a_few_limbs_at_a_time():
    ring, cap = Ring(1024, find_primes(1024, 47, 32)), 1 << 20
    job = RingJob.of("ntt", ring, np.ones((2, 32, 1024), np.int8))
    assert measure(job).units < cap < measure(job).table_units
    assert len(list(slices_of(measure(job), lambda: cap, on_cpu=False))) == 1
    assert all(piece.table_units < cap for piece in assert_slices_make_the_whole(job, cap))
    assert len(assert_slices_make_the_whole(job, cap)) == 1  # now that they are built


@given(sizes=st.lists(st.integers(0, 2000), min_size=1, max_size=40), cap=st.integers(1, 20_000))
def test_record_slices(sizes, cap):
    lengths = np.array(sizes, np.int64)
    data = np.random.default_rng(cap).bytes(sum(sizes))
    job = RecordsJob(HashKind(256), data, np.cumsum(lengths) - lengths, lengths, DEFAULT_SALT)
    assert_slices_make_the_whole(job, cap)


@pytest.mark.parametrize("rows_in_cap", [28, 56, 100, 255])
def test_two_threads_get_equal_shares(rows_in_cap):
    ring, a = Ring.named("ml-kem"), np.ones((256, 256), np.int16)
    ring.multiply(a[0], a[0])  # builds the tables
    work = measure(RingJob.of("multiply", ring, a, a))
    cap = even_slice_work(work.units, rows_in_cap * work.units // 256, threads=2)
    rows = [piece.items for piece in slices_of(work, lambda: cap)]
    assert rows_in_cap // 2 <= max(rows) <= rows_in_cap
    assert max(sum(rows[::2]), sum(rows[1::2])) <= 131
