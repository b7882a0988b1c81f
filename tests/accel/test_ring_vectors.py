"""Rings against other libraries' outputs and published test data."""

from itertools import count

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sympy.ntheory import is_primitive_root

from accel.ring_definition import reversed_bits
from accel.ring_vectors import labelled, published, recorded, summary
from ringmill import Ring


def root_of_lattigo(n, q):
    generator = next(g for g in count(3) if is_primitive_root(g, q))
    return pow(generator, (q - 1) // (2 * n), q)


def x_to_the_first(n):
    return np.eye(1, n, 1, np.int64)[0]


@pytest.mark.usefixtures("kernel_set")
class TestRecorded:
    def test_products_of_flint(self):
        for case in recorded("library_products"):
            n, q = case["n"], case["q"]
            a, b = labelled(case["label_a"], n, q), labelled(case["label_b"], n, q)
            assert a[:8].tolist() == case["a_head"]
            assert summary(Ring(n, q).multiply(a, b)) == case["product"], (n, q)

    @pytest.mark.parametrize("library", ["seal", "lattigo"])
    def test_transforms(self, library):
        for case in recorded("library_ntt"):
            n, q, theirs = case["n"], case["q"], case[library]
            ring = Ring(n, q, root=None if library == "seal" else root_of_lattigo(n, q))
            a = labelled(case["label"], n, q)
            a_hat = ring.ntt(a)
            assert {"psi": ring.root, **summary(a_hat)} == theirs, ring
            assert ring.intt(a_hat).tolist() == a.tolist(), ring

    def test_cyclic_transforms_of_sympy_and_galois(self):
        for case in recorded("cyclic_sympy_galois"):
            ring = Ring(case["n"], case["q"], "cyclic", case["omega"], "natural")
            assert ring.ntt(case["a"]).tolist() == case["a_hat"]
            assert ring.intt(case["a_hat"]).tolist() == case["a"]

    def test_pitfalls(self):
        for case in recorded("pitfalls"):
            product = Ring(case["n"], case["q"]).multiply(case["a"], case["b"])
            assert product.tolist() == case["product"], case["name"]


@pytest.mark.usefixtures("kernel_set")
class TestPublished:
    def test_ml_kem(self):
        ring = Ring.named("ml-kem")
        vectors = published("mlkem_cctv")
        assert ring.root == vectors["zeta"]
        for case in vectors["cases"]:
            for pair in case["ntt"]:
                assert ring.ntt(pair["a"]).tolist() == pair["a_hat"]
                assert ring.intt(pair["a_hat"]).tolist() == pair["a"]
            keys, message = case["keygen"], case["decrypt"]
            a_s = ring.matvec(keys["A_hat"], keys["s_hat"], domain="ntt")
            assert ring.add(a_s, keys["e_hat"]).tolist() == keys["t_hat"]
            (s_u,) = ring.matvec([message["s"]], message["u"])
            assert ring.subtract(message["v"], s_u).tolist() == message["w"]

    def test_ml_dsa_keys(self):
        ring = Ring.named("ml-dsa")
        vectors = published("mldsa_acvp_keygen")
        assert ring.root == vectors["psi"]
        for case in vectors["cases"]:
            by_transform = ring.intt(ring.matvec(case["A_hat"], ring.ntt(case["s1"]), "ntt"))
            assert ring.add(by_transform, case["s2"]).tolist() == case["t"]
            assert_array_equal(ring.matvec(ring.intt(case["A_hat"]), case["s1"]), by_transform)

    @pytest.mark.parametrize("q", [12289, 8192, 8380417, 10**15, 2**64 - 2**32 + 1, 2**64])
    def test_falcon_keys_solve_the_ntru_equation(self, q):
        vectors = published("falcon_ntru_keys")
        for case in vectors["cases"]:
            ring = Ring(case["n"], q)
            products = ring.multiply([case["f"], case["g"]], [case["G"], case["F"]])
            expected = [vectors["constant"] % q] + [0] * (ring.n - 1)
            assert ring.subtract(*products).tolist() == expected

    def test_falcon_roots(self):
        vectors = published("falcon_roots")
        q, twiddles = vectors["q"], vectors["c_reference_twiddles"]
        for case in vectors["cases"]:
            n = case["n"]
            points = Ring(n, q, root=vectors["psi_1024"] ** (1024 // n)).ntt(x_to_the_first(n))
            # The C code's last layer takes the value at w and then at -w.
            assert (points[::2] * vectors["montgomery_r"] % q).tolist() == twiddles[n // 2 : n]
            assert sorted(points) == sorted(case["falcon_py_points"])

    def test_hexl(self):
        for case in published("hexl_unit")["cases"]:
            ring = Ring(case["n"], case["q"])
            assert ring.root == case["psi"]
            assert ring.ntt(case["a"]).tolist() == case["a_hat"]
            assert ring.intt(case["a_hat"]).tolist() == case["a"]

    def test_seal_and_openfhe(self):
        seal, openfhe = published("seal_openfhe_unit")["cases"]
        ring = Ring(seal["n"], seal["q"])
        powers = [pow(ring.root, reversed_bits(i, ring.n), ring.q) for i in range(ring.n)]
        assert powers == seal["root_powers"]
        assert ring.ntt(x_to_the_first(ring.n))[::2].tolist() == powers[ring.n // 2 :]
        product = Ring(openfhe["n"], openfhe["q"]).multiply(openfhe["a"], openfhe["b"])
        assert product.tolist() == openfhe["product"]
