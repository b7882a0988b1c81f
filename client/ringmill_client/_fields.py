"""The fields of a ring. The service judges whether they have a transform, and the root."""

from __future__ import annotations

import operator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, SupportsIndex

import numpy as np

Integer = SupportsIndex

_MAX_N = 2**24
# A name never changes its meaning. Knowing them here lets `n` and `q` be plain attributes.
_NAMED = {
    "ml-kem": (256, 3329),
    "ml-dsa": (256, 8380417),
    "falcon-512": (512, 12289),
    "falcon-1024": (1024, 12289),
    "saber": (256, 2**13),
    "rlwe-256": (256, 1049089),
    "rlwe-512": (512, 4206593),
    "she-1024": (1024, 536903681),
    "she-2048": (2048, 2**57 + 25 * 2**13 + 1),
    "qtesla-p-i": (1024, 343576577),
    "cryptonets": (4096, 2**60 - 2**14 + 1),
}
_NAMES = {fields: name for name, fields in _NAMED.items()}


@dataclass(frozen=True, slots=True)
class RingFields:
    n: int
    q: int | tuple[int, ...]
    wrap: str
    root: int | tuple[int, ...] | None
    order: str

    @property
    def moduli(self) -> tuple[int, ...]:
        return self.q if isinstance(self.q, tuple) else (self.q,)

    @property
    def polynomial(self) -> tuple[int, ...]:
        """The last axes of an operand."""
        return (len(self.q), self.n) if isinstance(self.q, tuple) else (self.n,)

    @property
    def product_length(self) -> int:
        return 2 * self.n - 1 if self.wrap == "none" else self.n

    @property
    def label(self) -> str:
        """The ring as the library's messages name it."""
        if isinstance(self.q, tuple):
            return f"({self.n}, {len(self.q)} primes)"
        return _NAMES.get((self.n, self.q), f"{self.n, self.q}")

    def as_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"n": self.n, "wrap": self.wrap, "order": self.order}
        for name, value in (("q", self.q), ("root", self.root)):
            if value is not None:
                fields[name] = list(map(str, value)) if isinstance(value, tuple) else str(value)
        return fields

    def query(self, prefix: str = "") -> dict[str, str | int]:
        query: dict[str, str | int] = {"n": self.n, "wrap": self.wrap, "order": self.order}
        for name, value in (("q", self.q), ("root", self.root)):
            if isinstance(value, tuple):
                query[name] = ",".join(map(str, value)) + "," * (len(value) == 1)
            elif value is not None:
                query[name] = value
        return {prefix + name: value for name, value in query.items()}


def integer(name: str, value: Any) -> int:
    if not isinstance(value, bool | np.bool_):
        with suppress(TypeError):
            return operator.index(value)
    raise TypeError(f"{name} must be an integer, not {type(value).__name__}.")


def _one_or_several(name: str, value: Any) -> int | tuple[int, ...]:
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        return tuple(integer(f"{name}[{place}]", item) for place, item in enumerate(value))
    return integer(name, value)


def check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} is {value!r}, but must be one of {', '.join(choices)}.")


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {type(value).__name__}.")
    return bool(value)


def check_workers(workers: int | None) -> None:
    if workers is not None and integer("workers", workers) == 0:
        raise ValueError("workers cannot be 0.")


def ring_fields(name: str | None, n: Any, q: Any, wrap: str, root: Any, order: str) -> RingFields:
    if (name is None) == (n is None) or (n is None) != (q is None):
        raise TypeError("A ring takes either a name, or both n= and q=.")
    if name is not None:
        if not isinstance(name, str):
            raise TypeError(
                f"A ring's name is a string, not {type(name).__name__}; or give n=, q=."
            )
        if name.lower() not in _NAMED:
            raise ValueError(f"No ring is named {name!r}. The names are {', '.join(_NAMED)}.")
        n, q = _NAMED[name.lower()]
    check_choice("wrap", wrap, ("negacyclic", "cyclic", "none"))
    check_choice("order", order, ("bit-reversed", "natural"))
    root = None if root is None else _one_or_several("root", root)
    ring = RingFields(integer("n", n), _one_or_several("q", q), wrap, root, order)
    if not 1 <= ring.n <= _MAX_N:
        raise ValueError(f"n is {ring.n}, but must be from 1 to {_MAX_N}.")
    if not ring.moduli or not all(2 <= modulus <= 2**64 for modulus in ring.moduli):
        raise ValueError(f"q is {ring.q}, but must be from 2 to 2^64, or a list of NTT primes.")
    return ring
