"""Arrays in the .npy format, read as views of the body: no header can cause an allocation."""

from __future__ import annotations

import io
import warnings
from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from ringmill.engine import Bytes
from ringmill.rings import MAX_AXES
from ringmill_service.problems import ProblemError

_MAX_HEADER_BYTES = 4096
_MOST_NAMED = 8
_HEADER_READERS: dict[tuple[int, int], Any] = {
    (1, 0): npy_format.read_array_header_1_0,
    (2, 0): npy_format.read_array_header_2_0,
    (3, 0): npy_format.read_array_header_2_0,  # 3.0 only adds UTF-8 names of fields
}


def read_arrays(body: Bytes, names: Sequence[str]) -> list[NDArray[Any]]:
    rest, arrays = memoryview(body), []
    listed = " then ".join(names) if 0 < len(names) <= _MOST_NAMED else f"{len(names)} arrays"
    expected = f"Send {listed}, in the form that numpy.save writes."
    for name in names:
        if not rest:
            raise ProblemError("malformed_body", f"The body ends before {name}. {expected}")
        try:
            shape, fortran_order, dtype, start = _read_header(rest)
        except Exception:  # numpy evaluates the header as a literal, and lets many errors out
            raise ProblemError(
                "malformed_body", f"{name} has no valid .npy header. {expected}"
            ) from None
        if len(shape) > MAX_AXES:
            raise ProblemError("malformed_body", f"{name} has more than {MAX_AXES} axes.")
        if dtype.kind not in "iu":
            held = "pickled objects" if dtype.hasobject else dtype.name
            raise ProblemError(
                "invalid_operand", f"{name} holds {held}; it needs an integer dtype."
            )
        stop = start + prod(shape) * dtype.itemsize
        if stop > len(rest):
            raise ProblemError(
                "malformed_body",
                f"The header of {name} promises shape {shape} of {dtype.name}, {stop - start} "
                f"bytes, but {len(rest) - start} follow.",
            )
        values = np.frombuffer(rest[start:stop], dtype)
        arrays.append(values.reshape(shape, order="F" if fortran_order else "C"))
        rest = rest[stop:]
    if rest:
        last = names[-1] if names else "the program"
        raise ProblemError("malformed_body", f"{len(rest)} bytes follow {last}. {expected}")
    return arrays


def header_for(shape: tuple[int, ...], dtype: np.dtype[Any]) -> bytes:
    header = io.BytesIO()
    fields = {"descr": dtype.str, "fortran_order": False, "shape": shape}
    npy_format.write_array_header_1_0(header, fields)
    return header.getvalue()


def _read_header(data: memoryview) -> tuple[tuple[int, ...], bool, np.dtype[Any], int]:
    stream = io.BytesIO(data[:_MAX_HEADER_BYTES])
    read = _HEADER_READERS[npy_format.read_magic(stream)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # they would put the caller's text in the log
        shape, fortran_order, dtype = read(stream)
    # An empty array may claim any other lengths, and must still be one that numpy can index.
    span = prod(filter(None, shape)) * dtype.itemsize
    if min(shape, default=0) < 0 or span > np.iinfo(np.intp).max:
        raise ValueError("impossible shape")
    return tuple(map(int, shape)), fortran_order, dtype, stream.tell()
