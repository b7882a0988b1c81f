"""The arithmetic of lattice schemes against Lattigo, SEAL, FLINT and kyber-py, on one core.

Run it on a quiet machine: python tests/bench/schemes.py. It needs Go, with which the first run
builds Lattigo, and the tenseal wheel. Each contender's results are checked before it is timed.
"""

import ctypes
import os
import subprocess
import sys
from functools import partial
from importlib import import_module
from math import prod
from pathlib import Path

import flint
import numpy as np
import timing
from kyber_py.ml_kem import ML_KEM_768
from rings import compare
from tenseal import sealapi

from ringmill import Ring, convolve, find_primes

PEER = Path(__file__).parent / "lattigo_peer"
N, G = 8192, 3125
REPEATS = 8  # in one call of Go, so that entering it costs the peer next to nothing

sys.path.append(str(Path(__file__).parents[2] / "accel" / "examples"))
rng = np.random.default_rng(0)


def lattigo():
    library = PEER / "target" / "peer.so"
    subprocess.run(["go", "build", "-buildmode=c-shared", "-o", library], cwd=PEER, check=True)
    os.environ["GOMAXPROCS"] = "1"
    peer = ctypes.CDLL(library)
    size, pointer = ctypes.c_int64, ctypes.c_void_p
    peer.peer_prepare.argtypes = (ctypes.c_char_p, *[size] * 3, *[pointer] * 4, size)
    peer.peer_run.argtypes = (size,)
    return peer


def against_lattigo(rounds):
    """Both sides write into an array that they are handed."""
    peer = lattigo()
    for bits in (44, 55):
        primes = np.array(find_primes(N, bits, 9), np.uint64)
        q, p, five, both = (Ring(N, part) for part in (primes[:4], primes[4:], primes[:5], primes))
        a, b = rng.integers(0, primes[:, None], (2, 9, N), np.uint64)
        for work, name, limbs, call, arguments in (
            ("convert, 4 primes to 5 others", "ModUpQtoP", 9, q.convert, (a[:4], p)),
            ("switch, 9 primes to 4 of them", "ModDownQPtoQ", 9, both.switch, (a, q)),
            ("switch, 5 primes to 4 of them", "DivRoundByLastModulus", 5, five.switch, (a[:5], q)),
            ("automorphism", "Automorphism", 9, q.automorphism, (a[:4], G)),
            ("automorphism, ntt", "AutomorphismNTTWithIndex", 9, q.automorphism, (a[:4], G, "ntt")),
            ("add", "Add", 9, q.add, (a[:4], b[:4])),
            ("scale", "MulScalar", 9, q.scale, (a[:4], G)),
        ):
            ours, theirs, copy = call(*arguments, dtype=np.uint64), np.zeros_like(a), a.copy()
            arrays = (array.ctypes.data for array in (primes, copy, b, theirs))
            peer.peer_prepare(name.encode(), N, limbs, 4, *arrays, G)
            peer.peer_run(1)
            ring = p if name == "ModUpQtoP" else q
            assert not ring.subtract(ours, theirs[: len(ours)]).any(), name
            once = partial(call, *arguments, out=ours)
            yield from compare(
                f"{work}, {bits} bits",
                lambda once=once: [once() for _ in range(REPEATS)],
                {f"Lattigo's {name}": partial(peer.peer_run, REPEATS)},
                rounds=rounds,
                units=REPEATS,
                targets={f"Lattigo's {name}": 1},
                unit="call",
            )


def by_seal(primes, t):
    parameters = sealapi.EncryptionParameters(sealapi.SCHEME_TYPE.BFV)
    parameters.set_poly_modulus_degree(N)
    parameters.set_coeff_modulus([sealapi.Modulus(prime) for prime in primes])
    parameters.set_plain_modulus(t)
    context = sealapi.SEALContext(parameters, True, sealapi.SEC_LEVEL_TYPE.TC128)
    generator, key = sealapi.KeyGenerator(context), sealapi.RelinKeys()
    generator.create_relin_keys(key)
    a, b, product = (sealapi.Ciphertext(context) for _ in range(3))
    for text, ciphertext in (("2", a), ("3", b)):
        encryptor = sealapi.Encryptor(context, generator.secret_key())
        encryptor.encrypt_symmetric(sealapi.Plaintext(text), ciphertext)
    evaluator, plain = sealapi.Evaluator(context), sealapi.Plaintext()

    def multiply():
        evaluator.multiply(a, b, product)
        evaluator.relinearize_inplace(product, key)

    multiply()
    sealapi.Decryptor(context, generator.secret_key()).decrypt(product, plain)
    assert plain.to_string() == "6"
    return multiply


def against_seal(rounds):
    bfv = import_module("bfv")
    secret, messages = rng.integers(-1, 2, N), rng.integers(0, bfv.T, (2, N))
    a, b = (bfv.encrypt(secret, message) for message in messages)
    ours = partial(bfv.multiply, a, b, bfv.keys.prepare(bfv.relinearisation_key(secret)))
    assert np.array_equal(bfv.decrypt(secret, ours()), bfv.plain.multiply(*messages))
    work, peers = "BFV multiplication, relinearised", {"SEAL": by_seal(bfv.keys.moduli, bfv.T)}
    return compare(work, ours, peers, rounds=rounds, units=1, targets={"SEAL": 1}, unit="call")


def against_flint(rounds):
    q = 998244353
    a, b = rng.integers(0, q, (2, 2**19))
    x, y = (flint.nmod_poly(values.tolist(), q) for values in (a, b))
    assert x * y == flint.nmod_poly(convolve(a, b, q).tolist(), q)
    return timing.compare(
        "convolve, 2^19 by 2^19 modulo 998244353",
        partial(convolve, a, b, q),
        {"python-flint": lambda: x * y},
        rounds=min(rounds, 25),
        targets={"python-flint": 3},
    )


def against_python_integers(rounds):
    """The peer is numpy's arithmetic on object arrays, with no check of its input."""
    ring = Ring(N, find_primes(N, 55, 4))
    a, whole = rng.integers(0, np.array(ring.q)[:, None], (4, N)), prod(ring.q)
    units = [whole // q * pow(whole // q, -1, q) for q in ring.q]

    def join():
        return sum(row.astype(object) * unit for row, unit in zip(a, units, strict=True)) % whole

    def split():
        return np.stack([(integers % q).astype(np.int64) for q in ring.q])

    integers, peer = join(), "Python's integers"
    for method, operand, theirs in ((ring.to_rns, integers, split), (ring.from_rns, a, join)):
        assert np.array_equal(method(operand), theirs())
        work, ours = f"{method.__name__}, 4 primes of 55 bits", partial(method, operand)
        yield from compare(work, ours, {peer: theirs}, rounds=rounds, units=1, unit="call")


def against_kyber_py(rounds):
    kem, count = import_module("ml_kem").ML_KEM_768, 64
    seeds, messages = ([rng.bytes(size) for _ in range(count)] for size in (64, 32))

    def ours():
        public, private = kem.generate_keys(seeds)
        return kem.decapsulate(private, kem.encapsulate(public, messages)[1])

    def theirs():
        secrets = []
        for seed, message in zip(seeds, messages, strict=True):
            public, private = ML_KEM_768.key_derive(seed)
            ciphertext = ML_KEM_768._encaps_internal(public, message)[1]
            secrets.append(ML_KEM_768.decaps(private, ciphertext))
        return secrets

    assert ours() == theirs()
    return timing.compare(
        f"ML-KEM-768, all three steps, {count} at once",
        ours,
        {"kyber-py": theirs},
        rounds=min(rounds, 10),
        units=count,
        unit="exchange",
        targets={"kyber-py": 10},
    )


def main():
    options = timing.parser(__doc__).parse_args()
    parts = (
        against_seal,
        against_flint,
        against_python_integers,
        against_kyber_py,
        against_lattigo,
    )
    timing.report([row for part in parts for row in part(options.rounds)], options.json)


if __name__ == "__main__":
    main()
