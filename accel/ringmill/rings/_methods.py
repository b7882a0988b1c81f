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
        """Return the product of two polynomials, or of two batches.

        The operands have shape (..., n), and their batch axes broadcast. The result is (..., n), or
        (..., 2n - 1) if wrap is "none". Raises ValueError if the shapes do not fit.

        >>> from ringmill import Ring
        >>> Ring(4, 17).multiply([1, 2, 3, 4], [0, 1, 0, 0])
        array([13,  1,  2,  3])
        """
        return self._apply("multiply", (a, b), out, dtype, workers)

    def ntt(
        self,
        a: ArrayLike,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
        *,
        out: Integers | None = None,
    ) -> Integers:
        """Return the number theoretic transform.

        The operand and the result have shape (..., n). The values are those of `a` at root^(2i +
        1), or at root^i in a cyclic ring, in the ring's order. For (256, 3329) they are the 128
        pairs of FIPS 203. Raises ValueError if the ring has no transform.

        >>> from ringmill import Ring
        >>> Ring(4, 17).ntt([0, 1, 0, 0])
        array([ 2, 15,  8,  9])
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
        """Return the polynomial whose `ntt` is `a`.

        The operand and the result have shape (..., n). Raises ValueError if the ring has no
        transform.

        >>> from ringmill import Ring
        >>> Ring(4, 17).intt([2, 15, 8, 9])
        array([0, 1, 0, 0])
        """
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
        """Return the transform of a product, given the transforms of its factors.

        The operands have shape (..., n), and their batch axes broadcast. Raises ValueError if the
        ring has no transform.

        >>> from ringmill import Ring
        >>> Ring(4, 17).pointwise([1, 2, 3, 4], [5, 5, 5, 5])
        array([ 5, 10, 15,  3])
        """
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
        """Return the product of a matrix and a vector of polynomials.

        The matrix has shape (..., k, l, n), the vector (..., l, n) and the result (..., k, n).
        `transpose` swaps the matrix's k and l. With domain "ntt", all three are transformed values.
        Raises ValueError if the two l differ, or if that domain is asked of a ring with no
        transform.

        >>> from ringmill import Ring
        >>> one, x = [1, 0, 0, 0], [0, 1, 0, 0]
        >>> Ring(4, 17).matvec([[one, x]], [x, x])
        array([[0, 1, 1, 0]])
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
        """Return a + b, in either domain.

        The operands have shape (..., n), and their batch axes broadcast. Raises ValueError if the
        shapes do not fit.

        >>> from ringmill import Ring
        >>> Ring(4, 17).add([1, 2, 3, 4], [16, 16, 16, 16])
        array([0, 1, 2, 3])
        """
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
        """Return a - b, in either domain.

        The operands have shape (..., n), and their batch axes broadcast. Raises ValueError if the
        shapes do not fit.

        >>> from ringmill import Ring
        >>> Ring(4, 17).subtract([1, 2, 3, 4], [2, 2, 2, 2])
        array([16,  0,  1,  2])
        """
        return self._apply("subtract", (a, b), out, dtype, workers)

    def negate(
        self,
        a: ArrayLike,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
        *,
        out: Integers | None = None,
    ) -> Integers:
        """Return -a, in either domain.

        The operand and the result have shape (..., n). Use this in place of numpy's `-a`, which
        wraps around if `a` is unsigned.

        >>> from ringmill import Ring
        >>> Ring(4, 17).negate([0, 1, 2, 3])
        array([ 0, 16, 15, 14])
        """
        return self._apply("negate", (a,), out, dtype, workers)

    def centered(
        self, a: ArrayLike, *, workers: int | None = 1, out: Integers | None = None
    ) -> Integers:
        """Return the residues in (-q/2, q/2], as int64.

        The operand and the result have shape (..., n). For q = 2^64 the range is that of int64. In
        an RNS ring each limb is centered by its own prime.

        >>> from ringmill import Ring
        >>> Ring(4, 17).centered([0, 8, 9, 16])
        array([ 0,  8, -8, -1])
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
        """Return c times a, in either domain.

        The operand and the result have shape (..., n). `c` is one integer of any size or sign.
        Anything else raises TypeError.

        >>> from ringmill import Ring
        >>> Ring(4, 17).scale([1, 2, 3, 4], -2)
        array([15, 13, 11,  9])
        """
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
        """Return the sum along one batch axis, in either domain.

        The result has the shape of `a` without that axis. Axes are counted as in numpy, so a
        negative one counts from the end of the whole shape. Raises ValueError if it is not a batch
        axis.

        >>> from ringmill import Ring
        >>> Ring(4, 17).sum([[1, 2, 3, 4], [15, 15, 15, 15]])
        array([16,  0,  1,  2])
        """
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
        """Return x^k times a.

        The operand and the result have shape (..., n). `k` is any integer, or an array of integers
        that broadcasts with the batch axes. Raises ValueError if wrap is "none".

        >>> from ringmill import Ring
        >>> Ring(4, 17).shift([1, 2, 3, 4], 1)
        array([13,  1,  2,  3])
        """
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
        """Return a(x^g).

        The operand and the result have shape (..., n). With domain "ntt", both are transformed
        values. Raises ValueError unless `g` is coprime to 2n, or to n in a cyclic ring, and also if
        wrap is "none".

        >>> from ringmill import Ring
        >>> Ring(4, 17).automorphism([1, 2, 3, 4], 3)
        array([ 1,  4, 14,  2])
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
        """Return the polynomial whose product with `a` is 1.

        The operand and the result have shape (..., n). Raises ValueError if the ring has no
        transform, or if a polynomial has no inverse. The message names the first such polynomial.

        >>> from ringmill import Ring
        >>> Ring(4, 17).inverse([0, 1, 0, 0])
        array([ 0,  0,  0, 16])
        """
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
        """Cut each coefficient into signed digits, lowest first.

        A (..., n) operand gives (..., levels, n) digits, where levels is ceil(log2(q) / bits). They
        are int64 unless `dtype` names another signed type. Each is at most 2^(bits - 1) in size,
        and the sum of digit j times 2^(bits j) is `a` modulo q. Raises ValueError in an RNS ring,
        or unless `bits` is from 1 to 64.

        >>> from ringmill import Ring
        >>> Ring(4, 17).decompose([1, 3, 6, 16], 3)
        array([[ 1,  3, -2, -1],
               [ 0,  0,  1,  0]])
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
        """Return the same integers, reduced into the ring `to`.

        With Q this ring's modulus, they are taken from (-Q/2, Q/2], or from [0, Q) if `centered` is
        false. The result has the batch axes of `a`, and the limbs of `to` if it has any. Raises
        ValueError if `to` has another n.

        >>> from ringmill import Ring
        >>> Ring(4, 17).convert([0, 8, 9, 16], Ring(4, 100))
        array([ 0,  8, 92, 99])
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
        """Return round(a Q' / Q) in the ring `to`, where Q and Q' are the two moduli.

        The coefficients of `a` are taken from [0, Q), and halves round up. The result has the batch
        axes of `a`, and the limbs of `to` if it has any. Raises ValueError if `to` has another n.

        >>> from ringmill import Ring
        >>> Ring(4, 17).switch([0, 8, 9, 16], Ring(4, 100))
        array([ 0, 47, 53, 94])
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
