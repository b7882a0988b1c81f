"""Records the calls that a function makes on an Accelerator's rings, as one program."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from ringmill.engine import RingKind
from ringmill.programs import Form, ProgramBuilder, ProgramJob
from ringmill.rings import OPERATIONS, layout_of
from ringmill_overlay.accelerator._kept import Kept
from ringmill_overlay.accelerator._shared_engine import SharedEngine

_RECORDINGS: ContextVar[Recording | None] = ContextVar("ringmill_recording", default=None)


class StandIn:
    """Takes an array's place while `run` records. It has a shape, but no values yet."""

    def __init__(self, recording: Recording, value: int) -> None:
        self._recording, self._value = recording, value
        self.shape, self.dtype = recording.builder.forms[value]
        self.ndim = len(self.shape)

    def __len__(self) -> int:
        return len(np.empty(self.shape, []))

    def __iter__(self) -> Iterator[StandIn]:
        return (self[row] for row in range(len(self)))

    def __getitem__(self, key: Any) -> StandIn:
        entries = key if isinstance(key, tuple) else (key,)
        return self._view(ProgramBuilder.index, list(map(_basic_index, entries)))

    def reshape(self, *shape: Any) -> StandIn:
        return self._view(ProgramBuilder.reshape, shape[0] if len(shape) == 1 else shape)

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> StandIn:
        if function is not np.stack:
            self._refuse()
        return self._recording.stack(*arguments, **options)

    def __repr__(self) -> str:
        return f"<StandIn shape={self.shape}>"

    def _view(self, add: Callable[[ProgramBuilder, int, Any], int], argument: Any) -> StandIn:
        return StandIn(self._recording, add(self._recording.builder, self._value, argument))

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


class Recording:
    def __init__(self, engine: SharedEngine) -> None:
        self.engine = engine
        self.builder = ProgramBuilder()
        self._arrays: dict[int, NDArray[Any]] = {}

    def call(self, kind: RingKind, operands: Sequence[Any], dtype: Any) -> StandIn:
        operation, values = OPERATIONS[kind.operation], []
        for place, operand in enumerate(map(self._joined, operands)):
            if not isinstance(operand, StandIn):
                name = operation.operands[place]
                operand = operation.shape.operand(layout_of(kind.ring), place, operand, name)
            values.append(self._value_of(operand))
        value = self.builder.call(kind, values, dtype)
        self.engine.require(kind)
        return StandIn(self, value)

    def stack(self, arrays: Sequence[Any], axis: int = 0) -> StandIn:
        values = [self._value_of(self._joined(array)) for array in arrays]
        return StandIn(self, self.builder.stack(values, operator.index(axis)))

    def stand_in_for(self, argument: Any) -> Any:
        if (
            type(argument) in (Kept, np.ndarray)
            and (array := np.asarray(argument)).dtype.kind in "iu"
        ):
            return StandIn(self, self._input(array))
        return argument

    def job_for(self, results: Sequence[StandIn]) -> ProgramJob:
        shaped, inputs = self.builder.finish(list(map(self._value_of, results)))
        return ProgramJob(shaped, tuple(self._arrays[value] for value in inputs))

    def _joined(self, operand: Any) -> Any:
        """Return the stack of a list that holds stand-ins, and anything else as it is."""
        if isinstance(operand, list | tuple) and not {int}.issuperset(map(type, operand)):
            rows = list(map(self._joined, operand))
            if any(isinstance(row, StandIn) for row in rows):
                return self.stack(rows)
        return operand

    def _value_of(self, operand: Any) -> int:
        if isinstance(operand, StandIn):
            if operand._recording is not self:
                raise TypeError("This stand-in belongs to another call of run.")
            return operand._value
        array = np.asarray(operand)
        if array.dtype.kind not in "iu":
            raise TypeError(f"A program's arrays hold integers, not {array.dtype.name}.")
        # The function may change its own array before the program runs.
        return self._input(array.copy() if array.flags.writeable else array)

    def _input(self, array: NDArray[Any]) -> int:
        value = self.builder.input(Form(array.shape, array.dtype))
        self._arrays[value] = array
        return value


def recording_for(engine: SharedEngine) -> Recording | None:
    recording = _RECORDINGS.get()
    return recording if recording is not None and recording.engine is engine else None


def run(engine: SharedEngine, function: Callable[..., Any], arguments: Any, options: Any) -> Any:
    if recording_for(engine):
        return function(*arguments, **options)
    recording = Recording(engine)
    token = _RECORDINGS.set(recording)
    try:
        named = {name: recording.stand_in_for(x) for name, x in options.items()}
        returned = function(*map(recording.stand_in_for, arguments), **named)
    finally:
        _RECORDINGS.reset(token)
    several = isinstance(returned, tuple | list)
    results = list(returned) if several else [returned]
    if not all(isinstance(result, StandIn | np.ndarray) for result in results):
        raise TypeError("The function must return an array, or a tuple of arrays.")
    job = recording.job_for([result for result in results if isinstance(result, StandIn)])
    arrays = iter(engine.run(job))
    results = [next(arrays) if isinstance(x, StandIn) else x for x in results]
    return (tuple(results) if isinstance(returned, tuple) else results) if several else results[0]


def _basic_index(entry: Any) -> Any:
    if entry is None or entry is Ellipsis or isinstance(entry, slice):
        return entry
    if isinstance(entry, bool | np.bool_ | list | tuple) or np.ndim(entry):
        raise TypeError(
            "A stand-in takes integers and slices as indices. Use numpy.stack for more."
        )
    return operator.index(entry)
