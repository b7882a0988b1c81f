"""Ring-LWE encryption and decryption at n = 256, q = 1049089, the set that Chen et al. chose.

This shows the arithmetic. Its noise comes from numpy, which is no source of secrets.
"""

import numpy as np

from ringmill_client import Client

SIGMA = 4.5
MESSAGE = b"thirty-two bytes fill 256 places"

random = np.random.default_rng()


def noise(*shape):
    return np.rint(random.normal(0, SIGMA, shape)).astype(np.int64)


def round_trip(ring, halves, a, secret, bits):
    public = np.stack([a, ring.subtract(noise(ring.n), ring.multiply(a, secret))])
    c1, c2 = ring.add(ring.multiply(public, noise(ring.n)), noise(2, ring.n))
    c2 = ring.add(c2, halves.switch(bits, ring))
    return ring.switch(ring.add(ring.multiply(c1, secret), c2), halves)


with Client() as mill:
    ring, halves = mill.ring("rlwe-256"), mill.ring(n=256, q=2)
    a, bits = random.integers(0, ring.q, 256), np.unpackbits(np.frombuffer(MESSAGE, np.uint8))
    decrypted = np.packbits(mill.run(round_trip, ring, halves, a, noise(256), bits)).tobytes()

assert decrypted == MESSAGE
print(decrypted.decode())
