"""The routes of the operations that take options, another ring or an exponent."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from ring_calls import refusal, ring_calls
from ringmill import Ring, find_primes
from ringmill.rings import OPERATIONS
from service.harness import npy_result, serving
from service.wire import assert_problem

SMALL = {"n": 4, "q": 17}
A = [1, 2, 3, 4]
RINGS = [Ring(4, 17), Ring(8, (17, 97)), Ring(3, 2**64, "cyclic"), Ring(2, 1000, "none")]


def as_json(value):
    if isinstance(value, Ring):
        q = list(value.q) if isinstance(value.q, tuple) else str(value.q)
        return {"n": value.n, "q": q, "wrap": value.wrap}
    if isinstance(value, np.ndarray):
        return value.tolist()
    return str(value) if type(value) is int and abs(value) > 2**53 else value


@pytest.mark.parametrize("name", OPERATIONS)
@settings(max_examples=8)
@given(data=st.data(), ring=st.sampled_from(RINGS))
def test_json_equals_the_library(service, name, data, ring):
    operands, options = data.draw(ring_calls(name, ring))
    fields = dict(zip(OPERATIONS[name].operands, operands, strict=True)) | options | {"ring": ring}
    response = service.http.post(f"/v1/{name}", json={k: as_json(x) for k, x in fields.items()})
    if refusal(name, ring, options):
        assert (response.status_code, response.json()["code"]) == (422, "invalid_operand")
    else:
        found = np.vectorize(int, [object])(np.array(response.json()["result"], object))
        assert found.tolist() == getattr(ring, name)(*operands, **options).tolist()


@pytest.mark.parametrize("k", [5, -3, str(2**200 + 5), [2**64 - 3, -1], [["7"], [2]]], ids=str)
def test_an_exponent_in_json(service, k):
    response = service.http.post("/v1/shift", json={"ring": {"n": 3, "q": 17}, "a": A[:3], "k": k})
    exact = np.vectorize(int, [object])(np.array(k, object)).tolist()
    assert response.json()["result"] == Ring(3, 17).shift(A[:3], exact).tolist()


def test_an_exponent_is_an_array_or_in_the_query_but_not_both(service):
    assert npy_result(service.post_npy("/v1/shift", A, k=1, **SMALL)).tolist() == [13, 1, 2, 3]
    assert npy_result(service.post_npy("/v1/shift", A, 1, **SMALL)).tolist() == [13, 1, 2, 3]
    assert_problem(service.post_npy("/v1/shift", A, 1, k=1, **SMALL), 400, "malformed_body")
    assert_problem(service.post_npy("/v1/shift", A, **SMALL), 400, "malformed_body")


def test_another_ring_has_a_name_or_a_modulus(service):
    kem, a = Ring.named("ml-kem"), np.arange(256) * 13
    for query, to, fields in (
        ({"to": "ml-dsa"}, Ring.named("ml-dsa"), "ml-dsa"),
        ({"to_q": 16}, Ring(256, 16), {"q": 16}),
        ({"to_q": "257,", "to_wrap": "cyclic"}, Ring(256, [257], "cyclic"), None),
    ):
        response = service.post_npy("/v1/switch", a, ring="ml-kem", **query)
        assert_array_equal(npy_result(response), kem.switch(a, to))
        body = {"ring": "ml-kem", "a": a.tolist(), "to": fields or as_json(to)}
        response = service.http.post("/v1/convert", json=body)
        assert response.json()["result"] == kem.convert(a, to).tolist()


@pytest.mark.parametrize(
    ("route", "fields", "code", "words"),
    [
        ("scale", {}, "invalid_field", "c is missing"),
        ("scale", {"c": 1.5}, "invalid_field", "not an integer"),
        ("scale", {"c": 1e30}, "invalid_field", "decimal string"),
        ("scale", {"c": "1" * 9999}, "invalid_field", "more than 2500 digits"),
        ("sum", {}, "invalid_operand", "it is one polynomial"),
        ("shift", {"k": [1, [2]]}, "invalid_operand", "lists of equal lengths"),
        ("shift", {"k": [True]}, "invalid_operand", "k[0] is true"),
        ("shift", {"k": None}, "invalid_operand", "k is null"),
        ("automorphism", {"g": 2}, "invalid_operand", "coprime to 2n = 8"),
        ("decompose", {"bits": 0}, "invalid_operand", "from 1 to 64"),
        ("convert", {"to": "ml-kem"}, "invalid_operand", "to has n = 256"),
        ("convert", {"to": {"q": [15]}}, "invalid_ring", "In to: Each prime"),
        ("convert", {"to": {"p": 5}}, "invalid_field", "'to.p' is not a field"),
    ],
)
def test_a_bad_option_is_named(service, route, fields, code, words):
    response = service.http.post(f"/v1/{route}", json={"ring": SMALL, "a": A, **fields})
    assert_problem(response, 422, code)
    assert words in response.json()["detail"]


def test_a_missing_option_is_named_in_npy(service):
    assert "scale needs c" in service.post_npy("/v1/scale", A, **SMALL).json()["detail"]
    assert "In to: Give" in service.post_npy("/v1/switch", A, **SMALL).json()["detail"]


def test_the_first_polynomial_with_no_inverse_is_named_across_slices(service):
    a = np.zeros((3, 2000, 256), np.int8)
    a[..., 0] = 1
    a[1, 1500] = a[2, 0] = 0
    problem = service.post_npy("/v1/inverse", a, ring="ml-dsa").json()
    assert (problem["code"], problem["index"]) == ("invalid_operand", [1, 1500])
    assert problem["detail"] == "a[1][1500] has no inverse in ring ml-dsa."


def test_one_wide_change_of_basis_is_sliced(service):
    primes = find_primes(8192, 60, 64)
    ring, to = Ring(8192, primes[:32]), Ring(8192, primes[32:])
    a = np.random.default_rng(0).integers(0, 2**60, (32, 8192))
    query = {"n": 8192, "q": ",".join(map(str, ring.q)), "to_q": ",".join(map(str, to.q))}
    before = service.metric("batch_size_count", operation="switch")
    assert_array_equal(npy_result(service.post_npy("/v1/switch", a, **query)), ring.switch(a, to))
    assert service.metric("batch_size_count", operation="switch") - before > 2


def test_a_long_ring_is_served_only_within_the_limits():
    n, q = 2**19, 998244353
    a = np.random.default_rng(0).integers(0, 9, n, np.int8)
    with serving("--max-queue-bytes", "32MiB") as service:
        product = npy_result(service.post_npy("/v1/multiply", a, a, n=n, q=q))
        assert_array_equal(product, Ring(n, q).multiply(a, a))
        for query, limit in (
            ({"n": n, "q": 2**64}, "max_queue_bytes"),
            ({"n": 2**24, "q": q}, "max_body_bytes"),
        ):
            response = service.post_npy("/v1/multiply", a, a, **query)
            assert_problem(response, 413, "too_large")
            assert limit in response.json()["detail"]
