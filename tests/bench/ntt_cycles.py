"""Simulates the iterative engine at the design points of Mert et al., beside their cycle counts."""

import sys
from contextlib import closing

from ringmill import Ring
from ringmill_overlay._design import Design
from ringmill_overlay._simulation import open_simulator

# Cycles for a transform, by butterflies. The paper prints 490 for 807, but 8 butterflies cannot
# do with fewer than 640; 807 is what the authors' RTL takes in simulation.
PUBLISHED = {
    "qtesla-p-i": {1: 5290, 8: 807, 64: 250},
    "cryptonets": {1: 24780, 8: 3276, 64: 972},
}


def main():
    print(
        f"{'ring':12}{'butterflies':>12}{'ntt':>8}{'published':>11}{'multiply':>10}{'interval':>10}"
    )
    slower = 0
    for name, counts in PUBLISHED.items():
        for butterflies, published in counts.items():
            design = Design(swifftx=False, ring=Ring.named(name), butterflies=butterflies)
            with closing(open_simulator(design)) as engine:
                engine.recover()  # raises unless every operation agrees with the CPU
                cycles = engine.codecs["ntt"].measure_cycles(engine.link("ntt"))
            print(
                f"{name:12}{butterflies:12}{cycles['ntt']:8}{published:11}"
                f"{cycles['multiply']:10}{cycles['multiply_interval']:10.0f}",
                flush=True,
            )
            slower += cycles["ntt"] > published
    return slower


if __name__ == "__main__":
    sys.exit(main())
