"""Products that are cut into many calls, and yet transform a broadcast operand only once."""

from __future__ import annotations

from collections.abc import Sequence

from ringmill._ntt_native import KeptSpectra
from ringmill.rings import _runs
from ringmill.rings._costs import Cost, slot_bytes, spectrum_slots
from ringmill.rings._integers import Integers
from ringmill.rings._layout import Layout
from ringmill.rings._operation import Operation
from ringmill.rings._shapes import Options

_LINE_BYTES = 64
_ONE_TRANSFORM = Cost(transforms=1)
_PRODUCTS_PER_TRANSFORM = 4  # in time. Reading or writing a transformed row is like one product.


class KeptOperand:
    """The transforms of an operand, which are made as calls first need them, on any thread.

    Those calls have one ring and operation, and views of the operand, which must not change,
    and must be in C order and the native byte order. Of the kept operands of a call, exactly one
    is `scaled`.
    """

    def __init__(self, layout: Layout, operand: Integers, scaled: bool) -> None:
        slots = spectrum_slots(layout, (operand.size // layout.n,))
        self._spectra = KeptSpectra(operand, slots, scaled)

    @staticmethod
    def suits(operation: Operation, operands: Sequence[Integers]) -> bool:
        """Whether the call multiplies anything."""
        return operation.cost.uses_tables and len(operands) == 2 and all(x.size for x in operands)

    @staticmethod
    def nbytes(layout: Layout, coefficients: int) -> int:
        """Return a bound on the memory for an operand of this size."""
        return coefficients // layout.n * (slot_bytes(layout) + 1) + _LINE_BYTES


Kept = tuple[KeptOperand | None, KeptOperand | None]


def run_with_kept(
    operation: Operation,
    layout: Layout,
    result: Integers,
    operands: Sequence[Integers],
    options: Options,
    kept: Kept,
) -> None:
    """Fill the result of a checked call."""
    a, b = (each._spectra if each else None for each in kept)
    _runs.run(operation.kernel(layout, *operands, *options.values()), layout, result, kept=(a, b))


def nanoseconds_with_kept(
    operation: Operation,
    layout: Layout,
    items: int,
    operands: Sequence[Integers],
    options: Options,
    kept: Kept,
) -> int:
    """Return roughly the time of a call that transforms no polynomial twice."""
    # Cost's figure is generous, and would make each call half as long as it can be.
    transform = _ONE_TRANSFORM.nanoseconds(layout, 0) // 2
    product = transform // _PRODUCTS_PER_TRANSFORM
    if operation.needs_transform or options.get("domain") == "ntt":
        transform = product
    coefficients = sum(
        operand.size
        for operand, each in zip(operands, kept, strict=True)
        if each is None or not each._spectra.full
    )
    terms = operation.shape.terms(layout, operands, options)
    transforms = items + coefficients // (layout.n * len(layout.moduli))
    return transforms * transform + items * (terms or 1) * product
