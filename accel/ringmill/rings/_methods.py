"""The method of each operation in the table, for a ring that computes anywhere."""

from __future__ import annotations

from abc import abstractmethod
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, SupportsIndex

from numpy.typing import ArrayLike, DTypeLike

from ringmill.rings._integers import Integers
from ringmill.rings._shapes import Options

if TYPE_CHECKING:
    from typing_extensions import Self

    from ringmill.rings._prepared import Prepared

    Factor = ArrayLike | Prepared

NO_OPTIONS: Options = MappingProxyType({})


class RingMethods:
    def multiply(
        self,
        a: Factor,
        b: Factor,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
        *,
        out: Integers | None = None,
    ) -> Integers:
        """Return the product. It has 2n - 1 coefficients if wrap is "none"."""
        return self._apply("multiply", (a, b), out, dtype, workers)

    def ntt(
        self,
        a: ArrayLike,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
        *,
        out: Integers | None = None,
    ) -> Integers:
        """Return the values of `a` at root^(2i + 1), or at root^i if cyclic, in the ring's order.

        For (256, 3329) they are the 128 pairs of FIPS 203.
        """
        return self._apply("ntt", (a,), out, dtype, workers)

    def intt(
        self,
        a: ArrayLike,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
        *,
        out: Integers | None = None,
    ) -> Integers:
        """Return the polynomial whose `ntt` is `a`."""
        return self._apply("intt", (a,), out, dtype, workers)

    def pointwise(
        self,
        a: ArrayLike,
        b: ArrayLike,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
        *,
        out: Integers | None = None,
    ) -> Integers:
        """Return the transform of a product, given the transforms of its factors."""
        return self._apply("pointwise", (a, b), out, dtype, workers)

    def matvec(
        self,
        matrix: Factor,
        vector: Factor,
        domain: str = "coefficient",
        transpose: bool = False,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
        *,
        out: Integers | None = None,
    ) -> Integers:
        """Return the (..., k, n) product of a (..., k, l, n) matrix and an (..., l, n) vector.

        With domain "ntt", all three are transformed. `transpose` swaps k and l.
        """
        options = {"domain": domain, "transpose": transpose}
        return self._apply("matvec", (matrix, vector), out, dtype, workers, options)

    def add(
        self,
        a: ArrayLike,
        b: ArrayLike,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
        *,
        out: Integers | None = None,
    ) -> Integers:
        """Return a + b, in either domain."""
        return self._apply("add", (a, b), out, dtype, workers)

    def subtract(
        self,
        a: ArrayLike,
        b: ArrayLike,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
        *,
        out: Integers | None = None,
    ) -> Integers:
        """Return a - b, in either domain."""
        return self._apply("subtract", (a, b), out, dtype, workers)

    def negate(
        self,
        a: ArrayLike,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
        *,
        out: Integers | None = None,
    ) -> Integers:
        """Return -a, in either domain. numpy's `-a` wraps around if `a` is unsigned."""
        return self._apply("negate", (a,), out, dtype, workers)

    def centered(
        self, a: ArrayLike, *, workers: int | None = 1, out: Integers | None = None
    ) -> Integers:
        """Return the residues in (-q/2, q/2], as int64. For q = 2^64 the range is int64's.

        In an RNS ring each limb is centered by its own prime.
        """
        return self._apply("centered", (a,), out, None, workers)

    def scale(
        self,
        a: ArrayLike,
        c: SupportsIndex,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
        *,
        out: Integers | None = None,
    ) -> Integers:
        """Return c times a, in either domain, for one integer c of any size or sign."""
        return self._apply("scale", (a,), out, dtype, workers, {"c": c})

    def sum(
        self,
        a: ArrayLike,
        axis: SupportsIndex = 0,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
        *,
        out: Integers | None = None,
    ) -> Integers:
        """Return the sum along one batch axis, in either domain. Axes are counted as in numpy."""
        return self._apply("sum", (a,), out, dtype, workers, {"axis": axis})

    def shift(
        self,
        a: ArrayLike,
        k: ArrayLike,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
        *,
        out: Integers | None = None,
    ) -> Integers:
        """Return x^k times a. k is any integer, or an array that broadcasts with the batch."""
        return self._apply("shift", (a, k), out, dtype, workers)

    def automorphism(
        self,
        a: ArrayLike,
        g: SupportsIndex,
        domain: str = "coefficient",
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
        *,
        out: Integers | None = None,
    ) -> Integers:
        """Return a(x^g), for g coprime to 2n, or to n if the ring is cyclic.

        With domain "ntt", `a` and the result are transformed.
        """
        options = {"g": g, "domain": domain}
        return self._apply("automorphism", (a,), out, dtype, workers, options)

    def inverse(
        self,
        a: ArrayLike,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
        *,
        out: Integers | None = None,
    ) -> Integers:
        """Return 1 / a. ValueError names the first polynomial that has no inverse."""
        return self._apply("inverse", (a,), out, dtype, workers)

    def decompose(
        self,
        a: ArrayLike,
        bits: SupportsIndex,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
        *,
        out: Integers | None = None,
    ) -> Integers:
        """Return (..., levels, n) signed digits, lowest first, of at most 2^(bits - 1) in size.

        The sum of digit j times 2^(bits j) is a modulo q, and levels is ceil(log2(q) / bits).
        """
        return self._apply("decompose", (a,), out, dtype, workers, {"bits": bits})

    def convert(
        self,
        a: ArrayLike,
        to: Self,
        centered: bool = True,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
        *,
        out: Integers | None = None,
    ) -> Integers:
        """Return the same integers, reduced into the ring `to`, which has the same n.

        With Q this ring's modulus, they are taken from (-Q/2, Q/2], or else from [0, Q).
        """
        options = {"to": to, "centered": centered}
        return self._apply("convert", (a,), out, dtype, workers, options)

    def switch(
        self,
        a: ArrayLike,
        to: Self,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
        *,
        out: Integers | None = None,
    ) -> Integers:
        """Return round(a Q' / Q) in the ring `to`, where Q' is its modulus and Q is this ring's.

        The coefficients of `a` are taken from [0, Q), and halves round up.
        """
        return self._apply("switch", (a,), out, dtype, workers, {"to": to})

    @abstractmethod
    def _apply(
        self,
        name: str,
        operands: tuple[Any, ...],
        out: Integers | None,
        dtype: DTypeLike | None,
        workers: int | None,
        options: Options = NO_OPTIONS,
    ) -> Integers:
        """Check and compute a call of the operation that the table has under this name."""
