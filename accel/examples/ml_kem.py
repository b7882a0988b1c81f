"""ML-KEM (FIPS 203) on batches: each argument and result is a list with an entry for each party.

This is teaching code. It is not for protecting real data: its sampling does not take constant
time, and it does not check the keys that it is given.
"""

from dataclasses import dataclass
from hashlib import sha3_256, sha3_512, shake_128, shake_256
from os import urandom

import numpy as np

from ringmill import Ring

RING = Ring.named("ml-kem")


def rows(strings, *shape):
    """Return byte strings of one length as a uint8 array, with a first axis for the batch."""
    return np.frombuffer(b"".join(strings), np.uint8).reshape(-1, *shape)


def sample_matrices(seeds, k):
    # Fewer than 256 of 560 candidates lie below q with a probability under 2^-256.
    places = [bytes([j, i]) for i in range(k) for j in range(k)]
    streams = [shake_128(seed + place).digest(840) for seed in seeds for place in places]
    candidates = Ring(560, 2**12).from_bytes(rows(streams, 840), dtype=np.uint16)
    accepted = candidates < RING.q
    accepted &= accepted.cumsum(axis=1, dtype=np.uint16) <= 256
    return candidates[accepted].reshape(len(seeds), k, k, 256)


def sample_noise(seeds, nonces, eta):
    streams = [shake_256(seed + bytes([i])).digest(64 * eta) for seed in seeds for i in nonces]
    coins = Ring(256, 4**eta).from_bytes(rows(streams, len(nonces), 64 * eta))
    values = [(x % 2**eta).bit_count() - (x >> eta).bit_count() for x in range(4**eta)]
    return np.array(values, np.int8)[coins]


def compress(a, bits):
    small = Ring(256, 2**bits)
    return small.to_bytes(RING.switch(a, small))


def decompress(data, bits):
    small = Ring(256, 2**bits)
    return small.switch(small.from_bytes(data), RING)


@dataclass(frozen=True)
class MlKem:
    k: int
    eta: int
    u_bits: int
    v_bits: int

    def generate_keys(self, seeds):
        """Each seed is d then z, 64 bytes in all. Returns the public keys, and the private."""
        k = self.k
        expanded = [sha3_512(seed[:32] + bytes([k])).digest() for seed in seeds]
        rhos, sigmas = [x[:32] for x in expanded], [x[32:] for x in expanded]
        noise = RING.ntt(sample_noise(sigmas, range(2 * k), self.eta))
        s, e = noise[:, :k], noise[:, k:]
        t = RING.add(RING.matvec(sample_matrices(rhos, k), s, "ntt"), e)
        public = [x.tobytes() + rho for x, rho in zip(RING.to_bytes(t), rhos, strict=True)]
        return public, [
            x.tobytes() + key + sha3_256(key).digest() + seed[32:]
            for x, key, seed in zip(RING.to_bytes(s), public, seeds, strict=True)
        ]

    def encapsulate(self, public, messages):
        """Each message is 32 random bytes. Returns the shared secrets, and the ciphertexts."""
        pairs = zip(messages, public, strict=True)
        derived = [sha3_512(m + sha3_256(key).digest()).digest() for m, key in pairs]
        return [x[:32] for x in derived], self._encrypt(public, messages, [x[32:] for x in derived])

    def decapsulate(self, private, ciphertexts):
        """Return the shared secrets. A ciphertext that was tampered with gives an unrelated one."""
        k, split = self.k, 32 * self.k * self.u_bits
        s = RING.from_bytes(rows([key[: 384 * k] for key in private], k, 384))
        u = decompress(rows([c[:split] for c in ciphertexts], k, 32 * self.u_bits), self.u_bits)
        v = decompress(rows([c[split:] for c in ciphertexts], 32 * self.v_bits), self.v_bits)
        mask = RING.intt(RING.sum(RING.pointwise(s, RING.ntt(u)), axis=1))
        messages = list(map(bytes, compress(RING.subtract(v, mask), 1)))
        secrets, again = self.encapsulate([key[384 * k : -64] for key in private], messages)
        return [
            secret if ours == theirs else shake_256(key[-32:] + theirs).digest(32)
            for secret, ours, theirs, key in zip(secrets, again, ciphertexts, private, strict=True)
        ]

    def _encrypt(self, public, messages, seeds):
        k = self.k
        t = RING.from_bytes(rows([key[:-32] for key in public], k, 384))
        matrices = sample_matrices([key[-32:] for key in public], k)
        y = RING.ntt(sample_noise(seeds, range(k), self.eta))
        errors = sample_noise(seeds, range(k, 2 * k + 1), 2)
        u = RING.add(RING.intt(RING.matvec(matrices, y, "ntt", transpose=True)), errors[:, :k])
        v = RING.add(RING.intt(RING.sum(RING.pointwise(t, y), axis=1)), errors[:, k])
        RING.add(v, decompress(rows(messages, 32), 1), out=v)
        parts = zip(compress(u, self.u_bits), compress(v, self.v_bits), strict=True)
        return [first.tobytes() + second.tobytes() for first, second in parts]


ML_KEM_512, ML_KEM_768, ML_KEM_1024 = MlKem(2, 3, 10, 4), MlKem(3, 2, 10, 4), MlKem(4, 2, 11, 5)

if __name__ == "__main__":
    public, private = ML_KEM_768.generate_keys([urandom(64) for _ in range(100)])
    secrets, ciphertexts = ML_KEM_768.encapsulate(public, [urandom(32) for _ in range(100)])
    found = ML_KEM_768.decapsulate(private, ciphertexts)
    print(sum(map(bytes.__eq__, found, secrets)), "of 100 shared secrets agree")
