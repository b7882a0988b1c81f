"""What a ring's arrays look like, and the checks that an operand and a dtype suit them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest
from typing import Any, Protocol

import numpy as np

from ringmill.rings import _descriptions
from ringmill.rings._descriptions import PlanKey
from ringmill.rings._fields import shown, why_no_transform
from ringmill.rings._integers import MAX_AXES, Integers, exact_integers, to_words
from ringmill.rings._named import NAMED_RINGS
from ringmill.rings._plans import tables_are_built

Shape = tuple[int, ...]

_NAMES = {fields: name for name, fields in NAMED_RINGS.items()}


@dataclass(frozen=True, slots=True, eq=False)
class Layout:
    """All that an operation needs to know of its ring."""

    label: str  # the ring, as messages name it
    q: int | tuple[int, ...]
    moduli: tuple[int, ...]
    roots: tuple[int, ...]  # one for each modulus, or none if there is no transform
    limb_axes: Shape  # (limbs,) for RNS, else empty
    n: int
    wrap: str
    order: str
    product_length: int
    dtype: np.dtype[Any]  # of a result, by default
    plan_keys: tuple[PlanKey, ...]  # one for each modulus

    @property
    def has_transform(self) -> bool:
        return bool(self.roots)

    @property
    def polynomial_axes(self) -> int:
        """How many of an array's last axes make up one polynomial."""
        return 1 + len(self.limb_axes)

    @property
    def has_tables(self) -> bool:
        """Whether the next product or transform will find its tables built."""
        return tables_are_built(self.plan_keys)

    def operand(self, value: Any, name: str, products_too: bool = False) -> Integers:
        """Return `value` as an integer array of polynomials."""
        is_array = type(value) is np.ndarray and 0 < value.ndim <= MAX_AXES
        if is_array and value.shape[-1] == self.n and value.dtype.kind in "iu":
            array: Integers = value
            if not self.limb_axes:
                return array
        lengths = (self.n, self.product_length) if products_too else (self.n,)
        found = exact_integers(value, name, lengths, f"ring {self.label} needs")
        array = to_words(*found, name) if isinstance(found, tuple) else found
        if self.limb_axes and array.shape[-2:-1] != self.limb_axes:
            raise ValueError(
                f"{name} has shape {array.shape}, but an RNS ring of {len(self.moduli)} primes "
                f"needs (..., {len(self.moduli)}, {self.n}). The limb axis does not broadcast."
            )
        # No machine type holds both -1 and 2^63, but one holds residues.
        return self._residues_of(array) if array.dtype.kind == "O" else array

    def _residues_of(self, integers: Integers) -> Integers:
        """Reduce a few rows at a time, since each residue is at first a new Python object."""
        moduli = np.array(self.moduli, object).reshape(-1, 1)
        rows = integers.reshape(-1, len(moduli), integers.shape[-1])
        residues = np.empty(rows.shape, np.uint64)
        step = max(1, (1 << 16) // rows[0].size)
        for start in range(0, len(rows), step):
            residues[start : start + step] = (rows[start : start + step] % moduli).astype(np.uint64)
        return residues.reshape(integers.shape)

    def result_dtype(self, dtype: Any) -> np.dtype[Any]:
        if dtype is None:
            return self.dtype
        wanted = integer_type(dtype)
        largest = max(self.moduli) - 1
        if largest >> (8 * wanted.itemsize - (wanted.kind == "i")):
            raise ValueError(
                f"dtype {wanted} cannot hold q - 1 = {largest}. The narrowest that can is "
                f"{np.min_scalar_type(largest)}."
            )
        return wanted

    def require_transform(self, operation: str) -> None:
        if not self.has_transform:
            reason = why_no_transform(self.n, self.moduli[0], self.wrap)
            raise ValueError(
                f"{operation} needs a transform, but ring {self.label} has none: {reason}. "
                "multiply works in every ring."
            )


class HasLayout(Protocol):
    """A `Ring`, to the modules that it is built from."""

    @property
    def _layout(self) -> Layout: ...


def is_ring(value: object) -> bool:
    return isinstance(getattr(value, "_layout", None), Layout)


def numpy_type(dtype: Any) -> np.dtype[Any]:
    try:
        found: np.dtype[Any] = np.dtype(dtype)
    except (TypeError, ValueError, SyntaxError):
        raise TypeError(f"dtype is {shown(dtype)}, which is not a numpy type.") from None
    return found


def integer_type(dtype: Any) -> np.dtype[Any]:
    found = numpy_type(dtype)
    if found.kind not in "iu" or not found.isnative:
        raise TypeError(
            f"dtype is {shown(str(found))}, but must be an integer type in the machine's "
            "byte order."
        )
    return found


@lru_cache(maxsize=256)
def layout_for(
    n: int, q: int | tuple[int, ...], wrap: str, root: int | tuple[int, ...] | None, order: str
) -> Layout:
    """Return the layout of a ring whose fields have been checked."""
    moduli = q if isinstance(q, tuple) else (q,)
    roots = root if isinstance(root, tuple) else () if root is None else (root,)
    return Layout(
        label=f"({n}, {len(q)} primes)" if isinstance(q, tuple) else _NAMES.get((n, q), f"{n, q}"),
        q=q,
        moduli=moduli,
        roots=roots,
        limb_axes=(len(q),) if isinstance(q, tuple) else (),
        n=n,
        wrap=wrap,
        order=order,
        product_length=2 * n - 1 if wrap == "none" else n,
        dtype=np.dtype(np.uint64 if max(moduli) > 1 << 63 else np.int64),
        plan_keys=tuple(
            (_descriptions.transform, n, modulus, wrap, its_root, order)
            for modulus, its_root in zip_longest(moduli, roots)
        ),
    )
