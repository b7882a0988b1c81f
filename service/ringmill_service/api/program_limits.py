"""What a program would take of a node, held against its limits before anything is computed."""

from __future__ import annotations

from bisect import bisect_left
from math import prod

from ringmill.programs import BatchAxis, ShapedProgram, batch_axes
from ringmill_service.api.program_text import in_step
from ringmill_service.node import Node
from ringmill_service.problems import ProblemError
from ringmill_service.scheduling import ProgramPlan


def checked_plan(node: Node, shaped: ShapedProgram) -> tuple[ProgramPlan, int]:
    """Return the plan, and the memory that it needs beside its inputs."""
    limits = node.limits
    plan = ProgramPlan(shaped, node.programs.is_on_overlay, limits.max_queue_bytes // 8)
    for place, job in plan.whole.jobs():
        with in_step(place, job.kind.operation):
            if job.items > limits.max_batch_items:
                raise _past(f"The batch has {job.items} polynomials", "max_batch_items", node)
            node.workspaces.check_room(job)
    if (size := _output_bytes(shaped)) > limits.max_body_bytes:
        raise _past(f"The reply would take {size} bytes", "max_body_bytes", node)
    if (seconds := plan.whole.units / 1e9) > limits.max_program_seconds:
        raise _past(f"The program would take about {seconds:.3g} s", "max_program_seconds", node)
    # An output may be a view, which is copied to be sent.
    peak = plan.peak_bytes(len(node.programs.takers)) + _view_bytes(shaped)
    if peak > (most := limits.max_queue_bytes * 5 // 8):  # a body can take a quarter
        need = f"The program needs {peak} bytes of memory, but one may have {most}"
        raise _past(need, "max_queue_bytes", node)
    return plan, peak


def best_split(node: Node, shaped: ShapedProgram, kept: set[int]) -> tuple[BatchAxis, int] | None:
    """Return an axis to cut, if possible one that spares the kept inputs, and the rows that fit."""

    def merit(axis: BatchAxis) -> tuple[bool, int, int]:
        size = sum(shaped.forms[value].nbytes for value in axis.positions)
        return kept.isdisjoint(axis.positions), size - size // axis.length, axis.length

    def is_refused(rows: int) -> bool:
        try:
            checked_plan(node, axis.shortened(shaped, rows))
        except ProblemError:
            return True
        return False

    if not (axes := batch_axes(shaped)):
        return None
    axis = max(axes, key=merit)
    # Few lengths are tried, since each means planning the program again.
    lengths = sorted({max(1, axis.length >> halvings) for halvings in range(64)})
    return axis, lengths[max(0, bisect_left(lengths, True, key=is_refused) - 1)]


def json_reply_bytes(shaped: ShapedProgram) -> int:
    """Return a bound: each value has its digits, a sign, quotes and a comma."""
    total = 0
    for shape, dtype in (shaped.forms[value] for value in shaped.program.outputs):
        brackets = 3 * sum(prod(shape[:axis]) for axis in range(len(shape)))
        total += prod(shape) * (len(str(1 << 8 * dtype.itemsize)) + 4) + brackets
    return total


def _output_bytes(shaped: ShapedProgram) -> int:
    return sum(shaped.forms[value].nbytes for value in shaped.program.outputs)


def _view_bytes(shaped: ShapedProgram) -> int:
    program = shaped.program
    views = (
        x
        for x in program.outputs
        if x < program.inputs or program.steps[x - program.inputs].name == "index"
    )
    return sum(shaped.forms[value].nbytes for value in views)


def _past(need: str, limit: str, node: Node) -> ProblemError:
    return ProblemError("too_large", f"{need}; {limit} is {getattr(node.limits, limit)}. Split it.")
