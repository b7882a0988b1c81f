"""Each ring operation's JSON body, query and example, derived from its row in the table."""

from __future__ import annotations

from typing import Any

from pydantic import Field, StrictBool, create_model

from ringmill.rings import Operation, Option
from ringmill_service.api.schemas import (
    Coefficients,
    Dtype,
    Exponents,
    LongDigits,
    LongInteger,
    NameOrFields,
    NpyQuery,
    RingBody,
    RingFields,
    for_npy,
)

# Clients generated from the OpenAPI document have classes of these names.
_BODY_NAMES = {
    ("a",): "OneOperand",
    ("a", "b"): "TwoOperands",
    ("matrix", "vector", "domain", "transpose"): "MatrixAndVector",
}
_RING_PARAMETERS = ("n", "q", "wrap", "root", "order")
_EXAMPLES = ([1, 2, 3, 4], [5, 6, 7, 8])
_EXAMPLE_SETTINGS = {"c": 3, "k": 1, "g": 3, "bits": 2, "to": {"n": 4, "q": 5}}


def option_fields(operation: Operation) -> dict[str, Any]:
    """The options as fields of a JSON object."""
    fields: dict[str, Any] = {}
    for option in operation.options:
        annotation = {bool: StrictBool, int: LongInteger}.get(option.type, option.type)
        default = ... if option.default is None else option.default
        fields[option.name] = (
            NameOrFields if option.is_ring else annotation,
            Field(default, description=option.description),
        )
    return fields


def body_schema(operation: Operation) -> type[RingBody]:
    fields: dict[str, Any] = {
        name: (Coefficients if operation.shape.holds_polynomials(place) else Exponents, ...)
        for place, name in enumerate(operation.operands)
    }
    fields |= option_fields(operation)
    name = _BODY_NAMES.get(tuple(fields), f"{operation.name.title()}Body")
    return create_model(name, __base__=RingBody, **fields)


def query_schema(operation: Operation) -> type[NpyQuery]:
    """In the .npy form, all but the operands goes in the query."""
    fields: dict[str, Any] = {}
    if operation.values.takes_dtype:
        fields["dtype"] = _parameter(Dtype, "The integer type of the result.")
    for place, name in enumerate(operation.operands):
        if not operation.shape.holds_polynomials(place):
            fields[name] = _parameter(LongDigits, "One exponent for the whole batch.")
    for option in operation.options:
        annotation = LongDigits if option.type is int else option.type
        if option.is_ring:
            fields |= _ring_parameters(option)
        else:
            fields[option.name] = _parameter(annotation, option.description)
    return create_model(f"{operation.name.title()}Query", __base__=NpyQuery, **fields)


def ring_in_query(query: NpyQuery, name: str = "ring") -> RingFields:
    """The ring that `ring`, `n`, `q` and so on give, or else `to`, `to_n`, `to_q` and so on."""
    prefix = "" if name == "ring" else f"{name}_"
    fields = {field: getattr(query, prefix + field) for field in _RING_PARAMETERS}
    return RingFields.model_construct(name=getattr(query, name), **fields)


def example_body(operation: Operation) -> dict[str, object]:
    body: dict[str, object] = {"ring": {"n": 4, "q": 17}}
    is_batch = any(option.name == "axis" for option in operation.options)
    for place, name in enumerate(operation.operands):
        polynomials = _nested(operation.shape.core_axes(place) + is_batch, place)
        body[name] = _EXAMPLE_SETTINGS.get(name, polynomials)
    required = (option.name for option in operation.options if option.default is None)
    return body | {name: _EXAMPLE_SETTINGS[name] for name in required}


def _parameter(annotation: Any, description: str) -> tuple[Any, Any]:
    return annotation | None, for_npy(description)


def _ring_parameters(option: Option) -> dict[str, Any]:
    name = option.name
    fields = {name: _parameter(str, f"{option.description} Use its name, or else {name}_q.")}
    for field in _RING_PARAMETERS:
        annotation = NpyQuery.model_fields[field].annotation
        fields[f"{name}_{field}"] = _parameter(annotation, f"The {field} of the ring `{name}`.")
    return fields


def _nested(axes: int, first: int) -> object:
    if not axes:
        return _EXAMPLES[first % 2]
    return [_nested(axes - 1, first), _nested(axes - 1, first + 1)]
