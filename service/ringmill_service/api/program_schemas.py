"""The form of a program, and of a kept operand. A call's fields follow from the table."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    StrictBool,
    StrictInt,
    WithJsonSchema,
    create_model,
)

from ringmill.rings import MAX_AXES, OPERATIONS, Operation
from ringmill_service.api.ring_schemas import option_fields
from ringmill_service.api.schemas import Coefficients, Dtype, NameOrFields, StrictModel
from ringmill_service.problems import quoted

MAX_LIST = 1024  # of outputs, or of the arrays in one stack

_NAME = re.compile(r"[A-Za-z0-9_]{1,64}")
_SLICE = re.compile(r"(-?[0-9]{1,20})?:(-?[0-9]{1,20})?(?::(-?[0-9]{1,20})?)?")


def checked_name(value: object) -> str:
    if not (isinstance(value, str) and _NAME.fullmatch(value)):
        raise ValueError(f"is {quoted(value)}, not a name of up to 64 letters, digits and _")
    return value


def _index_entry(value: object) -> object:
    if value is None or type(value) is int:
        return value
    if value == "...":
        return Ellipsis
    if not (isinstance(value, str) and (bounds := _SLICE.fullmatch(value))):
        raise ValueError(f'is {quoted(value)}, not an integer, null, "..." or a slice such as "1:"')
    return slice(*(bound and int(bound) for bound in bounds.groups()))


def _name_or_integer(value: object) -> object:
    return value if type(value) is int else checked_name(value)


Name = Annotated[str, BeforeValidator(checked_name)]
Names = Annotated[list[Name], Field(min_length=1, max_length=MAX_LIST)]
IndexEntry = Annotated[
    Any, BeforeValidator(_index_entry), WithJsonSchema({"type": ["integer", "string", "null"]})
]


class Step(StrictModel):
    op: str
    name: Name = Field(description="What later steps, and the outputs, call its result.")


class IndexStep(Step):
    op: Literal["index"]
    a: Name
    index: list[IndexEntry] = Field(max_length=2 * MAX_AXES)


class ReshapeStep(Step):
    op: Literal["reshape"]
    a: Name
    shape: list[StrictInt | None] = Field(max_length=MAX_AXES)


class StackStep(Step):
    op: Literal["stack"]
    arrays: Names
    axis: StrictInt = 0


def _call_schema(operation: Operation) -> type[Step]:
    fields: dict[str, Any] = {"op": (Literal[operation.name], ...), "ring": (NameOrFields, ...)}
    for place, name in enumerate(operation.operands):
        exponent = Annotated[int | str, BeforeValidator(_name_or_integer)]
        fields[name] = (Name if operation.shape.holds_polynomials(place) else exponent, ...)
    fields |= option_fields(operation)
    if operation.values.takes_dtype:
        fields["dtype"] = Dtype | None, None
    return create_model(f"{operation.name.title()}Step", __base__=Step, **fields)


STEP_SCHEMAS: dict[str, type[Step]] = {
    **{name: _call_schema(operation) for name, operation in OPERATIONS.items()},
    "index": IndexStep,
    "reshape": ReshapeStep,
    "stack": StackStep,
}


class InputFields(StrictModel):
    """A kept operand has only `id`. An array to keep as well has `keep`. To plan, give its form."""

    id: str | None = Field(None, pattern="^[0-9a-f]{64}$")
    keep: StrictBool = False
    shape: list[Annotated[StrictInt, Field(ge=0)]] | None = Field(None, max_length=MAX_AXES)
    dtype: Dtype = "int64"


class ProgramBody(StrictModel):
    """The steps and inputs are checked one by one, so that an error can name its own."""

    rings: dict[Name, NameOrFields] = Field({}, description="Names for rings that steps share.")
    inputs: Annotated[Any, WithJsonSchema({"type": "object"})] = Field(
        description='By name: lists of integers, {"id": ...} for a kept operand, or null for the '
        "next .npy array of the body."
    )
    steps: Annotated[Any, WithJsonSchema({"type": "array", "items": {"type": "object"}})] = Field(
        description=f"Each has a `name`, and an `op`: {', '.join(STEP_SCHEMAS)}. A ring operation "
        "has the fields of its own route, with names in place of arrays."
    )
    outputs: Names


class ProgramResults(BaseModel):
    """Integers are decimal strings if any in the program can exceed 2^53."""

    results: Coefficients


class Split(BaseModel):
    """An axis along which the program can be cut, and its position in each array that has it."""

    length: int
    most: int = Field(description="The rows that one request may have, under this node's limits.")
    axes: dict[str, int]


class ProgramCheck(BaseModel):
    outputs: list[dict[str, list[int] | str]] = Field(description="The shape and dtype of each.")
    split: Split | None


class OperandBody(StrictModel):
    operand: Coefficients


class KeptOperandId(BaseModel):
    id: str


EXAMPLE: dict[str, Any] = {
    "rings": {"small": {"n": 4, "q": 17}},
    "inputs": {"a": [1, 2, 3, 4], "s": [5, 6, 7, 8], "e": [0, 1, -1, 0]},
    "steps": [
        {"name": "product", "op": "multiply", "ring": "small", "a": "a", "b": "s"},
        {"name": "t", "op": "add", "ring": "small", "a": "product", "b": "e"},
    ],
    "outputs": ["t"],
}
