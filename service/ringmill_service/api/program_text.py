"""From a program's JSON to a checked program. Each refusal names its step."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ringmill.programs import Form, ProgramBuilder, ShapedProgram
from ringmill.rings import OPERATIONS, Ring, RingKind
from ringmill_service.api.exchange import Exchange
from ringmill_service.api.json_pieces import LongList
from ringmill_service.api.operands import read_array
from ringmill_service.api.program_schemas import (
    STEP_SCHEMAS,
    IndexStep,
    InputFields,
    ProgramBody,
    ReshapeStep,
    StackStep,
    Step,
    checked_name,
)
from ringmill_service.api.ring_calls import refused_as, ring_of
from ringmill_service.api.schemas import RingFields
from ringmill_service.api.validation import validate_fields
from ringmill_service.problems import ProblemError, quoted

_MAX_RINGS = 64
_INPUTS_PER_STEP = 2

Input = InputFields | NDArray[Any]  # InputFields() alone stands for the body's next array


class Text(NamedTuple):
    """A program whose fields are valid, but whose names and shapes have not been checked."""

    inputs: dict[str, Input]
    steps: list[Step]
    outputs: list[str]
    rings: Mapping[str, RingFields]


class Built(NamedTuple):
    shaped: ShapedProgram
    names: list[str | None]  # of each value; an exponent that was written in its step has none
    literals: dict[int, NDArray[Any]]  # those exponents, by input


@contextmanager
def in_step(place: int, op: object = None) -> Iterator[None]:
    try:
        yield
    except ProblemError as problem:
        problem.detail = f"steps[{place}]{f' ({op})' if op else ''}: {problem.detail}"
        problem.members["step"] = place
        raise


def read_text(body: ProgramBody, most_steps: int) -> Text:
    if not isinstance(body.steps, list | LongList):
        raise ProblemError("invalid_field", f"steps is {quoted(body.steps)}, not a list.")
    if not isinstance(body.inputs, dict):
        raise ProblemError("invalid_field", f"inputs is {quoted(body.inputs)}, not an object.")
    if len(body.steps) > most_steps or len(body.inputs) > _INPUTS_PER_STEP * most_steps:
        raise ProblemError(
            "too_large",
            f"The program has {len(body.steps)} steps and {len(body.inputs)} inputs. "
            f"max_program_steps is {most_steps}, and there may be twice as many inputs.",
        )
    inputs = {name: _read_input(name, given) for name, given in body.inputs.items()}
    steps = [_read_step(place, given) for place, given in enumerate(body.steps)]
    return Text(inputs, steps, body.outputs, body.rings)


async def rings_of(exchange: Exchange, text: Text) -> list[dict[str, Ring]]:
    """Return each step's rings, by field."""
    made: dict[RingFields, Ring] = {}
    found: list[dict[str, Ring]] = []
    for place, step in enumerate(text.steps):
        found.append({})
        for field in ("ring", "to"):
            if (given := getattr(step, field, None)) is None:
                continue
            fields = text.rings.get(given.name, given) if given.is_only_a_name else given
            if field == "to":
                fields = fields.with_default_n(found[-1]["ring"].n)
            if fields not in made:
                with in_step(place, step.op):
                    if len(made) == _MAX_RINGS:
                        raise ProblemError("too_large", f"A program has up to {_MAX_RINGS} rings.")
                    made[fields] = await ring_of(exchange, fields)
            found[-1][field] = made[fields]
    return found


def build(text: Text, forms: Mapping[str, Form], rings: list[dict[str, Ring]]) -> Built:
    builder, values = ProgramBuilder(), dict[str, int]()
    literals: dict[int, NDArray[Any]] = {}

    def value_of(name: str | int) -> int:
        if isinstance(name, int):
            literal = np.array(name)
            literals[value := builder.input(Form((), literal.dtype))] = literal
            return value
        if name not in values:
            raise ProblemError("invalid_field", f"No input or earlier step is named {name!r}.")
        return values[name]

    with refused_as("invalid_operand"):
        values |= {name: builder.input(form) for name, form in forms.items()}
    for place, (step, own_rings) in enumerate(zip(text.steps, rings, strict=True)):
        with in_step(place, step.op), refused_as("invalid_operand"):
            if step.name in values:
                raise ProblemError("invalid_field", f"The name {step.name!r} is already taken.")
            values[step.name] = _add(builder, step, own_rings, value_of)
    shaped, inputs = builder.finish([value_of(name) for name in text.outputs])
    name_of = {value: name for name, value in values.items()}
    names = [*map(name_of.get, inputs), *(step.name for step in text.steps)]
    return Built(shaped, names, {i: literals[x] for i, x in enumerate(inputs) if x in literals})


def _add(builder: ProgramBuilder, step: Step, rings: dict[str, Ring], value_of: Any) -> int:
    if isinstance(step, IndexStep):
        return builder.index(value_of(step.a), step.index)
    if isinstance(step, StackStep):
        return builder.stack(list(map(value_of, step.arrays)), step.axis)
    if isinstance(step, ReshapeStep):
        own = builder.forms[value := value_of(step.a)].shape
        return builder.reshape(
            value, [own[i] if x is None else x for i, x in enumerate(step.shape)]
        )
    operation, given = OPERATIONS[step.op], dict(step) | rings
    operands = [value_of(given[name]) for name in operation.operands]
    options = {option.name: given[option.name] for option in operation.options}
    return builder.call(RingKind(step.op, rings["ring"], **options), operands, given.get("dtype"))


def _read_input(name: str, given: object) -> Input:
    try:
        checked_name(name)
    except ValueError as error:
        raise ProblemError("invalid_field", f"The name of an input {error}.") from None
    if given is not None and not isinstance(given, dict):
        return read_array(given, name)
    try:
        fields = validate_fields(InputFields, given or {})
        if fields.id is not None and fields.model_fields_set != {"id"}:
            raise ProblemError("invalid_field", "An id comes alone.")
    except ProblemError as problem:
        problem.detail = f"In the input {name}: {problem.detail}"
        raise
    return fields


def _read_step(place: int, given: object) -> Step:
    op = given.get("op") if isinstance(given, dict) else None
    schema = STEP_SCHEMAS.get(op) if isinstance(op, str) else None
    with in_step(place, schema and op):
        if schema is None or not isinstance(given, dict):
            known = ", ".join(STEP_SCHEMAS)
            raise ProblemError("invalid_field", f"A step is an object whose op is one of {known}.")
        return validate_fields(schema, given)
