"""The options that name a ring, for every command that takes one."""

from __future__ import annotations

import re
from math import prod
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ringmill_service.cli.errors import CommandError

if TYPE_CHECKING:
    from ringmill import Ring

_LARGEST_EXPONENT = 128
_POWER = re.compile(r"\s*(0x[0-9a-f]{1,32}|[0-9]{1,39})\s*(?:\^\s*([0-9]{1,3})\s*)?", re.IGNORECASE)


def _option(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel="Ring")


RingName = Annotated[
    str | None, _option("--ring", "NAME", "A named ring, such as ml-kem, ml-dsa or falcon-512.")
]
Degree = Annotated[int | None, _option("--n", "N", "The number of coefficients.")]
Modulus = Annotated[
    str | None,
    _option(
        "--q",
        "Q",
        "The modulus, such as 12289, 0x3001 or 2^14-2^12+1. An RNS ring takes a list, with commas.",
    ),
]
Wrap = Annotated[
    str | None,
    _option(
        "--wrap",
        "WRAP",
        "How products wrap around: negacyclic (x^n + 1, the default), cyclic or none.",
    ),
]
Root = Annotated[
    str | None,
    _option("--root", "ROOT", "The transform's root of unity. The default is the smallest."),
]
Order = Annotated[
    str | None,
    _option(
        "--order",
        "ORDER",
        "The order of transformed values: bit-reversed (the default) or natural.",
    ),
]


def _evaluate(flag: str, text: str) -> int:
    """Read a sum of products of powers, which is how papers write their primes."""

    def power(factor: str) -> int:
        match = _POWER.fullmatch(factor)
        if match is None or int(match[2] or 1) > _LARGEST_EXPONENT:
            raise CommandError(f"{flag} takes 12289, 0x3001 or 2^14-2^12+1, not {text!r}", 2)
        return int(pow(int(match[1], 16 if "x" in match[1].lower() else 10), int(match[2] or 1)))

    pieces = re.split(r"([+-])", "+" + text.replace("**", "^"))
    return sum(
        int(f"{sign}1") * prod(map(power, term.split("*")))
        for sign, term in zip(pieces[1::2], pieces[2::2], strict=True)
    )


def _one_or_several(flag: str, text: str) -> int | tuple[int, ...]:
    if "," not in text:
        return _evaluate(flag, text)
    return tuple(_evaluate(flag, item) for item in text.removesuffix(",").split(","))


def ring_from_options(
    name: str | None,
    n: int | None,
    q: str | None,
    wrap: str | None,
    root: str | None,
    order: str | None,
) -> Ring:
    from ringmill import Ring

    given = {"wrap": wrap, "root": root and _one_or_several("--root", root), "order": order}
    fields: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    try:
        if name is not None and n is None and q is None:
            return Ring.named(name, **fields)
        if name is None and n is not None and q is not None:
            return Ring(n, _one_or_several("--q", q), **fields)
    except (TypeError, ValueError) as error:
        raise CommandError(str(error), 2) from error
    raise CommandError("give either --ring NAME, or both --n and --q", 2)
