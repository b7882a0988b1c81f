"""TFHE's external product, and the blind rotation that looks up a table at an encrypted index.

This is teaching code. It is not for protecting real data: its sizes are far too small, and its
randomness is numpy's.

A GLWE ciphertext is (2, n), and c[0] + c[1] s is close to its message.
"""

import numpy as np

from ringmill import Ring

N, Q, LWE_SIZE = 512, 2**32, 64
BITS, LEVELS = 8, 4
VALUES = 8  # of a message. The top bit stays clear, since x^n is -1
STEP = Q // (2 * VALUES)

ring = Ring(N, Q)
rng = np.random.default_rng()


def encrypt(secret, messages):
    mask = rng.integers(0, Q, messages.shape)
    noisy = ring.add(messages, rng.integers(-8, 9, messages.shape))
    return np.stack([ring.subtract(noisy, ring.multiply(mask, secret)), mask], axis=-2)


def decrypt(secret, c):
    return ring.switch(ring.add(c[0], ring.multiply(c[1], secret)), Ring(N, 2 * VALUES))


def encrypt_ggsw(secret, message):
    """Return a (2, 2 levels, n) matrix. Its columns encrypt m and m s times each digit's worth."""
    pair = np.stack([message, ring.multiply(message, secret)])
    columns = np.stack([ring.scale(pair, 2 ** (BITS * level)) for level in range(LEVELS)], axis=1)
    return encrypt(secret, columns.reshape(-1, N)).swapaxes(0, 1)


def external_product(ggsw, c):
    """Return an encryption of the product of the two messages."""
    return ring.matvec(ggsw, ring.decompose(c, BITS).reshape(-1, N))


def encrypt_lwe(bits, value):
    """Return (b, a...), where b + a . bits is close to the value's middle."""
    mask = rng.integers(0, Q, LWE_SIZE)
    return np.array([value * STEP + STEP // 2 + rng.integers(-8, 9) - mask @ bits, *mask]) % Q


def bootstrapping_key(secret, bits):
    one = np.eye(1, N, dtype=np.int64)[0]
    return ring.prepare(np.stack([encrypt_ggsw(secret, bit * one) for bit in bits]))


def blind_rotate(table, lwe, key):
    """Return an encryption of a polynomial whose first coefficient is table[value]."""
    body, *mask = Ring(len(lwe), Q).switch(lwe, Ring(len(lwe), 2 * N))
    c = ring.shift([np.repeat(table, N // VALUES) * STEP, np.zeros(N, np.int64)], -body)
    for power, ggsw in zip(mask, key, strict=True):
        ring.add(c, external_product(ggsw, ring.subtract(ring.shift(c, -power), c)), out=c)
    return c


if __name__ == "__main__":
    secret, bits = rng.integers(0, 2, N), rng.integers(0, 2, LWE_SIZE)
    key, squares = bootstrapping_key(secret, bits), np.arange(VALUES) ** 2 % 7
    rotated = [blind_rotate(squares, encrypt_lwe(bits, value), key) for value in range(VALUES)]
    print("squares modulo 7:", *(decrypt(secret, c)[0] for c in rotated))
