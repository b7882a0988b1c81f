"""What an operation costs before anything has run it, for those who must plan."""

from __future__ import annotations

from functools import lru_cache
from math import isqrt, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ringmill.rings._layout import Layout, Shape

# From rings/auxiliary_primes.cpp: primes of 26 or 30 bits in 4-byte lanes, or of 50 or 62 bits in
# 8-byte lanes. Each pair is the bits that one of the narrower surely gives, and the bytes of its
# tables for each coefficient (TableWriter::bytes_needed, in the kernel set where that is most).
_MAX_AUXILIARY_PRIMES = 5
_NARROW_BITS, _NARROW_TABLE_BYTES = 24, 32
_WIDE_BITS, _WIDE_TABLE_BYTES = 49, 40
# A ring's own transform may add the roots of its pairs, and the swaps of the natural order.
_OWN_TABLE_BYTES = _WIDE_TABLE_BYTES + 8 + 4
_FULL_SIZE = 256  # a shorter transform may not fill a block of vectors, and then has wider lanes
_FIXED_BYTES = 8 << 10  # of a plan, or of a call
_TRANSFORMS_PER_TABLE = 20  # building a ring's tables takes about as long as these
# From rings/prime_transform.cpp: a longer transform has the tables of one part, and twists.
_LONGEST_WHOLE, _PART_SIZE = 1 << 18, 1 << 14
_LARGEST_BASIS_CHANGE = 768 << 10  # its weights or its digits, from 128 limbs to 128
_LINE_BYTES = 64


class Cost(NamedTuple):
    """The work that goes into each polynomial of a result."""

    transforms: int = 0
    transforms_per_term: int = 0  # of a sum of products
    passes: int = 0  # over the coefficients
    passes_per_term: int = 0
    scratch_rows: int = 0  # of 64-bit words, beside any that transforms need
    has_own_tables: bool = False  # which depend on its options, and are not the ring's

    @property
    def uses_tables(self) -> bool:
        return bool(self.transforms or self.transforms_per_term)

    def nanoseconds(self, layout: Layout, terms: int) -> int:
        """Return roughly the time on one core with 256-bit vectors."""
        transform, one_pass = _unit_nanoseconds(layout)
        transforms = self.transforms + terms * self.transforms_per_term
        return transforms * transform + (self.passes + terms * self.passes_per_term) * one_pass

    def table_nanoseconds(self, layout: Layout) -> int:
        """Return roughly the time to build the tables first, or 0 if that is not needed."""
        if not self.uses_tables or layout.has_tables:
            return 0
        return _TRANSFORMS_PER_TABLE * _unit_nanoseconds(layout)[0]

    def table_bytes(self, layout: Layout) -> int:
        """Return a bound on the memory of one modulus's tables, even while they are built."""
        if self.has_own_tables:
            return _LARGEST_BASIS_CHANGE + 4 * layout.n  # or the places of an automorphism
        return _sizes(layout).tables if self.uses_tables else 0

    def scratch_bytes(self, layout: Layout, items: int, terms: int, nanoseconds: int) -> int:
        """Return a bound on the memory of a call that gives some of `items` polynomials.

        The call lasts up to `nanoseconds`, or is one product modulo one prime.
        """
        rows = 8 * self.scratch_rows * layout.product_length
        if not self.uses_tables:
            digits = (2 << 10) * len(layout.moduli) if self.has_own_tables else 0
            return _FIXED_BYTES + rows + digits
        # rings/operand_reuse.hpp keeps the shorter sweep of a broadcast, and one row of the other.
        # Those spectra are at most 3 for every 8 transforms that the call is reckoned to take.
        kept = 0
        if items > 1:
            affordable = 3 * nanoseconds // (8 * _unit_nanoseconds(layout)[0])
            kept = min((1 + isqrt(items)) * max(terms, 1), affordable)
        sizes = _sizes(layout)
        rows += 16 * layout.product_length if terms > 1 else 0  # Products::sum_in_parts
        return _FIXED_BYTES + (3 + kept) * sizes.spectrum + sizes.words + rows


def slot_bytes(layout: Layout) -> int:
    """Return room for one transformed polynomial, modulo any one of the ring's moduli."""
    return -(-_sizes(layout).spectrum // 8) * 8


def spectrum_slots(layout: Layout, shape: Shape) -> NDArray[np.uint64]:
    """Return an array with a row of `slot_bytes` at each place, which starts on a cache line."""
    shape = (*shape, slot_bytes(layout) // 8)
    memory = np.empty(prod(shape) + _LINE_BYTES // 8, np.uint64)  # numpy asks for huge pages
    return memory[-memory.ctypes.data % _LINE_BYTES // 8 :][: prod(shape)].reshape(shape)


class _Sizes(NamedTuple):
    """Upper bounds in bytes, for any one of a ring's moduli and any kernel set."""

    spectrum: int  # one transformed polynomial
    words: int  # Convolution::scratch_words
    tables: int


@lru_cache(maxsize=256)
def _sizes(layout: Layout) -> _Sizes:
    n, bits = layout.n, (max(layout.moduli) - 1).bit_length()
    size = n if layout.wrap != "none" and not n & (n - 1) else 1 << (2 * n - 2).bit_length()
    entries = size if size <= _LONGEST_WHOLE else _PART_SIZE + size // 32
    tables = _FIXED_BYTES + 16 * entries  # the two trees of roots from which they are written
    is_short = size < _FULL_SIZE
    if layout.has_transform:
        tables += _OWN_TABLE_BYTES * entries
        if bits <= 62:  # a wider prime may leave its products to auxiliary ones
            return _Sizes(n * (8 if is_short or bits > 30 else 4 if bits > 14 else 2), 0, tables)
    needed = 2 * bits + n.bit_length() + 1
    narrow = min(-(-needed // _NARROW_BITS), _MAX_AUXILIARY_PRIMES)
    wide = -(-needed // _WIDE_BITS)
    tables += entries * max(narrow * _NARROW_TABLE_BYTES, wide * _WIDE_TABLE_BYTES)
    return _Sizes(size * max((8 if is_short else 4) * narrow, 8 * wide), 8 * size * narrow, tables)


@lru_cache(maxsize=256)
def _unit_nanoseconds(layout: Layout) -> tuple[int, int]:
    """Return the time of one transform, and of one pass over the coefficients."""
    lanes = sum(1 if q < 1 << 15 else 2 if q < 1 << 31 else 6 for q in layout.moduli)
    # Without a transform of its own, a ring is padded and computed modulo auxiliary primes.
    weight = lanes if layout.has_transform else 30 * len(layout.moduli)
    transform = weight * (30 + layout.n * (layout.n.bit_length() + 3) // 16)
    return transform, len(layout.moduli) * (30 + 2 * layout.product_length)
