"""Records the calls that a function makes on a client's rings, as the steps of one program."""

from __future__ import annotations

import linecache
import operator
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from ringmill_client import _arrays
from ringmill_client._arrays import Array
from ringmill_client._fields import RingFields
from ringmill_client._ring_calls import RingCall
from ringmill_client._session import Session
from ringmill_client._stand_ins import Kept, StandIn, joined

_RECORDINGS: ContextVar[Recording | None] = ContextVar("ringmill_recording", default=None)


class Recording:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.inputs: dict[str, Array | Kept] = {}
        self.steps: list[dict[str, Any]] = []
        self.rings: dict[RingFields, str] = {}
        self._lines: list[tuple[str, int]] = []  # the caller's, for each step
        self._kept_names: dict[tuple[str, np.dtype[Any]], str] = {}

    @contextmanager
    def active(self) -> Iterator[None]:
        token = _RECORDINGS.set(self)
        try:
            yield
        finally:
            _RECORDINGS.reset(token)

    def stand_in_for(self, argument: Any) -> Any:
        if isinstance(argument, Kept):
            return StandIn(self, self.name_of(argument), argument.shape, argument._dtype)
        if type(argument) is np.ndarray and argument.dtype.kind in "iu":
            return StandIn(self, self._input(argument), argument.shape, argument.dtype)
        return argument

    def call(self, call: RingCall) -> StandIn:
        step: dict[str, Any] = {"op": call.operation, "ring": self._ring(call.ring)}
        step |= {field: self.name_of(operand) for field, operand in call.operands.items()}
        for field, value in call.options.items():
            is_long = type(value) is int and value.bit_length() > 53
            step[field] = self._ring(value) if isinstance(value, RingFields) else value
            step[field] = str(value) if is_long else step[field]
        if call.wire_dtype is not None:
            step["dtype"] = _arrays.stackable(call.wire_dtype, call.dtype, call.is_signed).name
        return self._step(step, call.shape, call.dtype)

    def view(self, step: dict[str, Any], shape: tuple[int, ...], of: StandIn) -> StandIn:
        return self._step(step | {"a": self.name_of(of)}, shape, of.dtype)

    def stack(self, arrays: Sequence[Any], axis: int = 0) -> StandIn:
        rows = [x if isinstance(x, StandIn) else self._constant(x) for x in map(joined, arrays)]
        if len({row.shape for row in rows}) != 1:
            raise ValueError("all input arrays must have the same shape")
        # numpy.stack would visit every element, even of arrays that have no bytes.
        hollow = np.moveaxis(np.empty((len(rows), *rows[0].shape), []), 0, axis)
        dtype = np.result_type(*{row.dtype for row in rows})
        if dtype.kind not in "iu":
            raise TypeError("A stack of uint64 and signed integers would hold floats.")
        step = {
            "op": "stack",
            "arrays": list(map(self.name_of, rows)),
            "axis": operator.index(axis),
        }
        return self._step(step, hollow.shape, dtype)

    def name_of(self, operand: Array | Kept | StandIn) -> str:
        if isinstance(operand, StandIn):
            if operand._recorder is not self:
                raise TypeError("This stand-in belongs to another call of run.")
            return operand._name
        if not isinstance(operand, Kept):
            return self._input(operand.copy())  # the function may yet change its own
        if (key := (operand.id, operand._dtype)) not in self._kept_names:
            self._kept_names[key] = self._input(operand)
        return self._kept_names[key]

    def line_of(self, step: int) -> str:
        file, line = self._lines[step]
        return f"{file}, line {line}: {linecache.getline(file, line).strip()}".removesuffix(": ")

    def _constant(self, given: Any) -> StandIn:
        stand_in = self.stand_in_for(given if isinstance(given, Kept) else np.array(given))
        if not isinstance(stand_in, StandIn):
            raise TypeError(f"A program's arrays hold integers, not {stand_in.dtype.name}.")
        return stand_in

    def _input(self, operand: Array | Kept) -> str:
        name = f"i{len(self.inputs)}"
        self.inputs[name] = operand
        return name

    def _ring(self, fields: RingFields) -> str:
        return self.rings.setdefault(fields, f"r{len(self.rings)}")

    def _step(self, step: dict[str, Any], shape: tuple[int, ...], dtype: np.dtype[Any]) -> StandIn:
        frame = sys._getframe(1)
        while frame.f_back and frame.f_globals.get("__package__") in (__package__, "numpy.core"):
            frame = frame.f_back
        step["name"] = f"s{len(self.steps)}"
        self.steps.append(step)
        self._lines.append((frame.f_code.co_filename, frame.f_lineno))
        return StandIn(self, step["name"], shape, dtype)


def recording_for(session: Session) -> Recording | None:
    recording = _RECORDINGS.get()
    return recording if recording is not None and recording.session is session else None
