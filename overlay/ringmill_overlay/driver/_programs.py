"""A program on the fabric: a ring's steps as one chain where the codec can, or else one by one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, cast

from numpy.typing import NDArray

from ringmill.engine import Job, Kind, Result, RingJob
from ringmill.programs import Call, Form, Part, ProgramJob, ShapedProgram, evaluate

Arrays = tuple[NDArray[Any], ...]


def run_program(
    job: ProgramJob,
    run_chain: Callable[[ProgramJob], Arrays | None],
    run_batch: Callable[[Kind, Sequence[Job]], list[Result]],
) -> Arrays:
    def call(step: Call, arrays: Sequence[NDArray[Any]], form: Form, _: object) -> NDArray[Any]:
        single = RingJob(step.kind, tuple(arrays), *form)
        return cast("NDArray[Any]", run_batch(single.kind, [single])[0])

    program, values = job.kind, dict(enumerate(job.operands))
    for part in _parts_by_ring(job.shaped):
        own = ProgramJob(part.shaped, tuple(values[value] for value in part.sources))
        results = run_chain(own) if len(own.kind.calls) > 1 else None
        values.update(zip(part.results, results or evaluate(own, call), strict=True))
        for place in part.places:
            for value in program.dead_after[place]:
                values.pop(value, None)
    return tuple(values[value] for value in program.outputs)


@lru_cache(maxsize=16)
def _parts_by_ring(shaped: ShapedProgram) -> list[Part]:
    runs: list[list[int]] = [[]]
    ring = None
    for place, step in enumerate(shaped.program.steps):
        if isinstance(step, Call):
            if ring not in (None, step.ring):
                runs.append([])
            ring = step.ring
        runs[-1].append(place)
    return [shaped.part(places) for places in runs]
