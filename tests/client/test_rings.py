"""A remote ring gives the results, dtypes and kinds of error of `ringmill.Ring`."""

import inspect

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import integer_dtypes, mutually_broadcastable_shapes
from hypothesis.extra.numpy import unsigned_integer_dtypes as unsigned_dtypes

from client.arrays import assert_same_array
from ring_calls import option_values, ring_calls
from ringmill import Ring
from ringmill.rings import OPERATIONS
from ringmill_client import AsyncRemoteRing, RemoteRing, TooLargeError

METHODS = list(OPERATIONS)
RINGS = [
    {"n": 256, "q": 3329},
    {"n": 64, "q": 2**60 - 2**14 + 1, "order": "natural"},
    {"n": 4, "q": 17, "wrap": "cyclic", "root": 13},
    {"n": 32, "q": (12289, 8380417)},
    {"n": 4, "q": (17,), "root": (8,)},
    {"n": 5, "q": 2**64},
    {"n": 7, "q": 256, "wrap": "none"},
    {"n": 1, "q": 2},
]


def outcome(call):
    try:
        return call()
    except TypeError:
        return TypeError
    except ValueError:
        return ValueError


def assert_alike(mill, fields, method, *operands, **options):
    expected = outcome(lambda: getattr(Ring(**fields), method)(*operands, **options))
    if isinstance(to := options.get("to"), Ring):
        options["to"] = mill.ring(n=to.n, q=to.q, wrap=to.wrap)
    found = outcome(lambda: getattr(mill.ring(**fields), method)(*operands, **options))
    if isinstance(expected, type):
        assert found is expected
    else:
        assert_same_array(found, expected)
        assert found.flags.writeable
    return expected


@st.composite
def calls(draw):
    fields, method = draw(st.sampled_from(RINGS)), draw(st.sampled_from(METHODS))
    tail = (len(fields["q"]), fields["n"]) if isinstance(fields["q"], tuple) else (fields["n"],)
    shapes = draw(mutually_broadcastable_shapes(num_shapes=2, max_dims=3, max_side=3)).input_shapes
    operation, options = OPERATIONS[method], {}
    for option in operation.options:
        options[option.name] = draw(st.sampled_from(option_values(option, Ring(**fields))))
    if method == "shift":
        options["k"] = draw(st.sampled_from([-3, 2**70, np.full(shapes[1], -5), [[2**70], [1]]]))
        shapes = shapes[:1]
    if operation.values.takes_dtype:
        options["dtype"] = draw(st.sampled_from([None, None, np.uint64, "int32"]))
    if method == "matvec":
        height, width = draw(st.integers(1, 9)), draw(st.integers(1, 2))
        matrix = (width, height) if options["transpose"] else (height, width)
        shapes = [(*shapes[0][-1:], *matrix), (*shapes[1][-2:], width)]
    random, operands = np.random.default_rng(draw(st.integers(0, 99))), []
    for shape in shapes[: len(operation.operands)]:
        dtype = draw(integer_dtypes() | unsigned_dtypes())
        if fields["n"] == 256 and method == "matvec":  # one row must fit the cramped service
            dtype = np.dtype(np.int16)
        words = np.frombuffer(random.bytes(int(np.prod(shape + tail)) * dtype.itemsize), dtype)
        layout = draw(st.sampled_from([np.asarray, np.asfortranarray, np.ndarray.tolist, list]))
        operands.append(layout(words.reshape(shape + tail)))
    return fields, method, operands, options


@given(calls())
def test_any_call_equals_the_local_one_split_or_not(mill, cramped, call):
    fields, method, operands, options = call
    for client in (mill, cramped):
        assert_alike(client, fields, method, *operands, **options)


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=8)
@given(data=st.data(), fields=st.sampled_from(RINGS[2:]))
def test_each_row_of_the_table_is_served(cramped, method, data, fields):
    operands, options = data.draw(ring_calls(method, Ring(**fields)))
    assert_alike(cramped, fields, method, *operands, **options)


def test_products_that_do_not_wrap_can_be_summed_with_their_like(mill):
    fields, short, long = {"n": 2, "q": 17, "wrap": "none"}, [1, 2], [16, 9, 3]
    assert assert_alike(mill, fields, "add", long, long).tolist() == [15, 1, 6]
    assert assert_alike(mill, fields, "centered", long).tolist() == [-1, -8, 3]
    assert assert_alike(mill, fields, "subtract", long, short) is ValueError
    assert assert_alike(mill, fields, "multiply", long, long) is ValueError


@pytest.mark.parametrize("axis", [0, 1, -2])
def test_a_sum_of_more_terms_than_a_request_holds(cramped, axis):
    shape = (200, 3, 256) if axis == 0 else (3, 200, 256)
    a = np.random.default_rng(0).integers(0, 3329, shape)
    assert_alike(cramped, RINGS[0], "sum", a, axis)
    assert len(cramped.ring("ml-kem").sum(a[:0])) == shape[1]


def test_the_first_polynomial_with_no_inverse_is_named_across_requests(cramped):
    a = np.tile([1, 0, 0, 0], (5, 6, 1))
    a[3, 4] = a[4, 0] = 0
    with pytest.raises(ValueError, match=r"^a\[3\]\[4\] has no inverse in ring \(4, 17\)"):
        cramped.ring(n=4, q=17).inverse(a)


@pytest.mark.parametrize(
    ("method", "argument"),
    [
        *(("scale", c) for c in (1.0, True, "1", [1], None, -(7**9000))),
        *(("sum", axis) for axis in (-1, 1, -3, 2**70, 0.0, None)),
        *(("shift", k) for k in (0.5, True, [1, 2, 3], [[1], [2, 3]], [], np.uint64(2**64 - 1))),
        *(("automorphism", g) for g in (2, 0, 2**70, 3.0)),
        *(("decompose", bits) for bits in (0, 65, 2.0)),
        *((method, to) for method in ("convert", "switch") for to in (17, "ml-kem", Ring(8, 17))),
    ],
    ids=lambda value: repr(value)[:12] if not isinstance(value, int) or value > -9 else "huge",
)
def test_an_odd_option_has_the_local_outcome(mill, method, argument):
    name = (*OPERATIONS[method].operands, *(x.name for x in OPERATIONS[method].options))[1]
    assert_alike(mill, {"n": 4, "q": 17}, method, [[1, 2, 3, 4]] * 2, **{name: argument})


def test_an_outer_product_is_split_without_being_spelled_out(connect, cramped_url):
    client, ring = connect(cramped_url), Ring.named("ml-dsa")
    a, b = np.random.default_rng(0).integers(0, ring.q, (2, 9, 256))
    product = client.ring("ml-dsa").multiply(a[:, None], b)
    assert_same_array(product, ring.multiply(a[:, None], b))


def test_a_matrix_too_large_for_a_request_goes_by_rows(cramped):
    values = np.random.default_rng(0).integers(0, 8380417, (2, 21, 3, 256))
    fields = {"n": 256, "q": 8380417}
    assert assert_alike(cramped, fields, "matvec", values[:, 1:], values[0, 0]).shape == (
        2,
        20,
        256,
    )
    assert_alike(cramped, fields, "matvec", values[0].swapaxes(0, 1), values[:, 0], transpose=True)


def test_a_polynomial_too_large_for_a_request_is_refused(cramped):
    with pytest.raises(TooLargeError):
        cramped.ring("cryptonets").ntt([2**59] * 4096)


GOOD = [1, 2, 3, 4]


@pytest.mark.parametrize(
    "a",
    [
        [-(2**63), 2**64 - 1, 0, 1],
        [np.array([-1] * 4), np.array([2**64 - 1] * 4, np.uint64)],
        [np.int8(-1), np.uint64(2**63), 3, 4],
        np.array([2**63, -1, 0, 1], dtype=object),
        np.broadcast_to(np.int64(-7), (3, 4)),
        np.arange(16).reshape(2, 8)[::-1, ::2],
        range(4),
        tuple(GOOD),
        np.zeros((0, 4), np.int64),
        np.zeros((2, 0, 4), np.uint8),
        [2**64, 0, 0, 0],
        [-(2**63) - 1, 0, 0, 0],
        [1, 2, 3],
        [],
        [GOOD, [1, 2, 3]],
        [GOOD, 1],
        [1.0, 2, 3, 4],
        [True, 2, 3, 4],
        ["1", "2", "3", "4"],
        [None] * 4,
        np.ones(4),
        np.ones(4, bool),
        np.ones(3),
        np.ones(4, "m8[ns]"),
        "1234",
        b"1234",
        None,
        5,
    ],
    ids=lambda a: repr(a)[:40],
)
def test_unusual_and_wrong_operands(mill, a):
    assert_alike(mill, {"n": 4, "q": 17}, "multiply", a, GOOD)
    assert_alike(mill, {"n": 4, "q": 2**64}, "multiply", GOOD, a)
    assert_alike(mill, {"n": 4, "q": (17, 41)}, "ntt", [a, a])


def test_a_masked_value_is_not_taken_for_a_coefficient(mill):
    masked, ring = np.ma.array(GOOD, mask=[0, 1, 0, 0]), mill.ring(n=4, q=17)
    for a in (masked, [[GOOD, masked]]):
        with pytest.raises(ValueError, match="has masked values"):
            ring.multiply(a, GOOD)
    assert_alike(mill, {"n": 4, "q": 17}, "ntt", np.ma.array(GOOD))


def test_too_many_axes_are_named_as_the_cause(mill):
    deep = np.ones((1,) * 24 + (4,), int)
    for a in (deep, [deep.tolist()]):
        with pytest.raises(ValueError, match="a has more than 24 axes"):
            mill.ring(n=4, q=17).ntt(a)


@pytest.mark.parametrize(
    ("method", "shapes", "options"),
    [
        ("multiply", [(2, 4), (3, 4)], {}),
        ("matvec", [(2, 3, 4), (2, 4)], {}),
        ("matvec", [(2, 3, 4), (1, 4)], {}),
        ("matvec", [(3, 4), (3, 4)], {}),
        ("matvec", [(2, 0, 4), (0, 4)], {}),
        ("matvec", [(0, 2, 4), (2, 4)], {}),
        ("matvec", [(2, 3, 4), (3, 4)], {"domain": "time"}),
        ("matvec", [(2, 2, 4), (2, 4)], {"transpose": "no"}),
        *(
            ("ntt", [(4,)], {"dtype": d})
            for d in (np.int8, float, bool, "what", ">u4", int, object)
        ),
        *(("ntt", [(4,)], {"workers": workers}) for workers in (-1, None, 0, 1.5)),
    ],
)
def test_unusual_and_wrong_arguments(mill, method, shapes, options):
    operands = [np.ones(shape, np.int64) for shape in shapes]
    assert_alike(mill, {"n": 4, "q": 12289}, method, *operands, **options)


@pytest.mark.parametrize(
    "change",
    [
        *({"n": n} for n in (0, 2**17 + 1, 4.0, True, np.int8(4))),
        *({"q": q} for q in (1, 2**64 + 1, 17.0, "17", 16, [], [17, 17], [17, 18], np.uint8(17))),
        *({"root": root} for root in (3, 0, -2, 19, 2.0, [2])),
        {"wrap": "round"},
        {"wrap": None},
        {"wrap": "none"},
        {"order": "reversed"},
    ],
    ids=str,
)
def test_unusual_and_wrong_rings(mill, change):
    operand = [GOOD] * 2
    assert_alike(mill, {"n": 4, "q": 17} | change, "ntt", operand)


def test_names_mean_what_they_mean_to_the_service(mill):
    for named in mill.rings():
        remote, local = mill.ring(named.name.upper()), Ring.named(named.name)
        assert (remote.n, remote.q, named.root) == (local.n, local.q, local.root)
        assert (named.n, named.q) == (local.n, local.q)
    with pytest.raises(ValueError, match="ml-kem"):
        mill.ring("kyber")
    with pytest.raises(TypeError, match="either a name"):
        mill.ring("ml-kem", n=256, q=3329)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("remote", [RemoteRing, AsyncRemoteRing])
def test_the_arguments_are_the_same(remote, method):
    def arguments(ring):
        _, *rest = inspect.signature(getattr(ring, method)).parameters.values()
        return [(argument.name, argument.default, argument.kind) for argument in rest]

    assert arguments(remote) == [each for each in arguments(Ring) if each[0] != "out"]


@pytest.mark.parametrize("remote", [RemoteRing, AsyncRemoteRing])
def test_the_methods_are_the_rows_of_the_table(remote):
    methods = dict(inspect.getmembers(remote, inspect.isfunction))
    assert {name for name in methods if not name.startswith("_")} == set(OPERATIONS)
    awaited = {inspect.iscoroutinefunction(methods[name]) for name in OPERATIONS}
    assert awaited == {remote is AsyncRemoteRing}


def test_the_moduli_are_the_local_ones(mill):
    for fields in RINGS:
        remote, local = mill.ring(**fields), Ring(**fields)
        assert (remote.moduli, remote.modulus) == (local.moduli, local.modulus)
