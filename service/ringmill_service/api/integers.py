"""Integers in JSON, exactly: numbers that fit 64 bits, or decimal strings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import orjson
from numpy.typing import NDArray

from ringmill_service.problems import quoted

LARGEST_SAFE_NUMBER = 1 << 53  # JavaScript rounds what is larger

_DECIMAL = re.compile(r"-?[0-9]{1,40}")
_DECIMALS = re.compile(f"(?:{_DECIMAL.pattern},)*")
_MOST_DIGITS = 2500  # the modulus of 128 primes has fewer
_LONG_DECIMAL = re.compile(r"-?[0-9]+")
_RUN_VALUES = 1 << 13


def exact_integer(value: object) -> int:
    """Raises ValueError with a phrase that follows the value's place."""
    if type(value) is int:
        return value
    if isinstance(value, str) and _DECIMAL.fullmatch(value):
        return int(value)
    if isinstance(value, float) and abs(value) >= 2.0**63:
        # orjson reads a longer integer as a float, which has lost its low digits.
        raise ValueError(
            "is not an integer that fits 64 bits (a q of 2^64 must be a decimal string)"
        )
    raise ValueError(f"is {quoted(value)}, not an integer")


def long_integer(value: object) -> int:
    """As `exact_integer`, for a value that may be as long as an RNS ring's modulus."""
    if isinstance(value, str) and len(value) > _MOST_DIGITS:
        raise ValueError(f"has more than {_MOST_DIGITS} digits; reduce it first")
    if isinstance(value, str) and _LONG_DECIMAL.fullmatch(value):
        return int(value)
    if isinstance(value, float) and abs(value) >= 2.0**63:
        raise ValueError("is not an integer that fits 64 bits; send it as a decimal string")
    return exact_integer(value)


def are_decimal(strings: list[str]) -> bool:
    """Whether `exact_integer` takes them all."""
    text = ",".join(strings) + ","
    return text.count(",") == len(strings) and bool(_DECIMALS.fullmatch(text))


def safe_integer(value: int, q: int) -> int | str:
    return str(value) if q > LARGEST_SAFE_NUMBER else value


def write_coefficients(array: NDArray[Any], q: int) -> Iterator[bytes]:
    """JSON in short runs, so that no call holds the GIL long or copies the whole."""
    if not array.ndim:
        yield orjson.dumps(safe_integer(int(array), q))
        return
    if array.size <= _RUN_VALUES:
        yield _write_run(array, q)
        return
    step = _RUN_VALUES * len(array) // array.size
    for start in range(0, len(array), max(1, step)):
        yield b"," if start else b"["
        if step:
            yield _write_run(array[start : start + step], q)[1:-1]
        else:
            yield from write_coefficients(array[start], q)
    yield b"]"


def _write_run(array: NDArray[Any], q: int) -> bytes:
    text = orjson.dumps(array, option=orjson.OPT_SERIALIZE_NUMPY)
    if q <= LARGEST_SAFE_NUMBER or not array.size:
        return text
    # Quote inside every bracket and around every comma, then unquote what lies between lists.
    text = text.replace(b",", b'","').replace(b"[", b'["').replace(b"]", b'"]')
    return text.replace(b'"[', b"[").replace(b']"', b"]")
