"""`Accelerator`, on the simulator. test_loading.py opens one on the stand-in for a board."""

import gzip
import inspect
import io
import os
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib.metadata import version

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ringmill
import ringmill_overlay
from overlay.simulators import SHELL_ALONE
from ringmill import Ring
from ringmill.engine import CpuEngine, EngineError
from ringmill.rings import OPERATIONS
from ringmill_client import Client
from ringmill_overlay import Accelerator
from ringmill_overlay.accelerator import _accelerator, _files, _hashes, _ring
from ringmill_overlay.build import gather, write_overlay
from ringmill_overlay.devices._waiting import Waiter
from ringmill_overlay.driver import Register
from ringmill_overlay.driver._queue import PacketQueue
from ringmill_overlay.loading import open_engine

RANDOM = np.random.default_rng(11)
DATA = RANDOM.bytes(2000)
SALT = b"12345678"
SMALL = {"n": 64, "q": 257}


@pytest.fixture(scope="module")
def mill():
    with Accelerator(backend="sim") as opened:
        yield opened


@pytest.fixture
def small_jobs(monkeypatch):
    """Makes a few hundred bytes enough to need several jobs."""
    monkeypatch.setattr(_hashes, "_BATCH_BYTES", 1200)
    monkeypatch.setattr(_hashes, "_PIECE_BYTES", 350)
    monkeypatch.setattr(_files, "CHUNK_BYTES", 800)


@pytest.fixture
def empty_folder(tmp_path):
    """A built overlay with no engine."""
    write_overlay(SHELL_ALONE, gather(SHELL_ALONE), tmp_path, None, 100)
    return tmp_path


def assert_same(ours, expected):
    assert (type(ours), ours.dtype, ours.shape) == (np.ndarray, expected.dtype, expected.shape)
    assert_array_equal(ours, expected)


def parameters(method):
    """Leaves out `self`, and the session that the client's functions show in its place."""
    _, *rest = inspect.signature(method).parameters.values()
    return [(each.name, each.kind, each.default) for each in rest]


def run_python(script, **environment):
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, env=os.environ | environment
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_calls_are_the_clients():
    calls = {"hash", "hash_many", "hash_file", "swifft", "compress", "ring", "close", "keep", "run"}
    assert {name for name in vars(Accelerator) if name[0] != "_"} == calls | {"cycles"}
    for name in calls:
        assert parameters(getattr(Accelerator, name)) == parameters(getattr(Client, name)), name
    for name in OPERATIONS:
        assert parameters(getattr(_ring.AcceleratorRing, name)) == parameters(getattr(Ring, name))


def test_the_package_imports_without_pynq_or_any_tool():
    script = """
import sys
sys.modules["pynq"] = None
from ringmill.engine import EngineError
from ringmill_overlay import *
from ringmill_overlay import analysis, build, devices, driver, engines
try:
    Accelerator(backend="sim")
except EngineError as error:
    print(error)
"""
    assert run_python(script, PATH="").endswith("pip install 'ringmill[sim]'\n")
    assert ringmill_overlay.__all__ == ["Accelerator", "__version__"]
    assert ringmill_overlay.__version__ == version("ringmill")


@pytest.mark.parametrize("size", [0, 349, 350, 351, 700, 1401])
def test_a_message_may_be_any_buffer_and_end_inside_a_byte(mill, size):
    data = DATA[:size]
    assert mill.hash(data) == ringmill.digest(data)
    arguments = (np.frombuffer(data, np.uint8), "SWIFFTX-384", SALT, max(0, 8 * size - 3))
    assert mill.hash(*arguments) == ringmill.digest(*arguments)


def test_many_messages_keep_their_order_and_may_share_a_buffer(mill, small_jobs):
    messages = [DATA[size : 2 * size] for size in (5, 0, 600, 500, 3)] + [DATA, b"last"]

    def refilled(buffer=memoryview(bytearray(len(DATA)))):  # noqa: B008
        for message in messages:
            buffer[: len(message)] = message
            yield buffer[: len(message)]

    expected = ringmill.hash_many(messages, "swifftx-224", SALT)
    assert mill.hash_many(refilled(), "swifftx-224", SALT, workers=-1) == expected
    assert {type(digest) for digest in mill.hash_many(messages)} == {bytes}
    assert mill.hash_many([]) == []


def test_a_file_is_hashed_from_its_position_with_progress(mill, small_jobs, tmp_path):
    path, seen = tmp_path / "data", []
    path.write_bytes(DATA)
    assert mill.hash_file(path) == mill.hash_file(str(path)) == ringmill.digest(DATA)
    with path.open("rb") as file:
        file.seek(100)
        digest = mill.hash_file(file, "swifftx-512", SALT, progress=lambda *now: seen.append(now))
    assert digest == ringmill.digest(DATA[100:], "swifftx-512", SALT)
    assert seen == [(800, 1900), (1600, 1900), (1900, 1900)]
    packed = gzip.open(io.BytesIO(gzip.compress(DATA)))  # noqa: SIM115
    assert mill.hash_file(packed, progress=lambda *now: seen.append(now)) == ringmill.digest(DATA)
    assert seen[-1] == (2000, None)


@pytest.mark.parametrize("chunk_bytes", [1, 200, 349, 350, 351, 1000])
def test_a_file_may_come_in_chunks_of_any_size(mill, small_jobs, monkeypatch, chunk_bytes):
    monkeypatch.setattr(_files, "CHUNK_BYTES", chunk_bytes)
    assert mill.hash_file(io.BytesIO(DATA[:1400])) == ringmill.digest(DATA[:1400])


def test_a_pipe_is_hashed_unless_it_would_end_early(mill):
    reader, writer = os.pipe()
    os.set_blocking(reader, False)
    with os.fdopen(reader, "rb") as file:
        with pytest.raises(BlockingIOError, match="non-blocking"):
            mill.hash_file(file)
        os.write(writer, DATA)
        os.close(writer)
        assert mill.hash_file(file) == ringmill.digest(DATA)


@pytest.mark.parametrize("count", [0, 7])
def test_blocks_give_the_librarys_arrays(mill, small_jobs, count):
    blocks = DATA[: 256 * count]
    assert_same(mill.swifft(blocks), ringmill.swifft(blocks))
    assert_same(mill.swifft(blocks, 16, 2), ringmill.swifft(blocks, 16, 2))
    assert_same(mill.compress(blocks), ringmill.compress(blocks))


@pytest.mark.parametrize("fields", [SMALL, {"n": 64, "q": [257, 769], "order": "natural"}], ids=str)
@pytest.mark.parametrize(
    ("name", "batches", "options"),
    [
        ("ntt", [(3, 5)], {"dtype": np.uint16}),
        ("intt", [()], {"workers": 2}),
        ("multiply", [(3, 1), (4,)], {}),
        ("multiply", [(0, 30), (30,)], {}),
        ("pointwise", [(), (7,)], {}),
        ("matvec", [(5, 2), (3, 2)], {}),
        ("matvec", [(2, 12, 3), (12,)], {"domain": "ntt", "transpose": True}),
        ("matvec", [(2, 0), (0,)], {}),
    ],
    ids=str,
)
def test_a_batch_cut_into_parts_equals_the_librarys(
    mill, small_jobs, fields, name, batches, options
):
    local = Ring(**fields)
    polynomial = (*np.shape(local.q), local.n)
    operands = [RANDOM.integers(-(2**40), 2**40, batch + polynomial) for batch in batches]
    ours = getattr(mill.ring(**fields), name)(*operands, **options)
    assert_same(ours, getattr(local, name)(*operands, **options))


def test_the_same_shapes_may_hold_limbs_in_one_ring_and_terms_in_another(mill):
    matrix, vector = (RANDOM.integers(0, 257, shape) for shape in [(3, 1, 2, 64), (1, 2, 64)])
    for q in ([257, 769], 257):
        assert_same(mill.ring(n=64, q=q).matvec(matrix, vector), Ring(64, q).matvec(matrix, vector))


def test_a_ring_has_the_librarys_attributes(mill):
    pairs = [
        (mill.ring("ML-DSA", order="natural"), Ring.named("ml-dsa", order="natural")),
        (mill.ring(n=64, q=[257, 769], wrap="cyclic"), Ring(64, [257, 769], "cyclic")),
        (mill.ring(**SMALL, root=42), Ring(**SMALL, root=42)),
    ]
    for ours, local in pairs:
        for name in ("n", "q", "wrap", "root", "order", "moduli", "modulus"):
            assert getattr(ours, name) == getattr(local, name)
    assert "n=64 q=257 on sim" in repr(ours)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda m: m.ring("ml-kem").negate([0] * 256), ValueError, "no negate. It has hash,"),
        (lambda m: m.ring("saber").multiply([0] * 256, [0] * 256), ValueError, "a transform"),
        (lambda m: m.ring(n=8, q=17).ntt(np.zeros((0, 8), int)), ValueError, "64 to 4096, not 8"),
        (lambda m: m.ring("ml-kem").ntt([0] * 255), ValueError, "255 coefficients"),
        (lambda m: m.ring("ml-kem").ntt([0] * 256, workers=0), ValueError, "workers is 0"),
        (lambda m: m.ring("ml-kem", n=256), TypeError, "either a name"),
        (lambda m: m.ring(n=256), TypeError, "either a name"),
        (lambda m: m.hash("abc"), TypeError, "encode it"),
        (lambda m: m.hash(b"abc", message_bits=25), ValueError, "message_bits is 25"),
        (lambda m: m.hash_many(b"abc"), TypeError, r"use hash\(\) for one"),
        (lambda m: m.hash_many([b"", 1]), TypeError, r"messages\[1\]"),
        (lambda m: m.hash_many([], "sha256"), ValueError, "no algorithm"),
        (lambda m: m.hash_file(io.StringIO()), TypeError, "'rb'"),
        (lambda m: m.hash_file(b"abc"), TypeError, "not bytes"),
        (lambda m: m.swifft(bytes(256), key=3), ValueError, "key is 3"),
        (lambda m: m.compress(bytes(255)), ValueError, "255 bytes"),
    ],
)
def test_work_that_cannot_run_is_refused_with_the_reason(mill, call, error, message):
    before = mill.cycles
    with pytest.raises(error, match=message):
        call(mill)
    assert mill.cycles == before


def test_cycles_are_the_fabrics_count_for_this_object_alone(mill, monkeypatch):
    with closing(open_engine("sim")) as engine:
        monkeypatch.setattr(_accelerator, "open_engine", lambda *_: engine)
        monkeypatch.delattr(CpuEngine, "run")
        second, first_before = Accelerator(backend="sim"), mill.cycles
        assert second.cycles == 0
        computing = engine.transport.shell.read(Register.COMPUTING_CYCLES)
        second.hash(DATA)
        computing = engine.transport.shell.read(Register.COMPUTING_CYCLES) - computing
        in_shell = engine.link("swifftx").last.total
    # One message leaves every third frame empty.
    assert 0 < computing <= in_shell < 1.5 * computing + 300
    # DDR's latency comes three times: for the descriptors, the request and the reply.
    assert 3 * 40 <= second.cycles - in_shell < 3 * 60 + 150
    assert mill.cycles == first_before
    mill.hash(DATA)
    assert mill.cycles - first_before == pytest.approx(second.cycles, abs=100)


def test_large_inputs_take_little_memory(mill, monkeypatch, tmp_path):
    """No packet is sent, because the fabric would take minutes to simulate for so much."""
    monkeypatch.setattr(PacketQueue, "send", lambda *_: None)
    path = tmp_path / "large"
    with path.open("wb") as file:
        file.truncate(40 << 20)
    for call in (
        lambda: mill.hash_file(path),
        lambda: mill.hash_many(bytes(10_000) for _ in range(4000)),
    ):
        tracemalloc.start()
        call()
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert peak < 12 << 20


def test_ring_operands_and_results_are_not_copied_on_the_way(mill):
    ring, batch = mill.ring(n=64, q=257), np.ones((600, 64), np.int64)
    ring.pointwise(batch[0], batch[0])
    tracemalloc.start()
    result = ring.pointwise(batch, batch)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak - result.nbytes < batch.nbytes / 4


def test_a_kept_operand_goes_wherever_an_array_does(mill):
    ring, reference = mill.ring("ml-kem"), Ring.named("ml-kem")
    matrix, vectors = np.random.default_rng(3).integers(-5000, 5000, (2, 2, 2, 256))
    given = matrix.copy()
    kept = mill.keep(given)
    given[:] = 0
    assert (kept.shape, len(kept)) == (matrix.shape, 2)
    for call in (
        lambda ring, a: ring.matvec(a, vectors, "ntt"),
        lambda ring, a: ring.matvec(a, vectors, "ntt", transpose=True),
        lambda ring, a: ring.multiply(a[1], vectors[0]),
        lambda ring, a: ring.pointwise(a, a),
        lambda ring, a: ring.intt(a),
        lambda ring, a: ring.ntt([a, matrix, a]),
    ):
        for _ in range(2):
            assert_array_equal(call(ring, kept), call(reference, matrix))
        assert_array_equal(call(reference, kept), call(reference, matrix))
    assert_array_equal(mill.ring("ml-dsa").ntt(kept), Ring.named("ml-dsa").ntt(matrix))
    with pytest.raises(ValueError, match="WRITEABLE"):
        np.asarray(kept).flags.writeable = True


def test_a_list_is_kept_exactly_or_refused(mill):
    row = [-1, 2**64 - 1] * 32
    assert_array_equal(mill.ring(n=64, q=257).ntt(mill.keep(row)), Ring(64, 257).ntt(row))
    with pytest.raises(TypeError, match=r"operand\[1\] is 0.5"):
        mill.keep([1, 0.5])
    with pytest.raises(TypeError, match="must be a list or array"):
        mill.keep(5)
    with pytest.raises(ValueError, match=r"operand\[1\] has 1 coefficients"):
        mill.keep([[1, 2], [3]])


def test_threads_share_one(mill, small_jobs):
    messages = [DATA[start:] for start in range(0, 1600, 100)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(mill.hash, messages)) == ringmill.hash_many(messages)


@pytest.mark.parametrize("fault", ["hang", "stall", "bad-reply"])
def test_the_call_after_a_fault_resets_the_fabric(monkeypatch, fault):
    engine = open_engine("sim", fault=f"{fault}:2")
    monkeypatch.setattr(_accelerator, "open_engine", lambda *_: engine)
    recoveries, recover = [], engine.recover
    monkeypatch.setattr(engine, "recover", lambda: recoveries.append(recover()))
    with Accelerator(backend="sim") as mill:
        digest, cycles = mill.hash(DATA), mill.cycles
        with pytest.raises(EngineError):
            mill.hash(DATA)
        assert mill.hash(DATA) == digest
        assert (len(recoveries), mill.cycles) == (1, pytest.approx(2 * cycles, abs=100))


def test_the_call_after_ctrl_c_works(mill, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Waiter, "until", interrupt)
        for _ in range(2):  # the second strikes during the recovery
            with pytest.raises(KeyboardInterrupt):
                mill.hash(DATA * 20)
    assert mill.hash(DATA) == ringmill.digest(DATA)


def test_a_folder_gives_its_own_design_until_it_is_closed(empty_folder):
    with Accelerator(str(empty_folder), backend="sim") as mill:
        ring = mill.ring(**SMALL)
        with pytest.raises(ValueError, match=r"no hash\. It has no operations"):
            mill.hash_many([])
    mill.close()
    for call in (lambda: mill.hash(b""), lambda: mill.swifft(b""), lambda: ring.ntt([0] * 64)):
        with pytest.raises(RuntimeError, match="has been closed"):
            call()
    assert (mill.cycles, repr(mill)[-9:]) == (0, ", closed>")


def test_a_forked_child_leaves_the_fabric_alone(mill, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "getpid", lambda: 1)
        with pytest.raises(RuntimeError, match="parent process"):
            mill.hash(b"")
        mill.close()
    assert mill.hash(b"") == ringmill.digest(b"")


@pytest.mark.parametrize(
    "start", ["asyncio.run(in_a_loop())", "list(ThreadPoolExecutor(2).map(use, range(2)))"]
)
def test_the_first_may_be_opened_in_an_event_loop_or_on_threads(empty_folder, start):
    script = f"""
import asyncio
from concurrent.futures import ThreadPoolExecutor
from ringmill_overlay import Accelerator

def use(_):
    with Accelerator({str(empty_folder)!r}, "sim") as mill:
        return mill.cycles

async def in_a_loop():
    loop, cycles = asyncio.get_running_loop(), use(0)
    await asyncio.sleep(0)
    assert asyncio.get_event_loop() is loop
    return [cycles, use(1)]

print({start})
"""
    assert run_python(script) == "[0, 0]\n"


def test_what_is_missing_is_named(tmp_path, monkeypatch):
    with pytest.raises(ValueError, match=r"Give the folder .* or backend='sim'"):
        Accelerator()
    with pytest.raises(ValueError, match="'cpu', but must be 'fpga' or 'sim'"):
        Accelerator(backend="cpu")
    with pytest.raises(EngineError, match="this machine has no FPGA"):
        Accelerator(tmp_path)
    with pytest.raises(EngineError, match=r"absent holds no manifest\.json"):
        Accelerator(tmp_path / "absent", "sim")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(EngineError, match="sudo apt install verilator"):
        Accelerator(backend="sim")
