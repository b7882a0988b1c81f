"""The kernels' scratch and tables: their bounds, and how requests share the room for them."""

import asyncio
import itertools
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from ringmill import Ring, find_primes, set_cache_limit, simd
from ringmill._ntt_native import Plan
from ringmill.engine import RingJob
from ringmill.rings import OPERATIONS, _plans, layout_of, watch_table_builds
from ringmill.rings._descriptions import words_of
from ringmill_service.scheduling import Caller, MemoryBudget, Workspaces
from ringmill_service.scheduling.work import workspace_of
from service.engines import ScriptedEngine
from service.harness import board_limits, clean_environment, npy_result, serving

MIB = 1 << 20
N = 1 << 17
WRAPS = ("negacyclic", "cyclic", "none")


@pytest.mark.parametrize("kernel_set", simd.available())
def test_no_tables_pass_their_bound(kernel_set):
    primes = [find_primes(1024, bits)[0] for bits in (14, 15, 26, 30, 31, 50, 51, 62, 63, 64)]
    moduli = [2, 3329, 2**12, 2**24 + 1, 2**32, 2**48, 2**64 - 2**32 + 1, 2**64, *primes]
    for n, q, wrap in itertools.product((1, 256, 509, 1024, 2048), moduli, WRAPS):
        layout = layout_of(Ring(n, q, wrap, order="natural"))
        plan = Plan(kernel_set, words_of(layout.plan_keys[0]), True)
        assert plan.nbytes <= OPERATIONS["multiply"].cost.table_bytes(layout), (n, q, wrap)


@pytest.mark.parametrize("kernel_set", simd.available())
def test_no_other_tables_pass_their_bound(kernel_set):
    primes = find_primes(1024, 64, 256)
    ring, other = Ring(1024, primes[:128]), Ring(1024, primes[128:])
    long_rings = [Ring(2**20, q) for q in (2, 998244353, 2**64, *find_primes(2**20, 64))]
    for name, each, options in [
        ("convert", ring, {"to": other, "centered": True}),
        ("switch", ring, {"to": other}),
        ("automorphism", ring, {"g": 3, "domain": "ntt"}),
        *(("ntt", long, {}) for long in long_rings),
    ]:
        operation, layout = OPERATIONS[name], layout_of(each)
        key = operation.kernel(layout, np.empty(each.n), *options.values()).plan_keys[0]
        assert Plan(kernel_set, words_of(key), True).nbytes <= operation.cost.table_bytes(layout)


# A forked child starts with its peak at its present size. Code that it pages in is left out.
MEASURE_GROWTH = """
import json, os, re, sys
import numpy as np
from ringmill import Ring

def anonymous(field):
    status = dict(re.findall(r"(\\w+):\\s+(\\d+) kB", open("/proc/self/status").read()))
    return 1024 * (int(status[field]) - int(status["RssFile"]))

for operation, fields, shapes, dtype in json.load(sys.stdin):
    ring, operands = Ring(*fields), [np.ones(shape, dtype) for shape in shapes]
    if not os.fork():
        before = anonymous("VmRSS")
        result = getattr(ring, operation)(*operands)
        print(anonymous("VmHWM") - before - result.nbytes, flush=True)
        os._exit(0)
    os.wait()
"""


def test_the_memory_that_a_slice_takes_is_within_its_workspace():
    (q30,), (q60,), (q64,) = (find_primes(N, bits) for bits in (30, 60, 64))
    calls = [
        ("multiply", (N, 2**64, "none"), [(N,), (N,)], "u8"),
        ("multiply", (N // 2 + 1, 2**32, "cyclic"), [(N // 2 + 1,)] * 2, "u8"),
        ("multiply", (N, q60), [(N,), (N,)], ">u8"),
        ("multiply", (N, q64), [(N,), (N,)], "u8"),
        ("ntt", (N, q30), [(N,)], "u8"),
        ("matvec", (256, 12289), [(2, 1, 2, 2300, 256), (2, 2300, 256)], "i1"),
        ("shift", (N, 2**64), [(N,), ()], "u8"),
        ("inverse", (N, q60), [(N,)], "u8"),
        ("multiply", (4 * N + 1, 2**64), [(4 * N + 1,)] * 2, "u8"),
    ]
    growths = subprocess.check_output(
        [sys.executable, "-c", MEASURE_GROWTH],
        input=json.dumps(calls).encode(),
        env=clean_environment(MALLOC_MMAP_THRESHOLD_="65536"),
    ).split()
    for (operation, fields, shapes, dtype), growth in zip(calls, map(int, growths), strict=True):
        job = RingJob.of(operation, Ring(*fields), *(np.ones(shape, dtype) for shape in shapes))
        needs = workspace_of(job)
        bound = needs.shared + needs.per_thread
        assert bound / 4 < growth < bound + MIB // 2, (operation, fields)


@pytest.fixture
def builds():
    """The tables that are built, with a cache that keeps none."""
    built, limit = [], set_cache_limit(0)
    watch_table_builds(built.append)
    yield built
    watch_table_builds(None)
    set_cache_limit(limit)


JOB = RingJob.of("multiply", Ring(4096, 2**64), np.ones((6, 4096), np.int8), np.arange(4096))
NEEDS = workspace_of(JOB)


@pytest.mark.parametrize(
    ("room", "jobs", "most_at_once"),
    [
        (0, 3, 1),
        (NEEDS.shared + NEEDS.per_thread, 3, 1),
        (2 * (NEEDS.shared + NEEDS.per_thread), 3, 2),
        (4 * (NEEDS.shared + 2 * NEEDS.per_thread) // 3 + 1, 1, 2),
        (30 * MIB, 1, 4),
    ],
)
def test_as_many_slices_run_as_there_is_room_for(make_rig, builds, room, jobs, most_at_once):
    rig = make_rig(ScriptedEngine("cpu", unit=1e-8), cores=4)
    budget = MemoryBudget(64 * MIB, rig.metrics.queue_bytes)
    held = budget.free - room
    assert budget.take(held, 0, 0)
    workspaces, running = Workspaces(rig.scheduler, budget), []
    tasks = [rig.start(workspaces.compute(JOB, Caller())) for _ in range(jobs)]
    rig.until(lambda: running.append(len(rig.router.cpu.due)) or all(map(asyncio.Task.done, tasks)))
    assert max(running) == most_at_once
    assert budget.used == held
    assert 1 <= len(builds) <= jobs  # and not once for each slice
    expected = JOB.kind.ring.multiply(*JOB.operands)
    for task in tasks:
        np.testing.assert_array_equal(np.concatenate(task.result()), expected)


@pytest.mark.parametrize(("room", "lowest"), [(MIB // 2, MIB // 4), (30 * MIB, MIB)])
def test_a_job_that_is_short_of_room_borrows_from_the_table_cache(make_rig, builds, room, lowest):
    set_cache_limit(MIB)
    rig = make_rig(ScriptedEngine("cpu", unit=1e-8))
    workspaces = Workspaces(rig.scheduler, MemoryBudget(room, rig.metrics.queue_bytes))
    task = rig.start(workspaces.compute(JOB, Caller()))
    rig.step()
    assert _plans._cache.limit == lowest
    rig.until(task.done)
    assert _plans._cache.limit == MIB


def test_a_huge_workspace_leaves_room_for_a_short_request(make_rig):
    rig = make_rig(ScriptedEngine("cpu", unit=1e-8))
    budget = MemoryBudget(64 * MIB, rig.metrics.queue_bytes)
    workspaces, ones = Workspaces(rig.scheduler, budget), np.ones((4, N), np.int8)
    job = RingJob.of("multiply", Ring(N, 2**64, "none"), ones, ones)
    huge = rig.start(workspaces.compute(job, Caller()))
    rig.step()
    assert budget.take(64 << 10, 0, 3 * MIB, "short")
    job = RingJob.of("multiply", JOB.kind.ring, np.arange(4096), np.arange(4096))
    short = rig.start(workspaces.compute(job, Caller()))
    rig.until(short.done)
    assert not huge.done()
    rig.until(huge.done)


def test_callers_who_leave_give_up_their_room_and_their_place(make_rig):
    rig = make_rig(ScriptedEngine("cpu", unit=1e-8))
    budget = MemoryBudget(MIB, rig.metrics.queue_bytes)
    workspaces = Workspaces(rig.scheduler, budget)
    running, waiting, last = (rig.start(workspaces.compute(JOB, Caller())) for _ in range(3))
    rig.step()
    assert budget.free == MIB // 16
    waiting.cancel()
    running.cancel()
    rig.until(last.done)
    assert (len(last.result()), budget.used) == (6, 0)


@pytest.mark.slow
def test_the_largest_ring_keeps_a_board_within_its_allowance():
    ones = np.ones((2, N), np.uint64)
    with serving("--threads", 2, env=board_limits()) as service, ThreadPoolExecutor(3) as callers:

        def multiply(_):
            return npy_result(
                service.post_npy("/v1/multiply", ones, ones, n=N, q=2**64, wrap="none")
            )

        for product in callers.map(multiply, range(6)):
            assert product[1, N - 2 : N + 1].tolist() == [N - 1, N, N - 1]
        assert service.memory() < 180 * MIB
        assert service.metric("queue_bytes") == 0
