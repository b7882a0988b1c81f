"""The driver on our own mover: its ring, its store, its waits and its count of cycles."""

import time
from contextlib import closing

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from overlay.simulators import SHELL_ALONE, fabric_of, parse_reply, random_words, request, simulate
from ringmill import Ring, find_primes
from ringmill.engine import EngineError
from ringmill_overlay import Accelerator
from ringmill_overlay.accelerator import _accelerator
from ringmill_overlay.build import Design, gather
from ringmill_overlay.devices._fabric import Fabric
from ringmill_overlay.devices._opening import open_programmed
from ringmill_overlay.devices._simulated_device import SimulatedDevice
from ringmill_overlay.devices._simulation import load_simulator
from ringmill_overlay.driver import (
    BUFFERS,
    DEFAULT_MAX_WORDS,
    MAX_PIECES,
    REQUEST_OVERHEAD,
    DescriptorRing,
    PlainWords,
    Rows,
    Timeouts,
)

KEM = Ring.named("ml-kem")
FRAMING = 16  # a request's own words, and the few that an engine's payload starts with


@pytest.fixture
def engine():
    with closing(simulate(SHELL_ALONE)) as opened:
        yield opened


def echo(engine, words):
    assert_array_equal(engine.link("loopback").exchange(0, len(words), words, len(words)), words)


class Traffic:
    """Counts the words of the requests that an engine submits, by where the mover finds them."""

    def __init__(self, engine, monkeypatch):
        self._packed = self._gathered = self._store_flushes = 0
        submit, store = engine.transport.submit, engine.transport.store

        def noting(buffer, pieces, reply_words, store_changed, place):
            addresses, words = pieces.astype(np.int64).T
            stored = (addresses >= store.address) & (addresses < store.address + store.words.nbytes)
            self._packed += words[~stored].sum() - FRAMING
            self._gathered += words[stored].sum()
            self._store_flushes += store_changed
            submit(buffer, pieces, reply_words, store_changed, place)

        monkeypatch.setattr(engine.transport, "submit", noting)

    def take(self):
        """Return the words packed beyond the framing, those gathered, and the store's flushes."""
        counts = self._packed, self._gathered, self._store_flushes
        self._packed = self._gathered = self._store_flushes = 0
        return counts


@pytest.fixture
def watched(monkeypatch):
    engine = simulate(Design())
    monkeypatch.setattr(_accelerator, "open_engine", lambda *_: engine)
    traffic = Traffic(engine, monkeypatch)
    with Accelerator(backend="sim") as mill:
        yield mill, engine, traffic


def test_a_kept_operand_is_packed_once_and_then_gathered(watched):
    mill, engine, traffic = watched
    random = np.random.default_rng(0)
    matrix = random.integers(0, KEM.q, (3, 3, KEM.n))
    kept = mill.keep(matrix)

    def multiply_by(operand):
        vectors = random.integers(0, KEM.q, (4, 3, KEM.n))
        assert_array_equal(
            mill.ring("ml-kem").matvec(operand, vectors), KEM.matvec(matrix, vectors)
        )
        return traffic.take()

    vector_words, matrix_words = 4 * 3 * KEM.n // 4, matrix.size // 4
    assert multiply_by(kept)[2] > 0
    stored = engine.link("ntt").store.words
    packed, gathered, flushes = multiply_by(kept)
    assert (flushes, engine.link("ntt").store.words) == (0, stored)
    assert packed <= vector_words
    assert gathered >= matrix_words

    packed, gathered, _ = multiply_by(matrix)
    assert (packed >= vector_words + matrix_words - FRAMING, gathered) == (True, 0)

    engine.transport.store.words[:] = 0  # whatever a fault has done to it
    engine.recover()
    traffic.take()
    assert multiply_by(kept)[2] > 0


def test_tables_stay_on_chip_or_else_are_gathered(watched):
    mill, _, traffic = watched
    primes = find_primes(256, 30, 2)

    def transform(q):
        a = np.random.default_rng(1).integers(0, min(primes), (1, *np.shape(q), 256))
        assert_array_equal(mill.ring(n=256, q=q).ntt(a), Ring(256, q).ntt(a))
        packed, gathered, flushes = traffic.take()
        assert packed <= a.size // 2
        return gathered > 0, flushes > 0

    assert [transform(primes[0]) for _ in range(2)] == [(True, True), (False, False)]
    # The primes of an RNS ring displace each other's tables in the engine.
    assert [transform(primes) for _ in range(2)] == [(True, True), (True, False)]


def send_kept(link, rows, copies):
    """Queue a packet that has each of some kept rows many times. Return its reply and the rows."""
    kept = np.array(random_words(rows * 32).reshape(rows, 32))
    kept.flags.writeable = False
    link.store.keep(kept)
    source = Rows([kept], 32, 0, 64, None, link.store).at(np.arange(rows).repeat(copies), 1)
    reply = np.zeros(source.words, np.uint64)
    link.send(0, source.words, [source], PlainWords(reply))
    return reply, kept.repeat(copies, axis=0).ravel()


def test_what_would_pass_the_limit_of_pieces_is_copied(engine, monkeypatch):
    link, traffic = engine.link("loopback"), Traffic(engine, monkeypatch)
    reply, expected = send_kept(link, 2, MAX_PIECES // 2 + 50)
    link.finish()
    assert_array_equal(reply, expected)
    assert 32 * (MAX_PIECES - 10) < traffic.take()[1] <= 32 * MAX_PIECES


def test_the_fullest_packets_go_round_the_ring_and_past_the_descriptors_last_number(engine):
    transport, payload = engine.transport, random_words(MAX_PIECES - REQUEST_OVERHEAD)
    for _ in range(2**16 // (BUFFERS * MAX_PIECES) + 2):
        for buffer, (words, address) in enumerate(transport.requests):
            words[:MAX_PIECES] = request(payload + np.uint64(buffer))[::-1]
            pieces = [(address + 8 * i, 1) for i in reversed(range(MAX_PIECES))]
            transport.submit(buffer, np.array(pieces, np.uint32), len(payload) + 7, False)
        for buffer in range(BUFFERS):
            reply = transport.collect()
            assert parse_reply(reply).status == 0
            assert_array_equal(reply[1:-6], payload + np.uint64(buffer))


@pytest.mark.long
def test_the_count_of_replies_wraps():
    with closing(simulate(SHELL_ALONE, max_words=16)) as engine:
        link, words = engine.link("loopback"), random_words(2**16 + 10).reshape(-1, 1)
        replies = np.zeros_like(words)
        for word, reply in zip(words, replies, strict=True):
            link.send(0, 1, [word], PlainWords(reply))
        link.finish()
    assert_array_equal(replies, words)


@pytest.mark.parametrize(
    ("missed", "message"),
    [
        (lambda transport: transport._descriptors.memory, "stale or damaged descriptor"),
        (lambda transport: transport.store, "payload failed its checksum"),
        (lambda transport: transport.requests[1], "did not start as a request does"),
    ],
    ids=["descriptors", "store", "request"],
)
def test_a_missed_flush_is_an_error_and_never_a_wrong_answer(engine, monkeypatch, missed, message):
    flush, words = SimulatedDevice.flush, missed(engine.transport).words

    def forgetful(device, allocation, *extent):
        if not np.shares_memory(allocation.cached, words):
            flush(device, allocation, *extent)

    link = engine.link("loopback")
    with monkeypatch.context() as patch:
        patch.setattr(SimulatedDevice, "flush", forgetful)
        send_kept(link, 2, 1)
        with pytest.raises(EngineError, match=message):
            link.finish()
    echo(engine, random_words(10))


@pytest.mark.parametrize("call", ["flush", "invalidate"])
def test_a_cache_call_that_fails_is_the_engines_error(engine, monkeypatch, call):
    def fail(*_):
        raise RuntimeError("XRT refused")

    with monkeypatch.context() as patch:
        patch.setattr(SimulatedDevice, call, fail)
        with pytest.raises(EngineError, match=f"could not {call} a buffer: XRT refused"):
            echo(engine, random_words(10))
    echo(engine, random_words(10))


def test_a_reset_with_bursts_outstanding_leaves_nothing_behind():
    with closing(simulate(SHELL_ALONE, stall=0.2)) as engine:
        link, words = engine.link("loopback"), random_words(150)
        for cycles in range(0, 900, 23):
            for _ in range(BUFFERS):
                link.send(0, len(words), [words], PlainWords(np.empty_like(words)))
            fabric_of(engine).advance(cycles)
            engine._queue.abandon()
            echo(engine, random_words(20))


def test_a_long_wait_sleeps_and_ends_soon_after_the_reply(monkeypatch):
    """Here a sleep lasts as many cycles as it would on a board."""
    sources, sleeps = gather(SHELL_ALONE), []
    programmed = load_simulator(sources, clock_mhz=20)

    def sleep(seconds):
        sleeps.append(seconds)
        programmed.overlay.device.fabric.advance(round(seconds * 20e6))

    monkeypatch.setattr(time, "monotonic", lambda: sum(sleeps))
    opened = open_programmed(
        "sim", programmed, sources.build_id, DEFAULT_MAX_WORDS, Timeouts(), sleep
    )
    with closing(opened):
        sleeps.clear()
        echo(opened, random_words(100_000))
        busy = opened.link("loopback").last.total / 20e6
    assert 0.9 * busy < sum(sleeps) < 1.2 * busy
    assert len(sleeps) < 50


def cycles_of(engine, packets, words):
    link, payload, before = engine.link("loopback"), random_words(words), engine.cycles
    engine._queue.batch = 1
    for _ in range(packets):
        link.send(0, words, [payload], PlainWords(np.empty_like(payload)))
    link.finish()
    return engine.cycles - before


def test_cycles_include_the_latency_and_leave_out_idle_time(engine):
    counts = []
    for _ in range(30):
        counts.append(cycles_of(engine, 1, 1) - engine.link("loopback").last.total)
        fabric_of(engine).advance(500)
    # Descriptors, request and reply each wait for DDR.
    assert 3 * 40 < min(counts) < max(counts) - 20 < 3 * 60 + 80


def test_queued_packets_hide_the_latency_and_move_a_word_a_cycle(engine):
    moved = fabric_of(engine).bytes_moved
    assert 40_000 < cycles_of(engine, 10, 4000) < 10 * (4000 + 60) + 300
    assert fabric_of(engine).bytes_moved - moved == 10 * 8 * (2 * 4000 + 12 + 7 + 2 * 2)


def test_a_mover_of_a_later_version_is_refused(monkeypatch):
    read = Fabric.read
    monkeypatch.setattr(Fabric, "read", lambda f, *at: 9 if at[1] == 0x100 else read(f, *at))
    with pytest.raises(EngineError, match="does not know mover version 9"):
        simulate(SHELL_ALONE)


@pytest.mark.parametrize(("words", "pieces"), [(6, 1), (0, 1), (1 << 17, 1), (8, 0), (8, 4)])
def test_a_ring_refuses_what_it_cannot_hold(words, pieces):
    with pytest.raises(ValueError, match=r"power of two|at least one piece"):
        DescriptorRing(np.zeros(words, np.uint64)).append_packet(0, 7, np.ones((pieces, 2), "u4"))
