"""Prepared operands: what they save, and where they are refused."""

import copy
import pickle
from unittest.mock import patch

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from accel.test_recorded_calls import checks
from ringmill import Prepared, Ring, find_primes, simd
from ringmill.rings import _plans

KEM = Ring.named("ml-kem")
MATRIX = np.random.default_rng(0).integers(-9999, 9999, (2, 3, 256))
VECTORS = MATRIX[::-1] // 7


def test_each_product_takes_one_transform_fewer():
    counts, plan_for, prepared = [], _plans.plan_for, KEM.prepare(MATRIX)

    class Counting:
        def __init__(self, key):
            self.run = lambda *arguments: counts.append(plan_for(key).run(*arguments))

    with patch.object(_plans, "plan_for", Counting):
        for operand in (MATRIX, prepared):
            KEM.multiply(operand, VECTORS.tolist(), workers=2)
            KEM.matvec(operand, VECTORS.tolist(), workers=2)
    assert counts == [12, 12, 6, 6]


@pytest.mark.parametrize("q", [3329, 2**64, find_primes(256, 50, 2)], ids=str)
def test_parts_transposes_and_copies(q):
    ring = Ring(256, q)
    a = np.random.default_rng(1).integers(-(2**63), 2**63, (2, 3, *np.shape(q), 256))
    prepared, b = ring.prepare(a, workers=2), a[:, 0]
    assert (prepared.shape, len(prepared), len(list(prepared[0]))) == (a.shape, 2, 3)
    for ours, plain in ((prepared[1], a[1]), (prepared[::-1, [0, 2]], a[::-1, [0, 2]])):
        assert_array_equal(ring.multiply(b[0], ours), ring.multiply(b[0], plain))
    expected = ring.matvec(a, b, transpose=True)
    for matrix in (prepared, copy.deepcopy(prepared), pickle.loads(pickle.dumps(prepared))):
        assert_array_equal(ring.matvec(matrix, b, transpose=True), expected)
    assert_array_equal(ring.matvec(a, prepared[..., 0], transpose=True), expected)
    with simd.forced(simd.available()[0]):
        assert_array_equal(ring.matvec(prepared, b, transpose=True), expected)
    with pytest.raises(IndexError):
        prepared[0, 0, 0]


def test_it_is_a_copy():
    a = MATRIX.copy()
    prepared = KEM.prepare(a)
    a[...] = 0
    assert isinstance(prepared, Prepared)
    assert_array_equal(KEM.multiply(prepared, VECTORS), KEM.multiply(MATRIX, VECTORS))


def test_its_calls_are_recorded_but_not_taken_for_another_rings():
    first, second, other = KEM.prepare(MATRIX), KEM.prepare(VECTORS), Ring(256, 7681)
    with checks() as compute:
        products = [KEM.multiply(prepared, MATRIX) for prepared in (first, second)]
        assert compute.call_count == 1
        with pytest.raises(ValueError, match=r"a was prepared in Ring\(n=256, q=7681"):
            KEM.multiply(other.prepare(MATRIX), MATRIX)
    assert_array_equal(products, KEM.multiply([MATRIX, VECTORS], MATRIX))


def test_only_products_of_coefficients_take_it():
    prepared = KEM.prepare(MATRIX)
    with pytest.raises(ValueError, match="domain must be 'coefficient'"):
        KEM.matvec(prepared, VECTORS, "ntt")
    for call in (KEM.ntt, KEM.prepare, lambda x: KEM.add(MATRIX, x), lambda x: KEM.ntt([x])):
        with pytest.raises(TypeError, match="goes only to multiply and matvec"):
            call(prepared)
    with pytest.raises(ValueError, match="vector has 2 polynomials"):
        KEM.matvec(prepared, VECTORS[:, 0])
