"""The client against a loop and against curl, on loopback: python tests/bench/client.py."""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

import timing

from ringmill_client import Client

sys.path.append(str(Path(__file__).parents[1]))
from service.harness import serving

BATCH, LOOP, FILE_MIB = 65_536, 200, 256


def short_messages(mill, rounds):
    rng = random.Random(0)
    messages = [rng.randbytes(64) for _ in range(BATCH)]
    assert mill.hash_many(messages[:3]) == [*map(mill.hash, messages[:3])]
    contenders = {
        "batch": timing.timed(lambda: mill.hash_many(messages)),
        "loop": timing.timed(lambda: [*map(mill.hash, messages[:LOOP])]),
    }
    best = timing.best_of(contenders, rounds)
    each = best["batch"] / BATCH, best["loop"] / LOOP
    return timing.Comparison("hash_many, 64 bytes", "a loop over hash", *each, "message", 100)


def long_file(mill, rounds):
    with tempfile.NamedTemporaryFile() as file:
        file.writelines([random.Random(0).randbytes(2**20)] * FILE_MIB)
        file.flush()

        def curl():
            route = f"{mill.url}/v1/hash/swifftx-256"
            return subprocess.check_output(["curl", "-sSf", "-T", file.name, route], text=True)

        assert mill.hash_file(file.name).hex() in curl()
        return timing.compare(
            f"hash_file, {FILE_MIB} MiB",
            lambda: mill.hash_file(file.name),
            {"curl -T": curl},
            rounds=rounds,
            units=FILE_MIB * 2**20,
            unit="byte",
            targets={"curl -T": 0.9},
        )


if __name__ == "__main__":
    parser = timing.parser(__doc__)
    parser.set_defaults(rounds=7)
    options = parser.parse_args()
    with serving("--backend", "cpu") as service, Client(service.url) as client:
        results = [short_messages(client, options.rounds), *long_file(client, options.rounds)]
    timing.report(results, options.json)
