"""The operations of `ringmill.Ring`, computed by a service.

The client installs alone and cannot import the table of operations, so a test holds these methods
against it. The service chooses its own threads, whatever `workers` says.
"""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import Any, cast

from numpy.typing import ArrayLike, DTypeLike

from ringmill_client import _programs, _ring_calls, _ring_requests
from ringmill_client._arrays import Array
from ringmill_client._calls import Call, Remote
from ringmill_client._connections import Connections, Http
from ringmill_client._fields import Integer, RingFields, check_workers, flag
from ringmill_client._recording import recording_for
from ringmill_client._ring_calls import RingCall, broadcast, change_modulus
from ringmill_client._session import Computation, Session, Steps
from ringmill_client._stand_ins import Kept


class RingBase(Remote[Http]):
    def __init__(
        self, session: Session, connections: Connections[Http], fields: RingFields
    ) -> None:
        super().__init__(session, connections)
        self._fields = fields

    @property
    def n(self) -> int:
        """The number of coefficients."""
        return self._fields.n

    @property
    def q(self) -> int | tuple[int, ...]:
        """The modulus, or the tuple of primes of an RNS ring."""
        return self._fields.q

    @property
    def wrap(self) -> str:
        """How products are reduced: "negacyclic", "cyclic" or "none"."""
        return self._fields.wrap

    @property
    def order(self) -> str:
        """The order of transformed values: "bit-reversed" or "natural"."""
        return self._fields.order

    @property
    def moduli(self) -> tuple[int, ...]:
        """The primes of an RNS ring, or else q alone."""
        return self._fields.moduli

    @property
    def modulus(self) -> int:
        """The product of the moduli."""
        return prod(self._fields.moduli)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} n={self.n} q={self.q} at {self._session.url}>"

    @Call
    def multiply(
        self, a: ArrayLike, b: ArrayLike, dtype: DTypeLike | None = None, workers: int | None = 1
    ) -> Steps[Array]:
        """Return the product of two polynomials, or of two batches.

        The shapes and errors are those of :meth:`ringmill.Ring.multiply`.

        >>> from ringmill_client import Client
        >>> with Client() as mill:
        ...     mill.ring(n=4, q=17).multiply([1, 2, 3, 4], [0, 1, 0, 0])
        array([13,  1,  2,  3])
        """
        return self._compute(
            workers,
            lambda ring: broadcast("multiply", ring, {"a": a, "b": b}, dtype, gives_products=True),
        )

    @Call
    def pointwise(
        self, a: ArrayLike, b: ArrayLike, dtype: DTypeLike | None = None, workers: int | None = 1
    ) -> Steps[Array]:
        """Return the transform of a product, given the transforms of its factors.

        The shapes and errors are those of :meth:`ringmill.Ring.pointwise`.

        >>> from ringmill_client import Client
        >>> with Client() as mill:
        ...     mill.ring(n=4, q=17).pointwise([1, 2, 3, 4], [5, 5, 5, 5])
        array([ 5, 10, 15,  3])
        """
        return self._compute(
            workers, lambda ring: broadcast("pointwise", ring, {"a": a, "b": b}, dtype)
        )

    @Call
    def ntt(
        self, a: ArrayLike, dtype: DTypeLike | None = None, workers: int | None = 1
    ) -> Steps[Array]:
        """Return the number theoretic transform.

        The shapes and errors are those of :meth:`ringmill.Ring.ntt`.

        >>> from ringmill_client import Client
        >>> with Client() as mill:
        ...     mill.ring(n=4, q=17).ntt([0, 1, 0, 0])
        array([ 2, 15,  8,  9])
        """
        return self._compute(workers, lambda ring: broadcast("ntt", ring, {"a": a}, dtype))

    @Call
    def intt(
        self, a: ArrayLike, dtype: DTypeLike | None = None, workers: int | None = 1
    ) -> Steps[Array]:
        """Return the polynomial whose `ntt` is `a`.

        The shapes and errors are those of :meth:`ringmill.Ring.intt`.

        >>> from ringmill_client import Client
        >>> with Client() as mill:
        ...     mill.ring(n=4, q=17).intt([2, 15, 8, 9])
        array([0, 1, 0, 0])
        """
        return self._compute(workers, lambda ring: broadcast("intt", ring, {"a": a}, dtype))

    @Call
    def matvec(
        self,
        matrix: ArrayLike,
        vector: ArrayLike,
        domain: str = "coefficient",
        transpose: bool = False,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
    ) -> Steps[Array]:
        """Return the product of a matrix and a vector of polynomials.

        The shapes and errors are those of :meth:`ringmill.Ring.matvec`.

        >>> from ringmill_client import Client
        >>> with Client() as mill:
        ...     one, x = [1, 0, 0, 0], [0, 1, 0, 0]
        ...     mill.ring(n=4, q=17).matvec([[one, x]], [x, x])
        array([[0, 1, 1, 0]])
        """
        return self._compute(
            workers, lambda ring: _ring_calls.matvec(ring, matrix, vector, domain, transpose, dtype)
        )

    @Call
    def add(
        self, a: ArrayLike, b: ArrayLike, dtype: DTypeLike | None = None, workers: int | None = 1
    ) -> Steps[Array]:
        """Return a + b, in either domain.

        The shapes and errors are those of :meth:`ringmill.Ring.add`.

        >>> from ringmill_client import Client
        >>> with Client() as mill:
        ...     mill.ring(n=4, q=17).add([1, 2, 3, 4], [16, 16, 16, 16])
        array([0, 1, 2, 3])
        """
        return self._compute(
            workers,
            lambda ring: broadcast("add", ring, {"a": a, "b": b}, dtype, takes_products=True),
        )

    @Call
    def subtract(
        self, a: ArrayLike, b: ArrayLike, dtype: DTypeLike | None = None, workers: int | None = 1
    ) -> Steps[Array]:
        """Return a - b, in either domain.

        The shapes and errors are those of :meth:`ringmill.Ring.subtract`.

        >>> from ringmill_client import Client
        >>> with Client() as mill:
        ...     mill.ring(n=4, q=17).subtract([1, 2, 3, 4], [2, 2, 2, 2])
        array([16,  0,  1,  2])
        """
        return self._compute(
            workers,
            lambda ring: broadcast("subtract", ring, {"a": a, "b": b}, dtype, takes_products=True),
        )

    @Call
    def negate(
        self, a: ArrayLike, dtype: DTypeLike | None = None, workers: int | None = 1
    ) -> Steps[Array]:
        """Return -a, in either domain.

        The shapes and errors are those of :meth:`ringmill.Ring.negate`.

        >>> from ringmill_client import Client
        >>> with Client() as mill:
        ...     mill.ring(n=4, q=17).negate([0, 1, 2, 3])
        array([ 0, 16, 15, 14])
        """
        return self._compute(
            workers, lambda ring: broadcast("negate", ring, {"a": a}, dtype, takes_products=True)
        )

    @Call
    def centered(self, a: ArrayLike, *, workers: int | None = 1) -> Steps[Array]:
        """Return the residues in (-q/2, q/2], as int64.

        The shapes and errors are those of :meth:`ringmill.Ring.centered`.

        >>> from ringmill_client import Client
        >>> with Client() as mill:
        ...     mill.ring(n=4, q=17).centered([0, 8, 9, 16])
        array([ 0,  8, -8, -1])
        """
        return self._compute(workers, lambda ring: _ring_calls.centered(ring, a))

    @Call
    def scale(
        self, a: ArrayLike, c: Integer, dtype: DTypeLike | None = None, workers: int | None = 1
    ) -> Steps[Array]:
        """Return c times a, in either domain.

        The shapes and errors are those of :meth:`ringmill.Ring.scale`.

        >>> from ringmill_client import Client
        >>> with Client() as mill:
        ...     mill.ring(n=4, q=17).scale([1, 2, 3, 4], -2)
        array([15, 13, 11,  9])
        """
        return self._compute(workers, lambda ring: _ring_calls.scale(ring, a, c, dtype))

    @Call
    def sum(
        self,
        a: ArrayLike,
        axis: Integer = 0,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
    ) -> Steps[Array]:
        """Return the sum along one batch axis, in either domain.

        The shapes and errors are those of :meth:`ringmill.Ring.sum`.

        >>> from ringmill_client import Client
        >>> with Client() as mill:
        ...     mill.ring(n=4, q=17).sum([[1, 2, 3, 4], [15, 15, 15, 15]])
        array([16,  0,  1,  2])
        """
        return self._compute(workers, lambda ring: _ring_calls.sum_over(ring, a, axis, dtype))

    @Call
    def shift(
        self, a: ArrayLike, k: ArrayLike, dtype: DTypeLike | None = None, workers: int | None = 1
    ) -> Steps[Array]:
        """Return x^k times a.

        The shapes and errors are those of :meth:`ringmill.Ring.shift`.

        >>> from ringmill_client import Client
        >>> with Client() as mill:
        ...     mill.ring(n=4, q=17).shift([1, 2, 3, 4], 1)
        array([13,  1,  2,  3])
        """
        return self._compute(workers, lambda ring: _ring_calls.shift(ring, a, k, dtype))

    @Call
    def automorphism(
        self,
        a: ArrayLike,
        g: Integer,
        domain: str = "coefficient",
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
    ) -> Steps[Array]:
        """Return a(x^g).

        The shapes and errors are those of :meth:`ringmill.Ring.automorphism`.

        >>> from ringmill_client import Client
        >>> with Client() as mill:
        ...     mill.ring(n=4, q=17).automorphism([1, 2, 3, 4], 3)
        array([ 1,  4, 14,  2])
        """
        return self._compute(
            workers, lambda ring: _ring_calls.automorphism(ring, a, g, domain, dtype)
        )

    @Call
    def inverse(
        self, a: ArrayLike, dtype: DTypeLike | None = None, workers: int | None = 1
    ) -> Steps[Array]:
        """Return the polynomial whose product with `a` is 1.

        The shapes and errors are those of :meth:`ringmill.Ring.inverse`.

        >>> from ringmill_client import Client
        >>> with Client() as mill:
        ...     mill.ring(n=4, q=17).inverse([0, 1, 0, 0])
        array([ 0,  0,  0, 16])
        """
        return self._compute(workers, lambda ring: broadcast("inverse", ring, {"a": a}, dtype))

    @Call
    def decompose(
        self, a: ArrayLike, bits: Integer, dtype: DTypeLike | None = None, workers: int | None = 1
    ) -> Steps[Array]:
        """Cut each coefficient into signed digits, lowest first.

        The shapes and errors are those of :meth:`ringmill.Ring.decompose`.

        >>> from ringmill_client import Client
        >>> with Client() as mill:
        ...     mill.ring(n=4, q=17).decompose([1, 3, 6, 16], 3)
        array([[ 1,  3, -2, -1],
               [ 0,  0,  1,  0]])
        """
        return self._compute(workers, lambda ring: _ring_calls.decompose(ring, a, bits, dtype))

    @Call
    def convert(
        self,
        a: ArrayLike,
        to: RingBase[Any],
        centered: bool = True,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
    ) -> Steps[Array]:
        """Return the same integers, reduced into the ring `to`.

        The shapes and errors are those of :meth:`ringmill.Ring.convert`.

        >>> from ringmill_client import Client
        >>> with Client() as mill:
        ...     mill.ring(n=4, q=17).convert([0, 8, 9, 16], mill.ring(n=4, q=100))
        array([ 0,  8, 92, 99])
        """
        return self._compute(
            workers,
            lambda ring: change_modulus(
                "convert", ring, a, _fields_of(to), dtype, centered=flag("centered", centered)
            ),
        )

    @Call
    def switch(
        self,
        a: ArrayLike,
        to: RingBase[Any],
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
    ) -> Steps[Array]:
        """Return round(a Q' / Q) in the ring `to`, where Q and Q' are the two moduli.

        The shapes and errors are those of :meth:`ringmill.Ring.switch`.

        >>> from ringmill_client import Client
        >>> with Client() as mill:
        ...     mill.ring(n=4, q=17).switch([0, 8, 9, 16], mill.ring(n=4, q=100))
        array([ 0, 47, 53, 94])
        """
        return self._compute(
            workers, lambda ring: change_modulus("switch", ring, a, _fields_of(to), dtype)
        )

    def _compute(
        self, workers: int | None, check: Callable[[RingFields], RingCall]
    ) -> Steps[Array]:
        if recording := recording_for(self._session):
            check_workers(workers)
            return cast("Array", recording.call(check(self._fields)))
        with Computation(self._session) as computation:
            check_workers(workers)
            call = check(self._fields)
            if any(isinstance(operand, Kept) for operand in call.operands.values()):
                return (yield from _programs.compute_with_kept(computation, call))
            return (yield from _ring_requests.compute(computation, call))


def _fields_of(to: object) -> RingFields:
    if not isinstance(to, RingBase):
        raise TypeError(f"to must be a ring from a client's ring(), not {type(to).__name__}.")
    return to._fields
