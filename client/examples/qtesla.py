"""The products of a qTESLA-p-I public key, t_i = a_i s + e_i for i = 1 to 4, in one request.

The polynomials are drawn by numpy, not from a seed as the scheme draws them.
"""

import numpy as np

from ringmill_client import Client

K, SIGMA = 4, 8.5

random = np.random.default_rng()

with Client() as mill:
    ring = mill.ring("qtesla-p-i")
    n, q = ring.n, ring.q
    a = random.integers(0, q, (K, n))
    secret, *errors = np.rint(random.normal(0, SIGMA, (1 + K, n))).astype(np.int64)
    public = (ring.multiply(a, secret) + errors) % q
    answer = mill.last_answer

# The secret is small, so the schoolbook product fits int64 and can check the service's.
for a_i, e_i, t_i in zip(a, errors, public, strict=True):
    low, high = np.append(np.convolve(a_i, secret), 0).reshape(2, n)
    assert np.array_equal(t_i, (low - high + e_i) % q)
print(f"{K} products from {', '.join(answer.backends)} equal the schoolbook's")
