"""The service beside what it is built on, over loopback. Needs wrk and curl."""

import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import timing

import ringmill

sys.path.append(str(Path(__file__).parents[1]))

from service.harness import npy_bytes, records, serving, wait_until
from service.wire import HASH, head, read_reply

GIB = 1 << 30
RING = ringmill.Ring.named("cryptonets")

BARE_APP = """
import sys, uvicorn
from fastapi import FastAPI, Request, Response
app = FastAPI()
@app.post("/v1/hash/{algorithm}")
async def route(request: Request):
    return Response(await request.body())
uvicorn.run(app, port=int(sys.argv[1]), access_log=False, log_level="warning",
            proxy_headers=False, server_header=False)
"""


@contextmanager
def bare_fastapi():
    """A route that reads the body and sends it back, with no hashing, JSON or metrics."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def listening():
        with socket.socket() as connection:
            return connection.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([sys.executable, "-c", BARE_APP, str(port)]) as process:
        try:
            wait_until(listening)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def wrk(url, script, connections=64):
    """A contender that returns the seconds for one request."""

    def contender():
        command = ["wrk", "-t1", f"-c{connections}", "-d1s", "-s", script, url + HASH]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        assert "Non-2xx" not in output, output
        assert "Socket errors" not in output, output
        return 1 / float(re.search(r"Requests/sec:\s+(\S+)", output)[1])

    return contender


def curl_command(url, path, media_type="application/octet-stream"):
    options = ["-sSf", "--noproxy", "*", "-o", "/dev/null", "-w", "%{time_total}", "-X", "POST"]
    return ["curl", *options, "-H", f"Content-Type: {media_type}", "-H", "Expect:", "-T", path, url]


def curl(*request):
    """A contender timed by curl, from connecting to the reply's last byte."""
    return lambda: float(subprocess.check_output(curl_command(*request)))


def against(work, ours, peer, theirs, rounds, target, units=1, unit="request"):
    best = timing.best_of({"ours": ours, "theirs": theirs}, rounds)
    return timing.Comparison(work, peer, best["ours"] / units, best["theirs"] / units, unit, target)


def saved(folder, name, data):
    Path(folder, name).write_bytes(data)
    return str(Path(folder, name))


def short_hashes(service, folder, rounds):
    script = saved(folder, "post.lua", b'wrk.method = "POST"\nwrk.body = string.rep("a", 64)\n')
    ours = wrk(service.url, script)
    with bare_fastapi() as url:
        work = "64-byte hashes, 64 connections"
        yield against(work, ours, "a bare FastAPI route", wrk(url, script), rounds, 0.8)
    more = wrk(service.url, script, 640)
    yield against("the same, 640 connections", more, "64 connections", ours, rounds, None)


def long_message(service, path, rounds):
    message = np.fromfile(path, np.uint8)
    library = timing.timed(lambda: ringmill.digest(message, "swifftx-256"))
    ours = curl(service.url + HASH, path)
    return against("a streamed 1 GiB message", ours, "digest", library, rounds, 0.8, GIB, "byte")


def batches(service, folder, rounds):
    draw = np.random.default_rng(1)
    messages = [draw.bytes(64) for _ in range(65536)]
    library = timing.timed(lambda: ringmill.hash_many(messages, "swifftx-256"))
    ours = curl(f"{service.url}{HASH}/batch", saved(folder, "records", records(messages)))
    yield against(
        "65,536 messages of 64 bytes", ours, "hash_many", library, rounds, 0.8, 65536, "item"
    )

    more = curl(f"{service.url}{HASH}/batch", saved(folder, "more", records(messages) * 10))
    yield against(
        "ten times as many", lambda: more() / 10, "65,536", ours, rounds, None, 65536, "item"
    )

    a, b = draw.integers(0, RING.q, (2, 256, RING.n))
    operands = saved(folder, "operands", npy_bytes(a, b))
    ours = curl(f"{service.url}/v1/multiply?ring=cryptonets", operands, "application/x-npy")
    library = timing.timed(lambda: RING.multiply(a, b))
    work = "256 products, (4096, 60 bits), .npy"
    yield against(work, ours, "Ring.multiply", library, rounds, 0.45, 256, "item")


def latencies(service, keep_going):
    request, seconds = head(HASH, "Content-Length: 64") + bytes(64), []
    with service.connect() as connection:
        while keep_going(len(seconds)):
            began = time.perf_counter()
            connection.sendall(request)
            assert read_reply(connection).status_code == 200
            seconds.append(time.perf_counter() - began)
            time.sleep(0.001)
    return seconds


def fairness(service, folder, long_path):
    """Short hashes while a 1 GiB upload runs and 64 MiB batches follow one another."""
    idle = statistics.median(latencies(service, lambda count: count < 1000))
    batch = saved(folder, "batch", records([bytes(64)]) * ((64 << 20) // 68))
    command, busy = curl_command(f"{service.url}{HASH}/batch", batch), []
    with subprocess.Popen(
        curl_command(service.url + HASH, long_path), stdout=subprocess.PIPE
    ) as upload:
        while upload.poll() is None:
            with subprocess.Popen(command, stdout=subprocess.PIPE) as batching:
                busy += latencies(service, lambda _: batching.poll() is None)
            assert batching.returncode == 0
    assert upload.returncode == 0
    worst = statistics.quantiles(busy, n=100)[-1]
    bound = f"20 ms, or 10 times the idle median of {1e3 * idle:.2f} ms"
    work = f"99th percentile of {len(busy):,} short hashes under big work"
    return timing.Comparison(work, bound, worst, max(0.02, 10 * idle), "request", 1.0)


def main():
    options = timing.parser(__doc__).parse_args()
    few = max(2, options.rounds // 6)
    with tempfile.TemporaryDirectory() as folder, serving() as service:
        long_path = saved(folder, "long", np.random.default_rng(1).bytes(1 << 20) * 1024)
        os.sync()  # or writing that file out would run beside the first rounds
        results = [long_message(service, long_path, few)]
        resident = service.memory()
        results += short_hashes(service, folder, few)
        results += batches(service, folder, options.rounds)
        results.append(fairness(service, folder, long_path))
    timing.report(results, options.json)
    print(f"\nPeak resident memory after streaming: {resident >> 20} MiB of 150", file=sys.stderr)


if __name__ == "__main__":
    main()
