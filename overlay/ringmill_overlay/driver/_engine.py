"""The engine that computes in the fabric. It is the same on a board and on the simulator."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from ringmill.engine import CpuEngine, EngineError, Job, Kind, Result, same_results
from ringmill.programs import Program, ProgramJob
from ringmill_overlay.driver._link import ChainingCodec, Codec, CodecFactory, Link
from ringmill_overlay.driver._packets import LAST_BATCH, SELF_TEST_BATCH
from ringmill_overlay.driver._programs import Arrays, run_program
from ringmill_overlay.driver._queue import PacketQueue, SlotLink
from ringmill_overlay.driver._shell import SLOTS
from ringmill_overlay.driver._transport import Transport

T = TypeVar("T")

_LOOPBACK_WORDS = 256


class OverlayEngine:
    """A `ringmill.engine.Engine`. It makes a codec for each named slot that holds an engine."""

    def __init__(
        self,
        name: str,
        transport: Transport,
        codecs: Mapping[str, CodecFactory],
        build_id: str,
        clock_mhz: float,
    ) -> None:
        self.name = name
        self.transport = transport
        self.build_id = build_id
        self.clock_mhz = clock_mhz
        self.release: Callable[[], object] = transport.close
        self._latest_batch = SELF_TEST_BATCH
        self._queue = PacketQueue(transport, self._invalidate_codecs)
        self.codecs: dict[str, Codec] = {}
        for engine, make_codec in codecs.items():
            if abilities := transport.shell.abilities(SLOTS[engine]):
                self.codecs[engine] = make_codec(abilities, self.link(engine))
        self._engine_for = {
            operation: engine
            for engine, codec in self.codecs.items()
            for operation in codec.operations
        }
        self._why_not_program = lru_cache(maxsize=64)(self._first_unsupported_call)

    @property
    def cycles(self) -> int:
        """The fabric's count for all of callers' packets that have succeeded."""
        return self._queue.cycles

    @property
    def closed(self) -> bool:
        return self._queue.closed

    def describe(self) -> Mapping[str, object]:
        abilities = {
            engine: {"operations": list(codec.operations), **codec.describe()}
            for engine, codec in self.codecs.items()
        }
        return {"abilities": abilities, "build_id": self.build_id, "clock_mhz": self.clock_mhz}

    def supports(self, kind: Kind) -> bool:
        if isinstance(kind, Program):
            return self._why_not_program(kind) is None
        engine = self._engine_for.get(kind.operation)
        return engine is not None and self.codecs[engine].why_unsupported(kind) is None

    def why_unsupported(self, kind: Kind) -> str | None:
        if kind.operation not in self._engine_for:
            if isinstance(kind, Program):
                return self._why_not_program(kind)
            known = ", ".join(self._engine_for) or "no operations"
            return f"This overlay has no {kind.operation}. It has {known}."
        return self.codecs[self._engine_for[kind.operation]].why_unsupported(kind)

    def run(self, kind: Kind, jobs: Sequence[Job]) -> list[Result]:
        self._queue.batch = self._latest_batch = self._latest_batch % LAST_BATCH + 1
        try:
            if isinstance(kind, Program):
                programs = cast("Sequence[ProgramJob]", jobs)
                return [run_program(job, self._run_chain, self._compute) for job in programs]
            return self._compute(kind, jobs)
        finally:
            self._queue.batch = SELF_TEST_BATCH

    def keep(self, array: NDArray[Any]) -> None:
        """Pack a read-only array only once, however often it or a view of it is an operand."""
        if self._queue.store is not None:
            self._queue.store.keep(array)

    def recover(self) -> None:
        """Reset and test the fabric. If that fails, program it afresh and try once more."""
        self._queue.require_open()
        try:
            self._reset_and_test()
        except EngineError:
            self.transport.reprogram()
            self._reset_and_test()

    def close(self) -> None:
        if not self.closed:
            self._queue.closed = True
            self.release()

    def link(self, engine: str) -> Link:
        """Return the way to the engine in the slot of that name."""
        return SlotLink(self._queue, SLOTS[engine])

    def _first_unsupported_call(self, program: Program) -> str | None:
        reasons = (self.why_unsupported(call.kind) for call in program.calls)
        return next(filter(None, reasons), None)

    def _compute(self, kind: Kind, jobs: Sequence[Job]) -> list[Result]:
        return self._use_codec(kind, lambda codec, link: codec.run(kind, jobs, link))

    def _run_chain(self, job: ProgramJob) -> Arrays | None:
        def run(codec: Codec, link: Link) -> Arrays | None:
            can_chain = hasattr(codec, "run_chain")
            return cast("ChainingCodec", codec).run_chain(job, link) if can_chain else None

        if reason := self._why_not_program(job.kind):
            raise EngineError("unavailable", reason)
        return self._use_codec(job.kind.calls[0].kind, run)

    def _use_codec(self, kind: Kind, use: Callable[[Codec, Link], T]) -> T:
        if reason := self.why_unsupported(kind):
            raise EngineError("unavailable", reason)
        if self._queue.store is not None:
            self._queue.store.make_room()
        engine = self._engine_for[kind.operation]
        try:
            return use(self.codecs[engine], self.link(engine))
        except BaseException:
            self._queue.abandon()  # Ctrl-C may come between two packets
            raise

    def _reset_and_test(self) -> None:
        self._queue.reset()
        self.transport.shell.check_identity(self.build_id)
        self._check_loopback()
        self._check_known_answers()

    def _check_loopback(self) -> None:
        # New words each time, so that a stale buffer cannot pass.
        count = min(_LOOPBACK_WORDS, self.transport.max_words)
        words = np.frombuffer(np.random.default_rng().bytes(8 * count), np.uint64)
        if not np.array_equal(self.link("loopback").exchange(0, count, words, count), words):
            raise EngineError("bad_reply", "the loopback test gave back other words than were sent")

    def _check_known_answers(self) -> None:
        for engine, codec in self.codecs.items():
            for kind, jobs in codec.known_answers():
                if not same_results(self._compute(kind, jobs), CpuEngine().run(kind, jobs)):
                    raise EngineError(
                        "audit",
                        f"the {engine} engine got a known answer wrong, in {kind.operation}",
                    )

    def _invalidate_codecs(self) -> None:
        for codec in self.codecs.values():
            codec.invalidate()
