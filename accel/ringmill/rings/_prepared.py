"""Polynomials that have been transformed once for many products."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn

import numpy as np

from ringmill import simd
from ringmill._ntt_native import set_prepared_type
from ringmill.rings import _kernels, _outputs, _runs
from ringmill.rings._costs import spectrum_slots
from ringmill.rings._integers import Integers
from ringmill.rings._kernels import Step
from ringmill.rings._layout import HasLayout, Layout, Shape
from ringmill.rings._operation import Operation
from ringmill.rings._shapes import Options


class _Origin(NamedTuple):
    """What the form of a spectrum depends on."""

    layout: Layout
    kernel_set: str


# Recorded calls tell origins apart by identity.
_origin = lru_cache(maxsize=256)(_Origin)


class Prepared:
    """A transformed operand, which only `Ring.prepare` makes.

    It cannot be changed. It can be pickled, and its batch axes can be indexed. Giving it to another
    ring raises ValueError, and converting it to an array raises TypeError.

    >>> from ringmill import Ring
    >>> rows = Ring(4, 17).prepare([[1, 2, 3, 4], [5, 6, 7, 8]])
    >>> rows.shape, rows[1].shape
    ((2, 4), (4,))
    """

    # The residues serve for pickles, and for a process whose kernel set has since been changed.
    __slots__ = ("_origin", "_residues", "_ring", "_spectra")

    def __init__(
        self, ring: HasLayout, origin: _Origin, residues: Integers, spectra: Integers
    ) -> None:
        self._ring = ring
        self._origin = origin
        self._residues = residues
        self._spectra = spectra

    @property
    def shape(self) -> Shape:
        """The shape of the array that was prepared."""
        return self._residues.shape

    def __len__(self) -> int:
        if not self._batch:
            raise TypeError("A single prepared polynomial has no length.")
        return self._batch[0]

    def __getitem__(self, index: Any) -> Prepared:
        parts = index if isinstance(index, tuple) else (index,)
        if not any(part is Ellipsis for part in parts):
            parts = (*parts, Ellipsis)
        np.broadcast_to(False, self._batch)[parts]  # raises for an index beyond the batch axes
        parts += (slice(None),) * self._origin.layout.polynomial_axes
        return Prepared(self._ring, self._origin, self._residues[parts], self._spectra[parts])

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("A prepared operand goes only to multiply and matvec of its own Ring.")

    def __reduce__(self) -> tuple[object, ...]:
        return self._ring.prepare, (self._residues,)  # type: ignore[attr-defined]

    def __repr__(self) -> str:
        return f"<Prepared shape={self.shape} in ring {self._origin.layout.label}>"

    @property
    def _batch(self) -> Shape:
        return self.shape[: -self._origin.layout.polynomial_axes]


set_prepared_type(Prepared)


def prepare(ring: HasLayout, a: Any, threads: int) -> Prepared:
    layout = ring._layout
    array, narrowest = layout.operand(a, "a"), np.min_scalar_type(max(layout.moduli) - 1)
    reducing = _kernels.reduce(layout, array)
    residues = _outputs.computed(reducing, layout, array.shape, narrowest, threads=threads)
    origin, spectra = _origin(layout, simd.active()), spectrum_slots(layout, array.shape[:-1])
    _runs.run(_kernels.prepare(layout, residues), layout, spectra, threads)
    return Prepared(ring, origin, residues, spectra)


def plain_operands(
    operation: Operation, layout: Layout, operands: Sequence[Any], options: Options
) -> list[Any]:
    """Return the operands of a product, with residues in the place of each that is prepared."""
    if options.get("domain") == "ntt":
        raise ValueError(
            "A prepared operand stands for coefficients, so domain must be 'coefficient'."
        )
    for name, operand in zip(operation.operands, operands, strict=True):
        if isinstance(operand, Prepared) and operand._origin.layout.plan_keys != layout.plan_keys:
            raise ValueError(
                f"{name} was prepared in {operand._ring!r:.200}, which is another ring."
            )
    return [x._residues if isinstance(x, Prepared) else x for x in operands]


def step_of_product(
    operation: Operation,
    layout: Layout,
    operands: Sequence[Any],
    arrays: Sequence[Integers],
    options: Options,
) -> Step:
    """`arrays` are the checked forms of `plain_operands`."""
    ready = [isinstance(x, Prepared) and x._origin.kernel_set == simd.active() for x in operands]
    views = [
        operand._spectra if is_ready else array
        for operand, array, is_ready in zip(operands, arrays, ready, strict=True)
    ]
    return _kernels.of_prepared(operation.kernel(layout, *views, *options.values()), *ready)
