"""Stand-ins for sliding windows, and for convolutions and pooling in float64.

The host lists the places that each window covers. Reading them is a gather, and the reverse an `index_add`.
"""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from ....base.dtypes import INT64, Array
from ....ir import TensorType, ops
from ....ops import windows
from ...planning import movement
from ...planning.stand_ins import as_dtype
from ...planning.views import Sizes, View
from ..planner import GpuPlanner
from .planner import STAND_INS, conformed


def _numbered(sizes: Sizes) -> Array:
    """Return an image of one channel whose cells count from 1, so that padding reads 0."""
    return np.arange(1, math.prod(sizes) + 1, dtype=INT64).reshape(1, 1, *sizes)


def _places(sizes: Sizes, window: windows.Window, cells: Sizes) -> Array:
    return np.stack([*windows.read_taps(_numbered(sizes), window, cells)]).ravel()


def _read(planner: GpuPlanner, x: View, places: Array, shape: Sizes, padding: float = 0) -> View:
    """Gather the places from each channel of x, whose channels come first."""
    planes = planner.reshape(x, (math.prod(x.shape[:2]), math.prod(x.shape[2:])))
    return planner.reshape(
        ops.gather(movement.padded(planner, planes, (0, 1), (0, 0), padding), places, 1), shape
    )


def _add_back(planner: GpuPlanner, columns: View, places: Array, shape: Sizes) -> View:
    planes, cells = columns.size // places.size, math.prod(shape) * places.size // columns.size
    zeros = ops.full((planes, cells + 1), 0, columns.dtype)
    sums = ops.index_add(zeros, places, planner.reshape(columns, (planes, places.size)), 1)
    return planner.reshape(sums.narrowed(1, 1, cells), shape)


def _unfolded_places(sizes: Sizes, window: dict[str, Any]) -> Array:
    return ops.unfold.function(_numbered(sizes), **window).ravel()


@STAND_INS.add("unfold")
def unfold(planner: GpuPlanner, out: TensorType, x: View, **window: Any) -> View:
    return _read(planner, x, _unfolded_places(x.shape[2:], window), out.shape)


@STAND_INS.add("fold")
def fold(planner: GpuPlanner, out: TensorType, x: View, output_sizes: Sizes, **window: Any) -> View:
    return _add_back(planner, x, _unfolded_places(output_sizes, window), out.shape)


@STAND_INS.add("overlap_add")
def overlap_add(planner: GpuPlanner, out: TensorType, x: View, hop_length: int, axis: int) -> View:
    frames = x.permuted([*range(2, x.ndim), 0, 1]) if axis == 0 else x.moved(-1, -2)
    places = (
        np.add.outer(np.arange(frames.shape[-2], dtype=INT64) * hop_length, np.arange(frames.shape[-1])) + 1
    )
    return _add_back(planner, frames, places.ravel(), (*frames.shape[:-2], out.shape[axis])).moved(-1, axis)


def _channel_axis(args: dict[str, Any]) -> int:
    return windows.channel_axis(args.get("data_format", "NCHW"))


def _columns(planner: GpuPlanner, x: View, window: windows.Window, groups: int) -> View:
    """Return the windows as [batch, groups, a group's channels and taps, cells]."""
    shape = (x.shape[0], groups, x.shape[1] // groups * math.prod(window.size), math.prod(window.out))
    return _read(planner, x, _places(x.shape[2:], window, window.out), shape)


def _grouped(planner: GpuPlanner, x: View, groups: int, axis: int) -> View:
    """Split `axis` into groups, and join the axes after it."""
    return planner.reshape(
        x, (*x.shape[:axis], groups, x.shape[axis] // groups, math.prod(x.shape[axis + 1 :]))
    )


@STAND_INS.add("conv2d", "conv3d")
def convolve(planner: GpuPlanner, out: TensorType, **args: Any) -> View:
    axis, window, filter, groups = (
        _channel_axis(args),
        windows.conv_window(**args),
        args["filter"],
        args["groups"],
    )
    columns = _columns(planner, args["input"].moved(axis, 1), window, groups)
    result = ops.matmul(_grouped(planner, filter, groups, 0), columns)
    return planner.reshape(result, (out.shape[0], filter.shape[0], *window.out)).moved(1, axis)


@STAND_INS.add("conv2d_transpose", "conv3d_transpose")
def convolve_transposed(planner: GpuPlanner, out: TensorType, **args: Any) -> View:
    axis, window, groups = _channel_axis(args), windows.transposed_window(**args), args["groups"]
    x = args["x"].moved(axis, 1)
    columns = ops.matmul(_grouped(planner, args["filter"], groups, 0), _grouped(planner, x, groups, 1), True)
    shape = (out.shape[0], out.shape[axis], *window.out)
    return _add_back(planner, columns, _places(window.out, window, x.shape[2:]), shape).moved(1, axis)


@STAND_INS.add("conv_filter_grad")
def conv_filter_grad(planner: GpuPlanner, out: TensorType, input: View, out_grad: View, **args: Any) -> View:
    x, grad = (view.moved(_channel_axis(args), 1) for view in (input, out_grad))
    columns = _columns(planner, x, windows.filter_grad_window(x.shape[2:], **args), args["groups"])
    products = ops.matmul(_grouped(planner, grad, args["groups"], 1), columns, False, True)
    return planner.reshape(ops.sum(products, [0]), out.shape)


class _Pools:
    """The windows of a pooling op, as [planes, taps, cells]. A short one is filled up with padding."""

    def __init__(self, planner: GpuPlanner, args: dict[str, Any]) -> None:
        self.planner, self.axis, axes = planner, _channel_axis(args), windows.pool_cells(**args)
        self.x, self.sizes = args["x"].moved(self.axis, 1), tuple(len(cells.start) for cells in axes)
        taps = [
            [
                np.where(cells.start + tap < cells.stop, cells.start + tap + 1, 0)
                for tap in range(max((cells.stop - cells.start).max(), 1))
            ]
            for cells in axes
        ]
        numbered = np.pad(_numbered(self.x.shape[2:])[0, 0], (1, 0))
        self.places = np.array([numbered[np.ix_(*tap)].ravel() for tap in itertools.product(*taps)])
        self.shape = (math.prod(self.x.shape[:2]), *self.places.shape)
        self.divisors = math.prod(np.ix_(*(cells.divisor for cells in axes)), start=np.ones((), self.x.dtype))
        self.divisors = self.divisors.astype(self.x.dtype).ravel()

    def read(self, padding: float) -> View:
        return _read(self.planner, self.x, self.places.ravel(), self.shape, padding)

    def maxima(self) -> tuple[View, View]:
        """Return each window's maximum, and the first place that holds it, or 0 if there is none."""
        values = self.read(float(np.finfo(self.x.dtype).min))
        best = ops.maximum(ops.max(values, [1], True), float(np.finfo(self.x.dtype).min))
        wins, nowhere = ops.equal(values, best) | ops.isnan(values), self.x.size + 1
        first = ops.min(ops.where(wins & (self.places > 0), self.places, nowhere), [1], True)
        return best, ops.where(first < nowhere, first, 0)


@STAND_INS.add("pool2d", "pool3d")
def pool(planner: GpuPlanner, out: TensorType, **args: Any) -> View:
    pools = _Pools(planner, args)
    is_max = args["pooling_type"] == "max"
    result = pools.maxima()[0] if is_max else ops.sum(pools.read(0), [1]) / pools.divisors
    return planner.reshape(result, (*pools.x.shape[:2], *pools.sizes)).moved(1, pools.axis)


@STAND_INS.add("max_pool2d_with_index", "max_pool3d_with_index")
def max_pool_with_index(planner: GpuPlanner, out: tuple[TensorType, ...], **args: Any) -> tuple[View, ...]:
    best, places = _Pools(planner, args).maxima()
    return conformed(planner, [best, ops.subtract(places, 1)], out)


@STAND_INS.add("pool_grad")
def pool_grad(planner: GpuPlanner, out: TensorType, out_grad: View, **args: Any) -> View:
    pools = _Pools(planner, args)
    grad = planner.reshape(
        as_dtype(out_grad, out.dtype).moved(pools.axis, 1), (pools.shape[0], 1, pools.shape[2])
    )
    if args["pooling_type"] == "max":
        shares = ops.where(ops.equal(pools.maxima()[1], pools.places), grad, 0)
    else:
        shares = ops.expand(grad / pools.divisors, pools.shape)
    return _add_back(planner, shares, pools.places.ravel(), pools.x.shape).moved(1, pools.axis)
