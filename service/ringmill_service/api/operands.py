"""Operands in JSON, turned into arrays a run of elements at a time."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, compress, repeat
from operator import not_
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ringmill.rings import MAX_AXES, Ring, layout_of, residues
from ringmill_service.api.integers import (
    LARGEST_SAFE_NUMBER,
    are_decimal,
    exact_integer,
    long_integer,
)
from ringmill_service.api.json_pieces import LongList, Run, as_int64, leading_shape
from ringmill_service.api.rounded_numbers import LARGE_NUMBER, Magnitudes, were_rounded
from ringmill_service.problems import ProblemError, quoted


class _Block(NamedTuple):
    """A run of elements that is an array of integers."""

    words: NDArray[np.int64]  # modulo 2^64
    high: NDArray[np.bool_] | None  # which values are 2^63 or more, if any is
    numbers: Magnitudes | None  # the large ones that were not strings; None if all are plain int64

    def first_value(self) -> int:
        word = int(self.words.flat[0]) if self.words.size else 0
        return word % (1 << 64) if self.high is not None and self.high[0] else word

    def large_numbers(self) -> Magnitudes:
        return _large(np.abs(self.words).view(np.uint64)) if self.numbers is None else self.numbers


class _Outline(list[Any]):
    """The ring copies a plain list in one long call, but reads any other a row at a time."""


def read_operand(value: object, name: str, ring: Ring, products_too: bool) -> NDArray[Any] | None:
    """The array, or None if the value is not polynomials of this ring; `outline` then tells why."""
    blocks: list[_Block] = []
    shape = _collect(value, 0, blocks) if isinstance(value, list | LongList) else None
    if shape is None or shape[-1] not in _row_lengths(ring, products_too):
        return None
    words = _joined([block.words for block in blocks]).reshape(shape)
    try:
        layout_of(ring).operand(words, name, products_too)
    except ValueError as error:
        raise ProblemError("invalid_operand", str(error)) from None
    signed = all(block.high is None for block in blocks)
    if (
        not signed
        or int(words.min()) < -LARGEST_SAFE_NUMBER
        or int(words.max()) > LARGEST_SAFE_NUMBER
    ):
        _refuse_if_rounded(_joined([block.large_numbers() for block in blocks]), name)
    if signed:
        return words

    high = _high(blocks)
    blocks.clear()
    negative, unsigned = (words < 0) & ~high.reshape(shape), words.view(np.uint64)
    if negative.any():  # no machine type holds both -1 and 2^63, but one holds residues
        np.copyto(unsigned, residues(ring, words, np.uint64), where=negative)
    return unsigned


def read_exponents(value: object, name: str, period: int) -> NDArray[np.int64]:
    """An integer, or lists of them, modulo the period."""
    if not isinstance(value, list | LongList):
        return np.array(_scalar(value, name) % period, np.int64)
    words, high = _words_of(value, name)
    return np.asarray(words % period + high * ((1 << 64) % period))


def read_array(value: object, name: str) -> NDArray[Any]:
    """Integers that have no ring as yet, and so must all fit int64, or all fit uint64."""
    is_list = isinstance(value, list | LongList)
    words, high = _words_of(value if is_list else [str(_scalar(value, name))], name)
    if high.any() and ((words < 0) & ~high).any():
        detail = f"{name} has both negative integers and some of 2^63 or more. Reduce them first."
        raise ProblemError("invalid_operand", detail)
    array = words.view(np.uint64) if high.any() else words
    return array if is_list else array.reshape(())


def _scalar(value: object, name: str) -> int:
    try:
        return long_integer(value)
    except ValueError as error:
        raise ProblemError("invalid_operand", f"{name} {error}.") from None


def _words_of(value: Any, name: str) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Return lists of any shape modulo 2^64, and which of their values are 2^63 or more."""
    blocks: list[_Block] = []
    if (shape := _collect(value, 0, blocks)) is None:
        _outline(value, name, 0)
        detail = f"{name} must be lists of equal lengths, of integers from -2^63 to 2^64 - 1."
        raise ProblemError("invalid_operand", detail)
    _refuse_if_rounded(_joined([block.large_numbers() for block in blocks]), name)
    return _joined([block.words for block in blocks]).reshape(shape), _high(blocks).reshape(shape)


def _high(blocks: list[_Block]) -> NDArray[np.bool_]:
    return _joined([np.zeros(b.words.size, bool) if b.high is None else b.high for b in blocks])


def outline(value: object, name: str, ring: Ring, products_too: bool) -> list[Any]:
    """Nested lists with the same faults as the value, for the ring to name.

    Raises at what is not an integer, and at a list of the wrong length. The ring would find that
    too, but only after it had gathered all the coefficients before it, which stalls the process.
    """
    lists = _outline(value, name, 0)
    shape = []
    first: object = lists
    while isinstance(first, list):
        shape.append(len(first))
        first = first[0] if first else None
    if shape[-1] in _row_lengths(ring, products_too):
        _check_shape(lists, shape, name, layout_of(ring).label)
    return lists


def _row_lengths(ring: Ring, products_too: bool) -> tuple[int, ...]:
    return (ring.n, layout_of(ring).product_length) if products_too else (ring.n,)


def _check_shape(value: object, shape: list[int], place: str, label: str) -> None:
    """The errors are worded as the ring words them."""
    if not shape:
        if isinstance(value, list):
            raise ProblemError("invalid_operand", f"{place} is a list, but must be an integer.")
    elif not isinstance(value, list):
        raise ProblemError("invalid_operand", f"{place} is {value}, where a list is expected.")
    elif len(value) != shape[0]:
        rule = "rows, but those before it have"
        if len(shape) == 1:
            rule = f"coefficients, but ring {label} needs"
        raise ProblemError("invalid_operand", f"{place} has {len(value)} {rule} {shape[0]}.")
    elif len(shape) > 1 or list in map(type, value):
        checked = None
        for index, element in enumerate(value):
            if element is not checked:
                _check_shape(element, shape[1:], f"{place}[{index}]", label)
            checked = element


def _outline(value: object, place: str, depth: int) -> list[Any]:
    """A run without a fault becomes its first value, repeated: no error can quote any other."""
    if not isinstance(value, list | LongList):
        raise ProblemError("invalid_operand", f"{place} is {quoted(value)}, not a list.")
    if depth == MAX_AXES:
        raise ProblemError("invalid_operand", f"{place} nests more than {MAX_AXES} lists deep.")
    elements: list[Any] = [] if depth else _Outline()
    for run in _runs_of(value):
        if isinstance(value, LongList) and (block := _read_run(run, depth)):
            repeated: Any = block.first_value()
            for length in reversed(block.words.shape):
                repeated = [repeated] * length
            elements += repeated
            continue
        for index, element in enumerate(
            run if isinstance(run, list) else run.tolist(), len(elements)
        ):
            if isinstance(element, list | LongList):
                elements.append(_outline(element, f"{place}[{index}]", depth + 1))
                continue
            try:
                elements.append(exact_integer(element))
            except ValueError as error:
                raise ProblemError("invalid_operand", f"{place}[{index}] {error}.") from None
    return elements


def _refuse_if_rounded(large_numbers: Magnitudes, name: str) -> None:
    if were_rounded(large_numbers):
        raise ProblemError(
            "invalid_operand",
            f"{name} has been rounded: every number above 2^53 in it is exactly as JavaScript "
            f"prints a double, such as {large_numbers.max()}. Send such integers as decimal "
            "strings, which are always taken as they are.",
        )


def _runs_of(value: list[Any] | LongList) -> Iterable[Run]:
    return value.runs() if isinstance(value, LongList) else [value]


def _joined(arrays: list[NDArray[Any]]) -> NDArray[Any]:
    return arrays[0] if len(arrays) == 1 else np.concatenate([array.ravel() for array in arrays])


def _collect(
    value: list[Any] | LongList, depth: int, blocks: list[_Block]
) -> tuple[int, ...] | None:
    """Append the value's blocks in order, and return its shape if it has one."""
    if depth == MAX_AXES:
        return None
    element_shapes = set()
    for run in _runs_of(value):
        if len(run) == 1 and isinstance(run[0], LongList):
            element_shapes.add(_collect(run[0], depth + 1, blocks))
        elif block := _read_run(run, depth):
            element_shapes.add(block.words.shape[1:])
            blocks.append(block)
        else:
            return None
        if len(element_shapes) > 1 or None in element_shapes:
            return None
    shape = element_shapes.pop()
    return None if shape is None else (len(value), *shape)


def _read_run(run: Run, depth: int) -> _Block | None:
    words = as_int64(run) if isinstance(run, list) else run
    if words is not None:
        return _Block(words, None, None) if depth + words.ndim <= MAX_AXES else None

    values = list(run)
    shape = leading_shape(values)
    if shape is None or depth + len(shape) > MAX_AXES:
        return None
    for length in shape[1:]:
        if set(map(type, values)) != {list} or set(map(len, values)) != {length}:
            return None
        values = list(chain.from_iterable(values))
    return _read_values(values, shape)


def _read_values(values: list[Any], shape: list[int]) -> _Block | None:
    """For values among which are strings, or numbers that no int64 holds."""
    types, numbers = set(map(type, values)), values
    if not types <= {int, str}:
        return None
    if str in types:
        is_string = list(map(isinstance, values, repeat(str)))
        if not are_decimal(list(compress(values, is_string))):
            return None
        numbers = list(compress(values, map(not_, is_string)))
        values = list(map(int, values))
    least, most = min(values), max(values)
    if least < -(1 << 63) or most >= 1 << 64:
        return None
    if most < 1 << 63:
        words, high = np.array(values, np.int64), None
    elif least >= 0:
        words = np.array(values, np.uint64).view(np.int64)
        high = words < 0
    else:
        exact = np.array(values, object)
        words, high = (exact % (1 << 64)).astype(np.uint64).view(np.int64), exact >= 1 << 63
    return _Block(words.reshape(shape), high, _large(np.array(list(map(abs, numbers)), np.uint64)))


def _large(magnitudes: Magnitudes) -> Magnitudes:
    large: Magnitudes = magnitudes[magnitudes > np.uint64(LARGE_NUMBER)]
    return large
