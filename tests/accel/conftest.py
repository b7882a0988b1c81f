import pytest

from ringmill import _simd


@pytest.fixture(scope="class", params=_simd.available())
def kernel_set(request):
    """Run a test on each kernel set in turn. The scope is not a function's, to suit hypothesis."""
    with _simd.forced(request.param):
        yield request.param
