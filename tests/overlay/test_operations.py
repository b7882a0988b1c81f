"""Every row of the table of ring operations, on each kind of NTT engine."""

from contextlib import closing
from itertools import product

import pytest

from overlay.ntt_jobs import assert_equals_cpu
from overlay.simulators import simulate
from ring_calls import option_values
from ringmill import Ring, find_primes
from ringmill.engine import CompressKind, EngineError, RingJob, RingKind
from ringmill.rings import OPERATIONS
from ringmill_overlay.build import Design
from ringmill_overlay.engines._random_jobs import random_job
from ringmill_overlay.engines.iterative import Parameters

RING = Ring(64, 7681)
PRODUCTS = ["multiply", "pointwise", "ntt", "intt", "matvec"]


@pytest.fixture(scope="module")
def fixed_overlay():
    with closing(simulate(Design(swifftx=False, ntt="r2sdf", ring=RING))) as engine:
        yield engine


@pytest.fixture(params=["overlay", "fixed_overlay"])
def engine(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def in_the_fabric(engine):
    iterative = engine.describe()["abilities"]["ntt"]["architecture"] == "iterative"
    return [*PRODUCTS, "add", "subtract"] if iterative else PRODUCTS


def jobs_of(row):
    """A job for each combination of the row's options."""
    batches = [(2,) * (1 + row.shape.core_axes(index)) for index in range(len(row.operands))]
    choices = [
        [(option.name, value) for value in option_values(option, RING)] for option in row.options
    ]
    for options in product(*choices):
        kind = RingKind(row.name, RING, **dict(options))
        if row.shape.holds_polynomials(len(batches) - 1):
            yield random_job(kind, *batches)
        else:
            yield RingJob.of(row.name, RING, [0] * RING.n, 1)


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_equals_the_cpu_or_is_refused(engine, in_the_fabric, name):
    for job in jobs_of(OPERATIONS[name]):
        before = engine.cycles
        assert engine.supports(job.kind) == (name in in_the_fabric)
        if engine.supports(job.kind):
            assert engine.why_unsupported(job.kind) is None
            assert_equals_cpu(engine, job)
            assert engine.cycles > before
        else:
            with pytest.raises(EngineError, match=f"has no {name}. It has .*multiply, pointwise"):
                engine.run(job.kind, [job])
            assert engine.cycles == before


def test_the_abilities_list_the_operations(engine, in_the_fabric):
    assert engine.describe()["abilities"]["ntt"]["operations"] == in_the_fabric


def test_a_fixed_engine_names_its_ring_and_its_operations(fixed_overlay):
    assert fixed_overlay.why_unsupported(RingKind("ntt", Ring(64, 257))) == (
        "This overlay's NTT engine takes only (n = 64, q = 7681, wrap = negacyclic),"
        " not (n = 64, q = 257, wrap = negacyclic)."
    )
    assert fixed_overlay.why_unsupported(CompressKind()) == (
        "This overlay has no compress. It has multiply, pointwise, ntt, intt, matvec."
    )


@pytest.mark.parametrize(
    ("parameters", "ring", "reason"),
    [
        (Parameters(), Ring(32, 257), "n from 64 to 4096, not 32"),
        (Parameters.for_design(RING, 8), Ring(128, 257), "only n = 64, not 128"),
        (Parameters(), Ring(64, 257, "none"), "(n = 64, q = 257, wrap = none) has none"),
        (Parameters(), Ring(128, [257, *find_primes(128, 33)[:1]]), "up to 32 bits, and"),
        (Parameters(), Ring(64, 641), "1 modulo 256, not 641"),
        (Parameters(log_factors=10), Ring.named("ml-kem"), "order 512, and there is none modulo"),
    ],
    ids=str,
)
def test_the_iterative_engine_says_why_it_refuses_a_ring(parameters, ring, reason):
    assert reason in parameters.unmet_requirement(ring)
