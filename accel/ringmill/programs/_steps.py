"""The steps of a program: calls of a ring, and three ways to rearrange arrays.

A step names its operands by number, and holds no length of a batch axis that it leaves whole. So
the same steps serve any part of the batch.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ringmill.rings import OPERATIONS, Kept, Operation, Ring, RingKind, layout_of, run_with_kept

Array = NDArray[Any]
# For an operand's axes, the axis of the step's result along which each runs, if any.
Alignment = Sequence[int | None]

WHOLE = ":"


class Form(NamedTuple):
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    @property
    def nbytes(self) -> int:
        return prod(self.shape) * self.dtype.itemsize


@lru_cache(maxsize=256)
def placeholder(form: Form) -> Array:
    """Return an array of this form that takes no memory."""
    return np.broadcast_to(np.zeros((), form.dtype), form.shape)


@dataclass(frozen=True, slots=True)
class Call:
    operands: tuple[int, ...]
    kind: RingKind

    @property
    def name(self) -> str:
        return self.kind.operation

    @property
    def ring(self) -> Ring:
        return self.kind.ring

    @property
    def operation(self) -> Operation:
        return OPERATIONS[self.name]

    @property
    def options(self) -> dict[str, Any]:
        return self.kind.options

    @property
    def rings(self) -> list[Ring]:
        return [self.ring, *(x for x in self.options.values() if isinstance(x, Ring))]

    def items(self, result: Form) -> int:
        return prod(result.shape[: -self._item_axes])

    def apply(self, arrays: Sequence[Array], result: Form, kept: Kept | None) -> Array:
        operation, options = self.operation, self.options
        if kept is not None:
            values = np.empty(*result)
            run_with_kept(operation, layout_of(self.ring), values, arrays, options, kept)
            return values
        if operation.values.takes_dtype:
            options["dtype"] = result.dtype
        found: Array = getattr(self.ring, self.name)(*arrays, **options)
        return found

    def alignments(self, operands: Sequence[Form], result: Form) -> list[Alignment]:
        rule, arrays = self.operation.shape, list(map(placeholder, operands))
        found: list[list[int | None]] = [[None] * len(form.shape) for form in operands]
        for axis in range(len(result.shape) - self._item_axes):
            from_right = axis - len(result.shape)
            axes = rule.operand_axes(layout_of(self.ring), arrays, from_right, self.options)
            for alignment, own in zip(found, axes, strict=True):
                if own is not None and -own <= len(alignment):
                    alignment[own] = axis
        return list(found)

    @property
    def _item_axes(self) -> int:
        return self.operation.shape.item_axes(layout_of(self.ring), self.options)


@dataclass(frozen=True, slots=True)
class Index:
    """There is an entry for each axis of the operand, and None for each new one."""

    operands: tuple[int, ...]
    entries: tuple[int | range | str | None, ...]
    name = "index"

    @property
    def whole_axes(self) -> int:
        """How many of the last axes it leaves as they are."""
        return len(list(takewhile(WHOLE.__eq__, map(str, reversed(self.entries)))))

    def apply(self, arrays: Sequence[Array], without: int = 0) -> Array:
        key = map(_as_key, self.entries[: len(self.entries) - without])
        view: Array = arrays[0][(*key, ...)]
        return view

    def leaves_whole(self, axes: int, operand: Form, result: Form) -> bool:
        return self.whole_axes >= axes

    def alignments(self, operands: Sequence[Form], result: Form) -> list[Alignment]:
        alignment, axis = [], 0
        for entry in self.entries:
            if entry is not None:
                alignment.append(axis if entry == WHOLE else None)
            axis += not isinstance(entry, int)
        return [alignment]


@dataclass(frozen=True, slots=True)
class Reshape:
    operands: tuple[int, ...]
    unchanged: int  # leading axes
    rest: tuple[int, ...]
    name = "reshape"

    def apply(self, arrays: Sequence[Array], without: int = 0) -> Array:
        shape = arrays[0].shape[: self.unchanged] + self.rest[: max(0, len(self.rest) - without)]
        return arrays[0].reshape(shape)

    def leaves_whole(self, axes: int, operand: Form, result: Form) -> bool:
        return len(self.rest) >= axes and operand.shape[-axes:] == result.shape[-axes:]

    def alignments(self, operands: Sequence[Form], result: Form) -> list[Alignment]:
        return [[axis if axis < self.unchanged else None for axis in range(len(operands[0].shape))]]


@dataclass(frozen=True, slots=True)
class Stack:
    operands: tuple[int, ...]
    axis: int  # not negative
    name = "stack"

    def apply(self, arrays: Sequence[Array], without: int = 0) -> Array:
        return np.stack(arrays, self.axis)

    def leaves_whole(self, axes: int, operand: Form, result: Form) -> bool:
        return self.axis + axes < len(result.shape)

    def alignments(self, operands: Sequence[Form], result: Form) -> list[Alignment]:
        return [[axis for axis in range(len(result.shape)) if axis != self.axis]] * len(operands)


# If a view `leaves_whole` some last axes, it can be applied to arrays `without` them.
View = Index | Reshape | Stack
Step = Call | View


def _as_key(entry: int | range | str | None) -> int | slice | None:
    if isinstance(entry, range):
        stop = entry.stop if entry.stop >= 0 else None
        return slice(entry.start, stop, entry.step) if entry else slice(0)
    return slice(None) if isinstance(entry, str) else entry
