"""The slices of a ring job share the transforms of an operand that they all use."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ring_calls import ring_calls
from ringmill import Ring, find_primes, simd
from ringmill.engine import CpuEngine, RingJob
from ringmill.rings import KeptOperand, layout_of
from ringmill_service.scheduling import Caller, MemoryBudget, Workspaces
from ringmill_service.scheduling.sharing import kept_bytes, sharing_transforms
from ringmill_service.scheduling.work import measure, slices_of
from service.engines import ScriptedEngine
from service.test_slicing import assert_slices_make_the_whole

MIB = 1 << 20
RING = Ring.named("ml-dsa")


def job_of(operation, ring, *batches, **options):
    draw, shape = np.random.default_rng(1), (*np.shape(ring.q), ring.n)
    operands = (draw.integers(-(2**63), 2**63, (*batch, *shape)) for batch in batches)
    return RingJob.of(operation, ring, *operands, **options)


def run(job):
    return CpuEngine().run(job.kind, [job])[0]


@pytest.mark.parametrize("operation", ["multiply", "pointwise", "matvec"])
@given(data=st.data(), q=st.sampled_from([17, (17, 97, 65537)]), cap=st.integers(1, 3000))
def test_any_call_gives_the_same_result(operation, data, q, cap):
    ring = Ring(4, q, order="natural")
    operands, options = data.draw(ring_calls(operation, ring))
    job = RingJob.of(operation, ring, *map(np.ascontiguousarray, operands), **options)
    if kept_bytes(job, 1):
        assert_slices_make_the_whole(sharing_transforms(job), cap)


@pytest.mark.parametrize("kernel_set", simd.available())
def test_every_spectrum_fits_its_place(kernel_set):
    primes = [find_primes(1024, bits)[0] for bits in (14, 15, 26, 30, 31, 50, 51, 62, 63, 64)]
    moduli = [2, 3329, 2**24 + 1, 2**32, 2**64 - 2**32 + 1, 2**64, *primes, primes[::3]]
    rings = itertools.product((1, 2, 8, 16, 64, 256, 509), moduli, ("negacyclic", "cyclic", "none"))
    with simd.forced(kernel_set):
        for n, q, wrap in rings:
            if isinstance(q, list) and (n == 509 or wrap == "none"):
                continue
            ring = Ring(n, q, wrap)
            for domain in ["coefficient", "ntt"][: 1 + (ring.root is not None)]:
                job = job_of("matvec", ring, (2, 2), (2, 2), domain=domain)
                assert_slices_make_the_whole(sharing_transforms(job), 1)


@pytest.mark.parametrize(
    ("operation", "batches", "options"),
    [
        ("matvec", [(5, 4), (6, 4)], {}),
        ("matvec", [(4, 5), (6, 4)], {"transpose": True, "domain": "ntt"}),
        ("matvec", [(9, 4), (4,)], {}),
        ("matvec", [(3, 1, 5, 4), (3, 6, 4)], {}),
        ("multiply", [(), (20,)], {}),
        ("multiply", [(5, 1), (6,)], {}),
    ],
)
@pytest.mark.parametrize("cap", [1, 1500])
def test_a_shared_polynomial_is_read_only_once(operation, batches, options, cap):
    """Each is wiped once a slice has used it, so a second transform would spoil the result."""
    job = job_of(operation, RING, *batches, **options)
    expected, parts = run(job), []
    for piece in slices_of(measure(sharing_transforms(job)), lambda: cap):
        part = run(piece.job)
        parts.append(RING.add(part, parts.pop()) if piece.continues else part)
        for operand in piece.job.operands:
            operand[:] = 0
    assert len(parts) > 3
    np.testing.assert_array_equal(np.concatenate(parts, axis=None), expected.ravel())


def test_threads_that_need_the_same_transforms_agree():
    job = job_of("matvec", Ring.named("cryptonets"), (4, 4), (4, 4))
    kept = KeptOperand(layout_of(job.kind.ring), job.operands[0], scaled=True), None
    shared = RingJob(job.kind, job.operands, job.shape, job.dtype, kept)
    with ThreadPoolExecutor(4) as threads:
        for result in threads.map(run, [shared] * 4):
            np.testing.assert_array_equal(result, run(job))


def test_transforms_of_another_operand_are_refused():
    job = job_of("multiply", RING, (), (3,))
    kept = KeptOperand(layout_of(RING), job.operands[0].copy(), scaled=True), None
    with pytest.raises(ValueError, match="not kept for this operand"):
        run(RingJob(job.kind, job.operands, job.shape, job.dtype, kept))
    np.testing.assert_array_equal(run(job), RING.multiply(*job.operands))


def test_nothing_is_kept_where_nothing_could_be_shared():
    a = np.ones((3, 256), np.int32)
    for operation, b in (("multiply", a), ("add", a[0]), ("multiply", a.astype(">i4"))):
        assert not kept_bytes(RingJob.of(operation, RING, a, b), 1)


MATVEC = job_of("matvec", RING, (16, 16), (40, 16))


def start(rig, room, job=MATVEC):
    budget = MemoryBudget(64 * MIB, rig.metrics.queue_bytes)
    assert budget.take(budget.free - room, 0, 0)
    return budget, rig.start(Workspaces(rig.scheduler, budget).compute(job, Caller()))


@pytest.mark.parametrize("saved", [np.asarray, np.asfortranarray, lambda x: x.astype(">i8")])
def test_sharing_saves_work_and_needs_room_but_slices_stay_short(make_rig, saved):
    job = RingJob.of("matvec", RING, *map(saved, MATVEC.operands))
    work, room = [], 32 * MIB
    for spare in (room, 0):
        cpu = ScriptedEngine("cpu", unit=2e-8)
        budget, task = start(rig := make_rig(cpu, cores=2), spare, job)
        rig.until(task.done)
        np.testing.assert_array_equal(np.concatenate(task.result(), axis=None), run(MATVEC).ravel())
        assert budget.free == spare
        assert max(map(cpu.seconds_for, cpu.batches)) < 0.005
        work.append(cpu.work_done)
    assert work[0] < work[1] / 8


def test_a_caller_who_leaves_gives_the_room_back(make_rig):
    budget, task = start(rig := make_rig(ScriptedEngine("cpu", unit=2e-8)), 32 * MIB)
    rig.step()
    assert budget.free <= 32 * MIB - kept_bytes(MATVEC, 1) < 32 * MIB
    task.cancel()
    rig.until(task.done)
    assert budget.free == 32 * MIB
