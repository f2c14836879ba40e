"""Seeded random shapes, layouts and vector widths, on which kernels are compared with the reference."""

import os

import numpy as np

from tests.support.programs import assert_paths_agree, trace, with_layout
from yuloh._engine.kernels.cpu.target import host
from yuloh._engine.ops import ops
from yuloh._engine.runtime import Session
from yuloh._engine.runtime.cpu import CpuBackend
from yuloh._engine.runtime.planning.planner import HostStep

SEEDS = range(int(os.environ.get("YULOH_TEST_SEEDS", 40)))
# The tiles of SSE2, AVX2, NEON and AVX-512. LLVM runs vectors of any width on this processor.
VECTORS = [(4, 16), (8, 16), (4, 32), (16, 32)]


class NativeOnly(CpuBackend):
    def compile(self, planner, input_count, outputs):
        assert not [
            step.op
            for step in planner.steps
            if isinstance(step, HostStep)
            and step.op.name not in ("wrap_index", "check_labels", "reserve_words")
        ]
        return super().compile(planner, input_count, outputs)


class Draw:
    def __init__(self, seed):
        self.random = np.random.RandomState(seed)
        lanes, registers = VECTORS[seed // 2 % 4] if seed % 2 else (host().lanes, host().registers)
        self.backend = NativeOnly(1 + seed % 3, host()._replace(lanes=lanes, registers=registers))

    def pick(self, *choices):
        return choices[self.random.randint(len(choices))]

    def sizes(self, count, low, high):
        return tuple(int(size) for size in self.random.randint(low, high + 1, count))

    def size(self, low, high):
        return self.sizes(1, low, high)[0]

    def weights(self, *shape):
        return np.asarray(self.random.standard_normal(shape), np.float32)

    def tensor(self, *shape):
        """An input in some layout, which may have gaps."""
        layout = self.pick("plain", "last", "any", "gaps") if shape else "plain"
        if layout == "gaps":
            return self.weights(*shape[:-1], shape[-1] + 3)[..., 3:]
        order = list(range(len(shape)))
        if layout == "last" and len(shape) > 2:
            order = [0, *order[2:], 1]
        elif layout == "any":
            order = list(self.random.permutation(order))
        return with_layout(self.weights(*shape), order) if shape else self.weights()

    def check(self, layer, *inputs, axis=1, **options):
        """Check a layer with one of several tails, which the kernel's epilogue does where it can."""
        shape = layer(*inputs).shape
        along = (
            [size if index == axis % len(shape) else 1 for index, size in enumerate(shape)] if shape else []
        )
        bias, tail = self.weights(*along), self.pick("none", "bias", "residual", "broadcast")
        other = self.tensor(*(self.pick(size, 1) if tail == "broadcast" else size for size in shape))

        def program(other, *inputs):
            result = layer(*inputs)
            if tail == "none":
                return result
            return ops.relu(result + bias) if tail == "bias" else (result + bias) * other

        assert_paths_agree(program, other, *inputs, backend=self.backend, **options)


def image(draw, channels, sizes):
    """Return an input, its data format and its channel axis."""
    first, last = ("NCHW", "NHWC") if len(sizes) == 2 else ("NCDHW", "NDHWC")
    if draw.pick(True, True, False):
        return draw.tensor(draw.size(1, 3), channels, *sizes), first, 1
    return draw.tensor(draw.size(1, 3), *sizes, channels), last, -1


def assert_identical(draw, function, *inputs):
    graph = trace(function, *inputs)
    expected = Session(graph, reference=True).run(inputs)
    for got, wanted in zip(Session(graph, backend=draw.backend).run(inputs), expected, strict=True):
        np.testing.assert_array_equal(got, wanted, strict=True)


def awkward(draw, data):
    """Return the data in some layout, with many ties and perhaps with numbers that are not finite."""
    data = np.round(data * draw.pick(1, 4, 1000)).astype("float32")
    for number in draw.pick((), (np.nan, np.inf, -np.inf)):
        data[draw.random.rand(*data.shape) < draw.pick(0.01, 0.01, 0.6)] = number
    return with_layout(data, draw.random.permutation(data.ndim))


def lines(draw, count):
    """Return a shape, and an axis of it that has `count` elements."""
    shape = [*draw.sizes(draw.size(0, 2), 1, 5), *draw.pick((), (draw.size(1, 20),), (draw.size(256, 600),))]
    shape.insert(axis := draw.size(0, len(shape)), count)
    return shape, axis - draw.pick(0, len(shape))
