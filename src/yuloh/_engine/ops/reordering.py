"""Ops that move elements to other places by a fixed pattern."""

from __future__ import annotations

import numpy as np

from ..ir.sizes import larger
from .declare import Array, IntArray, Op, Tensor, TensorType, composite, op, ops
from .repeating import copy_of
from .rules import differ, known, normalize_axes, require_choice, require_rank
from .sampling import Make, Sample, Samples

Shape = tuple[int, ...]


def _flip_type(op: Op, x: TensorType, axis: Shape) -> TensorType:
    if known(*axis) and len(set(normalize_axes(op, axis, x.ndim))) != len(axis):
        raise ValueError(f"{op.name}: axis {list(axis)} names an axis twice.")
    return x


@op(infer=_flip_type)
def flip(x: Array, axis: tuple[int, ...]) -> Array:
    return np.flip(x, axis) if x.ndim else x


@flip.gradient("x")
def flip_grad(out_grad: Tensor, axis: Shape) -> Tensor:
    return ops.flip(out_grad, axis)


@composite(infer=_flip_type)
def reverse(x: Tensor, axis: IntArray) -> Tensor:
    return ops.flip(x, axis)


@flip.samples
@reverse.samples
def flip_samples(make: Make) -> Samples:
    yield Sample("one_axis", make([2, 3]), [1])
    yield Sample("two_axes", make([2, 2, 3]), [-1, 0])
    yield Sample("empty", make([0, 3]), [0])
    yield Sample("twice", make([2, 3]), [1, -1]).raises(ValueError, "an axis twice")


def _roll_type(op: Op, x: TensorType, shifts: Shape, axis: Shape) -> TensorType:
    if len(shifts) != max(len(normalize_axes(op, axis, x.ndim)), 1):
        raise ValueError(
            f"roll: shifts {list(shifts)} must be one for each of the axes {list(axis)}, or one with no axis."
        )
    return x


@composite(infer=_roll_type)
def roll(x: Tensor, shifts: IntArray = (), axis: tuple[int, ...] = ()) -> Tensor:
    """With no axis, roll the flattened tensor."""
    if not axis or not x.ndim:
        return ops.reshape(ops.roll(ops.flatten(x, 0, -1), shifts[:1], [0]), x.shape)
    for shift, along in zip(shifts, axis, strict=True):
        size = x.shape[along]
        cut = -shift % larger(size, 1)
        x = ops.concat([ops.slice(x, [along], [cut], [size]), ops.slice(x, [along], [0], [cut])], along)
    return x


@roll.samples
def roll_samples(make: Make) -> Samples:
    yield Sample("flattened", make([2, 3]), [2])
    yield Sample("two_axes", make([3, 4]), [-1, 9], [0, -1])
    yield Sample("full_turn", make([3]), [3], [0])
    yield Sample("empty", make([0, 2]), [1], [0])
    yield Sample("too_few", make([2, 3]), [1], [0, 1]).raises(ValueError, "one for each")


def _image_sizes(op: Op, x: TensorType, data_format: str) -> Shape:
    """Return the batch, channels, height and width."""
    require_rank(op, "x", x, 4)
    require_choice(op, "data_format", data_format, "NCHW", "NHWC")
    return tuple(x.shape[data_format.index(axis)] for axis in "NCHW")


def _divided(op: Op, what: str, size: int, factor: int) -> int:
    if factor < 1 or differ(size % factor, 0):
        raise ValueError(f"{op.name}: the {what}, {size}, cannot be split into {factor} equal parts.")
    return size // factor


def _permuted(x: Tensor, parts: Shape, perm: Shape, shape: Shape) -> Tensor:
    return ops.reshape(copy_of(ops.transpose(ops.reshape(x, parts), perm)), shape)


@composite()
def pixel_shuffle(x: Tensor, upscale_factor: int = 1, data_format: str = "NCHW") -> Tensor:
    n, c, h, w = _image_sizes(pixel_shuffle, x.tensor_type, data_format)
    r = upscale_factor
    c = _divided(pixel_shuffle, "number of channels", c, r * abs(r))
    if data_format == "NCHW":
        return _permuted(x, (n, c, r, r, h, w), (0, 1, 4, 2, 5, 3), (n, c, h * r, w * r))
    return _permuted(x, (n, h, w, c, r, r), (0, 1, 4, 2, 5, 3), (n, h * r, w * r, c))


@pixel_shuffle.samples
def pixel_shuffle_samples(make: Make) -> Samples:
    yield Sample("channels_first", make([2, 8, 2, 3]), 2)
    yield Sample("channels_last", make([1, 2, 3, 8]), 2, "NHWC")
    yield Sample("uneven", make([1, 6, 1, 1]), 2).raises(ValueError, "6, cannot be split into 4")


@composite()
def pixel_unshuffle(x: Tensor, downscale_factor: int = 1, data_format: str = "NCHW") -> Tensor:
    n, c, h, w = _image_sizes(pixel_unshuffle, x.tensor_type, data_format)
    r = downscale_factor
    h, w = _divided(pixel_unshuffle, "height", h, r), _divided(pixel_unshuffle, "width", w, r)
    if data_format == "NCHW":
        return _permuted(x, (n, c, h, r, w, r), (0, 1, 3, 5, 2, 4), (n, c * r * r, h, w))
    return _permuted(x, (n, h, r, w, r, c), (0, 1, 3, 5, 2, 4), (n, h, w, c * r * r))


@pixel_unshuffle.samples
def pixel_unshuffle_samples(make: Make) -> Samples:
    yield Sample("channels_first", make([2, 2, 4, 6]), 2)
    yield Sample("channels_last", make([1, 4, 6, 2]), 2, "NHWC")
    yield Sample("uneven", make([1, 1, 2, 3]), 2).raises(ValueError, "the width, 3")


@composite()
def channel_shuffle(x: Tensor, groups: int, data_format: str = "NCHW") -> Tensor:
    n, c, h, w = _image_sizes(channel_shuffle, x.tensor_type, data_format)
    members = _divided(channel_shuffle, "number of channels", c, groups)
    if data_format == "NCHW":
        return _permuted(x, (n, groups, members, h, w), (0, 2, 1, 3, 4), x.shape)
    return _permuted(x, (n, h, w, groups, members), (0, 1, 2, 4, 3), x.shape)


@channel_shuffle.samples
def channel_shuffle_samples(make: Make) -> Samples:
    yield Sample("channels_first", make([2, 6, 1, 2]), 2)
    yield Sample("channels_last", make([1, 2, 2, 6]), 3, "NHWC")
    yield Sample("uneven", make([1, 5, 1, 1]), 2).raises(ValueError, "5, cannot be split")


@composite()
def shuffle_channel(x: Tensor, group: int = 1) -> Tensor:
    return ops.channel_shuffle(x, group)


@shuffle_channel.samples
def shuffle_channel_samples(make: Make) -> Samples:
    yield Sample("square", make([2, 4, 1, 2]), 2)
    yield Sample("two_groups", make([2, 6, 1, 2]), 2).without_gradient(
        "Paddle's shuffles again instead of undoing it"
    )


def _temporal_shift_type(
    op: Op, x: TensorType, seg_num: int, shift_ratio: float, data_format: str
) -> TensorType:
    _divided(op, "number of frames", _image_sizes(op, x, data_format)[0], seg_num)
    if not 0 < shift_ratio < 0.5:
        raise ValueError(f"temporal_shift: shift_ratio is {shift_ratio}, but must be between 0 and 0.5.")
    return x


@composite(infer=_temporal_shift_type)
def temporal_shift(x: Tensor, seg_num: int, shift_ratio: float = 0.25, data_format: str = "NCHW") -> Tensor:
    """A share of the channels comes from the frame before, and another from the frame after."""
    clips = ops.reshape(x, (x.shape[0] // seg_num, seg_num, *x.shape[1:]))
    axis = 1 + data_format.index("C")
    channels = clips.shape[axis]
    # The shares are rounded down in float32, as Paddle holds the ratio.
    first, second = (int(np.float32(count) * np.float32(shift_ratio)) for count in (channels, 2 * channels))
    earlier = ops.pad(ops.slice(clips, [1, axis], [0, 0], [-1, first]), [0, 0, 1, 0] + [0] * 6)
    later = ops.pad(ops.slice(clips, [1, axis], [1, first], [seg_num, second]), [0, 0, 0, 1] + [0] * 6)
    return ops.reshape(
        ops.concat([earlier, later, ops.slice(clips, [axis], [second], [channels])], axis), x.shape
    )


@temporal_shift.samples
def temporal_shift_samples(make: Make) -> Samples:
    yield Sample("two_clips", make([6, 4, 1, 2]), 3)
    yield Sample("rounded", make([2, 5, 1, 1]), 2, 0.3)
    yield Sample("channels_last", make([2, 1, 2, 8]), 2, 0.125, "NHWC")
    yield Sample("uneven", make([3, 4, 1, 1]), 2).raises(ValueError, "number of frames, 3")
