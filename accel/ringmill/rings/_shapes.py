"""Shape rules: how an operation's operands line up, and what shape they give its result."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from ringmill.rings._fields import shown
from ringmill.rings._integers import Integers, exponents
from ringmill.rings._layout import Layout, Shape

Options = Mapping[str, Any]


class ShapeRule(ABC):
    """The defaults suit operands and a result that are batches of the ring's polynomials.

    Axes are negative, counted from the right.
    """

    takes_products = False  # whether an operand may have the 2n - 1 coefficients of wrap="none"
    # Whether the work for one item can be cut only by coefficient, and not by limb.
    mixes_limbs = False

    def holds_polynomials(self, operand: int) -> bool:
        return True

    def operand(self, layout: Layout, operand: int, value: Any, name: str) -> Integers:
        """Return a caller's operand as an integer array."""
        return layout.operand(value, name, self.takes_products)

    def core_axes(self, operand: int) -> int:
        """Return how many axes the operand has between its batch and its polynomials."""
        return 0

    @abstractmethod
    def result(
        self, layout: Layout, names: Sequence[str], arrays: Sequence[Integers], options: Options
    ) -> Shape:
        """Return the result's shape, or raise ValueError if the operands do not line up."""

    def item_axes(self, layout: Layout, options: Options) -> int:
        """Return how many of the result's last axes are computed together, as one item."""
        return layout.polynomial_axes

    def operand_axes(
        self, layout: Layout, arrays: Sequence[Integers], axis: int, options: Options
    ) -> Sequence[int | None]:
        """Return each operand's axis that runs along an axis of the result, if it has one."""
        return [axis] * len(arrays)

    def summed_axes(
        self, layout: Layout, arrays: Sequence[Integers], options: Options
    ) -> Sequence[int]:
        """Return each operand's axis along which terms are summed, or none if there is no sum."""
        return ()

    def terms(self, layout: Layout, arrays: Sequence[Integers], options: Options) -> int:
        """Return how many terms are summed into each polynomial, or 0 if there is no sum."""
        axes = self.summed_axes(layout, arrays, options)
        return int(arrays[0].shape[axes[0]]) if axes else 0

    def repeats(self, layout: Layout, options: Options) -> int:
        """Return how many times its `Cost` one item takes."""
        return 1


class Broadcast(ShapeRule):
    """Each polynomial of the result comes from one of each operand, and batch axes broadcast."""

    def __init__(self, *, takes_products: bool = False, gives_products: bool = False) -> None:
        self.takes_products = takes_products
        self._gives_products = gives_products

    def result(
        self, layout: Layout, names: Sequence[str], arrays: Sequence[Integers], options: Options
    ) -> Shape:
        first = arrays[0].shape
        if len(arrays) <= 2 and arrays[-1].shape == first and not self._gives_products:
            return first
        batch, length = first[:-1], first[-1]
        for place in range(1, len(arrays)):
            shape = arrays[place].shape
            if shape[-1] != length:
                raise ValueError(
                    f"{names[0]} has {length} coefficients, but {names[place]} has {shape[-1]}."
                )
            batch = broadcast_batches(batch, shape[:-1], names, arrays)
        return (*batch, layout.product_length if self._gives_products else length)


class MatrixTimesVector(ShapeRule):
    """(..., k, l) by (..., l) gives (..., k). The option `transpose` swaps k and l."""

    def core_axes(self, operand: int) -> int:
        return 2 - operand

    def result(
        self, layout: Layout, names: Sequence[str], arrays: Sequence[Integers], options: Options
    ) -> Shape:
        inner, transpose = layout.polynomial_axes, options["transpose"]
        for name, array, axes in zip(names, arrays, ("kl", "l"), strict=True):
            if array.ndim < inner + len(axes):
                needed = ", ".join(map(str, ("...", *axes, *layout.limb_axes, layout.n)))
                raise ValueError(f"{name} has shape {array.shape}, but must be ({needed}).")
        matrix, vector = arrays[0].shape[:-inner], arrays[1].shape[:-inner]
        rows, columns = matrix[:-3:-1] if transpose else matrix[-2:]
        if vector[-1] != columns:
            raise ValueError(
                f"{names[1]} has {vector[-1]} polynomials, but each "
                f"{'column' if transpose else 'row'} of {names[0]} has {columns}."
            )
        batch = broadcast_batches(matrix[:-2], vector[:-1], names, arrays)
        return (*batch, rows, *layout.limb_axes, layout.product_length)

    def operand_axes(
        self, layout: Layout, arrays: Sequence[Integers], axis: int, options: Options
    ) -> Sequence[int | None]:
        rows = -layout.polynomial_axes - 1
        if axis == rows:
            return axis if options["transpose"] else axis - 1, None
        return axis if axis > rows else axis - 1, axis

    def summed_axes(
        self, layout: Layout, arrays: Sequence[Integers], options: Options
    ) -> Sequence[int]:
        columns = -layout.polynomial_axes - 1
        return columns - options["transpose"], columns


class SumOverAxis(ShapeRule):
    """The batch axis that the option `axis` names, as numpy counts them, goes."""

    takes_products = True

    def result(
        self, layout: Layout, names: Sequence[str], arrays: Sequence[Integers], options: Options
    ) -> Shape:
        shape, axis, inner = arrays[0].shape, options["axis"], layout.polynomial_axes
        count = len(shape) - inner
        if not (0 <= axis < count or -len(shape) <= axis < -inner):
            known = f"those are 0 to {count - 1}, or {-len(shape)} to {-inner - 1} from the end"
            raise ValueError(
                f"axis is {shown(axis)}, which is not a batch axis of {names[0]}. With shape "
                f"{shape}, {known if count else 'it is one polynomial'}."
            )
        return shape[:axis] + shape[axis + 1 :]

    def operand_axes(
        self, layout: Layout, arrays: Sequence[Integers], axis: int, options: Options
    ) -> Sequence[int | None]:
        return [axis - (axis <= self.summed_axes(layout, arrays, options)[0])]

    def summed_axes(
        self, layout: Layout, arrays: Sequence[Integers], options: Options
    ) -> Sequence[int]:
        return [options["axis"] % arrays[0].ndim - arrays[0].ndim]


class PolynomialAndExponent(ShapeRule):
    """The second operand has one integer for each polynomial, and so only batch axes."""

    def holds_polynomials(self, operand: int) -> bool:
        return operand == 0

    def operand(self, layout: Layout, operand: int, value: Any, name: str) -> Integers:
        return exponents(value, name, 2 * layout.n) if operand else layout.operand(value, name)

    def result(
        self, layout: Layout, names: Sequence[str], arrays: Sequence[Integers], options: Options
    ) -> Shape:
        shape, inner = arrays[0].shape, layout.polynomial_axes
        return broadcast_batches(shape[:-inner], arrays[1].shape, names, arrays) + shape[-inner:]

    def operand_axes(
        self, layout: Layout, arrays: Sequence[Integers], axis: int, options: Options
    ) -> Sequence[int | None]:
        inner = layout.polynomial_axes
        return axis, axis + inner if axis < -inner else None


class _ByCoefficient(ShapeRule):
    """Each coefficient of an item comes from that coefficient of one polynomial."""

    takes_products = mixes_limbs = True

    @abstractmethod
    def parts(self, layout: Layout, options: Options) -> Shape:
        """Return the axes that an item has before its coefficients."""

    def result(
        self, layout: Layout, names: Sequence[str], arrays: Sequence[Integers], options: Options
    ) -> Shape:
        shape = arrays[0].shape
        return (*shape[: -layout.polynomial_axes], *self.parts(layout, options), shape[-1])

    def item_axes(self, layout: Layout, options: Options) -> int:
        return len(self.parts(layout, options)) + 1

    def operand_axes(
        self, layout: Layout, arrays: Sequence[Integers], axis: int, options: Options
    ) -> Sequence[int | None]:
        return [axis + self.item_axes(layout, options) - layout.polynomial_axes]


class IntoDigits(_ByCoefficient):
    def parts(self, layout: Layout, options: Options) -> Shape:
        return (-(-(layout.moduli[0] - 1).bit_length() // options["bits"]),)

    def repeats(self, layout: Layout, options: Options) -> int:
        return 1 + self.parts(layout, options)[0] // 2


class IntoAnotherRing(_ByCoefficient):
    def parts(self, layout: Layout, options: Options) -> Shape:
        limb_axes: Shape = options["to"]._layout.limb_axes
        return limb_axes

    def result(
        self, layout: Layout, names: Sequence[str], arrays: Sequence[Integers], options: Options
    ) -> Shape:
        length, to = arrays[0].shape[-1], options["to"]._layout
        if length not in (to.n, to.product_length):
            raise ValueError(f"{names[0]} has {length} coefficients, but to needs {to.n}.")
        return super().result(layout, names, arrays, options)

    def repeats(self, layout: Layout, options: Options) -> int:
        """Each limb adds a term to half the digits and to every result, three in a pass."""
        return 1 + (len(layout.moduli) // 2 + len(options["to"]._layout.moduli)) // 3


def operand_rows(operand: Integers, axis: int | None, rows: slice) -> Integers:
    """Return a view of some rows along an axis that a rule named, or all if it broadcasts there."""
    if axis is None or operand.ndim < -axis or operand.shape[axis] == 1:
        return operand
    view: Integers = operand[(slice(None),) * (operand.ndim + axis) + (rows,)]
    return view


def broadcast_batches(
    first: Shape, second: Shape, names: Sequence[str], arrays: Sequence[Integers]
) -> Shape:
    if first == second:
        return first
    padding = len(second) - len(first)
    pairs = list(zip((1,) * padding + first, (1,) * -padding + second, strict=True))
    if any(x != y and 1 not in (x, y) for x, y in pairs):
        shapes = " and ".join(
            f"{name} has shape {array.shape}" for name, array in zip(names, arrays, strict=True)
        )
        raise ValueError(f"{shapes}, but their batch axes must be equal or 1 to broadcast.")
    return tuple(y if x == 1 else x for x, y in pairs)
