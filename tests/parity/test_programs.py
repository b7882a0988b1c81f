"""Random programs on the library, an Accelerator, and a service over the simulator, with faults."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from random_programs import IN_THE_FABRIC, random_programs
from ringmill import Ring, find_primes
from ringmill.engine import EngineError
from ringmill_client import Client, InvalidRequestError
from ringmill_overlay import Accelerator
from ringmill_overlay.driver import _queue
from ringmill_overlay.engines.iterative import _chains
from service.harness import serving

KEM = Ring.named("ml-kem")
RINGS = [
    KEM,
    Ring(64, 257, order="natural"),
    Ring(64, find_primes(128, 30)[0], "cyclic"),
    Ring(64, (7681, 8380417)),
]
RNG = np.random.default_rng(0)
MATRIX, SECRETS, ERRORS = RNG.integers(0, KEM.q, (3, 3, 256)), *RNG.integers(-2, 3, (2, 7, 3, 256))
kept_inputs = st.sets(st.integers(0, 2))


def public_key(ring, matrix, secret, error):
    return ring.add(ring.matvec(matrix, ring.ntt(secret), "ntt"), ring.ntt(error))


@pytest.fixture(scope="module")
def mill():
    with Accelerator(backend="sim") as accelerator:
        yield accelerator


@pytest.fixture(scope="module")
def service():
    with serving("--backend", "sim", "--audit", "0") as running:
        yield running


@given(random_programs(RINGS, IN_THE_FABRIC), kept_inputs)
def test_on_an_accelerator(mill, program, kept):
    program.assert_same_on(mill, kept)


@settings(max_examples=settings().max_examples // 2)
@given(random_programs(RINGS), kept_inputs)
def test_on_a_service_where_each_step_goes_to_an_engine_that_has_it(service, program, kept):
    with Client(service.url) as client:
        program.assert_same_on(client, kept)


def test_only_inputs_are_packed_and_only_outputs_unpacked(mill, monkeypatch):
    packed, unpacked, send = [], [], _queue.PacketQueue.send

    def watch(queue, slot, op, params, parts, reply, place=None):
        if hasattr(parts[-1], "numbers"):
            packed.append(np.sum(parts[-1].numbers < -1))
            unpacked.append(reply.words * (place is None))
        send(queue, slot, op, params, parts, reply, place)

    monkeypatch.setattr(_queue.PacketQueue, "send", watch)
    secrets, errors = SECRETS[:4], ERRORS[:4]
    found = mill.run(public_key, mill.ring("ml-kem"), MATRIX, secrets, errors)
    assert_array_equal(found, public_key(KEM, MATRIX, secrets, errors))
    # A unit is two polynomials. The secrets and the errors make six each, and the matrix nine.
    assert (sum(packed), sum(unpacked)) == (6 + 6 + 9, 12 * 256 // 4)


def test_a_chain_that_outgrows_the_scratch_memory_runs_in_parts(monkeypatch):
    def fibonacci(ring, a, b):
        for _ in range(12):
            a, b = b, ring.add(a, b)
        return a, b

    with Accelerator(backend="sim") as small:
        queue = small._engine._engine._queue
        a, b = RNG.integers(0, 257, (2, 45, 64))
        for words in (600, 50):  # room for a few rows at a time, and for none
            queue.scratch = queue.scratch._replace(words=queue.scratch.words[:words])
            found = small.run(fibonacci, small.ring(n=64, q=257), a, b)
            assert_array_equal(found, fibonacci(Ring(64, 257), a, b))


def test_steps_in_two_rings_and_work_that_the_fabric_lacks(mill):
    def function(first, second, a):
        return second.intt(second.ntt(first.multiply(first.add(a, a), a))[::-1, ::-1])

    a = SECRETS[0]
    found = mill.run(function, mill.ring("ml-kem"), mill.ring("ml-dsa"), a)
    assert_array_equal(found, function(KEM, Ring.named("ml-dsa"), a))
    before = mill.cycles
    with pytest.raises(ValueError, match="This overlay has no negate"):
        mill.run(lambda ring, x: ring.negate(ring.ntt(x)), mill.ring("ml-kem"), a)
    with pytest.raises(TypeError, match="A stand-in has no values"):
        mill.run(lambda x: x + 1, a)
    assert mill.cycles == before


def test_a_chain_of_single_polynomials_beside_a_view_that_no_call_takes(mill):
    def function(ring, a, b):
        return ring.intt(ring.ntt(a)), b[None]

    a, b = MATRIX[0, :2]
    found = mill.run(function, mill.ring("ml-kem"), a, b)
    assert_array_equal(found[0], a)
    assert_array_equal(found[1], [b])


def test_a_value_damaged_while_it_waits_in_dma_memory_is_caught(mill, monkeypatch):
    take = _chains._Staying.take

    def take_and_damage(sink, payload):
        checksum = take(sink, payload)
        payload[0] ^= np.uint64(1)
        mill._engine._engine._queue._transport._window.flush()
        return checksum

    with monkeypatch.context() as patch:
        patch.setattr(_chains._Staying, "take", take_and_damage)
        with pytest.raises(EngineError, match="checksum"):
            mill.run(public_key, mill.ring("ml-kem"), MATRIX, SECRETS, ERRORS)
    found = mill.run(public_key, mill.ring("ml-kem"), MATRIX, SECRETS, ERRORS)
    assert_array_equal(found, public_key(KEM, MATRIX, SECRETS, ERRORS))


def test_the_reply_names_the_engines_and_a_pin_is_checked_first(service):
    def negated(ring, *operands):
        return ring.negate(public_key(ring, *operands))

    with Client(service.url) as client, Client(service.url, backend="sim") as pinned:
        for each, function, engines in (
            (client, negated, ("cpu", "sim")),
            (client, public_key, ("sim",)),
            (pinned, public_key, ("sim",)),
        ):
            found = each.run(function, each.ring("ml-kem"), each.keep(MATRIX), SECRETS, ERRORS)
            assert_array_equal(found, function(KEM, MATRIX, SECRETS, ERRORS))
            assert each.last_answer.backends == engines
        before = service.metric("overlay_cycles_total")
        with pytest.raises(InvalidRequestError, match=r"steps\[4\] \(negate\): The sim backend"):
            pinned.run(negated, pinned.ring("ml-kem"), MATRIX, SECRETS, ERRORS)
        assert service.metric("overlay_cycles_total") == before


@pytest.mark.parametrize("fault", ["hang:3", "bus-error:2", "bad-reply:2", "corrupt:2"])
def test_under_faults(fault):
    options = "--backend", "sim", "--sim-fault", fault, "--audit", "1"
    with serving(*options) as faulty, Client(faulty.url) as client:

        @settings(max_examples=settings().max_examples // 5)
        @given(random_programs(RINGS[:2], (*IN_THE_FABRIC, "negate")), kept_inputs)
        def check(program, kept):
            program.assert_same_on(client, kept)

        check()
        assert faulty.metric("fallbacks_total") > 0
