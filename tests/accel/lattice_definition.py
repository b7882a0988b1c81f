"""The operations beyond products, by their definitions, on lists of Python's integers."""

from fractions import Fraction
from math import floor

import numpy as np


def array_of(ring, integers):
    """Return the residues of some integers, as the ring holds them."""
    rows = np.array([[x % q for x in integers] for q in ring.moduli], np.uint64)
    return rows if isinstance(ring.q, tuple) else rows[0]


def convert(integers, whole, centered):
    return [x - whole if centered and 2 * x > whole else x for x in integers]


def switch(integers, whole, target):
    return [floor(Fraction(x * target, whole) + Fraction(1, 2)) for x in integers]


def boundaries(whole, target, steps):
    """Return the integers on each side of where centering or rounding changes its mind."""
    near = [0, whole // 2, *((2 * step + 1) * whole // (2 * target) for step in steps)]
    return [(x + offset) % whole for x in near for offset in (-1, 0, 1, 2)]


def with_powers(a, power_of, wrap):
    """Return the sum of a[i] times x^power_of(i)."""
    n, result = len(a), [0] * len(a)
    for i, x in enumerate(a):
        turns, place = divmod(power_of(i), n)
        result[place] += -x if turns % 2 and wrap == "negacyclic" else x
    return result


def packed(residues, bits):
    whole = sum(x << bits * i for i, x in enumerate(residues))
    return whole.to_bytes(-(-len(residues) * bits // 8), "little")


def assert_digits(digits, a, q, bits):
    levels = next(count for count in range(1, 65) if 2 ** (bits * count) >= q)
    assert digits.shape == (levels, len(a))
    rows = digits.tolist()
    assert max(abs(x) for row in rows for x in row) <= 2 ** (bits - 1)
    sums = [sum(x << bits * j for j, x in enumerate(column)) for column in zip(*rows, strict=True)]
    assert [x % q for x in sums] == [x % q for x in a]
