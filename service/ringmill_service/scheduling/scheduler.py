"""Takes jobs, runs them in batches, and answers each once, whatever happens to an engine."""

from __future__ import annotations

import asyncio
import math
import random
import time
from collections.abc import Coroutine, Sequence
from typing import Any

from ringmill.engine import EngineError, Result, same_results
from ringmill_service.metrics import Metrics
from ringmill_service.scheduling.backend import Backend, Run
from ringmill_service.scheduling.batching import Caller, Queue, Queues, Ticket
from ringmill_service.scheduling.routing import Router, choose, likely_taker
from ringmill_service.scheduling.work import TINY_WORK, Work

_INLINE_WORK = 10 * TINY_WORK  # the most for one batch on the event loop
_REDISPATCH_SECONDS = 0.005
_CONTENDED_SECONDS = 10.0


class Scheduler:
    """Never waits for a batch to fill: an idle engine takes what is queued. One event loop only."""

    def __init__(self, router: Router, audit: float, metrics: Metrics) -> None:
        self.router = router
        self._audit = audit
        self._metrics = metrics
        self._queues = Queues()
        self._tasks: set[asyncio.Task[None]] = set()
        self._mismatches = 0
        self._contended_until = -math.inf
        self._dispatch_due = False
        self._dispatch_timer: asyncio.TimerHandle | None = None
        self._cycles_counted = 0 if router.overlay is None else router.overlay.engine.cycles

    async def submit(self, work: Work, caller: Caller, work_to_follow: int = 0) -> Result:
        """Run one job, whole. Cancelling drops it from its queue."""
        if caller.pin is not None and (refusal := self.router.refusal(work.job.kind, caller.pin)):
            raise refusal
        loop = asyncio.get_running_loop()
        now = time.monotonic()
        ticket = Ticket(
            work, caller, work_to_follow, caller.required_backend, now, loop.create_future()
        )
        self._queues.add(ticket)
        if not self._dispatch_due:
            # Requests read in this same turn of the loop submit first, and so share the batch.
            self._dispatch_due = True
            loop.call_soon(self._dispatch)
        try:
            return await ticket.answer
        except asyncio.CancelledError:
            self._queues.discard(ticket)
            raise

    def candidates(self, work: Work, caller: Caller) -> list[Backend]:
        """The engines that may take slices of this job."""
        return self.router.candidates(work.job.kind, caller.required_backend, tiny=False)

    def likely_taker(self, work: Work, caller: Caller) -> Backend:
        return likely_taker(self.candidates(work, caller), work.profile, time.monotonic())

    @property
    def is_contended(self) -> bool:
        """Whether one caller has lately had to wait for another's batch."""
        return time.monotonic() < self._contended_until

    def has_suspect_results(self, caller: Caller) -> bool:
        """Whether the caller holds unchecked results of an overlay since caught miscomputing."""
        return caller.unaudited_since not in (None, self._mismatches)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        if self._dispatch_timer is not None:
            self._dispatch_timer.cancel()
        for backend in self.router.backends:
            backend.close()

    def _dispatch(self) -> None:
        self._dispatch_due = False
        while sum(map(self._serve, self._queues.in_round_robin_order())):
            pass

    def _serve(self, queue: Queue) -> bool:
        """Start one batch from the queue, if that is best done now."""
        router = self.router
        batch = None
        try:
            if queue.required_backend is not None and (
                refusal := router.refusal(queue.kind, queue.required_backend)
            ):
                raise refusal
            candidates = router.candidates(queue.kind, queue.required_backend, queue.tiny)
            if queue.tiny and candidates[0] is router.cpu:
                batch = self._take(queue, _INLINE_WORK)
                run = router.cpu.run_inline(queue.kind, [ticket.job for ticket in batch])
                self._complete_on_cpu(batch, run)
                return True
            if not any(backend.idle for backend in candidates):
                return False

            now = time.monotonic()
            backend = choose(candidates, queue, now)
            if backend is None:
                self._dispatch_later()  # the engine worth waiting for may turn out late, or hung
                return False
            batch = self._take(queue, backend.costs.slice_work(queue.profile))
            self._start(backend, batch, now)
        except Exception as error:
            _fail(batch or self._queues.take(queue, queue.work), error)
        return True

    def _dispatch_later(self) -> None:
        if self._dispatch_timer is not None:
            self._dispatch_timer.cancel()
        loop = asyncio.get_running_loop()
        self._dispatch_timer = loop.call_later(_REDISPATCH_SECONDS, self._dispatch)

    def _take(self, queue: Queue, cap: int) -> list[Ticket]:
        if self.router.misses_overlay(queue):
            self._metrics.fallbacks.labels("unavailable").inc()
        return self._queues.take(queue, cap)

    def _start(self, backend: Backend, batch: list[Ticket], now: float) -> None:
        first = batch[0].work
        profile, work = first.profile, sum(ticket.units for ticket in batch)
        typical = backend is not self.router.cpu or not first.table_units
        due = now + backend.costs.estimate(profile, work)
        mismatches = self._mismatches
        running = backend.run_in_thread(first.job.kind, [ticket.job for ticket in batch])
        backend.due.append(due)

        async def finish() -> None:
            try:
                run = await running
            finally:
                backend.due.remove(due)
            if self._queues.send_to_back(batch[0].caller):
                self._contended_until = now + _CONTENDED_SECONDS
            if run.error is None and typical:
                backend.costs.record(profile, work, run.seconds, time.monotonic())
            if backend is self.router.cpu:
                self._complete_on_cpu(batch, run)
            else:
                audit = mismatches != self._mismatches or random.random() < self._audit
                await self._complete_on_overlay(backend, batch, run, audit)
            self._dispatch()

        self._spawn(finish(), batch)

    def _complete_on_cpu(self, batch: list[Ticket], run: Run) -> None:
        if run.error is None:
            _deliver(self.router.cpu, batch, run)
        elif len(batch) == 1:
            _fail(batch, run.error)
        else:
            self._spawn(self._run_singly(batch), batch)

    async def _run_singly(self, batch: list[Ticket]) -> None:
        """Find the job that spoiled a batch, so that it fails alone."""
        for ticket in batch:
            run = await self.router.cpu.run_in_thread(ticket.job.kind, [ticket.job])
            self._complete_on_cpu([ticket], run)

    async def _complete_on_overlay(
        self, overlay: Backend, batch: list[Ticket], run: Run, audit: bool
    ) -> None:
        cycles = overlay.engine.cycles
        self._metrics.overlay_cycles.inc(max(0, cycles - self._cycles_counted))
        self._cycles_counted = cycles

        if isinstance(run.error, EngineError):
            self._fall_back(overlay, batch, run.error)
        elif run.error is not None:
            detail = f"the driver raised {type(run.error).__name__}"
            self._fall_back(overlay, batch, EngineError("bad_reply", detail))
        elif not audit:
            for ticket in batch:
                if ticket.caller.unaudited_since is None:
                    ticket.caller.unaudited_since = self._mismatches
            _deliver(overlay, batch, run)
        else:
            self._dispatch()  # the overlay need not wait for its audit
            jobs = [ticket.job for ticket in batch]
            check = await self.router.cpu.run_in_thread(jobs[0].kind, jobs)
            if check.error is not None:
                self._complete_on_cpu(batch, check)
            elif same_results(run.results, check.results):
                _deliver(overlay, batch, run)
            else:
                self._mismatches += 1
                self._metrics.audit_mismatches.inc()
                self._fall_back(overlay, batch, EngineError("audit", "the CPU disagreed"))

    def _fall_back(self, overlay: Backend, batch: list[Ticket], error: EngineError) -> None:
        self._metrics.fallbacks.labels(error.reason).inc()
        if overlay.health.up:
            self._spawn(overlay.recover(overlay.health.fail(f"{error.reason}: {error}")))
        for ticket in batch:
            if ticket.caller.pin is not None:
                refusal = self.router.refusal(ticket.job.kind, overlay.name)
                _fail([ticket], refusal or error)
            elif not ticket.answer.done():
                ticket.required_backend = self.router.cpu.name
                self._queues.add(ticket)

    def _spawn(self, coroutine: Coroutine[Any, Any, None], batch: Sequence[Ticket] = ()) -> None:
        """Run a task that owes the batch its answers. If the task fails, so does the batch."""

        def settle(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            error = (
                RuntimeError("the batch was abandoned") if task.cancelled() else task.exception()
            )
            if error is not None:
                _fail(batch, error)
                self._dispatch_later()

        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(settle)


def _deliver(backend: Backend, batch: list[Ticket], run: Run) -> None:
    meter = backend.meters[batch[0].job.kind.operation]
    size = items = hashed_bytes = 0
    for ticket, result in zip(batch, run.results, strict=True):
        count, waited = ticket.work.items, run.started - ticket.queued_at
        items += count
        size += count or 1  # a piece from the middle of a message has its place in the batch too
        hashed_bytes += ticket.work.message_bytes
        meter.queue_wait.observe(waited)
        for operation, step_items in (ticket.work.steps or {}).items():
            backend.meters[operation].items.inc(step_items)
        if not ticket.answer.done():
            ticket.caller.backends.add(backend.name)
            ticket.caller.queue_seconds += waited
            ticket.caller.compute_seconds += run.seconds
            ticket.answer.set_result(result)
    meter.count(size, items, hashed_bytes, run.seconds)


def _fail(batch: Sequence[Ticket], error: BaseException) -> None:
    if isinstance(error, StopIteration):  # a future cannot hold one
        error = RuntimeError("StopIteration").with_traceback(error.__traceback__)
    for ticket in batch:
        if not ticket.answer.done():
            ticket.answer.set_exception(error)
