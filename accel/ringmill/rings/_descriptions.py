"""The words from which rings/plan.cpp builds each kind of plan.

A plan's key is one of these functions followed by its arguments, so that finding a plan in the
cache does not need its description. A modulus of 2^64 is written as 0.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from ringmill.rings._fields import WRAPS

PlanKey = tuple[Any, ...]
Words = Sequence[int]

_TRANSFORM, _ELEMENTWISE, _SHIFT, _AUTOMORPHISM, _DIGITS, _BASIS_CHANGE = range(6)
_DOMAINS = ("coefficient", "bit-reversed", "natural")
_WORD = 1 << 64


def words_of(key: PlanKey) -> Words:
    describe, *arguments = key
    words: Words = describe(*arguments)
    return words


def transform(n: int, q: int, wrap: str, root: int | None, order: str) -> Words:
    return _TRANSFORM, n, q % _WORD, WRAPS.index(wrap), root or 0, order == "natural"


def elementwise(length: int, q: int, factor: int) -> Words:
    return _ELEMENTWISE, length, q % _WORD, factor


def shift(n: int, q: int, wrap: str) -> Words:
    return _SHIFT, n, q % _WORD, wrap == "cyclic"


def automorphism(
    n: int, q: int | tuple[int, ...], wrap: str, g: int, domain: str, root_of_pairs: int
) -> Words:
    """`domain` is "coefficient", or else the order of the transformed values."""
    moduli = q if isinstance(q, tuple) else (q % _WORD,)
    fields = n, wrap == "cyclic", g, _DOMAINS.index(domain), root_of_pairs, isinstance(q, tuple)
    return _AUTOMORPHISM, *fields, len(moduli), *moduli


def digits(length: int, q: int, bits: int) -> Words:
    return _DIGITS, length, q % _WORD, bits


class Stage(NamedTuple):
    """The sum of a bias, of weighted limbs of the operand, and of weighted digits."""

    modulus: int
    bias: int = 0
    loads: Sequence[tuple[int, int]] = ()  # a limb and its weight
    weights: Sequence[int] = ()  # of the digits, which are what the first stages gave
    divides: bool = False  # it gives the quotient by the modulus, in place of the remainder


def basis_change(
    length: int, operand_limbs: int, result_limbs: int, digits: int, stages: Sequence[Stage]
) -> Words:
    """The last stages give the result. No limbs means one modulus, with no axis for it."""
    words = [_BASIS_CHANGE, length, operand_limbs, result_limbs, digits, len(stages)]
    for q, bias, loads, weights, divides in stages:
        words += q % _WORD, divides, bias % q, len(loads)
        words += (word for limb, weight in loads for word in (limb, weight % q))
        words += len(weights), *(weight % q for weight in weights)
    return words
