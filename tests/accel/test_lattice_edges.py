"""The operations beyond products, in every arithmetic, on extreme operands and at boundaries."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from accel import lattice_definition as definition
from accel.lattice_definition import array_of
from accel.ring_definition import prime_near
from accel.ring_edges import (
    DTYPES,
    GOLDILOCKS,
    OTHER_MODULI,
    edge_primes,
    extreme_rows,
    limit_rows,
    random_values,
)
from ringmill import Ring, find_primes


def mixed_row(n, q, dtype, seed=0):
    """Return one row with random values, the type's limits, and multiples of q and their sides."""
    rng, limits = np.random.default_rng(seed), np.iinfo(dtype)
    multiples = (0, q // 2, q, limits.max // q * q, -(-limits.min // q) * q)
    near = [x + offset for x in (*multiples, limits.min, limits.max) for offset in (-1, 0, 1)]
    special = np.array([x for x in near if limits.min <= x <= limits.max], dtype)
    return np.where(rng.random(n) < 0.5, rng.choice(special, n), random_values(rng, n, dtype))


def assert_changes(ring, to):
    whole, target = ring.modulus, to.modulus
    steps = [0, 1, target // 3, target // 2, target - 1]
    integers = definition.boundaries(whole, target, steps)
    integers += [pow(5, 9999 + i, whole) for i in range(ring.n - len(integers))]
    a = array_of(ring, integers)
    for centered in (True, False):
        expected = array_of(to, definition.convert(integers, whole, centered))
        assert ring.convert(a, to, centered).tolist() == expected.tolist(), (ring, to)
    expected = array_of(to, definition.switch(integers, whole, target))
    assert ring.switch(a, to).tolist() == expected.tolist(), (ring, to)


@pytest.mark.usefixtures("kernel_set")
class TestLatticeEdges:
    def test_sums_and_multiples_with_a_chunk_some_vectors_and_a_tail(self):
        n = 512 + 64 + 3
        for i, q in enumerate((*edge_primes(1), *OTHER_MODULI, 2**37 + 1, 2**37 + 2, 2**62 - 1)):
            ring, c = Ring(n, q), (-1, 3**50, -(2**200), 0)[i % 4]
            for types in (("i8", "i8"), ("u8", "i8"), ("u8", "u8"), (DTYPES[i % 6], "u8")):
                a, b = (mixed_row(n, q, dtype, seed) for seed, dtype in enumerate(types))
                exact = a.astype(object)
                assert ring.add(a, b).tolist() == ((exact + b) % q).tolist(), (q, types)
                assert ring.subtract(a, b).tolist() == ((exact - b) % q).tolist(), (q, types)
            assert ring.negate(a).tolist() == (-exact % q).tolist(), q
            assert ring.scale(a, c).tolist() == (exact * c % q).tolist(), q
            rows = limit_rows(n, DTYPES[i % 8])
            assert ring.sum(rows).tolist() == (rows.astype(object).sum(0) % q).tolist(), q

    @pytest.mark.parametrize("wrap", ["negacyclic", "cyclic"])
    @pytest.mark.parametrize("n", [1, 21, 128])
    def test_shifts_and_automorphisms(self, n, wrap):
        for i, q in enumerate((2, 3329, 2**30 - 35, 2**50 - 27, 2**61 - 1, 2**64 - 59, 2**64)):
            ring, a = Ring(n, q, wrap), mixed_row(n, q, DTYPES[-1 - i % 3])
            powers = [0, 1, n - 1, n, n + 1, -1, -n, 2**63 - 1, -(2**63)]
            shifted = [definition.with_powers(a.tolist(), k.__add__, wrap) for k in powers]
            assert ring.shift(a, powers).tolist() == [[x % q for x in row] for row in shifted]
            for g in (5, -1, 5**40):
                expected = definition.with_powers(a.tolist(), g.__mul__, wrap)
                assert ring.automorphism(a, g).tolist() == [x % q for x in expected], (q, g)

    @pytest.mark.parametrize("n", [1, 2, 256])
    def test_inverses_and_automorphisms_of_values(self, n):
        for i, q in enumerate([*edge_primes(n), *[3329] * 2 * (n == 256)]):
            wrap = "cyclic" if i % 3 == 2 and q != 3329 else "negacyclic"
            ring = Ring(n, q, wrap, order=("bit-reversed", "natural")[i % 2])
            a, g = mixed_row(n, q, DTYPES[-1 - i % 4]), (5, -1, 2 * n + 3, n + 5 + n % 2)[i % 4]
            moved = ring.automorphism(ring.ntt(a), g, "ntt")
            assert_array_equal(ring.intt(moved), ring.automorphism(a, g), str(ring))
            unit = ring.intt(np.random.default_rng(i).integers(1, q, n, np.uint64))
            assert ring.multiply(unit, ring.inverse(unit)).tolist() == [1] + [0] * (n - 1), ring

    def test_digits_and_fields(self):
        n = 513
        for i, q in enumerate((*OTHER_MODULI, 3329, GOLDILOCKS)):
            ring, a = Ring(n, q), mixed_row(n, q, DTYPES[-1 - i % 2])
            width = (q - 1).bit_length()
            for bits in {1 + i % 3, 7, max(1, width // 2), max(1, width - 1), width, 64}:
                definition.assert_digits(ring.decompose(a, bits), a.tolist(), q, bits)
            residues = [x % q for x in a.tolist()]
            for bits in {width, min(width + 3, 64)}:
                data = ring.to_bytes(a, bits)
                assert data.tobytes() == definition.packed(residues, bits), (q, bits)
                assert ring.from_bytes(data, bits).tolist() == residues, (q, bits)

    def test_changes_between_single_moduli(self):
        moduli = (2, 12, 18, 3329, 2**13, 3**18, 3**20, 2**32, 2**50 - 27, 2**64 - 1, 2**64)
        for source in moduli:
            for target in moduli:
                assert_changes(Ring(35, source), Ring(35, target))

    @pytest.mark.parametrize("bits", [14, 26, 30, 50, 62, 64])
    def test_changes_between_bases(self, bits):
        n = 128
        primes = [*find_primes(n, bits, 3), prime_near(2 ** (bits - 2), 2 * n, 1), 257]
        bases = [primes[:2], primes[2:4], primes[:4], primes[::-1], primes[1:2]]
        for source in bases:
            for target in (*bases, 2**64, 257**2 * 6, GOLDILOCKS):
                assert_changes(Ring(n, source), Ring(n, target))
            assert_changes(Ring(n, 257**2 * 6), Ring(n, source))

    @pytest.mark.parametrize(
        ("n", "wrap"), [(256, "negacyclic"), (128, "cyclic"), (65, "negacyclic"), (3, "none")]
    )
    def test_prepared_operands(self, n, wrap):
        for q in (*edge_primes(256)[::2], 3329, 8192, 2**64):
            ring, a = Ring(n, q, wrap), extreme_rows(n, q)
            b, expected = a[::-1], ring.multiply(a, a[::-1])
            left, right = ring.prepare(a), ring.prepare(b)
            for factors in ((left, b), (a, right), (left, right)):
                assert_array_equal(ring.multiply(*factors), expected, str(ring))
            matrix = a.reshape(2, 4, n)
            assert_array_equal(ring.matvec(ring.prepare(matrix), b[:4]), ring.matvec(matrix, b[:4]))

    @pytest.mark.slow
    @pytest.mark.parametrize(
        ("bits", "wrap", "order"),
        [
            (25, "cyclic", "natural"),
            (30, "negacyclic", "bit-reversed"),
            (50, "negacyclic", "natural"),
        ],
    )
    def test_a_transform_in_parts(self, bits, wrap, order):
        n = 2**19
        ring = Ring(n, find_primes(n, bits)[0], wrap, order=order)
        a = np.full(n, ring.q - 1, np.uint64)
        # Each coefficient is -1, so those of the square count terms, with their signs.
        counts = np.full(n, n) if wrap == "cyclic" else 2 * np.arange(n) + 2 - n
        assert_array_equal(ring.multiply(a, a), counts % ring.q)
