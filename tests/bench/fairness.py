"""How long short requests take beside each kind of worst request within the default limits.

The service has one thread. Another process repeats the long request, while this one sends a 64-byte
hash, a 100 kB hash and an ML-KEM product in turn. The target is a 99th percentile under 20 ms.
"""

import argparse
import base64
import multiprocessing
import statistics
import sys
import time
from pathlib import Path

import numpy as np
import orjson

from ringmill import find_primes

sys.path.append(str(Path(__file__).parents[1]))

from service.harness import npy_bytes, records, serving, wait_until
from service.wire import HASH, head, read_reply

MIB = 1 << 20
TARGET_SECONDS = 0.02
JSON_BYTES = 8 * MIB - 200
N = 1 << 17


def request(path, body, media_type="application/octet-stream"):
    return head(path, f"Content-Type: {media_type}", f"Content-Length: {len(body)}") + body


def npy(path, *shapes):
    arrays = (np.ones(shape, np.int8) for shape in shapes)
    return request(path, npy_bytes(*arrays), "application/x-npy")


def full_json(path, start, element, end=b"]}"):
    elements = b",".join([element] * (JSON_BYTES // (len(element) + 1)))
    return request(path, start + elements + end, "application/json")


def rows(row, q=3329, **ending):
    start = b'{"ring":{"n":%d,"q":"%d"},"a":[' % (len(row), q)
    return full_json("/v1/negate", start, orjson.dumps(row), **ending)


def program(count, op, shape):
    """Each step takes the result of the one before."""
    steps = [{"name": f"{i + 1}", "op": op, "ring": "ml-dsa", "a": f"{i}"} for i in range(count)]
    text = orjson.dumps({"inputs": {"0": None}, "steps": steps, "outputs": [f"{count}"]})
    return request("/v1/program", text + npy_bytes(np.ones(shape, np.int8)), "application/x-npy")


def primes(n, bits=60, count=128):
    return ",".join(map(str, find_primes(n, bits, count)))


SHORT = [
    request(HASH, bytes(64)),
    request(HASH, bytes(100_000)),
    npy("/v1/multiply?ring=ml-kem", 256, 256),
]
BATCH = f"{HASH}/batch"
# Each long request, and the status that it must get.
LONG = {
    "a streamed message": (lambda: request(HASH, bytes(64 * MIB)), 200),
    "one record of 63 MiB": (lambda: request(BATCH, records([bytes(63 * MIB)])), 200),
    "a million records": (lambda: request(BATCH, records([bytes(60)]) * MIB), 200),
    "SWIFFT of short blocks, as JSON": (lambda: request("/v1/swifft?m=1", bytes(2_000_000)), 200),
    "a sum of 2,200 products": (
        lambda: npy(f"/v1/matvec?n=8192&q={2**64}", (1, 2200, 8192), (2200, 8192)),
        200,
    ),
    "128 primes, n = 32,768": (
        lambda: npy(f"/v1/multiply?n=32768&q={primes(32768)}", (128, 32768), (128, 32768)),
        200,
    ),
    "128 primes, n = 131,072": (
        lambda: npy(f"/v1/ntt?n={N}&q={primes(N)}", (127, N)),  # refused once the ring is made
        422,
    ),
    "128 primes to 127, n = 32,768": (
        lambda: npy(
            f"/v1/convert?n=32768&q={primes(32768)}&to_q={primes(32768, 59, 127)}", (128, 32768)
        ),
        200,
    ),
    "a program of 8,192 steps": (lambda: program(8192, "ntt", (64, 256)), 200),
    "a program on 16,384 polynomials": (lambda: program(50, "ntt", (16384, 256)), 200),
    "JSON of four million numbers": (lambda: rows([1] * 256), 200),
    "JSON of 64-bit strings": (lambda: rows([str(2**64 - 1), "-1"] * 128, 2**64), 200),
    "JSON of short rows": (lambda: rows([1111, 2222]), 200),
    "JSON of short messages": (
        lambda: full_json(BATCH, b'{"messages":[', b'"QUJDREVGR0hJ"'),
        200,
    ),
    "JSON of one message": (
        lambda: full_json(BATCH, b'{"messages":[', b'"%s"' % base64.b64encode(bytes(6_000_000))),
        200,
    ),
    "JSON that is cut short": (lambda: rows([1] * 256, end=b""), 400),
    "JSON with a short last row": (lambda: rows([1] * 256, end=b",[1]]}"), 422),
    "products, n = 131,072, 60 bits": (
        lambda: npy(f"/v1/multiply?n={N}&q={find_primes(N, 60)[0]}", (32, N), (32, N)),
        200,
    ),
    "products, n = 32,768, 2^64, no wrap": (
        lambda: npy(f"/v1/multiply?n=32768&q={2**64}&wrap=none", (32, 32768), (32, 32768)),
        200,
    ),
    "products, n = 131,072, 2^64, no wrap": (
        lambda: npy(f"/v1/multiply?n={N}&q={2**64}&wrap=none", (8, N), (8, N)),
        200,
    ),
}


def repeat(service, name, seconds, started):
    build, status = LONG[name]
    long_request = build()
    started.set()
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with service.connect() as connection:
            connection.sendall(long_request)
            reply = connection.recv(MIB)
            assert int(reply.split()[1]) == status, reply[:600]
            reply_head, _, received = reply.partition(b"\r\n\r\n")
            left = int(reply_head.split(b"content-length: ")[1].split()[0]) - len(received)
            while left:
                left -= len(connection.recv(MIB))


def latencies_beside(service, name, seconds):
    forking = multiprocessing.get_context("fork")
    started, latencies = forking.Event(), []
    caller = forking.Process(target=repeat, args=(service, name, seconds, started))
    caller.start()
    wait_until(started.is_set)
    with service.connect() as connection:
        while caller.is_alive():
            for short in SHORT:
                began = time.perf_counter()
                connection.sendall(short)
                assert read_reply(connection).status_code == 200
                latencies.append(time.perf_counter() - began)
                time.sleep(0.001)
    assert caller.exitcode == 0
    return latencies


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=2, help="for each long request")
    parser.add_argument("--only", default="", help="a part of the long requests' names")
    options = parser.parse_args()
    print("| Long request | Short requests | Median, ms | 99th percentile, ms | Longest, ms |")
    print("| --- | ---: | ---: | ---: | ---: |")
    with serving("--threads", 1) as service:
        for name in (name for name in LONG if options.only in name):
            seconds = latencies_beside(service, name, options.seconds)
            percentiles = statistics.quantiles(seconds, n=100, method="inclusive")
            verdict = "" if percentiles[98] < TARGET_SECONDS else ", missed"
            print(
                f"| {name} | {len(seconds)} | {1e3 * percentiles[49]:.1f} "
                f"| {1e3 * percentiles[98]:.1f}{verdict} | {1e3 * max(seconds):.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
