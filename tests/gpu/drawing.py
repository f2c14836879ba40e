"""The seeded random shapes of the CPU's kernel tests, with the test device as their back end."""

from tests.gpu.devices import MODE, DeviceOnly, device
from tests.kernels import drawing

SEEDS = range(2) if MODE == "sample" else drawing.SEEDS


def draw_for(seed):
    draw = drawing.Draw(seed)
    draw.backend = DeviceOnly(device(seed))
    return draw
