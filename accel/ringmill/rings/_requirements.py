"""What some operations need of their ring and options, and of their result."""

from __future__ import annotations

from collections.abc import Sequence
from math import gcd

import numpy as np

from ringmill.rings._fields import shown
from ringmill.rings._integers import Integers, place_name
from ringmill.rings._layout import Layout, Shape
from ringmill.rings._shapes import Options


class NoInverseError(ValueError):
    """`index` is that of the first such polynomial in the batch."""

    index: Shape = ()


def powers_that_wrap(layout: Layout, options: Options) -> None:
    if layout.wrap == "none":
        raise ValueError(
            "wrap is 'none', so the result would have powers past x^(n - 1). Use 'negacyclic' or "
            "'cyclic'."
        )


def invertible_power(layout: Layout, options: Options) -> None:
    powers_that_wrap(layout, options)
    name, order = ("n", layout.n) if layout.wrap == "cyclic" else ("2n", 2 * layout.n)
    if gcd(options["g"], order) != 1:
        raise ValueError(f"g is {shown(options['g'])}, but must be coprime to {name} = {order}.")


def fields_of_bits(layout: Layout, options: Options) -> None:
    if layout.limb_axes:
        raise ValueError(
            f"Ring {layout.label} is an RNS ring, whose coefficients are not cut into bits. Take "
            "each limb in a ring of its own prime."
        )
    if not 1 <= options["bits"] <= 64:
        raise ValueError(f"bits is {shown(options['bits'])}, but must be from 1 to 64.")


def same_degree(layout: Layout, options: Options) -> None:
    if (n := options["to"]._layout.n) != layout.n:
        raise ValueError(f"to has n = {n}, but ring {layout.label} has n = {layout.n}.")


def all_inverted(layout: Layout, shape: Shape, parts: Sequence[Integers]) -> None:
    """The kernel gives zero in any limb that has no inverse. The parts lie end to end."""
    # Unlike `any`, this does not stop at the first coefficient that is not zero.
    rows = [np.bitwise_or.reduce(part.reshape(-1, layout.n), axis=1) == 0 for part in parts]
    if rows and len(failures := np.flatnonzero(np.concatenate(rows))):
        batch = shape[: -layout.polynomial_axes]
        index = tuple(map(int, np.unravel_index(failures[0] // len(layout.moduli), batch)))
        error = NoInverseError(f"{place_name('a', index)} has no inverse in ring {layout.label}.")
        error.index = index
        raise error
