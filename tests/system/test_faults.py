"""Faults injected in the simulator, met by the real driver, seen through HTTP."""

import random
import sys

import pytest

import ringmill
from service.harness import serving, wait_until
from service.wire import HASH, assert_problem

ABC = ringmill.swifftx256(b"abc").hexdigest()
REASONS = {
    "hang": "timeout",
    "dma-error": "dma_error",
    "bad-reply": "bad_reply",
    "corrupt": "audit",
}


def who_hashed(service, data=b"abc"):
    response = service.http.post(HASH, content=data)
    assert response.json()["digest"] == ringmill.swifftx256(data).hexdigest()
    return response.headers["ringmill-backend"]


def wait_for_overlay(service):
    wait_until(lambda: service.backend("sim")["state"] == "up")


@pytest.mark.parametrize(("fault", "reason"), REASONS.items())
def test_fault_is_survived_shown_and_mended(fault, reason):
    with serving("--backend", "sim", "--audit", 1, "--sim-fault", f"{fault}:2") as service:
        assert [who_hashed(service), who_hashed(service)] == ["sim", "cpu"]
        assert service.metric("fallbacks_total", reason=reason) == 1
        assert service.metric("audit_mismatches_total") == (fault == "corrupt")
        assert service.backend("sim")["last_error"].startswith(reason)

        wait_for_overlay(service)
        assert service.metric("backend_up", backend="sim") == 1
        steps = [service.log.index(step) for step in ("out of service", "reset", "back in service")]
        assert steps == sorted(steps)

        assert who_hashed(service) == "sim"
        pinned = service.http.post(HASH, content=b"abc", params={"backend": "sim"})
        assert_problem(pinned, 503, "backend_unavailable", reason)

        wait_for_overlay(service)
        assert who_hashed(service, random.Random(1).randbytes(1_500_000)) == "cpu,sim"
        assert service.metric("overlay_cycles_total") > 0


def test_without_audit_a_miscomputed_answer_gets_through():
    """The reason for --audit, and the proof that the test above can fail."""
    with serving("--backend", "sim", "--audit", 0, "--sim-fault", "corrupt:1") as service:
        assert service.http.post(HASH, content=b"abc").json()["digest"] != ABC


def test_a_stream_that_a_miscomputing_overlay_has_touched_gets_no_digest():
    audit_all_but_the_first = (
        "import random, sys; draws = iter([1.0]); random.random = lambda: next(draws, 0.0);"
        "from ringmill_service.cli import main; sys.exit(main())"
    )
    options = ("--backend", "sim", "--audit", 0.5, "--sim-fault", "corrupt:1")
    command = (sys.executable, "-c", audit_all_but_the_first, "serve")
    with serving(*options, command=command) as service:
        response = service.http.put(HASH, content=random.Random(2).randbytes(1_000_000))
        assert_problem(response, 503, "backend_unavailable", "failed an audit")
