"""Each operation on the CPU: which C++ plans compute it, from which views of its operands.

These functions are given checked operands and options. They may look at shapes but never at
coefficients, since what they return is recorded and repeated on other arrays.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ringmill.rings import _bases, _descriptions
from ringmill.rings._descriptions import PlanKey
from ringmill.rings._fields import root_order
from ringmill.rings._integers import Integers
from ringmill.rings._layout import HasLayout, Layout

# The enumerations of TransformPlan, ElementwisePlan and DigitsPlan. The other plans have only 0.
_MULTIPLY, _PREPARED_A, _PREPARED_B, _, _PREPARE, _POINTWISE, _NTT, _INTT, _INVERSE = range(9)
_REDUCE, _ADD, _SUBTRACT, _CENTER, _NEGATE, _SCALE, _SUM = range(7)
_DECOMPOSE, _PACK, _UNPACK = range(3)


class Step(NamedTuple):
    """A kernel, and arrays whose batch axes broadcast to the result's."""

    plan_keys: tuple[PlanKey, ...]  # one for each limb, unless the plan takes `whole` polynomials
    code: int
    a: Integers  # the first operand, or a view of it
    b: Integers  # likewise the last, which may be the first
    uses_tables: bool = False
    summed: bool = False  # both have one more batch axis, the last, along which terms are summed
    whole: int = 0  # if so, the number of axes that it writes at once
    works_in_place: bool = True  # on an operand that is the very same view as the result


def multiply(layout: Layout, a: Integers, b: Integers) -> Step:
    return Step(layout.plan_keys, _MULTIPLY, a, b, uses_tables=True)


def pointwise(layout: Layout, a: Integers, b: Integers) -> Step:
    return Step(layout.plan_keys, _POINTWISE, a, b, uses_tables=True)


def ntt(layout: Layout, a: Integers) -> Step:
    return Step(layout.plan_keys, _NTT, a, a, uses_tables=True)


def intt(layout: Layout, a: Integers) -> Step:
    return Step(layout.plan_keys, _INTT, a, a, uses_tables=True)


def inverse(layout: Layout, a: Integers) -> Step:
    return Step(layout.plan_keys, _INVERSE, a, a, uses_tables=True)


def prepare(layout: Layout, a: Integers) -> Step:
    return Step(layout.plan_keys, _PREPARE, a, a, uses_tables=True)


def of_prepared(product: Step, a: bool, b: bool) -> Step:
    """Return the step of a product for which `prepare` has made a, b or both."""
    return product._replace(code=product.code + a * _PREPARED_A + b * _PREPARED_B)


def matvec(
    layout: Layout, matrix: Integers, vector: Integers, domain: str, transpose: bool
) -> Step:
    columns = -1 - layout.polynomial_axes
    if transpose:
        matrix = matrix.swapaxes(columns, columns - 1)
    row = vector.reshape((*vector.shape[:columns], 1, *vector.shape[columns:]))
    code = _POINTWISE if domain == "ntt" else _MULTIPLY
    return Step(layout.plan_keys, code, matrix, row, True, summed=True, works_in_place=False)


def add(layout: Layout, a: Integers, b: Integers) -> Step:
    return _elementwise(layout, _ADD, a, b)


def subtract(layout: Layout, a: Integers, b: Integers) -> Step:
    return _elementwise(layout, _SUBTRACT, a, b)


def negate(layout: Layout, a: Integers) -> Step:
    return _elementwise(layout, _NEGATE, a, a)


def centered(layout: Layout, a: Integers) -> Step:
    return _elementwise(layout, _CENTER, a, a)


def reduce(layout: Layout, a: Integers) -> Step:
    return _elementwise(layout, _REDUCE, a, a)


def scale(layout: Layout, a: Integers, c: int) -> Step:
    return _elementwise(layout, _SCALE, a, a, c)


def sum_over(layout: Layout, a: Integers, axis: int) -> Step:
    terms = np.moveaxis(a, axis, -1 - layout.polynomial_axes)
    return _elementwise(layout, _SUM, terms, terms)._replace(summed=True, works_in_place=False)


def _elementwise(layout: Layout, code: int, a: Integers, b: Integers, factor: int = 1) -> Step:
    keys = [(_descriptions.elementwise, a.shape[-1], q, factor % q) for q in layout.moduli]
    return Step(tuple(keys), code, a, b)


def shift(layout: Layout, a: Integers, k: Integers) -> Step:
    keys = tuple((_descriptions.shift, layout.n, q, layout.wrap) for q in layout.moduli)
    rows = k[..., None]
    if layout.limb_axes:
        rows = np.broadcast_to(rows[..., None], (*k.shape, *layout.limb_axes, 1))
    return Step(keys, 0, a, rows)


def automorphism(layout: Layout, a: Integers, g: int, domain: str) -> Step:
    n, wrap = layout.n, layout.wrap
    if domain == "ntt":
        domain = layout.order
        if wrap != "cyclic" and any(root_order(n, q, wrap) == n for q in layout.moduli):
            return _automorphism_with_pairs(layout, a, g)
    key = (_descriptions.automorphism, n, layout.q, wrap, g % (2 * n), domain, 0)
    return Step((key,), 0, a, a, uses_tables=True, whole=layout.polynomial_axes)


def _automorphism_with_pairs(layout: Layout, a: Integers, g: int) -> Step:
    """ML-KEM's prime moves its values otherwise than the rest, so each limb has its own table."""
    n, wrap, keys = layout.n, layout.wrap, []
    for q, root in zip(layout.moduli, layout.roots, strict=True):
        pairs = root if root_order(n, q, wrap) == n else 0
        keys.append((_descriptions.automorphism, n, q, wrap, g % (2 * n), layout.order, pairs))
    return Step(tuple(keys), 0, a, a, uses_tables=True)


def decompose(layout: Layout, a: Integers, bits: int) -> Step:
    key = (_descriptions.digits, a.shape[-1], layout.q, bits)
    return Step((key,), _DECOMPOSE, a, a, whole=2, works_in_place=False)


def pack(layout: Layout, a: Integers, bits: int) -> Step:
    return Step(((_descriptions.digits, layout.n, layout.q, bits),), _PACK, a, a)


def unpack(layout: Layout, data: Integers, bits: int) -> Step:
    return Step(((_descriptions.digits, layout.n, layout.q, bits),), _UNPACK, data, data)


def convert(layout: Layout, a: Integers, to: HasLayout, centered: bool) -> Step:
    key = (_bases.convert, a.shape[-1], layout.q, to._layout.q, centered)
    return _basis_change(key, a, to._layout.polynomial_axes)


def switch(layout: Layout, a: Integers, to: HasLayout) -> Step:
    key = (_bases.switch, a.shape[-1], layout.q, to._layout.q)
    return _basis_change(key, a, to._layout.polynomial_axes)


def residues_of_words(layout: Layout, words: Integers) -> Step:
    key = (_bases.residues_of_words, words.shape[-1], words.shape[-2], layout.moduli)
    return _basis_change(key, words, 2)


def digits_of_residues(layout: Layout, a: Integers, centered: bool) -> Step:
    return _basis_change((_bases.digits_of_residues, a.shape[-1], layout.moduli, centered), a, 2)


def _basis_change(key: PlanKey, a: Integers, result_axes: int) -> Step:
    return Step((key,), 0, a, a, uses_tables=True, whole=result_axes, works_in_place=False)
