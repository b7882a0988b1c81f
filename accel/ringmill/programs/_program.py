"""A program, the forms of its values, and what follows from those: its parts, time and memory."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import ClassVar, NamedTuple

from ringmill.programs._steps import Call, Form, Index, Stack, Step, placeholder
from ringmill.rings import KeptOperand, layout_of, nanoseconds_with_kept

_STEP_NANOSECONDS = 2_000  # for the interpreter
_BYTES_PER_NANOSECOND = 8  # in a copy


@dataclass(frozen=True)
class Program:
    """Values are numbered: first the inputs, then the result of each step in turn.

    It is also the kind of its jobs.
    """

    inputs: int
    steps: tuple[Step, ...]
    outputs: tuple[int, ...]
    operation: ClassVar[str] = "program"

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.inputs, self.steps, self.outputs))

    @cached_property
    def calls(self) -> list[Call]:
        return [step for step in self.steps if isinstance(step, Call)]

    @cached_property
    def readers(self) -> list[list[int]]:
        """For each value, the places of the steps that take it."""
        found: list[list[int]] = [[] for _ in range(self.inputs + len(self.steps))]
        for place, step in enumerate(self.steps):
            for value in step.operands:
                found[value].append(place)
        return found

    @cached_property
    def dead_after(self) -> list[list[int]]:
        """For each step, the values that nothing needs once it has run."""
        found: list[list[int]] = [[] for _ in self.steps]
        outputs = set(self.outputs)
        for value, readers in enumerate(self.readers):
            if value not in outputs:
                found[readers[-1] if readers else value - self.inputs].append(value)
        return found


class Part(NamedTuple):
    """Some steps as a program of their own, with the numbers that the whole has for things."""

    shaped: ShapedProgram
    sources: tuple[int, ...]  # the values that are its inputs
    places: tuple[int, ...]  # of its steps
    results: tuple[int, ...]  # the values that are its outputs


@dataclass(frozen=True, eq=False)
class ShapedProgram:
    """A program that has been checked for inputs of certain forms."""

    program: Program
    forms: tuple[Form, ...]  # of every value

    def result_form(self, place: int) -> Form:
        return self.forms[self.program.inputs + place]

    def part(self, places: Sequence[int]) -> Part:
        """Its outputs are the results that the whole program gives, or that other steps take."""
        program, own = self.program, set(places)
        outputs = set(program.outputs)
        steps = {program.inputs + place: program.steps[place] for place in places}
        wanted = [x for x in steps if x in outputs or not own.issuperset(program.readers[x])]
        shaped, sources = extracted(steps, self.forms, wanted)
        return Part(shaped, sources, tuple(places), tuple(wanted))

    @cached_property
    def nanoseconds(self) -> list[int]:
        """Roughly the time of each step, on one core with 256-bit vectors."""
        return [
            _STEP_NANOSECONDS + self._time_of(step, self.result_form(place))
            for place, step in enumerate(self.program.steps)
        ]

    @cached_property
    def peak_bytes(self) -> int:
        """The most that results hold at once, if each is freed when dead and is made in parts."""
        program = self.program
        ends = [readers[-1] if readers else 0 for readers in program.readers]
        for value in program.outputs:
            ends[value] = len(program.steps)
        changes, sizes = [0] * (len(program.steps) + 2), [0] * len(program.steps)
        for place, step in reversed(list(enumerate(program.steps))):
            end = max(place, ends[program.inputs + place])
            if not isinstance(step, Call | Stack):  # a view keeps its operand alive
                ends[step.operands[0]] = max(ends[step.operands[0]], end)
            sizes[place] = 0 if isinstance(step, Index) else self.result_form(place).nbytes
            changes[place] += sizes[place]
            changes[end + 1] -= sizes[place]
        return max(map(int.__add__, accumulate(changes), sizes), default=0)

    def _time_of(self, step: Step, result: Form) -> int:
        if not isinstance(step, Call):
            return 0 if isinstance(step, Index) else result.nbytes // _BYTES_PER_NANOSECOND
        operation, layout, items = step.operation, layout_of(step.ring), step.items(result)
        arrays = [placeholder(self.forms[value]) for value in step.operands]
        if KeptOperand.suits(operation, arrays):
            nothing = (None, None)
            return nanoseconds_with_kept(operation, layout, items, arrays, step.options, nothing)
        # Cost's figures are for data in memory, and a program's is mostly in the cache.
        return items * operation.nanoseconds(layout, arrays, step.options) // 2


def extracted(
    steps: dict[int, Step], forms: Sequence[Form], outputs: Collection[int]
) -> tuple[ShapedProgram, tuple[int, ...]]:
    """Return the program of these steps, each under its value, and the values that it takes."""
    taken: Iterable[int] = (value for step in steps.values() for value in step.operands)
    sources = tuple(value for value in dict.fromkeys([*taken, *outputs]) if value not in steps)
    numbers = {value: number for number, value in enumerate([*sources, *steps])}
    renumbered = tuple(
        replace(step, operands=tuple(numbers[value] for value in step.operands))
        for step in steps.values()
    )
    program = Program(len(sources), renumbered, tuple(numbers[value] for value in outputs))
    return ShapedProgram(program, tuple(forms[value] for value in numbers)), sources
