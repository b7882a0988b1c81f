"""A program with its inputs, as a unit of work for an engine."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ringmill.programs._program import Program, ShapedProgram
from ringmill.programs._steps import Array, Call, Form
from ringmill.rings import Kept


@dataclass(frozen=True, slots=True, eq=False)
class ProgramJob:
    """Its result is a tuple of its outputs, which may be views of each other or of its operands."""

    shaped: ShapedProgram
    operands: tuple[Array, ...]
    kept: Mapping[int, Kept] = field(default_factory=dict)  # by step: transforms for the CPU

    @property
    def kind(self) -> Program:
        return self.shaped.program

    @property
    def items(self) -> int:
        return 1


def evaluate(
    job: ProgramJob, call: Callable[[Call, Sequence[Array], Form, Kept | None], Array] = Call.apply
) -> tuple[Array, ...]:
    """Run the steps in turn, by default on the CPU, and free each value when it is dead."""
    program = job.kind
    values: list[Any] = list(job.operands)
    for place, step in enumerate(program.steps):
        arrays = [values[value] for value in step.operands]
        if isinstance(step, Call):
            values.append(call(step, arrays, job.shaped.result_form(place), job.kept.get(place)))
        else:
            values.append(step.apply(arrays))
        for value in program.dead_after[place]:
            values[value] = None
    return tuple(values[value] for value in program.outputs)
