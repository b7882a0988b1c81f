"""Programs over loopback against the same functions in process: python tests/bench/programs.py.

The library has one core and a prepared operand. The service has a kept one, and shares the
machine's cores with the client.
"""

import runpy
import sys
from functools import partial
from pathlib import Path

import numpy as np
import timing

from ringmill import Ring
from ringmill_client import Client

sys.path.append(str(Path(__file__).parents[1]))
from service.harness import serving

BFV = Path(__file__).parents[2] / "accel" / "examples" / "bfv.py"
LOOPBACK_BYTES = Path("/sys/class/net/lo/statistics/tx_bytes")  # both ways, with TCP's headers
rng = np.random.default_rng(0)


def compare(mill, work, remote, local, arrays, rounds, **units):
    result = local()
    assert np.array_equal(remote(), result)
    before = int(LOOPBACK_BYTES.read_text())
    remote()
    share = (int(LOOPBACK_BYTES.read_text()) - before) / sum(x.nbytes for x in (*arrays, result))
    work += f" (requests: {len(mill.last_answer.request_ids)}; bytes: {share:.3f} of the arrays')"
    peer = "the library"
    return timing.compare(work, remote, {peer: local}, rounds=rounds, targets={peer: 0.8}, **units)


def bfv(mill, rounds):
    """The example's own `multiply`, of which a second copy is given the client's rings."""
    local, multiply = runpy.run_path(BFV), runpy.run_path(BFV)["multiply"]

    def remote(ring):
        return mill.ring(n=ring.n, q=ring.q)

    rings = {name: remote(local[name]) for name in ("cipher", "keys", "extra", "wide")}
    multiply.__globals__.update(rings, limbs=[*map(remote, local["limbs"])])
    secret, messages = rng.integers(-1, 2, local["N"]), rng.integers(0, 2, (2, local["N"]))
    a, b = (local["encrypt"](secret, message) for message in messages)
    key = local["relinearisation_key"](secret)
    return compare(
        mill,
        "BFV multiplication, relinearised",
        partial(mill.run, multiply, a, b, mill.keep(key)),
        partial(local["multiply"], a, b, local["keys"].prepare(key)),
        (a, b),
        rounds,
    )


def public_key(ring, matrix, secret, error):
    return ring.add(ring.matvec(matrix, secret, dtype=np.int32), error, np.int32)


def ml_dsa(mill, rounds):
    ring = Ring.named("ml-dsa")
    matrix = rng.integers(0, ring.q, (6, 5, 256), np.int32)
    for count in (256, 1024):
        secret, error = (rng.integers(-4, 5, (count, rows, 256), np.int8) for rows in (5, 6))
        yield from compare(
            mill,
            f"ML-DSA-65's A s + e, {count} at once",
            partial(mill.run, public_key, mill.ring("ml-dsa"), mill.keep(matrix), secret, error),
            partial(public_key, ring, ring.prepare(matrix), secret, error),
            (secret, error),
            rounds,
            units=count,
            unit="key",
        )


if __name__ == "__main__":
    options = timing.parser(__doc__).parse_args()
    with serving("--backend", "cpu") as service, Client(service.url) as client:
        results = [row for part in (bfv, ml_dsa) for row in part(client, options.rounds)]
    timing.report(results, options.json)
