"""Pooling a feature map over boxes, into a small grid for each."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..base.dtypes import FLOATS
from ..eager.parts import WITH_PARTS, Part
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


class Bins(NamedTuple):
    """The whole pixels that each box's bins touch."""

    images: Array
    rows: Array  # [boxes, bins down, start and stop]
    columns: Array
    planes: int | None  # None for the maxima of all channels, or how many of its own a bin averages

    def windows(self) -> Iterator[tuple[tuple[Any, ...], tuple[Any, ...]]]:
        """Yield, for each bin that has pixels, its index in the result and theirs in the map."""
        down, across = self.rows.shape[1], self.columns.shape[1]
        for box, i, j in np.ndindex(len(self.images), down, across):
            rows, columns = slice(*self.rows[box, i]), slice(*self.columns[box, j])
            channels = slice(None) if self.planes is None else slice(i * across + j, None, down * across)
            if rows.start < rows.stop and columns.start < columns.stop:
                yield (box, slice(None), i, j), (self.images[box], channels, rows, columns)

    def result_shape(self, x: Array) -> tuple[int, ...]:
        return (
            len(self.images),
            x.shape[1] if self.planes is None else self.planes,
            self.rows.shape[1],
            self.columns.shape[1],
        )


def _bins(op: Op, x: Array, boxes: Array, boxes_num: Array | None, spatial_scale: float, **args: Any) -> Bins:
    images, planes = np.array(_images_of(op, boxes, boxes_num), np.int64), args.get("output_channels")
    if planes is None:
        corners = round_away(boxes * spatial_scale)
        sizes = np.maximum(corners[:, 2:] - corners[:, :2] + 1, 1)
        starts, shifts = np.zeros_like(sizes), corners[:, :2].astype(np.int64)
    else:
        starts = round_away(boxes[:, :2]) * spatial_scale
        sizes = np.maximum((round_away(boxes[:, 2:]) + 1) * spatial_scale - starts, 0.1)
        shifts = np.zeros(sizes.shape, np.int64)

    def along(axis: int, count: int) -> Array:
        edges = (
            np.arange(count + 1, dtype=sizes.dtype) * (sizes[:, axis, None] / count) + starts[:, axis, None]
        )
        bounds = np.stack([np.floor(edges[:, :-1]), np.ceil(edges[:, 1:])], axis=-1).astype(np.int64)
        return (bounds + shifts[:, axis, None, None]).clip(0, x.shape[3 - axis])

    return Bins(images, along(1, args["pooled_height"]), along(0, args["pooled_width"]), planes)


WITH_PARTS.update(("roi_pool", "roi_pool_grad", "psroi_pool", "psroi_pool_grad"))


@Part
def pool_bins(x: Array, bins: Bins) -> Array:
    out = np.zeros(bins.result_shape(x), x.dtype)
    for place, window in bins.windows():
        out[place] = x[window].max((1, 2)) if bins.planes is None else x[window].mean((1, 2), np.float64)
    return out


@Part
def spread_bins(x: Array, bins: Bins, out_grad: Array) -> Array:
    """The gradient of `pool_bins`. That of a maximum goes to the first pixel that has it."""
    totals = np.zeros_like(x)
    for place, window in bins.windows():
        channels, height, width = x[window].shape
        if bins.planes is None:
            rows, columns = divmod(x[window].reshape(channels, height * width).argmax(axis=1), width)
            totals[window][np.arange(channels), rows, columns] += out_grad[place]
        else:
            totals[window] += out_grad[place][:, None, None] / (height * width)
    return totals


@op(infer=lambda op, **args: (_pooled_type(op, **args), None), outputs=("out", "arg_max"), dtypes=FLOATS)
def roi_pool(
    x: Array,
    boxes: Array,
    boxes_num: Array | None,
    pooled_height: int = 1,
    pooled_width: int = 1,
    spatial_scale: float = 1.0,
) -> tuple[Array, None]:
    return pool_bins(x, _bins(roi_pool, **locals())), None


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
    return spread_bins(x, _bins(roi_pool, **locals()), out_grad)


@roi_pool.samples
def roi_pool_samples(make: Make) -> Samples:
    inputs = _region_samples(make, 2)
    yield Sample("halved", *inputs, 2, 3, 0.5).without_gradient(_BOXES)
    yield Sample("unscaled", *inputs, 3, 2).without_gradient(_BOXES)
    yield Sample("no_bins", *inputs, 0, 2).raises(ValueError, "pooled_height must be positive")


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
    return pool_bins(x, _bins(psroi_pool, **locals()))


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
    return spread_bins(x, _bins(psroi_pool, **locals()), out_grad)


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
