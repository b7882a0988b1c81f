"""The native module refuses a code that it does not know, and computes nothing in its place."""

import numpy as np
import pytest

from ringmill import _ntt_native, simd
from ringmill.rings import _bases, _descriptions

ROW = np.arange(4)
DESCRIPTIONS = {
    "transform": _descriptions.transform(4, 17, "negacyclic", 2, "natural"),
    "elementwise": _descriptions.elementwise(4, 17, 1),
    "automorphism": _descriptions.automorphism(4, 17, "cyclic", 3, "coefficient", 0),
    "basis change": _bases.convert(4, 17, 5, True),
}


def plan_of(description):
    return _ntt_native.Plan(simd.active(), description, False)


@pytest.mark.parametrize("code", [-1, 100, 256])
@pytest.mark.parametrize("kind", DESCRIPTIONS)
@pytest.mark.parametrize(
    "call",
    [
        lambda code, plan: plan.run(code, ROW, ROW, ROW.copy(), False, 0, 1, None, None),
        lambda code, plan: _ntt_native.record_call(
            (ROW,), (), None, ROW, code, False, True, [(plan, ROW, ROW, ROW)], {}.pop
        ),
    ],
    ids=["run", "record_call"],
)
def test_an_unknown_code_is_refused(call, kind, code):
    plan = plan_of(DESCRIPTIONS[kind])
    call(0, plan)
    with pytest.raises(ValueError, match="no such code"):
        call(code, plan)


@pytest.mark.parametrize("description", [(100,), (0, 4, 17, 100, 0, 0)], ids=["kind", "wrap"])
def test_an_unknown_code_in_a_description_is_refused(description):
    with pytest.raises(ValueError, match="no such code"):
        plan_of(description)


@pytest.mark.parametrize("kind", DESCRIPTIONS)
def test_a_description_that_is_cut_short_is_refused(kind):
    for length in range(len(DESCRIPTIONS[kind])):
        with pytest.raises(ValueError, match="ends early"):
            plan_of(DESCRIPTIONS[kind][:length])
