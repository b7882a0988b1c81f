"""Reads the arrays of a .npy reply into their places, as the bytes arrive."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

_PREFIX_BYTES = 10  # the magic string, the version, and the header's length


class NpyReply:
    """The arrays must have the shapes of their places, and any `dtype` that is given."""

    def __init__(self, places: Iterable[NDArray[Any]], dtype: np.dtype[Any] | None = None) -> None:
        self._places, self._dtype = list(places), dtype
        self.start()

    def start(self) -> None:
        self._buffers = filter(len, self._buffers_to_fill())
        self._room: memoryview | None = next(self._buffers)
        self._fault: ValueError | None = None

    def write(self, chunk: bytes) -> None:
        rest = memoryview(chunk)
        try:
            while rest and self._fault is None:
                if self._room is None:
                    raise ValueError("it goes on after its last array")
                count = min(len(rest), len(self._room))
                self._room[:count], rest = rest[:count], rest[count:]
                self._room = self._room[count:] or next(self._buffers, None)
        except ValueError as fault:
            self._fault = fault

    def check(self, _: object) -> None:
        """Raise ValueError unless the whole reply was as expected."""
        if self._fault or self._room:
            raise self._fault or ValueError("it ends before its last array does")

    def _buffers_to_fill(self) -> Iterator[memoryview]:
        for place in self._places:
            yield memoryview(prefix := bytearray(_PREFIX_BYTES))
            yield memoryview(header := bytearray(int.from_bytes(prefix[-2:], "little")))
            np.lib.format.read_magic(file := io.BytesIO(prefix + header))
            try:
                shape, is_fortran, found = np.lib.format.read_array_header_1_0(file)
            except Exception:  # numpy evaluates the header as a literal, and lets many errors out
                raise ValueError("its .npy header is not valid") from None
            is_wanted = found.kind in "iu" if self._dtype is None else found == self._dtype
            if (shape, is_fortran, is_wanted) != (place.shape, False, True):
                wanted = f"{self._dtype or 'integers'} {place.shape}"
                raise ValueError(f"its array is {found} {shape}, not {wanted}")
            # Between integers of one size and byte order, a cast changes no bit.
            is_alike = (found.itemsize, found.isnative) == (place.itemsize, place.dtype.isnative)
            fits = is_alike and place.flags.c_contiguous
            array = place if fits else np.empty(shape, found)
            yield array.reshape(-1).view(np.uint8).data
            if not fits:
                place[...] = array
