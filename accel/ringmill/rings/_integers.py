"""A caller's lists and arrays as exact integer arrays, or an error that says where they are not."""

from __future__ import annotations

import operator
from collections.abc import MutableSequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ringmill._copying import contiguous
from ringmill._ntt_native import read_lists
from ringmill.rings._fields import shown, whole_number

Integers = NDArray["np.integer[Any]"]  # numpy 1.21 cannot subscript this at run time

MAX_AXES = 24  # numpy 1 stops at 32, and the operations add a few
_TRUSTED_SIZE = 1 << 22
_NESTED = (list, tuple, range)
# Classes that list the highest power first, by package and name, and how each is turned round.
_DESCENDING = {
    ("numpy", "poly1d"): "coeffs[::-1]",
    ("galois", "Poly"): "coeffs[::-1]",
    ("sympy", "Poly"): "all_coeffs()[::-1]",
}


def place_name(name: str, index: tuple[int, ...]) -> str:
    return name + "".join(f"[{i}]" for i in index)


def _is_row(value: object) -> bool:
    return isinstance(value, _NESTED) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _unwrapped(value: Any) -> Any:
    """Return the array behind a kept operand or a tensor that stands in a list."""
    wraps_array = hasattr(value, "__array__") and getattr(value, "shape", ()) != ()
    return np.asanyarray(value) if wraps_array else value


def _is_integer_type(kind: type) -> bool:
    # galois's Poly has __index__ too, which packs all its coefficients into one number.
    lookalike = issubclass(kind, bool | np.bool_ | np.timedelta64 | np.ndarray)
    return hasattr(kind, "__index__") and not lookalike and not hasattr(kind, "coeffs")


def _refuse_descending(value: object, place: str) -> None:
    for kind in type(value).__mro__:
        if remedy := _DESCENDING.get((kind.__module__.partition(".")[0], kind.__name__)):
            raise TypeError(
                f"{place} is a {kind.__name__}, which lists the highest power first, but "
                f"coefficients run from x^0 up. Pass its {remedy}, padded with zeros."
            )


def leading_shape(value: Any, name: str) -> tuple[int, ...]:
    """Return the shape that `value` has if all its rows are like its first."""
    shape: list[int] = []
    while _is_row(value := _unwrapped(value)):
        if len(shape) == MAX_AXES:
            raise ValueError(f"{name} has more than {MAX_AXES} axes.")
        shape.append(len(value))
        value = value[0] if len(value) else None
    return tuple(shape)


def _gather(value: Any, shape: tuple[int, ...], place: str, needs: str, flat: list[int]) -> None:
    """Append the integers of `value` to `flat`, having checked that it has this shape."""
    if not _is_row(value := _unwrapped(value)):
        _refuse_descending(value, place)
        raise ValueError(f"{place} is {shown(value)}, where a list is expected.")
    if len(value) != shape[0]:
        if len(value):
            _refuse_descending(value[0], f"{place}[0]")
        if len(shape) == 1:
            raise ValueError(f"{place} has {len(value)} coefficients, but {needs} {shape[0]}.")
        raise ValueError(f"{place} has {len(value)} rows, but those before it have {shape[0]}.")
    if len(shape) > 1:
        for i, row in enumerate(value):
            _gather(row, shape[1:], f"{place}[{i}]", needs, flat)
    elif isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in "iu":
        flat += value.tolist()
    elif set(map(type, value)) <= {int}:
        flat += value if isinstance(value, _NESTED) else value.tolist()
    elif all(map(_is_integer_type, set(map(type, value)))):
        flat += map(operator.index, value)
    else:
        i, entry = next((i, x) for i, x in enumerate(value) if not _is_integer_type(type(x)))
        _refuse_descending(entry, f"{place}[{i}]")
        raise TypeError(f"{place}[{i}] is {shown(entry)}, but must be an integer.")


def exact_integers(
    value: Any, name: str, lengths: tuple[int, ...], needs: str
) -> Integers | tuple[list[int], tuple[int, ...]]:
    """Return an integer array, or else the Python integers of a nested list, and its shape.

    The last axis must have one of the `lengths`. `needs` is as "ring ml-kem needs".
    """
    if not isinstance(value, _NESTED):
        if isinstance(value, np.ma.MaskedArray) and np.any(value.mask):
            raise ValueError(f"{name} has masked values. Fill them first.")
        if not isinstance(value, np.ndarray):
            _refuse_descending(value, name)
            if isinstance(value, MutableSequence) and value:
                _refuse_descending(value[0], f"{name}[0]")
        array = np.asarray(value)
        if array.ndim == 0:
            raise TypeError(f"{name} must be a list or array of integers, not {shown(value)}.")
        if array.dtype.kind not in "iuO":
            raise TypeError(f"{name} holds {array.dtype.name} values, but must hold integers.")
        if array.ndim > MAX_AXES:
            raise ValueError(f"{name} has more than {MAX_AXES} axes.")
        if array.shape[-1] not in lengths:
            each = name if array.ndim == 1 else f"Each row of {name}"
            raise ValueError(
                f"{each} has {array.shape[-1]} coefficients, but {needs} {lengths[0]}."
            )
        if array.dtype.kind != "O":
            return array
        if array.size == 0:
            return [], array.shape
        value = array
    shape = leading_shape(value, name)
    if shape[-1] not in lengths:
        shape = (*shape[:-1], lengths[0])
    # Rows after a long first one may be short, so a large shape must be earned before it is made.
    if prod(shape) <= _TRUSTED_SIZE and read_lists(value, words := np.empty(shape, np.int64)):
        return words
    flat: list[int] = []
    _gather(value, shape, name, needs, flat)
    return flat, shape


def to_words(flat: list[int], shape: tuple[int, ...], name: str) -> NDArray[Any]:
    """Return an int64 or a uint64 array, or one of Python integers if it would take both."""
    try:
        return np.array(flat, np.int64).reshape(shape)
    except OverflowError:
        least, most = min(flat), max(flat)
    if least < -(1 << 63) or most >> 64 > 0:
        culprit = least if least < -(1 << 63) else most
        index = tuple(map(int, np.unravel_index(flat.index(culprit), shape)))
        raise ValueError(
            f"{place_name(name, index)} is {shown(culprit)}, but coefficients must be from "
            "-2^63 to 2^64 - 1. Reduce it first."
        )
    return np.array(flat, np.uint64 if least >= 0 else object).reshape(shape)


def _of_any_length(value: Any, name: str) -> Integers | tuple[list[int], tuple[int, ...]]:
    shape = leading_shape(value, name) if isinstance(value, _NESTED) else np.shape(value)
    return exact_integers(value, name, shape[-1:], "its first row has")


def integers_of_any_length(value: Any, name: str) -> NDArray[Any]:
    """Return an operand that has no ring. Its dtype is object if it takes both -1 and 2^63."""
    found = _of_any_length(value, name)
    return to_words(*found, name) if isinstance(found, tuple) else found


def exponents(value: Any, name: str, period: int) -> Integers:
    """Return an integer of any size, or an array of them, as an array that is congruent to it."""
    if isinstance(value, np.ndarray) and not value.ndim and value.dtype.kind in "iu":
        return np.asarray(value)
    if not _is_row(value := _unwrapped(value)):
        return np.array(whole_number(value, name) % period)
    found = _of_any_length(value, name)
    if not isinstance(found, tuple):
        return found
    return np.array([k % period for k in found[0]], np.int64).reshape(found[1])


def frozen_integers(value: Any, name: str) -> NDArray[Any]:
    """Return a read-only copy of an operand whose ring is not yet known."""
    array = np.array(integers_of_any_length(value, name), order="C")
    array.flags.writeable = False
    return array


def with_plain_rows(array: Integers) -> Integers:
    """Return the array with adjacent coefficients in the machine's byte order.

    Copies only if it must, and never along an axis that is broadcast.
    """
    if array.dtype.isnative and (array.strides[-1] == array.itemsize or array.shape[-1] == 1):
        return array
    distinct = array[tuple(slice(None if stride else 1) for stride in array.strides[:-1])]
    plain = contiguous(distinct, array.dtype.newbyteorder("="))
    return np.broadcast_to(plain, array.shape)
