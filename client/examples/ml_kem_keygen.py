"""Print the ML-KEM-768 encapsulation key (FIPS 203) of a seed d, given as 64 hex digits.

The service sees the secret vector, so do this with test keys only.
"""

import sys
from hashlib import sha3_512, shake_128, shake_256

import numpy as np

from ringmill_client import Client

K, ETA, Q = 3, 2, 3329


def fields(data, width):
    bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
    return bits.reshape(-1, width).astype(np.int64) @ (1 << np.arange(width))


def sample_uniform(seed):
    candidates = fields(shake_128(seed).digest(1008), 12)
    return candidates[candidates < Q][:256]


def sample_binomial(seed):
    coins = fields(shake_256(seed).digest(64 * ETA), 1).reshape(256, 2, ETA).sum(axis=2)
    return coins[:, 0] - coins[:, 1]


seeds = sha3_512(bytes.fromhex(sys.argv[1]) + bytes([K])).digest()
rho, sigma = seeds[:32], seeds[32:]
a_hat = [[sample_uniform(rho + bytes([j, i])) for j in range(K)] for i in range(K)]
small = [sample_binomial(sigma + bytes([i])) for i in range(2 * K)]


def public_vector(ring):
    s_hat, e_hat = ring.ntt(small).reshape(2, K, 256)
    return ring.add(ring.matvec(a_hat, s_hat, domain="ntt"), e_hat)


with Client() as mill:
    t_hat = mill.run(public_vector, mill.ring("ml-kem"))

packed = np.packbits(t_hat[..., None] >> np.arange(12) & 1, bitorder="little")
print((packed.tobytes() + rho).hex())
