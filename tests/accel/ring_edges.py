"""The moduli at which the kernels change, and operands that strain their lazy ranges."""

import numpy as np

from accel.ring_definition import prime_near

GOLDILOCKS = 2**64 - 2**32 + 1
EDGE_BITS = (14, 15, 26, 30, 31, 32, 50, 62, 63, 64)
DTYPES = tuple(map(np.dtype, ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8")))
OTHER_MODULI = (
    *(2, 3, 4, 255, 256, 8192, 10**9, 3 * 2**61, 2**64 - 59),
    *(2**bits + offset for bits in (16, 32, 63) for offset in (-1, 0, 1)),
    *(2**64 - 1, 2**64),
)


def edge_primes(n):
    """Return primes with a negacyclic transform: the least, and those on each side of each edge."""
    # 2^15 / 13107 is 2.5, the worst case for the 16-bit kernel's rounded reciprocal.
    starts = (2, 13107, *(2**bits for bits in EDGE_BITS))
    primes = {prime_near(start, 2 * n, direction) for start in starts for direction in (1, -1)}
    return sorted(primes - {None} | {GOLDILOCKS})


def random_values(rng, shape, dtype):
    limits = np.iinfo(dtype)
    return rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)


def extreme_rows(n, q):
    """Return uint64 rows of the largest residues, as unsigned and as centred values."""
    signs = np.random.default_rng(n).integers(0, 2, n)
    rows = [[value] * n for value in (q - 1, q // 2, min(q // 2 + 1, q - 1), 1, 0, 2**64 - 1)]
    rows.append([(q - 1) * (i % 2) for i in range(n)])
    rows.append([(q // 2 + int(sign)) % q for sign in signs])
    return np.array(rows, np.uint64)


def limit_rows(n, dtype):
    limits = np.iinfo(dtype)
    alternating = [limits.min if i % 2 else limits.max for i in range(n)]
    return np.array([[limits.min] * n, [limits.max] * n, alternating], dtype)
