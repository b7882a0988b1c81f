"""A call of a ring, checked: its operands, how they line up, and its result's shape and dtype."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ringmill_client import _arrays
from ringmill_client._arrays import Operand
from ringmill_client._fields import RingFields, check_choice, flag, integer
from ringmill_client._splitting import Shape

Options = Mapping[str, bool | int | str | RingFields]
# For an operand's leading axes, the axis of the result's batch that each runs along, if any.
Alignment = Sequence[int | None]


@dataclass(frozen=True, slots=True)
class RingCall:
    operation: str
    ring: RingFields
    operands: Mapping[str, Operand]
    alignments: Sequence[Alignment]
    batch: Shape
    item: Shape  # of one result
    dtype: np.dtype[Any]
    wire_dtype: np.dtype[Any] | None  # the narrowest; None if the route takes no dtype
    options: Options = field(default_factory=dict)

    @property
    def shape(self) -> Shape:
        return self.batch + self.item

    @property
    def is_signed(self) -> bool:
        return self.operation in ("centered", "decompose")


def broadcast(
    operation: str,
    ring: RingFields,
    given: Mapping[str, ArrayLike],
    dtype: DTypeLike | None,
    options: Options | None = None,
    *,
    takes_products: bool = False,
    gives_products: bool = False,
) -> RingCall:
    """Each polynomial of the result comes from one of each operand.

    A product has 2n - 1 coefficients if the ring does not wrap.
    """
    dtypes = _residues(ring, dtype)
    operands = {
        name: _arrays.operand(name, x, ring, products_too=takes_products)
        for name, x in given.items()
    }
    lengths = [x.shape[-1] for x in operands.values()]
    if len(set(lengths)) > 1:
        counts = " and ".join(map(str, lengths))
        raise ValueError(f"{' and '.join(operands)} have {counts} coefficients.")
    alignments, batch = _aligned(operands, [len(ring.polynomial)] * len(operands))
    item = (*ring.polynomial[:-1], ring.product_length if gives_products else lengths[0])
    return RingCall(operation, ring, operands, alignments, batch, item, *dtypes, options or {})


def centered(ring: RingFields, a: ArrayLike) -> RingCall:
    return _of_one("centered", ring, a, None, (np.dtype(np.int64), None), {})


def matvec(
    ring: RingFields,
    matrix: ArrayLike,
    vector: ArrayLike,
    domain: str,
    transpose: bool,
    dtype: DTypeLike | None,
) -> RingCall:
    options: Options = {
        "domain": _checked_domain(domain),
        "transpose": flag("transpose", transpose),
    }
    dtypes, axes = _residues(ring, dtype), len(ring.polynomial)
    operands = {
        "matrix": _arrays.operand("matrix", matrix, ring, extra_axes=2),
        "vector": _arrays.operand("vector", vector, ring, extra_axes=1),
    }
    (of_matrix, of_vector), batch = _aligned(operands, [axes + 2, axes + 1])
    order = -1 if transpose else 1
    height, width = operands["matrix"].shape[-axes - 2 : -axes][::order]
    if width != (count := operands["vector"].shape[-axes - 1]):
        raise ValueError(f"vector has {count} polynomials, but matrix needs {width}.")
    alignments = (*of_matrix, *(len(batch), None)[::order]), of_vector
    item = (*ring.polynomial[:-1], ring.product_length)
    return RingCall("matvec", ring, operands, alignments, (*batch, height), item, *dtypes, options)


def scale(ring: RingFields, a: ArrayLike, c: Any, dtype: DTypeLike | None) -> RingCall:
    options = {"c": integer("c", c) % prod(ring.moduli)}
    return _of_one("scale", ring, a, None, _residues(ring, dtype), options)


def automorphism(
    ring: RingFields, a: ArrayLike, g: Any, domain: str, dtype: DTypeLike | None
) -> RingCall:
    g = integer("g", g)
    short = g if g.bit_length() < 64 else g % (2 * ring.n)  # a refusal quotes it
    options: Options = {"g": short, "domain": _checked_domain(domain)}
    return broadcast("automorphism", ring, {"a": a}, dtype, options)


def sum_over(ring: RingFields, a: ArrayLike, axis: Any, dtype: DTypeLike | None) -> RingCall:
    axis, dtypes = integer("axis", axis), _residues(ring, dtype)
    array = _arrays.operand("a", a, ring, products_too=True)
    shape, count = array.shape, len(array.shape) - len(ring.polynomial)
    place = axis + len(shape) if axis < 0 else axis
    if not 0 <= place < count:
        raise ValueError(f"axis is {axis}, which is not a batch axis of a, with shape {shape}.")
    alignment = (*range(place), None, *range(place, count - 1))
    batch, item = shape[:place] + shape[place + 1 : count], shape[count:]
    return RingCall("sum", ring, {"a": array}, [alignment], batch, item, *dtypes, {"axis": place})


def shift(ring: RingFields, a: ArrayLike, k: ArrayLike, dtype: DTypeLike | None) -> RingCall:
    dtypes = _residues(ring, dtype)
    operands = {"a": _arrays.operand("a", a, ring), "k": _arrays.exponents("k", k, 2 * ring.n)}
    alignments, batch = _aligned(operands, [len(ring.polynomial), 0])
    return RingCall("shift", ring, operands, alignments, batch, ring.polynomial, *dtypes)


def decompose(ring: RingFields, a: ArrayLike, bits: Any, dtype: DTypeLike | None) -> RingCall:
    bits = integer("bits", bits)
    if isinstance(ring.q, tuple):
        raise ValueError("The coefficients of an RNS ring are not cut into bits.")
    if not 1 <= bits <= 64:
        raise ValueError(f"bits is {bits}, but must be from 1 to 64.")
    largest, levels = min(1 << bits, ring.q) // 2, -(-(ring.q - 1).bit_length() // bits)
    wire_dtype = _arrays.narrowest(-largest, largest) or np.dtype("<i8")
    dtypes = _arrays.digit_dtype(largest, dtype), wire_dtype
    return _of_one("decompose", ring, a, (levels,), dtypes, {"bits": bits})


def change_modulus(
    operation: str,
    ring: RingFields,
    a: ArrayLike,
    to: RingFields,
    dtype: DTypeLike | None,
    **options: bool,
) -> RingCall:
    if to.n != ring.n:
        raise ValueError(f"to has n = {to.n}, but ring {ring.label} has n = {ring.n}.")
    dtypes = _residues(to, dtype)
    return _of_one(operation, ring, a, to.polynomial[:-1], dtypes, {"to": to, **options})


def _checked_domain(domain: str) -> str:
    check_choice("domain", domain, ("coefficient", "ntt"))
    return domain


def _of_one(
    operation: str,
    ring: RingFields,
    a: ArrayLike,
    parts: Shape | None,
    dtypes: tuple[np.dtype[Any], np.dtype[Any] | None],
    options: Options,
) -> RingCall:
    """Each polynomial gives an item with these axes before its coefficients, or with its own."""
    operands = {"a": _arrays.operand("a", a, ring, products_too=True)}
    alignments, batch = _aligned(operands, [len(ring.polynomial)])
    item = (*(ring.polynomial[:-1] if parts is None else parts), operands["a"].shape[-1])
    return RingCall(operation, ring, operands, alignments, batch, item, *dtypes, options)


def _residues(
    ring: RingFields, dtype: DTypeLike | None
) -> tuple[np.dtype[Any], np.dtype[Any] | None]:
    return _arrays.result_dtype(ring, dtype), _arrays.narrowest(0, max(ring.moduli) - 1)


def _aligned(
    operands: Mapping[str, Operand], item_axes: Sequence[int]
) -> tuple[list[Alignment], Shape]:
    """Broadcast the axes that each operand has before its last so many."""
    batches = [
        x.shape[: len(x.shape) - axes] for x, axes in zip(operands.values(), item_axes, strict=True)
    ]
    try:
        shape = np.broadcast_shapes(*batches)
    except ValueError:
        both = " and ".join(
            f"{name} {batch}" for name, batch in zip(operands, batches, strict=True)
        )
        raise ValueError(f"The batches of {both} do not broadcast together.") from None
    return [
        [
            axis if length == shape[axis] else None
            for axis, length in enumerate(batch, len(shape) - len(batch))
        ]
        for batch in batches
    ], shape
