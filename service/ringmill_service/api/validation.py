"""Queries and JSON bodies, read into their schemas or refused with the field's name."""

from __future__ import annotations

import codecs
from collections.abc import Sequence
from itertools import islice
from typing import Any, TypeVar
from urllib.parse import parse_qsl

import orjson
from numpy.lib.format import MAGIC_PREFIX
from pydantic import BaseModel, ValidationError

from ringmill_service.api.exchange import Exchange
from ringmill_service.api.json_pieces import WHOLE_BYTES, LongList, count_containers, loads
from ringmill_service.api.schemas import PinQuery, RingFields
from ringmill_service.problems import ProblemError, quoted

Model = TypeVar("Model", bound=BaseModel)

_PARSED_BYTES_PER_BYTE = 15
_PARSED_BYTES_PER_CONTAINER = 100  # an empty list is 3 bytes of JSON
_LATER_BYTES_PER_BYTE = _PARSED_BYTES_PER_BYTE + 8  # with a typical result and its text
_MAX_FIELDS = 32
_MAX_LIST_LENGTH = 2048  # every field but the bulk ones refuses a list this long


def read_query(exchange: Exchange, schema: type[Model], advice: str = "") -> Model:
    """Also notes the caller's choice of backend."""
    values: dict[str, str] = {}
    text = exchange.scope["query_string"].decode("latin-1")
    if text.count("&") >= _MAX_FIELDS:  # parsing thousands would hold the event loop
        fields = list(filter(None, text.split("&")))
        if len(fields) > _MAX_FIELDS:
            detail = f"No route takes {len(fields)} query parameters."
            raise ProblemError("invalid_parameter", detail)
        text = "&".join(fields)
    for name, value in parse_qsl(text, keep_blank_values=True):
        if name in values:
            raise ProblemError("invalid_parameter", f"The query gives {quoted(name)} twice.")
        values[name] = value
    query = _validate(schema, values, "invalid_parameter", "query parameter", advice)
    if isinstance(query, PinQuery):
        exchange.caller.pin = query.backend
    return query


async def read_json(
    exchange: Exchange, schema: type[Model], binary_type: str, bulk: Sequence[str]
) -> tuple[Model, int]:
    """The body, and its length. A field named in `bulk` may hold a LongList for any list."""
    refusal = f"That is max_json_bytes; the binary form, {binary_type}, may be longer."
    limit = exchange.node.limits.max_json_bytes
    body = await exchange.body(limit, refusal, lambda size: _LATER_BYTES_PER_BYTE * size)
    return await parse_json(exchange, memoryview(body), schema, binary_type, bulk), len(body)


async def parse_json(
    exchange: Exchange, text: memoryview, schema: type[Model], binary_type: str, bulk: Sequence[str]
) -> Model:
    containers = await exchange.run_off_loop(len(text), lambda: count_containers(text))
    await exchange.claim(
        _PARSED_BYTES_PER_BYTE * len(text) + _PARSED_BYTES_PER_CONTAINER * containers
    )

    def parse() -> Model:
        document = _parse_object(text, binary_type)
        if len(text) <= WHOLE_BYTES:
            return _validate(schema, document, "invalid_field", "field")
        long = {
            name: document[name] for name in bulk if isinstance(document.get(name), LongList | dict)
        }
        document.update({name: [] for name in long})
        checked = _validate(schema, _abridged(document), "invalid_field", "field")
        return checked.model_copy(update=long)

    return await exchange.run_off_loop(len(text), parse)


def validate_fields(schema: type[Model], fields: dict[str, Any]) -> Model:
    """For an object within a bulk field."""
    return _validate(schema, _abridged(fields), "invalid_field", "field")


def _parse_object(text: memoryview, binary_type: str) -> dict[str, Any]:
    start = bytes(text[: len(MAGIC_PREFIX)])
    try:
        document = loads(text[len(codecs.BOM_UTF8) * start.startswith(codecs.BOM_UTF8) :])
    except orjson.JSONDecodeError as error:
        cause = f"{error.msg} at line {error.lineno}, column {error.colno}"
        if start == MAGIC_PREFIX:
            cause = "it is a .npy array"
        raise ProblemError(
            "malformed_body",
            f"The body is not JSON: {cause}. The binary form needs Content-Type: {binary_type}.",
        ) from None
    if not isinstance(document, dict):
        found = quoted(_abridged(document))
        raise ProblemError("invalid_field", f"The body is {found}, not an object.")
    return document


def _abridged(value: Any, levels: int = 2) -> Any:
    """The value with plain lists, cut short only where they are too long or deep for any field."""
    if isinstance(value, LongList):
        elements = islice(value, _MAX_LIST_LENGTH)
        return [[] if isinstance(element, LongList) else element for element in elements]
    if isinstance(value, dict) and levels and len(value) <= _MAX_FIELDS:
        return {name: _abridged(field, levels - 1) for name, field in value.items()}
    return value


def _validate(
    schema: type[Model], values: dict[str, Any], code: str, noun: str, advice: str = ""
) -> Model:
    # pydantic would build an error for each of a million unknown fields.
    for fields in (values, values.get("ring"), values.get("to")):
        if isinstance(fields, dict) and len(fields) > _MAX_FIELDS:
            raise ProblemError(code, f"No route takes {len(fields)} {noun}s.")
    try:
        return schema.model_validate(values)
    except ValidationError as failure:
        # A misspelt field is also a missing one, and the misspelling is the cause.
        error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
    place = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        known = ", ".join((schema if len(error["loc"]) == 1 else RingFields).model_fields)
        detail = f"{quoted(place)} is not a {noun} here. Known: {known or 'none'}.{advice}"
    elif error["type"] == "missing":
        detail = f"The {noun} {place} is missing."
    elif error["type"] == "value_error":
        detail = f"{place} {error['ctx']['error']}."
    elif error["type"] == "string_pattern_mismatch":
        digits = 64 if place == "id" else 16
        detail = f"{place} is {quoted(error['input'])}; it must be {digits} hex digits."
    elif error["type"] == "too_long":
        detail = f"{place} has more than {error['ctx']['max_length']} entries."
    elif error["type"] == "too_short":
        detail = f"{place} is empty."
    else:
        rule = error["msg"].replace("Input should", "it must")
        detail = f"{place} is {quoted(error['input'])}; {rule}."
    raise ProblemError(code, detail)
