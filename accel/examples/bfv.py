"""BFV: encrypt vectors modulo t, multiply and rotate them while encrypted, and decrypt.

This is teaching code. It is not for protecting real data: its randomness is numpy's.

The sizes are SEAL's default for n = 8192: 218 bits, in four primes for ciphertexts and a fifth for
keys. A ciphertext is (2, limbs, n), and c[0] + c[1] s is close to Q / t times its message.
"""

import numpy as np

from ringmill import Ring, find_primes

N, T = 8192, 65537
*PRIMES, SPECIAL = find_primes(N, 43, 2) + find_primes(N, 44, 3)
EXTRA = find_primes(N, 45, 5)  # their product exceeds t n Q, and so any scaled product

plain, cipher, keys = Ring(N, T, order="natural"), Ring(N, PRIMES), Ring(N, [*PRIMES, SPECIAL])
limbs = [Ring(N, prime) for prime in PRIMES]
extra, wide = Ring(N, EXTRA), Ring(N, PRIMES + EXTRA)
rng = np.random.default_rng()

# Slot j of each of two rows is the value at root^(±5^j), so putting x^5 for x turns both rows.
POWERS = np.array([pow(5, j, 2 * N) for j in range(N // 2)])
SLOTS = np.stack([POWERS, 2 * N - POWERS]) // 2


def encode(rows):
    values = np.empty(N, np.int64)
    values[SLOTS] = rows
    return plain.intt(values)


def decode(message):
    return plain.ntt(message)[SLOTS]


def masked(ring, secret, payload):
    """Return an encryption of the payload itself, plus a little noise."""
    mask = rng.integers(0, np.array(ring.moduli)[:, None], payload.shape)
    noise = ring.to_rns(rng.binomial(42, 0.5, (*payload.shape[:-2], N)) - 21)
    body = ring.subtract(ring.add(payload, noise), ring.multiply(mask, ring.to_rns(secret)))
    return np.stack([body, mask])


def encrypt(secret, message):
    return masked(cipher, secret, plain.switch(message, cipher))


def decrypt(secret, c):
    return cipher.switch(cipher.add(c[0], cipher.multiply(c[1], cipher.to_rns(secret))), plain)


def switching_key(secret, other):
    """Column i encrypts what is SPECIAL times `other` in limb i, and zero in the rest."""
    only_limb = np.eye(len(PRIMES), len(keys.moduli), dtype=np.int64)[..., None]
    return masked(keys, secret, only_limb * keys.scale(other, SPECIAL))


def relinearisation_key(secret):
    s = keys.to_rns(secret)
    return switching_key(secret, keys.multiply(s, s))


def rotation_key(secret, steps):
    return switching_key(secret, keys.automorphism(keys.to_rns(secret), pow(5, steps, 2 * N)))


def switch_key(a, key):
    """Return an encryption of a times the polynomial that the key hides."""
    digits = np.stack([limb.convert(cipher.convert(a, limb), keys) for limb in limbs])
    return keys.switch(keys.matvec(key, digits), cipher)


def multiply(a, b, key):
    x, y = wide.ntt(cipher.convert(a, wide)), wide.ntt(cipher.convert(b, wide))
    y = wide.scale(y, T)
    middle = wide.sum(wide.pointwise(x, y[::-1]))
    ends = wide.pointwise(x, y)
    c0, c1, c2 = (
        extra.convert(wide.switch(wide.intt(part), extra), cipher)
        for part in (ends[0], middle, ends[1])
    )
    return cipher.add(np.stack([c0, c1]), switch_key(c2, key))


def rotate(c, steps, key):
    """Turn both rows of slots to the left."""
    body, mask = cipher.automorphism(c, pow(5, steps, 2 * N))
    switched = switch_key(mask, key)
    return np.stack([cipher.add(body, switched[0]), switched[1]])


if __name__ == "__main__":
    secret = rng.integers(-1, 2, N)
    a = encrypt(secret, encode(np.arange(N).reshape(2, -1)))
    square = multiply(a, a, keys.prepare(relinearisation_key(secret)))
    turned = rotate(square, 3, keys.prepare(rotation_key(secret, 3)))
    print("squares from 3 on:", *decode(decrypt(secret, turned))[0, :5])
