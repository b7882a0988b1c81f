"""Ring as a caller meets it: fields, the forms of operands, and what it says of bad ones."""

import array
import copy
import dataclasses
import pickle
import re
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from ringmill import Ring

SMALL = Ring(4, 17)
A, B, PRODUCT = [1, 2, 3, 4], [5, 6, 7, 8], [12, 15, 2, 9]


def refused(error, message):
    return pytest.raises(error, match=re.escape(message))


def test_a_name_is_only_short_for_n_and_q():
    ring = Ring.named("ML-Kem")
    assert ring == Ring(np.int16(256), np.uint64(3329)) == Ring(256, 3329, root=17 - 3329)
    assert repr(ring) == "Ring(n=256, q=3329, wrap='negacyclic', root=17, order='bit-reversed')"
    assert Ring.named("ml-dsa", order="natural", root=1753**3) == Ring(
        256, 8380417, root=1753**3 % 8380417, order="natural"
    )


def test_rings_are_values():
    rings = [
        *(SMALL, Ring(8, 17), Ring(4, 97), Ring(4, [17]), Ring(4, (17, 97)), Ring(4, 2**64)),
        *(Ring(4, 17, "cyclic"), Ring(4, 17, "none"), Ring(4, 17, root=8)),
        Ring(4, 17, order="natural"),
    ]
    copies = [*pickle.loads(pickle.dumps(rings)), *map(copy.deepcopy, rings)]
    assert len({*rings, *copies}) == len(rings)
    assert copies[0].multiply(A, B).tolist() == PRODUCT
    with pytest.raises(dataclasses.FrozenInstanceError):
        SMALL.q = 97


@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        ((0, 17), ValueError, "n is 0, but must be from 1 to 16777216"),
        ((2**24 + 1, 17), ValueError, "n is 16777217"),
        ((4.0, 17), TypeError, "n must be an integer, not 4.0"),
        ((True, 17), TypeError, "n must be an integer, not True"),
        ((4, 1), ValueError, "q is 1, but must be from 2 to 2^64"),
        ((4, 2**64 + 1), ValueError, "q is 18446744073709551617"),
        ((4, -(10**5000)), ValueError, "q is a negative number of 16610 bits"),
        ((4, "17"), TypeError, "q must be an integer, not '17'"),
        ((4, 17, "Cyclic"), ValueError, "must be 'negacyclic', 'cyclic' or 'none'"),
        ((4, 17, None), ValueError, "wrap is None"),
        ((4, 17, "cyclic", None, "reversed"), ValueError, "order is 'reversed'"),
        ((4, 17, "negacyclic", 4), ValueError, "unity of order 8 modulo 17. The smallest is 2"),
        ((4, 17, "negacyclic", 3), ValueError, "not a primitive root"),
        ((4, 17, "cyclic", 2), ValueError, "order 4 modulo 17. The smallest is 4"),
        ((1, 17, "cyclic", 16), ValueError, "The smallest is 1"),
        ((4, 17, "negacyclic", [2]), ValueError, "root is a list"),
        ((4, 16, "negacyclic", 3), ValueError, "root was given, but the ring has no transform"),
        ((4, []), ValueError, "q has 0 entries"),
        ((4, [17] * 129), ValueError, "an RNS ring has 1 to 128"),
        ((4, [17, 97.0]), TypeError, "q[1] must be an integer"),
        ((4, [17, 97, 17]), ValueError, "q[2] repeats 17"),
        ((4, [17, 43]), ValueError, "q[1] has none: q = 43 is not 1 modulo 8"),
        ((4, [17, 97], "negacyclic", 2), ValueError, "root must be a list of 2"),
        ((4, [17, 97], "negacyclic", [2, 2]), ValueError, "root[1] is 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_fields(fields, error, message):
    with refused(error, message):
        Ring(*fields)


def test_an_unknown_name_lists_the_names():
    with refused(ValueError, "No ring is named 'kyber'. The names are ml-kem, ml-dsa"):
        Ring.named("kyber")
    with refused(TypeError, "must be a string"):
        Ring.named(256)


@pytest.mark.parametrize(
    ("ring", "reason"),
    [
        (Ring(256, 8192), "q = 8192 is not prime. The nearest prime that has one is 7681"),
        (Ring(512, 3329), "is not 1 modulo 1024. The nearest prime that has one is 12289"),
        (Ring(4, 2), "q = 2 is not 1 modulo 8. The nearest prime that has one is 17"),
        (Ring(1024, 2**64), "The nearest prime that has one is 18446744073709547521"),
        (Ring(701, 8192, "cyclic"), "not a power of two. n = 1024 has one with q = 12289"),
        (Ring(4, 17, "none"), "wrap is 'none'"),
    ],
)
def test_a_ring_without_a_transform_says_why(ring, reason):
    a = np.zeros(ring.n, np.int64)
    assert ring.root is None
    for call in (ring.ntt, ring.intt, lambda a: ring.pointwise(a, a)):
        with refused(ValueError, reason):
            call(a)
    with refused(ValueError, reason):
        ring.matvec([[a]], [a], "ntt")


def unaligned(values):
    return np.frombuffer(b"?" + np.array(values, "<i8").tobytes(), "<i8", offset=1)


@pytest.mark.parametrize(
    "a",
    [
        tuple(A),
        range(1, 5),
        array.array("h", A),
        memoryview(bytes(A)),
        np.array(A, ">i4"),
        np.array(A, ">u8"),
        np.array(A, object),
        np.array(A[::-1])[::-1],
        np.repeat(A, 3)[::3],
        unaligned(A),
        [np.int8(1), np.uint64(2), 3, np.int64(4)],
        [1 - 17 * 2**58, 2 + 17 * 10**18, 3, 4],
        [np.int64(1 - 17), np.uint64(2 + 17 * 10**18), 3, 4],
    ],
    ids=lambda form: type(form).__name__,
)
def test_forms_of_one_polynomial(a):
    assert SMALL.multiply(a, B).tolist() == SMALL.multiply(np.array(B), a).tolist() == PRODUCT
    assert SMALL.add(a, [0] * 4).tolist() == A


@pytest.mark.parametrize(
    "a",
    [
        [A, tuple(A)],
        [np.array(A, np.uint64), np.array(A, np.int8) - 17],
        np.asfortranarray([A, A]),
        np.broadcast_to(np.array(A, ">i2"), (2, 4)),
        np.array([A, A], object),
        np.ma.array([A, A]),
    ],
)
def test_forms_of_a_batch(a):
    assert SMALL.multiply(a, np.array([B, B])).tolist() == [PRODUCT] * 2


def test_operands_are_left_alone_and_results_are_new():
    a = np.array([A, B]) - 17
    a.flags.writeable = False
    for result in (SMALL.multiply(a, a), SMALL.ntt(a), SMALL.add(a, a), SMALL.centered(a)):
        assert (result.flags.c_contiguous, result.flags.writeable) == (True, True)
    assert_array_equal(a + 17, [A, B])


@pytest.mark.parametrize("ring", [SMALL, Ring(4, 2**64, "none")])
def test_empty_batches(ring):
    length = len(ring.multiply(A, B))
    nothing = np.empty((0, 4), np.int64)
    assert ring.multiply(nothing, nothing).shape == ring.multiply(A, nothing).shape == (0, length)
    assert ring.add(nothing, A).shape == (0, 4)
    assert ring.matvec(np.empty((0, 1, 4), int), [A]).shape == (0, length)
    assert ring.matvec(np.empty((2, 0, 4), int), nothing).tolist() == [[0] * length] * 2


def nested(depth):
    return [nested(depth - 1)] if depth else A


@pytest.mark.parametrize(
    ("b", "error", "message"),
    [
        ([1, 2, 3], ValueError, "b has 3 coefficients, but ring (4, 17) needs 4."),
        ([], ValueError, "b has 0 coefficients"),
        ([A, A, [1, 2, 3]], ValueError, "b[2] has 3 coefficients, but ring (4, 17) needs 4."),
        ([[1], A], ValueError, "b[0] has 1 coefficients"),
        (np.zeros((2, 5), int), ValueError, "Each row of b has 5 coefficients"),
        ([[A, A], [A]], ValueError, "b[1] has 1 rows, but those before it have 2"),
        ([A, 7], ValueError, "b[1] is 7, where a list is expected"),
        ([1, 2, [3], 4], TypeError, "b[2] is a list, but must be an integer"),
        ([1, 2, 3.0, 4], TypeError, "b[2] is 3.0, but must be an integer"),
        ([A, [1, True, 3, 4]], TypeError, "b[1][1] is True"),
        ([1, 2, 3, np.True_], TypeError, "b[3] is True"),
        ([1, 2, 3, None], TypeError, "b[3] is None"),
        ([1, 2, 3, "4"], TypeError, "b[3] is '4'"),
        ([A, np.ones(4)], TypeError, "b[1][0] is 1.0"),
        (np.array([1, 2, 3.5, 4], object), TypeError, "b[2] is 3.5"),
        (np.ones(4), TypeError, "b holds float64 values"),
        (np.ones(4, bool), TypeError, "b holds bool values"),
        (np.ones(4, "m8[s]"), TypeError, "b holds timedelta64[s] values"),
        (np.ma.array(A, mask=[0, 1, 0, 0]), ValueError, "b has masked values"),
        (5, TypeError, "b must be a list or array of integers, not 5"),
        (None, TypeError, "not None"),
        ("1234", TypeError, "not '1234'"),
        ({"a": 1}, TypeError, "not a dict"),
        ([A, [0, 0, 2**64, 0]], ValueError, "b[1][2] is 18446744073709551616, but coefficients"),
        ([-(2**63) - 1, 0, 0, 0], ValueError, "b[0] is -9223372036854775809"),
        ([0, 10**5000, 0, 0], ValueError, "b[1] is a number of 16610 bits"),
        (nested(100), ValueError, "b has more than 24 axes"),
        (np.zeros((1,) * 24 + (4,), int), ValueError, "b has more than 24 axes"),
        (np.array([A] * 3), ValueError, "a has shape (2, 4) and b has shape (3, 4)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_operands(b, error, message):
    for operation in (SMALL.multiply, SMALL.pointwise, SMALL.add):
        with refused(error, message):
            operation(np.array([A, A]), b)


def test_a_message_uses_the_rings_name():
    with refused(ValueError, "b[2] has 255 coefficients, but ring ml-kem needs 256."):
        Ring(256, 3329).multiply([0] * 256, [[0] * 256, [0] * 256, [0] * 255])


def test_a_ragged_list_is_refused_without_the_memory_that_its_first_rows_promise():
    ragged = [[[A, *[[]] * 9999], *[[]] * 9999], *[[]] * 9999]
    tracemalloc.start()
    with refused(ValueError, "a[0][0][1] has 0 coefficients"):
        SMALL.ntt(ragged)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2**20


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (([A], [A]), ValueError, "matrix has shape (1, 4), but must be (..., k, l, 4)"),
        (([[A]], A), ValueError, "vector has shape (4,), but must be (..., l, 4)"),
        (([[A, A]], [A]), ValueError, "vector has 1 polynomials, but each row of matrix has 2"),
        (([[A, A]], [A, A], "ntt", True), ValueError, "each column of matrix has 1"),
        (([[[A]]] * 2, [[A]] * 3), ValueError, "matrix has shape (2, 1, 1, 4) and vector"),
        (([[A, [1]]], [A, A]), ValueError, "matrix[0][1] has 1 coefficients"),
        (([[A]], [A], "NTT"), ValueError, "must be 'coefficient' or 'ntt'"),
        (([[A]], [A], "ntt", "false"), TypeError, "transpose must be true or false"),
    ],
)
def test_bad_matvec(arguments, error, message):
    with refused(error, message):
        SMALL.matvec(*arguments)


@pytest.mark.parametrize(
    ("q", "default"), [(2, "int64"), (2**63, "int64"), (2**63 + 1, "uint64"), (2**64, "uint64")]
)
def test_default_result_type(q, default):
    ring, a = Ring(4, q), np.array(A, np.uint8)
    assert ring.multiply(a, a).dtype == ring.add(A, a).dtype == default
    assert ring.centered(a).dtype == np.int64


@pytest.mark.parametrize("a", [A, np.array(A)])
def test_a_result_type_must_hold_every_residue(a):
    assert Ring(4, 128).multiply(a, a, "int8").dtype == np.int8
    assert Ring(4, 256).multiply(a, a, np.uint8).dtype == np.uint8
    for q, dtype, error, message in [
        (129, "int8", ValueError, "cannot hold q - 1 = 128. The narrowest that can is uint8"),
        (2**64, int, ValueError, "The narrowest that can is uint64"),
        (2, bool, TypeError, "must be an integer type"),
        (2, float, TypeError, "must be an integer type"),
        (2, ">u2", TypeError, "byte order"),
        (2, "word", TypeError, "dtype is 'word', which is not a numpy type"),
    ]:
        with refused(error, message):
            Ring(4, q).multiply(a, a, dtype)


@pytest.mark.parametrize(
    ("workers", "error"), [(0, ValueError), (1.0, TypeError), (True, TypeError)]
)
def test_bad_workers(workers, error):
    with refused(error, "workers"):
        SMALL.multiply(np.array(A), np.array(B), workers=workers)


def test_whole_products_can_be_added_and_centred():
    ring = Ring(2, 101, "none")
    product = ring.multiply([1, -2], [3, 4])
    assert ring.centered(ring.add(product, product)).tolist() == [6, -4, -16]
    with refused(ValueError, "a has 3 coefficients, but b has 2"):
        ring.add(product, [1, 2])
    with refused(ValueError, "a has 3 coefficients, but ring (2, 101) needs 2"):
        ring.multiply(product, product)
