"""The Prometheus metrics. No label takes its value from a request."""

from __future__ import annotations

from collections.abc import Iterable
from typing import get_args

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)

from ringmill.engine import FaultReason
from ringmill_service import metric_files

REJECTIONS = ("overloaded", "too_large", "unauthorized")

_SECONDS = [round(step * 10.0**power, 6) for power in range(-4, 2) for step in (1, 2.5, 5)]
_ITEMS = [1, 2, 4, 8, 16, 32, 64, 256, 1024, 4096, 16384, 65536]


class Metrics:
    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        work = ("operation", "backend")

        self.requests = self._counter("requests", "Requests answered", "route", "status")
        self.request_duration = self._histogram(
            "request_duration_seconds", "From a request's head to its reply", _SECONDS, "route"
        )
        self.items = self._counter("items", "Messages, blocks or polynomials computed", *work)
        self.batch_size = self._histogram("batch_size", "Items in a batch", _ITEMS, *work)
        self.queue_wait = self._histogram(
            "queue_wait_seconds", "A job's wait for an engine", _SECONDS, *work
        )
        self.hashed_bytes = self._counter("hashed_bytes", "Message bytes hashed", "backend")
        self.engine_busy = self._counter(
            "engine_busy_seconds", "Time in batches, summed over an engine's threads", "backend"
        )
        self.engine_threads = self._gauge(
            "engine_threads", "Batches that an engine can run at once", "livesum", "backend"
        )
        self.backend_up = self._gauge("backend_up", "1 while in service", "livemin", "backend")
        self.backend_outages = self._counter(
            "backend_outages", "Times that a fault took an engine out of service", "backend"
        )
        self.last_outage = self._gauge(
            "backend_last_outage_timestamp_seconds",
            "The time of the last outage",
            "livemax",
            "backend",
        )
        self.fallbacks = self._counter(
            "fallbacks", "Batches that the overlay failed or missed", "reason"
        )
        self.rejected = self._counter("rejected", "Requests turned away", "reason")
        self.build_info = self._gauge(
            "build_info", "What is running", "livemax", "version", "simd", "overlay"
        )
        self.queue_bytes = self._gauge(
            "queue_bytes", "Memory set aside for requests in progress", "livesum"
        )
        self.audit_mismatches = self._counter(
            "audit_mismatches", "Overlay batches that the CPU contradicted"
        )
        self.overlay_cycles = self._counter("overlay_cycles", "Fabric cycles spent on batches")
        self.overlay_clock = self._gauge(
            "overlay_clock_hertz", "The clock rate of the FPGA, or 0 without one", "livemax"
        )
        self.keys_required = self._gauge("keys_required", "1 if callers need a key", "livemax")
        self.ring_builds = self._counter("ring_builds", "Rings checked and given their roots")
        self.ring_build_seconds = self._counter("ring_build_seconds", "Time spent making rings")
        self.table_builds = self._counter("table_builds", "Tables built, each for one modulus")
        self.table_build_seconds = self._counter("table_build_seconds", "Time spent on tables")
        self.table_rebuilds = self._counter(
            "table_rebuilds", "Tables built again because the cache did not keep them"
        )
        self.table_evictions = self._counter("table_evictions", "Tables dropped to make room")
        self.table_bytes = self._gauge("table_bytes", "Memory of the cached tables", "livesum")
        self.operands = self._gauge("operands", "Kept operands", "livesum")
        self.operand_bytes = self._gauge(
            "operand_bytes", "Memory of the kept operands and their transforms", "livesum"
        )
        self.operand_lookups = self._counter(
            "operand_lookups", "Kept operands that requests named", "result"
        )
        self.operand_removals = self._counter(
            "operand_removals", "Kept operands that left the cache", "reason"
        )

        for result in ("hit", "miss"):
            self.operand_lookups.labels(result)
        for reason in ("dropped", "evicted", "expired"):
            self.operand_removals.labels(reason)
        for reason in get_args(FaultReason):
            self.fallbacks.labels(reason)
        for reason in REJECTIONS:
            self.rejected.labels(reason)

    def add_routes(self, routes: Iterable[str]) -> None:
        """Export each route's series at zero, so that `rate()` sees its first request."""
        for route in routes:
            self.requests.labels(route, "200")
            self.request_duration.labels(route)

    def render(self) -> bytes:
        return metric_files.render_totals() or generate_latest(self._registry)

    def _counter(self, name: str, text: str, *labels: str) -> Counter:
        return Counter(f"ringmill_{name}", text, labels, registry=self._registry)

    def _gauge(self, name: str, text: str, across_workers: str, *labels: str) -> Gauge:
        return Gauge(
            f"ringmill_{name}",
            text,
            labels,
            registry=self._registry,
            multiprocess_mode=across_workers,  # type: ignore[arg-type]
        )

    def _histogram(self, name: str, text: str, bounds: Iterable[float], *labels: str) -> Histogram:
        return Histogram(
            f"ringmill_{name}", text, labels, registry=self._registry, buckets=list(bounds)
        )


class WorkMeter:
    """The series of one operation on one backend, looked up once, and its measured rate."""

    def __init__(self, metrics: Metrics, operation: str, backend: str) -> None:
        self.queue_wait = metrics.queue_wait.labels(operation, backend)
        self.items = metrics.items.labels(operation, backend)
        self._batch_size = metrics.batch_size.labels(operation, backend)
        self._hashed_bytes = metrics.hashed_bytes.labels(backend)
        self._total_items = self._total_bytes = 0
        self._total_seconds = 0.0

    def count(self, size: int, items: int, hashed_bytes: int, seconds: float) -> None:
        self._batch_size.observe(size)
        self.items.inc(items)
        self._hashed_bytes.inc(hashed_bytes)
        self._total_items += items
        self._total_bytes += hashed_bytes
        self._total_seconds += seconds

    def rate(self) -> dict[str, float] | None:
        """What one thread of the engine has done for each second that it was busy."""
        if not self._total_seconds:
            return None
        rate = {"items_per_second": self._total_items / self._total_seconds}
        if self._total_bytes:
            rate["bytes_per_second"] = self._total_bytes / self._total_seconds
        return rate
