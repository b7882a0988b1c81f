"""`out=`: any array of the result's shape, whatever memory it shares with the operands."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from ring_calls import refusal, ring_calls
from ringmill import Ring, convolve, find_primes
from ringmill.rings import OPERATIONS

KEM = Ring.named("ml-kem")
RINGS = [Ring(4, 17), Ring(8, (17, 97)), Ring(256, find_primes(256, 55)[0]), Ring(3, 10, "none")]
A = np.random.default_rng(0).integers(0, KEM.q, (3, 256))


def view_into(memory, start, shape):
    return memory[start : start + np.prod(shape, dtype=int)].reshape(shape)


@pytest.mark.parametrize("name", OPERATIONS)
@settings(max_examples=20)
@given(data=st.data(), ring=st.sampled_from(RINGS))
def test_out_may_lie_anywhere_even_on_a_repeated_call(name, data, ring):
    operands, options = data.draw(ring_calls(name, ring))
    if refusal(name, ring, options):
        return
    method, place = getattr(ring, name), data.draw(st.integers(0, len(operands) - 1))
    expected, moved = method(*operands, **options), operands[place]
    size = moved.size + expected.size
    # The first call is recorded with no overlap, and must not be repeated where there is some.
    for offset in (moved.size, 0, 1, ring.n, -1, -ring.n):
        memory = np.zeros(3 * size + 2 * ring.n, np.int64)
        operands[place] = view_into(memory, size + ring.n, moved.shape)
        operands[place][...] = moved
        out = view_into(memory, size + ring.n + offset, expected.shape).view(expected.dtype)
        if offset == 0 and (out.shape, out.dtype) == (moved.shape, moved.dtype):
            out = operands[place]
        assert method(*operands, **options, out=out) is out
        assert_array_equal(out, expected)


@pytest.mark.parametrize(
    "make",
    [
        lambda: np.empty((3, 256), np.uint16),
        lambda: np.empty((256, 3), np.int32).T,
        lambda: np.empty((6, 512), np.int64)[::-2, :256],
        lambda: np.empty((3, 256), np.int64).view(np.recarray),
    ],
)
def test_out_may_have_any_type_and_strides(make):
    for out in (make(), make()):
        assert KEM.multiply(A, A, workers=2, out=out) is out
        assert_array_equal(out, KEM.multiply(A, A))


def test_the_local_methods_take_out():
    ring, data = Ring(8, (17, 97)), np.empty((3, 384), np.uint8)
    residues, integers, back = np.empty((2, 8), np.uint8), np.empty(8, object), np.empty_like(A)
    assert KEM.from_bytes(KEM.to_bytes(A, out=data), out=back) is back
    assert ring.from_rns(ring.to_rns(range(8), out=residues), out=integers) is integers
    assert (data.tobytes(), back.tolist()) == (KEM.to_bytes(A).tobytes(), A.tolist())
    assert (residues[1].tolist(), integers.tolist()) == ([*range(8)], [*range(8)])
    a = np.array([1, 2, 3, 4])
    assert convolve(a[:2], a[1:], out=a) is a
    assert a.tolist() == [2, 7, 10, 8]


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"out": [0] * 256}, TypeError, "out must be a numpy array"),
        ({"out": np.empty((1, 3, 256), int)}, ValueError, r"the result has shape \(3, 256\)"),
        ({"out": np.empty((3, 256))}, TypeError, "must be an integer type"),
        ({"out": np.empty((3, 256), np.uint8)}, ValueError, "cannot hold q - 1"),
        ({"out": np.empty_like(A), "dtype": "u2"}, TypeError, "but out holds int64"),
        ({"out": np.frombuffer(bytes(A), A.dtype).reshape(A.shape)}, ValueError, "read-only"),
    ],
)
def test_an_unfit_out_is_refused_even_after_a_fit_one(options, error, words):
    KEM.negate(A, out=np.empty_like(A))
    with pytest.raises(error, match=words):
        KEM.negate(A, **options)


def test_a_failed_inverse_leaves_its_operand_whole():
    a = np.array([[[1, 3, 0, 0], [0, 0, 0, 0]], [[0, 0, 0, 0], [1, 0, 0, 0]]])
    with pytest.raises(ValueError, match=r"^a\[0\]\[1\] has no inverse in ring \(4, 17\)\.$"):
        Ring(4, 17).inverse(a, out=a)
    assert a.sum() == 5
