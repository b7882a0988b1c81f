"""Text and CSV: a polynomial a row, or one value a line."""

from __future__ import annotations

import csv
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from ringmill_service.cli.coefficients.values import BadLineError, Row, parse_value, shown

# A value, if only a bad one: a row of these is never passed over as a header.
_VALUE_LIKE = re.compile(
    r"[-+\u2013\u2212($=' ]*\.?\d.*|[-+]?(?:nan?|inf|n/a|null|none|true|false)|#[A-Z/0]+[!?]?"
    r"|[-\u2013\u2212]",  # an accountant's zero
    re.I,
)
_HEX = re.compile("(?:0x)?[0-9a-f]+", re.I)
_NUMBER = re.compile(r"\W{0,2}(?:0x[0-9a-f]+|\d+)\W{0,2}", re.I)
_FEW_VALUES = 32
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
    if "\t" in bare and not re.search(r", *\t|\t *,", bare):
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
    if not all(re.fullmatch(r"[a-f][0-9]*", cell, re.I) for cell in cells):
        return False
    return len({cell[0] for cell in cells}) == 1 or list(cells) == sorted(cells)


def _is_mostly_a_row(cells: Sequence[str], n: int) -> bool:
    """Whether over half a polynomial's numbers are here, however they are parted."""
    pieces = re.findall(r"[^\s,;:=|]+", " ".join(cells))
    numbers = sum(_NUMBER.fullmatch(piece) is not None for piece in pieces)
    return 2 * numbers > max(n, len(pieces))


def is_heading(line: Line, n: int) -> bool:
    """Whether a line above the values is a title or a header, and not a row with a slip in it."""
    cells = [cell for cell in line.cells if cell]
    words = sum(not _VALUE_LIKE.fullmatch(cell) for cell in cells)
    if len(cells) > 1 and all(map(_HEX.fullmatch, cells)) and not _is_series(cells):
        return False
    if _is_mostly_a_row(cells, n):
        return False
    return 2 * words > len(cells) or (words > 0 and len(cells) < n)


def _counts_up(cells: Sequence[str], first: int) -> bool:
    return all(cell in (f"{place}", f"{place}.0") for place, cell in enumerate(cells, first))


def _label_columns(heading: Line | None, lines: Sequence[Line], n: int) -> set[int]:
    """The columns that hold names, notes or a running index, and no coefficients."""
    width = len(lines[0].cells)
    if any(len(line.cells) != width for line in lines):
        return set()
    names: list[str] = []
    if heading is not None and (heading.delimiter == lines[0].delimiter or width == 1):
        names = [""] * (heading.indented and not lines[0].indented) + heading.cells
    labels = set()
    for place in {0, width - 1}:
        column = [line.cells[place] for line in lines]
        headed = len(names) >= width and names[place].lower() in _INDEX_HEADINGS
        is_index = headed and (_counts_up(column, 0) or _counts_up(column, 1))
        if is_index or (width > n and not any(map(_VALUE_LIKE.fullmatch, column))):
            labels.add(place)
    return labels


def _refuse_shuffled_powers(heading: Line, n: int) -> None:
    names = (unicodedata.normalize("NFKC", cell) for cell in heading.cells)  # superscripts too
    numbered = [re.fullmatch(r"(.*?)([0-9]{1,6})\D*", name) for name in names]
    stem = next((match[1] for match in numbered if match), None)
    powers = [int(match[2]) for match in numbered if match and match[1] == stem]
    if len(heading.cells) >= n and powers != sorted(powers):
        raise BadLineError(heading.number, "the columns are not in rising order; put x^0 first")


def _is_numbered_header(lines: Sequence[Line], n: int, header: bool | None) -> bool:
    """pandas heads unnamed columns 0, 1, 2..., which is also a polynomial."""
    first = lines[0]
    if len(lines) == 1 or not _counts_up(first.cells, 0):
        return False
    if first.indented and len(lines[1].cells) == len(first.cells) + 1:
        return True
    if header is not None:
        return header and len(first.cells) == n
    if first.delimiter != " " and len(first.cells) == n > 2:
        raise BadLineError(
            first.number,
            f"0 to {n - 1} may be a header or a polynomial; say which with --header or --no-header",
        )
    return False


def _refuse_memory_words(lines: Sequence[Line], labels: set[int]) -> None:
    """Zero-padded words of binary, or of hex such as 0000, 0001 and 3000, look like decimal.

    Hex with no letter in it is likely only where the values are few, as a secret's are.
    """
    words: dict[str, int] = {}
    for line in lines:
        for cell in (cell for place, cell in enumerate(line.cells) if place not in labels):
            if not cell.isdigit() or len(cell) != len(next(iter(words), cell)):
                return
            words.setdefault(cell, line.number)
    # A word of one digit, less its padding, is the same in every base.
    doubtful = next((word for word in words if len(word.lstrip("0")) > 1), None)
    padded = any(word.startswith("0") for word in words)
    if doubtful and padded and (len(words) <= _FEW_VALUES or set("".join(words)) <= set("01")):
        raise BadLineError(
            words[doubtful],
            f"{shown(doubtful)} may be decimal, hex or binary, as the values are padded with "
            "zeros; write decimal without them, or name a file of hex .mem",
        )


def read_table(
    heading: Line | None, lines: Sequence[Line], n: int, header: bool | None
) -> list[Row]:
    """Read the lines under the last heading. `header` says if a first row of 0, 1, 2... is one."""
    if heading is None and _is_numbered_header(lines, n, header):
        heading, lines = lines[0], lines[1:]
    if heading is not None:
        _refuse_shuffled_powers(heading, n)
    labels = _label_columns(heading, lines, n)
    _refuse_memory_words(lines, labels)
    rows = [
        Row(
            line.number,
            [
                parse_value(cell, line.number)
                for i, cell in enumerate(line.cells)
                if i not in labels
            ],
        )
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
