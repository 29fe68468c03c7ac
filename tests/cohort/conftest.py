import warnings

import pytest


@pytest.fixture
def no_warnings():
    """Fail on any message to the user that the test does not expect."""
    with warnings.catch_warnings(action="error", category=UserWarning):
        yield
