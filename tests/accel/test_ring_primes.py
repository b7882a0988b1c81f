"""The search for NTT primes, and the primality test and roots beneath it."""

import pytest
import sympy
from hypothesis import example, given
from hypothesis import strategies as st

from ringmill import Ring, find_primes
from ringmill._ntt_native import is_prime


@pytest.mark.parametrize(
    ("n", "bits", "prime"), [(256, 21, 1049089), (512, 23, 4206593), (1024, 30, 536903681)]
)
def test_the_sparse_primes_of_chen_et_al(n, bits, prime):
    assert find_primes(n, bits, sparse=True) == [prime]


@pytest.mark.parametrize(("n", "bits"), [(1, 2), (1, 9), (2, 3), (8, 5), (16, 13), (256, 18)])
def test_both_orders_list_every_prime(n, bits):
    primes = [q for q in sympy.primerange(2 ** (bits - 1), 2**bits) if q % (2 * n) == 1]
    assert find_primes(n, bits, len(primes)) == primes[::-1]
    assert find_primes(n, bits, len(primes), sparse=True) == sorted(primes, key=int.bit_count)
    with pytest.raises(ValueError, match=f"Only .* of {bits} bits .* 1 modulo {2 * n}"):
        find_primes(n, bits, len(primes) + 1)


def test_large_primes():
    assert find_primes(4096, 60) == [2**60 - 2**14 + 1]
    assert find_primes(1, 64) == [2**64 - 59]
    for q in find_primes(131072, 64, 3, sparse=True):
        assert sympy.isprime(q)
        assert (q.bit_length(), q % 2**18) == (64, 1)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((1024, 13), ValueError, "No prime of 13 bits is 1 modulo 2048"),
        ((1024, 8), ValueError, "No prime"),
        ((1000, 30), ValueError, "power of two"),
        ((0, 30), ValueError, "n is 0"),
        ((256, 65), ValueError, "bits is 65"),
        ((256, 30.0), TypeError, "bits must be an integer"),
        ((256, 30, 0), ValueError, "count is 0"),
        ((256, 60, 10**9), ValueError, "count is 1000000000"),
    ],
)
def test_bad_searches(arguments, error, message):
    with pytest.raises(error, match=message):
        find_primes(*arguments)


@given(st.integers(0, 64).flatmap(lambda bits: st.integers(0, 2**bits - 1)))
@example(0)
@example(3215031751)  # a strong pseudoprime to the bases up to 7
@example(3825123056546413051)  # and to those up to 31
@example(2**64 - 200)
def test_primality_equals_that_of_sympy(start):
    for candidate in range(start, min(start + 200, 2**64)):
        assert is_prime(candidate) == sympy.isprime(candidate), candidate


@pytest.mark.parametrize("wrap", ["negacyclic", "cyclic"])
@pytest.mark.parametrize("n", [1, 2, 4, 8, 64])
def test_the_default_root_is_the_smallest(n, wrap):
    order = n if wrap == "cyclic" else 2 * n
    for q in (257, 641, 769):
        assert Ring(n, q, wrap).root == next(r for r in range(1, q) if sympy.n_order(r, q) == order)
