"""Lowers the gradients of pooling and resizing, and pooling that says where its maxima are."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...base.dtypes import FLOAT32, INT32, Array
from ...ir import TensorType
from ...kernels.gpu import image_gradients
from ...kernels.gpu.kernel import divisors
from ...ops.resize import resize_taps
from ...ops.windows import Cells, channel_axis, pool_cells
from ..planning.views import View
from .images import channels_together
from .planner import LOWERINGS, GpuPlanner, lanes_for


def _table(planner: GpuPlanner, *columns: Array) -> View:
    return planner.constant(np.stack(columns, axis=1).astype(np.int32))


def _find_maxima(planner: GpuPlanner, x: View, axes: Sequence[Cells], *, keeps_values: bool) -> list[View]:
    """Return the places, and if asked the maxima. Like `x`, they have their channels last."""
    x = channels_together(planner, x)
    shape, lanes = (x.shape[0], *(len(cells.start) for cells in axes), x.shape[-1]), lanes_for(x)
    results = [planner.allocate(shape, dtype) for dtype in (INT32, FLOAT32)[: 1 + keeps_values]]
    items, tables = results[0].size // lanes, [_table(planner, cells.start, cells.stop) for cells in axes]
    words = [items, *divisors(*shape[1:-1], shape[-1] // lanes), *x.shape[1:-1], *x.strides]
    planner.launch_items(
        image_gradients.find_maxima,
        items,
        [x, *words, *tables, *results],
        rank=len(axes),
        keeps_values=keeps_values,
        lanes=lanes,
    )
    return results


@LOWERINGS.add("max_pool2d_with_index", "max_pool3d_with_index")
def max_pool_with_index(
    planner: GpuPlanner, out: tuple[TensorType, ...], **args: Any
) -> tuple[View, View] | None:
    if out[0].dtype != FLOAT32 or not out[0].size:
        return None
    places, maxima = _find_maxima(planner, args["x"].moved(1, -1), pool_cells(**args), keeps_values=True)
    return maxima.moved(-1, 1), places.moved(-1, 1)


@LOWERINGS.add("pool_grad")
def pool_grad(planner: GpuPlanner, out: TensorType, out_grad: View, **args: Any) -> View | None:
    axis = channel_axis(args["data_format"])
    x, grad, axes = args["x"].moved(axis, -1), out_grad.moved(axis, -1), pool_cells(**args)
    (images, *sizes, channels), windows = x.shape, [len(cells.start) for cells in axes]
    if not x.dtype == grad.dtype == FLOAT32 or grad.shape != (images, *windows, channels):
        return None
    grad = planner.dense(grad)
    if args["pooling_type"] == "avg":
        for index, (cells, size) in enumerate(zip(axes, sizes, strict=True), 1):
            sources = np.repeat(np.arange(len(cells.start)), cells.stop - cells.start)
            targets = np.concatenate([*map(np.arange, cells.start, cells.stop)])
            grad = _mix(planner, grad, index, size, sources, targets, 1 / cells.divisor[sources])
        return grad.moved(-1, axis)
    (places,) = _find_maxima(planner, x, axes, keeps_values=False)
    # Windows only move forward, so those that cover a cell are consecutive.
    covers = [
        _table(
            planner, *(np.searchsorted(end, np.arange(size), "right") for end in (cells.stop, cells.start))
        )
        for cells, size in zip(axes, sizes, strict=True)
    ]
    result, lanes = planner.allocate(x.shape, FLOAT32), lanes_for(grad)
    items = result.size // lanes
    numbers = [items, *divisors(*sizes, channels // lanes), *windows]
    words: list[int | View] = [grad, result, *numbers, *covers, places]
    planner.launch_items(image_gradients.max_pool_grad, items, words, rank=len(sizes), lanes=lanes)
    return result.moved(-1, axis)


@LOWERINGS.add("interp_grad")
def interp_grad(planner: GpuPlanner, out: TensorType, out_grad: View, **args: Any) -> View | None:
    if out.dtype != FLOAT32 or not out.size:
        return None
    axis = channel_axis(args["data_format"])
    grad = planner.dense(out_grad.moved(axis, -1))
    axes = resize_taps(out, out_size=grad.shape[1:-1], **args)
    for index, ((indices, weights), size) in enumerate(zip(axes, args["input_size"], strict=True), 1):
        sources = np.repeat(np.arange(len(indices)), indices.shape[1])
        grad = _mix(planner, grad, index, size, sources, indices.ravel(), weights.ravel())
    return grad.moved(-1, axis)


def _mix(
    planner: GpuPlanner, x: View, axis: int, size: int, sources: Array, targets: Array, weights: Array
) -> View:
    """Give an axis of dense `x` a new size. Each of `targets` gets its source times its weight."""
    order = np.argsort(targets, kind="stable")
    starts = np.searchsorted(targets[order], np.arange(size + 1))
    result = planner.allocate((*x.shape[:axis], size, *x.shape[axis + 1 :]), FLOAT32)
    length = math.prod(x.shape[axis + 1 :])
    lanes = lanes_for(x.restrided([length], [1]))
    items = result.size // lanes
    shares = planner.constant(weights[order].astype(np.float32))
    words: list[int | View] = [x, result, shares, items, x.shape[axis]]
    tables = _table(planner, starts), _table(planner, sources[order])
    planner.launch_items(
        image_gradients.mix_cells, items, [*words, *divisors(size, length // lanes), *tables], lanes=lanes
    )
    return result
