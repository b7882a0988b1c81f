"""Valid calls of any operation in the table, so that a new row is tested without being listed."""

from math import gcd
from typing import get_args

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes

from ringmill import Ring
from ringmill.rings import OPERATIONS


def option_values(option, ring):
    """Return a few values of the option. They are valid, if the ring takes the operation at all."""
    if option.is_ring:
        rns = [(17, 97), (97,)] * (16 % (2 * ring.n) == 0)
        return [Ring(ring.n, q, ring.wrap) for q in (*rns, 10, 2**64)]
    return {
        "c": [3, -(2**200)],
        "axis": [0, -2 - np.ndim(ring.q)],
        "g": [g for g in (3, -1, 2 * ring.n * 2**70 + 1) if gcd(g, 2 * ring.n) == 1],
        "bits": [1, 3, 64],
    }.get(option.name, get_args(option.type) or (False, True))


def refusal(name, ring, options):
    """Return what the error must say if the ring cannot do the operation, or else None."""
    if ring.wrap == "none" and name in ("shift", "automorphism"):
        return "wrap is 'none'"
    if ring.root is None and (OPERATIONS[name].needs_transform or options.get("domain") == "ntt"):
        return f"{name}.* needs a transform"
    return "is an RNS ring" if name == "decompose" and isinstance(ring.q, tuple) else None


def as_unit(ring, a):
    """Return the batch with every transformed value of zero made one, so that it has inverses."""
    return a if ring.root is None else ring.intt(np.maximum(ring.ntt(a), 1))


@st.composite
def ring_calls(draw, name, ring):
    """Draw operands that broadcast, with values on both sides of [0, q), and options."""
    operation = OPERATIONS[name]
    options = {
        option.name: draw(st.sampled_from(option_values(option, ring)))
        for option in operation.options
    }
    count = len(operation.operands)
    sides = {"min_dims": int("axis" in options), "max_dims": 3, "max_side": 4}
    batches = draw(mutually_broadcastable_shapes(num_shapes=count, **sides))
    rows, columns = draw(st.integers(1, 3)), draw(st.integers(1, 3))
    matrix = (columns, rows) if options.get("transpose") else (rows, columns)
    polynomial = (*np.shape(ring.q), ring.n)
    if operation.shape.takes_products and ring.wrap == "none" and draw(st.booleans()):
        polynomial = (*polynomial[:-1], 2 * ring.n - 1)
    generator = np.random.default_rng(draw(st.integers(0, 2**32)))
    bound = min(2 * max(ring.moduli), 2**63 - 1)
    operands = []
    for place, batch in enumerate(batches.input_shapes):
        core = ((), (columns,), matrix)[operation.shape.core_axes(place)]
        shape = (*batch, *core, *polynomial) if operation.shape.holds_polynomials(place) else batch
        operands.append(np.asarray(generator.integers(-bound, bound, shape)))
    return [as_unit(ring, *operands)] if name == "inverse" else operands, options
