import os

import pytest

from tests.kernels.drawing import VECTORS, Draw, NativeOnly
from yuloh._engine.kernels.cpu.target import host


@pytest.fixture
def guard_mode(monkeypatch):
    """Make it a fault for a kernel to reach outside its buffers."""
    monkeypatch.setenv("YULOH_DEBUG", "guard")


@pytest.fixture(params=range(int(os.environ.get("YULOH_TEST_SEEDS", 8))))
def draw(request, guard_mode):
    """A few seeds, which take every vector width in turn."""
    draw = Draw(request.param)
    draw.turn = (request.param + request.param // 4) % 4  # picks a variant; 16 seeds give each every width
    lanes, registers = VECTORS[request.param % len(VECTORS)]
    draw.target = host()._replace(lanes=lanes, registers=registers)
    draw.backend = NativeOnly(1 + request.param % 3, draw.target)
    return draw
