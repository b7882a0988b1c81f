"""Text and CSV: a polynomial a row, or one value a line."""

from __future__ import annotations

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ringmill_service.cli.coefficients.values import BadLineError, Row, parse_value

# A value, if only a bad one: a row of these is never passed over as a header.
_VALUE_LIKE = re.compile(
    r"[-+\u2212($=']*\.?\d.*|[-+]?(?:nan?|inf|n/a|null|none|true|false)|#[A-Z/0]+[!?]?", re.I
)
_BARE_HEX = re.compile("[0-9a-f]+", re.I)
_INDEX_HEADINGS = {"", "i", "j", "k", "idx", "index", "degree", "power", "exponent", "row", "id"}


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    cells: list[str]  # without the empty ones at either end
    indented: bool  # by an empty cell
    delimiter: str


def _delimiter(text: str) -> str:
    bare = re.sub(r'"[^"]*"', "x", text).strip().rstrip(";")
    if ";" in bare:
        return ";"
    if "\t" in bare and not re.search(r",\s*\t|\t\s*,", bare):
        return "\t"
    return "," if "," in bare else " "


def split_line(number: int, text: str) -> Line:
    delimiter = _delimiter(text)
    body = text.strip().rstrip(";")
    if delimiter == " ":
        body = " ".join(body.split())
    try:
        cells = next(csv.reader([body], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise BadLineError(number, str(error)) from None
    cells = [cell.strip() for cell in cells]
    filled = [place for place, cell in enumerate(cells) if cell]
    indented = cells[:1] == [""] or text.startswith("\t")
    cells = cells[filled[0] : filled[-1] + 1] if filled else []
    if delimiter == "\t":  # often doubled to line columns up; a lost value shows in the count
        cells = [cell for cell in cells if cell]
    return Line(number, cells, indented, delimiter)


def _is_series(cells: Sequence[str]) -> bool:
    """As in a, b, c or c0, c1, c2, which are names though they could be hex."""
    shortlex = [(len(cell), cell) for cell in cells]
    names = all(re.fullmatch(r"[a-f][0-9]*", cell, re.I) for cell in cells)
    return names and shortlex in (sorted(shortlex), sorted(shortlex, reverse=True))


def is_heading(line: Line, n: int) -> bool:
    """Whether a line above the values is a title or a header, and not a row with a slip in it."""
    cells = [cell for cell in line.cells if cell]
    words = sum(not _VALUE_LIKE.fullmatch(cell) for cell in cells)
    if len(cells) > 1 and all(map(_BARE_HEX.fullmatch, cells)) and not _is_series(cells):
        return False
    return 2 * words > len(cells) or (words > 0 and len(cells) < n)


def _counts_up(cells: Sequence[str], first: int) -> bool:
    return all(cell == str(place) for place, cell in enumerate(cells, first))


def _has_label_column(heading: Line | None, lines: Sequence[Line], n: int) -> bool:
    widths = {len(line.cells) for line in lines}
    column = [line.cells[0] for line in lines]
    if widths == {n + 1} and not any(map(_VALUE_LIKE.fullmatch, column)):
        return True
    return (
        heading is not None
        and (heading.indented or heading.cells[0].lower() in _INDEX_HEADINGS)
        and widths in ({n + 1}, {2})
        and widths != {n}
        and (_counts_up(column, 0) or _counts_up(column, 1))
    )


def _refuse_falling_powers(heading: Line, n: int) -> None:
    powers = [re.findall(r"\d+", cell) for cell in heading.cells[-n:][:2]]
    if powers == [[str(n - 1)], [str(n - 2)]]:
        raise BadLineError(
            heading.number, "the columns run from the highest power down; put x^0 first"
        )


def _is_numbered_header(lines: Sequence[Line], n: int, header: bool | None) -> bool:
    """pandas heads unnamed columns 0, 1, 2..., which is also a polynomial."""
    first = lines[0]
    if len(lines) == 1 or not _counts_up(first.cells, 0):
        return False
    if first.indented and len(lines[1].cells) == len(first.cells) + 1:
        return True
    if header is not None:
        return header and len(first.cells) == n
    if first.delimiter == "," and len(first.cells) == n > 2:
        raise BadLineError(
            first.number,
            f"0 to {n - 1} may be a header or a polynomial; say which with --header or --no-header",
        )
    return False


def read_table(
    heading: Line | None, lines: Sequence[Line], n: int, header: bool | None
) -> list[Row]:
    """Read the lines under the last heading. `header` says if a first row of 0, 1, 2... is one."""
    if heading is None and _is_numbered_header(lines, n, header):
        heading, lines = lines[0], lines[1:]
    if heading is not None:
        _refuse_falling_powers(heading, n)
    first_cell = int(_has_label_column(heading, lines, n))
    rows = [
        Row(line.number, [parse_value(cell, line.number) for cell in line.cells[first_cell:]])
        for line in lines
    ]
    width = 1 if rows and len(rows[0].values) == 1 else n
    for row in rows:
        if len(row.values) != width:
            wanted = f"the ring needs {n}" if width == n else "the lines above have one each"
            raise BadLineError(row.line, f"{len(row.values)} values, but {wanted}")
    if len(rows) * width % n:
        raise BadLineError(
            rows[-1].line,
            f"the file ends after {len(rows)} values, but a polynomial of the ring has {n}",
        )
    return rows
