"""Runs a program of one ring so that only its inputs are packed, and only its outputs unpacked."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ringmill.programs import BatchAxis, Call, Form, Program, ProgramJob, ShapedProgram, batch_axes
from ringmill.rings import Ring
from ringmill_overlay.driver import (
    MAX_PIECES,
    Checksum,
    DmaMemory,
    Link,
    Request,
    Residents,
    Rows,
    Selection,
    Words,
)
from ringmill_overlay.engines._limbs import Indices, limbs_of
from ringmill_overlay.engines.iterative._chain_plans import (
    Chain,
    ChainPlanner,
    can_chain,
    values_for_the_host,
)
from ringmill_overlay.engines.iterative._layout2 import Layout2
from ringmill_overlay.engines.iterative._parameters import Parameters
from ringmill_overlay.engines.iterative._plans import Planner

_MOST_UNITS = MAX_PIECES - 8  # in a packet: each may be a piece of its own
_POLYNOMIALS_PER_RUN = 1 << 14  # over all the values, which bounds the size of a plan


class _Run(NamedTuple):
    """Some rows of the batch, and a chain for each limb."""

    rows: slice
    chains: list[Chain]


class _Schedule(NamedTuple):
    axis: BatchAxis
    runs: list[_Run]
    on_host: list[int]


class _Gathered(NamedTuple):
    """A `Source` of the caller's polynomials and of resident units."""

    given: Selection
    residents: Residents
    numbers: Indices

    @property
    def words(self) -> int:
        return self.given.words

    def append_to(self, request: Request) -> None:
        self.given.append_among(request, self.residents, self.numbers)


class _Staying(NamedTuple):
    """The `Sink` of a reply that later packets take from where it lies."""

    words: int
    residents: Residents
    address: int
    also: Selection | None

    def take(self, payload: Words) -> Checksum:
        if self.also is not None:
            self.also.take(payload)
        return self.residents.add(payload, self.address)


class Chains:
    def __init__(self, engine: Parameters, layout: Layout2) -> None:
        self._engine, self._layout = engine, layout
        # Planning takes a board's processor longer than running.
        self._schedule = lru_cache(maxsize=16)(self._new_schedule)

    def run(self, job: ProgramJob, link: Link) -> tuple[NDArray[Any], ...] | None:
        """Return None, having sent nothing, if the program cannot run as a chain."""
        program, forms, scratch = job.kind, job.shaped.forms, link.scratch
        if scratch is None:
            return None
        limits = link.packet_words, link.max_words, len(scratch.words)
        if (schedule := self._schedule(program, forms, *limits)) is None:
            return None
        axis, runs, on_host = schedule
        steps = {value: program.steps[value - program.inputs] for value in on_host}
        made = {x: np.empty(*forms[x]) for x, step in steps.items() if isinstance(step, Call)}
        ring = program.calls[0].ring
        for limb in range(len(ring.moduli)):
            for rows, chains in runs:
                operands, results = (
                    self._rows(ring, limb, [axis.rows_of(*each, rows) for each in arrays], link)
                    for arrays in (enumerate(job.operands), made.items())
                )
                self._send(chains[limb], ring, limb, operands, results, link, scratch)
        values = dict(enumerate(job.operands)) | made
        for value, step in steps.items():
            if not isinstance(step, Call):
                values[value] = step.apply([values[x] for x in step.operands])
        return tuple(values[value] for value in program.outputs)

    def _rows(self, ring: Ring, limb: int, arrays: list[NDArray[Any]], link: Link) -> Rows:
        if isinstance(ring.q, tuple):
            arrays = [array[..., limb, :] for array in arrays]
        q = ring.moduli[limb]
        return Rows(arrays, ring.n, q, self._engine.field_bits(q), None, link.store)

    def _send(
        self,
        chain: Chain,
        ring: Ring,
        limb: int,
        operands: Rows,
        results: Rows,
        link: Link,
        scratch: DmaMemory,
    ) -> None:
        residents, layout = Residents(chain.unit_words), self._layout
        last_op = None
        for op, fields, polynomials, numbers, needs, stays, filled, offset in chain.packets:
            if op is not last_op:
                setting, last_op = layout.ready_for(op, ring, limb, link), op
            while len(residents) < needs:
                link.collect()
            source = _Gathered(operands.at(polynomials, setting.ways), residents, numbers)
            sink: Any = None if filled is None else results.at(filled, setting.ways)
            place = None
            if stays:
                place = DmaMemory(scratch.words[offset:], scratch.address + 8 * offset)
                # The payload follows the reply's first word.
                sink = _Staying(stays * chain.unit_words, residents, place.address + 8, sink)
            link.send(setting.op, setting.fields | fields, [setting.scale, source], sink, place)
        link.finish()

    def _new_schedule(
        self, program: Program, forms: tuple[Form, ...], *limits: int
    ) -> _Schedule | None:
        shaped, ring = ShapedProgram(program, forms), program.calls[0].ring
        polynomial = (*np.shape(ring.q), ring.n)
        if not can_chain(shaped, polynomial):
            return None
        # Values that no call takes could also be cut within their polynomials.
        of_batches = (
            axis
            for axis in batch_axes(shaped)
            if all(at < len(forms[x].shape) - len(polynomial) for x, at in axis.positions.items())
        )
        axis = next(of_batches, BatchAxis(1, {}))
        along = sum(prod(forms[value].shape[: -len(polynomial)]) for value in axis.positions)
        count = min(axis.length, max(2, _POLYNOMIALS_PER_RUN * axis.length // max(along, 1) & ~1))
        while True:
            lengths = {count, axis.length % count or count}
            plans = {x: self._chains(axis.shortened(shaped, x), axis, limits) for x in lengths}
            if all(plans.values()):
                runs = [
                    _Run(slice(start, start + count), plans[min(count, axis.length - start)])
                    for start in range(0, axis.length, count)
                ]
                return _Schedule(axis, runs, values_for_the_host(shaped))
            if count <= 2:
                return None
            count = max(2, count // 2 & ~1)

    def _chains(self, shaped: ShapedProgram, axis: BatchAxis, limits: Sequence[int]) -> list[Chain]:
        """Return one for each limb, or none at all if they do not fit."""
        (packet_words, max_words, scratch_words), engine = limits, self._engine
        ring = shaped.program.calls[0].ring
        pairs = [limb.pairs for limb in limbs_of(ring)] or [False] * len(ring.moduli)
        kinds = [
            (x, engine.ways(q), engine.field_bits(q))
            for x, q in zip(pairs, ring.moduli, strict=True)
        ]
        chains = {}
        for kind in set(kinds):
            in_pairs, ways, bits = kind
            most = min(max_words, _MOST_UNITS * ring.n * ways * bits // 64)
            planner = Planner(engine, ring.n, in_pairs, 1, ways * bits, packet_words, most)
            axes = 1 + isinstance(ring.q, tuple)
            chain = ChainPlanner(shaped, axis, axes, ways, planner).plan(scratch_words)
            if chain is None:
                return []
            chains[kind] = chain
        return [chains[kind] for kind in kinds]
