"""Polynomials modulo q and x^n + 1 or x^n - 1."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ringmill._ntt_native import repeat_or_compute
from ringmill._workers import thread_count
from ringmill.rings import _calls, _kernels, _outputs, _packing, _prepared, _rns
from ringmill.rings._fields import ORDERS, WRAPS, choice, degree, one_or_many, resolve_roots, shown
from ringmill.rings._integers import Integers
from ringmill.rings._layout import Layout, layout_for
from ringmill.rings._methods import NO_OPTIONS, RingMethods
from ringmill.rings._named import NAMED_RINGS
from ringmill.rings._prepared import Prepared
from ringmill.rings._shapes import Options


@dataclass(frozen=True, init=False)
class Ring(RingMethods):
    """The polynomials with `n` coefficients modulo `q`. Coefficients run from x^0 upward.

    `n` is from 1 to 2^24. `q` is from 2 to 2^64, or a list of NTT primes for a residue number
    system (RNS). `wrap` is "negacyclic" (x^n + 1), "cyclic" (x^n - 1) or "none". `root` and `order`
    shape the transform. The root is the smallest primitive one unless it is given, and None if the
    ring has no transform. All five are attributes.

    Operands are integer arrays or nested lists of shape (..., n), with any values from -2^63 to
    2^64 - 1. In an RNS ring, read (..., limbs, n) wherever a method says (..., n). Results lie in
    [0, q). They are int64, or uint64 if q > 2^63, unless `dtype` names another type that holds q -
    1. `workers` is the number of threads, where -1 means one for each core. `out` is an array that
    takes the result, and may be one of the operands.

    The constructor and every method raise TypeError for a wrong type, such as a float, and
    ValueError for a wrong value or shape.

    >>> from ringmill import Ring
    >>> ring = Ring(4, 17)
    >>> ring.multiply([1, 2, 3, 4], [5, 6, 7, 8])
    array([12, 15,  2,  9])
    >>> ring.add([1, 2, 3, 4], [5, 6, 7])
    Traceback (most recent call last):
    ValueError: b has 3 coefficients, but ring (4, 17) needs 4.
    """

    n: int
    q: int | tuple[int, ...]
    wrap: str
    root: int | tuple[int, ...] | None
    order: str
    if TYPE_CHECKING:
        _layout: Layout

    def __init__(
        self,
        n: int,
        q: int | Sequence[int],
        wrap: str = "negacyclic",
        root: int | Sequence[int] | None = None,
        order: str = "bit-reversed",
    ) -> None:
        n, q = degree(n), one_or_many(q, "q")
        wrap, order = choice(wrap, "wrap", WRAPS), choice(order, "order", ORDERS)
        root = resolve_roots(n, q, wrap, None if root is None else one_or_many(root, "root"))
        _set_fields(self, n, q, wrap, root, order)

    @classmethod
    def named(
        cls,
        name: str,
        *,
        wrap: str = "negacyclic",
        root: int | None = None,
        order: str = "bit-reversed",
    ) -> Ring:
        """Return the ring that has a name such as "ml-dsa", in any letter case.

        An unknown name raises ValueError, whose message lists the known ones.

        >>> from ringmill import Ring
        >>> Ring.named("ml-kem")
        Ring(n=256, q=3329, wrap='negacyclic', root=17, order='bit-reversed')
        """
        if not isinstance(name, str):
            raise TypeError(f"A ring's name must be a string, not {shown(name)}.")
        if name.lower() not in NAMED_RINGS:
            raise ValueError(
                f"No ring is named {shown(name)}. The names are {', '.join(NAMED_RINGS)}."
            )
        return cls(*NAMED_RINGS[name.lower()], wrap, root, order)

    def __reduce__(self) -> tuple[type[Ring], tuple[object, ...]]:
        return type(self), (self.n, self.q, self.wrap, self.root, self.order)

    @property
    def moduli(self) -> tuple[int, ...]:
        """The primes of an RNS ring, or else q alone."""
        return self._layout.moduli

    @property
    def modulus(self) -> int:
        """The product of the moduli."""
        return prod(self._layout.moduli)

    def prepare(self, a: ArrayLike, *, workers: int | None = 1) -> Prepared:
        """Return a transformed copy of `a`, which saves a transform in each product.

        `a` has shape (..., n). The copy goes in place of either operand of this ring's `multiply`
        or `matvec`. Any other method raises TypeError for it.

        >>> from ringmill import Ring
        >>> ring = Ring(4, 17)
        >>> ring.multiply(ring.prepare([1, 2, 3, 4]), [0, 1, 0, 0])
        array([13,  1,  2,  3])
        """
        return _prepared.prepare(self, a, thread_count(workers))

    def to_bytes(
        self,
        a: ArrayLike,
        bits: int | None = None,
        *,
        workers: int | None = 1,
        out: NDArray[np.uint8] | None = None,
    ) -> NDArray[np.uint8]:
        """Pack each residue into `bits` bits, lowest bit first, as FIPS 203's ByteEncode does.

        A (..., n) operand gives a uint8 array (..., ceil(n bits / 8)). `bits` defaults to the width
        of q - 1. Raises ValueError if a residue does not fit, and in an RNS ring.

        >>> from ringmill import Ring
        >>> Ring(4, 17).to_bytes([1, 2, 3, 4], bits=4).tobytes().hex()
        '2143'
        """
        return _packing.to_bytes(self._layout, a, bits, out, thread_count(workers))

    def from_bytes(
        self,
        data: ArrayLike | bytes | Sequence[bytes],
        bits: int | None = None,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
        *,
        out: Integers | None = None,
    ) -> Integers:
        """Undo `to_bytes`, giving (..., n) residues.

        `data` is bytes, a list of them, or a uint8 array. A field of q or more is reduced, as in
        FIPS 203's ByteDecode. Raises ValueError for a wrong length, for a set bit after the last
        field, and in an RNS ring.

        >>> from ringmill import Ring
        >>> Ring(4, 17).from_bytes(bytes.fromhex("2143"), bits=4)
        array([1, 2, 3, 4])
        """
        return _packing.from_bytes(self._layout, data, bits, dtype, out, thread_count(workers))

    def to_rns(
        self,
        integers: Any,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
        *,
        out: Integers | None = None,
    ) -> Integers:
        """Return the (..., limbs, n) residues of (..., n) integers of any size.

        Raises ValueError unless this is an RNS ring.

        >>> from ringmill import Ring
        >>> Ring(2, [5, 13]).to_rns([-1, 2**70]).tolist()
        [[4, 4], [12, 10]]
        """
        self._require_rns("to_rns")
        return _rns.split(self._layout, integers, dtype, out, thread_count(workers))

    def from_rns(
        self,
        a: ArrayLike,
        centered: bool = False,
        *,
        workers: int | None = 1,
        out: NDArray[np.object_] | None = None,
    ) -> NDArray[np.object_]:
        """Return the (..., n) Python integers that have these (..., limbs, n) residues.

        With Q the product of the primes, they lie in [0, Q), or in (-Q/2, Q/2] if `centered` is
        true. Raises ValueError unless this is an RNS ring.

        >>> from ringmill import Ring
        >>> Ring(2, [5, 13]).from_rns([[4, 0], [12, 7]], centered=True)
        array([-1, 20], dtype=object)
        """
        self._require_rns("from_rns")
        return _rns.join(self._layout, a, bool(centered), out, thread_count(workers))

    def _require_rns(self, operation: str) -> None:
        if not self._layout.limb_axes:
            raise ValueError(f"{operation} needs an RNS ring. Give q as a list of primes.")

    _apply = repeat_or_compute

    def _compute(
        self,
        name: str,
        operands: tuple[Any, ...],
        out: Integers | None,
        dtype: DTypeLike | None,
        workers: int | None,
        options: Options = NO_OPTIONS,
    ) -> Integers:
        return _calls.compute(self._layout, name, operands, out, dtype, workers, options)


# A pickle names its class by this, so it must be a name that never moves.
Ring.__module__ = "ringmill"


def _set_fields(ring: Ring, *fields: Any) -> None:
    # Once vars(ring) has been asked for, Python 3.11 takes longer to find each of its methods.
    names = ("n", "q", "wrap", "root", "order", "_layout")
    for name, value in zip(names, (*fields, layout_for(*fields)), strict=True):
        object.__setattr__(ring, name, value)


def layout_of(ring: Ring) -> Layout:
    return ring._layout


def residues(ring: Ring, array: Integers, dtype: DTypeLike | None = None) -> Integers:
    """Return a checked operand's residues in [0, q), as a new C-contiguous array."""
    layout = ring._layout
    step = _kernels.reduce(layout, array)
    return _outputs.computed(step, layout, array.shape, layout.result_dtype(dtype))


def limb_ring(ring: Ring, limbs: slice) -> Ring:
    """Return the RNS ring of some of this one's primes, without checking them again."""
    q, root = ring.moduli[limbs], ring.root[limbs] if isinstance(ring.root, tuple) else None
    part = object.__new__(Ring)
    _set_fields(part, ring.n, q, ring.wrap, root, ring.order)
    return part


def unchecked_ring(n: int, q: int | tuple[int, ...]) -> Ring:
    """Return a ring of any n, for operations that take each coefficient alone."""
    ring = object.__new__(Ring)
    _set_fields(ring, n, q, "cyclic", None, ORDERS[0])
    return ring


def sum_of_parts(ring: Ring, a: Integers, b: Integers) -> Integers:
    """Return the sum of two results that each hold some of the terms, in their own dtype."""
    return _outputs.computed(_kernels.add(ring._layout, a, b), ring._layout, a.shape, a.dtype)
