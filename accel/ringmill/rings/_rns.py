"""Between integers of any size and their residues modulo several primes."""

from __future__ import annotations

from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ringmill._ntt_native import integers_of_digits, words_of_integers
from ringmill.rings import _kernels, _outputs
from ringmill.rings._bases import WORD_BITS, centering_offset
from ringmill.rings._integers import MAX_AXES, Integers, exact_integers, leading_shape
from ringmill.rings._layout import Layout, Shape

_WORD = np.dtype(np.uint64)


def split(layout: Layout, integers: Any, dtype: Any, out: Any, threads: int) -> Integers:
    result_dtype = layout.result_dtype(_outputs.dtype_wanted(dtype, out))
    words = _words(layout, integers)
    shape = (*words.shape[:-2], len(layout.moduli), words.shape[-1])
    step = _kernels.residues_of_words(layout, words)
    return _outputs.computed(step, layout, shape, result_dtype, out, threads)


def join(layout: Layout, a: Any, centered: bool, out: Any, threads: int) -> NDArray[np.object_]:
    if _outputs.dtype_wanted(None, out) is not None and out.dtype != object:
        raise TypeError(f"out holds {out.dtype}, but Python's integers need dtype object.")
    residues = layout.operand(a, "a", products_too=True)
    shape = residues.shape[:-2] + residues.shape[-1:]
    _outputs.check_shape(out, shape)
    step = _kernels.digits_of_residues(layout, residues, centered)
    digits = _outputs.computed(step, layout, residues.shape, _WORD, threads=threads)
    offset = centering_offset(layout.moduli) if centered else 0
    words = [offset >> at & (1 << WORD_BITS) - 1 for at in range(0, offset.bit_length(), WORD_BITS)]
    result = np.empty(shape, object)
    integers_of_digits(digits.reshape(-1, *digits.shape[-2:]), layout.moduli, words, result)
    return _outputs.delivered(result, out)


def _words(layout: Layout, integers: Any) -> Integers:
    """Return (..., words, n) signed words, of which each is worth 2^WORD_BITS of the one before."""
    lengths = (layout.n, layout.product_length)
    shape: Shape = ()
    if type(integers) is list:
        shape = leading_shape(integers, "integers")
    elif type(integers) is np.ndarray and integers.dtype == object and integers.ndim <= MAX_AXES:
        shape, integers = integers.shape, np.asarray(integers, order="C")
    # One long integer must not make them all take its room.
    most = 2 * len(layout.moduli) + 1
    words = None
    if shape and shape[-1] in lengths:
        words = words_of_integers(integers, shape, most)
    if words is None:
        found = exact_integers(integers, "integers", lengths, f"ring {layout.label} needs")
        if not isinstance(found, tuple):
            return found[..., None, :]
        (flat, shape), whole = found, prod(layout.moduli)
        reduced = np.array([x % whole for x in flat], object)
        words = words_of_integers(reduced, shape, most)
        assert words is not None
    return words.reshape(*shape[:-1], *words.shape[1:])
