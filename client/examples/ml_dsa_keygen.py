"""Print the ML-DSA-65 public key (FIPS 204) of a seed, given as 64 hex digits.

The service sees the secret vector, so do this with test keys only.
"""

import sys
from hashlib import shake_128, shake_256

import numpy as np

from ringmill_client import Client

K, L, ETA, DROPPED_BITS, Q = 6, 5, 4, 13, 8380417


def sample_uniform(seed):
    octets = np.frombuffer(shake_128(seed).digest(1008), np.uint8).astype(np.int64)
    candidates = octets.reshape(-1, 3) @ [1, 2**8, 2**16] % 2**23
    return candidates[candidates < Q][:256]


def sample_small(seed):
    octets = np.frombuffer(shake_256(seed).digest(544), np.uint8).astype(np.int64)
    nibbles = np.column_stack([octets % 16, octets // 16]).ravel()
    return ETA - nibbles[nibbles <= 2 * ETA][:256]


seeds = shake_256(bytes.fromhex(sys.argv[1]) + bytes([K, L])).digest(128)
rho, rho_prime = seeds[:32], seeds[32:96]
a_hat = [[sample_uniform(rho + bytes([j, i])) for j in range(L)] for i in range(K)]
small = np.array([sample_small(rho_prime + bytes([i, 0])) for i in range(L + K)])
s1, s2 = small[:L], small[L:]


def public_vector(ring):
    return ring.add(ring.intt(ring.matvec(a_hat, ring.ntt(s1), domain="ntt")), s2)


with Client() as mill:
    t = mill.run(public_vector, mill.ring("ml-dsa"))

t1 = (t + 2 ** (DROPPED_BITS - 1) - 1) >> DROPPED_BITS
packed = np.packbits(t1[..., None] >> np.arange(10) & 1, bitorder="little")
print((rho + packed.tobytes()).hex())
