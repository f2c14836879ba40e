"""Pooling a feature map over boxes, into a small grid for each."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..base.dtypes import FLOATS
from .boxes import require_boxes, sample_boxes
from .declare import Array, Op, Tensor, TensorType, op
from .lod import counted_offsets, locate_rows
from .pieces import require_integers, require_positive, require_shape, round_away
from .rules import require_rank, same_as
from .sampling import Make, Sample, Samples


def _pooled_type(op: Op, x: TensorType, boxes: TensorType, **args: Any) -> TensorType:
    require_rank(op, "x", x, 4)
    require_boxes(op, "boxes", boxes, 2)
    require_shape(op, "boxes_num", args["boxes_num"], x.shape[0])
    require_integers(op, "boxes_num", args["boxes_num"])
    require_positive(op, **{name: args[name] for name in ("pooled_height", "pooled_width", "spatial_scale")})
    grid, channels = (args["pooled_height"], args["pooled_width"]), args.get("output_channels")
    if channels is not None:
        require_shape(op, "x", x, None, channels * math.prod(grid), None, None)
    return TensorType((boxes.shape[0], x.shape[1] if channels is None else channels, *grid), x.dtype)


def _images_of(op: Op, boxes: Array, boxes_num: Array | None) -> list[int]:
    """Return the image that each box belongs to."""
    if not (np.abs(boxes) < 2**31).all():
        raise ValueError(f"{op.name}: boxes must be finite and below 2**31, but reach {np.abs(boxes).max()}.")
    return locate_rows(counted_offsets(op.name, "boxes_num", boxes_num, len(boxes)))[0].tolist()


def _channels_last(x: Array) -> Array:
    return np.ascontiguousarray(x.transpose(0, 2, 3, 1))


def _channels_first(x: Array) -> Array:
    return x.transpose(0, 3, 1, 2)


def _interpolation(
    start: float, length: float, bins: int, sampling_ratio: int, size: int
) -> tuple[slice, Array]:
    """Along one axis, return the pixels that a box reads and the weight of each in each bin."""
    per_bin = sampling_ratio if sampling_ratio > 0 else math.ceil(np.float32(length) / np.float32(bins))
    step = length / max(bins * per_bin, 1)
    first, last = 0, bins * per_bin
    if step > 0:  # Points far outside add nothing, and a wild box could have billions.
        first, last = max(first, int((-1 - start) / step) - 1), min(last, int((size - start) / step) + 1)
    numbers = np.arange(first, last)
    points = start + (numbers + 0.5) * step
    inside = (points >= -1) & (points <= size)
    if not size or not inside.any():
        return slice(0), np.zeros((bins, 0))
    points = points[inside].clip(0, size - 1)
    pixels = np.arange(int(points.min()), math.ceil(points.max()) + 1)
    shares = np.maximum(1 - np.abs(points[:, None] - pixels), 0)
    membership = numbers[inside] // per_bin == np.arange(bins)[:, None]
    return slice(pixels[0], pixels[-1] + 1), membership @ shares / per_bin


def _alignments(x: Array, boxes: Array, **args: Any) -> Iterator[tuple[int, tuple[Any, ...], Array, Array]]:
    """Yield each box's position, the part of a channels-last `x` that it reads, and each axis's weights."""
    corners = boxes * args["spatial_scale"] - (0.5 if args["aligned"] else 0)
    sizes = corners[:, 2:] - corners[:, :2]
    extents = np.hstack([corners[:, :2], sizes if args["aligned"] else np.maximum(sizes, 1)]).tolist()
    for index, image in enumerate(_images_of(roi_align, boxes, args["boxes_num"])):
        (left, top, width, height), ratio = extents[index], args["sampling_ratio"]
        rows, by_row = _interpolation(top, height, args["pooled_height"], ratio, x.shape[2])
        columns, by_column = _interpolation(left, width, args["pooled_width"], ratio, x.shape[3])
        if by_row.size and by_column.size and x.shape[1]:
            yield index, (image, rows, columns), by_row.astype(x.dtype), by_column.astype(x.dtype)


@op(infer=_pooled_type, dtypes=FLOATS)
def roi_align(
    x: Array,
    boxes: Array,
    boxes_num: Array | None,
    pooled_height: int = 1,
    pooled_width: int = 1,
    spatial_scale: float = 1.0,
    sampling_ratio: int = -1,
    aligned: bool = False,
) -> Array:
    """Average bilinear samples in each bin. That is linear along each axis, so it is two small products."""
    alignments = _alignments(**locals())
    pixels, out = _channels_last(x), np.zeros((len(boxes), pooled_height, pooled_width, x.shape[1]), x.dtype)
    for index, part, by_row, by_column in alignments:
        pooled = by_row @ pixels[part].reshape(by_row.shape[1], -1)
        out[index] = by_column @ pooled.reshape(pooled_height, by_column.shape[1], -1)
    return np.ascontiguousarray(_channels_first(out))


@op(infer=same_as("x"), dtypes=FLOATS)
def roi_align_grad(
    x: Array,
    boxes: Array,
    boxes_num: Array | None,
    out_grad: Array,
    pooled_height: int = 1,
    pooled_width: int = 1,
    spatial_scale: float = 1.0,
    sampling_ratio: int = -1,
    aligned: bool = False,
) -> Array:
    alignments = _alignments(**locals())
    grads, totals = _channels_last(out_grad), np.zeros(x.transpose(0, 2, 3, 1).shape, x.dtype)
    for index, part, by_row, by_column in alignments:
        spread = by_row.T @ (by_column.T @ grads[index]).reshape(pooled_height, -1)
        totals[part] += spread.reshape(len(spread), -1, x.shape[1])
    return _channels_first(totals)


_BOXES = "boxes are floats that take no gradient, so the API's cases check that of x"


def _region_samples(make: Make, channels: int) -> tuple[Array, Array, Array]:
    awkward = make.values([[-6, -4, 5, 30], [3, 3, 3.2, 3.2], [40, 40, 50, 50], [2.5, 1.5, 6.5, 4.5]])
    boxes = np.vstack([sample_boxes(make, 2, extent=12), awkward])
    return make([3, channels, 6, 7]), boxes, make.values([2, 0, 4], "int32")


@roi_align.samples
def roi_align_samples(make: Make) -> Samples:
    x, boxes, counts = _region_samples(make, 2)
    yield Sample("adaptive", x, boxes, counts, 2, 3, 0.5).without_gradient(_BOXES)
    yield Sample("aligned", x, boxes, counts, 2, 2, 0.6, aligned=True).without_gradient(_BOXES)
    yield Sample("fixed_ratio", x, boxes, counts, 3, 2, 1.0, 2, True).without_gradient(_BOXES)
    yield Sample(
        "no_area", x[:1], make.values([[2, 2, 2, 2], [4, 4, 1, 1]]), counts[:1], 1, 2, 1.0, 2, True
    ).without_gradient(_BOXES)
    yield (
        Sample("inverted", x[:1], make.values([[2, 2, 2, 2], [4, 4, 1, 1]]), counts[:1], aligned=True)
        .expecting(
            np.zeros((2, 2, 1, 1), np.float32), "Paddle aborts on a box with no room for an adaptive sample"
        )
        .without_gradient(_BOXES)
    )
    yield Sample("no_boxes", x, boxes[:0], counts * 0, 2, 2)
    yield Sample("wrong_counts", x, boxes[:3], counts).raises(ValueError, "add up to 3 rows")
    yield Sample("infinite", x, boxes + np.inf, counts).raises(ValueError, "must be finite")


def _bins(edges: Array, shift: int, size: int) -> tuple[Array, Array]:
    """Return a row of pixels for each bin, filled up with its last, and which of them are its own."""
    low, high = ((part.astype(np.int64) + shift).clip(0, size) for part in (np.floor(edges), np.ceil(edges)))
    starts, stops = low[:-1, None], high[1:, None]
    pixels = starts + np.arange((stops - starts).max())
    return np.minimum(pixels, stops - 1), pixels < stops


def _windows(
    x: Array, image: int, rows: tuple[Array, Array], columns: tuple[Array, Array]
) -> tuple[Array, Array]:
    """Join two axes' `_bins` into tables [pixels, rows, columns], which number the pixels of the batch."""
    numbers = (image * x.shape[2] + rows[0].T[:, None, :, None]) * x.shape[3] + columns[0].T[:, None]
    own = rows[1].T[:, None, :, None] & columns[1].T[:, None]
    shape = numbers.shape[0] * numbers.shape[1], *numbers.shape[2:]
    return np.maximum(numbers, 0).reshape(shape), own.reshape(shape)


def _pixel_rows(x: Array) -> Array:
    return _channels_last(x).reshape(x.shape[0] * x.shape[2] * x.shape[3], x.shape[1])


def _from_pixel_rows(rows: Array, x: Array) -> Array:
    return _channels_first(rows.reshape(x.shape[0], *x.shape[2:], x.shape[1]))


def _edges(length: Array, bins: int) -> Array:
    return np.arange(bins + 1, dtype=length.dtype) * (length / length.dtype.type(bins))


def _max_windows(x: Array, boxes: Array, **args: Any) -> Iterator[tuple[int, Array, Array]]:
    """Yield each box's position, its `_windows`' pixels, and which bins have any."""
    corners = round_away(boxes * args["spatial_scale"])
    sizes = np.maximum(corners[:, 2:] - corners[:, :2] + 1, 1)
    for index, image in enumerate(_images_of(roi_pool, boxes, args["boxes_num"])):
        columns = _bins(_edges(sizes[index, 0], args["pooled_width"]), int(corners[index, 0]), x.shape[3])
        rows = _bins(_edges(sizes[index, 1], args["pooled_height"]), int(corners[index, 1]), x.shape[2])
        numbers, own = _windows(x, image, rows, columns)
        if len(numbers):
            yield index, numbers, own[0, :, :, None]


@op(infer=lambda op, **args: (_pooled_type(op, **args), None), outputs=("out", "arg_max"), dtypes=FLOATS)
def roi_pool(
    x: Array,
    boxes: Array,
    boxes_num: Array | None,
    pooled_height: int = 1,
    pooled_width: int = 1,
    spatial_scale: float = 1.0,
) -> tuple[Array, None]:
    windows = _max_windows(**locals())
    pixels, out = _pixel_rows(x), np.zeros((len(boxes), pooled_height, pooled_width, x.shape[1]), x.dtype)
    for index, numbers, filled in windows:
        np.copyto(out[index], pixels.take(numbers, axis=0).max(axis=0), where=filled)
    return np.ascontiguousarray(_channels_first(out)), None


@op(infer=same_as("x"), dtypes=FLOATS)
def roi_pool_grad(
    x: Array,
    boxes: Array,
    boxes_num: Array | None,
    out_grad: Array,
    pooled_height: int = 1,
    pooled_width: int = 1,
    spatial_scale: float = 1.0,
) -> Array:
    """A bin's gradient goes to its first maximum."""
    windows = _max_windows(**locals())
    pixels, grads, totals = _pixel_rows(x), _channels_last(out_grad), np.zeros(x.size, x.dtype)
    channels, bins = (
        np.arange(x.shape[1]),
        np.arange(pooled_height * pooled_width).reshape(*grads.shape[1:3], 1),
    )
    for index, numbers, filled in windows:
        values, last = pixels.take(numbers, axis=0), len(numbers) - 1
        # NumPy finds the greatest of narrow numbers far faster than an argmax along this axis.
        countdown = np.arange(last, -1, -1).astype(np.min_scalar_type(last))[:, None, None, None]
        first = last - ((values == values.max(axis=0)) * countdown).max(axis=0)
        places = (numbers * len(channels)).take(first.astype(np.intp) * bins.size + bins) + channels
        np.add.at(totals, places.ravel(), np.where(filled, grads[index], 0).ravel())
    return _from_pixel_rows(totals, x)


@roi_pool.samples
def roi_pool_samples(make: Make) -> Samples:
    inputs = _region_samples(make, 2)
    yield Sample("halved", *inputs, 2, 3, 0.5).without_gradient(_BOXES)
    yield Sample("unscaled", *inputs, 3, 2).without_gradient(_BOXES)
    yield Sample("no_bins", *inputs, 0, 2).raises(ValueError, "pooled_height must be positive")


def _mean_windows(x: Array, boxes: Array, **args: Any) -> Iterator[tuple[int, int, Array, Array]]:
    """Yield each box's position, its image, and its `_windows`, which count through all bins' planes."""
    grid, scale = (args["pooled_height"], args["pooled_width"]), args["spatial_scale"]
    starts = round_away(boxes[:, :2]) * scale
    sizes = np.maximum((round_away(boxes[:, 2:]) + 1) * scale - starts, 0.1)
    planes = np.arange(math.prod(grid)).reshape(grid) * (x.shape[2] * x.shape[3])
    for index, image in enumerate(_images_of(psroi_pool, boxes, args["boxes_num"])):
        columns = _bins(_edges(sizes[index, 0], grid[1]) + starts[index, 0], 0, x.shape[3])
        rows = _bins(_edges(sizes[index, 1], grid[0]) + starts[index, 1], 0, x.shape[2])
        numbers, own = _windows(x, 0, rows, columns)
        if x.size:
            yield index, image, numbers + planes, own


@op(infer=_pooled_type, dtypes=FLOATS)
def psroi_pool(
    x: Array,
    boxes: Array,
    boxes_num: Array | None,
    pooled_height: int = 1,
    pooled_width: int = 1,
    output_channels: int = 1,
    spatial_scale: float = 1.0,
) -> Array:
    """Position-sensitive pooling: each bin averages channels of its own."""
    windows = _mean_windows(**locals())
    x, out = (
        np.ascontiguousarray(x),
        np.zeros((len(boxes), output_channels, pooled_height, pooled_width), x.dtype),
    )
    for index, image, numbers, own in windows:
        values = x[image].reshape(output_channels, -1).take(numbers, axis=1)
        out[index] = np.where(own, values, 0).sum(axis=1) / np.maximum(own.sum(axis=0), 1)
    return out


@op(infer=same_as("x"), dtypes=FLOATS)
def psroi_pool_grad(
    x: Array,
    boxes: Array,
    boxes_num: Array | None,
    out_grad: Array,
    pooled_height: int = 1,
    pooled_width: int = 1,
    output_channels: int = 1,
    spatial_scale: float = 1.0,
) -> Array:
    windows = _mean_windows(**locals())
    totals = np.zeros(x.shape, x.dtype)
    for index, image, numbers, own in windows:
        shares = (out_grad[index] / np.maximum(own.sum(axis=0), 1).astype(x.dtype))[
            (..., *np.nonzero(own)[1:])
        ]
        places = (
            np.arange(0, totals[image].size, totals[image].size // output_channels)[:, None] + numbers[own]
        )
        np.add.at(totals[image].ravel(), places.ravel(), shares.ravel())
    return totals


@psroi_pool.samples
def psroi_pool_samples(make: Make) -> Samples:
    inputs = _region_samples(make, 12)
    yield Sample("halved", *inputs, 2, 3, 2, 0.5).without_gradient(_BOXES)
    yield Sample("unscaled", *inputs, 2, 2, 3).without_gradient(_BOXES)
    yield Sample("channels", *inputs, 2, 2, 2).raises(ValueError, r"\[any, 8, any, any\]")


def _declare_gradient(pooling: Op, backward: Op, of_one_bin: list[float]) -> None:
    @pooling.gradient("x")
    def gradient(out_grad: Tensor, **args: Any) -> Tensor:
        return backward(out_grad=out_grad, **args)

    @pooling.gradient("boxes")
    def of_boxes(boxes_type: TensorType) -> None:
        """As in Paddle, the boxes take none."""

    @backward.samples
    def samples(make: Make) -> Samples:
        x, box = make.values([[[[1, 3], [3, 2]]]]), make.values([[0, 0, 1, 1]])
        yield Sample("one_bin", x, box, make.values([1], "int32"), make.values([[[[4]]]])).expecting(
            make.values(of_one_bin).reshape(x.shape), "Paddle only runs this op in backward"
        )


_declare_gradient(roi_align, roi_align_grad, [1, 1, 1, 1])
_declare_gradient(roi_pool, roi_pool_grad, [0, 4, 0, 0])
_declare_gradient(psroi_pool, psroi_pool_grad, [1, 1, 1, 1])
