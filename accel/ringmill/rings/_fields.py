"""What makes a ring's fields valid, and which rings have a transform."""

from __future__ import annotations

import operator
import reprlib
from functools import lru_cache
from typing import Any

import numpy as np

from ringmill._ntt_native import is_prime, smallest_primitive_root
from ringmill.rings._named import NAMED_RINGS

MAX_N = 1 << 24
MAX_LIMBS = 128
WRAPS = ("negacyclic", "cyclic", "none")  # in the order of the C++ enumeration
ORDERS = ("bit-reversed", "natural")


def shown(value: object) -> str:
    """Return a caller's value for a message, short whatever its size."""
    if isinstance(value, int) and value.bit_length() > 128:
        return f"a {'negative ' * (value < 0)}number of {value.bit_length()} bits"
    if isinstance(value, list | tuple | dict):
        return f"a {type(value).__name__}"
    return reprlib.repr(value.item() if isinstance(value, np.generic) else value)


def whole_number(value: Any, name: str) -> int:
    if type(value) is int:
        return value
    if not isinstance(value, bool | np.bool_):
        try:
            return operator.index(value)
        except TypeError:
            pass
    raise TypeError(f"{name} must be an integer, not {shown(value)}.")


def one_or_many(value: Any, name: str) -> int | tuple[int, ...]:
    if not (isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim)):
        return whole_number(value, name)
    if not 1 <= len(value) <= MAX_LIMBS:
        raise ValueError(f"{name} has {len(value)} entries, but an RNS ring has 1 to {MAX_LIMBS}.")
    return tuple(whole_number(entry, f"{name}[{i}]") for i, entry in enumerate(value))


def choice(value: object, name: str, options: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value not in options:
        listed = ", ".join(map(repr, options[:-1]))
        raise ValueError(f"{name} is {shown(value)}, but must be {listed} or {options[-1]!r}.")
    return options[options.index(value)]


def degree(n: object) -> int:
    n = whole_number(n, "n")
    if not 1 <= n <= MAX_N:
        raise ValueError(f"n is {shown(n)}, but must be from 1 to {MAX_N}.")
    return n


def root_order(n: int, q: int, wrap: str) -> int:
    """Return the order of the root that a transform needs. ML-KEM's stops a layer early."""
    return n if wrap == "cyclic" or (n, q) == NAMED_RINGS["ml-kem"] else 2 * n


def has_transform(n: int, q: int, wrap: str) -> bool:
    if wrap == "none" or n & (n - 1) or q >> 64:
        return False
    return (q - 1) % root_order(n, q, wrap) == 0 and is_prime(q)


def _nearest_prime(q: int, step: int) -> int:
    below = (q - 1) // step * step + 1
    above = below + step
    while True:
        if above >> 64 or (below > 1 and q - below <= above - q):
            candidate, below = below, below - step
        else:
            candidate, above = above, above + step
        if is_prime(candidate):
            return candidate


def why_no_transform(n: int, q: int, wrap: str) -> str:
    """Return the reason and the remedy, as the end of a sentence."""
    if wrap == "none":
        return "wrap is 'none'. Use 'negacyclic' or 'cyclic'"
    size = 1 << (n - 1).bit_length()
    step = size if wrap == "cyclic" else 2 * size
    if size != n:
        near = q if has_transform(size, q, wrap) else _nearest_prime(q, step)
        return f"n = {n} is not a power of two. n = {size} has one with q = {near}"
    fault = "prime" if q >> 64 or not is_prime(q) else f"1 modulo {step}"
    return f"q = {q} is not {fault}. The nearest prime that has one is {_nearest_prime(q, step)}"


def _resolve_root(n: int, q: int, wrap: str, root: int | None, name: str) -> int | None:
    if not has_transform(n, q, wrap):
        if root is None:
            return None
        reason = why_no_transform(n, q, wrap)
        raise ValueError(f"{name} was given, but the ring has no transform: {reason}.")
    order = root_order(n, q, wrap)
    if root is None:
        return smallest_primitive_root(q, order)
    # The order is a power of two, so a root is primitive if its power half-way round is -1.
    if root.bit_length() > 64 or pow(root, order // 2 or 1, q) != (q - 1 if order > 1 else 1):
        raise ValueError(
            f"{name} is {shown(root)}, which is not a primitive root of unity of order {order} "
            f"modulo {q}. The smallest is {smallest_primitive_root(q, order)}."
        )
    return root % q


def _check_modulus(q: int, name: str) -> None:
    if not 2 <= q <= 1 << 64:
        raise ValueError(f"{name} is {shown(q)}, but must be from 2 to 2^64.")


def _check_limbs(n: int, primes: tuple[int, ...], wrap: str) -> None:
    wrap = "negacyclic" if wrap == "none" else wrap
    for i, q in enumerate(primes):
        _check_modulus(q, f"q[{i}]")
        if q in primes[:i]:
            raise ValueError(f"q[{i}] repeats {q}, but the primes of an RNS ring must differ.")
        if not has_transform(n, q, wrap):
            raise ValueError(
                f"Each prime of an RNS ring needs a transform, but q[{i}] has none: "
                f"{why_no_transform(n, q, wrap)}."
            )


@lru_cache(maxsize=256)
def resolve_roots(
    n: int, q: int | tuple[int, ...], wrap: str, root: int | tuple[int, ...] | None
) -> int | tuple[int, ...] | None:
    """Check q and the root, and return the root that transforms will use, if there is one."""
    if isinstance(q, int):
        _check_modulus(q, "q")
        if isinstance(root, tuple):
            raise ValueError("root is a list, but q is one modulus and takes one root.")
        return _resolve_root(n, q, wrap, root, "root")
    _check_limbs(n, q, wrap)
    if root is not None and (isinstance(root, int) or len(root) != len(q)):
        raise ValueError(f"root must be a list of {len(q)}, one for each prime of q.")
    roots = [
        _resolve_root(n, prime, wrap, None if root is None else root[i], f"root[{i}]")
        for i, prime in enumerate(q)
    ]
    return tuple(found for found in roots if found is not None) or None
