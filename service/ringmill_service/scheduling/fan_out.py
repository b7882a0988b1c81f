"""Runs a job of any size: a few slices at a time, over every engine, between other callers'."""

from __future__ import annotations

import asyncio
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ringmill.engine import BlocksJob, RecordsJob, RingJob
from ringmill_service.problems import audit_failure
from ringmill_service.scheduling.backend import Backend
from ringmill_service.scheduling.batching import Caller
from ringmill_service.scheduling.chaining import Chain
from ringmill_service.scheduling.routing import quickest
from ringmill_service.scheduling.scheduler import Scheduler
from ringmill_service.scheduling.work import Work, even_slice_work, measure, merged, slices_of

ArrayJob = RecordsJob | BlocksJob | RingJob


async def compute(scheduler: Scheduler, job: ArrayJob, caller: Caller) -> list[NDArray[Any]]:
    """The result in parts: flattened and put end to end, they are the result in C order."""
    return await compute_measured(scheduler, measure(job), caller)


async def compute_measured(
    scheduler: Scheduler, work: Work, caller: Caller, at_once: int | None = None
) -> list[NDArray[Any]]:
    """`at_once` limits the slices in progress."""
    job = work.job
    if refusal := scheduler.router.refusal(job.kind, caller.pin):
        raise refusal
    if not work.items:
        return []
    overlay = scheduler.router.overlay
    if overlay is not None and not overlay.engine.supports(job.kind):
        caller.cpu_only = True  # even if the overlay could take some of its limbs
    parts = await _run_slices(scheduler, work, caller, at_once)
    if scheduler.has_suspect_results(caller):
        if caller.pin is not None:
            raise audit_failure()
        parts.clear()
        caller.backends.clear()
        caller.cpu_only = True
        parts = await _run_slices(scheduler, work, caller, at_once)
    return parts


async def _run_slices(
    scheduler: Scheduler, work: Work, caller: Caller, at_once: int | None
) -> list[NDArray[Any]]:
    if not work.tiny:
        taker = scheduler.likely_taker(work, caller)
        tables = work.table_units if taker is scheduler.router.cpu else 0
        if work.units + tables > taker.slice_work(work):
            return await _FanOut(scheduler, work, caller).run(at_once)
        work.sized_for = taker.name
    return [cast("NDArray[Any]", await scheduler.submit(work, caller))]


class _FanOut:
    """Keeps one slice in hand for each engine's thread, cut to suit that engine, and one waiting.

    So no engine starves, and no queue grows long.
    """

    def __init__(self, scheduler: Scheduler, work: Work, caller: Caller) -> None:
        self._scheduler = scheduler
        self._work = work
        self._caller = caller
        self._work_left = work.units
        self._cap = 0
        self._parts: dict[int, NDArray[Any]] = {}
        self._last_place = -1
        self._on_cpu = scheduler.router.cpu in scheduler.candidates(work, caller)
        self._slices = slices_of(work, lambda: self._cap, self._on_cpu)

    async def run(self, at_once: int | None) -> list[NDArray[Any]]:
        cpu, backends = self._scheduler.router.cpu, self._scheduler.router.backends
        takers = [None, *(backend for backend in backends for _ in range(backend.threads))]
        feeders: list[asyncio.Task[None]] = []
        try:
            if self._work.table_units and self._on_cpu:
                await self._run_next_slice(cpu)  # alone, or each thread would build the same tables
            feeders += (asyncio.create_task(self._feed(backend)) for backend in takers[:at_once])
            await asyncio.gather(*feeders)
        finally:
            for feeder in feeders:
                feeder.cancel()
            self._slices.close()  # it refers to this object, and holds the operands
        return [self._parts.pop(place) for place in range(len(self._parts))]

    async def _feed(self, backend: Backend | None) -> None:
        while await self._run_next_slice(backend):
            pass

    async def _run_next_slice(self, backend: Backend | None) -> bool:
        """Returns whether there was one."""
        scheduler, caller = self._scheduler, self._caller
        candidates = scheduler.candidates(self._work, caller)
        if backend is None or backend not in candidates:
            backend = quickest(candidates, self._work.profile)
        self._cap = backend.slice_work(self._work)
        if len(candidates) == 1:
            self._cap = even_slice_work(self._work.units, self._cap, backend.threads)
        piece = next(self._slices, None)
        if piece is None:
            return False
        piece.sized_for = backend.name
        self._work_left = max(0, self._work_left - piece.units)
        place = self._last_place = self._last_place + (not piece.continues)
        if isinstance(piece.job, RecordsJob) and piece.items == 1 and piece.units > self._cap:
            result = await _hash_long_record(scheduler, piece.job, caller)
        else:
            result = cast("NDArray[Any]", await scheduler.submit(piece, caller, self._work_left))
        self._parts[place] = merged(piece, result, self._parts.get(place))
        return True


async def _hash_long_record(scheduler: Scheduler, job: RecordsJob, caller: Caller) -> NDArray[Any]:
    start, length = int(job.starts[0]), int(job.lengths[0])
    chain = Chain(scheduler, caller, job.kind, job.salt)
    digest = await chain.finish(memoryview(job.data)[start : start + length])
    return np.frombuffer(digest, np.uint8).reshape(1, -1)
