"""Where a result goes: a new array, or the caller's `out`."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ringmill.rings import _runs
from ringmill.rings._fields import shown
from ringmill.rings._kernels import Step
from ringmill.rings._layout import Layout, Shape, numpy_type


def dtype_wanted(dtype: Any, out: object) -> Any:
    """Return the dtype that a call asks for, by either argument, or None."""
    if out is None:
        return dtype
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a numpy array, not {shown(out)}.")
    if not out.flags.writeable:
        raise ValueError("out is read-only.")
    if dtype is not None and numpy_type(dtype) != out.dtype:
        raise TypeError(f"dtype is {numpy_type(dtype)}, but out holds {out.dtype}.")
    return out.dtype


def check_shape(out: NDArray[Any] | None, shape: Shape) -> None:
    if out is not None and out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but the result has shape {shape}.")


def delivered(result: NDArray[Any], out: NDArray[Any] | None) -> NDArray[Any]:
    """Return the result, or `out` with its values."""
    if out is None or out is result:
        return result
    out[...] = result
    return out


def place_for(
    step: Step, shape: Shape, dtype: np.dtype[Any], out: NDArray[Any] | None
) -> NDArray[Any]:
    """Return `out` if the step can write straight into it, or else a new array."""
    check_shape(out, shape)
    if out is None or type(out) is not np.ndarray or out.strides[-1] != out.itemsize:
        return np.empty(shape, dtype)
    for operand in (step.a, step.b):
        if np.may_share_memory(operand, out) and not (
            step.works_in_place and _is_same_view(operand, out)
        ):
            return np.empty(shape, dtype)
    return out


def computed(
    step: Step,
    layout: Layout,
    shape: Shape,
    dtype: np.dtype[Any],
    out: NDArray[Any] | None = None,
    threads: int = 1,
) -> NDArray[Any]:
    result = place_for(step, shape, dtype, out)
    _runs.run(step, layout, result, threads)
    return delivered(result, out)


def _is_same_view(a: NDArray[Any], b: NDArray[Any]) -> bool:
    same_form = (a.shape, a.strides, a.itemsize) == (b.shape, b.strides, b.itemsize)
    return same_form and a.ctypes.data == b.ctypes.data
