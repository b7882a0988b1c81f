import os
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ringmill._workers import fan_out, thread_count


@pytest.fixture
def four_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: {0, 1, 2, 3})


def test_workers_are_read_as_in_scipy(four_cores):
    given_counts = [None, 1, 9, np.int8(3), -1, -2, -4]
    assert list(map(thread_count, given_counts)) == [1, 1, 9, 3, 4, 3, 1]


@pytest.mark.parametrize(
    ("workers", "kind"),
    [(0, ValueError), (-5, ValueError), (2.0, TypeError), ("2", TypeError), (True, TypeError)],
)
def test_bad_workers_are_refused(four_cores, workers, kind):
    with pytest.raises(kind, match="workers"):
        thread_count(workers)


@given(st.integers(0, 500), st.integers(1, 6), st.integers(1, 50))
def test_slices_cover_the_batch_once(count, threads, grain):
    slices = []
    fan_out(lambda start, stop: slices.append(range(start, stop)), count, threads, grain)
    assert sorted(item for items in slices for item in items) == list(range(count))
    assert len(slices) == 1 or min(map(len, slices)) >= grain


def test_threads_run_together_and_end_with_the_call(four_cores):
    before = set(threading.enumerate())
    together = threading.Barrier(4, timeout=60)
    threads = set()

    def work(start, stop):
        threads.add(threading.current_thread())
        together.wait()

    fan_out(work, 8, threads=1000)
    assert len(threads) == 4
    assert threads & set(threading.enumerate()) <= before


def test_an_error_in_another_thread_reaches_the_caller(four_cores):
    caller, together = threading.current_thread(), threading.Barrier(2, timeout=60)

    def work(start, stop):
        together.wait()
        if threading.current_thread() is not caller:
            raise KeyError(start)

    with pytest.raises(KeyError):
        fan_out(work, 2, threads=2)
