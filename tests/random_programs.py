"""Random functions of rings and arrays, which run alike on a Ring, a client and an Accelerator."""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

from ring_calls import option_values
from ringmill import Ring
from ringmill.rings import OPERATIONS

IN_THE_FABRIC = ("multiply", "pointwise", "ntt", "intt", "matvec", "add", "subtract")
_INDICES = [0, -1, slice(None), slice(None, None, -1), slice(1, None), None]


@dataclass
class RandomProgram:
    """Each step is a name, a ring or None, the numbers of its operands, and its options."""

    inputs: list
    steps: list
    outputs: list

    def function(self, make_ring):
        def like(ring):
            return make_ring(n=ring.n, q=ring.q, wrap=ring.wrap, order=ring.order)

        def function(*inputs):
            values = list(inputs)
            for step in self.steps:
                values.append(_result(step, values, like))
            return tuple(values[value] for value in self.outputs)

        return function

    def assert_same_on(self, mill, kept=()):
        inputs = [mill.keep(x) if i in kept else x for i, x in enumerate(self.inputs)]
        found = mill.run(self.function(getattr(mill, "_wrapped", mill).ring), *inputs)
        for ours, expected in zip(found, self.function(Ring)(*self.inputs), strict=True):
            assert (ours.shape, ours.dtype) == (expected.shape, expected.dtype)
            np.testing.assert_array_equal(ours, expected)


def _result(step, values, like):
    name, ring, numbers, options = step
    operands = [values[number] for number in numbers]
    if name == "index":
        return operands[0][options]
    if name == "reshape":
        return operands[0].reshape(options)
    if name == "stack":
        return np.stack(operands, options)
    given = {key: like(x) if isinstance(x, Ring) else x for key, x in options.items()}
    return getattr(like(ring), name)(*operands, **given)


@st.composite
def random_programs(draw, rings, operations=tuple(OPERATIONS), batches=(1, 2, 5), most_steps=8):
    """Steps are tried on the library, and those that it refuses are left out."""
    ring, batch = draw(st.sampled_from(rings)), draw(st.sampled_from(batches))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))

    def pick(choices):
        return choices[rng.integers(len(choices))]

    shapes = [(batch, 2), (2, 2), pick([(), (batch,), (batch, 1), (batch, 2, 2), (2, batch)])]
    values = [
        rng.integers(-(2**63), 2**63, (*shape, *np.shape(ring.q), ring.n)).astype(dtype)
        for shape, dtype in zip(shapes, rng.choice(["i1", "u2", "i8", "u8"], 3), strict=True)
    ]
    values.append(rng.integers(-99, 99, pick([(), (batch, 1)])).astype(np.int64)[...])
    program, owners = RandomProgram(list(values), [], []), [ring, ring, ring, None]
    wanted = draw(st.integers(1, most_steps))
    while len(program.steps) < wanted:
        usable = [number for number, owner in enumerate(owners) if owner]
        first, second = pick(usable + usable[-1:] * 3), pick(usable)
        name, own = pick([*operations, "index", "index", "stack", "reshape"]), owners[first]
        numbers, inner = [first], 1 + np.ndim(own.q)
        axes = values[first].ndim - inner
        if name == "index":
            options = (*(pick(_INDICES) for _ in range(rng.integers(axes + 1))), ...)
        elif name == "reshape":
            shape = values[first].shape
            options = (*shape[: rng.integers(axes + 1)], -1, *shape[-inner:])
        elif name == "stack":
            numbers, options = [first, second], int(rng.integers(axes + 1))
        else:
            operation = OPERATIONS[name]
            numbers += [3 if name == "shift" else second][: len(operation.operands) - 1]
            options = {x.name: pick(option_values(x, own)) for x in operation.options}
            if operation.values.takes_dtype and rng.integers(2):
                options["dtype"] = pick(["u8", "i4", "u2"])
        step = name, own, numbers, options
        try:
            result = _result(step, values, lambda same: same)
        except (ValueError, IndexError):
            continue
        if result.dtype.kind in "iu" and result.ndim <= 8 and result.size <= 40 * values[0].size:
            program.steps.append(step)
            values.append(result)
            owners.append(options.get("to", own) if isinstance(options, dict) else own)
    program.outputs = [len(values) - 1, *rng.integers(len(values), size=rng.integers(3))]
    return program
