"""The operands that callers have asked this process to keep. It is only a cache."""

from __future__ import annotations

import asyncio
import time
from collections import OrderedDict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from ringmill.engine import Engine
from ringmill.rings import KeptOperand, Ring, layout_of
from ringmill_service.metrics import Metrics

ENTRY_BYTES = 1 << 10  # beside its array, which also bounds how many there can be

Key = tuple[bytes, str]  # whose it is, and its id


@dataclass(eq=False)
class Entry:
    key: Key
    array: NDArray[Any]  # read-only, in C order and the native byte order
    nbytes: int
    last_used: float
    users: int = 0
    transforms: dict[Hashable, KeptOperand] = field(default_factory=dict)


class OperandCache:
    """An entry in use is never evicted, and its bytes count until its last user ends.

    One event loop only.
    """

    def __init__(
        self, limit: int, seconds: float, overlay: Engine | None, metrics: Metrics
    ) -> None:
        self._limit, self._seconds = limit, seconds
        self._keep_packed = getattr(overlay, "keep", None)
        self._metrics = metrics
        self._entries: OrderedDict[Key, Entry] = OrderedDict()  # the least recently used first
        self._used = 0
        self._timer: asyncio.TimerHandle | None = None

    def find(self, key: Key) -> Entry | None:
        entry = self._entries.get(key)
        self._metrics.operand_lookups.labels("miss" if entry is None else "hit").inc()
        return entry and self._touched(entry)

    def add(self, key: Key, array: NDArray[Any]) -> Entry | None:
        """Returns None if what is in use leaves no room."""
        if entry := self._entries.get(key):
            return self._touched(entry)
        if not self._take(array.nbytes + ENTRY_BYTES):
            return None
        entry = self._entries[key] = Entry(key, array, array.nbytes + ENTRY_BYTES, time.monotonic())
        self._metrics.operands.inc()
        if self._keep_packed is not None:
            self._keep_packed(array)
        if self._timer is None:
            self._expire()
        return entry

    def drop(self, key: Key) -> None:
        if key in self._entries:
            self._remove(key, "dropped")

    @contextmanager
    def using(self, entry: Entry) -> Iterator[None]:
        """Enter it in the same turn of the event loop that found the entry."""
        entry.users += 1
        try:
            yield
        finally:
            entry.users -= 1
            if self._entries.get(entry.key) is entry:
                self._touched(entry)
            elif not entry.users:
                self._count(-entry.nbytes)

    def transforms_of(self, entry: Entry, ring: Ring, transformed: bool) -> KeptOperand | None:
        """Return the form of an entry in use that products take, if there is room for it."""
        layout = layout_of(ring)
        key = layout.plan_keys, transformed
        if key not in entry.transforms:
            size = KeptOperand.nbytes(layout, entry.array.size) + ENTRY_BYTES
            if not self._take(size):
                return None
            entry.nbytes += size
            entry.transforms[key] = KeptOperand(layout, entry.array, scaled=True)
        return entry.transforms[key]

    def close(self) -> None:
        if self._timer is not None:
            self._timer.cancel()

    def _touched(self, entry: Entry) -> Entry:
        entry.last_used = time.monotonic()
        self._entries.move_to_end(entry.key)
        return entry

    def _take(self, size: int) -> bool:
        """Evict nothing unless that makes enough room."""
        lacking, victims = self._used + size - self._limit, []
        for entry in self._entries.values():
            if lacking <= 0:
                break
            if not entry.users:
                victims.append(entry.key)
                lacking -= entry.nbytes
        if lacking > 0:
            return False
        for key in victims:
            self._remove(key, "evicted")
        self._count(size)
        return True

    def _remove(self, key: Key, reason: str) -> None:
        entry = self._entries.pop(key)
        self._metrics.operands.dec()
        self._metrics.operand_removals.labels(reason).inc()
        if not entry.users:
            self._count(-entry.nbytes)

    def _count(self, change: int) -> None:
        self._used += change
        self._metrics.operand_bytes.set(self._used)

    def _expire(self) -> None:
        self._timer = None
        while oldest := next(iter(self._entries.values()), None):
            left = oldest.last_used + self._seconds - time.monotonic()
            if left > 0:
                self._timer = asyncio.get_running_loop().call_later(left, self._expire)
                return
            if oldest.users:
                self._touched(oldest)
            else:
                self._remove(oldest.key, "expired")
