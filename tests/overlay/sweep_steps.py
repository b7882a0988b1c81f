"""A step for the sweep's worker processes, which cannot import a test module."""

import os
import signal
from dataclasses import replace


def unreliable(point, sources):
    if point.design.butterflies == 1:
        os.kill(os.getpid(), signal.SIGKILL)
    if point.design.butterflies == 2:
        raise MemoryError
    return replace(point, cycles={"ntt": 1})
