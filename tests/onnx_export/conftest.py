import os

import pytest


@pytest.fixture
def opsets():
    """Pairs of whether sizes are open, and an opset. YULOH_TEST_OPSETS=11,13,26 tries those both ways."""
    if asked := os.environ.get("YULOH_TEST_OPSETS"):
        return [(is_open, int(opset)) for opset in asked.split(",") for is_open in (False, True)]
    return [(False, 11), (True, 17)]
