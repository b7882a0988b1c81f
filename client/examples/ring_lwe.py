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


with Client() as mill:
    ring = mill.ring("rlwe-256")
    n, q = ring.n, ring.q

    a, secret = random.integers(0, q, n), noise(n)
    public = np.stack([a, noise(n) - ring.multiply(a, secret)])

    # Both halves of the ciphertext come from one request: the one noise polynomial broadcasts.
    bits = np.unpackbits(np.frombuffer(MESSAGE, np.uint8)).astype(np.int64)
    c1, c2 = ring.multiply(public, noise(n)) + noise(2, n)
    c2 = (c2 + bits * (q // 2)) % q

    noisy = (ring.multiply(c1, secret) + c2) % q

decrypted = np.packbits(abs(noisy - q // 2) < q // 4).tobytes()
assert decrypted == MESSAGE
print(decrypted.decode())
