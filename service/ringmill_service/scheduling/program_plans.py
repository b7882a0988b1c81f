"""How a program is cut: along its batch into tiles, and each tile's steps into stages."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cached_property, lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

from numpy.typing import NDArray

from ringmill.engine import RingJob, RingKind
from ringmill.programs import (
    BatchAxis,
    Call,
    Form,
    Index,
    Part,
    ShapedProgram,
    batch_axes,
    placeholder,
)
from ringmill.rings import OPERATIONS, KeptOperand, Ring, layout_of
from ringmill_service.scheduling.costs import SLICE_WORKS
from ringmill_service.scheduling.program_rounds import WORTH_A_THREAD, Round
from ringmill_service.scheduling.work import MAX_SLICE_WORK, ring_class, workspace_of

_TILE_BYTES = 8 << 20  # cheap steps would otherwise get through far more in one slice


class KeptUse(NamedTuple):
    """A product's operand that is a view of whole polynomials of an input."""

    place: int  # of the step
    operand: int
    source: int
    ring: Ring
    transformed: bool


class Stage(NamedTuple):
    """Steps that one engine can take as one job, or one call that needs slices."""

    part: Part
    units: int
    profile: Hashable
    items: Mapping[str, int]  # by operation
    plan_keys: frozenset[Any]  # of the tables that it needs on the CPU
    is_ring_job: bool


def ring_job(call: Call, operands: list[NDArray[Any]], result: Form) -> RingJob:
    return RingJob(call.kind, tuple(operands), *result, verified=call.operation.verify is None)


class Steps:
    """A program for some rows of a batch. `on_overlay` says which calls the overlay supports."""

    def __init__(self, shaped: ShapedProgram, on_overlay: Callable[[Call], bool]) -> None:
        self.shaped = shaped
        self.units = sum(shaped.nanoseconds)
        self._on_overlay = on_overlay
        self.rounds = lru_cache(maxsize=4)(self._rounds)

    @cached_property
    def profile(self) -> Hashable:
        """That of its longest call stands for it."""
        steps = zip(self.shaped.nanoseconds, self.shaped.program.steps, strict=True)
        calls = [(time, step) for time, step in steps if isinstance(step, Call)]
        return "program", *(ring_class(max(calls, key=itemgetter(0))[1].ring) if calls else ())

    @cached_property
    def kinds_by_engine(self) -> list[RingKind]:
        """One call that the overlay supports, and one that it does not, where there are such."""
        calls = {self._on_overlay(call): call for call in self.shaped.program.calls}
        return [call.kind for call in calls.values()]

    def jobs(self) -> Iterator[tuple[int, RingJob]]:
        """Yield each call's place and job, on operands that have no memory."""
        forms = self.shaped.forms
        for place, step in enumerate(self.shaped.program.steps):
            if isinstance(step, Call):
                operands = [placeholder(forms[value]) for value in step.operands]
                yield place, ring_job(step, operands, self.shaped.result_form(place))

    @cached_property
    def peak_bytes(self) -> int:
        """With the workspace of any call that a stage may hold. A longer one claims its own."""
        times = self.shaped.nanoseconds
        spaces = (workspace_of(job) for place, job in self.jobs() if times[place] <= MAX_SLICE_WORK)
        return self.shaped.peak_bytes + max((space.per_thread for space in spaces), default=0)

    def _rounds(self, cap: int, width: int) -> list[list[Stage]]:
        """Return the rounds in order. The stages of one round do not depend on each other."""
        program = self.shaped.program
        rounds, engine = [Round(width, cap)], None
        for place, step in enumerate(program.steps):
            units, its_engine = self.shaped.nanoseconds[place], engine
            if isinstance(step, Call):
                its_engine = self._on_overlay(step)
                units += cap * (step.operation.verify is not None)  # it is checked as a whole
            needs = {value - program.inputs for value in step.operands}
            if engine not in (None, its_engine) or not rounds[-1].add(place, units, needs):
                rounds.append(Round(width, cap))
                rounds[-1].add(place, units, needs)
                its_engine = its_engine if isinstance(step, Call) else None
            engine = its_engine
        return [
            [self._stage(self.shaped.part(places)) for places in each.places()] for each in rounds
        ]

    def _stage(self, part: Part) -> Stage:
        own, items, keys = Steps(part.shaped, self._on_overlay), dict[str, int](), set[Any]()
        for _, job in own.jobs():
            name, layout = job.kind.operation, layout_of(job.kind.ring)
            items[name] = items.get(name, 0) + job.items
            keys.update(OPERATIONS[name].table_keys(layout, job.operands, job.kind.options))
        is_ring_job = len(part.places) == 1 and bool(items)
        return Stage(part, own.units, own.profile, items, frozenset(keys), is_ring_job)


class ProgramPlan:
    """What the whole batch shares is computed once, and then the rest in tiles of some rows."""

    def __init__(
        self, shaped: ShapedProgram, on_overlay: Callable[[Call], bool], bytes_for_lanes: int
    ) -> None:
        self.whole = Steps(shaped, on_overlay)
        self._on_overlay, self._bytes_for_lanes = on_overlay, bytes_for_lanes
        self.tile = lru_cache(maxsize=4)(self._tile)
        program, axis = shaped.program, self._axis_worth_cutting()
        self.is_tiled = axis is not None
        if axis is not None:
            places = range(len(program.steps))
            along = [program.inputs + place in axis.positions for place in places]
            self.shared = shaped.part([place for place in places if not along[place]])
            self.shared_steps = Steps(self.shared.shaped, on_overlay)
            self.batch = shaped.part([place for place in places if along[place]])
            self.axis = axis.within(self.batch, program.inputs)
            self.batch_units = sum(self.batch.shaped.nanoseconds)

    @cached_property
    def most_lanes(self) -> int:
        """How many steps that do not depend on each other may run at once, without tiles."""
        # The overlay is quickest with long chains, and errors must come in the order of the steps.
        calls = self.whole.shaped.program.calls
        if self.is_tiled or any(self._on_overlay(x) or x.operation.verify for x in calls):
            return 1
        return max(1, self._bytes_for_lanes // (self.whole.peak_bytes + 1))

    def rows_within(self, cap: int, threads: int = 1) -> int:
        """Return a power of two, so that few sizes of tile are planned."""
        length = self.axis.length
        cap = min(cap, max(WORTH_A_THREAD, self.batch_units // threads))
        in_memory = _TILE_BYTES * length // max(1, self.batch.shaped.peak_bytes)
        fitting = max(1, min(cap * length // self.batch_units, in_memory))
        return 1 << fitting.bit_length() - 1

    def peak_bytes(self, tiles_at_once: int) -> int:
        """Return a bound on the memory beside the inputs."""
        if not self.is_tiled:
            return self.whole.peak_bytes * min(tiles_at_once, self.most_lanes)
        rows, batch = min(self.rows_within(MAX_SLICE_WORK), self.axis.length), self.batch.shaped
        results = sum(batch.forms[value].nbytes for value in batch.program.outputs)
        at_once = min(tiles_at_once, -(-self.axis.length // rows) + 1)
        return self.shared_steps.peak_bytes + results + at_once * self.tile(rows).peak_bytes

    @cached_property
    def kept_uses(self) -> list[KeptUse]:
        program, forms, uses = self.whole.shaped.program, self.whole.shaped.forms, []
        # For each value that is a view of an input: that input, and its last axes that are whole.
        views = {value: (value, len(forms[value].shape)) for value in range(program.inputs)}
        for value, step in enumerate(program.steps, program.inputs):
            if isinstance(step, Index) and step.operands[0] in views:
                source, whole = views[step.operands[0]]
                views[value] = source, min(whole, step.whole_axes)
            elif isinstance(step, Call) and KeptOperand.suits(
                step.operation, [placeholder(forms[operand]) for operand in step.operands]
            ):
                transformed = step.operation.needs_transform or step.options.get("domain") == "ntt"
                uses += [
                    KeptUse(
                        value - program.inputs, place, views[operand][0], step.ring, transformed
                    )
                    for place, operand in enumerate(step.operands)
                    if views.get(operand, (0, 0))[1] >= layout_of(step.ring).polynomial_axes
                ]
        return uses

    def _tile(self, rows: int) -> Steps:
        return Steps(self.axis.shortened(self.batch.shaped, rows), self._on_overlay)

    def _axis_worth_cutting(self) -> BatchAxis | None:
        """An inverse runs whole, so that an error can name the first polynomial that has none."""
        shaped, units = self.whole.shaped, self.whole.units
        if units <= SLICE_WORKS[-1] or any(call.operation.verify for call in shaped.program.calls):
            return None
        axes = batch_axes(shaped)
        return axes[0] if axes and 2 * axes[0].nanoseconds(shaped) >= units else None
