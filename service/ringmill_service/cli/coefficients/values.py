"""One written number: its exact value, or why that cannot be known."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

_LONGEST = 80
_LOWEST, _HIGHEST = -(2**63), 2**64 - 1
_SPREADSHEET_DIGITS = 15
_INTEGER = re.compile(r"([-+]?)(?:0x([0-9a-f]+(?:_[0-9a-f]+)*)|([0-9]+(?:_[0-9]+)*))u?l{0,2}", re.I)
_FLOAT = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]{1,3})?", re.I)
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?:[.,'\u2019\s][0-9]{3})+")


class BadLineError(ValueError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


@dataclass(frozen=True, slots=True)
class Row:
    """The values of a line or of an innermost list, and the line on which it starts."""

    line: int
    values: list[int]


def shown(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "...")


def _whole_float(text: str) -> int:
    """Take 7.0, or numpy.savetxt's 7.000000000000000000e+00, where no digit can have been lost."""
    number = Decimal(text)
    if number and int(number.as_tuple().exponent) > 0:
        raise ValueError("may have been rounded, as by a spreadsheet; write out every digit")
    if number != int(number):
        raise ValueError("is not an integer")
    if abs(int(number)) >= 2**53:
        raise ValueError("is a float too large to be exact; save the values as integers")
    return int(number)


def _value(text: str) -> int:
    if not text:
        raise ValueError("is an empty cell; write 0 for a zero")
    if text in ("...", "\u2026"):
        raise ValueError("stands for values that were not printed; use numpy.save or tolist()")
    if len(text) > _LONGEST:
        raise ValueError("is too long to be a coefficient")
    if match := _INTEGER.fullmatch(text):
        sign, hexadecimal, decimal = match.groups()
        return int(sign + hexadecimal, 16) if hexadecimal else int(sign + decimal)
    if _GROUPED.fullmatch(text):
        raise ValueError("may hold a decimal mark or a thousands separator; write digits alone")
    if _FLOAT.fullmatch(text):
        return _whole_float(text)
    if re.fullmatch("[0-9a-f]+", text, re.I):
        raise ValueError("is not decimal; put 0x before hex values, or name the file .mem")
    raise ValueError("is not an integer")


def parse_value(text: str, line: int) -> int:
    if len(text) < 19 and text.isascii() and text.isdigit():
        return int(text)
    try:
        value = _value(text.replace("\u2212", "-").replace("\u2013", "-"))  # as typeset
    except ValueError as error:
        raise BadLineError(line, f"{shown(text)} {error}") from None
    if not _LOWEST <= value <= _HIGHEST:
        raise BadLineError(line, f"{shown(text)} is outside -2^63 to 2^64 - 1; reduce it first")
    return value


def refuse_spreadsheet_rounding(rows: Sequence[Row]) -> None:
    """Spreadsheets keep 15 digits, and write zeros for the rest of a longer number."""
    zeros, example = 0, None
    for row in rows:
        for value in row.values:
            if abs(value) >= 10**_SPREADSHEET_DIGITS:
                digits = str(abs(value))
                significant = len(digits.rstrip("0"))
                if significant > _SPREADSHEET_DIGITS:
                    return
                if significant >= _SPREADSHEET_DIGITS - 2:  # and so not a round number like 10^18
                    zeros += len(digits) - _SPREADSHEET_DIGITS
                    example = example or (row.line, value)
    # By chance, six such zeros come once in a million files.
    if example is not None and zeros >= 6:
        raise BadLineError(
            example[0],
            f"{example[1]}, like every long value here, has only zeros after 15 digits, as a "
            "spreadsheet leaves them; export the values as text, or use .npy if they are right",
        )
