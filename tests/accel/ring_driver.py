"""Sends Ring's arithmetic to drivers/ntt_driver.cpp, so that any test can run on another build."""

import subprocess
import tempfile
from contextlib import contextmanager
from math import prod
from unittest.mock import patch

import numpy as np

from ringmill._ntt_native import forget_calls
from ringmill.rings import _runs
from ringmill.rings._descriptions import words_of


class Driver:
    def __init__(self, process, errors):
        self._process, self._errors = process, errors

    def report(self):
        self._errors.seek(0)
        return self._errors.read().decode(errors="replace")

    def compute(self, step, key, a, b, result):
        """Fill `result`, by the plan with this key."""
        operands = [np.ascontiguousarray(x) for x in (a, b)]
        inner = step.whole or 1
        outer = result.shape[:-inner]
        has_terms = step.summed or (step.whole and a.ndim == len(outer) + 2)
        terms = a.shape[-2:-1] if has_terms else ()
        spread = [np.broadcast_to(x, (*outer, *terms, x.shape[-1])) for x in operands]
        packed = np.empty(result.shape, result.dtype)
        description = words_of(key)
        words = [len(description), *description, step.code, prod(terms)]
        for x, view in zip(operands, spread, strict=True):
            words += [x.nbytes, x.itemsize, x.dtype.kind == "i", view.strides[-2] if terms else 0]
        words += [packed.nbytes, packed.itemsize, packed.strides[-inner], len(outer)]
        for axis, extent in enumerate(outer):
            words += [extent, *(x.strides[axis] for x in (*spread, packed))]
        for part in (np.array(words, np.uint64), *operands):
            self._process.stdin.write(part.tobytes())
        self._process.stdin.flush()
        reply = self._process.stdout.read(packed.nbytes)
        assert len(reply) == packed.nbytes, f"The driver stopped:\n{self.report()}"
        result[...] = np.frombuffer(reply, result.dtype).reshape(result.shape)

    def run(self, step, layout, result, *_, **__):
        """Take the place of `_runs.run`."""
        for key, arrays in zip(step.plan_keys, _runs._by_limb(step, layout, result), strict=True):
            if result.size:
                self.compute(step, key, *arrays)


@contextmanager
def unrecorded():
    """Within this, every call of a Ring is checked and laid out afresh."""
    forget_calls()
    with patch("ringmill.rings._calls.record_call", lambda *_: None):
        yield


@contextmanager
def driven_by(*command):
    """Within this, every Ring computes in the given program, which must then end cleanly."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with tempfile.TemporaryFile() as errors:
        with subprocess.Popen(command, stderr=errors, **pipes) as process:
            driver = Driver(process, errors)
            with unrecorded(), patch.object(_runs, "run", driver.run):
                yield
        assert process.returncode == 0, driver.report()
