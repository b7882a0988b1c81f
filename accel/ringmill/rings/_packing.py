"""Coefficients as fields of bits, lowest first, as in FIPS 203's ByteEncode and ByteDecode."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ringmill.rings import _kernels, _outputs
from ringmill.rings._fields import whole_number
from ringmill.rings._integers import MAX_AXES, Integers, integers_of_any_length, place_name
from ringmill.rings._layout import Layout
from ringmill.rings._requirements import fields_of_bits

_BYTE = np.dtype(np.uint8)
_BYTES = (bytes, bytearray, memoryview)


def to_bytes(layout: Layout, a: Any, bits: Any, out: Any, threads: int) -> NDArray[np.uint8]:
    bits, size = _field_and_row(layout, bits)
    if _outputs.dtype_wanted(None, out) is not None and out.dtype != _BYTE:
        raise TypeError(f"out holds {out.dtype}, but bytes are uint8.")
    array = layout.operand(a, "a")
    if (layout.moduli[0] - 1) >> bits:
        array = _fitting(layout, array, bits, threads)
    step = _kernels.pack(layout, array, bits)
    return _outputs.computed(step, layout, (*array.shape[:-1], size), _BYTE, out, threads)


def from_bytes(
    layout: Layout, data: Any, bits: Any, dtype: Any, out: Any, threads: int
) -> Integers:
    bits, size = _field_and_row(layout, bits)
    result_dtype = layout.result_dtype(_outputs.dtype_wanted(dtype, out))
    rows = _byte_array(data)
    if rows.shape[-1] != size:
        raise ValueError(
            f"{'data' if rows.ndim == 1 else 'Each row of data'} has {rows.shape[-1]} bytes, but "
            f"{layout.n} coefficients of {bits} bits take {size}."
        )
    if used := layout.n * bits % 8:
        _refuse_any(rows[..., -1], used, "data", "ends in bits that belong to no coefficient")
    step = _kernels.unpack(layout, rows, bits)
    return _outputs.computed(step, layout, (*rows.shape[:-1], layout.n), result_dtype, out, threads)


def _field_and_row(layout: Layout, bits: Any) -> tuple[int, int]:
    """Return the bits of a coefficient, and the bytes of a polynomial."""
    bits = (layout.moduli[0] - 1).bit_length() if bits is None else whole_number(bits, "bits")
    fields_of_bits(layout, {"bits": bits})
    return bits, -(-layout.n * bits // 8)


def _fitting(layout: Layout, array: Integers, bits: int, threads: int) -> Integers:
    narrowest = np.min_scalar_type(layout.moduli[0] - 1)
    step = _kernels.reduce(layout, array)
    residues = _outputs.computed(step, layout, array.shape, narrowest, threads=threads)
    _refuse_any(residues, bits, "a", f"has a residue that does not fit {bits} bits")
    return residues


def _refuse_any(values: Integers, bits: int, name: str, fault: str) -> None:
    """Raise at a value of more than so many bits. If there is none, all are read alike."""
    if int(np.bitwise_or.reduce(values, axis=None)) >> bits:
        beyond = values > values.dtype.type((1 << bits) - 1)
        index = np.unravel_index(np.argmax(beyond), values.shape)
        raise ValueError(f"{place_name(name, tuple(map(int, index)))} {fault}.")


def _byte_array(data: Any) -> NDArray[np.uint8]:
    if isinstance(data, _BYTES):
        return np.frombuffer(bytes(data), _BYTE)
    if isinstance(data, list | tuple) and data and all(isinstance(row, _BYTES) for row in data):
        data = [np.frombuffer(bytes(row), _BYTE) for row in data]
        if len(set(map(len, data))) > 1:
            raise ValueError("The rows of data differ in length.")
        return np.stack(data)
    if type(data) is np.ndarray and data.dtype == _BYTE and 0 < data.ndim <= MAX_AXES:
        return data
    values = integers_of_any_length(data, "data")
    if values.size and not 0 <= values.min() <= values.max() <= 255:
        raise ValueError("data must be bytes, but holds integers outside 0 to 255.")
    return values.astype(_BYTE)
