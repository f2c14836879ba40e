"""Deformable convolution: each tap of the filter reads the input at a learned, fractional shift."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base.dtypes import FLOATS
from .declare import Array, Op, Tensor, TensorType, composite, op, ops
from .pieces import require_positive, require_shape
from .rules import require_rank
from .sampling import Make, Sample, Samples


def _deformable_type(
    op: Op,
    x: TensorType,
    offset: TensorType,
    filter: TensorType,
    mask: TensorType | None,
    strides: Sequence[int],
    paddings: Sequence[int],
    dilations: Sequence[int],
    deformable_groups: int,
    groups: int,
) -> TensorType:
    require_positive(
        op, strides=strides, dilations=dilations, deformable_groups=deformable_groups, groups=groups
    )
    if not len(strides) == len(paddings) == len(dilations) == 2:
        raise ValueError(
            f"{op.name}: strides {strides}, paddings {paddings} and dilations {dilations} must be pairs."
        )
    require_rank(op, "filter", filter, 4)
    outputs, channels = filter.shape[0], filter.shape[1] * groups
    require_shape(op, "x", x, None, channels, None, None)
    if outputs % groups or channels % deformable_groups:
        raise ValueError(
            f"{op.name}: groups ({groups}) must divide the {outputs} filters, and deformable_groups "
            f"({deformable_groups}) the {channels} input channels."
        )
    axes = zip(x.shape[2:], filter.shape[2:], strides, paddings, dilations, strict=True)
    grid = [(size + 2 * pad - gap * (taps - 1) - 1) // stride + 1 for size, taps, stride, pad, gap in axes]
    shifts = deformable_groups * filter.shape[2] * filter.shape[3]
    require_shape(op, "offset", offset, x.shape[0], 2 * shifts, *grid)
    require_shape(op, "mask", mask, x.shape[0], shifts, *grid)
    return TensorType((x.shape[0], outputs, *offset.shape[2:]), x.dtype)


@composite(infer=_deformable_type, dtypes=FLOATS)
def deformable_conv(
    x: Tensor,
    offset: Tensor,
    filter: Tensor,
    mask: Tensor | None,
    strides: Sequence[int],
    paddings: Sequence[int],
    dilations: Sequence[int],
    deformable_groups: int,
    groups: int,
    im2col_step: int = 64,
) -> Tensor:
    """`offset` holds a row and a column shift per tap. `im2col_step` only sizes Paddle's workspace."""
    kernel = int(filter.shape[2]), int(filter.shape[3])
    offset, filter = ops.cast(offset, x.dtype), ops.cast(filter, x.dtype)
    mask = None if mask is None else ops.cast(mask, x.dtype)
    taps = deformable_taps(x, offset, mask, kernel, strides, paddings, dilations, deformable_groups)
    count = math.prod(kernel)
    return ops.conv2d(taps, ops.reshape(filter, [*filter.shape[:2], 1, count]), (1, count), groups=groups)


@deformable_conv.samples
def deformable_conv_samples(make: Make) -> Samples:
    x, ones = make([2, 4, 4, 5]), [1, 1]
    plain = x, make([2, 12, 5, 5]), make([3, 4, 2, 3])
    yield Sample("modulated", *plain, make([2, 6, 5, 5], 0, 1), ones, ones, ones, 1, 1, 1)
    yield Sample("unmodulated", *plain, None, ones, ones, ones, 1, 1, 1)
    grouped = x, make([2, 16, 2, 3]), make([4, 2, 2, 2]), make([2, 8, 2, 3], 0, 1)
    yield Sample("grouped", *grouped, [2, 1], [1, 0], [2, 2], 2, 2, 1)
    yield Sample("wrong_grid", *plain, None, [2, 2], ones, ones, 1, 1).raises(ValueError, r"\[2, 12, 3, 3\]")


class _Sampling:
    """Where the taps read. Arrays start with [images, rows, columns, taps, deformable groups]."""

    def __init__(self, x: Array, offset: Array, mask: Array | None, **args: Any) -> None:
        (images, channels, height, width), parts = x.shape, args["deformable_groups"]
        grid, count = offset.shape[2:], math.prod(args["kernel_size"])
        split = x.reshape(images, parts, channels // parts, height, width).transpose(0, 1, 3, 4, 2)
        self.framed = np.pad(split, [(0, 0), (0, 0), (1, 2), (1, 2), (0, 0)])
        self.pixels = self.framed.reshape(math.prod(self.framed.shape[:4]), channels // parts)
        cells = np.moveaxis(np.indices(grid), 0, -1) * args["strides"] - args["paddings"]
        taps = np.indices(args["kernel_size"]).reshape(2, count).T * args["dilations"]
        shifts = offset.reshape(images, parts, count, 2, *grid).transpose(0, 4, 5, 2, 1, 3)
        points = (cells[:, :, None] + taps)[:, :, :, None].astype(x.dtype) + shifts
        inside = ((points > -1) & (points < (height, width))).all(axis=-1, keepdims=True)
        points = np.where(inside, points, np.array([height, width], x.dtype))  # in the frame
        whole = np.floor(points)
        self.down, self.right = np.moveaxis(points - whole, -1, 0)[..., None]
        top, left = np.moveaxis(whole.astype(np.intp) + 1, -1, 0)
        planes = np.arange(images * parts).reshape(images, 1, 1, 1, parts)
        corner = (planes * (height + 3) + top) * (width + 3) + left
        self.corners = [corner + step for step in (0, 1, width + 3, width + 4)]
        self.shares = [a * b for a in (1 - self.down, self.down) for b in (1 - self.right, self.right)]
        gains = np.ones_like(offset[:, ::2]) if mask is None else mask
        self.gains = gains.reshape(images, parts, count, *grid).transpose(0, 3, 4, 2, 1)[..., None]


def _taps_type(op: Op, x: TensorType, offset: TensorType, kernel_size: Sequence[int]) -> TensorType:
    return TensorType((*x.shape[:2], offset.shape[2], offset.shape[3] * math.prod(kernel_size)), x.dtype)


@op(infer=_taps_type, dtypes=FLOATS)
def deformable_taps(
    x: Array,
    offset: Array,
    mask: Array | None,
    kernel_size: Sequence[int],
    strides: Sequence[int],
    paddings: Sequence[int],
    dilations: Sequence[int],
    deformable_groups: int,
) -> Array:
    """Return what `deformable_conv` samples, as an image with each output pixel's taps side by side."""
    found = _Sampling(**locals())
    out = sum(
        found.pixels.take(corner, axis=0) * (share * found.gains)
        for corner, share in zip(found.corners, found.shares, strict=True)
    )
    shape = len(x), offset.shape[2], offset.shape[3] * math.prod(kernel_size), x.shape[1]
    return np.reshape(out, shape).transpose(0, 3, 1, 2)


def _grad_types(x: TensorType, offset: TensorType) -> tuple[TensorType, ...]:
    return x, offset, TensorType((offset.shape[0], offset.shape[1] // 2, *offset.shape[2:]), x.dtype)


@op(infer=_grad_types, outputs=("x_grad", "offset_grad", "mask_grad"), dtypes=FLOATS)
def deformable_taps_grad(
    x: Array,
    offset: Array,
    mask: Array | None,
    out_grad: Array,
    kernel_size: Sequence[int],
    strides: Sequence[int],
    paddings: Sequence[int],
    dilations: Sequence[int],
    deformable_groups: int,
) -> tuple[Array, Array, Array]:
    found = _Sampling(**locals())
    grad = out_grad.transpose(0, 2, 3, 1).reshape(*found.corners[0].shape, found.pixels.shape[1])
    totals, dots = np.zeros_like(found.pixels), []
    for corner, share in zip(found.corners, found.shares, strict=True):
        np.add.at(totals, corner, grad * (share * found.gains))
        dots.append((found.pixels.take(corner, axis=0) * grad).sum(axis=-1, keepdims=True))
    by_row = (dots[2] - dots[0]) * (1 - found.right) + (dots[3] - dots[1]) * found.right
    by_column = (dots[1] - dots[0]) * (1 - found.down) + (dots[3] - dots[2]) * found.down
    of_offset = np.concatenate([by_row, by_column], axis=-1) * found.gains
    of_mask = np.sum(np.multiply(dots, found.shares), axis=(0, -1))
    return (
        totals.reshape(found.framed.shape)[:, :, 1:-2, 1:-2].transpose(0, 1, 4, 2, 3).reshape(x.shape),
        of_offset.transpose(0, 4, 3, 5, 1, 2).reshape(offset.shape),
        of_mask.transpose(0, 4, 3, 1, 2).reshape(offset[:, ::2].shape),
    )


@deformable_taps.gradient("x", "offset", "mask")
def deformable_taps_gradient(out_grad: Tensor, **args: Any) -> tuple[Tensor, Tensor, Tensor | None]:
    of_x, of_offset, of_mask = deformable_taps_grad(out_grad=out_grad, **args)
    return of_x, of_offset, None if args["mask"] is None else of_mask


def _between_pixels(make: Make) -> tuple[tuple[Array, ...], tuple[Any, ...]]:
    x, offset = make.values([[[[1, 3], [5, 11]]]]), make.values([0.5, 0.25]).reshape(1, 2, 1, 1)
    return (x, offset, make.values([[[[2]]]])), ((1, 1), (2, 2), (0, 0), (1, 1), 1)


@deformable_taps.samples
def deformable_taps_samples(make: Make) -> Samples:
    inputs, window = _between_pixels(make)
    yield Sample("between", *inputs, *window).expecting(make.values([[[[8]]]]), "Paddle has no such op")


@deformable_taps_grad.samples
def deformable_taps_grad_samples(make: Make) -> Samples:
    inputs, window = _between_pixels(make)
    grads = [[[[0.75, 0.25], [0.75, 0.25]]]], [[[[10]], [[8]]]], [[[[4]]]]
    yield Sample("between", *inputs, make.values([[[[1]]]]), *window).expecting(
        tuple(map(make.values, grads)), "Paddle has no such op"
    )
