"""The search for primes that have a number theoretic transform."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from ringmill._ntt_native import is_prime
from ringmill.rings._fields import degree, shown, whole_number

MAX_COUNT = 100_000


def _by_weight(width: int) -> Iterator[int]:
    """Yield every number of up to `width` bits, by Hamming weight and then by size."""
    yield 0
    for weight in range(1, width + 1):
        x = (1 << weight) - 1
        while x >> width == 0:
            yield x
            # Carry the lowest run of ones one place up, and drop the rest of it to the bottom.
            lowest = x & -x
            carried = x + lowest
            x = carried | ((x ^ carried) // lowest) >> 2


def find_primes(n: int, bits: int, count: int = 1, sparse: bool = False) -> list[int]:
    """Return `count` primes of exactly `bits` bits that are 1 modulo 2n, the largest first.

    With `sparse`, those with the fewest one bits come first, and among them the smallest. Hardware
    reduces by such a prime with a few shifts and additions. Raises ValueError if `n` is not a power
    of two, or if there are too few such primes.

    >>> from ringmill import find_primes
    >>> find_primes(256, 14, count=3)
    [15361, 13313, 12289]
    """
    n, bits, count = degree(n), whole_number(bits, "bits"), whole_number(count, "count")
    if n & (n - 1):
        raise ValueError(f"n is {n}, but a transform needs a power of two.")
    if not 2 <= bits <= 64:
        raise ValueError(f"bits is {shown(bits)}, but must be from 2 to 64.")
    if not 1 <= count <= MAX_COUNT:
        raise ValueError(f"count is {shown(count)}, but must be from 1 to {MAX_COUNT}.")
    # A candidate has its top and bottom bits set, and is free between the top and 2n.
    free_bits = bits - 1 - n.bit_length()
    primes: list[int] = []
    if free_bits >= 0:
        middles = _by_weight(free_bits) if sparse else range((1 << free_bits) - 1, -1, -1)
        candidates = ((1 << (bits - 1)) + middle * 2 * n + 1 for middle in middles)
        primes = list(islice(filter(is_prime, candidates), count))
    if len(primes) < count:
        found = {0: "No prime", 1: "Only one prime"}.get(len(primes), f"Only {len(primes)} primes")
        verb = "are" if len(primes) > 1 else "is"
        raise ValueError(f"{found} of {bits} bits {verb} 1 modulo {2 * n}. Ask for more bits.")
    return primes
