"""Lowers a write to a slice, which is also the gradient of taking one."""

from __future__ import annotations

from typing import Any

from ...ir import TensorType, ops
from ...ops.slicing import selected_part
from ..planning.views import View
from .planner import LOWERINGS, GpuPlanner


@LOWERINGS.add("set_value_with_tensor")
def set_value(planner: GpuPlanner, out: TensorType, x: View, values: View, **index: Any) -> View:
    slices, shape = selected_part(x.shape, **index)
    leader = values if x.data is not None and values.ndim == x.ndim else x  # zeros have no layout
    result = planner.allocate(*out, None if leader.is_dense() else leader.axis_order())
    planner.copy(x, result)
    picks = [range(size)[own] for size, own in zip(x.shape, slices, strict=True)]
    if all(picks):
        pairs = [*zip(picks, result.strides, strict=True)]
        part = result.restrided(
            [*map(len, picks)],
            [pick.step * stride for pick, stride in pairs],
            sum(pick.start * stride for pick, stride in pairs),
        )
        values = values if values.dtype == x.dtype else ops.cast(values, x.dtype)
        # The shapes differ only in sizes of 1, so the part is still a view.
        planner.copy(values, planner.reshape(part, (1,) * (values.ndim - len(shape)) + shape))
    return result
