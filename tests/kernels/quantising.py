"""Quantised operands for small graphs, and a back end that tells which kernels they got."""

import numpy as np

from tests.kernels.drawing import NativeOnly
from yuloh._engine.ops import ops

ONE, NONE = np.array([127], np.float32), np.zeros(1, np.float32)


class Recording(NativeOnly):
    def compile(self, planner, input_count, outputs):
        self.launches = planner.steps
        return super().compile(planner, input_count, outputs)

    def kernels(self):
        return [launch.kernel.name for launch in self.launches]


def quantised(x, scale=ONE, **options):
    levels = ops.quantize_linear(x, scale, NONE, quant_axis=-1, **options)[0]
    return ops.dequantize_linear(levels, scale, NONE, quant_axis=-1)[0]


def weight(levels, axis, scales=None):
    scales = np.full(levels.shape[axis], 127, np.float32) if scales is None else scales
    return ops.dequantize_linear(levels, scales, None, quant_axis=axis)[0]
