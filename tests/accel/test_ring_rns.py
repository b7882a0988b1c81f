"""Rings over a residue number system."""

from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from accel import ring_definition as definition
from accel.ring_edges import random_values
from ringmill import Ring, find_primes

N = 128
PRIMES = [find_primes(N, bits)[0] for bits in (60, 14, 64, 30, 50)]
WHOLE = prod(PRIMES)
RING = Ring(N, PRIMES)

polynomials = st.randoms(use_true_random=True).map(
    lambda rng: [rng.randrange(-(2**300), 2**300) for _ in range(N)]
)


@pytest.mark.usefixtures("kernel_set")
@given(polynomials, polynomials, st.sampled_from(["negacyclic", "cyclic", "none"]))
def test_products_are_those_modulo_the_product_of_the_primes(a, b, wrap):
    ring = Ring(N, PRIMES, wrap)
    product = ring.multiply(ring.to_rns(a), ring.to_rns(b))
    assert ring.from_rns(product).tolist() == definition.by_flint(a, b, WHOLE, wrap)


def test_conversion_at_the_ends_of_the_range():
    half = WHOLE // 2
    values = [0, -1, half, -half, half + 1, WHOLE, 2**64, -(2**63)] * (N // 8)
    residues = RING.to_rns([values, values])
    assert (residues.dtype, residues.shape) == (np.uint64, (2, len(PRIMES), N))
    assert residues[1].tolist() == [[x % q for x in values] for q in PRIMES]
    assert RING.from_rns(residues)[1].tolist() == [x % WHOLE for x in values]
    centred = RING.from_rns(residues[0], centered=True)
    assert centred[:8].tolist() == [0, -1, half, -half, -half, 0, 2**64, -(2**63)]
    assert_array_equal(RING.to_rns(centred), residues[0])


def test_conversion_takes_arrays_and_unreduced_residues():
    values = random_values(np.random.default_rng(0), N, np.int64)
    assert RING.from_rns(RING.to_rns(values), True).tolist() == values.tolist()
    assert RING.from_rns([values] * len(PRIMES), True).tolist() == values.tolist()
    mixed = [-1, 2**64 - 1] * (N // 2)
    assert RING.from_rns([mixed] * len(PRIMES), True).tolist() == mixed
    assert RING.from_rns(RING.to_rns(np.empty((0, N), int))).shape == (0, N)


@pytest.mark.parametrize(
    "operation",
    [
        lambda ring, a, b: ring.multiply(a, b),
        lambda ring, a, b: ring.pointwise(a, b),
        lambda ring, a, _: ring.ntt(a),
        lambda ring, a, _: ring.intt(a),
        lambda ring, a, b: ring.subtract(a, b),
        lambda ring, a, _: ring.centered(a),
        lambda ring, a, b: ring.matvec(a, b),
        lambda ring, a, b: ring.matvec(a, b[:2], "ntt", transpose=True),
    ],
)
def test_each_limb_is_its_own_ring(operation):
    roots = [pow(Ring(N, q).root, 3, q) for q in PRIMES]
    rng = np.random.default_rng(0)
    a = random_values(rng, (2, 3, len(PRIMES), N), np.int64)
    b = random_values(rng, (3, len(PRIMES), N), np.uint32)
    result = operation(Ring(N, PRIMES, root=roots, order="natural"), a, b)
    for limb, (q, root) in enumerate(zip(PRIMES, roots, strict=True)):
        alone = operation(Ring(N, q, root=root, order="natural"), a[..., limb, :], b[..., limb, :])
        assert result[..., limb, :].tolist() == alone.tolist()


def test_fields_are_tuples():
    ring = Ring(4, np.array([17, 97]))
    assert (ring.q, ring.root) == ((17, 97), (2, 33))
    assert Ring(4, [17]).multiply([[1, 2, 3, 4]], [[1, 0, 0, 0]]).tolist() == [[1, 2, 3, 4]]


@pytest.mark.parametrize("shape", [(N,), (1, N), (len(PRIMES), 1, N)])
def test_the_limb_axis_never_broadcasts(shape):
    with pytest.raises(ValueError, match="The limb axis does not broadcast"):
        RING.multiply(np.zeros((len(PRIMES), N), int), np.zeros(shape, int))


def test_bad_conversions():
    with pytest.raises(ValueError, match="to_rns needs an RNS ring"):
        Ring(4, 17).to_rns([1, 2, 3, 4])
    with pytest.raises(ValueError, match="from_rns needs an RNS ring"):
        Ring(4, 17).from_rns([1, 2, 3, 4])
    with pytest.raises(TypeError, match=r"integers\[1\] is 1e\+30"):
        Ring(4, [17, 97]).to_rns([1, 1e30, 3, 4])
    with pytest.raises(ValueError, match="cannot hold"):
        Ring(4, [17, 257]).ntt([[0] * 4] * 2, np.uint8)
