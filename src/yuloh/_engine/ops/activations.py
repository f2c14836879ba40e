"""Activation functions. Those that commonly follow a convolution are primitives, and few instructions."""

from __future__ import annotations

import math

import numpy as np

from ..base.dtypes import FLOATS, INEXACT, NUMBERS, REALS
from ..kernels import lang
from .declare import Array, Op, Tensor, TensorType, composite, op, ops
from .elementwise import EDGES, as_float, as_inexact, conjugate, in_float32, inexact_result, unary_samples
from .rules import differ, known, normalize_axis, require_choice, require_rank, same_as
from .sampling import Make, Sample, Samples

_MOST_FUSED_GROUPS = 64  # up to here `maxout` is a chain of comparisons, and past it a search


@op(infer=same_as("x"), dtypes=REALS)
def relu(x: Array) -> Array:
    """NaN gives 0, as on Paddle's CPU."""
    return np.fmax(x, x.dtype.type(0))


@relu.per_element
def relu_element(x: lang.Expr) -> lang.Expr:
    return lang.where(x > 0, x, 0)


@relu.gradient("x")
def relu_grad(out_grad: Tensor, out: Tensor) -> Tensor:
    return ops.where(out > 0, out_grad, 0)


relu.samples(unary_samples())


@op(infer=same_as("x"), dtypes=FLOATS)
def relu6(x: Array) -> Array:
    return np.clip(x, 0, 6)


@relu6.per_element
def relu6_element(x: lang.Expr) -> lang.Expr:
    return lang.clamp(x, 0, 6)


@relu6.gradient("x")
def relu6_grad(out_grad: Tensor, out: Tensor) -> Tensor:
    return ops.where((out > 0) & (out < 6), out_grad, 0)


relu6.samples(unary_samples(high=9))


@op(infer=same_as("x"), dtypes=FLOATS)
def leaky_relu(x: Array, negative_slope: float = 0.02) -> Array:
    return np.where(x < 0, x * negative_slope, x)


@leaky_relu.per_element
def leaky_relu_element(x: lang.Expr, negative_slope: float) -> lang.Expr:
    leaked = x * negative_slope
    return lang.maximum(leaked, x) if 0 < negative_slope <= 1 else lang.where(x < 0, leaked, x)


@leaky_relu.gradient("x")
def leaky_relu_grad(out_grad: Tensor, x: Tensor, negative_slope: float) -> Tensor:
    return ops.where(x < 0, ops.scale(out_grad, negative_slope), out_grad)


@leaky_relu.samples
def leaky_relu_samples(make: Make) -> Samples:
    yield from unary_samples(0.1)(make)
    yield Sample("steep", make([6]), 3.0)
    yield Sample("negative", make([6]), -0.5)


@composite(dtypes=FLOATS)
def prelu(x: Tensor, alpha: Tensor, data_format: str = "NCHW", mode: str = "all") -> Tensor:
    """`alpha` holds one slope, one per channel, or one per element of a batch item."""
    require_choice(prelu, "mode", mode, "all", "channel", "element")
    require_choice(prelu, "data_format", data_format, "NC", "NCL", "NCHW", "NCDHW", "NLC", "NHWC", "NDHWC")
    if mode != "all" and x.ndim < (2 if mode == "channel" else 1):
        raise ValueError(f"prelu: x of shape {list(x.shape)} has too few dimensions for mode {mode!r}.")
    shape: tuple[int, ...] = ()
    if mode == "element":
        shape = x.shape[1:]
    elif mode == "channel":
        shape = (x.shape[1], *[1] * (x.ndim - 2)) if data_format[1] == "C" else x.shape[-1:]
    if differ(alpha.size, math.prod(shape)):
        raise ValueError(
            f"prelu: in mode {mode!r}, x of shape {list(x.shape)} needs {math.prod(shape)} slopes, but alpha "
            f"has shape {list(alpha.shape)}."
        )
    if mode == "channel":
        alpha = ops.reshape(alpha, (-1, *shape[1:]))
    elif known(*shape) or alpha.ndim not in (x.ndim, x.ndim - 1):
        alpha = ops.reshape(alpha, shape)
    return ops.where(x > 0, x, x * alpha)


@prelu.samples
def prelu_samples(make: Make) -> Samples:
    yield Sample("all", make([2, 3, 2]), make([1]))
    yield Sample("zero_dim", make([]), make([1]))
    yield Sample("channel", make([2, 3, 2, 2]), make([3]), "NCHW", "channel")
    yield Sample("channel_matrix", make([2, 3]), make([1, 3, 1, 1]), "NCHW", "channel")
    yield Sample("channels_last", make([2, 2, 2, 3]), make([3]), "NHWC", "channel")
    yield Sample("element", make([2, 3, 2]), make([1, 3, 2]), "NCHW", "element")
    yield Sample("wrong_count", make([2, 3]), make([2]), "NCHW", "channel").raises(
        ValueError, "needs 3 slopes"
    )
    yield Sample("wrong_mode", make([2]), make([1]), "NCHW", "row").raises(ValueError, "mode is 'row'")


def _rrelu_rule(x: TensorType, lower: float, upper: float) -> tuple[TensorType, TensorType]:
    if not 0 <= lower <= upper <= 1:
        raise ValueError(
            f"rrelu: lower is {lower} and upper is {upper}, but 0 <= lower <= upper <= 1 must hold."
        )
    return x, x


@composite(infer=_rrelu_rule, outputs=["out", "noise"], dtypes=FLOATS, random=True)
def rrelu(
    x: Tensor, lower: float = 1 / 8, upper: float = 1 / 3, is_test: bool = False
) -> tuple[Tensor, Tensor]:
    """A leaky ReLU whose slopes are drawn between the bounds, or lie midway in inference."""
    if is_test:
        slopes = ops.full((), (lower + upper) / 2, x.dtype)
    else:
        slopes = ops.uniform(ops.shape64(x), x.dtype, lower, upper)
    noise = ops.where(x < 0, slopes, 1)
    return x * noise, noise


@rrelu.samples
def rrelu_samples(make: Make) -> Samples:
    yield Sample("inference", make([3, 4]), 0.125, 0.25, True)
    yield Sample("one_slope", make([3, 4]), 0.25, 0.25)
    yield Sample("training", make([3, 4])).without_values("Paddle has another generator")
    yield Sample("crossed", make([2]), 0.5, 0.25).raises(ValueError, "lower <= upper")


@op(infer=same_as("x"), dtypes=FLOATS)
def hardsigmoid(x: Array, slope: float = 0.2, offset: float = 0.5) -> Array:
    return np.clip(x * slope + offset, 0, 1)


@hardsigmoid.per_element
def hardsigmoid_element(x: lang.Expr, slope: float, offset: float) -> lang.Expr:
    return lang.clamp(lang.fma(x, slope, offset), 0, 1)


@hardsigmoid.gradient("x")
def hardsigmoid_grad(out_grad: Tensor, out: Tensor, slope: float) -> Tensor:
    return ops.where((out > 0) & (out < 1), ops.scale(out_grad, slope), 0)


hardsigmoid.samples(unary_samples(0.25, 0.375))


@op(infer=same_as("x"), dtypes=FLOATS)
def hardswish(x: Array) -> Array:
    return x * (np.clip(x + 3, 0, 6) / 6)


@hardswish.per_element
def hardswish_element(x: lang.Expr) -> lang.Expr:
    return x * hardsigmoid_element(x, 1 / 6, 0.5)


@hardswish.gradient("x")
def hardswish_grad(out_grad: Tensor, x: Tensor) -> Tensor:
    return ops.where(x >= 3, out_grad, ops.where(x <= -3, 0, out_grad * ops.scale(x, 1 / 3, 0.5)))


hardswish.samples(unary_samples())


@op(infer=inexact_result, dtypes=NUMBERS)
def sigmoid(x: Array) -> Array:
    return 1 / (1 + np.exp(-as_inexact(x)))


@sigmoid.per_element
def sigmoid_element(x: lang.Expr) -> lang.Expr:
    return 1 / (1 + lang.exp(-as_float(x)))


@sigmoid.gradient("x")
def sigmoid_grad(out_grad: Tensor, out: Tensor) -> Tensor:
    return out_grad * conjugate(out * (1 - out))


sigmoid.samples(unary_samples(edges=(np.nan, -np.inf, np.inf, 0, -200, 200), also=("int64", "complex64")))


@op(infer=same_as("x"), dtypes=INEXACT)
def silu(x: Array) -> Array:
    return x / (1 + np.exp(-x))


@silu.per_element
def silu_element(x: lang.Expr) -> lang.Expr:
    return x / (1 + lang.exp(-x))


@silu.gradient("x")
def silu_grad(out_grad: Tensor, x: Tensor) -> Tensor:
    gate = ops.sigmoid(x)
    return out_grad * conjugate(gate * (1 + x * (1 - gate)))


silu.samples(unary_samples(edges=(np.nan, -np.inf, np.inf, 0, -200, 1), also=("complex64",)))


@composite(dtypes=FLOATS)
def swish(x: Tensor) -> Tensor:
    return ops.silu(x)


swish.samples(unary_samples())

# The tanh form of GELU equals x * sigmoid(_GELU_LINEAR * x + _GELU_CUBIC * x**3).
_GELU_LINEAR = 2 * math.sqrt(2 / math.pi)
_GELU_CUBIC = _GELU_LINEAR * 0.044715


@op(infer=same_as("x"), dtypes=FLOATS)
def gelu(x: Array, approximate: bool = False) -> Array:
    if approximate:
        return x / (1 + np.exp(-x * (_GELU_LINEAR + _GELU_CUBIC * x * x)))
    from scipy import special

    return x * special.ndtr(x)


@gelu.per_element
def gelu_element(x: lang.Expr, approximate: bool) -> lang.Expr:
    if approximate:
        return x / (1 + lang.exp(x * lang.fma(x * x, -_GELU_CUBIC, -_GELU_LINEAR)))
    return x * lang.fma(lang.erf(x * math.sqrt(0.5)), 0.5, 0.5)


@gelu.gradient("x")
def gelu_grad(out_grad: Tensor, x: Tensor, approximate: bool) -> Tensor:
    squared = x * x
    if approximate:
        gate = ops.sigmoid(x * ops.scale(squared, _GELU_CUBIC, _GELU_LINEAR))
        gate_slope = gate * (1 - gate) * ops.scale(squared, 3 * _GELU_CUBIC, _GELU_LINEAR)
    else:
        gate = ops.scale(ops.erf(x * math.sqrt(0.5)), 0.5, 0.5)
        gate_slope = ops.exp(squared * -0.5) * (1 / math.sqrt(2 * math.pi))
    return out_grad * (gate + x * gate_slope)


@gelu.samples
def gelu_samples(make: Make) -> Samples:
    yield from unary_samples()(make)
    yield Sample("approximate", make([3, 7], -5, 5), True)
    yield Sample("approximate_float64", make([5], dtype="float64"), True)


def _exponential_below_zero(x: Tensor, height: float, rate: float = 1.0) -> Tensor:
    """x where it is positive, else height * (exp(rate * x) - 1)."""
    positive = x > 0
    # The unused side must not overflow: its zero gradient times infinity would be NaN.
    exponent = ops.where(positive, 0, x if rate == 1 else x * rate)
    return ops.where(positive, x, ops.scale(ops.exp(exponent), height, -height))


@composite(dtypes=FLOATS)
@in_float32
def elu(x: Tensor, alpha: float = 1.0) -> Tensor:
    return _exponential_below_zero(x, alpha)


@composite(dtypes=FLOATS)
@in_float32
def selu(x: Tensor, scale: float = 1.0507009873554805, alpha: float = 1.6732632423543772) -> Tensor:
    return _exponential_below_zero(x, alpha) * scale


@composite(dtypes=FLOATS)
@in_float32
def celu(x: Tensor, alpha: float = 1.0) -> Tensor:
    if alpha == 0:
        raise ZeroDivisionError("celu: alpha must not be 0, because x is divided by it.")
    return _exponential_below_zero(x, alpha, 1 / alpha)


elu.samples(unary_samples(1.5))
selu.samples(unary_samples(1.25, 1.5))
celu.samples(unary_samples(1.5))


@composite(dtypes=FLOATS)
@in_float32
def softplus(x: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    """log(1 + exp(beta * x)) / beta, or x itself where beta * x is above the threshold."""
    exponent = x if beta == 1 else x * beta
    linear = exponent > threshold
    curve = ops.log1p(ops.exp(ops.where(linear, 0, exponent)))
    return ops.where(linear, x, curve if beta == 1 else curve / beta)


@softplus.samples
def softplus_samples(make: Make) -> Samples:
    yield from unary_samples(2.0, 3.0)(make)
    yield Sample("far_out", make.values([-100, -15, 15, 100]))


@composite(dtypes=FLOATS)
@in_float32
def mish(x: Tensor, threshold: float = 20.0) -> Tensor:
    """Paddle 3 calls the threshold `lambda`, which Python cannot."""
    return x * ops.tanh(ops.softplus(x, 1.0, threshold))


@mish.samples
def mish_samples(make: Make) -> Samples:
    yield from unary_samples()(make)
    yield Sample("low_threshold", make([6]), 1.0).without_gradient("Paddle's ignores the threshold in part")


@composite(dtypes=FLOATS)
def logsigmoid(x: Tensor) -> Tensor:
    # Past this threshold softplus is linear to the precision of float64.
    return ops.softplus(x, -1.0, 40.0)


logsigmoid.samples(unary_samples(edges=(np.nan, np.inf, 0, -100, 100)))


@composite(dtypes=FLOATS)
@in_float32
def softsign(x: Tensor) -> Tensor:
    return x / (1 + ops.abs(x))


softsign.samples(unary_samples())


@composite(dtypes=FLOATS)
@in_float32
def stanh(x: Tensor, scale_a: float = 0.67, scale_b: float = 1.7159) -> Tensor:
    return scale_b * ops.tanh(scale_a * x)


stanh.samples(unary_samples(0.75, 1.5))


@composite(dtypes=FLOATS)
@in_float32
def tanh_shrink(x: Tensor) -> Tensor:
    return x - ops.tanh(x)


tanh_shrink.samples(unary_samples())


@composite(dtypes=FLOATS)
def hardtanh(x: Tensor, t_min: float = 0.0, t_max: float = 24.0) -> Tensor:
    """Unlike clip, it passes no gradient at the bounds themselves."""
    return ops.where(x >= t_max, t_max, ops.where(x <= t_min, t_min, x))


hardtanh.samples(unary_samples(-1.0, 2.5))


@composite(dtypes=FLOATS)
def hardshrink(x: Tensor, threshold: float = 0.5) -> Tensor:
    return ops.where(ops.abs(x) < threshold, 0, x)


hardshrink.samples(unary_samples(1.0))

# Paddle multiplies by a mask in the next two, which makes NaN of an infinity. We give the limit.
_FINITE_EDGES = tuple(edge for edge in EDGES if not np.isinf(edge))


@composite(dtypes=FLOATS)
def softshrink(x: Tensor, threshold: float = 0.5) -> Tensor:
    return x - ops.clip(x, -threshold, threshold)


softshrink.samples(unary_samples(1.0, edges=_FINITE_EDGES))


@composite(dtypes=FLOATS)
def thresholded_relu(x: Tensor, threshold: float = 1.0, value: float = 0.0) -> Tensor:
    return ops.where(x <= threshold, value, x)


thresholded_relu.samples(unary_samples(1.0, -0.5, edges=_FINITE_EDGES))


@composite(dtypes=FLOATS)
def swiglu(x: Tensor, y: Tensor | None = None) -> Tensor:
    """silu(x) * y. Without y, the two are the halves of x's last axis."""
    if y is None:
        if x.ndim == 0 or differ(x.shape[-1] % 2, 0):
            raise ValueError(f"swiglu: without y, x needs an even last axis, but has shape {list(x.shape)}.")
        x, y = ops.split_with_num(x, 2, -1)
    return ops.silu(x) * y


@swiglu.samples
def swiglu_samples(make: Make) -> Samples:
    yield Sample("two_inputs", make([3, 4]), make([3, 4]))
    yield Sample("halves", make([2, 2, 6]))
    yield Sample("odd", make([2, 3])).raises(ValueError, "even last axis")


def _maxout_rule(op: Op, x: TensorType, groups: int, axis: int) -> TensorType:
    require_rank(op, "x", x, 4)
    require_choice(op, "axis", axis, 1, 3, -1)
    axis = normalize_axis(op, axis, 4)
    if groups < 2 or differ(x.shape[axis] % groups, 0):
        raise ValueError(
            f"maxout: groups is {groups}, but must exceed 1 and divide {x.shape[axis]} channels."
        )
    return TensorType((*x.shape[:axis], x.shape[axis] // groups, *x.shape[axis + 1 :]), x.dtype)


@composite(infer=_maxout_rule, dtypes=FLOATS)
def maxout(x: Tensor, groups: int, axis: int = 1) -> Tensor:
    """The largest of each run of `groups` channels. In a tie, the first takes the gradient."""
    axis %= 4
    if groups > _MOST_FUSED_GROUPS:
        runs = ops.reshape(x, (*x.shape[:axis], x.shape[axis] // groups, groups, *x.shape[axis + 1 :]))
        first = ops.slice(runs, [axis + 1], [0], [1])
        best = ops.take_along_axis(runs, ops.argmax(runs, axis + 1, keepdims=True), axis + 1)
        return ops.squeeze(ops.where(ops.isnan(first), first, best), axis + 1)
    end = np.iinfo(np.int32).max
    best, *others = (ops.strided_slice(x, [axis], [start], [end], [groups]) for start in range(groups))
    for other in others:
        best = ops.where(other > best, other, best)
    return best


@maxout.samples
def maxout_samples(make: Make) -> Samples:
    yield Sample("channels_first", make([2, 6, 2, 2]), 3)
    yield Sample("channels_last", make([1, 2, 2, 4]), 2, -1)
    yield Sample("uneven", make([1, 5, 2, 2]), 2).raises(ValueError, "divide 5 channels")
