import pytest


@pytest.fixture
def guard_mode(monkeypatch):
    """Make it a fault for a kernel to reach outside its buffers."""
    monkeypatch.setenv("YULOH_DEBUG", "guard")
