"""Memory for the kernels' scratch and tables, which a request holds only while it computes."""

from __future__ import annotations

import asyncio
from contextlib import nullcontext
from typing import Any

from numpy.typing import NDArray

from ringmill.engine import RingJob
from ringmill.rings import holding_tables, layout_of, lending_cache_room
from ringmill_service.problems import ProblemError
from ringmill_service.scheduling.allocator import keep_freed_memory
from ringmill_service.scheduling.batching import Caller
from ringmill_service.scheduling.fan_out import compute_measured
from ringmill_service.scheduling.memory import MemoryBudget
from ringmill_service.scheduling.scheduler import Scheduler
from ringmill_service.scheduling.sharing import kept_bytes, sharing_transforms, with_plain_operands
from ringmill_service.scheduling.work import Work, Workspace, measure, workspace_of

# Only a running batch uses a workspace, so those up to this size take this much a thread in all.
_UNCOUNTED_BYTES = 1 << 20
ALWAYS_SERVED_N = 1 << 17  # a larger ring's workspace can be many times any limit


class Workspaces:
    """Ring jobs take their workspaces from the budget in order of arrival.

    With little room, a job runs on fewer threads. With too little for one thread, it waits for the
    other workspaces to end, and then runs with whatever is free. Waiting for more could deadlock,
    since the jobs behind it hold their operands. Only a ring past ALWAYS_SERVED_N can be refused.
    """

    def __init__(self, scheduler: Scheduler, budget: MemoryBudget) -> None:
        self._scheduler = scheduler
        self._budget = budget
        self._in_use = self._huge_in_use = 0
        self._one_ended = asyncio.Event()
        self._first_in_line = asyncio.Lock()

    async def compute(self, job: RingJob, caller: Caller) -> list[NDArray[Any]]:
        work = measure(job)
        if work.tiny:
            return await compute_measured(self._scheduler, work, caller)
        needs = workspace_of(job)
        if needs.shared + needs.per_thread <= _UNCOUNTED_BYTES:
            return await self._run(job, work, caller, None)
        self.check_room(job)
        huge = needs.shared + needs.per_thread > self._budget.limit // 4
        # A huge one lasts for seconds, so it leaves room for short requests even if it lacks some.
        threads, size = await self._claim(needs, spare=huge * self._budget.limit // 16)
        shortfall = needs.shared + needs.per_thread - size  # only one job at a time has any
        self._huge_in_use += huge
        try:
            if huge:
                keep_freed_memory(False)
            with (
                holding_tables(layout_of(job.kind.ring).plan_keys),
                lending_cache_room(shortfall) if shortfall > 0 else nullcontext(),
            ):
                return await self._run(job, work, caller, threads)
        finally:
            self._in_use -= 1
            self._huge_in_use -= huge
            if huge and not self._huge_in_use:
                keep_freed_memory(True)
            self._budget.release(size)
            self._one_ended.set()

    def check_room(self, job: RingJob) -> None:
        if job.kind.ring.n > ALWAYS_SERVED_N:
            needs, limit = workspace_of(job), self._budget.limit // 2
            if needs.shared + needs.per_thread > limit:
                raise ProblemError(
                    "too_large",
                    f"At n = {job.kind.ring.n}, {job.kind.operation} needs a workspace of "
                    f"{needs.shared + needs.per_thread} bytes, and max_queue_bytes lets one have "
                    f"{limit}.",
                )

    async def _run(
        self, job: RingJob, work: Work, caller: Caller, threads: int | None
    ) -> list[NDArray[Any]]:
        """The CPU's slices share a broadcast operand's transforms, if there is room to spare."""
        scheduler, budget, cpu = self._scheduler, self._budget, self._scheduler.router.cpu
        size = 0
        if work.units > cpu.slice_work(work) and scheduler.candidates(work, caller) == [cpu]:
            size = kept_bytes(job, threads or cpu.threads)
        to_spare = min(budget.free // 2, budget.free - budget.limit // 4)
        if not (0 < size <= to_spare and budget.take(size, 0, 0)):
            return await compute_measured(scheduler, work, caller, threads)
        try:
            shared = sharing_transforms(await with_plain_operands(job))
            return await compute_measured(scheduler, measure(shared), caller, threads)
        finally:
            budget.release(size)

    async def _claim(self, needs: Workspace, spare: int) -> tuple[int | None, int]:
        """Returns the slices that may run at once, if that is limited, and the bytes claimed."""
        budget = self._budget
        async with self._first_in_line:
            while self._in_use and needs.shared + needs.per_thread > budget.free - spare:
                self._one_ended.clear()
                await self._one_ended.wait()
        wanted = min(needs.max_threads, self._scheduler.router.cpu.threads)
        # Further threads must leave a quarter of the room for others.
        threads = max(1, min(wanted, (3 * budget.free // 4 - needs.shared) // needs.per_thread))
        size = min(needs.shared + threads * needs.per_thread, max(0, budget.free - spare))
        self._in_use += 1
        return None if threads == wanted else threads, size if budget.take(size, 0, 0) else 0
