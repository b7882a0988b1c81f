"""A .npy reply is read into place however the network cuts it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from ringmill_client._npy_replies import NpyReply
from service.harness import npy_bytes

ARRAYS = [
    np.arange(6, dtype=np.uint32).reshape(2, 3),
    np.empty((0, 3), np.int8),
    np.array([-1, 2], ">i8"),
    np.array([-3, 4], np.int8),
    np.array(7),
    np.array([100, 300], np.uint16),
]
REPLY = npy_bytes(*ARRAYS)


def places():
    strided = np.zeros((2, 2), np.int8)[:, 0]
    return [
        np.zeros((2, 3), np.int32),
        np.zeros((0, 3), int),
        np.zeros(2, int),
        strided,
        np.array(0),
        np.zeros(2, ">u2"),
    ]


@given(st.lists(st.integers(0, len(REPLY))).map(sorted), st.integers(0, len(REPLY)))
def test_any_chunks_after_any_broken_attempt(cuts, received):
    sink = NpyReply(filled := places())
    sink.write(REPLY[:received])
    sink.start()
    for start, stop in zip([0, *cuts], [*cuts, None], strict=True):
        sink.write(REPLY[start:stop])
    sink.check(None)
    for place, array in zip(filled, ARRAYS, strict=True):
        assert_array_equal(place, array)


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        (REPLY[:-1], "ends before"),
        (REPLY + b"\0", "goes on after"),
        (b"<html>" + bytes(1 << 16), "magic string"),
        (npy_bytes(np.zeros((2, 3))), "float64"),
        (REPLY.replace(b"{", b",", 1), "header is not valid"),
    ],
    ids=["short", "long", "html", "floats", "garbled"],
)
def test_a_wrong_reply(reply, complaint):
    sink = NpyReply(places())
    sink.write(reply)
    with pytest.raises(ValueError, match=complaint):
        sink.check(None)
