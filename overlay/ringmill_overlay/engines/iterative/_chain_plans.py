"""Lays a program of one ring out in packets whose replies stay in DMA memory for later ones.

All that the mover gathers is a unit: one polynomial, or two that alternate in narrow words. The two
are neighbours along the program's batch axis, so they stay together through every step, and
indexing or stacking only rearranges the numbers of units.
"""

from __future__ import annotations

from bisect import insort
from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from ringmill.programs import BatchAxis, Call, ShapedProgram
from ringmill_overlay.driver import BUFFERS, REPLY_OVERHEAD
from ringmill_overlay.engines._grouping import Vectors, group
from ringmill_overlay.engines._limbs import Indices
from ringmill_overlay.engines.iterative._packets import Op
from ringmill_overlay.engines.iterative._plans import Packet, Planner

# A unit that is resident has its number, counted from 0. One from the caller's arrays has a
# number from _FIRST_GIVEN downward.
_UNUSED, _FIRST_GIVEN = -1, -2
_OPS = {"ntt": Op.NTT, "intt": Op.INTT, "multiply": Op.MATVEC, "pointwise": Op.MATVEC_NTT}


class ChainPacket(NamedTuple):
    """One packet of a chain."""

    op: Op
    fields: int
    polynomials: Indices  # of the caller's arrays, for each unit that is not resident
    residents: Indices  # for each unit, its number, or a negative one if it is not resident
    needs: int  # so many residents must have arrived
    stays: int  # the units of its reply, if later packets take any; otherwise 0
    results: Indices | None  # the polynomials that its reply fills, if the caller needs them
    offset: int = 0  # of its reply in the scratch memory, in words


class Chain(NamedTuple):
    packets: list[ChainPacket]
    unit_words: int


def values_for_the_host(shaped: ShapedProgram) -> list[int]:
    """Return the outputs, and all that they are views or stacks of, in order."""
    program, needed = shaped.program, set(shaped.program.outputs)
    for value, step in reversed(list(enumerate(program.steps, program.inputs))):
        if value in needed and not isinstance(step, Call):
            needed.update(step.operands)
    return sorted(value for value in needed if value >= program.inputs)


def can_chain(shaped: ShapedProgram, polynomial: tuple[int, ...]) -> bool:
    """Whether every value is a batch of whole polynomials, and none is empty."""
    program, forms, axes = shaped.program, shaped.forms, len(polynomial)
    return all(form.shape[-axes:] == polynomial and prod(form.shape) for form in forms) and all(
        isinstance(step, Call) or step.leaves_whole(axes, forms[step.operands[0]], forms[value])
        for value, step in enumerate(program.steps, program.inputs)
    )


class ChainPlanner:
    """`planner` takes a unit for one polynomial."""

    def __init__(
        self, shaped: ShapedProgram, axis: BatchAxis | None, axes: int, ways: int, planner: Planner
    ) -> None:
        self._shaped, self._axes, self._ways, self._planner = shaped, axes, ways, planner
        self._positions = {} if axis is None else axis.positions
        self._unit_words = planner.n * planner.field_bits // 64
        self._planned: list[ChainPacket] = []
        self._residents = 0
        tables = list(self._numbered(range(shaped.program.inputs), shared_fills_unit=True))
        self._given = np.concatenate(
            [np.full((1, ways), -1), *(x.reshape(-1, ways) for x in tables)]
        )
        self._units: list[Indices] = []
        number = _FIRST_GIVEN
        for table in tables:
            count = table.size // ways
            self._units.append(np.arange(number, number - count, -1).reshape(table.shape[:-1]))
            number -= count

    def plan(self, scratch_words: int) -> Chain | None:
        """Return None if the values that are alive at once, or one sum, would not fit."""
        program, on_host = self._shaped.program, values_for_the_host(self._shaped)
        made = [x for x in on_host if isinstance(program.steps[x - program.inputs], Call)]
        results = dict(zip(made, self._numbered(made, shared_fills_unit=False), strict=True))
        taken = self._taken_by_calls()
        for value, step in enumerate(program.steps, program.inputs):
            operands = [self._units[x] for x in step.operands]
            if not isinstance(step, Call):
                self._units.append(step.apply(operands, self._axes))
                continue
            op, packets, numbers = self._packets(step, operands, prod(self._batch(value)))
            if any(packet.continues for packet in packets):
                return None
            self._add_packets(op, packets, numbers, value, value in taken, results.get(value))
        planned = _with_offsets(self._planned, self._unit_words, scratch_words)
        return None if planned is None else Chain(planned, self._unit_words)

    def _taken_by_calls(self) -> set[int]:
        program, taken = self._shaped.program, set[int]()
        for value, step in reversed(list(enumerate(program.steps, program.inputs))):
            if isinstance(step, Call) or value in taken:
                taken.update(step.operands)
        return taken

    def _batch(self, value: int) -> list[int]:
        """Return the shape of a value's units."""
        batch = list(self._shaped.forms[value].shape[: -self._axes])
        if (axis := self._positions.get(value)) is not None:
            batch[axis] = -(-batch[axis] // self._ways)
        return batch

    def _numbered(self, values: Sequence[int], shared_fills_unit: bool) -> Iterator[Indices]:
        """Number the values' polynomials one after another, and yield those of each one's units."""
        first, ways = 0, self._ways
        for value in values:
            batch = self._shaped.forms[value].shape[: -self._axes]
            numbers = np.arange(first, first + prod(batch)).reshape(batch)
            table = np.full((*self._batch(value), ways), -1, np.intp)
            if (axis := self._positions.get(value)) is None:
                table[..., : ways if shared_fills_unit else 1] = numbers[..., None]
            else:
                for way in range(ways):
                    rows = numbers.swapaxes(0, axis)[way::ways]
                    table.swapaxes(0, axis)[: len(rows), ..., way] = rows
            first += numbers.size
            yield table

    def _packets(
        self, call: Call, operands: list[Indices], count: int
    ) -> tuple[Op, list[Packet], Indices]:
        """Return the packets, and the unit that each of their operands' numbers stands for."""
        planner, (a, b), options = self._planner, (operands[0], operands[-1]), call.options
        if call.name == "matvec":
            op = Op.MATVEC_NTT if options["domain"] == "ntt" else Op.MATVEC
            a = a.swapaxes(-1, -2) if options["transpose"] else a
            terms = b.shape[-1]
            pair = Vectors(0, a.shape[:-1], terms), Vectors(a.size, (*b.shape[:-1], 1), terms)
        else:
            op, pair = (
                _OPS.get(call.name, Op.SUM),
                (Vectors(0, a.shape, 1), Vectors(a.size, b.shape, 1)),
            )
        if len(operands) == 1:
            packets = planner.transforms(count)
        elif op is Op.SUM:
            packets = planner.sums([(0, *pair)], call.name == "subtract")
        else:
            packets = planner.inner_products(group(*pair, 0))
        return op, list(packets), np.concatenate([a.ravel(), b.ravel(), [_UNUSED]])

    def _add_packets(
        self,
        op: Op,
        packets: list[Packet],
        numbers: Indices,
        value: int,
        stays: bool,
        results: Indices | None,
    ) -> None:
        batch, ways = self._batch(value), self._ways
        units = np.full(prod(batch) + 1, _UNUSED, np.intp)  # the last is for unused places
        if results is not None:
            results = np.concatenate([results.reshape(-1, ways), np.full((1, ways), -1)])
        for packet in packets if stays or results is not None else ():
            taken, places = numbers[packet.operands.ravel()], packet.results.ravel()
            given = self._given[np.maximum(_UNUSED - taken, 0)]
            count = len(places) * stays
            filled = None if results is None else results[places]
            self._planned.append(
                ChainPacket(op, packet.fields, given, taken, int(taken.max()) + 1, count, filled)
            )
            units[places[:count]] = np.arange(self._residents, self._residents + count)
            self._residents += count
        self._units.append(units[:-1].reshape(batch))


def _with_offsets(
    planned: list[ChainPacket], unit_words: int, scratch_words: int
) -> list[ChainPacket] | None:
    """Give each reply that stays the lowest room that is free until its last reader has been sent.

    The shell takes one packet at a time, so it reads that request before it begins a later reply.
    """
    makers = np.repeat(np.arange(len(planned)), [packet.stays for packet in planned])
    last_readers = np.zeros(len(planned), np.intp)
    for place, packet in enumerate(planned):
        last_readers[makers[packet.residents[packet.residents >= 0]]] = place
    in_use: list[tuple[int, int, int]] = []  # start, stop and last reader, by address
    placed = []
    for place, packet in enumerate(planned):
        start, words = 0, packet.stays * unit_words + REPLY_OVERHEAD
        if packet.stays:
            in_use = [room for room in in_use if room[2] >= place]
            for its_start, its_stop, _ in in_use:
                if start + words <= its_start:
                    break
                start = its_stop
            if start + words > scratch_words:
                return None
            # A reply that nothing reads must still last until it has been checked.
            insort(in_use, (start, start + words, int(last_readers[place]) or place + BUFFERS))
        placed.append(packet._replace(offset=start))
    return placed
