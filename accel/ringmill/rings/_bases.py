"""The weights of each exact change of modulus, as the description of a plan.

They rest on Garner's mixed radix. An integer below q0 q1 q2 ... is d0 + d1 q0 + d2 q0 q1 + ... for
digits di < qi, and each digit is a weighted sum of a residue and the digits before it. The integer
modulo anything else is then a weighted sum of the digits.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import accumulate
from math import gcd, prod

from ringmill.rings._descriptions import Stage, Words, basis_change

Basis = int | tuple[int, ...]  # a ring's q

WORD_BITS = 60  # as in rings/mixed_radix.hpp


def convert(length: int, source: Basis, target: Basis, centered: bool) -> Words:
    """The centered integer is (x + offset) mod Q, less the offset."""
    moduli = _moduli(source)
    offset = centering_offset(moduli) if centered else 0
    results = []
    for p in _moduli(target):
        limb = next((limb for limb, q in enumerate(moduli) if q % p == 0), None)
        if limb is None:
            results.append(Stage(p, -offset, weights=_place_values(moduli[:-1], p)))
        else:
            results.append(Stage(p, loads=[(limb, 1)]))
    needs_digits = any(result.weights for result in results)
    digits = _digits(dict(enumerate(moduli)), 1, offset) if needs_digits else []
    return _described(length, source, target, digits, results)


def switch(length: int, source: Basis, target: Basis) -> Words:
    """With Q' / Q = up / down in lowest terms, the result is (x up + half - r) / down.

    Here half is down // 2, and r is the remainder that makes the division exact.
    """
    moduli = _moduli(source)
    whole, whole_target = prod(moduli), prod(_moduli(target))
    common = gcd(whole, whole_target)
    up, down = whole_target // common, whole // common
    if gcd(down, whole_target) > 1:  # which no product of different primes can bring about
        digits = [Stage(whole, loads=[(0, 1)]), Stage(down, down // 2, (), [up], divides=True)]
        results = [Stage(p, weights=[up // down, 1]) for p in _moduli(target)]
        return _described(length, source, target, digits, results)

    factors = {limb: q // gcd(q, common) for limb, q in enumerate(moduli) if common % q}
    results = []
    for p in _moduli(target):
        inverse = pow(down, -1, p)
        # Of x up modulo p, only the limbs that share a factor with p leave anything.
        shared = [(limb, q) for limb, q in enumerate(moduli) if gcd(q, p) > 1]
        loads = [(limb, _unit(whole, q) * up * inverse) for limb, q in shared]
        places = _place_values(list(factors.values()), p)[:-1]
        results.append(Stage(p, down // 2 * inverse, loads, [-x * inverse for x in places]))
    return _described(length, source, target, _digits(factors, up, down // 2), results)


def residues_of_words(length: int, words: int, primes: tuple[int, ...]) -> Words:
    stages = [
        Stage(q, loads=list(enumerate(_place_values([1 << WORD_BITS] * (words - 1), q))))
        for q in primes
    ]
    return basis_change(length, words, len(primes), 0, stages)


def digits_of_residues(length: int, primes: tuple[int, ...], centered: bool) -> Words:
    stages = _digits(dict(enumerate(primes)), 1, centering_offset(primes) if centered else 0)
    return basis_change(length, len(primes), len(primes), len(primes), stages)


def centering_offset(moduli: Sequence[int]) -> int:
    return (prod(moduli) - 1) // 2


def _digits(moduli: Mapping[int, int], multiplier: int, offset: int) -> list[Stage]:
    """Return the stages that give the digits of x multiplier + offset, modulo these limbs."""
    stages: list[Stage] = []
    for limb, q in moduli.items():
        *lower, own = _place_values([stage.modulus for stage in stages], q)
        inverse = pow(own, -1, q)
        loads = [(limb, multiplier * inverse)]
        stages.append(Stage(q, offset * inverse, loads, [-x * inverse for x in lower]))
    return stages


def _place_values(radices: Sequence[int], q: int) -> list[int]:
    """Return 1, r0, r0 r1 and so on, up to the product of all, modulo q."""
    return list(accumulate(radices, lambda value, radix: value * radix % q, initial=1))


def _unit(whole: int, q: int) -> int:
    """Return what is 1 modulo q, and 0 modulo the rest of the whole."""
    return whole // q * pow(whole // q, -1, q)


def _moduli(basis: Basis) -> tuple[int, ...]:
    return basis if isinstance(basis, tuple) else (basis,)


def _described(
    length: int, source: Basis, target: Basis, digits: list[Stage], results: list[Stage]
) -> Words:
    limbs = (len(basis) if isinstance(basis, tuple) else 0 for basis in (source, target))
    return basis_change(length, next(limbs), next(limbs), len(digits), digits + results)
