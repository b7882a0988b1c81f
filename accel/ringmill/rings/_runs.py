"""Running a kernel over every limb and thread."""

from __future__ import annotations

from math import prod

from ringmill._ntt_native import KeptSpectra, Plan
from ringmill._workers import fan_out
from ringmill.rings import _plans
from ringmill.rings._integers import Integers, with_plain_rows
from ringmill.rings._kernels import Step
from ringmill.rings._layout import Layout

# The plan of one limb, with its rows of a, b and the result.
Run = tuple[Plan, Integers, Integers, Integers]

# Enough work to be worth a thread.
_COEFFICIENTS_PER_SLICE = 1 << 15
_COEFFICIENTS_PER_ELEMENTWISE_SLICE = 1 << 18


def run(
    step: Step,
    layout: Layout,
    result: Integers,
    threads: int = 1,
    log: list[Run] | None = None,
    kept: tuple[KeptSpectra | None, KeptSpectra | None] = (None, None),
) -> None:
    """Fill `result`. Each run that is added to `log` keeps its tables alive."""
    limbs = _by_limb(step, layout, result)
    rows = prod(limbs[0][2].shape[: -(step.whole or 1)])
    find_plan = _plans.plan_for if step.uses_tables else _plans.plan_without_tables

    def work(start: int, stop: int) -> None:
        """Compute a range of all the limbs' rows, which are counted limb by limb."""
        for limb in range(start // rows, (stop - 1) // rows + 1):
            plan, (x, y, z) = find_plan(step.plan_keys[limb]), limbs[limb]
            begin, end = max(start - limb * rows, 0), min(stop - limb * rows, rows)
            plan.run(step.code, x, y, z, step.summed, begin, end, *kept)
            if log is not None:
                log.append((plan, x, y, z))
            del plan  # before the next limb's tables are built

    count = rows * len(limbs)
    if count and threads == 1:
        work(0, count)
    elif count:
        fan_out(work, count, threads, _grain(step, layout, count // threads))


def _by_limb(step: Step, layout: Layout, result: Integers) -> list[tuple[Integers, ...]]:
    a = with_plain_rows(step.a)
    b = a if step.b is step.a else with_plain_rows(step.b)
    if step.whole or not layout.limb_axes:
        return [(a, b, result)]
    return [(a[..., i, :], b[..., i, :], result[..., i, :]) for i in range(len(layout.moduli))]


def _grain(step: Step, layout: Layout, rows_per_thread: int) -> int:
    """Return the fewest rows that a slice should have."""
    terms = step.a.shape[-1 - layout.polynomial_axes] if step.summed else 1
    coefficients = layout.n * (terms or 1) * (len(layout.moduli) if step.whole else 1)
    if not step.uses_tables:
        return _COEFFICIENTS_PER_ELEMENTWISE_SLICE // coefficients + 1
    grain = _COEFFICIENTS_PER_SLICE // coefficients + 1
    # Each slice transforms a shared operand for itself.
    return grain if step.a.shape == step.b.shape else max(grain, rows_per_thread)
