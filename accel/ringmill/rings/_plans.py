"""The tables of the rings in use, in one cache that is bounded in bytes."""

from __future__ import annotations

import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from ringmill import simd
from ringmill._forking import FORK_LOCK
from ringmill._ntt_native import Plan, forget_calls
from ringmill.rings._descriptions import PlanKey, words_of
from ringmill.rings._fields import whole_number

_Entry = tuple[str, PlanKey]  # with the kernel set

_REMEMBERED_PLANS = 4096


class TableBuild(NamedTuple):
    """What the building of one modulus's tables took."""

    seconds: float
    repeated: bool  # they were built not long ago, and the cache did not keep them
    evictions: int
    cached_bytes: int  # afterwards


@dataclass(eq=False)
class _Hold:
    """Keeps one of a ring's plans alive, the latest to be built, whatever the cache does."""

    keys: tuple[PlanKey, ...]
    kept: tuple[_Entry, Plan] | None = None


class _Cache:
    """Drops the plan that has gone unused the longest. A call in progress keeps its own alive."""

    def __init__(self) -> None:
        self.limit = 64 << 20
        self.used = 0
        self.plans: dict[_Entry, Plan] = {}
        self.by_last_use: OrderedDict[Plan, _Entry] = OrderedDict()
        self.built: OrderedDict[int, None] = OrderedDict()  # the hashes of the latest entries
        self.holds: set[_Hold] = set()
        self.watcher: Callable[[TableBuild], object] | None = None

    def add(self, entry: _Entry, plan: Plan, seconds: float) -> TableBuild:
        if entry in self.plans:  # another thread built it at the same time
            return TableBuild(seconds, False, 0, self.used)
        repeated = hash(entry) in self.built
        self.built[hash(entry)] = None
        if len(self.built) > _REMEMBERED_PLANS:
            self.built.popitem(last=False)
        if plan.nbytes <= self.limit:
            self.by_last_use[plan] = entry
            self.plans[entry] = plan
            self.used += plan.nbytes
        evictions = self.trim()
        return TableBuild(seconds, repeated, evictions, self.used)

    def trim(self) -> int:
        count = len(self.plans)
        while self.used > self.limit:
            plan, entry = self.by_last_use.popitem(last=False)
            del self.plans[entry]
            self.used -= plan.nbytes
            forget_calls()  # which would keep the plan alive
        return count - len(self.plans)

    def held(self, entry: _Entry) -> Plan | None:
        kept = (hold.kept for hold in tuple(self.holds))
        return next((pair[1] for pair in kept if pair and pair[0] == entry), None)


_cache = _Cache()

# Marks a plan as just used, or raises KeyError if the cache has dropped it.
touch = _cache.by_last_use.move_to_end


def plan_for(key: PlanKey) -> Plan:
    """Return the plan for the active kernel set, building it, without the GIL, if need be."""
    entry = (simd.active(), key)
    try:  # each step is atomic, so a hit takes no lock
        touch(plan := _cache.plans[entry])
        return plan
    except KeyError:
        pass
    plan = _cache.held(entry) or _build(entry)
    for hold in tuple(_cache.holds):
        if key in hold.keys:
            hold.kept = entry, plan
    return plan


def plan_without_tables(key: PlanKey) -> Plan:
    return _plan_without_tables(simd.active(), key)


@lru_cache(maxsize=256)  # each has under 2 KiB
def _plan_without_tables(kernel_set: str, key: PlanKey) -> Plan:
    return Plan(kernel_set, words_of(key), False)


def _build(entry: _Entry) -> Plan:
    # Two threads may both build it, but neither holds up the users of other rings.
    started = time.perf_counter()
    plan = Plan(entry[0], words_of(entry[1]), True)
    seconds = time.perf_counter() - started
    with FORK_LOCK:
        build = _cache.add(entry, plan, seconds)
    if _cache.watcher is not None:
        _cache.watcher(build)
    return plan


@contextmanager
def holding_tables(keys: tuple[PlanKey, ...]) -> Iterator[None]:
    """Let calls modulo one prime build its tables only once, even if the cache has no room."""
    hold, first = _Hold(keys), (simd.active(), keys[0])
    if plan := _cache.plans.get(first) or _cache.held(first):
        hold.kept = first, plan
    _cache.holds.add(hold)
    try:
        yield
    finally:
        _cache.holds.remove(hold)
        hold.kept = None


@contextmanager
def lending_cache_room(nbytes: int) -> Iterator[None]:
    """Lower the cache's bound by so much for a while, but to no less than a quarter."""
    limit = set_cache_limit(max(_cache.limit - nbytes, _cache.limit // 4))
    try:
        yield
    finally:
        set_cache_limit(limit)


def watch_table_builds(watcher: Callable[[TableBuild], object] | None) -> None:
    """Name the one function that is told of each build, on the thread that did it."""
    _cache.watcher = watcher


def tables_are_built(keys: Iterable[PlanKey]) -> bool:
    entries = ((simd.active(), key) for key in keys)
    return all(entry in _cache.plans or _cache.held(entry) is not None for entry in entries)


def cached_bytes() -> int:
    return _cache.used


def set_cache_limit(nbytes: int) -> int:
    """Set the most memory that the tables of all rings may keep, and return the old limit.

    The limit starts at 64 MiB. Tables that do not fit are built again for each call. A negative
    limit raises ValueError.

    >>> from ringmill import set_cache_limit
    >>> old = set_cache_limit(256 * 2**20)
    >>> set_cache_limit(old) // 2**20
    256
    """
    nbytes = whole_number(nbytes, "The cache limit")
    if nbytes < 0:
        raise ValueError(f"The cache limit is {nbytes} bytes, but cannot be negative.")
    with FORK_LOCK:
        previous, _cache.limit = _cache.limit, nbytes
        _cache.trim()
    return previous
