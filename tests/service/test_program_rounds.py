"""Steps are dealt into lanes that can safely run at once."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from ringmill import Ring, find_primes
from ringmill_client import Client
from ringmill_service.scheduling.program_rounds import WORTH_A_THREAD, Round

CAP = 8 * WORTH_A_THREAD
steps = st.tuples(st.integers(1, CAP // 3), st.sets(st.integers(1, 6), max_size=2))


@given(st.lists(steps, min_size=1), st.integers(1, 4))
def test_no_lane_needs_another_or_passes_the_cap(program, width):
    dealt, needs = Round(width, CAP), []
    for place, (units, distances) in enumerate(program):
        own = {place - distance for distance in distances if distance <= place}
        if not dealt.add(place, units, own):
            break
        needs.append(own)
    lanes = dealt.places()
    assert 1 <= len(lanes) <= width
    assert sorted(place for lane in lanes for place in lane) == list(range(len(needs)))
    for lane in lanes:
        assert all(needs[place] <= set(lane) for place in lane)
        assert sum(program[place][0] for place in lane) <= CAP


def test_only_long_branches_get_a_lane_each():
    for units, lanes in ((WORTH_A_THREAD, [[0, 2], [1, 3]]), (1000, [[0, 1, 2, 3]])):
        dealt = Round(2, CAP)
        assert all(dealt.add(place, units, {place - 2}) for place in range(4))
        assert dealt.places() == lanes


def test_branches_that_part_and_meet_again(service):
    def braid(ring, a, b):
        for _ in range(4):
            x, y = ring.multiply(a, a), ring.intt(ring.ntt(b))
            a, b = ring.add(x, y), ring.subtract(y, a)
        return a, b

    ring = Ring(8192, find_primes(8192, 50, 2))
    a, b = np.random.default_rng(0).integers(0, 2**50, (2, 2, 8192))
    with Client(service.url) as mill:
        for _ in range(4):  # the stages grow as the service learns their cost
            assert_array_equal(
                mill.run(braid, mill.ring(n=8192, q=ring.q), a, b), braid(ring, a, b)
            )
