"""An engine with its threads, its measured costs and its health."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from ringmill.engine import OPERATION_NAMES, CpuEngine, Engine, EngineError, Job, Kind, Result
from ringmill_service.metrics import Metrics, WorkMeter
from ringmill_service.scheduling.costs import Costs
from ringmill_service.scheduling.health import Health
from ringmill_service.scheduling.results import check_forms
from ringmill_service.scheduling.work import CALL_WORK, Work


@dataclass(slots=True)
class Run:
    """One attempt at a batch. `results` is empty if there is an `error`."""

    results: list[Result]
    error: Exception | None
    started: float
    seconds: float


class Backend:
    def __init__(self, engine: Engine, threads: int, metrics: Metrics) -> None:
        self.engine = engine
        self.name = engine.name
        self.threads = threads
        self.costs = Costs(has_fixed_cost=self.name != CpuEngine.name)
        self.health = Health(self.name, metrics)
        self.meters = {name: WorkMeter(metrics, name, self.name) for name in OPERATION_NAMES}
        self.due: list[float] = []  # when each running batch is expected to end
        self._busy = metrics.engine_busy.labels(self.name)
        self._executor = ThreadPoolExecutor(threads, thread_name_prefix=self.name)
        metrics.engine_threads.labels(self.name).set(threads)

    @property
    def idle(self) -> bool:
        return len(self.due) < self.threads

    def free_in(self, now: float) -> float:
        """Seconds until a thread is free. A late batch is taken to need as long again."""
        return 0.0 if self.idle else min(abs(due - now) for due in self.due)

    def slice_work(self, work: Work) -> int:
        """The most work that a slice of this job should hold."""
        return self.costs.slice_work(work.profile) - 2 * CALL_WORK

    def run_inline(self, kind: Kind, jobs: Sequence[Job]) -> Run:
        started = time.monotonic()
        try:
            run = Run(self.engine.run(kind, jobs), None, started, 0.0)
            if len(run.results) != len(jobs):
                raise EngineError("bad_reply", f"{len(run.results)} results for {len(jobs)} jobs")
        except Exception as error:
            run = Run([], error, started, 0.0)
        run.seconds = time.monotonic() - started
        self._busy.inc(run.seconds)
        return run

    def run_checked(self, kind: Kind, jobs: Sequence[Job]) -> Run:
        """Also check each result's form, which would cost a tiny job too much."""
        run = self.run_inline(kind, jobs)
        if run.error is None:
            try:
                check_forms(jobs, run.results)
            except EngineError as error:
                run.results, run.error = [], error
        return run

    def run_in_thread(self, kind: Kind, jobs: Sequence[Job]) -> asyncio.Future[Run]:
        return asyncio.get_running_loop().run_in_executor(
            self._executor, self.run_checked, kind, jobs
        )

    def reset_in_thread(self) -> asyncio.Future[None]:
        return asyncio.get_running_loop().run_in_executor(self._executor, self.engine.recover)

    async def recover(self, delay: float) -> None:
        """Try to bring the engine back until it passes its known answers."""
        while True:
            await asyncio.sleep(delay)
            self.health.begin_recovery()
            try:
                await self.reset_in_thread()
            except Exception as error:
                delay = self.health.fail(f"the reset failed: {error}")
            else:
                self.health.restore()
                return

    def close(self) -> None:
        self._executor.shutdown(cancel_futures=True)
        self.engine.close()
