import pytest

from service.harness import serving


@pytest.fixture(scope="session")
def service():
    """A service with the default settings. No test may make it log an error."""
    with serving() as running:
        yield running
        assert "ERROR" not in running.log
