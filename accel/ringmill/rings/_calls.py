"""A call of a ring on the CPU: checked, computed, and recorded for the next one like it.

Checking a call and laying it out take several times as long as a small product, but depend only on
its signature: the ring, the operation, its settings, and the operands' types, shapes and strides.
So the kernel runs of a call that succeeds are recorded, and `Ring._apply` does them again in C++
for any later call with that signature. It knows no rule and reports no bad argument: every call
that it has not seen comes here.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ringmill import simd
from ringmill._ntt_native import forget_calls, record_call
from ringmill._workers import thread_count
from ringmill.rings import _outputs, _plans, _prepared, _runs
from ringmill.rings._integers import Integers
from ringmill.rings._layout import Layout, is_ring
from ringmill.rings._prepared import Prepared
from ringmill.rings._shapes import Options
from ringmill.rings.operations import OPERATIONS

# A larger result takes so long that the checks do not count. A recorded call also keeps all its
# limbs' tables until it ends, and this holds them to the size of the largest ring's with one limb.
_MOST_COEFFICIENTS = 1 << 17
# Settings that mean the same every time, unlike an object with __index__ or a `dtype` attribute.
_CONSTANT_TYPES = frozenset({type(None), bool, np.bool_, int, str})

simd._on_change(forget_calls)


def compute(
    layout: Layout,
    name: str,
    operands: tuple[Any, ...],
    out: Integers | None,
    dtype: DTypeLike | None,
    workers: int | None,
    options: Options,
) -> Integers:
    threads, operation = thread_count(workers), OPERATIONS[name]
    checked = operation.checked_options(options) if operation.options else options
    wanted = dtype if out is None else _outputs.dtype_wanted(dtype, out)
    if operation.takes_prepared and Prepared in map(type, operands):
        plain = _prepared.plain_operands(operation, layout, operands, checked)
        arrays, shape, result_dtype = operation.check(layout, plain, wanted, checked)
        step = _prepared.step_of_product(operation, layout, operands, arrays, checked)
    else:
        arrays, shape, result_dtype = operation.check(layout, operands, wanted, checked)
        step = operation.kernel(layout, *arrays, *checked.values())
    if operation.verify is not None:  # a failure must leave `out` as it was
        _outputs.check_shape(out, shape)
        result = _outputs.computed(step, layout, shape, result_dtype, threads=threads)
        operation.verify(layout, shape, [result])
        return _outputs.delivered(result, out)

    result = _outputs.place_for(step, shape, result_dtype, out)
    # How many threads a negative `workers` stands for can change.
    repeatable = 0 < result.size <= _MOST_COEFFICIENTS and workers in (1, None)
    repeatable &= type(operands[0]) in (np.ndarray, Prepared) and (out is None or out is result)
    if not (repeatable and _are_constant(dtype, workers, options)):
        _runs.run(step, layout, result, threads)
        return _outputs.delivered(result, out)
    kernel_set, settings = simd.active(), (name, layout, dtype, workers, dict(options))
    runs: list[_runs.Run] = []
    _runs.run(step, layout, result, log=runs)
    touch = _plans.touch if step.uses_tables else None
    record_call(
        operands, settings, out, result, step.code, step.summed, step.works_in_place, runs, touch
    )
    if simd.active() != kernel_set:  # another thread has changed it meanwhile
        forget_calls()
    return result


def _are_constant(dtype: object, workers: object, options: Options) -> bool:
    is_numpys = isinstance(dtype, type) and (dtype is int or issubclass(dtype, np.generic))
    if not (is_numpys or isinstance(dtype, np.dtype) or type(dtype) in _CONSTANT_TYPES):
        return False
    return all(type(x) in _CONSTANT_TYPES or is_ring(x) for x in (workers, *options.values()))
