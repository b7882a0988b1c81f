"""A dense layer in the style of CryptoNets: an encrypted image times plain weights.

The encryption is BFV's, with a secret key. Its noise comes from numpy: no source of secrets.
"""

import numpy as np

from ringmill_client import Client

PIXELS, NEURONS, PLAIN_MODULUS = 784, 10, 2**24

random = np.random.default_rng()
image = random.integers(0, 256, PIXELS)
weights = random.integers(-15, 16, (NEURONS, PIXELS))

with Client() as mill:
    ring = mill.ring("cryptonets")
    n, q = ring.n, ring.q
    scale = q // PLAIN_MODULUS

    secret, mask = random.integers(-1, 2, n), random.integers(0, q, n)
    noise = np.rint(random.normal(0, 3.2, n)).astype(np.int64)
    body = scale * np.pad(image, (0, n - PIXELS)) + noise - ring.multiply(mask, secret)
    ciphertext = np.stack([body % q, mask])

    # With the weights reversed, coefficient PIXELS - 1 of each product is a dot product.
    rows = np.pad(weights[:, ::-1], ((0, 0), (0, n - PIXELS)))
    layer = ring.multiply(rows[:, None], ciphertext)  # (10, 1, n) by (2, n) gives (10, 2, n)

    scaled = (layer[:, 0] + ring.multiply(layer[:, 1], secret))[:, PIXELS - 1]

centred = (scaled + q // 2) % q - q // 2
scores = (centred + scale // 2) // scale
assert np.array_equal(scores, weights @ image)
print("scores:", *scores)
