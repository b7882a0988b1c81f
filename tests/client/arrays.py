from numpy.testing import assert_array_equal


def assert_same_array(found, expected):
    """As assert_array_equal(strict=True), which numpy 1.21 lacks."""
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    assert_array_equal(found, expected)
