"""The type of anything that the hashes take as bytes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.typing import NDArray

if TYPE_CHECKING:
    from typing_extensions import Buffer as _Exporter
else:
    _Exporter = bytes | bytearray | memoryview

# Before Python 3.12, numpy's annotations do not say that an array is a buffer.
Buffer: TypeAlias = _Exporter | NDArray[Any]
