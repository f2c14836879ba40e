"""Moves that add a network's layers, each often followed by what the passes fold or fuse into it."""

import math

from tests.graphs.arithmetic import activation, binary, scale
from tests.graphs.moves import attempt, fixed, least, move
from tests.graphs.program import Refused
from yuloh._engine.ops import ops
from yuloh._engine.ops.recurrent import GATES

IMAGES = (4, 5)


def with_tail(p, x, axis):
    for _ in range(p.pick(0, 0, 1, 1, 2, 2, 3)):
        way = p.pick(by_channel, by_channel, by_channel, batch_norm, activation, activation, binary, scale)
        x = attempt(way, p, x, axis) if way in (by_channel, batch_norm) else attempt(way, p, x)
    return x


def by_channel(p, x, axis):
    """Scale or shift by a vector. Now and then it lies along another axis, and must not be folded."""
    if not x.ndim:
        raise Refused
    axis = (axis if p.chance(0.8) else p.size(0, x.ndim - 1)) % x.ndim
    dims = [1] * p.pick(0, axis) + [x.dims[axis]] + [1] * (x.ndim - 1 - axis)
    other, op = (
        p.fresh(dims, x.dtype, constant=0.85),
        p.pick(ops.add, ops.multiply, ops.multiply, ops.subtract),
    )
    return p.add(op, *p.pick((x, other), (x, other), (other, x)))


def _format(x, axis):
    names = {2: "", 3: "L", 4: "HW", 5: "DHW"}.get(x.ndim, "")
    return f"NC{names}" if axis == 1 else f"N{names}C"


def _channel_axis(p, x):
    """Pick the first or the last, or the one whose size is fixed."""
    return p.pick(*[axis for axis in (1, 1, 1, -1) if type(x.dims[axis]) is int] or [1])


def _spatial(x, axis):
    return [*map(least, x.dims[2:] if axis == 1 else x.dims[1:-1])]


def _width(p):
    return p.pick(p.size(1, 8), p.size(1, 20), p.size(16, 40), p.pick(16, 32, 48), p.size(1, 70))


def batch_norm(p, x, axis):
    if x.ndim < 2:
        raise Refused
    constant, is_test = p.pick(1, 1, 1, 0), p.chance(0.3 if p.is_differentiated else 0.85)
    dims, options = (
        [fixed(x.dims[axis])],
        {"data_format": "NCHW" if axis == 1 else "NHWC", "is_test": is_test},
    )
    mean, variance = p.fresh(dims, constant=1), p.fresh(dims, constant=1, between=(0.01, 2))
    weights = [p.fresh(dims, constant=constant) for _ in range(2)]
    return p.add(lambda *operands: ops.batch_norm(*operands, **options)[0], x, mean, variance, *weights)


def _window_options(p, x, axis):
    rank = x.ndim - 2
    return {
        "strides": p.pick((1,) * rank, (1,) * rank, (2,) * rank, p.sizes(rank, 1, 3)),
        "paddings": p.pick((0,) * rank, (1,) * rank, (1,) * rank, p.sizes(2 * rank, 0, 2)),
        "padding_algorithm": p.pick(*["EXPLICIT"] * 6, "SAME", "VALID"),
        "dilations": p.pick(*[(1,) * rank] * 4, p.sizes(rank, 1, 2)),
        "data_format": _format(x, axis),
    }


def _groups(p, channels):
    return p.pick(1, 1, 1, channels, p.pick(*(count for count in (1, 2, 3, 4) if channels % count == 0)))


@move(22, ranks=IMAGES)
def convolution(p, x, axis=None):
    axis, rank = axis or _channel_axis(p, x), x.ndim - 2
    channels = fixed(x.dims[axis])
    groups, options = _groups(p, channels), _window_options(p, x, axis)
    filters = groups * (p.pick(1, 1, 1, 2) if groups == channels > 1 else -(-_width(p) // groups))
    taps = p.pick((1,) * rank, (3,) * rank, (3,) * rank, p.sizes(rank, 1, 5 if rank == 2 else 3))
    shape = (filters, channels // groups, *taps)
    filter = p.fresh(shape, constant=0.8, scale=math.prod(shape[1:]) ** -0.5)
    op = ops.conv2d if rank == 2 else ops.conv3d
    return with_tail(p, p.add(lambda x, filter: op(x, filter, groups=groups, **options), x, filter), axis)


@move(4, ranks=[4])
def dense_3x3(p, x):
    channels = fixed(x.dims[1])
    if channels < 16:
        x = p.add(ops.conv2d, x, p.fresh([p.pick(16, 19, 32), channels, 1, 1], constant=1, scale=0.4))
        channels = x.dims[1]
    filter = p.fresh([p.pick(32, channels, p.size(16, 40)), channels, 3, 3], constant=0.8, scale=0.07)
    return with_tail(p, p.add(lambda x, filter: ops.conv2d(x, filter, paddings=(1, 1)), x, filter), 1)


@move(5, ranks=IMAGES)
def transposed_convolution(p, x, axis=None):
    axis, rank = axis or _channel_axis(p, x), x.ndim - 2
    channels = fixed(x.dims[axis])
    groups, options = _groups(p, channels), _window_options(p, x, axis)
    options["output_padding"] = [p.pick(0, p.size(0, stride - 1)) for stride in options["strides"]]
    taps = p.pick(options["strides"], p.sizes(rank, 1, 4 if rank == 2 else 2))
    shape = (channels, p.size(1, 2 if groups == channels > 1 else 12), *taps)
    filter = p.fresh(shape, constant=0.8, scale=(channels // groups) ** -0.5)
    op = ops.conv2d_transpose if rank == 2 else ops.conv3d_transpose
    return with_tail(p, p.add(lambda x, filter: op(x, filter, groups=groups, **options), x, filter), axis)


@move(9, ranks=IMAGES)
def pool(p, x, axis=None):
    axis, rank, is_max = axis or _channel_axis(p, x), x.ndim - 2, p.chance(0.5)
    window = [p.size(1, min(size, 3)) for size in _spatial(x, axis)]
    args = window, p.sizes(rank, 1, 2), [p.size(0, size // 2) for size in window]
    kinds = {"ceil_mode": True}, {"exclusive": False}, {"adaptive": True}, {"global_pooling": True}
    options = {"pooling_type": "max" if is_max else "avg", "data_format": _format(x, axis)} | p.pick(
        {}, {}, *kinds
    )
    op = ops.pool2d if rank == 2 else ops.pool3d
    return with_tail(p, p.add(lambda x: op(x, *args, **options), x, exact=is_max, kinked=is_max), axis)


@move(5, ranks=(3, 4, 5))
def resize(p, x, axis=None):
    axis, rank = axis or _channel_axis(p, x), x.ndim - 2
    method = p.pick(
        *{1: ["linear"], 2: ["nearest", "bilinear", "bicubic"], 3: ["trilinear", "nearest"]}[rank]
    )
    options = {"interp_method": method, "align_corners": p.chance(0.3), "align_mode": p.pick(0, 1)}
    options["data_format"] = _format(x, axis).replace("L", "W")
    options |= p.pick({"out_size": p.sizes(rank, 1, 14)}, {"scale": [p.pick(2.0, 2.0, 0.5, 1.5)] * rank})
    op = getattr(ops, f"{method}_interp")
    return with_tail(p, p.add(lambda x: op(x, **options), x, exact=method == "nearest"), axis)


@move(2, ranks=[4])
def squeeze_and_excite(p, x):
    channels = fixed(x.dims[1])
    pooled = p.add(lambda x: ops.pool2d(x, (1, 1), pooling_type="avg", adaptive=True), x)
    gate = p.add(ops.conv2d, pooled, p.fresh([channels, channels, 1, 1], constant=0.9, scale=channels**-0.5))
    return p.add(ops.multiply, x, p.add(ops.sigmoid, attempt(by_channel, p, gate, 1)))


@move(5, ranks=range(2, 6))
def normalisation(p, x):
    way, axis = p.pick("layer", "layer", "batch", "group", "instance", "rms"), _channel_axis(p, x)
    if way == "batch":
        return batch_norm(p, x, axis)
    if way in ("layer", "rms"):
        axis = p.pick(x.ndim - 1, p.size(1, x.ndim - 1))
        weights = [p.fresh([fixed(*x.dims[axis:])], constant=0.8) for _ in range(p.pick(0, 1, 2, 2))]
        if way == "rms":
            return p.add(lambda x: ops.rms_norm(x, None, x.shape[-1:])[0], x)
        return p.add(lambda *operands: ops.layer_norm(*operands, begin_norm_axis=axis)[0], x, *weights)
    channels = fixed(x.dims[1 if way == "instance" else axis])
    weights = [p.fresh([channels], constant=0.8) for _ in range(2)]
    if way == "instance":
        return p.add(lambda *operands: ops.instance_norm(*operands)[0], x, *weights)
    options = {"groups": _groups(p, channels), "data_format": "NCHW" if axis == 1 else "NHWC"}
    return p.add(lambda *operands: ops.group_norm(*operands, **options)[0], x, *weights)


@move(13, ranks=range(1, 5))
def product(p, x):
    is_left, flips = p.chance(0.8), [p.chance(0.15), p.chance(0.3)]
    own_flip, other_flip = flips if is_left else flips[::-1]
    depth = x.dims[-1 if x.ndim == 1 or is_left != own_flip else -2]
    is_large = x.size <= 4 * least(depth) and least(depth) > 200  # the kernels for a few rows
    matrix = [depth, p.size(260, 400) if is_large else p.pick(_width(p), x.dims[-1])]
    batch = [p.pick(size, size, 1) for size in x.dims[:-2]] if p.chance(0.3) else []
    dims = [depth] if p.chance(0.07) else [*batch, *matrix[:: 1 if is_left != other_flip else -1]]
    other = p.fresh(dims, constant=0.65, scale=max(least(depth), 1) ** -0.5)
    return with_tail(
        p, p.add(lambda *pair: ops.matmul(*pair, *flips), *(x, other)[:: 1 if is_left else -1]), -1
    )


@move(2, ranks=range(2, 5))
def attention(p, x):
    keys = p.pick(x, *(other for other in p.tensors if (other.dims, other.dtype) == (x.dims, x.dtype)))
    scores = p.add(lambda x, keys: ops.scale(ops.matmul(x, keys, False, True), 0.125), x, keys)
    return p.add(
        ops.matmul, p.add(ops.softmax, attempt(binary, p, scores) if p.chance(0.4) else scores), keys
    )


@move(2, ranks=(2, 3, 4))
def quantised_layer(p, x):
    if p.is_differentiated:
        raise Refused
    is_image, columns = x.ndim == 4, _width(p)
    shape = [columns, fixed(x.dims[1]), *p.pick((1, 1), (3, 3))] if is_image else [fixed(x.dims[-1]), columns]
    limit, zero = p.fresh([1], constant=1, between=(2, 4)), p.fresh([1], constant=1, scale=0)
    if is_image or p.chance(0.7):

        def rounded(x, limit, zero):
            return ops.quantize_linear(x, limit, zero, quant_axis=-1)[0]

        levels = p.add(rounded, x, limit, zero, jumps=True)
        x = p.add(lambda *operands: ops.dequantize_linear(*operands, quant_axis=-1)[0], levels, limit, zero)
    weight = p.add(
        lambda levels, scales: ops.dequantize_linear(levels, scales, None, quant_axis=int(not is_image))[0],
        p.fresh(shape, "int8", constant=1, between=(-127, 128)),
        p.fresh([columns], constant=1, between=(0.1, 0.3)),
    )
    layer = (lambda x, weight: ops.conv2d(x, weight, paddings=(1, 1))) if is_image else ops.matmul
    return with_tail(p, p.add(layer, x, weight), 1 if is_image else -1)


@move(1, ranks=[3])
def recurrence(p, x):
    mode, units, reverse = (
        p.pick("LSTM", "GRU", "RNN_TANH"),
        p.pick(p.size(1, 9), p.size(8, 24)),
        p.chance(0.5),
    )
    width = GATES[mode] * units
    x = p.add(ops.matmul, x, p.fresh([fixed(x.dims[2]), width], constant=0.8, scale=0.2))
    states = [p.fresh([x.dims[1], units]) for _ in range(2)]
    weights = p.fresh([width, units], constant=0.8, scale=0.2), p.fresh([width], constant=0.8)

    def scan(x, hidden, cell, weight, bias):
        return ops.rnn_scan(x, hidden, cell if mode == "LSTM" else None, weight, bias, None, mode, reverse)[0]

    return p.add(scan, x, *states, *weights)


@move(5, ranks=[2])
def loss(p, x):
    labels = p.fresh(x.dims[:1], "int64", between=(0, max(least(x.dims[1]), 1)))
    return p.add(ops.mean_cross_entropy, x, labels, cancels=True)
