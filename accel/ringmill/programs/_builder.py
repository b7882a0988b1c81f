"""Makes a program a step at a time, and raises as the same step on arrays would."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from ringmill.programs._program import ShapedProgram, extracted
from ringmill.programs._steps import WHOLE, Call, Form, Index, Reshape, Stack, Step, placeholder
from ringmill.rings import MAX_AXES, OPERATIONS, RingKind, layout_of

_NO_BYTES: np.dtype[Any] = np.dtype([])  # numpy can shape such an array without memory
_DTYPES = {type, *(type(np.dtype(code)) for code in np.typecodes["AllInteger"])}
# A board takes milliseconds to check and plan a program, so it is given the same object again.
_MOST_REMEMBERED_VALUES = 256


class ProgramBuilder:
    """Each method that adds a value returns its number."""

    def __init__(self) -> None:
        self.forms: list[Form] = []
        self._steps: dict[int, Step] = {}

    def input(self, form: Form) -> int:
        if len(form.shape) > MAX_AXES:
            raise ValueError(f"An array has more than {MAX_AXES} axes.")
        if 8 * prod(filter(None, form.shape)) > sys.maxsize:
            raise ValueError(f"An array of shape {form.shape} is too large to address.")
        self.forms.append(form)
        return len(self.forms) - 1

    def call(self, kind: RingKind, operands: Sequence[int], dtype: Any) -> int:
        forms = tuple(self.forms[x] for x in operands)
        checked = _remembered_call if dtype is None or type(dtype) in _DTYPES else _checked_call
        return self._add(*checked(kind, tuple(operands), forms, dtype))

    def index(self, value: int, key: Sequence[Any]) -> int:
        """The key holds integers, slices, None and at most one Ellipsis."""
        shape, dtype = self.forms[value]
        key = (*key, ...) if Ellipsis not in key else tuple(key)
        result = np.empty(shape, _NO_BYTES)[key].shape
        gap, named = key.index(...), sum(entry is not None for entry in key) - 1
        entries: list[int | range | str | None] = []
        lengths = iter(shape)
        for entry in (*key[:gap], *[slice(None)] * (len(shape) - named), *key[gap + 1 :]):
            every = range(0 if entry is None else next(lengths))
            chosen = None if entry is None else every[entry]
            entries.append(WHOLE if chosen == every else chosen)
        return self._add(Index((value,), tuple(entries)), Form(result, dtype))

    def reshape(self, value: int, wanted: Sequence[int]) -> int:
        shape, dtype = self.forms[value]
        result, same = np.empty(shape, _NO_BYTES).reshape(wanted).shape, 0
        while same < min(len(shape), len(result)) and shape[same] == result[same]:
            same += 1
        return self._add(Reshape((value,), same, result[same:]), Form(result, dtype))

    def stack(self, values: Sequence[int], axis: int) -> int:
        forms = {self.forms[value] for value in values}
        if len(shapes := {form.shape for form in forms}) != 1:
            raise ValueError("all input arrays must have the same shape")
        shape, dtype = shapes.pop(), np.result_type(*(form.dtype for form in forms))
        if not -len(shape) - 1 <= axis <= len(shape):
            raise ValueError(f"axis {axis} is out of bounds for a stack of shape {shape}.")
        if dtype.kind not in "iu":
            raise TypeError("A stack of uint64 and signed integers would hold floats.")
        axis %= len(shape) + 1
        result = (*shape[:axis], len(values), *shape[axis:])
        return self._add(Stack(tuple(values), axis), Form(result, dtype))

    def finish(self, outputs: Sequence[int]) -> tuple[ShapedProgram, tuple[int, ...]]:
        """Return the program, and the inputs that it uses, in its order."""
        if len(self.forms) > _MOST_REMEMBERED_VALUES:
            return extracted(self._steps, self.forms, outputs)
        return _remembered_program(tuple(self._steps.items()), tuple(self.forms), tuple(outputs))

    def _add(self, step: Step, form: Form) -> int:
        value = self.input(form)
        self._steps[value] = step
        return value


def _checked_call(
    kind: RingKind, operands: tuple[int, ...], forms: tuple[Form, ...], dtype: Any
) -> tuple[Call, Form]:
    arrays, layout = list(map(placeholder, forms)), layout_of(kind.ring)
    _, shape, result_dtype = OPERATIONS[kind.operation].check(layout, arrays, dtype, kind.options)
    return Call(operands, kind), Form(shape, result_dtype)


_remembered_call = lru_cache(maxsize=_MOST_REMEMBERED_VALUES)(_checked_call)


@lru_cache(maxsize=16)
def _remembered_program(
    steps: tuple[tuple[int, Step], ...], forms: tuple[Form, ...], outputs: tuple[int, ...]
) -> tuple[ShapedProgram, tuple[int, ...]]:
    return extracted(dict(steps), forms, outputs)
