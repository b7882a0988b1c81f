"""The shapes of queries, JSON bodies and replies: for validation, and for the OpenAPI document."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, WithJsonSchema

from ringmill.rings import NAMED_RINGS
from ringmill_service.api.integers import exact_integer, long_integer

Wrap = Literal["negacyclic", "cyclic", "none"]
Order = Literal["bit-reversed", "natural"]
Dtype = Literal["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]

_INTEGER = {"anyOf": [{"type": "integer"}, {"type": "string", "pattern": "^-?[0-9]+$"}]}
_MAX_LIMBS = 1024


def _one_or_several(value: object) -> int | tuple[int, ...]:
    if not isinstance(value, list):
        return exact_integer(value)
    if len(value) > _MAX_LIMBS:
        raise ValueError(f"has more than {_MAX_LIMBS} values")
    integers = []
    for index, element in enumerate(value):
        try:
            integers.append(exact_integer(element))
        except ValueError as error:
            raise ValueError(f"at index {index} {error}") from None
    return tuple(integers)


def _comma_list(text: str) -> int | tuple[int, ...]:
    return _one_or_several(text.removesuffix(",").split(",") if "," in text else text)


Integer = Annotated[int, BeforeValidator(exact_integer), WithJsonSchema(_INTEGER)]
Digits = Annotated[int, BeforeValidator(exact_integer)]
LongInteger = Annotated[int, BeforeValidator(long_integer), WithJsonSchema(_INTEGER)]
LongDigits = Annotated[int, BeforeValidator(long_integer)]
Integers = Annotated[
    int | tuple[int, ...],
    BeforeValidator(_one_or_several),
    WithJsonSchema({"anyOf": [*_INTEGER["anyOf"], {"type": "array", "items": _INTEGER}]}),
]
CommaList = Annotated[
    int | tuple[int, ...],
    BeforeValidator(_comma_list),
    WithJsonSchema({"type": "string", "pattern": "^[0-9]+(,[0-9]+)*,?$"}),
]
# Checked by the ring, in bulk: pydantic would visit each coefficient.
Coefficients = Annotated[
    Any,
    WithJsonSchema(
        {
            "type": "array",
            "items": {"anyOf": [*_INTEGER["anyOf"], {"type": "array", "items": {}}]},
            "description": "Coefficients from x^0 upward. Nest lists for a batch of polynomials.",
        }
    ),
]
Exponents = Annotated[
    Any,
    WithJsonSchema(
        {
            "anyOf": [*_INTEGER["anyOf"], {"type": "array", "items": {}}],
            "description": "An integer, or lists of them that broadcast with the batch.",
        }
    ),
]


def for_npy(description: str) -> Any:
    return Field(None, description=f"{description} Give it here only with a .npy body.")


class StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class NoQuery(StrictModel):
    pass


class PinQuery(StrictModel):
    backend: Literal["cpu", "fpga", "sim"] | None = Field(
        None, description="Use only this engine. The request fails if it cannot do the work."
    )


class BatchQuery(PinQuery):
    salt: str | None = Field(
        None, pattern="^[0-9a-fA-F]{16}$", description="The salt, as 16 hex digits."
    )


class HashQuery(BatchQuery):
    message_bits: Digits | None = Field(
        None,
        ge=0,
        description="The message's length in bits, if that is not a multiple of 8. Its last bits "
        "are the highest bits of the body's last byte.",
    )


class SwifftQuery(PinQuery):
    m: Digits = Field(32, ge=1, le=32, description="The number of 64-bit words in a block.")
    key: Digits = Field(0, ge=0, le=2, description="Which standard key to use: A0, A1 or A2.")


class NpyQuery(PinQuery):
    ring: str | None = for_npy(f"The ring's name, which is one of {', '.join(NAMED_RINGS)}.")
    n: Digits | None = for_npy("The number of coefficients, for a ring that has no name.")
    q: CommaList | None = for_npy("The modulus, or the primes of an RNS ring separated by commas.")
    wrap: Wrap | None = for_npy("Whether to reduce by x^n + 1, by x^n - 1, or not at all.")
    root: CommaList | None = for_npy("The transform's root of unity. The default is the smallest.")
    order: Order | None = for_npy("The order of transformed values.")


class RingFields(StrictModel):
    """A ring is given either by `name`, or by `n` and `q`."""

    name: str | None = None
    n: Integer | None = None
    q: Integers | None = None
    wrap: Wrap | None = None
    root: Integers | None = None
    order: Order | None = None

    @property
    def is_only_a_name(self) -> bool:
        return self.model_fields_set == {"name"}

    def with_default_n(self, n: int) -> RingFields:
        lacks_n = self.name is None and self.n is None
        return self.model_copy(update={"n": n}) if lacks_n else self


def _name_as_fields(value: object) -> object:
    if not isinstance(value, str | dict):
        raise ValueError('must be a name, such as "ml-dsa", or an object with n and q')
    return {"name": value} if isinstance(value, str) else value


NameOrFields = Annotated[
    RingFields, BeforeValidator(_name_as_fields, json_schema_input_type=str | RingFields)
]


class RingBody(StrictModel):
    ring: NameOrFields


class Messages(StrictModel):
    # Each is checked alone, so that a bad one fails alone.
    messages: Annotated[list[Any], WithJsonSchema({"type": "array", "items": {"type": "string"}})]
    encoding: Literal["base64", "hex", "utf-8"] = "base64"


class Digest(BaseModel):
    algorithm: str
    digest: str
    salt: str
    message_bits: int


class ItemError(BaseModel):
    code: str
    detail: str


class DigestItem(StrictModel):
    digest: str


class FailedItem(StrictModel):
    error: ItemError


class Digests(BaseModel):
    algorithm: str
    results: list[DigestItem | FailedItem]


class Residues(BaseModel):
    results: list[list[int]]


class Compressions(BaseModel):
    results: list[str]


class RingResult(BaseModel):
    """Integers are decimal strings when their modulus exceeds 2^53."""

    result: Coefficients


class NamedRing(BaseModel):
    name: str
    n: int
    q: int | str
    root: int | str | None


class NamedRings(BaseModel):
    rings: list[NamedRing]


class BackendStatus(BaseModel):
    name: Literal["cpu", "fpga", "sim"]
    state: Literal["up", "out", "recovering", "unavailable"]
    last_error: str | None
    last_error_age_seconds: float | None = Field(
        None, description="How long ago that error was. A board's own clock may be unset."
    )
    abilities: dict[str, Any] = {}
    rates: dict[str, dict[str, float]] = {}
    build_id: str | None = None
    clock_mhz: float | None = None


class Backends(BaseModel):
    version: str
    backends: list[BackendStatus]


class Status(BaseModel):
    status: str


class Problem(BaseModel):
    """An error, in the form of RFC 9457. `code` is for programs, and `detail` is for people."""

    type: str
    title: str
    status: int
    code: str
    detail: str
    request_id: str
    index: list[int] = Field([], description="The index of the polynomial that has no inverse.")
    step: int = Field(0, description="The index of the program's step that is at fault.")
    ids: list[str] = Field([], description="The kept operands that this node does not hold.")
