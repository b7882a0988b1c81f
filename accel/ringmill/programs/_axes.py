"""The axes along which a whole program can be cut, because no step mixes their rows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ringmill.programs._program import Part, ShapedProgram
from ringmill.programs._steps import Array, Form

_Dimension = tuple[int, int]  # a value, and one of its axes
_FIXED = (-1, 0)  # stands for all that cannot be cut


class BatchAxis(NamedTuple):
    length: int
    positions: dict[int, int]  # among the axes of each value that has it

    def rows_of(self, value: int, array: Array, rows: slice) -> Array:
        if value not in self.positions:
            return array
        view: Array = array[(slice(None),) * self.positions[value] + (rows,)]
        return view

    def shortened(self, shaped: ShapedProgram, length: int) -> ShapedProgram:
        """Return the program for so many of the rows."""
        forms = list(shaped.forms)
        for value, axis in self.positions.items():
            shape, dtype = forms[value]
            forms[value] = Form((*shape[:axis], length, *shape[axis + 1 :]), dtype)
        return ShapedProgram(shaped.program, tuple(forms))

    def within(self, part: Part, inputs: int) -> BatchAxis:
        """Return the same axis by the numbers of a part. The whole has so many inputs."""
        values = enumerate([*part.sources, *(inputs + place for place in part.places)])
        positions = {own: self.positions[x] for own, x in values if x in self.positions}
        return BatchAxis(self.length, positions)

    def nanoseconds(self, shaped: ShapedProgram) -> int:
        """Return the time of the steps that run along it."""
        first = shaped.program.inputs
        return sum(shaped.nanoseconds[x - first] for x in self.positions if x >= first)


def batch_axes(shaped: ShapedProgram) -> list[BatchAxis]:
    """Return those of two rows or more. The one that holds most work, and then rows, is first."""
    forms, leaders = shaped.forms, _Leaders()
    for value, step in enumerate(shaped.program.steps, shaped.program.inputs):
        operands, reached = [forms[x] for x in step.operands], set()
        for operand, alignment in zip(
            step.operands, step.alignments(operands, forms[value]), strict=True
        ):
            for own, axis in enumerate(alignment):
                if forms[operand].shape[own] != 1:
                    leaders.join((operand, own), _FIXED if axis is None else (value, axis))
                    reached.add(axis)
        for axis in set(range(len(forms[value].shape))) - reached:
            leaders.join((value, axis), _FIXED)

    classes: dict[_Dimension, list[_Dimension]] = defaultdict(list)
    for value, form in enumerate(forms):
        for axis, length in enumerate(form.shape):
            if length > 1:
                classes[leaders.of((value, axis))].append((value, axis))
    classes.pop(leaders.of(_FIXED), None)
    axes = [_axis_of(members, forms) for members in classes.values() if _once_in_each(members)]
    return sorted(axes, key=lambda axis: (-axis.nanoseconds(shaped), -axis.length))


def _once_in_each(members: Sequence[_Dimension]) -> bool:
    """An axis that meets itself, as in the outer product of a batch with itself, is mixed."""
    return len(dict(members)) == len(members)


def _axis_of(members: Sequence[_Dimension], forms: Sequence[Form]) -> BatchAxis:
    value, axis = members[0]
    return BatchAxis(forms[value].shape[axis], dict(members))


class _Leaders:
    """Union and find."""

    def __init__(self) -> None:
        self._next: dict[_Dimension, _Dimension] = {}

    def of(self, member: _Dimension) -> _Dimension:
        path = []
        while member in self._next:
            path.append(member)
            member = self._next[member]
        self._next.update(dict.fromkeys(path, member))
        return member

    def join(self, first: _Dimension, second: _Dimension) -> None:
        if (first := self.of(first)) != (second := self.of(second)):
            self._next[second] = first
