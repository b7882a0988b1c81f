"""The examples, as programs, against a live service."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from dilithium_py.ml_dsa import ML_DSA_65
from kyber_py.ml_kem import ML_KEM_768

EXAMPLES = Path(__file__).parents[2] / "client" / "examples"
SEEDS = [bytes(32), bytes(range(32))]


@pytest.fixture
def example(url):
    def example(name, *arguments, status=0):
        ended = subprocess.run(
            [sys.executable, EXAMPLES / name, *arguments],
            env=os.environ | {"RINGMILL_URL": url},
            capture_output=True,
            text=True,
        )
        assert (ended.returncode, ended.stderr) == (status, "")
        return ended.stdout.strip()

    return example


def test_every_example_is_run_here():
    source = Path(__file__).read_text()
    assert [path.name for path in EXAMPLES.glob("*.py") if f'"{path.name}"' not in source] == []


def test_ring_lwe(example):
    assert example("ring_lwe.py") == "thirty-two bytes fill 256 places"


@pytest.mark.parametrize("seed", SEEDS, ids=bytes.hex)
def test_ml_kem_key_equals_kyber_pys(example, seed):
    assert example("ml_kem_keygen.py", seed.hex()) == ML_KEM_768.key_derive(seed * 2)[0].hex()


@pytest.mark.parametrize("seed", SEEDS, ids=bytes.hex)
def test_ml_dsa_key_equals_dilithium_pys(example, seed):
    assert example("ml_dsa_keygen.py", seed.hex()) == ML_DSA_65.key_derive(seed)[0].hex()


def test_cryptonets(example):
    label, *scores = example("cryptonets.py").split()
    assert (label, len(scores)) == ("scores:", 10)


def test_qtesla(example):
    assert example("qtesla.py") == "4 products from cpu equal the schoolbook's"


def test_manifest(example, tmp_path):
    (tmp_path / "inner").mkdir()
    for name in ("kept", "inner/edited", "lost\nline"):
        (tmp_path / name).write_text(name)
    paths = tmp_path, tmp_path / "manifest.json"
    assert example("manifest.py", "write", *paths) == "3 files listed"
    assert example("manifest.py", "verify", *paths) == ""
    (tmp_path / "inner/edited").write_text("changed")
    (tmp_path / "lost\nline").rename(tmp_path / "renamed")
    assert example("manifest.py", "verify", *paths, status=1).splitlines() == [
        "changed: 'inner/edited'",
        r"missing: 'lost\nline'",
        "new: 'renamed'",
    ]
