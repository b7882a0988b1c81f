"""The batches that are measured. Their input is in the narrowest dtype."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

import ringmill

BATCH_BYTES = 1 << 20


class Batch(NamedTuple):
    """A user's call, with the overlay and without it."""

    on_overlay: Callable[[], object]
    on_kernels: Callable[[], object]


def _message(mill, random, size):
    message = random.bytes(size)
    return Batch(partial(mill.hash, message), partial(ringmill.digest, message))


def _messages(length, mill, random, size):
    data = random.bytes(size)
    messages = [data[start : start + length] for start in range(0, size, length)]
    return Batch(partial(mill.hash_many, messages), partial(ringmill.hash_many, messages))


def _products(name, mill, random, size):
    a, b = _fill_batch(ringmill.Ring.named(name), random, size, 2)
    return _in_ring(name, mill, "multiply", a, b)


def _matvec(name, mill, random, size):
    ring = ringmill.Ring.named(name)
    vectors = _fill_batch(ring, random, size, 3).reshape(-1, 3, ring.n)
    return _in_ring(name, mill, "matvec", polynomials(ring, random, 3, 3), vectors)


def _public_key(ring, matrix, secret, error):
    narrow = secret.dtype
    product = ring.matvec(matrix, ring.ntt(secret, narrow), "ntt", dtype=narrow)
    return ring.add(product, ring.ntt(error, narrow), narrow)


def _program(name, mill, random, size):
    ring = ringmill.Ring.named(name)
    matrix, vectors = polynomials(ring, random, 3, 3), _fill_batch(ring, random, size, 6)
    secret, error = vectors.reshape(2, -1, 3, ring.n)
    return Batch(
        partial(mill.run, _public_key, mill.ring(name), mill.keep(matrix), secret, error),
        partial(_public_key, ring, matrix, secret, error),
    )


def _in_ring(name, mill, operation, *operands):
    rings = mill.ring(name), ringmill.Ring.named(name)
    dtype = operands[0].dtype
    return Batch(*(partial(getattr(ring, operation), *operands, dtype=dtype) for ring in rings))


def _fill_batch(ring, random, size, arrays):
    count = size // (arrays * ring.n * _narrowest(ring).itemsize)
    return polynomials(ring, random, arrays, count)


def _narrowest(ring):
    return np.min_scalar_type(ring.q - 1)


def polynomials(ring, random, *batch):
    return random.integers(ring.q, size=(*batch, ring.n), dtype=_narrowest(ring))


# Each makes a Batch from an Accelerator, a numpy Generator and the bytes of input.
WORKS = {
    "hash-long": _message,
    "hash-16k": partial(_messages, 16384),
    "hash-64": partial(_messages, 64),
    "ml-kem": partial(_products, "ml-kem"),
    "ml-dsa": partial(_products, "ml-dsa"),
    "falcon-1024": partial(_products, "falcon-1024"),
    "matvec": partial(_matvec, "ml-kem"),
    "program": partial(_program, "ml-kem"),
}
