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
        return self._fields.n

    @property
    def q(self) -> int | tuple[int, ...]:
        return self._fields.q

    @property
    def wrap(self) -> str:
        return self._fields.wrap

    @property
    def order(self) -> str:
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
        """Return the products, in [0, q)."""
        return self._compute(
            workers,
            lambda ring: broadcast("multiply", ring, {"a": a, "b": b}, dtype, gives_products=True),
        )

    @Call
    def pointwise(
        self, a: ArrayLike, b: ArrayLike, dtype: DTypeLike | None = None, workers: int | None = 1
    ) -> Steps[Array]:
        """Return the products of transformed polynomials, still transformed."""
        return self._compute(
            workers, lambda ring: broadcast("pointwise", ring, {"a": a, "b": b}, dtype)
        )

    @Call
    def ntt(
        self, a: ArrayLike, dtype: DTypeLike | None = None, workers: int | None = 1
    ) -> Steps[Array]:
        """Return the transforms, in the ring's order."""
        return self._compute(workers, lambda ring: broadcast("ntt", ring, {"a": a}, dtype))

    @Call
    def intt(
        self, a: ArrayLike, dtype: DTypeLike | None = None, workers: int | None = 1
    ) -> Steps[Array]:
        """Undo `ntt`."""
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
        """Multiply a matrix (..., k, l, n) by a vector (..., l, n), giving (..., k, n)."""
        return self._compute(
            workers, lambda ring: _ring_calls.matvec(ring, matrix, vector, domain, transpose, dtype)
        )

    @Call
    def add(
        self, a: ArrayLike, b: ArrayLike, dtype: DTypeLike | None = None, workers: int | None = 1
    ) -> Steps[Array]:
        """Return a + b, in either domain."""
        return self._compute(
            workers,
            lambda ring: broadcast("add", ring, {"a": a, "b": b}, dtype, takes_products=True),
        )

    @Call
    def subtract(
        self, a: ArrayLike, b: ArrayLike, dtype: DTypeLike | None = None, workers: int | None = 1
    ) -> Steps[Array]:
        """Return a - b, in either domain."""
        return self._compute(
            workers,
            lambda ring: broadcast("subtract", ring, {"a": a, "b": b}, dtype, takes_products=True),
        )

    @Call
    def negate(
        self, a: ArrayLike, dtype: DTypeLike | None = None, workers: int | None = 1
    ) -> Steps[Array]:
        """Return -a, in either domain."""
        return self._compute(
            workers, lambda ring: broadcast("negate", ring, {"a": a}, dtype, takes_products=True)
        )

    @Call
    def centered(self, a: ArrayLike, *, workers: int | None = 1) -> Steps[Array]:
        """Return the residues in (-q/2, q/2], as int64, limb by limb in an RNS ring."""
        return self._compute(workers, lambda ring: _ring_calls.centered(ring, a))

    @Call
    def scale(
        self, a: ArrayLike, c: Integer, dtype: DTypeLike | None = None, workers: int | None = 1
    ) -> Steps[Array]:
        """Return c times a, for one integer c of any size or sign."""
        return self._compute(workers, lambda ring: _ring_calls.scale(ring, a, c, dtype))

    @Call
    def sum(
        self,
        a: ArrayLike,
        axis: Integer = 0,
        dtype: DTypeLike | None = None,
        workers: int | None = 1,
    ) -> Steps[Array]:
        """Return the sum along one batch axis. Axes are counted as in numpy."""
        return self._compute(workers, lambda ring: _ring_calls.sum_over(ring, a, axis, dtype))

    @Call
    def shift(
        self, a: ArrayLike, k: ArrayLike, dtype: DTypeLike | None = None, workers: int | None = 1
    ) -> Steps[Array]:
        """Return x^k times a. k is any integer, or an array that broadcasts with the batch."""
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
        """Return a(x^g), for g coprime to 2n, or to n if the ring is cyclic."""
        return self._compute(
            workers, lambda ring: _ring_calls.automorphism(ring, a, g, domain, dtype)
        )

    @Call
    def inverse(
        self, a: ArrayLike, dtype: DTypeLike | None = None, workers: int | None = 1
    ) -> Steps[Array]:
        """Return 1 / a. ValueError names the first polynomial that has no inverse."""
        return self._compute(workers, lambda ring: broadcast("inverse", ring, {"a": a}, dtype))

    @Call
    def decompose(
        self, a: ArrayLike, bits: Integer, dtype: DTypeLike | None = None, workers: int | None = 1
    ) -> Steps[Array]:
        """Return (..., levels, n) signed digits, lowest first, of at most 2^(bits - 1) in size."""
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
        """Return the same integers, taken from (-Q/2, Q/2] or else [0, Q), in the ring `to`."""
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
        """Return round(a Q' / Q) in the ring `to`, whose modulus is Q'. Halves round up."""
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
