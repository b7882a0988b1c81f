"""The options that say what a file of coefficients is, for every command that reads one."""

from __future__ import annotations

from enum import Enum
from pathlib import Path
from typing import Annotated, Any

import typer


class Format(str, Enum):
    npy = "npy"
    list = "list"
    table = "table"
    mem = "mem"
    coe = "coe"
    mif = "mif"
    symbolic = "symbolic"
    flint = "flint"


class Radix(str, Enum):
    binary = "2"
    octal = "8"
    decimal = "10"
    hexadecimal = "16"


def _option(flag: str, text: str, **settings: Any) -> Any:
    return typer.Option(flag, help=text, rich_help_panel="Files", show_default=False, **settings)


Output = Annotated[
    Path,
    typer.Option(
        "--output",
        "-o",
        metavar="OUT",
        help="The file to write: .npy, .json, .csv, .tsv, .mem or .hex, and otherwise plain text.",
    ),
]
Formats = Annotated[
    list[Format] | None,
    _option(
        "--format",
        f"A file's format, if its name and content do not show it: {', '.join(Format)}. "
        "Give it once, or once for each file.",
        metavar="NAME",
    ),
]
Radixes = Annotated[
    list[Radix] | None,
    _option(
        "--radix",
        "The radix of a file's numbers. Give it once, or once for each file.",
        metavar="2|8|10|16",
    ),
]
SignedWidth = Annotated[
    int | None,
    _option(
        "--signed-width",
        "Read memory words as two's complement numbers of this width.",
        metavar="BITS",
        min=1,
        max=64,
    ),
]
Header = Annotated[
    bool | None,
    _option(
        "--header/--no-header",
        "Say whether a first row of 0, 1, 2... is a header, such as pandas writes.",
    ),
]
