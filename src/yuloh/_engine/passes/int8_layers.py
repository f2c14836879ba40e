"""The layers that `passes.int8` makes: ops with int8 weights, which only the CPU's graphs hold.

Their input is levels, stored plus `zero`; a product's may be float32 instead. Each result is its sum times
its channel's entry in `steps`. `is_rectified` promises that no level is negative.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ..base.dtypes import FLOAT32, Array
from ..ir import Op, TensorType
from ..ops import ops
from ..ops.windows import Sizes, is_channels_last


def _convolution_type(input: TensorType, filter: TensorType, **args: Any) -> TensorType:
    operands = {"input": TensorType(input.shape, FLOAT32), "filter": TensorType(filter.shape, FLOAT32)}
    return ops.conv2d.infer({name: args.get(name) for name in ops.conv2d.parameters} | operands)[0]


def _convolve(
    input: Array,
    filter: Array,
    steps: Array,
    zero: int,
    is_rectified: bool,
    strides: Sizes,
    paddings: Sizes,
    padding_algorithm: str,
    dilations: Sizes,
    groups: int,
    data_format: str,
) -> Array:
    window = strides, paddings, padding_algorithm, dilations, groups, data_format
    sums = ops.conv2d.function(input.astype(np.float64) - zero, filter.astype(np.float64), *window)
    return sums.astype(FLOAT32) * (steps if is_channels_last(data_format) else steps[:, None, None])


def _product_type(x: TensorType, y: TensorType) -> TensorType:
    operands = {"x": TensorType(x.shape, FLOAT32), "y": TensorType(y.shape, FLOAT32)}
    return ops.matmul.infer(operands | {"transpose_x": False, "transpose_y": False})[0]


def _multiply(x: Array, y: Array, steps: Array, zero: int, is_rectified: bool) -> Array:
    return ((x.astype(np.float64) - zero) @ y.astype(np.float64)).astype(FLOAT32) * steps


INT8_CONV2D = Op("int8_conv2d", _convolve, _convolution_type)
INT8_MATMUL = Op("int8_matmul", _multiply, _product_type)
