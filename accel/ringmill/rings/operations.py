"""The table of ring operations.

`Ring`'s checks, jobs, routes, the OpenAPI document, slicing, metric labels and what each engine
supports all follow from these rows. docs/contributing.md shows how to add one.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal

from ringmill.rings import _kernels, _requirements
from ringmill.rings._costs import Cost
from ringmill.rings._layout import HasLayout
from ringmill.rings._operation import Operation, Option
from ringmill.rings._shapes import (
    Broadcast,
    IntoAnotherRing,
    IntoDigits,
    MatrixTimesVector,
    PolynomialAndExponent,
    SumOverAxis,
)
from ringmill.rings._values import CenteredResidues, SignedDigits

_DOMAIN = Option(
    "domain",
    Literal["coefficient", "ntt"],
    "With ntt, the operands and the result are transformed values.",
    default="coefficient",
)
_TRANSPOSE = Option("transpose", bool, "Use the matrix's transpose.", default=False)
_TO = Option("to", HasLayout, "The ring of the result, which has the same n.")
_CENTERED = Option(
    "centered",
    bool,
    "Take the integers from (-Q/2, Q/2] if true, and from [0, Q) if false.",
    default=True,
)

_ROWS = (
    Operation(
        "multiply",
        "Multiply polynomials",
        operands=("a", "b"),
        shape=Broadcast(gives_products=True),
        cost=Cost(transforms=3),
        kernel=_kernels.multiply,
        takes_prepared=True,
    ),
    Operation(
        "pointwise",
        "Multiply in the transform domain",
        operands=("a", "b"),
        shape=Broadcast(),
        cost=Cost(transforms=1),
        kernel=_kernels.pointwise,
        needs_transform=True,
    ),
    Operation(
        "ntt",
        "Transform polynomials",
        operands=("a",),
        shape=Broadcast(),
        cost=Cost(transforms=1),
        kernel=_kernels.ntt,
        needs_transform=True,
    ),
    Operation(
        "intt",
        "Invert the transform",
        operands=("a",),
        shape=Broadcast(),
        cost=Cost(transforms=1),
        kernel=_kernels.intt,
        needs_transform=True,
    ),
    Operation(
        "matvec",
        "Multiply a matrix by a vector",
        operands=("matrix", "vector"),
        options=(_DOMAIN, _TRANSPOSE),
        shape=MatrixTimesVector(),
        cost=Cost(transforms=1, transforms_per_term=2),
        kernel=_kernels.matvec,
        takes_prepared=True,
    ),
    Operation(
        "add",
        "Add polynomials",
        operands=("a", "b"),
        shape=Broadcast(takes_products=True),
        cost=Cost(passes=1),
        kernel=_kernels.add,
    ),
    Operation(
        "subtract",
        "Subtract polynomials",
        operands=("a", "b"),
        shape=Broadcast(takes_products=True),
        cost=Cost(passes=1),
        kernel=_kernels.subtract,
    ),
    Operation(
        "negate",
        "Negate polynomials",
        operands=("a",),
        shape=Broadcast(takes_products=True),
        cost=Cost(passes=1),
        kernel=_kernels.negate,
    ),
    Operation(
        "centered",
        "Center residues on zero",
        operands=("a",),
        shape=Broadcast(takes_products=True),
        cost=Cost(passes=1),
        kernel=_kernels.centered,
        values=CenteredResidues(),
    ),
    Operation(
        "scale",
        "Multiply polynomials by an integer",
        operands=("a",),
        options=(Option("c", int, "The factor, of any size or sign."),),
        shape=Broadcast(takes_products=True),
        cost=Cost(passes=1),
        kernel=_kernels.scale,
    ),
    Operation(
        "sum",
        "Sum polynomials along a batch axis",
        operands=("a",),
        options=(Option("axis", int, "A batch axis of a, as numpy counts them.", default=0),),
        shape=SumOverAxis(),
        cost=Cost(passes=1, passes_per_term=1),
        kernel=_kernels.sum_over,
    ),
    Operation(
        "shift",
        "Multiply polynomials by x^k",
        operands=("a", "k"),
        shape=PolynomialAndExponent(),
        cost=Cost(passes=1, scratch_rows=2),
        kernel=_kernels.shift,
        requires=_requirements.powers_that_wrap,
    ),
    Operation(
        "automorphism",
        "Replace x with x^g",
        operands=("a",),
        options=(Option("g", int, "Coprime to 2n, or to n if the ring is cyclic."), _DOMAIN),
        shape=Broadcast(),
        cost=Cost(passes=1, scratch_rows=2, has_own_tables=True),
        kernel=_kernels.automorphism,
        requires=_requirements.invertible_power,
    ),
    Operation(
        "inverse",
        "Invert polynomials",
        operands=("a",),
        shape=Broadcast(),
        cost=Cost(transforms=2, passes=6, scratch_rows=2),
        kernel=_kernels.inverse,
        needs_transform=True,
        verify=_requirements.all_inverted,
    ),
    Operation(
        "decompose",
        "Cut coefficients into signed digits",
        operands=("a",),
        options=(Option("bits", int, "The width of a digit, from 1 to 64."),),
        shape=IntoDigits(),
        cost=Cost(passes=1, scratch_rows=1),
        kernel=_kernels.decompose,
        values=SignedDigits(),
        requires=_requirements.fields_of_bits,
    ),
    Operation(
        "convert",
        "Reduce the same integers into another ring",
        operands=("a",),
        options=(_TO, _CENTERED),
        shape=IntoAnotherRing(),
        cost=Cost(passes=1, has_own_tables=True),
        kernel=_kernels.convert,
        requires=_requirements.same_degree,
    ),
    Operation(
        "switch",
        "Scale and round into another ring",
        operands=("a",),
        options=(_TO,),
        shape=IntoAnotherRing(),
        cost=Cost(passes=1, has_own_tables=True),
        kernel=_kernels.switch,
        requires=_requirements.same_degree,
    ),
)

OPERATIONS: Mapping[str, Operation] = {row.name: row for row in _ROWS}
