"""The C++ alone: on emulated ARM cores, under ASan and UBSan, and under valgrind.

The sanitized build is a debug one, so it also asserts every lazy range.
"""

from dataclasses import replace

import numpy as np
import pytest

from accel import test_lattice_edges, test_ring_edges, test_ring_vectors
from accel.native_builds import (
    EMULATED,
    SANITIZED,
    TARGETS,
    UNEXTENDED,
    each_set_of,
    every_target,
    require,
)
from accel.ring_driver import driven_by
from accel.ring_edges import DTYPES, GOLDILOCKS, random_values
from ringmill import Ring, find_primes
from ringmill.engine import CpuEngine, RingJob
from tiers import long

TestEdges = test_ring_edges.TestEdges
TestLatticeEdges = test_lattice_edges.TestLatticeEdges
TestRecorded = test_ring_vectors.TestRecorded
TestPublished = test_ring_vectors.TestPublished


@pytest.fixture(
    params=[(each, kernels) for each in (*TARGETS, *UNEXTENDED) for kernels in each.kernel_sets],
    ids=lambda param: f"{param[0].name}{param[0].variant}-{param[1]}",
)
def kernel_set(request, native_builds):
    """Take the place of the usual fixture, for the classes above."""
    target, kernels = request.param
    options = ("threads",) if target is SANITIZED else ()
    with driven_by(*target.emulator, native_builds.program(target, "ntt"), kernels, *options):
        yield


def under_valgrind(native_builds, *arguments, tool="memcheck", target=EMULATED):
    require("valgrind")
    valgrind = ("valgrind", f"--tool={tool}", "-q", "--error-exitcode=1")
    return driven_by(*target.emulator, *valgrind, native_builds.program(target, "ntt"), *arguments)


def use_every_path(dtypes):
    """Return the results of every operation, in every arithmetic and way of multiplying."""
    primes = [find_primes(256, bits)[0] for bits in (14, 26, 30, 50, 62, 64)]
    rings = [
        *(Ring(256, q) for q in (*primes, GOLDILOCKS, 3329)),
        *(Ring(256, q, order="natural") for q in (3329, 8380417)),
        *(Ring(128, q) for q in (2, 2**13, 10**9, 2**21, 2**32, 3**30, 2**64 - 1, 2**64)),
        *(
            Ring(67, q, wrap)
            for q in (12289, 2**64 - 1)
            for wrap in ("negacyclic", "cyclic", "none")
        ),
        Ring(8192, find_primes(8192, 50)[0]),
    ]
    rng, results = np.random.default_rng(0), []
    for ring in rings:
        for dtype in dtypes if ring.n <= 256 else dtypes[:1]:
            a, b = random_values(rng, (2, 2, ring.n), dtype)
            fits = dtype if ring.q - 1 <= np.iinfo(dtype).max else None
            results += [ring.multiply(a, b, fits), ring.add(a, b, fits), ring.centered(a)]
        matrix = random_values(rng, (2, 3, ring.n), np.int64)
        results += [ring.matvec(matrix, matrix[0]), ring.subtract(a, b)]
        if ring.root:
            results += [ring.ntt(a), ring.intt(a), ring.matvec(matrix, matrix[0], "ntt")]
        results += lattice_operations(ring, a, rings[len(results) % len(rings)].q)
    results += changes_of_basis(rng)
    return [result.tolist() for result in results]


def lattice_operations(ring, a, other_modulus):
    other, prepared = Ring(ring.n, other_modulus), ring.prepare(a)
    results = [ring.negate(a), ring.scale(a, -(3**50)), ring.sum(a), ring.decompose(a, 7)]
    results += [ring.convert(a, other), ring.switch(a, other), ring.from_bytes(ring.to_bytes(a))]
    results += [ring.multiply(prepared, a), ring.multiply(prepared, prepared)]
    if ring.wrap != "none":
        results += [ring.shift(a, [5, -3]), ring.automorphism(a, 5)]
    if ring.root:
        results += [ring.automorphism(a, 5, "ntt"), inverse_or_zero(ring, a)]
    return results


def inverse_or_zero(ring, a):
    job = replace(RingJob.of("inverse", ring, a), verified=False)
    return CpuEngine().run(job.kind, [job])[0]


def changes_of_basis(rng):
    results = []
    for bits in (14, 26, 30, 50, 62, 64):
        primes = find_primes(128, bits, 3)
        ring, a = Ring(128, primes[:2]), random_values(rng, (2, 128), np.int64)
        for other in (Ring(128, primes[1:]), Ring(128, 2**11)):
            results += [ring.convert(a, other), ring.switch(a, other)]
    return results


@each_set_of(EMULATED, *UNEXTENDED)
def test_no_branch_or_address_depends_on_a_coefficient(native_builds, target, kernels):
    with under_valgrind(native_builds, kernels, target=target):
        results = use_every_path(DTYPES)
    assert results == use_every_path(DTYPES)


@pytest.mark.parametrize("q", [3329, 2**50 - 16383, 2**64])
def test_valgrind_would_notice_a_branch_on_a_product(native_builds, q):
    with (
        pytest.raises(AssertionError, match="depends on uninitialised value"),
        under_valgrind(native_builds, EMULATED.kernel_sets[-1], "leak"),
    ):
        Ring(256, q).multiply(range(256), range(256))


@every_target
@pytest.mark.parametrize("rounding", ["down", long("up"), long("zero")])
def test_the_floating_point_environment_is_ignored_and_kept(
    native_builds, target, kernels, rounding
):
    program = native_builds.program(target, "ntt")
    with driven_by(*target.emulator, program, kernels, rounding):
        results = use_every_path(DTYPES[-1:])
    assert results == use_every_path(DTYPES[-1:])


def test_threads_that_share_a_plan_do_not_race(native_builds):
    with under_valgrind(native_builds, EMULATED.kernel_sets[1], "threads", tool="helgrind"):
        results = use_every_path(DTYPES[-1:])
    assert results == use_every_path(DTYPES[-1:])
