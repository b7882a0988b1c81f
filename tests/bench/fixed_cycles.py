"""Simulates the fixed-ring engines at the published sizes, beside their targets.

Name architectures as arguments to run only those.
"""

import sys
from contextlib import closing

from ringmill import Ring
from ringmill_overlay._design import Design
from ringmill_overlay._simulation import open_simulator

N = 1024
# Architecture, --serial, and for each figure its target and the published count.
PIPELINES = [
    ("r2sdf", False, {"ntt": (2.2 * N, 5168)}),
    ("r22sdf", False, {"ntt": (2.2 * N, 4920)}),
    ("modr2", False, {"ntt": (1.2 * N, 2671), "multiply": (2 * N, 4288)}),
    ("modr2", True, {"multiply": (2.5 * N, 8013)}),
]
CHEN = {"rlwe-256": 1618, "rlwe-512": 3618, "she-1024": 7959, "she-2048": 17382}

# Thanawala's modulus is that of falcon-1024; she-1024 is the ring of the default report.
POINTS = [(ring, *point) for ring in ("falcon-1024", "she-1024") for point in PIPELINES]
POINTS += [(ring, "constant-geometry", False, {"multiply": (n, n)}) for ring, n in CHEN.items()]


def main(chosen):
    print(f"{'architecture':19}{'ring':13}{'figure':18}{'ours':>7}{'target':>8}{'published':>11}")
    missed = 0
    for ring, architecture, serial, targets in POINTS:
        if chosen and architecture not in chosen:
            continue
        design = Design(swifftx=False, ntt=architecture, ring=Ring.named(ring), serial=serial)
        with closing(open_simulator(design)) as engine:
            engine.recover()  # raises unless every operation agrees with the CPU
            cycles = engine.codecs["ntt"].measure_cycles(engine.link("ntt"))
        for figure, ours in cycles.items():
            line = f"{architecture + ' --serial' * serial:19}{ring:13}{figure:18}{ours:7.0f}"
            if figure in targets:
                target, published = targets[figure]
                line += f"{int(target):8}{published:11}{' MISSED' * (ours > target)}"
                missed += ours > target
            print(line, flush=True)
    return missed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
