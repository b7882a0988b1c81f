"""A call with the signature of an earlier one skips the checks, and must give the same result."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from accel.ring_driver import unrecorded
from ring_calls import refusal, ring_calls
from ringmill import Ring, set_cache_limit, simd
from ringmill._ntt_native import forget_calls
from ringmill.rings import OPERATIONS, _calls, _plans, layout_of

KEM = Ring.named("ml-kem")
A, B = np.random.default_rng(0).integers(0, KEM.q, (2, 3, KEM.n))
LAYOUTS = {
    "plain": np.array,
    "reversed": lambda x: np.flip(np.flip(x).copy()),
    "spaced": lambda x: np.stack([x, -x], axis=x.ndim - 1)[..., 0, :],
    "fortran": np.asfortranarray,
    "swapped": lambda x: x.astype(x.dtype.newbyteorder()),
    "narrow": lambda x: x.astype(np.int8),
    "object": lambda x: x.astype(object),
}


@contextmanager
def checks():
    """Give a mock whose calls are those that were checked in Python."""
    forget_calls()
    with patch.object(_calls, "compute", wraps=_calls.compute) as compute:
        yield compute


def assert_same(found, wanted):
    assert (found.dtype, found.tolist()) == (wanted.dtype, wanted.tolist())


@pytest.mark.parametrize("name", [name for name, row in OPERATIONS.items() if not row.verify])
@given(data=st.data(), q=st.sampled_from([17, (17, 97)]))
def test_a_repeat_on_other_arrays_is_right(name, data, q):
    ring = Ring(4, q)
    operands, options = data.draw(ring_calls(name, ring))
    assume(not refusal(name, ring, options))
    kinds = [data.draw(st.sampled_from(list(LAYOUTS))) if x.ndim else "plain" for x in operands]
    layouts = [LAYOUTS[kind] for kind in kinds]
    first = [layout(x) for layout, x in zip(layouts, operands, strict=True)]
    second = [layout(3 * x + 1) for layout, x in zip(layouts, operands, strict=True)]
    method = getattr(ring, name)
    method(*first, **options)
    found = method(*second, **options)
    with unrecorded():
        assert_same(found, method(*second, **options))


def test_only_the_first_call_is_checked_and_each_has_its_own_result():
    with checks() as compute:
        results = [Ring.named("ml-kem").multiply(a, b) for a, b in zip(A, B, strict=True)]
    assert compute.call_count == 1
    assert_same(np.array(results), KEM.multiply(A, B))


def test_a_square_is_repeated_as_a_product_of_two():
    forget_calls()
    KEM.multiply(A, A)
    assert_same(KEM.multiply(A, B), KEM.multiply(A.tolist(), B.tolist()))


@pytest.mark.parametrize(
    "call",
    [
        lambda: KEM.matvec(np.array([A, B, A]), B, transpose=True),
        lambda: KEM.matvec(np.array([A, B, A]), B, "ntt"),
        lambda: KEM.matvec(np.array([A, B, A]), B, dtype=np.uint16),
        lambda: KEM.matvec(np.array([A, B, A]), (-B).view(np.uint64)),
        lambda: Ring(256, 3329, "cyclic").matvec(np.array([A, B, A]), B),
    ],
    ids=["transpose", "domain", "dtype", "signedness", "ring"],
)
def test_any_difference_makes_another_signature(call):
    with checks() as compute:
        KEM.matvec(np.array([A, B, A]), B)
        call()
    assert compute.call_count == 2


@pytest.mark.parametrize(
    ("good", "bad"), [({"workers": 1}, {"workers": True}), ({}, {"dtype": "u1"})]
)
def test_a_bad_setting_is_refused_after_a_good_one(good, bad):
    KEM.multiply(A, B, **good)
    with pytest.raises((TypeError, ValueError), match=r"workers|uint8"):
        KEM.multiply(A, B, **bad)


def test_a_call_is_not_repeated_on_another_kernel_set():
    with checks() as compute:
        KEM.multiply(A, B)
        with simd.forced(simd.available()[0]):
            KEM.multiply(A, B)
        KEM.multiply(A, B)
    assert compute.call_count == 3


def test_a_record_does_not_outlive_its_tables():
    with checks() as compute:
        KEM.multiply(A, B)
        set_cache_limit(set_cache_limit(0))
        KEM.multiply(A, B)
    assert compute.call_count == 2


def test_a_repeat_counts_as_a_use_of_its_tables():
    for _ in range(3):
        Ring.named("ml-dsa").multiply(A.tolist(), B.tolist())
        KEM.multiply(A, B)
    assert list(_plans._cache.by_last_use.values())[-1][1] == layout_of(KEM).plan_keys[0]


def test_threads_with_more_signatures_than_are_kept():
    ring = Ring(16, 97)
    a = np.random.default_rng(1).integers(0, 97, (700, 16))
    wanted = ring.multiply(a, a)

    def all_right(first):
        counts = np.roll(np.arange(1, len(a)), first)
        return all(np.array_equal(ring.multiply(a[:n], a[:n]), wanted[:n]) for n in counts)

    with ThreadPoolExecutor(3) as pool:
        assert all(pool.map(all_right, (0, 1, 300)))
