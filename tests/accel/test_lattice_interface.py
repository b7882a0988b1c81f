"""What the operations beyond products take and refuse, and rings too long for one table."""

from unittest.mock import patch

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from accel.ring_definition import reversed_bits
from accel.ring_edges import GOLDILOCKS
from ringmill import Ring, convolve, find_primes
from ringmill.rings import _convolve
from tiers import long

RING, RNS, UNWRAPPED = Ring(4, 17), Ring(4, (17, 97)), Ring(2, 17, "none")
A = [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: RING.scale(A, 1.0), TypeError, "c must be an integer, not 1.0"),
        (lambda: RING.scale(A, None), TypeError, "c must be an integer, not None"),
        (lambda: RING.sum(A), ValueError, "it is one polynomial"),
        (lambda: RNS.sum([[A, A]], -2), ValueError, "0 to 0, or -3 to -3 from the end"),
        (lambda: RING.shift(A, [0.5]), TypeError, r"k\[0\] is 0.5"),
        (lambda: RING.shift(A, True), TypeError, "k must be an integer"),
        (lambda: RING.shift([A] * 2, [1] * 3), ValueError, r"k has shape \(3,\)"),
        (lambda: UNWRAPPED.shift([1, 2], 1), ValueError, "wrap is 'none'"),
        (lambda: RING.automorphism(A, 6), ValueError, "coprime to 2n = 8"),
        (lambda: Ring(3, 5, "cyclic").automorphism(A[:3], 6), ValueError, "coprime to n = 3"),
        (lambda: Ring(4, 16).automorphism(A, 3, "ntt"), ValueError, "needs a transform"),
        (lambda: Ring(4, 16).inverse(A), ValueError, "inverse needs a transform"),
        (lambda: Ring(1, 2, "cyclic").inverse([[1], [2]]), ValueError, r"a\[1\] has no inverse"),
        (lambda: RING.decompose(A, 65), ValueError, "from 1 to 64"),
        (lambda: RING.decompose(A, 2, np.uint8), ValueError, "digits from -2 to 2"),
        (lambda: Ring(4, 2**32).decompose(A, 8, np.int8), ValueError, "from -128 to 128"),
        (lambda: RNS.decompose([A, A], 2), ValueError, "is an RNS ring"),
        (lambda: RNS.to_bytes([A, A]), ValueError, "is an RNS ring"),
        (lambda: RING.convert(A, 5), TypeError, "to must be a ringmill.Ring, not 5"),
        (lambda: RING.switch(A, Ring(8, 5)), ValueError, "to has n = 8"),
        (lambda: RING.switch(A, Ring(4, 257), np.uint8), ValueError, "cannot hold q - 1 = 256"),
        (lambda: UNWRAPPED.convert(A[:3], Ring(2, 5)), ValueError, "but to needs 2"),
        (lambda: RING.to_bytes([A, [0, 0, -1, 0]], 4), ValueError, r"a\[1\]\[2\] has a residue"),
        (lambda: RING.from_bytes(bytes(4)), ValueError, "4 coefficients of 5 bits take 3"),
        (lambda: RING.from_bytes(b"\0\0\x10"), ValueError, "belong to no coefficient"),
        (lambda: RING.from_bytes([0, 256, 0]), ValueError, "outside 0 to 255"),
        (lambda: RING.from_bytes("abc"), TypeError, "data must be a list or array"),
        (lambda: convolve(A, [1.5]), TypeError, r"b\[0\] is 1.5"),
        (lambda: convolve(A, 3), TypeError, "b must be a list or array"),
        (lambda: convolve(A, A, 1), ValueError, "q is 1, but must be from 2"),
        (lambda: convolve(A, A, dtype="i4"), TypeError, "Without q the product is int64"),
        (lambda: convolve([A] * 2, [A] * 3), ValueError, "to broadcast"),
        (lambda: convolve([2**62], [[1], [2]]), OverflowError, r"product\[1\]\[0\]"),
    ],
)
def test_bad_arguments_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_empty_batches_and_sequences():
    none = np.empty((0, 4), int)
    assert RING.sum(none).tolist() == [0] * 4
    assert RING.inverse(none).shape == RING.shift(A, []).shape == (0, 4)
    assert RING.convert(none, RNS).shape == RNS.to_rns(none.astype(object)).shape == (0, 2, 4)
    assert RNS.from_rns(np.empty((0, 2, 4), int)).shape == (0, 4)
    assert RING.from_bytes(RING.to_bytes(none, 3), 3).shape == (0, 4)
    assert RING.multiply(RING.prepare(none), A).shape == (0, 4)
    assert convolve([], A).tolist() == convolve(A, [], 5).tolist() == []


def test_bytes_come_in_any_container():
    data = RING.to_bytes([A, A[::-1]])
    for given in (data, data.tolist(), [bytes(row) for row in data], data.astype(">i4")):
        assert RING.from_bytes(given).tolist() == [A, A[::-1]]
    assert RING.from_bytes(memoryview(bytearray(data[0]))).tolist() == A


def test_an_rns_ring_may_have_ml_kems_prime_or_two():
    ring, a = Ring(256, (7681, 3329)), np.random.default_rng(2).integers(0, 3329, (2, 256))
    assert_array_equal(ring.automorphism(ring.ntt(a), 5, "ntt"), ring.ntt(ring.automorphism(a, 5)))
    even = Ring(1, (2, 3), "cyclic")
    residues = even.to_rns([[x] for x in range(6)])
    assert even.from_rns(residues, centered=True).ravel().tolist() == [0, 1, 2, 3, -2, -1]
    assert even.switch(residues, Ring(1, 4)).ravel().tolist() == [0, 1, 1, 2, 3, 3]


def test_one_huge_integer_among_small_ones():
    assert RNS.to_rns([-(7**9999), 1, 2, 3])[:, 0].tolist() == [-(7**9999) % q for q in RNS.q]


def test_the_most_limbs():
    primes = find_primes(4, 64, 256)
    ring, to = Ring(4, primes[:128]), Ring(4, primes[128:])
    half = ring.modulus // 2
    a = ring.to_rns([half, half + 1, -1, 0])
    assert ring.from_rns(a, centered=True).tolist() == [half, -half, -1, 0]
    assert_array_equal(ring.convert(a, to), to.to_rns([half, -half, -1, 0]))


def test_convolve_broadcasts_and_passes_the_largest_ring():
    rng = np.random.default_rng(0)
    a, b = rng.integers(-99, 99, (2, 1, 700)), rng.integers(-99, 99, (3, 300))
    expected = np.array([[np.convolve(x[0], y) for y in b] for x in a])
    with patch.object(_convolve, "MAX_N", 128):
        assert_array_equal(convolve(a, b, 251, np.uint8, workers=2), expected % 251)
    assert_array_equal(convolve(b, a), expected)


@pytest.mark.slow
@pytest.mark.usefixtures("kernel_set")
@pytest.mark.parametrize("log_n", [19, 20, long(24)])
@pytest.mark.parametrize(
    ("q", "wrap", "order"),
    [
        (2**32 - 2**20 + 1, "cyclic", "bit-reversed"),
        (469762049, "negacyclic", "natural"),
        (find_primes(2**24, 50)[0], "negacyclic", "bit-reversed"),
        (find_primes(2**24, 62)[0], "cyclic", "natural"),
        (GOLDILOCKS, "negacyclic", "bit-reversed"),
        (998244353, "cyclic", "bit-reversed"),
        (2**64, "negacyclic", "bit-reversed"),
    ],
)
def test_a_long_ring(log_n, q, wrap, order):
    n, rng = 2**log_n, np.random.default_rng(log_n)
    ring, powers = Ring(n, q, wrap, order=order), rng.integers(0, n, 3).tolist()
    a, sparse = rng.integers(0, 2**64, n, np.uint64), np.zeros(n, np.int8)
    sparse[powers] = -1
    assert_array_equal(ring.multiply(a, sparse), ring.negate(ring.sum(ring.shift(a, powers))))
    if ring.root:
        values = ring.ntt(sparse)
        for i in rng.integers(0, n, 50).tolist():
            place = i if order == "natural" else reversed_bits(i, n)
            point = pow(ring.root, place if wrap == "cyclic" else 2 * place + 1, q)
            assert int(values[i]) == -sum(pow(point, k, q) for k in powers) % q
        assert_array_equal(ring.intt(values), ring.scale(sparse, 1))
