"""Plain products of sequences of any lengths, by cyclic products that are long enough."""

from __future__ import annotations

from functools import cache
from math import prod
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ringmill._copying import contiguous
from ringmill._workers import thread_count
from ringmill.rings import _outputs
from ringmill.rings._fields import MAX_N, whole_number
from ringmill.rings._integers import Integers, integers_of_any_length, place_name
from ringmill.rings._layout import numpy_type
from ringmill.rings._primes import find_primes
from ringmill.rings._ring import Ring, layout_of, residues, unchecked_ring
from ringmill.rings._shapes import broadcast_batches

# A long sequence is taken in blocks of this many times the short one, of which one is overlap.
_BLOCK_GROWTH = 8
_LEAST_BLOCK = 4096


def convolve(
    a: ArrayLike,
    b: ArrayLike,
    q: int | None = None,
    dtype: DTypeLike | None = None,
    workers: int | None = 1,
    *,
    out: Integers | None = None,
) -> Integers:
    """Return the plain product of two sequences of any lengths.

    Operands of shapes (..., j) and (..., k) give (..., j + k - 1), and their batch axes broadcast.
    The product is taken modulo `q`, which is from 2 to 2^64. Without `q` it is taken over the
    integers, as int64, and a coefficient that does not fit raises OverflowError. The other
    arguments and errors are those of `Ring.multiply`.

    >>> from ringmill import convolve
    >>> convolve([1, -2], [3, 4, 5])
    array([  3,  -2,  -3, -10])
    >>> convolve([1, -2], [3, 4, 5], 7)
    array([3, 5, 4, 4])
    """
    threads, wanted = thread_count(workers), _outputs.dtype_wanted(dtype, out)
    if q is not None:
        q = whole_number(q, "q")
        wanted = layout_of(Ring(1, q)).result_dtype(wanted)
    elif wanted is not None and numpy_type(wanted) != np.int64:
        raise TypeError(f"Without q the product is int64, not {numpy_type(wanted)}.")
    x, y = integers_of_any_length(a, "a"), integers_of_any_length(b, "b")
    length = x.shape[-1] and y.shape[-1] and x.shape[-1] + y.shape[-1] - 1
    shape = (*broadcast_batches(x.shape[:-1], y.shape[:-1], "ab", (x, y)), length)
    _outputs.check_shape(out, shape)
    if not prod(shape):
        result = np.empty(shape, np.int64 if q is None else wanted)
    elif q is None:
        result = _over_integers(x, y, threads)
    else:
        result = _modulo(x, y, q, wanted, threads)
    return _outputs.delivered(contiguous(result, result.dtype) if out is None else result, out)


def _modulo(a: NDArray[Any], b: NDArray[Any], q: int, dtype: Any, threads: int) -> Integers:
    long, short = (a, b) if a.shape[-1] >= b.shape[-1] else (b, a)
    overlap = short.shape[-1] - 1
    length = long.shape[-1] + overlap
    size = min(length, max(_BLOCK_GROWTH * overlap, _LEAST_BLOCK), MAX_N)
    size = 1 << (size - 1).bit_length()
    if size < length and 2 * overlap > size:
        return _in_halves(long, short, q, dtype, threads)
    ring, factor = Ring(size, q, "cyclic"), _padded(short, q, 0, size)
    if size >= length:
        return ring.multiply(_padded(long, q, 0, size), factor, dtype, threads)[..., :length]
    # Only the first `overlap` coefficients of each block's product have wrapped round.
    step = size - overlap
    padded = _padded(long, q, overlap, -(-length // step) * step + overlap)
    blocks = sliding_window_view(padded, size, axis=-1)[..., ::step, :]
    products = ring.multiply(blocks, factor[..., None, :], dtype, threads)
    return products[..., overlap:].reshape(*products.shape[:-2], -1)[..., :length]


def _in_halves(
    long: NDArray[Any], short: NDArray[Any], q: int, dtype: Any, threads: int
) -> Integers:
    """For a shorter sequence that would still fill most of the largest ring."""
    half = short.shape[-1] // 2
    upper = _modulo(long, short[..., half:], q, dtype, threads)
    result = _padded(upper, q, half, half + upper.shape[-1])
    lower = _modulo(long, short[..., :half], q, dtype, threads)
    start = result[..., : lower.shape[-1]]
    unchecked_ring(lower.shape[-1], q).add(start, lower, out=start)
    return result


def _padded(values: NDArray[Any], q: int, before: int, length: int) -> Integers:
    if values.dtype == object:  # no machine type holds both -1 and 2^63, but one holds residues
        values = (values % q).astype(np.uint64)
    padded = np.zeros((*values.shape[:-1], length), values.dtype.newbyteorder("="))
    padded[..., before : before + values.shape[-1]] = values
    return padded


def _over_integers(a: NDArray[Any], b: NDArray[Any], threads: int) -> Integers:
    """Work modulo as few primes as the sizes of the operands allow."""
    sizes = (max(-int(x.min()), int(x.max())) for x in (a, b))
    bound = prod(sizes) * min(a.shape[-1], b.shape[-1])
    primes = next(some for some in _bases_for_integers() if prod(some) > 2 * bound)
    limbs = np.stack([_modulo(a, b, prime, np.int64, threads) for prime in primes], axis=-2)
    ring = unchecked_ring(limbs.shape[-1], primes)
    result = ring.convert(limbs, unchecked_ring(ring.n, 1 << 64), workers=threads).view(np.int64)
    if bound >> 63:
        fitted = residues(ring, np.broadcast_to(result[..., None, :], limbs.shape))
        if len(wrong := np.argwhere((fitted != limbs).any(axis=-2))):
            raise OverflowError(
                f"{place_name('product', tuple(wrong[0]))} does not fit int64. Give a modulus q, "
                "or use an RNS ring with wrap='none'."
            )
    return result


@cache
def _bases_for_integers() -> list[tuple[int, ...]]:
    """Four of these primes hold any sum of 2^70 products of 64-bit integers."""
    primes = find_primes(MAX_N // 2, 50, 4)
    return [tuple(primes[: count + 1]) for count in range(len(primes))]
