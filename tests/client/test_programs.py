"""`run` and `keep`: the same function, with the same results and errors as in the library."""

import inspect

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from random_programs import random_programs
from ringmill import Ring, find_primes
from ringmill_client import AsyncClient, InvalidRequestError, Kept, TooLargeError
from service.harness import serving

KEM = Ring.named("ml-kem")
RINGS = [Ring(4, 17), Ring(8, (17, 97)), Ring(3, 2**64, "cyclic"), Ring(2, 1000, "none")]
RNG = np.random.default_rng(0)
MATRIX, SECRETS, ERRORS = RNG.integers(0, KEM.q, (3, 3, 256)), *RNG.integers(-2, 3, (2, 9, 3, 256))


def public_key(ring, matrix, secret, error):
    return ring.add(ring.matvec(matrix, ring.ntt(secret), "ntt"), ring.ntt(error))


@given(random_programs(RINGS), st.sets(st.integers(0, 2)))
def test_any_program_equals_the_library_split_or_not(mill, program, kept):
    program.assert_same_on(mill, kept)
    assert len(mill.last_answer.request_ids) == 1


@given(
    random_programs([KEM, Ring(512, find_primes(512, 50, 2))], batches=(37, 200), most_steps=6),
    st.sets(st.integers(0, 2)),
)
def test_a_program_long_enough_to_be_sliced(mill, program, kept):
    program.assert_same_on(mill, kept)


@given(random_programs(RINGS[:2], batches=(1, 2, 5, 9)), st.sets(st.integers(0, 2)))
def test_a_program_past_the_limits_is_split_or_refused(cramped, program, kept):
    try:
        program.assert_same_on(cramped, kept)
    except TooLargeError as error:
        assert "max_b" in error.detail  # noqa: PT017 - only some programs are refused


def test_a_batch_is_split_and_a_kept_matrix_is_not(connect):
    with serving("--max-body-bytes", "8192") as service:
        mill = connect(service.url)
        found = mill.run(public_key, mill.ring("ml-kem"), mill.keep(MATRIX), SECRETS, ERRORS)
        assert_array_equal(found, public_key(KEM, MATRIX, SECRETS, ERRORS))
        requests = len(mill.last_answer.request_ids)
        assert service.metric("operand_lookups_total", result="hit") == requests > 1


def test_independent_batches_are_split_apart(connect):
    batches = RNG.integers(0, KEM.q, (3, 100, 256), np.uint16)
    with serving("--max-body-bytes", "32KiB") as service:
        mill = connect(service.url)
        found = mill.run(lambda r, *each: [*map(r.ntt, each)], mill.ring("ml-kem"), *batches)
        assert_array_equal(found, KEM.ntt(batches))
        assert service.metric("items_total", operation="ntt") == 300  # none is done twice
        assert len(mill.last_answer.request_ids) <= 9

        x, y = batches[:2]
        found = mill.run(lambda r, x, y: r.add(x[:, None], y), mill.ring("ml-kem"), x[:70], y[:70])
        assert_array_equal(found, KEM.add(x[:70, None], y[:70]))
        assert len(mill.last_answer.request_ids) <= 200  # the reply alone needs 77


@pytest.mark.parametrize("joined", [True, False])
def test_a_split_program_fails_where_the_library_does(cramped, joined):
    def inverses(ring, x, y):
        pair = ring.inverse(x), ring.inverse(y)
        return ring.add(*pair) if joined else pair

    x, y = np.eye(1, 4, dtype=int) * np.ones((2, 600, 1), int)
    x[500] = y[3] = 0
    with pytest.raises(InvalidRequestError, match=r"steps\[0\] \(inverse\): a\[500\] has"):
        cramped.run(inverses, cramped.ring(n=4, q=17), x, y)
    with pytest.raises(InvalidRequestError, match=r"steps\[1\] \(inverse\): a\[3\] has"):
        cramped.run(inverses, cramped.ring(n=4, q=17), x[:500], y[:500])


def test_values_keep_their_own_types_and_any_number_of_axes(mill):
    wide, swapped = np.arange(4), np.array([[100, 200, 300, 400]], ">u2")
    arguments = mill.keep(wide), mill.keep(wide.astype(np.uint8)), swapped
    found = mill.run(lambda a, b, c: (a, b, c[0]), *arguments)
    for array, expected in zip(found, (wide, wide.astype(np.uint8), swapped[0]), strict=True):
        assert_array_equal(array, expected)
        assert array.dtype == expected.dtype

    ring, deep = mill.ring(n=4, q=17), wide.reshape((1,) * 23 + (4,))
    assert_array_equal(ring.negate(deep), Ring(4, 17).negate(deep))
    shifted = mill.run(lambda a, k: ring.shift(a, [2, k[1]]), wide, wide)
    assert_array_equal(shifted, Ring(4, 17).shift(wide, [2, 1]))


def test_recording_takes_no_time_for_the_size_of_a_stack(mill):
    def huge(ring, a):
        for _ in range(4):
            a = np.stack([a] * 1000)
        return ring.negate(a)[0, 0, 0, 0]

    with pytest.raises(TooLargeError):
        mill.run(huge, mill.ring(n=4, q=17), np.arange(4))


def test_an_outer_product_is_split_along_both_axes(cramped):
    a = RNG.integers(0, 17, (30, 4))
    found = cramped.run(lambda r, x, y: r.multiply(x[:, None], y), cramped.ring(n=4, q=17), a, a)
    assert_array_equal(found, Ring(4, 17).multiply(a[:, None], a))


def test_a_kept_operand_goes_wherever_an_array_does(mill):
    ring, given = mill.ring("ml-kem"), MATRIX.copy()
    kept, powers = mill.keep(given), mill.keep([1, 2, 3])
    given[...] = 0
    assert (type(kept), kept.shape, len(kept), kept.id) == (
        Kept,
        (3, 3, 256),
        3,
        mill.keep(MATRIX).id,
    )
    for domain in ("ntt", "coefficient"):
        assert_array_equal(ring.matvec(kept, SECRETS, domain), KEM.matvec(MATRIX, SECRETS, domain))
    assert_array_equal(ring.multiply(kept, kept), KEM.multiply(MATRIX, MATRIX))
    assert_array_equal(ring.shift(kept[1], powers), KEM.shift(MATRIX[1], [1, 2, 3]))
    assert_array_equal(KEM.negate(kept), ring.negate([*kept]))
    with pytest.raises(InvalidRequestError, match=r"^ntt needs a transform"):
        mill.ring("saber").ntt(kept)


def test_constants_lists_keywords_and_what_is_returned(mill):
    scratch = np.zeros(256, int)

    def function(ring, a, factor, *, others):
        first, second, _ = a
        scratch[0] = 1
        total = ring.sum([first, ring.add(second, scratch), others[0], range(256)])
        scratch[0] = 2
        return [ring.scale(total, factor), a, scratch, np.stack([first, scratch], axis=1)]

    expected = function(KEM, MATRIX[0], -(3**99), others=SECRETS[0])
    found = mill.run(function, mill.ring("ml-kem"), MATRIX[0], -(3**99), others=SECRETS[0])
    assert (type(found), [x.tolist() for x in found]) == (list, [x.tolist() for x in expected])


@pytest.mark.parametrize(
    "use",
    [
        np.asarray,
        np.sum,
        bool,
        lambda x: int(x[0, 0]),
        lambda x: x + 1,
        lambda x: np.arange(256) * x,
        lambda x: x == 0,
        lambda x: x.tolist(),
        lambda x: np.concatenate([x, x]),
        KEM.ntt,
    ],
)
def test_a_stand_in_has_no_values(mill, use):
    with pytest.raises(TypeError, match="A stand-in has no values"):
        mill.run(use, MATRIX[0])


def test_a_stand_in_serves_one_run(mill):
    ring, escaped = mill.ring("ml-kem"), []
    mill.run(lambda x: escaped.append(x) or x, MATRIX)
    with pytest.raises(TypeError, match="A stand-in has no values"):
        ring.ntt(escaped[0])
    with pytest.raises(TypeError, match="another call of run"):
        mill.run(lambda r: r.ntt(escaped[0]), ring)
    with pytest.raises(TypeError, match="must return an array"):
        mill.run(lambda x: None, MATRIX)
    with pytest.raises(IndexError, match="out of bounds for axis 0 with size 3"):
        mill.run(lambda x: x[3], MATRIX)


def test_an_error_names_the_step_and_the_callers_line(cramped):
    def function(ring, a):
        doubled = ring.add(a, a)
        return ring.inverse(doubled)

    a = np.tile([1, 0, 0, 0], (20, 1))
    a[17] = 0
    with pytest.raises(ValueError, match="no inverse") as caught:
        cramped.run(function, cramped.ring(n=4, q=17), a)
    assert caught.value.detail == (
        "steps[1] (inverse): a[17] has no inverse in ring (4, 17). The call is at "
        f"{__file__}, line {function.__code__.co_firstlineno + 2}: return ring.inverse(doubled)"
    )


def test_an_asynchronous_method_records_even_if_it_was_bound_before(connect, url):
    mill = connect(url)
    ring = getattr(mill, "_wrapped", mill).ring("ml-kem")
    assert_array_equal(mill.run(ring.ntt, MATRIX), KEM.ntt(MATRIX))
    assert inspect.iscoroutinefunction(AsyncClient(url).ring("ml-kem").ntt)


def statuses(service, route="/v1/program"):
    samples = (x for x in service.samples() if x.name == "ringmill_requests_total")
    return {x.labels["status"]: x.value for x in samples if x.labels["route"] == route}


def test_a_drop_and_a_restart_are_invisible(connect):
    with serving() as first:
        mill = connect(first.url)
        kept, ring = mill.keep(MATRIX), mill.ring("ml-kem")
        mill.drop(kept)
        assert first.metric("operands") == first.metric("operand_bytes") == 0
        for _ in range(3):
            assert_array_equal(ring.matvec(kept, SECRETS), KEM.matvec(MATRIX, SECRETS))
        assert statuses(first) == {"200": 3, "409": 1}
    with serving("--port", first.port) as second:
        assert_array_equal(ring.negate(kept), KEM.negate(MATRIX))
        assert statuses(second) == {"200": 1, "409": 1}


def test_a_cache_too_small_for_a_program_costs_one_more_request(connect):
    with serving("--max-operand-bytes", "8000") as service:
        mill = connect(service.url)
        a, b, ring = mill.keep(MATRIX), mill.keep(MATRIX[::-1]), mill.ring("ml-kem")
        for _ in range(3):
            assert_array_equal(ring.multiply(a, b), KEM.multiply(MATRIX, MATRIX[::-1]))
        assert statuses(service) == {"200": 3, "409": 3}
        with pytest.raises(TooLargeError, match="max_operand_bytes is 8000"):
            mill.keep(np.tile(MATRIX, 2))


def test_operands_too_large_to_go_with_their_request_are_not_uploaded_for_ever(connect):
    def total(ring, a, b):
        return ring.sum(ring.sum(ring.add(a, b)))

    with serving("--max-body-bytes", "8192") as service:
        mill = connect(service.url)
        a, b = mill.keep(MATRIX), mill.keep(MATRIX[::-1])
        mill.drop(a)
        assert_array_equal(mill.run(total, mill.ring("ml-kem"), a, b), total(KEM, a, b))
        assert statuses(service, "/v1/operands")["200"] == 3
    with serving("--max-body-bytes", "8192", "--max-operand-bytes", "8000") as service:
        mill = connect(service.url)
        with pytest.raises(TooLargeError, match="cannot hold"):
            mill.run(total, mill.ring("ml-kem"), a, b)
        assert statuses(service, "/v1/operands")["200"] <= 6


@pytest.mark.slow
def test_each_of_four_workers_misses_an_operand_at_most_once(connect):
    with serving("--workers", "4") as service:
        kept = connect(service.url).keep(MATRIX)
        for _ in range(24):  # each client is a new connection, which any worker may take
            assert_array_equal(connect(service.url).ring("ml-kem").ntt(kept), KEM.ntt(MATRIX))
        assert statuses(service).get("409", 0) <= service.metric("operands") - 1 <= 3
