"""Sampling at the points of a grid. Coordinates run from -1 to 1, last spatial axis first: x, y, z."""

from __future__ import annotations

import functools
import itertools
import math
import operator
from typing import Any

import numpy as np

from ..base.dtypes import FLOATS, INT64, at_least_float32
from ..ir.sizes import larger
from .declare import IntArray, Op, Tensor, TensorType, composite, ops
from .ranges import counting_to
from .rules import differ, require_choice, require_rank
from .sampling import Make, Sample, Samples
from .windows import Sizes, per_axis


def _affine_grid_rule(op: Op, input: TensorType, output_shape: Sizes) -> TensorType:
    require_rank(op, "input", input, 3)
    rank = len(output_shape) - 2
    if rank not in (2, 3) or any(map(differ, input.shape[1:], (rank, rank + 1))):
        raise ValueError(
            f"affine_grid: input has shape {list(input.shape)} and output_shape is {list(output_shape)}. "
            "They must be [N, 2, 3] and [N, C, H, W], or [N, 3, 4] and [N, C, D, H, W]."
        )
    sizes = per_axis(op.name, "the grid's size", output_shape[2:], rank, least=0)
    return TensorType((input.shape[0], *sizes, rank), input.dtype)


@composite(infer=_affine_grid_rule, dtypes=FLOATS, outputs=["output"])
def affine_grid(input: Tensor, output_shape: IntArray = (), align_corners: bool = True) -> Tensor:
    """Apply each of a batch of affine maps to the centres of the output's cells."""
    sizes = output_shape[2:]
    axes = [(2 * np.arange(size) - (size - 1)) / max(size - align_corners, 1) for size in sizes]
    points = np.stack([*np.meshgrid(*axes, indexing="ij")[::-1], np.ones(sizes)], -1).astype(input.dtype)
    moved = ops.matmul(points.reshape(-1, len(sizes) + 1), input, transpose_y=True)
    return ops.reshape(moved, (input.shape[0], *sizes, len(sizes)))


@affine_grid.samples
def affine_grid_samples(make: Make) -> Samples:
    for corners in (True, False):
        yield Sample(f"image_{corners}", make([2, 2, 3]), (2, 1, 3, 4), corners)
        yield Sample(f"volume_{corners}", make([1, 3, 4]), (1, 1, 2, 3, 2), corners)
    yield Sample("one_row", make.values([[[1, 0, 0], [0, 1, 0]]]), (1, 1, 1, 2)).expecting(
        make.values([[[[-1, 0], [1, 0]]]]), "Paddle gives NaN"
    )
    yield Sample("rank", make([1, 2, 3]), (1, 1, 2, 2, 2)).raises(ValueError, r"must be \[N, 2, 3\]")


def _grid_sample_rule(op: Op, x: TensorType, grid: TensorType, mode: str, padding_mode: str) -> TensorType:
    require_rank(op, "x", x, 4, 5)
    require_rank(op, "grid", grid, x.ndim)
    require_choice(op, "mode", mode, "bilinear", "nearest")
    require_choice(op, "padding_mode", padding_mode, "zeros", "border", "reflection")
    per_axis(op.name, "the input's size", x.shape[2:], x.ndim - 2)
    if differ(grid.shape[0], x.shape[0]) or differ(grid.shape[-1], x.ndim - 2):
        raise ValueError(
            f"grid_sample: grid has shape {list(grid.shape)}, but for x of shape {list(x.shape)} it must "
            f"have the same batch size, and {x.ndim - 2} coordinates last."
        )
    return TensorType((*x.shape[:2], *grid.shape[1:-1]), x.dtype)


def _place(coordinate: Tensor, size: int, padding_mode: str, align_corners: bool) -> Tensor:
    """Turn a coordinate into a place along an axis, counted in cells."""
    span = size - int(align_corners)
    place = (coordinate + 1) * (span / 2)
    if padding_mode == "reflection":
        period = 2 * larger(span, 1)
        place = ops.abs(place - period * ops.floor(place / period + 0.5))
    if not align_corners:
        place = place - 0.5
    return place if padding_mode == "zeros" else ops.clip(place, 0, size - 1)


def _taps(place: Tensor, size: int, step: int, mode: str) -> list[tuple[Tensor, Tensor, Any]]:
    """Return the cells that a place reads on an axis: offset in the channel, whether inside, and weight."""
    cells: list[tuple[Tensor, Any]]
    if mode == "nearest":
        cells = [(ops.rint(place), 1)]
    else:
        low = ops.floor(place)
        cells = [(low, 1 - (place - low)), (low + 1, place - low)]
    taps = []
    for cell, weight in cells:
        inside = (cell >= 0) & (cell < size)
        taps.append((ops.cast(ops.where(inside, cell, ops.full_like(cell, 0)), INT64) * step, inside, weight))
    return taps


@composite(infer=_grid_sample_rule, dtypes=FLOATS)
def grid_sample(
    x: Tensor, grid: Tensor, mode: str = "bilinear", padding_mode: str = "zeros", align_corners: bool = True
) -> Tensor:
    sizes = x.shape[2:]
    points = ops.unsqueeze(ops.flatten(ops.cast(grid, at_least_float32(x.dtype)), 1, -2), [2])
    axes = []
    for axis, coordinate in enumerate(ops.unbind(points, 3)[::-1]):
        place = _place(coordinate, sizes[axis], padding_mode, align_corners)
        axes.append(_taps(place, sizes[axis], math.prod(sizes[axis + 1 :]), mode))
    # With the channels last, one index fetches them all.
    cells, terms = ops.flatten(ops.transpose(x, [0, *range(2, x.ndim), 1]), 0, -2), []
    starts = ops.unsqueeze(counting_to(x.shape[0]), [1, 2]) * math.prod(sizes)
    for corner in itertools.product(*axes):
        offsets, insides, weights = zip(*corner, strict=True)
        index = functools.reduce(operator.add, offsets, starts)
        values = ops.reshape(ops.gather(cells, ops.flatten(index, 0, -1)), (*index.shape[:2], x.shape[1]))
        values = ops.where(functools.reduce(operator.and_, insides), values, np.zeros((), x.dtype))
        terms.append(values * functools.reduce(operator.mul, weights))
    out = ops.cast(functools.reduce(operator.add, terms), x.dtype)
    return ops.reshape(ops.transpose(out, [0, 2, 1]), (*x.shape[:2], *grid.shape[1:-1]))


@grid_sample.samples
def grid_sample_samples(make: Make) -> Samples:
    image = make([2, 2, 3, 4]), make([2, 3, 3, 2], -1.8, 1.8)
    volume = make([1, 2, 2, 3, 4]), make([1, 2, 2, 3, 3], -1.5, 1.5)
    for call in itertools.product(("bilinear", "nearest"), ("zeros", "border", "reflection"), (True, False)):
        label = "_".join(map(str, call))
        yield Sample(f"image_{label}", *image, *call)
        yield Sample(f"volume_{label}", *volume, *call)
    halves = make.values([[[[place / 4, 0] for place in range(-5, 6, 2)]]])
    yield Sample("halves", make([1, 1, 1, 5]), halves, "nearest").without_gradient("not differentiable there")
    yield Sample("far", make([1, 1, 1, 3]), make([1, 2, 3, 2], -9, 9), padding_mode="reflection")
    yield Sample("batch", image[0], make([1, 3, 3, 2])).raises(ValueError, "the same batch size")
    yield Sample("mode", *image, "bicubic").raises(ValueError, "mode is 'bicubic'")
