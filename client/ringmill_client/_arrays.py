"""A caller's coefficients as exact integer arrays, and those in .npy form."""

from __future__ import annotations

import io
import operator
from collections.abc import MutableSequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ringmill_client._fields import RingFields, integer
from ringmill_client._stand_ins import Kept, StandIn, joined

Array = NDArray[Any]
Operand = Array | Kept | StandIn

_NPY_FORMAT: Any = np.lib.format  # which older numpy leaves without annotations
NPY = "application/x-npy"
NPY_HEADER_BYTES = 512  # a bound, for any number of axes
_MAX_AXES = 24
_ROWS = (list, tuple, range, np.ndarray)
# Classes that list the highest power first, by package and name, and how each is turned round.
_DESCENDING = {
    ("numpy", "poly1d"): "coeffs[::-1]",
    ("galois", "Poly"): "coeffs[::-1]",
    ("sympy", "Poly"): "all_coeffs()[::-1]",
}
_RANGES = {  # the narrowest first
    np.dtype(code): (np.iinfo(code).min, np.iinfo(code).max)
    for code in ("<i1", "<u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8")
}


def narrowest(low: int, high: int) -> np.dtype[Any] | None:
    holding = (dtype for dtype, (least, most) in _RANGES.items() if least <= low and high <= most)
    return next(holding, None)


def _place(name: str, array: Array, flat_index: int) -> str:
    return name + "".join(f"[{i}]" for i in np.unravel_index(flat_index, array.shape))


def _refuse_descending(name: str, given: object) -> None:
    for kind in type(given).__mro__:
        if remedy := _DESCENDING.get((kind.__module__.partition(".")[0], kind.__name__)):
            raise TypeError(
                f"{name} is a {kind.__name__}, which lists the highest power first, but "
                f"coefficients run from x^0 up. Pass its {remedy}, padded with zeros."
            )


def _check_arrays(name: str, given: Any, depth: int = 0) -> None:
    """Look at each array before numpy joins them, which drops masks and makes integers of times."""
    if isinstance(given, np.ndarray):
        if given.dtype.kind in "mM":
            raise TypeError(f"{name} has dtype {given.dtype}, but coefficients are integers.")
        if isinstance(given, np.ma.MaskedArray) and np.any(given.mask):
            raise ValueError(f"{name} has masked values. Fill them first.")
    elif not isinstance(given, list | tuple | MutableSequence):
        _refuse_descending(name, given)
    elif given and not isinstance(given[0], _ROWS):
        _refuse_descending(f"{name}[0]", given[0])
    elif given:
        if depth == _MAX_AXES:
            raise ValueError(f"{name.partition('[')[0]} has more than {_MAX_AXES} axes.")
        for place, row in enumerate(given):
            _check_arrays(f"{name}[{place}]", row, depth + 1)


def _as_array(name: str, given: Any) -> Array:
    _check_arrays(name, given)
    if isinstance(given, list | tuple):
        kinds = {row.dtype if type(row) is np.ndarray else np.dtype(object) for row in given}
        # Left to itself, numpy makes floats of [-1, 2**63] and a 1 of True.
        dtype = kinds.pop() if len(kinds) == 1 else np.dtype(object)
        try:
            return np.array(given, dtype if dtype.kind in "iu" else object)
        except ValueError:
            raise ValueError(f"The rows of {name} differ in shape.") from None
    array = np.asarray(given)
    if array.ndim == 0:
        raise TypeError(f"{name} must be a list or an array, not {type(given).__name__}.")
    if array.dtype.kind not in "iuO":
        raise TypeError(f"{name} has dtype {array.dtype}, but coefficients are integers.")
    return array


def _is_integer_type(kind: type) -> bool:
    # galois's Poly has __index__ too, which packs all its coefficients into one number.
    lookalike = issubclass(kind, bool | np.bool_ | np.timedelta64 | np.ndarray)
    return hasattr(kind, "__index__") and not lookalike and not hasattr(kind, "coeffs")


def _python_integers(name: str, objects: Array) -> Array:
    items = objects.ravel().tolist()
    kinds = set(map(type, items))
    if kinds <= {int}:
        return objects
    if not all(map(_is_integer_type, kinds)):
        index = next(i for i, item in enumerate(items) if not _is_integer_type(type(item)))
        place = _place(name, objects, index)
        _refuse_descending(place, items[index])
        raise TypeError(f"{place} is of type {type(items[index]).__name__}, not an integer.")
    return np.array([*map(operator.index, items)], dtype=object).reshape(objects.shape)


def _rectangular(name: str, given: Any) -> Array:
    array = _as_array(name, given)
    if array.dtype == object and array.size and isinstance(array.flat[0], _ROWS):
        raise ValueError(f"The rows of {name} differ in shape.")
    if array.ndim > _MAX_AXES:
        raise ValueError(f"{name} has more than {_MAX_AXES} axes.")
    return array


def exponents(name: str, given: Any, period: int) -> Operand:
    """Give an integer of any size, or an array of them, as a narrow array congruent to it."""
    if isinstance(given := joined(given), Kept | StandIn):
        return given
    if not isinstance(given, list | tuple | range) and not getattr(given, "shape", ()):
        return np.array(integer(name, given) % period, narrowest(0, period))
    array = _rectangular(name, given)
    exact = _python_integers(name, array) if array.dtype == object else array.astype(object)
    return np.asarray(exact % period, narrowest(0, period))


def operand(
    name: str, given: Any, ring: RingFields, extra_axes: int = 0, products_too: bool = False
) -> Operand:
    """Check an operand, and give it in the narrowest dtype, since the link is the slow part."""
    given = joined(given)
    array = given if isinstance(given, Kept | StandIn) else _rectangular(name, given)
    tail = ring.polynomial
    if products_too and array.shape[-1:] == (ring.product_length,):
        tail = (*tail[:-1], ring.product_length)
    if len(array.shape) < len(tail) + extra_axes or array.shape[-len(tail) :] != tail:
        axes = ", ".join(map(str, ("...", *"kl"[2 - extra_axes :], *tail)))
        raise ValueError(f"{name} has shape {array.shape}, but the ring needs ({axes}).")
    if isinstance(array, Kept | StandIn):
        return array
    array, distinct, low, high = _within_64_bits(name, array)
    dtype = narrowest(low, high)
    if dtype is None:
        moduli = np.array(ring.moduli, dtype=object).reshape(*tail[:-1], 1)
        return np.asarray(array % moduli, np.uint64)
    return np.broadcast_to(distinct.astype(dtype, copy=False), array.shape)


def _within_64_bits(name: str, array: Array) -> tuple[Array, Array, int, int]:
    """Give the integers, those of them that are not repeats, the least and the greatest."""
    if array.dtype == object:
        array = _python_integers(name, array)
    # An axis that numpy.broadcast_to made is narrowed once, not once for each repeat.
    distinct = array[(*(slice(None if stride else 1) for stride in array.strides), ...)]
    low, high = (int(distinct.min()), int(distinct.max())) if array.size else (0, 0)
    if low < -(2**63) or high >= 2**64:
        index = int(array.argmin() if low < -(2**63) else array.argmax())
        raise ValueError(f"{_place(name, array, index)} is outside -2^63 to 2^64 - 1.")
    return array, distinct, low, high


def stackable(narrow: np.dtype[Any], own: np.dtype[Any], is_signed: bool) -> np.dtype[Any]:
    """Give a type for a value in a program, which stacks with whatever its own type would."""
    if narrow.itemsize == 8:
        return own.newbyteorder("=")
    return narrow if is_signed else np.dtype(f"u{narrow.itemsize}")


def narrowed(array: Array) -> Array:
    """Give a program's input in the narrowest type that is `stackable`."""
    if array.itemsize == 1:
        return array
    _, _, low, high = _within_64_bits("", array)
    narrow = narrowest(low, high)
    assert narrow is not None
    return array.astype(stackable(narrow, array.dtype, low < 0), copy=False)


def frozen(name: str, given: Any) -> tuple[Array, np.dtype[Any]]:
    """Give a narrow, read-only copy of an operand whose ring is not yet known, and its own type."""
    array = _rectangular(name, given)
    if array.dtype == object:
        array, _, low, high = _within_64_bits(name, array)
        if narrowest(low, high) is None:
            raise ValueError(f"{name} has both negative integers and some of 2^63 or more.")
        array = array.astype(np.int64 if high < 2**63 else np.uint64)
    copy = np.array(narrowed(array), order="C")
    copy.flags.writeable = False
    return copy, array.dtype


def result_dtype(ring: RingFields, asked: DTypeLike | None) -> np.dtype[Any]:
    largest = max(ring.moduli) - 1
    if asked is None:
        return np.dtype(np.int64 if largest < 2**63 else np.uint64)
    dtype = _integer_dtype(asked)
    if np.iinfo(dtype).max < largest:
        raise ValueError(f"dtype {dtype} cannot hold q - 1 = {largest}.")
    return dtype


def digit_dtype(largest: int, asked: DTypeLike | None) -> np.dtype[Any]:
    dtype = np.dtype(np.int64) if asked is None else _integer_dtype(asked)
    if dtype != np.int64 and (dtype.kind != "i" or np.iinfo(dtype).max < largest):
        raise ValueError(f"dtype {dtype} cannot hold digits from -{largest} to {largest}.")
    return dtype


def _integer_dtype(asked: DTypeLike) -> np.dtype[Any]:
    dtype: np.dtype[Any] = np.dtype(asked)
    if dtype.kind not in "iu" or not dtype.isnative:
        raise TypeError(f"dtype is {dtype}, but must be an integer type in native byte order.")
    return dtype


def npy_parts(array: Array) -> tuple[bytes, memoryview]:
    array = np.asarray(array, order="C")
    header = io.BytesIO()
    fields = {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape}
    _NPY_FORMAT.write_array_header_1_0(header, fields)
    return header.getvalue(), array.reshape(-1).view(np.uint8).data
