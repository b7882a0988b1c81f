"""One process's engines, scheduler, memory budget, keys and metrics."""

from __future__ import annotations

import logging
import os
from collections.abc import Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, cast

from ringmill import __version__, simd
from ringmill.engine import CpuEngine, Engine, EngineError
from ringmill.rings import set_cache_limit, watch_table_builds
from ringmill_service.keys import Keys
from ringmill_service.metrics import Metrics
from ringmill_service.scheduling import (
    Backend,
    Health,
    MemoryBudget,
    OperandCache,
    ProgramRunner,
    RingCache,
    Router,
    Scheduler,
    TableMeter,
    Workspaces,
)
from ringmill_service.settings import SettingError, Settings

VERSION = __version__

log = logging.getLogger("ringmill")


class Node:
    """Make it on the main thread, which pynq needs to load an overlay."""

    def __init__(self, settings: Settings, keys: Keys | None) -> None:
        self.settings = settings
        self.limits = settings.limits.effective()
        self.keys = keys
        self.metrics = Metrics()
        self.budget = MemoryBudget(self.limits.max_queue_bytes, self.metrics.queue_bytes)
        self.draining = False
        self.missing_overlay: Health | None = None
        # Parsing and rendering hold the GIL, so more threads would only slow the event loop.
        self.parser_pool = ThreadPoolExecutor(2, thread_name_prefix="parser")
        self.rings = RingCache(self.parser_pool, self.metrics)
        set_cache_limit(self.limits.max_table_bytes)
        watch_table_builds(TableMeter(self.metrics, self.limits.max_table_bytes).record)

        kernel_set = simd.active()
        threads = settings.threads or max(1, len(os.sched_getaffinity(0)) // settings.workers)
        engine = self._load_overlay()
        router = Router(
            Backend(CpuEngine(), threads, self.metrics),
            None if engine is None else Backend(engine, 1, self.metrics),
            overlay_first=settings.backend != "auto",
        )
        self.scheduler = Scheduler(router, settings.audit, self.metrics)
        self.workspaces = Workspaces(self.scheduler, self.budget)
        self.programs = ProgramRunner(self.scheduler, self.workspaces)
        self.remembered: dict[Hashable, Any] = {}  # the programs that api/ has checked lately
        self.operands = OperandCache(
            self.limits.max_operand_bytes, self.limits.operand_seconds, engine, self.metrics
        )
        build_id = "none" if engine is None else str(engine.describe()["build_id"])
        self.metrics.build_info.labels(VERSION, kernel_set, build_id).set(1)
        self.metrics.keys_required.set(keys is not None)
        # The simulator's clock stops while the driver works, so it has no rate in real time.
        if engine is not None and engine.name == "fpga":
            self.metrics.overlay_clock.set(1e6 * cast("float", engine.describe()["clock_mhz"]))

    async def close(self) -> None:
        self.operands.close()
        await self.scheduler.close()
        self.parser_pool.shutdown(cancel_futures=True)

    def _load_overlay(self) -> Engine | None:
        settings, name = self.settings, self.settings.overlay_name
        if name is None:
            return None
        from ringmill_overlay.loading import open_engine

        try:
            return open_engine(name, settings.overlay, settings.sim_fault)
        except EngineError as error:
            if settings.backend != "auto":
                raise SettingError(f"the {name} backend did not load: {error}") from error
            log.warning("%s did not load, so the CPU does all the work: %s", name, error)
            self.missing_overlay = Health(name, self.metrics, str(error))
            return None
