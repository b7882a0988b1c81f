"""The ring routes in JSON and .npy, on a real process."""

import io
import pickle

import numpy as np
import pytest
from numpy.lib import format as npy_format
from numpy.testing import assert_array_equal

from ringmill import Ring
from ringmill.rings import OPERATIONS
from service.harness import npy_bytes, npy_result
from service.wire import assert_problem

SMALL = {"n": 4, "q": 17}
A, B = [1, 2, 3, 4], [5, 6, 7, 8]
NPY = {"Content-Type": "application/x-npy"}
RNS = (1073479681, 1152921504606584833)

RINGS = {
    "ml-dsa": {"n": 256, "q": 8380417},
    "ml-kem": {"n": 256, "q": 3329},
    "60 bits": {"n": 64, "q": 1152921504606830593},
    "natural": {"n": 8, "q": 17, "root": 5, "order": "natural"},
    "cyclic": {"n": 16, "q": 998244353, "wrap": "cyclic"},
    "rns": {"n": 32, "q": RNS},
    "one limb": {"n": 32, "q": RNS[:1]},
}
PRODUCT_ONLY = {
    "2^64": {"n": 16, "q": 2**64},
    "ntru": {"n": 509, "q": 2048, "wrap": "cyclic"},
    "no wrap": {"n": 5, "q": 1000, "wrap": "none"},
}
BROADCASTING = {
    name: row
    for name, row in OPERATIONS.items()
    if not row.options and row.operands in (("a",), ("a", "b")) and not row.verify
}
CASES = [
    (name, operation)
    for name in RINGS | PRODUCT_ONLY
    for operation, row in BROADCASTING.items()
    if name in RINGS or not row.needs_transform
]


def polynomials(fields, *batch, seed=0):
    limbs = (len(fields["q"]),) if isinstance(fields["q"], tuple) else ()
    shape = (*batch, *limbs, fields["n"])
    return np.random.default_rng(seed).integers(-(2**63), 2**63, shape, dtype=np.int64)


def as_query(fields):
    q = fields["q"]
    return fields | {"q": "".join(f"{limb}," for limb in q) if isinstance(q, tuple) else q}


def as_json(fields):
    return fields | {"q": list(fields["q"]) if isinstance(fields["q"], tuple) else str(fields["q"])}


def test_known_product(service):
    response = service.http.post("/v1/multiply", json={"ring": SMALL, "a": A, "b": B})
    assert response.json() == {"result": [12, 15, 2, 9]}
    assert response.headers["ringmill-backend"] == "cpu"


def test_ml_dsa_by_name_as_curl_would_send_it(service):
    x, last = [0, 1] + [0] * 254, [0] * 255 + [1]
    body = f'\ufeff{{"ring": "ML-DSA", "a": {x}, "b": {last}}}\r\n'
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    response = service.http.post("/v1/multiply", content=body.encode(), headers=headers)
    assert response.json()["result"] == [8380416] + [0] * 255


@pytest.mark.parametrize(("name", "operation"), CASES)
def test_both_forms_equal_the_library(service, name, operation):
    fields = (RINGS | PRODUCT_ONLY)[name]
    operands = {"a": polynomials(fields, 2, 1), "b": polynomials(fields, 3, seed=1).view(np.uint64)}
    if "b" not in OPERATIONS[operation].operands:
        del operands["b"]
    expected = getattr(Ring(**fields), operation)(*operands.values())

    binary = npy_result(
        service.post_npy(f"/v1/{operation}", *operands.values(), **as_query(fields))
    )
    assert binary.dtype == expected.dtype
    assert_array_equal(binary, expected)

    body = {"ring": as_json(fields)} | {key: value.tolist() for key, value in operands.items()}
    listed = service.http.post(f"/v1/{operation}", json=body).json()["result"]
    as_strings = np.max(np.array(fields["q"], object)) > 2**53
    assert listed == (expected.astype(str) if as_strings else expected).tolist()


@pytest.mark.parametrize("name", ["ml-kem", "rns"])
@pytest.mark.parametrize("domain", ["coefficient", "ntt"])
@pytest.mark.parametrize("transpose", [False, True])
def test_matvec(service, name, domain, transpose):
    fields, options = RINGS[name], {"domain": domain, "transpose": transpose}
    matrix, vector = polynomials(fields, 2, 3), polynomials(fields, 4, 2 if transpose else 3)
    expected = Ring(**fields).matvec(matrix, vector, **options)
    response = service.post_npy("/v1/matvec", matrix, vector, **as_query(fields), **options)
    assert_array_equal(npy_result(response), expected)
    body = {"ring": as_json(fields), "matrix": matrix.tolist(), "vector": vector.tolist()}
    listed = service.http.post("/v1/matvec", json=body | options).json()["result"]
    assert_array_equal(np.array(listed).astype(np.int64), expected)


@pytest.mark.parametrize("operation", OPERATIONS)
def test_each_row_of_the_table_is_documented_listed_and_counted(service, operation):
    route = service.http.get("/openapi.json").json()["paths"][f"/v1/{operation}"]["post"]
    example = route["requestBody"]["content"]["application/json"]["example"]
    before = service.metric("items_total", operation=operation)
    result = service.http.post(f"/v1/{operation}", json=example).json()["result"]
    ring = Ring(**example.pop("ring"))
    example |= {"to": Ring(**example["to"])} if "to" in example else {}
    assert result == getattr(ring, operation)(**example).tolist()
    items = service.metric("items_total", operation=operation) - before
    assert items == (2 if operation == "matvec" else 1)
    assert operation in service.backend("cpu")["abilities"]["operations"]


def test_centered_takes_no_dtype(service):
    response = service.post_npy("/v1/centered", A, dtype="int8", **SMALL)
    assert (response.status_code, response.json()["code"]) == (422, "invalid_parameter")


def test_big_batches_come_back_whole(service):
    fields = RINGS["ml-dsa"]
    a, b = polynomials(fields, 3, 2000), polynomials(fields, 3, 1, seed=1)
    expected = Ring(**fields).multiply(a, b)
    result = npy_result(service.post_npy("/v1/multiply", a, b, ring="ml-dsa", dtype="uint32"))
    assert result.dtype == np.uint32
    assert_array_equal(result, expected)
    body = {"ring": "ml-dsa", "a": a[:, :200].tolist(), "b": b.tolist()}
    assert_array_equal(
        service.http.post("/v1/multiply", json=body).json()["result"], expected[:, :200]
    )


def test_arrays_as_numpy_really_saves_them(service):
    a = np.array([[1, -2, 3, 4], [5, 6, -7, 8], [9, 1, 2, 3]])
    expected = Ring(4, 17).multiply(a, B)
    for first in (a.astype(np.int8), a.astype(">i4"), np.asfortranarray(a)):
        # After twelve bytes of int8, the second array is not aligned.
        assert_array_equal(
            npy_result(service.post_npy("/v1/multiply", first, B, **SMALL)), expected
        )
    for version in ((2, 0), (3, 0)):
        stream = io.BytesIO()
        npy_format.write_array(stream, a, version)
        body = stream.getvalue() + npy_bytes(B)
        response = service.http.post("/v1/multiply", content=body, params=SMALL, headers=NPY)
        assert_array_equal(npy_result(response), expected)


def test_empty_batch(service):
    empty = claiming((10**12, 0, 4))[:-32]
    response = service.http.post("/v1/ntt", content=empty, params=SMALL, headers=NPY)
    assert b"'shape': (1000000000000, 0, 4)" in response.content
    assert npy_result(service.post_npy("/v1/ntt", np.empty((0, 4), int), **SMALL)).shape == (0, 4)


def test_json_integers_are_exact(service):
    q = 2**64 - 59
    a = [str(2**64 - 1), -(2**63), 2**64 - 1, "-1"]
    body = {"ring": {"n": "4", "q": q}, "a": a, "b": [1, 0, 0, 0]}
    expected = [str(int(value) % q) for value in a]
    assert service.http.post("/v1/multiply", json=body).json()["result"] == expected


@pytest.mark.parametrize(
    ("change", "code", "phrase"),
    [
        ({"b": [B, B, [1, 2, 3]]}, "invalid_operand", "b[2] has 3 coefficients"),
        ({"a": [1, 2.0, 3, 4]}, "invalid_operand", "a[1] is 2.0, not an integer"),
        ({"a": [[1, 2, True, 4]]}, "invalid_operand", "a[0][2] is true"),
        ({"a": [1, None, 3, 4]}, "invalid_operand", "a[1] is null"),
        ({"a": [1, "0x2", 3, 4]}, "invalid_operand", "a[1] is '0x2'"),
        ({"a": [2**64, 2, 3, 4]}, "invalid_operand", "a[0] is not an integer that fits 64 bits"),
        ({"a": [str(2**64), 2, 3, 4]}, "invalid_operand", "a[0]"),
        ({"a": [1, [2], 3, 4]}, "invalid_operand", "a"),
        ({"a": "1234"}, "invalid_operand", "not a list"),
        ({"a": [A, A], "b": [B, B, B]}, "invalid_operand", "broadcast"),
        ({"ring": "kyber"}, "invalid_ring", "ml-kem"),
        ({"ring": {"n": 4}}, "invalid_ring", "both n and q"),
        ({"ring": {"n": 4, "q": 1}}, "invalid_ring", "q"),
        ({"ring": {"n": 10**9, "q": 17}}, "invalid_ring", "n"),
        ({"ring": {"n": 4, "q": 17, "root": 4}}, "invalid_ring", "root"),
        ({"ring": {"n": 4, "q": 2**64}}, "invalid_field", "decimal string"),
        ({"ring": {"n": True, "q": 17}}, "invalid_field", "ring.n is true"),
        ({"ring": {"n": 4, "q": 17, "psi": 2}}, "invalid_field", "'ring.psi' is not a field"),
        ({"ring": 5}, "invalid_field", "ring must be a name"),
        ({"c": A}, "invalid_field", "'c' is not a field here. Known: ring, a, b."),
    ],
)
def test_bad_json_names_the_place(service, change, code, phrase):
    response = service.http.post("/v1/multiply", json={"ring": SMALL, "a": A, "b": B} | change)
    assert_problem(response, 422, code, phrase)


def test_missing_field_and_misplaced_parameter(service):
    response = service.http.post("/v1/multiply", json={"ring": SMALL, "a": A})
    assert_problem(response, 422, "invalid_field", "b is missing")
    response = service.http.post("/v1/ntt?ring=ml-dsa", json={"a": A})
    assert_problem(response, 422, "invalid_parameter", "go in the body")


def test_ring_without_a_transform_says_why(service):
    response = service.http.post("/v1/ntt", json={"ring": "saber", "a": [0] * 256})
    assert_problem(response, 422, "invalid_operand", "prime")


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        (b"", "not JSON"),
        (b'{"a": [1,\n]}', "line"),
        (b"\xff{}", "not JSON"),
        (npy_bytes(A), ".npy"),
    ],
)
def test_not_json(service, body, phrase):
    response = service.http.post("/v1/ntt", content=body)
    assert_problem(response, 400, "malformed_body", phrase, "application/x-npy")


def header(text):
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text.encode()


def claiming(shape, descr="<i8"):
    return header(repr({"descr": descr, "fortran_order": False, "shape": shape})) + bytes(32)


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        (b"", "ends before a"),
        (npy_bytes(A)[:-1], "but 31 follow"),
        (npy_bytes(A, A), "bytes follow a"),
        (claiming((10**12, 4)), "promises shape"),
        (claiming((-1, 4)), "no valid"),
        (claiming((10**30, 0, 4)), "no valid"),
        (claiming((1,) * 40 + (4,)), "more than 24 axes"),
        (claiming((4,), "nonsense"), "no valid"),
        (header("(" * 3000), "no valid"),
        (header("{[]: 1}"), "no valid"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "no valid"),
        (pickle.dumps(A), "no valid"),
    ],
    ids=range(12),
)
def test_npy_that_lies(service, body, phrase):
    response = service.http.post("/v1/ntt", content=body, params=SMALL, headers=NPY)
    assert_problem(response, 400, "malformed_body", phrase)


@pytest.mark.parametrize(
    ("array", "phrase"),
    [
        (np.array(A, object), "pickled"),
        (np.array(A, float), "float64"),
        (np.array(A, bool), "bool"),
        (np.array(5), "a"),
        (np.arange(5), "5 coefficients"),
    ],
)
def test_npy_of_the_wrong_kind(service, array, phrase):
    assert_problem(service.post_npy("/v1/ntt", array, **SMALL), 422, "invalid_operand", phrase)


def test_dtype_too_narrow(service):
    response = service.post_npy("/v1/ntt", np.zeros(256, int), ring="ml-dsa", dtype="uint16")
    assert_problem(response, 422, "invalid_operand", "uint16")


@pytest.mark.parametrize("shape", [(1, 3, 20, 4096), (1, 131072)])
def test_long_json_reply_of_any_shape(service, shape):
    ring = {"n": shape[-1], "q": 1152921504606584833}
    a = np.random.default_rng(1).integers(0, 10, shape)
    listed = service.http.post("/v1/ntt", json={"ring": ring, "a": a.tolist()}).json()["result"]
    assert listed == Ring(**ring).ntt(a).astype(str).tolist()
