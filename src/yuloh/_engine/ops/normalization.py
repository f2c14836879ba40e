"""Normalising by the statistics of a batch, a channel, a group or a row."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..base.dtypes import FLOATS, at_least_float32
from ..eager import is_recording
from ..ir.sizes import larger
from .casts import converted, widened
from .declare import Array, Op, Tensor, TensorType, composite, op, ops
from .rules import differ, iterations, known, normalize_axis, require_rank
from .sampling import Make, Sample, Samples
from .windows import channels_first, in_layout, is_channels_last


def _require_sizes(op: Op, x: Any, count: int, **parameters: Any) -> None:
    for name, parameter in parameters.items():
        if parameter is not None and differ(parameter.size, count):
            raise ValueError(
                f"{op.name}: {name} has shape {list(parameter.shape)}, but an input of shape "
                f"{list(x.shape)} needs {count} values in it."
            )


def _channel_axis(op: Op, x: Tensor, data_format: str, **parameters: Tensor | None) -> int:
    """Return where x's channels are, having checked that each parameter has a value for each of them."""
    require_rank(op, "x", x.tensor_type, 2, 3, 4, 5)
    axis = x.ndim - 1 if is_channels_last(data_format) else 1
    _require_sizes(op, x, x.shape[axis], **parameters)
    return axis


def _per_channel(values: Tensor, x: Tensor, axis: int) -> Tensor:
    """Reshape a value per channel to broadcast against x."""
    return ops.reshape(values, (-1, *[1] * (x.ndim - axis - 1)))


def _batch_statistics(x: Tensor, axis: int, *stored: Tensor) -> list[Tensor]:
    """Return each channel's mean and variance. An empty batch has none, and gets the stored ones."""
    others = [other for other in range(x.ndim) if other != axis]
    mean = ops.mean(x, others)
    # Subtracting twice costs less than storing the difference.
    statistics = [mean, ops.mean(ops.square(x - _per_channel(mean, x, axis)), others)]
    if known(x.size) and x.size:
        return statistics
    pairs = zip(statistics, stored, strict=True)
    return [ops.where(ops.numel(x) > 0, own, converted(other, x.dtype)) for own, other in pairs]


@composite(
    dtypes=FLOATS,
    outputs=["out", "mean_out", "variance_out", "saved_mean", "saved_variance", "reserve_space"],
)
def batch_norm(
    x: Tensor,
    mean: Tensor,
    variance: Tensor,
    scale: Tensor | None = None,
    bias: Tensor | None = None,
    is_test: bool = False,
    momentum: float = 0.9,
    epsilon: float = 1e-5,
    data_format: str = "NCHW",
    use_global_stats: bool = False,
    trainable_statistics: bool = False,
) -> tuple[Tensor | None, ...]:
    """The caller stores `mean_out` and `variance_out`. `saved_variance` is 1 / the batch's deviation."""
    axis = _channel_axis(batch_norm, x, data_format, mean=mean, variance=variance, scale=scale, bias=bias)
    if use_global_stats or (is_test and not trainable_statistics):
        # The factor and shift depend on parameters alone, so they fold into a preceding convolution.
        factor = (1 if scale is None else scale) / ops.sqrt(variance + epsilon)
        shift = (0 if bias is None else bias) - mean * factor
        out = x * _per_channel(factor, x, axis) + _per_channel(shift, x, axis)
        return converted(out, x.dtype), mean, variance, None, None, None
    wide = widened(x)
    batch_mean, batch_variance = _batch_statistics(wide, axis, mean, variance)
    inverse = ops.rsqrt(batch_variance + epsilon)
    factor = inverse if scale is None else inverse * scale
    out = (wide - _per_channel(batch_mean, x, axis)) * _per_channel(factor, x, axis)
    if bias is not None:
        out = out + _per_channel(bias, x, axis)
    mean_out = converted(mean * momentum + batch_mean * (1 - momentum), mean.dtype)
    variance_out = converted(variance * momentum + batch_variance * (1 - momentum), variance.dtype)
    return converted(out, x.dtype), mean_out, variance_out, batch_mean, inverse, None


@batch_norm.gradient("x", "scale", "bias")
def batch_norm_gradient(
    out_grad: Tensor,
    x: Tensor,
    scale: Tensor | None,
    bias_type: TensorType | None,
    mean_out: Tensor,
    variance_out: Tensor,
    saved_mean: Tensor | None,
    saved_variance: Tensor | None,
    epsilon: float,
    data_format: str,
) -> tuple[Tensor, Tensor | None, Tensor | None]:
    axis = _channel_axis(batch_norm, x, data_format)
    others = [other for other in range(x.ndim) if other != axis]
    wide, grad = (converted(tensor, at_least_float32(x.dtype)) for tensor in (x, out_grad))
    if saved_mean is None or saved_variance is None:
        mean, inverse = mean_out, ops.rsqrt(variance_out + epsilon)  # these are the stored statistics
    elif is_recording():
        # A second derivative flows through the statistics, so they must be on the tape.
        mean, variance = _batch_statistics(wide, axis, mean_out, variance_out)
        inverse = ops.rsqrt(variance + epsilon)
    else:
        mean, inverse = saved_mean, saved_variance
    bias_grad = ops.sum(grad, others)
    scale_grad = ops.sum(grad * (wide - _per_channel(mean, x, axis)), others) * inverse
    if saved_mean is not None:
        share = 1 / larger(math.prod(x.shape[other] for other in others), 1)
        slope = _per_channel(scale_grad * inverse * share, x, axis)
        grad = grad - _per_channel(bias_grad * share, x, axis) - (wide - _per_channel(mean, x, axis)) * slope
    return (
        grad * _per_channel(inverse if scale is None else inverse * scale, x, axis),
        None if scale is None else ops.reshape(scale_grad, scale.shape),
        None if bias_type is None else ops.reshape(bias_grad, bias_type.shape),
    )


@batch_norm.samples
def batch_norm_samples(make: Make) -> Samples:
    x, statistics, affine = make([2, 3, 2, 4]), (make([3]), make([3], low=0.5)), (make([3]), make([3]))
    reason = "Paddle gives the stored statistics no gradient"
    yield Sample("stored", x, *statistics, *affine, True).without_gradient(reason)
    yield Sample("global_stats", x, *statistics, *affine, use_global_stats=True).without_gradient(reason)
    yield Sample("stored_bare", make([4, 3]), *statistics, is_test=True, epsilon=0.1).without_gradient(reason)
    yield Sample(
        "stored_channels_last", make([2, 2, 2, 3]), *statistics, *affine, True, data_format="NHWC"
    ).without_gradient(reason)
    yield Sample("training", x, *statistics, *affine, momentum=0.7)
    yield Sample(
        "trainable_statistics", make([2, 3, 4]), *statistics, *affine, True, trainable_statistics=True
    ).without_gradient("under is_test, Paddle's backward takes the statistics for constants")
    yield Sample("training_bare", make([5, 3]), *statistics)
    yield Sample("training_channels_last", make([2, 1, 2, 2, 3]), *statistics, *affine, data_format="NHWC")
    yield Sample("channels", make([2, 4, 2]), *statistics).raises(ValueError, "mean has shape .3.* needs 4")


@composite(dtypes=FLOATS, outputs=batch_norm.outputs)
def sync_batch_norm(
    x: Tensor,
    mean: Tensor,
    variance: Tensor,
    scale: Tensor,
    bias: Tensor,
    is_test: bool = False,
    momentum: float = 0.9,
    epsilon: float = 1e-5,
    data_format: str = "NCHW",
    use_global_stats: bool = False,
    trainable_statistics: bool = False,
) -> tuple[Tensor | None, ...]:
    """Within one process there is nothing to synchronise, so this is batch_norm."""
    return batch_norm(**locals())


@sync_batch_norm.samples
def sync_batch_norm_samples(make: Make) -> Samples:
    yield Sample("training", make([2, 3, 2, 2]), make([3]), make([3], low=0.5), make([3]), make([3]))


def _layer_norm_rule(
    op: Op, x: TensorType, scale: TensorType | None, bias: TensorType | None, begin_norm_axis: int
) -> tuple[TensorType, ...]:
    axis = normalize_axis(op, begin_norm_axis, x.ndim)
    _require_sizes(op, x, math.prod(x.shape[axis:]), scale=scale, bias=bias)
    statistics = TensorType(x.shape[:axis], at_least_float32(x.dtype))
    return x, statistics, statistics


@op(infer=_layer_norm_rule, dtypes=FLOATS, outputs=["out", "mean", "variance"])
def layer_norm(
    x: Array,
    scale: Array | None = None,
    bias: Array | None = None,
    epsilon: float = 1e-5,
    begin_norm_axis: int = 1,
) -> tuple[Array, Array, Array]:
    """Normalise over the axes from `begin_norm_axis` on. `scale` and `bias` cover those axes, flattened."""
    outer, count = x.shape[:begin_norm_axis], math.prod(x.shape[begin_norm_axis:])
    rows = np.ascontiguousarray(x).reshape(*outer, count)
    mean = np.add.reduce(rows, -1) / x.dtype.type(count)
    out = rows - mean[..., None]
    variance = np.add.reduce(out * out, -1) / x.dtype.type(count)
    out /= np.sqrt(variance + x.dtype.type(epsilon))[..., None]
    if scale is not None:
        out *= scale.ravel()
    if bias is not None:
        out += bias.ravel()
    return out if out.shape == x.shape else out.reshape(x.shape), mean, variance


@layer_norm.gradient("x", "scale")
def layer_norm_gradient(
    out_grad: Tensor, x: Tensor, scale: Tensor | None, epsilon: float, begin_norm_axis: int
) -> tuple[Tensor, Tensor | None]:
    # The statistics are computed again, so that a second derivative flows through them.
    rows, grad = _as_rows(x, begin_norm_axis), _as_rows(out_grad, begin_norm_axis)
    centered = rows - ops.mean(rows, [1], True)
    inverse = ops.rsqrt(ops.mean(centered * centered, [1], True) + epsilon)
    normalized, scale_grad = centered * inverse, None
    if scale is not None:
        scale_grad = ops.reshape(ops.sum(grad * normalized, [0]), scale.shape)
        grad = grad * ops.reshape(scale, [-1])
    x_grad = grad - ops.mean(grad, [1], True) - normalized * ops.mean(grad * normalized, [1], True)
    return ops.reshape(x_grad * inverse, x.shape), scale_grad


@layer_norm.gradient("bias")
def layer_norm_bias_gradient(out_grad: Tensor, bias_type: TensorType, begin_norm_axis: int) -> Tensor:
    return ops.reshape(ops.sum(_as_rows(out_grad, begin_norm_axis), [0]), bias_type.shape)


def _as_rows(x: Tensor, axis: int) -> Tensor:
    rows = ops.reshape(x, (math.prod(x.shape[:axis]), math.prod(x.shape[axis:])))
    return widened(rows)


@layer_norm.samples
def layer_norm_samples(make: Make) -> Samples:
    x = make([2, 3, 5])
    yield Sample("last_axis", x, make([5]), make([5]), begin_norm_axis=2)
    yield Sample("two_axes", x, make([15]), make([15]), 1e-3)
    yield Sample("scale_only", x, make([5]), begin_norm_axis=2)
    yield Sample("bias_only", x, None, make([5]), begin_norm_axis=2)
    yield Sample("bare", make([3, 37]))
    yield Sample("float64", make([2, 4], dtype="float64"), make([4], dtype="float64"), epsilon=2**-10)
    yield Sample("empty", make([0, 4]), make([4]), make([4]))
    yield Sample("scale_size", x, make([5])).raises(ValueError, "scale has shape .5.* needs 15")
    yield Sample("axis", x, begin_norm_axis=3).raises(ValueError, "axis 3 is out of range")


def _affine(x: Tensor, scale: Tensor | None, bias: Tensor | None, axis: int) -> Tensor:
    out = x if scale is None else x * _per_channel(scale, x, axis)
    return converted(out if bias is None else out + _per_channel(bias, x, axis), x.dtype)


@composite(dtypes=FLOATS, outputs=["y", "saved_mean", "saved_variance"])
def instance_norm(
    x: Tensor, scale: Tensor | None = None, bias: Tensor | None = None, epsilon: float = 1e-5
) -> tuple[Tensor, Tensor, Tensor]:
    """Normalise each channel of each sample. `saved_variance` is 1 / the deviation."""
    _channel_axis(instance_norm, x, "NCHW", scale=scale, bias=bias)
    if x.ndim == 2:
        y, mean, variance = layer_norm(ops.unsqueeze(x, [2]), None, None, epsilon, 2)
        y = ops.flatten(y, 1, 2)
    else:
        y, mean, variance = layer_norm(x, None, None, epsilon, 2)
    return (
        _affine(y, scale, bias, 1),
        ops.flatten(mean, 0, 1),
        ops.flatten(ops.rsqrt(variance + epsilon), 0, 1),
    )


@instance_norm.samples
def instance_norm_samples(make: Make) -> Samples:
    yield Sample("image", make([2, 3, 2, 4]), make([3]), make([3]))
    yield Sample("bare", make([2, 2, 5]), epsilon=0.1)
    yield Sample("volume", make([1, 2, 2, 2, 3]), make([2]), make([2]))
    yield Sample("matrix", make([2, 3]), make([3]), make([3])).without_gradient("Paddle's is rounding noise")
    yield Sample("channels", make([2, 3, 4]), make([4])).raises(ValueError, "scale has shape .4.* needs 3")


@composite(dtypes=FLOATS, outputs=["y", "mean", "variance"])
def group_norm(
    x: Tensor,
    scale: Tensor | None = None,
    bias: Tensor | None = None,
    epsilon: float = 1e-5,
    groups: int = -1,
    data_format: str = "NCHW",
) -> tuple[Tensor, Tensor, Tensor]:
    axis = _channel_axis(group_norm, x, data_format, scale=scale, bias=bias)
    if groups < 1 or (known(x.shape[axis]) and x.shape[axis] % groups):
        raise ValueError(
            f"group_norm: groups is {groups}, but must be positive and divide the {x.shape[axis]} channels."
        )
    planes = channels_first(x, data_format)
    grouped = ops.reshape(planes, (x.shape[0], groups, math.prod(x.shape[1:]) // groups))
    y, mean, variance = layer_norm(grouped, None, None, epsilon, 2)
    return _affine(in_layout(ops.reshape(y, planes.shape), data_format), scale, bias, axis), mean, variance


@group_norm.samples
def group_norm_samples(make: Make) -> Samples:
    yield Sample("image", make([2, 4, 2, 3]), make([4]), make([4]), groups=2)
    yield Sample("channels_last", make([2, 2, 3, 6]), make([6]), make([6]), groups=3, data_format="NHWC")
    yield Sample("bare", make([2, 3, 4]), epsilon=0.1, groups=1)
    yield Sample("matrix", make([2, 6]), make([6]), make([6]), groups=2)
    yield Sample("groups", make([2, 4, 3]), groups=3).raises(ValueError, "divide the 4 channels")


@composite(dtypes=FLOATS)
def affine_channel(x: Tensor, scale: Tensor, bias: Tensor, data_layout: str = "AnyLayout") -> Tensor:
    # Unlike other ops, this one takes AnyLayout to mean that the channels come last.
    layout = "NHWC" if data_layout == "AnyLayout" else data_layout
    return _affine(x, scale, bias, _channel_axis(affine_channel, x, layout, scale=scale, bias=bias))


@affine_channel.samples
def affine_channel_samples(make: Make) -> Samples:
    for layout in ("NCHW", "NHWC", "AnyLayout"):
        yield Sample(layout, make([2, 3, 2, 3]), make([3]), make([3]), layout)


@composite(dtypes=FLOATS, outputs=["out", "mid_out"])
def lrn(
    x: Tensor,
    n: int = 5,
    k: float = 2.0,
    alpha: float = 1e-4,
    beta: float = 0.75,
    data_format: str = "AnyLayout",
) -> tuple[Tensor, Tensor]:
    """x / (k + alpha * the sum of squares over n neighbouring channels) ** beta."""
    require_rank(lrn, "x", x.tensor_type, 4)
    if n < 1 or n % 2 == 0:
        raise ValueError(f"lrn: n is {n}, but must be positive and odd.")
    size = (1, 1, n) if is_channels_last(data_format) else (n, 1, 1)
    paddings = [taps // 2 for taps in size]
    average = ops.pool3d(
        ops.unsqueeze(x * x, [1]), size, paddings=paddings, exclusive=False, pooling_type="avg"
    )
    mid_out = k + alpha * n * ops.reshape(average, x.shape)
    return x * ops.pow(mid_out, -beta), mid_out


@lrn.samples
def lrn_samples(make: Make) -> Samples:
    yield Sample("plain", make([2, 6, 2, 3]), alpha=0.1)
    yield Sample("channels_last", make([1, 2, 3, 4]), 3, 1.0, 0.5, 0.5, "NHWC")
    yield Sample("even", make([1, 4, 2, 2]), 2).raises(ValueError, "positive and odd")


@composite(outputs=["out", "means", "scales"])
def data_norm(
    scale_w: Tensor | None,
    bias: Tensor | None,
    x: Tensor,
    batch_size: Tensor,
    batch_sum: Tensor,
    batch_square_sum: Tensor,
    epsilon: float = 1e-4,
    slot_dim: int = -1,
    summary_decay_rate: float = 0.9999999,
    enable_scale_and_shift: bool = False,
    data_layout: str = "NCHW",
    sync_stats: bool = False,
) -> tuple[Tensor, Tensor, Tensor]:
    """Paddle 2's normalisation of rows of features by running sums.

    `epsilon`, `summary_decay_rate` and `sync_stats` say how training updates the sums, which this op
    leaves alone.
    """
    require_rank(data_norm, "x", x.tensor_type, 2)
    _channel_axis(
        data_norm,
        x,
        data_layout,
        batch_size=batch_size,
        batch_sum=batch_sum,
        batch_square_sum=batch_square_sum,
    )
    means, scales = batch_sum / batch_size, ops.sqrt(batch_size / batch_square_sum)
    out = (x - means) * scales
    if enable_scale_and_shift:
        out = _affine(out, scale_w, bias, 1)
    if slot_dim > 0:
        # A slot's first feature counts how often it was shown. One that never was gives zeros.
        shows = ops.gather(x, np.arange(x.shape[1], dtype=np.int64) // slot_dim * slot_dim, 1)
        out = ops.where(ops.abs(shows) < 1e-7, ops.full_like(out, 0), out)
    return out, means, scales


@data_norm.samples
def data_norm_samples(make: Make) -> Samples:
    x, reason = (
        make.values([[0, 3, 2, 5], [1, 0, 0, 1]]),
        "Paddle 3 lacks the op; these are Paddle 2.6.2's results",
    )
    sums = make.values([4] * 4), make.values([4, 8, 0, -4]), make.values([1, 4, 16, 1])
    statistics = make.values([1, 2, 0, -1]), make.values([2, 1, 0.5, 2])
    plain, slots = make.values([[0, 0, 1, 12], [0, -2, 0, 0]]), make.values([[0, 0, 3, 25], [1, -3, 0, 0]])
    yield (
        Sample("plain", None, None, x, *sums, slot_dim=2)
        .expecting((plain, *statistics), reason)
        .without_gradient("not differentiable at a count of zero")
    )
    yield (
        Sample(
            "slots",
            make.values([2] * 4),
            make.values([1] * 4),
            x,
            *sums,
            slot_dim=2,
            enable_scale_and_shift=True,
        )
        .expecting((slots, *statistics), reason)
        .without_gradient("not differentiable at a count of zero")
    )


@composite(dtypes=FLOATS)
def spectral_norm(
    weight: Tensor, u: Tensor, v: Tensor, dim: int = 0, power_iters: int = 1, eps: float = 1e-12
) -> Tensor:
    """Divide by the largest singular value, found by power iteration from u and v. `dim` gives the rows."""
    axis = normalize_axis(spectral_norm, dim, weight.ndim)
    require_rank(spectral_norm, "weight", weight.tensor_type, 2, 3, 4, 5)
    matrix = ops.flatten(
        ops.transpose(weight, sorted(range(weight.ndim), key=lambda other: other != axis)), 1, -1
    )
    _require_sizes(spectral_norm, weight, matrix.shape[0], u=u)
    _require_sizes(spectral_norm, weight, matrix.shape[1], v=v)

    def unit(vector: Tensor) -> Tensor:
        return vector / (ops.sqrt(ops.sum(vector * vector)) + eps)

    u, v = ops.reshape(u, [-1]), ops.reshape(v, [-1])
    for _ in iterations(spectral_norm, "power_iters", power_iters):
        v = unit(u @ matrix)
        u = unit(matrix @ v)
    # Training treats the two vectors as constants.
    u, v = ops.share_data(u), ops.share_data(v)
    return weight / ops.sum(u * (matrix @ v))


@spectral_norm.samples
def spectral_norm_samples(make: Make) -> Samples:
    reason = "the gradient holds u and v fixed, so it is not the derivative"
    yield Sample("matrix", make([3, 4]), make([3]), make([4])).without_gradient(reason)
    yield Sample("filter", make([2, 3, 2, 2]), make([3]), make([8]), 1, 3).without_gradient(reason)
    yield Sample("no_iterations", make([3, 4]), make([3]), make([4]), power_iters=0).without_gradient(reason)
    yield Sample("sizes", make([3, 4]), make([4]), make([4])).raises(ValueError, "u has shape .4.* needs 3")
