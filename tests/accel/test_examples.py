"""The library's examples: as programs, and against what they claim to compute."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from kyber_py import ml_kem as kyber_py
from numpy.testing import assert_array_equal

EXAMPLES = Path(__file__).parents[2] / "accel" / "examples"
OUTPUTS = {
    "ml_kem": "100 of 100 shared secrets agree",
    "bfv": "squares from 3 on: 9 16 25 36 49",
    "tfhe": "squares modulo 7: 0 1 4 2 2 4 1 0",
}


def example(name, run_name=None):
    return SimpleNamespace(**runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name=run_name))


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_each_runs_and_says_that_it_is_for_teaching(path, capsys):
    assert "not for protecting real data" in example(path.stem, "__main__").__doc__
    assert capsys.readouterr().out.strip() == OUTPUTS[path.stem]


@pytest.mark.parametrize("name", ["ML_KEM_512", "ML_KEM_768", "ML_KEM_1024"])
def test_ml_kem_equals_kyber_py(name):
    ours, theirs = getattr(example("ml_kem"), name), getattr(kyber_py, name)
    rng = np.random.default_rng(0)
    seeds, messages = ([rng.bytes(size) for _ in range(4)] for size in (64, 32))
    public, private = ours.generate_keys(seeds)
    assert list(zip(public, private, strict=True)) == list(map(theirs.key_derive, seeds))
    secrets, ciphertexts = ours.encapsulate(public, messages)
    expected = list(map(theirs._encaps_internal, public, messages))
    assert list(zip(secrets, ciphertexts, strict=True)) == expected
    ciphertexts[1] = ciphertexts[1][:-1] + bytes([ciphertexts[1][-1] ^ 1])
    found = ours.decapsulate(private, ciphertexts)
    assert found == list(map(theirs.decaps, private, ciphertexts))
    assert list(map(bytes.__eq__, found, secrets)) == [True, False, True, True]


def test_bfv_multiplies_twice_and_rotates_every_slot():
    bfv, rng = example("bfv"), np.random.default_rng(0)
    secret, (x, y) = rng.integers(-1, 2, bfv.N), rng.integers(0, bfv.T, (2, 2, bfv.N // 2))
    a, b = (bfv.encrypt(secret, bfv.encode(rows)) for rows in (x, y))
    key = bfv.relinearisation_key(secret)
    product = bfv.multiply(bfv.multiply(a, b, key), b, key)
    turned = bfv.rotate(product, -7, bfv.rotation_key(secret, -7))
    assert_array_equal(bfv.decode(bfv.decrypt(secret, turned)), np.roll(x * y * y % bfv.T, 7, 1))


def test_an_external_product_multiplies_the_messages():
    tfhe, rng = example("tfhe"), np.random.default_rng(0)
    secret, message = rng.integers(0, 2, tfhe.N), rng.integers(0, 16, tfhe.N)
    factor = np.zeros(tfhe.N, int)
    factor[[0, 5, 500]] = 1, -1, 2
    ggsw, c = tfhe.encrypt_ggsw(secret, factor), tfhe.encrypt(secret, message * tfhe.STEP)
    found = tfhe.decrypt(secret, tfhe.external_product(ggsw, c))
    assert_array_equal(found, tfhe.ring.multiply(message, factor) % 16)
