"""Every arithmetic at both ends of its range of moduli, on extreme operands of every type."""

import numpy as np
import pytest
from sympy import isprime

from accel import ring_definition as definition
from accel.ring_edges import (
    DTYPES,
    EDGE_BITS,
    GOLDILOCKS,
    OTHER_MODULI,
    edge_primes,
    extreme_rows,
    limit_rows,
    random_values,
)
from ringmill import Ring, find_primes


def assert_products(ring, a, b, dtype=None):
    expected = [definition.by_flint(x, y, ring.q, ring.wrap) for x, y in zip(a, b, strict=True)]
    assert ring.multiply(a, b, dtype).tolist() == expected, (ring, a.dtype, b.dtype)
    return expected


def assert_sums(ring, a, b):
    exact, q = a.astype(object), ring.q
    assert ring.add(a, b).tolist() == ((exact + b) % q).tolist(), ring
    assert ring.subtract(a, b).tolist() == ((exact - b) % q).tolist(), ring
    lowest = -(2**63) if q == 2**64 else -((q - 1) // 2)
    assert ring.centered(a).tolist() == ((exact - lowest) % q + lowest).tolist(), ring


# The least sizes at which vectors of 256 and of 512 bits take every arithmetic.
fills_vectors = pytest.mark.parametrize("n", [128, 256])


@pytest.mark.usefixtures("kernel_set")
class TestEdges:
    # Below 32, 64, 128 or 256 coefficients, each SIMD arithmetic hands over to another.
    @pytest.mark.parametrize("n", [1, 2, 4, 16, 32, 64, 128, 256, 512])
    def test_primes_with_a_transform(self, n):
        rng = np.random.default_rng(n)
        for i, q in enumerate(edge_primes(n)):
            ring = Ring(n, q, ("negacyclic", "cyclic")[i % 3 == 2], order="natural")
            a = np.vstack([extreme_rows(n, q), random_values(rng, (2, n), np.uint64)])
            b = np.vstack([a[:3], a[3:][::-1]])
            expected = assert_products(ring, a, b)
            a_hat = ring.ntt(a)
            assert a_hat[-1].tolist() == definition.transform(a[-1], ring), ring
            assert ring.intt(ring.pointwise(a_hat, ring.ntt(b))).tolist() == expected, ring
            assert ring.ntt(ring.intt(a)).tolist() == (a.astype(object) % q).tolist(), ring

    @pytest.mark.parametrize("wrap", ["negacyclic", "cyclic", "none"])
    @pytest.mark.parametrize("n", [1, 2, 3, 65, 128, 256])
    def test_moduli_without_one(self, n, wrap):
        for q in (*OTHER_MODULI, 3329, 8380417, GOLDILOCKS):
            a = extreme_rows(n, q)
            assert_products(Ring(n, q, wrap), a, np.vstack([a[:3], a[3:][::-1]]))

    @fills_vectors
    def test_every_size_of_modulus_leaves_the_auxiliary_primes_room(self, n):
        for bits in range(1, 65):
            for q in {2**bits, max(2**bits - 1, 2)}:
                a = np.full((1, n), q - 1, np.uint64)
                assert_products(Ring(n, q, "cyclic" if bits % 2 else "negacyclic"), a, a)

    @pytest.mark.parametrize("n", [5, 96, 128, 256])
    def test_sums_and_centred_values(self, n):
        beside_edges = (2**bits + offset for bits in EDGE_BITS[:-1] for offset in (-1, 1))
        for q in (*beside_edges, *OTHER_MODULI, 5, 13107, GOLDILOCKS):
            a = extreme_rows(n, q)
            assert_sums(Ring(n, q), a, np.vstack([a[:3], a[3:][::-1]]))

    @pytest.mark.parametrize("n", [128, 256, 1024])
    def test_every_prime_that_fills_sixteen_bit_vectors(self, n):
        """Each has its own schedule of reductions, with little room to spare."""
        for q in filter(isprime, range(n // 2 + 1, 2**14, n // 2)):
            a = extreme_rows(n, q)
            assert_products(Ring(n, q, "cyclic"), a, a)

    @fills_vectors
    def test_primes_whose_transform_stops_at_pairs(self, n):
        for bits in (14, 26, 30, 50, 62, 64):
            q = next(q for q in find_primes(n // 2, bits, 5) if q % (2 * n) != 1)
            a = extreme_rows(n, q)
            assert_products(Ring(n, q), a, a)

    @pytest.mark.parametrize("dtype", DTYPES, ids=str)
    @pytest.mark.parametrize(("n", "fewest_bits"), [(128, 9), (256, 13)])
    def test_every_value_of_a_type_is_reduced_exactly(self, dtype, n, fewest_bits):
        rng = np.random.default_rng(0)
        a = np.vstack([limit_rows(n, dtype), random_values(rng, (1, n), dtype)])
        primes = [find_primes(n, bits)[0] for bits in (fewest_bits, 14, 26, 30, 31, 50, 62, 64)]
        for q in (*primes, GOLDILOCKS, 2, 8192, 10**9, 2**32, 2**63 + 1, 2**64):
            ring = Ring(n, q)
            assert_products(ring, a, a[::-1], np.min_scalar_type(q - 1))
            assert_sums(ring, a, a[::-1])

    @pytest.mark.parametrize("q", [17, 12289, 8380417, 536903681, 2**40, 2**50 - 16383, 2**64])
    @fills_vectors
    def test_every_result_type_that_holds_the_residues(self, q, n):
        n = 8 if q == 17 else n
        a = extreme_rows(n, q)
        for dtype in (dtype for dtype in DTYPES if q - 1 <= np.iinfo(dtype).max):
            assert_products(Ring(n, q), a, a, dtype)

    @fills_vectors
    def test_long_sums(self, n):
        """Forty terms pass what the auxiliary primes of several of these moduli have room for."""
        terms = 40
        primes = [find_primes(n, bits)[0] for bits in (14, 26, 30, 50, 62, 64)]
        for q in (*primes, *(2**bits for bits in range(8, 65, 3)), 2**64):
            vector = np.full((terms, n), q - 1, np.uint64)
            matrix = np.stack([vector, vector // np.uint64(2)])
            expected = [
                [terms * x % q for x in definition.by_flint(row[0], vector[0], q)] for row in matrix
            ]
            assert Ring(n, q).matvec(matrix, vector).tolist() == expected, q

    @pytest.mark.parametrize("q", [12289, 2**64])
    def test_broadcast_and_strided_batches(self, q):
        ring, rng = Ring(128, q), np.random.default_rng(0)
        a = random_values(rng, (2, 3, 1, 128), np.int32)[::-1]
        b = random_values(rng, (2, 1, 8, 128), np.uint64)[:, :, ::2]
        expected = [
            [[definition.by_flint(x, y, q) for y in b[i, 0]] for x in a[i, :, 0]] for i in (0, 1)
        ]
        assert ring.multiply(a, b).tolist() == ring.multiply(b, a).tolist() == expected

    @pytest.mark.parametrize(
        ("n", "q", "wrap"),
        [
            (131072, find_primes(131072, 26)[0], "negacyclic"),
            (131072, find_primes(131072, 50)[0], "cyclic"),
            (131072, 2**64, "none"),
            (131071, 2**64 - 1, "negacyclic"),
        ],
    )
    def test_the_largest_whole_transforms(self, n, q, wrap):
        a = np.full(n, q - 1, np.uint64)
        # Each coefficient is -1, so that of x^i in the whole square counts its terms.
        whole = [*range(1, n + 1), *range(n - 1, 0, -1)]
        assert Ring(n, q, wrap).multiply(a, a).tolist() == definition.wrapped(whole, n, q, wrap)
