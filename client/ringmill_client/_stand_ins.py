"""What takes an array's place in a call: a kept operand, or a value that has yet to be computed."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from typing import Any, NoReturn, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ringmill_client._misses import Misses


class Kept:
    """A read-only copy of an operand that a service also holds. `Client.keep` makes one.

    It goes wherever an array does, and its batch axes can be indexed.

    >>> from ringmill_client import Client
    >>> with Client() as mill:
    ...     mill.keep([[1, 2], [3, 4], [5, 6]]).shape
    (3, 2)
    """

    def __init__(self, its_id: str, array: NDArray[Any], dtype: np.dtype[Any]) -> None:
        self._id, self._array, self._dtype = its_id, array, dtype
        self._misses = Misses()

    @property
    def id(self) -> str:
        """The service's name for it, which is a hash of its content."""
        return self._id

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the operand."""
        return self._array.shape

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, index: Any) -> Any:
        """Return a part as a plain array. Within `run`, a part is kept too."""
        return np.array(self._array[index], self._dtype)[()]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return self._array.astype(dtype or self._dtype)

    def __repr__(self) -> str:
        return f"<Kept shape={self.shape} id={self._id[:12]}>"


class Recorder(Protocol):
    def view(self, step: dict[str, Any], shape: tuple[int, ...], of: StandIn) -> StandIn: ...

    def stack(self, arrays: Sequence[Any], axis: int = 0) -> StandIn: ...


class StandIn:
    """Takes an array's place while `run` records. It has a shape, but no values yet."""

    def __init__(
        self, recorder: Recorder, name: str, shape: tuple[int, ...], dtype: np.dtype[Any]
    ) -> None:
        self._recorder, self._name = recorder, name
        self.shape, self.dtype, self.ndim = shape, dtype, len(shape)

    def __len__(self) -> int:
        return len(self._hollow())

    def __iter__(self) -> Iterator[StandIn]:
        return (self[row] for row in range(len(self)))

    def __getitem__(self, key: Any) -> StandIn:
        entries = [_basic_index(entry) for entry in (key if isinstance(key, tuple) else (key,))]
        shape = self._hollow()[(*entries, *[...] * (Ellipsis not in entries))].shape
        index = list(map(_as_json, entries))
        return self._recorder.view({"op": "index", "index": index}, shape, self)

    def reshape(self, *shape: Any) -> StandIn:
        result = self._hollow().reshape(*shape).shape
        # The axes that stay as they are have no length in the program, so it suits any batch.
        lengths: list[int | None] = list(result)
        for axis, (old, new) in enumerate(zip(self.shape, result, strict=False)):
            if old != new:
                break
            lengths[axis] = None
        return self._recorder.view({"op": "reshape", "shape": lengths}, result, self)

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> StandIn:
        if function is not np.stack:
            self._refuse()
        return self._recorder.stack(*arguments, **options)

    def __repr__(self) -> str:
        return f"<StandIn shape={self.shape}>"

    def _hollow(self) -> NDArray[Any]:
        """Return an array of this shape that has no bytes, for numpy to work out others."""
        return np.empty(self.shape, [])

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError(
            "A stand-in has no values, because nothing is computed until the function has "
            "returned. Use the rings' methods, indexing, reshape and numpy.stack."
        )

    __array__ = __array_ufunc__ = __bool__ = __index__ = __setitem__ = __eq__ = __lt__ = _refuse
    __neg__ = __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __mod__ = _refuse
    __gt__ = __le__ = __ge__ = _refuse

    def __getattr__(self, name: str) -> NoReturn:
        if callable(getattr(np.ndarray, name, None)) and not name.startswith("_"):
            self._refuse()
        raise AttributeError(f"A stand-in has no attribute {name!r}.")


def joined(given: Any) -> Any:
    """Return the stack of a list that holds stand-ins, and anything else as it is."""
    if isinstance(given, list | tuple) and not {int}.issuperset(map(type, given)):
        rows = list(map(joined, given))
        if stand_in := [row for row in rows if isinstance(row, StandIn)]:
            return stand_in[0]._recorder.stack(rows)
    return given


def _basic_index(entry: Any) -> Any:
    if entry is None or entry is Ellipsis or isinstance(entry, slice):
        return entry
    if isinstance(entry, bool | np.bool_ | list | tuple) or np.ndim(entry):
        raise TypeError(
            "A stand-in takes integers and slices as indices. Use numpy.stack for more."
        )
    return operator.index(entry)


def _as_json(entry: Any) -> int | str | None:
    if not isinstance(entry, slice):
        return "..." if entry is Ellipsis else entry
    bounds = (entry.start, entry.stop, entry.step)
    return ":".join("" if x is None else str(max(-(2**62), min(int(x), 2**62))) for x in bounds)
