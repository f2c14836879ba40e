"""Lowers pooling, its gradient, and resizing."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ...base.dtypes import FLOAT32, INT32
from ...ir import TensorType
from ...kernels.cpu import resampling
from ...ops.resize import RESIZE_OPS, resize_taps
from ...ops.windows import channel_axis, pool_cells
from ..planning.ending import Ending
from ..planning.movement import with_unit_stride
from ..planning.planner import Tail
from ..planning.views import View
from .planner import LOWERINGS, CpuPlanner
from .reductions import reduce


@LOWERINGS.add("pool2d", "pool3d", takes_tail=True)
def pool(planner: CpuPlanner, out: TensorType, tail: Tail | None, **args: Any) -> View | None:
    if out.dtype != FLOAT32 or not out.size:
        return None
    axis, kind = channel_axis(args["data_format"]), args["pooling_type"]
    x = args["x"].moved(axis, -1)
    is_global = (args["adaptive"] or args["global_pooling"]) and out.size == x.shape[0] * x.shape[-1]
    axes = [] if kind == "avg" and is_global else pool_cells(**args)  # a plain mean needs no tables
    tables = [np.array(cells, np.int64).T.copy() for cells in axes]
    if kind == "avg" and all(
        table.tolist() == [[0, size, size]] for table, size in zip(tables, x.shape[1:-1], strict=False)
    ):
        return planner.finish(reduce(planner, x, range(1, x.ndim - 1), "mean").moved(-1, axis), tail)
    x, sizes = with_unit_stride(planner, x), [len(table) for table in tables]
    ending, lanes = Ending(planner, out.shape, axis, tail), planner.target.lanes_for(x.shape[-1])
    planner.launch(
        resampling.pool,
        x.shape[0] * math.prod(sizes[:-1]),
        (2 * x.size + 8 * out.size) / lanes,
        [
            x,
            x.shape[-1],
            x.strides[0],
            *sizes,
            *x.strides[1:-1],
            *map(planner.constant, tables),
            *ending.words,
        ],
        rank=len(sizes),
        vectors=4 if x.shape[-1] >= 4 * lanes else 1,  # each comparison or sum waits for the one before
        kind=kind,
        lanes=lanes,
        epilogue=ending.epilogue,
    )
    return ending.result()


@LOWERINGS.add(*RESIZE_OPS, takes_tail=True)
def resize(planner: CpuPlanner, out: TensorType, tail: Tail | None, **args: Any) -> View | None:
    if out.dtype != FLOAT32:
        return None
    if out.shape == args["x"].shape:
        return planner.finish(args["x"], tail)
    axis = channel_axis(args["data_format"])
    x, axes = with_unit_stride(planner, args["x"].moved(axis, -1)), resize_taps(**args)
    sizes, taps = [len(indices) for indices, _ in axes], axes[0].indices.shape[1]
    tables = [
        planner.constant(np.ascontiguousarray(table))
        for (indices, weights), stride in zip(axes, x.strides[1:-1], strict=True)
        for table in (indices.astype(np.int64) * stride, weights.astype(np.float32))
    ]
    ending, lanes = Ending(planner, out.shape, axis, tail), planner.target.lanes_for(x.shape[-1])
    planner.launch(
        resampling.resize,
        x.shape[0] * math.prod(sizes[:-1]),
        (2 + taps ** len(sizes)) * out.size / lanes,
        [x, x.shape[-1], x.strides[0], *sizes, *tables, *ending.words],
        rank=len(sizes),
        taps=taps,
        lanes=lanes,
        epilogue=ending.epilogue,
    )
    return ending.result()


@LOWERINGS.add("pool_grad")
def pool_grad(planner: CpuPlanner, out: TensorType, out_grad: View, **args: Any) -> View | None:
    axis, kind = channel_axis(args["data_format"]), args["pooling_type"]
    x, grad, axes = args["x"].moved(axis, -1), out_grad.moved(axis, -1), pool_cells(**args)
    images, *sizes, channels = x.shape
    out_sizes = [len(cells.start) for cells in axes]
    if (
        not x.dtype == grad.dtype == FLOAT32
        or grad.shape != (images, *out_sizes, channels)
        or math.prod(sizes) >= 2**31
    ):
        return None
    grad, lanes = planner.dense(grad), planner.target.lanes_for(channels)
    tables = [planner.constant(np.stack(cells, axis=1).astype(np.int64)) for cells in axes]
    # Windows only move forward, so those that cover a cell are consecutive.
    covers = []
    for cells, size in zip(axes, sizes, strict=True):
        first, stop = (
            np.searchsorted(bound, np.arange(size), side="right") for bound in (cells.stop, cells.start)
        )
        covers.append(planner.constant(np.stack([first, stop, stop], axis=1).astype(np.int64)))
    winners: View | int = 0
    if kind == "max":
        x, winners = with_unit_stride(planner, x), planner.allocate(grad.shape, INT32)
        words = [x, channels, x.strides[0], *out_sizes, *x.strides[1:-1], *tables, *sizes, winners]
        planner.launch(
            resampling.pool_argmax,
            images * math.prod(out_sizes[:-1]),
            6 * x.size / lanes,
            words,
            rank=len(sizes),
            lanes=lanes,
        )
    result = planner.allocate(x.shape, FLOAT32)
    words = [grad, result, channels, *sizes, *out_sizes, *covers, *tables, winners]
    planner.launch(
        resampling.pool_grad,
        images * math.prod(sizes[:-1]),
        8 * x.size / lanes,
        words,
        rank=len(sizes),
        kind=kind,
        lanes=lanes,
    )
    return result.moved(-1, axis)
