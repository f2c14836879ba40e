"""Stand-ins for resizing in the dtypes that have no tuned kernel: a gather for each tap of each axis."""

from __future__ import annotations

from typing import Any

from ....base.dtypes import FLOAT64, Array
from ....ir import TensorType, ops
from ....ops import windows
from ....ops.resize import RESIZE_OPS, resize_taps
from ...planning.stand_ins import as_dtype
from ...planning.views import Sizes, View
from ..planner import GpuPlanner
from .planner import STAND_INS


def _along(weights: Array, axis: int, x: View) -> Array:
    return weights.astype(x.dtype).reshape(-1, *[1] * (x.ndim - 1 - axis))


@STAND_INS.add(*RESIZE_OPS)
def resize(planner: GpuPlanner, out: TensorType, **args: Any) -> View:
    x = args["x"]
    for axis, (indices, weights) in enumerate(
        resize_taps(**args), 1 if windows.is_channels_last(args["data_format"]) else 2
    ):
        taps = [ops.gather(x, column, axis) for column in indices.T]
        if len(taps) > 1:
            taps = [tap if tap.dtype.kind == "f" else ops.cast(tap, FLOAT64) for tap in taps]
            taps = [tap * _along(column, axis, tap) for tap, column in zip(taps, weights.T, strict=True)]
        x = sum(taps[1:], taps[0])
    return as_dtype(x, out.dtype)


@STAND_INS.add("interp_grad")
def interp_grad(planner: GpuPlanner, out: TensorType, out_grad: View, input_size: Sizes, **args: Any) -> View:
    sizes = windows.split_shape(out_grad.shape, args["data_format"])[2]
    axes = resize_taps(out, out_size=sizes, **args)
    for axis, (indices, weights) in enumerate(
        axes, 1 if windows.is_channels_last(args["data_format"]) else 2
    ):
        total = ops.full((*out.shape[: axis + 1], *out_grad.shape[axis + 1 :]), 0, out.dtype)
        for places, shares in zip(indices.T, weights.T, strict=True):
            total = ops.index_add(total, places, out_grad * _along(shares, axis, out_grad), axis)
        out_grad = total
    return out_grad
