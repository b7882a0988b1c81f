"""Ctrl-C in long calls. Delays are in processor time, which other programs cannot lengthen."""

import gc
import mmap
import signal
import threading
import time
from contextlib import contextmanager
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ringmill
from ringmill import Ring, _copying, find_primes, simd
from ringmill.hashes import _chain
from ringmill.hashes._constants import DEFAULT_SALT

pytestmark = pytest.mark.slow


def zeros(size=2**30):
    """Return a buffer that takes no memory, since nothing writes to it."""
    return mmap.mmap(-1, size, mmap.MAP_PRIVATE, mmap.PROT_READ)


def ones(*shape):
    return np.broadcast_to(np.ones(shape[-1], np.uint8), shape)


def matvec_in_limbs(workers):
    ring = Ring(256, find_primes(256, 60, 128))
    return partial(ring.matvec, ones(1, 10**5, 128, 256), ones(10**5, 128, 256), workers=workers)


def in_bytes(method, *operands, **options):
    return partial(method, *operands, dtype=np.uint8, **options)


# Each prepares a call that would take seconds or hours, and touches little memory until then.
LONG_CALLS = {
    "multiply": lambda: in_bytes(Ring(255, 251).multiply, ones(2**20, 255), ones(255)),
    "multiply, workers": lambda: in_bytes(
        Ring(255, 251).multiply, ones(2**20, 255), ones(255), workers=2
    ),
    "multiply, one coefficient": lambda: in_bytes(Ring(1, 251).multiply, ones(2**28, 1), ones(1)),
    "ntt": lambda: in_bytes(Ring(8, 17).ntt, ones(2**27, 8)),
    "matvec": lambda: partial(Ring(256, 2**64).matvec, ones(1, 10**7, 256), ones(10**7, 256)),
    "matvec, transformed": lambda: partial(
        Ring(256, 3329).matvec, ones(1, 10**8, 256), ones(10**8, 256), "ntt"
    ),
    "matvec, limbs": lambda: matvec_in_limbs(1),
    "matvec, limbs, workers": lambda: matvec_in_limbs(2),
    "add": lambda: in_bytes(Ring(3, 251).add, ones(2**28, 3), ones(3)),
    "negate, workers": lambda: in_bytes(Ring(3, 250).negate, ones(2**28, 3), workers=2),
    "sum": lambda: partial(Ring(3, 251).sum, ones(2**28, 3)),
    "inverse": lambda: in_bytes(Ring(1, 251).inverse, ones(2**28, 1)),
    "switch": lambda: in_bytes(
        Ring(2**13, find_primes(2**13, 60, 128)).switch, ones(2**12, 128, 2**13), Ring(2**13, 7)
    ),
    "operand with gaps": lambda: in_bytes(
        Ring(2**13, 251).negate, np.frombuffer(zeros(), np.uint8).reshape(2**13, -1).T
    ),
    "digest": lambda: partial(ringmill.digest, zeros()),
    "digest, gaps": lambda: partial(ringmill.digest, memoryview(zeros())[::2]),
    "constructor": lambda: partial(ringmill.swifftx256, zeros()),
    "absorb": lambda: partial(_chain.absorb, bytes(65), 0, DEFAULT_SALT, zeros(175 * 2**23)),
    "hash_many, one": lambda: partial(ringmill.hash_many, [zeros()]),
    "hash_many, workers": lambda: partial(ringmill.hash_many, [zeros()] * 2, workers=2),
    "hash_many, waiting": lambda: partial(ringmill.hash_many, [zeros(2**22), zeros()], workers=2),
    "hash_many, medium": lambda: partial(ringmill.hash_many, [bytes(60_000)] * 10**5),
    "hash_many, short": lambda: partial(ringmill.hash_many, [b""] * 2**21, workers=2),
    "hash_many, rows": lambda: partial(ringmill.hash_many, ones(2**24, 1)),
    "swifft": lambda: partial(ringmill.swifft, zeros()),
    "swifft, signs": lambda: partial(ringmill.swifft, zeros(), signs=bytes(256)),
    "compress": lambda: partial(ringmill.compress, zeros()),
    "pack": lambda: partial(ringmill.pack, ones(2**24, 64)),
}


@contextmanager
def signalled(handler, after=0.02):
    """Call the handler once, when the process has computed for so many seconds."""
    previous = signal.signal(signal.SIGPROF, handler)
    gc.disable()  # Python drops an exception that is raised in a finalizer of other tests' garbage
    signal.setitimer(signal.ITIMER_PROF, after)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
        gc.enable()


def interrupt(call):
    """Return the processor time that the call took."""
    started = time.process_time()
    with pytest.raises(KeyboardInterrupt), signalled(signal.default_int_handler):
        call()
    return time.process_time() - started


@pytest.mark.parametrize("prepare", LONG_CALLS.values(), ids=LONG_CALLS)
def test_ctrl_c_ends_a_long_call_and_its_threads(prepare):
    threads = set(threading.enumerate())
    with simd.forced(simd.available()[0]):
        assert interrupt(prepare()) < 0.6
    assert set(threading.enumerate()) <= threads


def test_an_interrupted_update_adds_nothing():
    state = ringmill.swifftx256(b"ab")
    interrupt(partial(state.update, zeros()))
    state.update(b"c")
    assert state.digest() == ringmill.digest(b"abc")


def test_a_handler_may_read_a_hash_object_in_its_update_but_not_update_it():
    state, seen = ringmill.swifftx256(b"abc"), []

    def handler(*_):
        seen.append(state.digest())
        state.update(b"d")

    with pytest.raises(RuntimeError, match="signal handler cannot update"), signalled(handler):
        state.update(zeros())
    assert seen == [state.digest()] == [ringmill.digest(b"abc")]


def test_a_handler_that_returns_lets_the_call_go_on():
    ring, terms, handled = Ring(256, 2**64), 20_000, []
    with signalled(lambda *_: handled.append(ring.multiply(ones(256), ones(256)))):
        total = ring.matvec(ones(1, terms, 256), ones(terms, 256))
    assert_array_equal(total[0], handled[0] * np.uint64(terms))


@pytest.mark.parametrize("shape", [(2, 1, 70_001), (300_001,), (501, 3, 101)])
def test_a_buffer_with_gaps_is_gathered_in_order(shape):
    array = np.random.default_rng(0).integers(0, 2**16, shape, np.uint16)
    for view in (array.T, array[..., ::-1], array[..., ::2]):
        assert ringmill.digest(view) == ringmill.digest(view.tobytes())


@pytest.mark.parametrize("shape", [(31,), (9, 4), (2, 3, 17), (1, 40, 2)])
def test_a_copy_in_pieces_is_whole(monkeypatch, shape):
    monkeypatch.setattr(_copying, "ELEMENTS_PER_PIECE", 10)
    array = np.arange(np.prod(shape)).reshape(shape).T
    copy = _copying.contiguous(array, np.uint16)
    assert (copy.dtype, copy.flags.c_contiguous) == (np.uint16, True)
    assert_array_equal(copy, array)


def test_long_batches_equal_their_parts():
    blocks, signs = np.random.default_rng(0).integers(0, 256, (2, 20_000, 16), np.uint8)
    parts = [slice(start, start + 1000) for start in range(0, len(blocks), 1000)]
    for mask in (None, signs[0], signs):
        expected = [
            ringmill.swifft(blocks[part], 2, signs=signs[part] if mask is signs else mask)
            for part in parts
        ]
        residues = ringmill.swifft(blocks, 2, signs=mask)
        assert_array_equal(residues, np.vstack(expected))
    assert_array_equal(ringmill.pack(residues), np.vstack(list(map(ringmill.pack, expected))))
    wide = blocks.reshape(-1, 256)
    assert_array_equal(ringmill.compress(wide), np.vstack(list(map(ringmill.compress, wide))))
    residues[19_000, 5] = 257
    with pytest.raises(ValueError, match=r"residues\[19000, 5\] is 257"):
        ringmill.pack(residues)
