"""Runs a program's tiles side by side, and each one's stages in turn, between other callers'."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Coroutine, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ringmill.engine import RingJob
from ringmill.programs import Call, Part, ProgramJob
from ringmill.rings import Kept, NoInverseError, layout_of, tables_are_built
from ringmill_service.problems import audit_failure
from ringmill_service.scheduling.backend import Backend
from ringmill_service.scheduling.batching import Caller
from ringmill_service.scheduling.program_plans import ProgramPlan, Stage, Steps, ring_job
from ringmill_service.scheduling.routing import quickest
from ringmill_service.scheduling.scheduler import Scheduler
from ringmill_service.scheduling.work import Work
from ringmill_service.scheduling.workspaces import Workspaces

Array = NDArray[Any]
Parts = list[Array]  # flattened and put end to end, they are one array in C order


class StepError(Exception):
    """A step found its operand's values wrong."""

    def __init__(self, place: int, cause: NoInverseError) -> None:
        super().__init__(place)
        self.place, self.cause = place, cause


class ProgramRunner:
    def __init__(self, scheduler: Scheduler, workspaces: Workspaces) -> None:
        self.scheduler, self.workspaces = scheduler, workspaces
        # One tile for each thread, and one that waits, so that no engine starves.
        backends = scheduler.router.backends
        self.takers = [None, *(backend for backend in backends for _ in range(backend.threads))]

    def is_on_overlay(self, call: Call) -> bool:
        overlay = self.scheduler.router.overlay
        return overlay is not None and overlay.engine.supports(call.kind)

    async def run(
        self, plan: ProgramPlan, inputs: Sequence[Array], kept: Mapping[int, Kept], caller: Caller
    ) -> list[Parts]:
        """`kept` has, by step, the transforms of any kept operand."""
        outputs = await _Run(self, plan, kept, caller).outputs(inputs)
        if self.scheduler.has_suspect_results(caller):
            if caller.pin is not None:
                raise audit_failure()
            outputs.clear()
            caller.backends.clear()
            caller.cpu_only = True
            outputs = await _Run(self, plan, kept, caller).outputs(inputs)
        return outputs


class _Run:
    def __init__(
        self, runner: ProgramRunner, plan: ProgramPlan, kept: Mapping[int, Kept], caller: Caller
    ) -> None:
        self._runner, self._scheduler = runner, runner.scheduler
        self._plan, self._kept, self._caller = plan, kept, caller
        self._next_row = 0

    async def outputs(self, inputs: Sequence[Array]) -> list[Parts]:
        plan, program = self._plan, self._plan.whole.shaped.program
        if not plan.is_tiled:
            arrays = await self._run_steps(plan.whole, range(len(program.steps)), inputs, None)
            return [[array] for array in arrays]
        values, shared = dict(enumerate(inputs)), plan.shared
        sources = [values[value] for value in shared.sources]
        arrays = await self._run_steps(plan.shared_steps, shared.places, sources, None)
        values.update(zip(shared.results, arrays, strict=True))
        tiled = await self._run_tiles([values[value] for value in plan.batch.sources])
        parts = dict(zip(plan.batch.results, tiled, strict=True))
        return [parts[value] if value in parts else [values[value]] for value in program.outputs]

    async def _run_tiles(self, inputs: list[Array]) -> list[Parts]:
        axis, shaped = self._plan.axis, self._plan.batch.shaped
        # An output whose first axis is the batch's stays in the tiles' own arrays, by first row.
        outputs: dict[int, dict[int, Array] | Array] = {
            value: np.empty(*shaped.forms[value]) if axis.positions[value] else {}
            for value in shaped.program.outputs
        }
        await _together([self._feed(taker, inputs, outputs) for taker in self._runner.takers])
        return [
            [output[row] for row in sorted(output)] if isinstance(output, dict) else [output]
            for output in outputs.values()
        ]

    async def _feed(
        self,
        taker: Backend | None,
        inputs: list[Array],
        outputs: dict[int, dict[int, Array] | Array],
    ) -> None:
        plan, axis = self._plan, self._plan.axis
        while (start := self._next_row) < axis.length:
            backend = self._backend_for(plan.whole, taker)
            fitting = plan.rows_within(_cap(backend, plan.whole), backend.threads)
            count = min(fitting, axis.length - start)
            rows, self._next_row = slice(start, start + count), start + count
            own = [axis.rows_of(value, array, rows) for value, array in enumerate(inputs)]
            arrays = await self._run_steps(plan.tile(count), plan.batch.places, own, backend)
            for (value, output), array in zip(outputs.items(), arrays, strict=True):
                if isinstance(output, dict):
                    output[start] = array
                else:
                    axis.rows_of(value, output, rows)[...] = array

    def _backend_for(self, steps: Steps, preferred: Backend | None) -> Backend:
        """The engine whose speed decides the sizes: of those that could take some of the steps."""
        router, required = self._scheduler.router, self._caller.required_backend
        candidates = list(
            dict.fromkeys(
                backend
                for kind in steps.kinds_by_engine
                for backend in router.candidates(kind, required, tiny=False)
            )
        )
        return (
            preferred
            if preferred in candidates
            else quickest(candidates or [router.cpu], steps.profile)
        )

    async def _run_steps(
        self,
        steps: Steps,
        places: Sequence[int],
        inputs: Sequence[Array],
        sized_for: Backend | None,
    ) -> list[Array]:
        """`places` are those that the steps have in the whole program."""
        program, values = steps.shaped.program, dict(enumerate(inputs))
        backend = sized_for or self._backend_for(steps, None)
        width = min(backend.threads, self._plan.most_lanes)
        for stages in steps.rounds(_cap(backend, steps), width):
            await _together([self._run_stage(stage, places, values, backend) for stage in stages])
            for place in chain.from_iterable(stage.part.places for stage in stages):
                for value in program.dead_after[place]:
                    values.pop(value, None)
        return [values[value] for value in program.outputs]

    async def _run_stage(
        self, stage: Stage, in_whole: Sequence[int], values: dict[int, Array], backend: Backend
    ) -> None:
        part, caller, scheduler = stage.part, self._caller, self._scheduler
        places = [in_whole[place] for place in part.places]
        operands = tuple(values[value] for value in part.sources)
        if not stage.items:  # only views, which are no engine's work
            caller = Caller(cpu_only=True)
        candidates = scheduler.router.candidates(
            part.shaped.program, caller.required_backend, False
        )
        cpu = scheduler.router.cpu
        lacks_tables = candidates[-1] is cpu and not tables_are_built(stage.plan_keys)
        if stage.is_ring_job or lacks_tables:
            results, seconds = await self._run_singly(part, places, operands)
            if candidates == [cpu] and not lacks_tables:
                # Or calls that each fill one of the first, cautious stages would never be joined.
                cpu.costs.record(stage.profile, stage.units, seconds, time.monotonic())
        else:
            kept = {
                own: self._kept[place] for own, place in enumerate(places) if place in self._kept
            }
            work = Work(ProgramJob(part.shaped, operands, kept), stage.units, stage.profile, 1)
            work.steps = stage.items
            work.sized_for = backend.name if backend in candidates and not work.tiny else None
            results = cast("tuple[Array, ...]", await scheduler.submit(work, caller))
        values.update(zip(part.results, results, strict=True))

    async def _run_singly(
        self, part: Part, places: list[int], operands: tuple[Array, ...]
    ) -> tuple[tuple[Array, ...], float]:
        """Each call is sliced as on its own route. Returns the results, and the engines' time."""
        program, values, seconds = part.shaped.program, dict(enumerate(operands)), 0.0
        for own, step in enumerate(program.steps):
            arrays = [values[value] for value in step.operands]
            if isinstance(step, Call):
                job = ring_job(step, arrays, part.shaped.result_form(own))
                parts, spent = await self._compute(replace(job, kept=self._kept.get(places[own])))
                seconds += spent
                array = await _joined(parts, job.shape, job.dtype)
                try:
                    if step.operation.verify is not None:
                        step.operation.verify(layout_of(step.ring), job.shape, [array])
                except NoInverseError as error:
                    raise StepError(places[own], error) from None
            else:
                array = step.apply(arrays)
            values[program.inputs + own] = array
            for value in program.dead_after[own]:
                del values[value]
        return tuple(values[value] for value in program.outputs), seconds

    async def _compute(self, job: RingJob) -> tuple[Parts, float]:
        """A job that only the CPU supports marks its caller, and must not mark the later steps'."""
        caller = self._caller
        own = Caller(caller.pin, cpu_only=caller.cpu_only)
        parts = await self._runner.workspaces.compute(job, own)
        caller.backends |= own.backends
        caller.queue_seconds += own.queue_seconds
        caller.compute_seconds += own.compute_seconds
        if caller.unaudited_since is None and not own.cpu_only:
            caller.unaudited_since = own.unaudited_since
        return parts, own.compute_seconds


async def _together(coroutines: Sequence[Coroutine[Any, Any, None]]) -> None:
    if len(coroutines) == 1:
        return await coroutines[0]
    tasks = list(map(asyncio.create_task, coroutines))
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


def _cap(backend: Backend, steps: Steps) -> int:
    """Return a power of two, so that few ways to cut the steps are planned."""
    return 1 << backend.costs.slice_work(steps.profile).bit_length() - 1


async def _joined(parts: Parts, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    if len(parts) == 1:
        return parts[0].reshape(shape)
    whole, filled = np.empty(shape, dtype), 0
    for part in parts:
        whole.reshape(-1)[filled : filled + part.size] = part.ravel()
        filled += part.size
        await asyncio.sleep(0)
    return whole
