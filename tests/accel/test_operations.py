"""What holds for every row of the table of operations, and the operations without tables."""

import inspect
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from ring_calls import refusal, ring_calls
from ringmill import Ring, find_primes
from ringmill.engine import CpuEngine, RingJob
from ringmill.rings import OPERATIONS, RingMethods, layout_of

RINGS = [
    Ring(4, 17),
    Ring(8, (17, 97)),
    Ring(64, 2**60 - 2**14 + 1, order="natural"),
    Ring(3, 2**64, wrap="none"),
    Ring(5, 6, wrap="cyclic"),
]


def test_the_methods_are_the_rows():
    assert {name for name in vars(RingMethods) if not name.startswith("_")} == set(OPERATIONS)


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=list(OPERATIONS))
def test_a_method_has_the_arguments_of_its_row(operation):
    _, *arguments = inspect.signature(getattr(Ring, operation.name)).parameters.values()
    assert [(argument.name, argument.default) for argument in arguments] == [
        *((name, inspect.Parameter.empty) for name in operation.operands),
        *(
            (o.name, inspect.Parameter.empty if o.default is None else o.default)
            for o in operation.options
        ),
        *([("dtype", None)] if operation.values.takes_dtype else []),
        ("workers", 1),
        ("out", None),
    ]


@pytest.mark.parametrize("name", OPERATIONS)
@settings(max_examples=20)
@given(data=st.data(), ring=st.sampled_from(RINGS))
def test_a_job_is_the_call_that_it_names(name, data, ring):
    operands, options = data.draw(ring_calls(name, ring))
    if reason := refusal(name, ring, options):
        with pytest.raises(ValueError, match=reason):
            RingJob.of(name, ring, *operands, **options)
        return
    job = RingJob.of(name, ring, *operands, **options)
    expected = getattr(ring, name)(*operands, **options)
    assert (job.shape, job.dtype) == (expected.shape, expected.dtype)
    assert_array_equal(*CpuEngine().run(job.kind, [job]), expected)
    assert pickle.loads(pickle.dumps(job.kind)) == job.kind
    operation, layout = OPERATIONS[name], layout_of(ring)
    assert operation.nanoseconds(layout, job.operands, job.kind.options) > 0


@pytest.mark.usefixtures("kernel_set")
@pytest.mark.parametrize("q", [2, 17, 3329, 8192, 8380417, 2**50 - 16383, 2**64 - 59, 2**64])
@pytest.mark.parametrize("dtype", [np.int8, np.uint16, np.int64, np.uint64])
def test_negate_is_exact_at_the_ends_of_each_type(q, dtype):
    limits = np.iinfo(dtype)
    near = (0, 1, -1, q // 2, q - 1, q, q + 1, -q, limits.min, limits.max)
    values = np.resize(np.array([x for x in near if limits.min <= x <= limits.max], dtype), 32)
    ring = Ring(32, q)
    assert ring.negate(values).tolist() == [-x % q for x in values.tolist()]
    assert not ring.add(ring.negate(values), values).any()


def test_negate_takes_limbs_products_and_a_dtype():
    assert Ring(2, (17, 97)).negate([[1, 0], [1, 98]]).tolist() == [[16, 0], [96, 96]]
    negated = Ring(2, 17, wrap="none").negate([[1, 2, 3]], np.uint8)
    assert (negated.tolist(), negated.dtype) == ([[16, 15, 14]], np.uint8)


@pytest.mark.parametrize("q", [12289, find_primes(1024, 50, 2)], ids=str)
@pytest.mark.parametrize("batch", [(), (0,), (600,), (2, 300)], ids=str)
def test_workers_do_not_change_a_sum(q, batch):
    ring = Ring(1024, q)
    a = np.random.default_rng(0).integers(-(2**62), 2**62, (*batch, *np.shape(q), 1024))
    b, moduli = np.arange(1024) + np.zeros((*np.shape(q), 1), int), np.array(q)[..., None]
    assert_array_equal(ring.add(a, b, workers=2), (a + b) % moduli)
    assert_array_equal(ring.subtract(b, a, workers=3), (b - a) % moduli)
    assert_array_equal(ring.negate(a, workers=-1), -a % moduli)
    assert_array_equal(ring.centered(a, workers=2), ring.centered(a))


def test_the_modulus_is_the_product_of_the_moduli():
    assert [(ring.moduli, ring.modulus) for ring in RINGS[:2]] == [((17,), 17), ((17, 97), 1649)]
