"""Three real nodes behind the shipped HAProxy settings, and what callers see when nodes fail."""

import contextlib
import csv
import http.client
import itertools
import json
import re
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx2
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ringmill
from ringmill_client import Client
from service.harness import npy_bytes, serving, wait_until
from system.pretend_board import pretend_board
from system.programs import DEPLOY, free_port, run, running
from tiers import long

SETTINGS = DEPLOY / "haproxy/haproxy.cfg"
BUFFER_BYTES = int(re.search(r"tune.bufsize (\d+)", SETTINGS.read_text())[1])
HASH = "/v1/hash/swifftx-256"
IMPATIENT = ("set-timeout server 120000ms", "set-timeout server 4s")  # with long requests too
RING = ringmill.Ring.named("ml-dsa")


class Balancer:
    def __init__(self, port, statistics_port):
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.statistics_url = f"http://127.0.0.1:{statistics_port}"
        self.http = httpx2.Client(base_url=self.url, timeout=60, trust_env=False)

    def column(self, name, pool="nodes"):
        """One figure of HAProxy's statistics, for each node."""
        time.sleep(0.05)
        with contextlib.suppress(httpx2.ConnectError):
            rows = csv.DictReader(self.http.get(f"{self.statistics_url}/;csv").text.splitlines())
            return [r[name] for r in rows if r["# pxname"] == pool and r["svname"] != "BACKEND"]

    def wait_for(self, *states, pool="nodes"):
        wait_until(lambda: self.column("status", pool) == list(states))

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)


@contextlib.contextmanager
def balancing(folder, nodes, *changes, speed=5):
    """The shipped settings, with loopback addresses and the waits for callers and nodes sped up."""
    ports = free_port(), free_port()
    text = re.sub(
        r"(timeout (?:client|http-request|server)) (\d+)([sm])",
        lambda m: f"{m[1]} {int(m[2]) * {'s': 1000, 'm': 60_000}[m[3]] // speed}ms",
        SETTINGS.read_text(),
    )
    for old, new in [
        ("bind :8000", f"bind 127.0.0.1:{ports[0]}"),
        (":8404", f":{ports[1]}"),
        *((f"192.0.2.1{n}:8000", f"127.0.0.1:{node.port}") for n, node in enumerate(nodes, 1)),
        *changes,
    ]:
        assert old in text, old
        text = text.replace(old, new)
    addresses = re.findall(r"^\s*(?:bind|server \w+) (\S*):\d+", text, re.MULTILINE)
    assert addresses == ["127.0.0.1"] * 11
    (folder / "haproxy.cfg").write_text(text)
    assert "WARNING" not in run("haproxy", "-c", "-f", folder / "haproxy.cfg")

    balancer = Balancer(*ports)
    with running("haproxy", "-db", "-f", folder / "haproxy.cfg"), balancer.http:
        wait_until(lambda: balancer.column("check_status") == ["L7OK"] * 3)
        yield balancer


@pytest.fixture(scope="module")
def simulated():
    with serving("--backend=sim") as node:
        yield node


@pytest.fixture(scope="module")
def service():
    with serving() as node:
        yield node


@pytest.fixture
def nodes(simulated):
    with serving() as first, serving("--drain-seconds=600") as second:
        yield first, second, simulated
        second.process.kill()


@contextlib.contextmanager
def callers(url):
    """Four clients with default settings check their answers. Yields a count of calls by engine."""
    answered, stop = Counter(), threading.Event()

    def call(seed):
        random = np.random.default_rng(seed)
        with Client(url, api_key="") as mill:
            for turn in itertools.takewhile(lambda _: not stop.wait(0.05), range(5000)):
                if seed == 0:  # too long for HAProxy to replay
                    message = random.bytes(BUFFER_BYTES + 1000)
                    assert mill.hash(message) == ringmill.digest(message)
                elif turn % 2:
                    message = random.bytes(random.integers(1000))
                    assert mill.hash(message) == ringmill.digest(message)
                else:
                    a, b = random.integers(RING.q, size=(2, RING.n))
                    assert_array_equal(mill.ring("ml-dsa").multiply(a, b), RING.multiply(a, b))
                answered.update(mill.last_answer.backends)

    with ThreadPoolExecutor(4) as pool:
        running_callers = [pool.submit(call, seed) for seed in range(4)]
        try:
            yield answered
        finally:
            stop.set()
            for caller in running_callers:
                caller.result()


def test_callers_see_nothing_when_one_node_is_killed_and_one_freezes(nodes, tmp_path):
    killed, frozen, simulated = nodes

    def wait_for_more(backend):
        enough = answered[backend] + 10
        wait_until(lambda: answered[backend] >= enough)

    with balancing(tmp_path, nodes, IMPATIENT) as balancer, callers(balancer.url) as answered:
        wait_until(lambda: all(node.metric("items_total") >= 5 for node in nodes))
        with killed.paused():  # so that it dies with requests in hand
            wait_until(lambda: int(balancer.column("scur")[0]) > 0)
            killed.process.kill()
        balancer.wait_for("DOWN", "UP", "UP")
        wait_for_more("cpu")

        with frozen.paused():
            wait_until(lambda: int(balancer.column("scur")[1]) > 0)
            balancer.wait_for("DOWN", "DOWN", "UP")
            wait_until(lambda: balancer.column("scur")[1] == "0")
            wait_for_more("sim")
        balancer.wait_for("DOWN", "UP", "UP")
        wait_for_more("cpu")
    assert "ERROR" not in frozen.log + simulated.log


def test_haproxy_replays_what_fits_its_buffer_and_the_client_the_rest(nodes, tmp_path):
    # The first node is always tried first, and is never found to be down.
    changes = [
        ("balance leastconn", "balance first"),
        ("fall 2", "fall 1000"),
        IMPATIENT,
    ]
    fits, too_long = bytes(BUFFER_BYTES - 2048), bytes(BUFFER_BYTES)
    with balancing(tmp_path, nodes, *changes) as balancer, nodes[0].paused():
        reply = balancer.http.post(HASH, content=fits)
        assert reply.json()["digest"] == ringmill.digest(fits).hex()
        assert balancer.http.post(HASH, content=too_long).status_code == 504

        with ThreadPoolExecutor(2) as pool, Client(balancer.url, api_key="") as mill:
            digest = pool.submit(mill.hash, too_long)
            wait_until(lambda: balancer.column("stot")[0] == "4")  # its second attempt
            nodes[0].process.send_signal(signal.SIGCONT)
            assert digest.result() == ringmill.digest(too_long)

            nodes[0].process.send_signal(signal.SIGSTOP)
            replies = [pool.submit(balancer.http.post, HASH, content=b) for b in (fits, too_long)]
            wait_until(lambda: balancer.column("scur")[0] == "2")
            nodes[0].process.kill()
            assert [reply.result().status_code for reply in replies] == [200, 502]


def test_a_draining_node_gets_no_new_work_and_finishes_its_upload(nodes, tmp_path):
    draining, part = nodes[1], bytes(2 * BUFFER_BYTES)

    def upload():
        yield part
        wait_until(lambda: balancer.column("scur")[1] == "1")
        draining.process.send_signal(signal.SIGTERM)
        while balancer.column("status")[1] != "DOWN":
            sent.append(part)
            yield part

    changes = [("balance leastconn", "balance first")]
    sent = [part]
    with balancing(tmp_path, nodes, *changes) as balancer:
        nodes[0].process.kill()
        balancer.wait_for("DOWN", "UP", "UP")
        reply = balancer.http.post(HASH, content=upload())
        assert reply.json()["digest"] == ringmill.digest(b"".join(sent)).hex()
        assert balancer.http.post(HASH).headers["ringmill-backend"] == "sim"


def test_every_node_learns_a_kept_operand_even_in_a_round_robin(nodes, tmp_path):
    matrix, *vectors = np.random.default_rng(0).integers(RING.q, size=(25, 2, 2, RING.n))
    with (
        balancing(tmp_path, nodes, ("balance leastconn", "balance roundrobin")) as balancer,
        Client(balancer.url, api_key="") as mill,
    ):
        before = sum(node.metric("operand_lookups_total", result="miss") for node in nodes)
        kept = mill.keep(matrix)
        for vector in vectors:
            assert_array_equal(
                mill.ring("ml-dsa").matvec(kept, vector), RING.matvec(matrix, vector)
            )
    misses = sum(node.metric("operand_lookups_total", result="miss") for node in nodes) - before
    assert [node.metric("operands") for node in nodes] == [1, 1, 1]
    assert 1 <= misses <= 4


def test_what_describes_one_node_is_not_balanced(simulated, tmp_path):
    with balancing(tmp_path, [simulated] * 3) as balancer:
        assert balancer.http.get("/").headers["location"] == "/docs"
        assert balancer.http.get("/metrics").status_code == 404
        assert (
            "haproxy_server_status" in balancer.http.get(f"{balancer.statistics_url}/metrics").text
        )
        # When every node refuses, the caller gets the last one's reason.
        refusal = balancer.http.post(HASH, params={"backend": "fpga"})
        assert refusal.json()["code"] == "backend_unavailable"


def test_pinned_requests_follow_the_engines_that_are_up(simulated, tmp_path):
    def answer(engine, size):
        """With no client to try again."""
        reply = balancer.http.post(HASH, params={"backend": engine}, content=bytes(size)).json()
        return reply.get("code") or reply["digest"] == ringmill.digest(bytes(size)).hex()

    def answers(engine, *sizes):
        with ThreadPoolExecutor(4) as pool:
            return set(pool.map(answer, itertools.repeat(engine), sizes))

    mixed = [100, 2 * BUFFER_BYTES] * 30
    with (
        pretend_board(tmp_path / "first") as first,
        pretend_board(tmp_path / "second") as second,
        balancing(tmp_path, [first, simulated, second], ("inter 1s", "inter 200ms")) as balancer,
    ):
        balancer.wait_for("UP", "DOWN", "UP", pool="fpga")
        balancer.wait_for("DOWN", "UP", "DOWN", pool="sim")
        assert answers("fpga", *mixed) == answers("sim", *[100] * 12, BUFFER_BYTES) == {True}
        assert balancer.column("wretr", "fpga") == balancer.column("wretr", "sim") == ["0"] * 3

        (tmp_path / "first").touch()
        assert first.http.post(HASH, params={"backend": "fpga"}).status_code == 503
        ready = first.http.get("/readyz?any=query")
        assert ready.json() == {"status": "ready"}
        assert ready.headers["ringmill-ready-backends"] == "cpu"
        balancer.wait_for("DOWN", "DOWN", "UP", pool="fpga")
        balancer.wait_for("UP", "UP", "UP")
        assert answers("fpga", *mixed) == {True}

        second.process.kill()
        balancer.wait_for("DOWN", "DOWN", "DOWN", pool="fpga")
        assert answers("fpga", 100) == {"backend_unavailable"}
        (tmp_path / "first").unlink()
        balancer.wait_for("UP", "DOWN", "DOWN", pool="fpga")
        assert answers("fpga", *mixed) == {True}


@pytest.mark.parametrize("speed", [8, long(1)])
def test_uploads_that_trickle_or_pause_are_served(service, tmp_path, speed):
    def upload(chunked, pause, parts):
        def body():
            for turn, part in enumerate(parts):
                time.sleep(pause / speed * (turn > 0))
                yield part

        whole = b"".join(parts)
        length = {} if chunked else {"Content-Length": len(whole)}
        with contextlib.closing(balancer.connect()) as caller:
            caller.request("POST", HASH, body(), length)
            reply = caller.getresponse()
            assert reply.status == 200, (chunked, pause, len(whole))
            assert json.load(reply)["digest"] == ringmill.digest(whole).hex()

    large = bytes(2 * BUFFER_BYTES)
    manners = [(5, [b"drop"] * 10), (5, [large, *[b"drop"] * 9])]  # 45 s in all
    manners += [(25, [start, b"end"]) for start in (b"short", bytes(BUFFER_BYTES - 400), large)]
    with (
        balancing(tmp_path, [service] * 3, speed=speed) as balancer,
        ThreadPoolExecutor(10) as pool,
    ):
        for caller in [pool.submit(upload, c, *each) for c in (False, True) for each in manners]:
            caller.result()


def test_a_head_of_many_headers_passes(service, tmp_path):
    with balancing(tmp_path, [service] * 3) as balancer:
        headers = {f"x-header-{k}": str(k) for k in range(3000)}
        assert balancer.http.post(HASH, headers=headers).status_code == 200


def test_a_node_stops_work_for_a_caller_who_has_left(simulated, tmp_path):
    def abandoned():
        series = [s for s in simulated.samples() if s.name == "ringmill_requests_total"]
        return sum(s.value for s in series if s.labels["status"] == "499")

    body = npy_bytes(np.ones((40, 1, RING.n), np.int8), np.ones((40, RING.n), np.int8))
    with balancing(tmp_path, [simulated] * 3, speed=1) as balancer:
        before = abandoned()
        with contextlib.closing(balancer.connect()) as caller:
            headers = {"Content-Type": "application/x-npy"}
            caller.request("POST", "/v1/multiply?ring=ml-dsa", body, headers)
            wait_until(lambda: simulated.metric("queue_bytes") > len(body))
        wait_until(lambda: abandoned() > before, 10)
