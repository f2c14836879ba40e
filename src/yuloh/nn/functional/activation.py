"""Activations."""

from __future__ import annotations

from typing import Any

from ..._engine.base import dtypes
from ...tensor._arguments import (
    axis_of,
    converted,
    dtype_of,
    ndim_of,
    shape_of,
)
from ...tensor._declare import aliases, in_place_form, other_form
from ...tensor._ops import C, in_place, store
from ...tensor._tensor import Tensor
from ._arguments import (
    two_way_layout,
)

__all__ = [
    "celu",
    "elu",
    "elu_",
    "gelu",
    "glu",
    "gumbel_softmax",
    "hardshrink",
    "hardsigmoid",
    "hardswish",
    "hardtanh",
    "hardtanh_",
    "leaky_relu",
    "leaky_relu_",
    "log_sigmoid",
    "log_softmax",
    "logsigmoid",
    "maxout",
    "mish",
    "prelu",
    "relu",
    "relu6",
    "relu_",
    "rrelu",
    "selu",
    "sigmoid",
    "silu",
    "softmax",
    "softmax_",
    "softplus",
    "softshrink",
    "softsign",
    "swiglu",
    "swish",
    "tanh",
    "tanh_",
    "tanhshrink",
    "thresholded_relu",
    "thresholded_relu_",
]


def relu(x: Tensor, name: str | None = None) -> Tensor:
    """Return `max(x, 0)`."""
    return C.relu(x)


def relu6(x: Tensor, name: str | None = None) -> Tensor:
    """Return `x` clipped to [0, 6]."""
    return C.relu6(x)


def leaky_relu(x: Tensor, negative_slope: float = 0.01, name: str | None = None) -> Tensor:
    """Return `x`, times `negative_slope` where it is negative."""
    return C.leaky_relu(x, negative_slope)


def prelu(x: Tensor, weight: Tensor, data_format: str = "NCHW", name: str | None = None) -> Tensor:
    """A leaky ReLU whose slope is `weight`: one in all, or one for each channel."""
    if ndim_of(weight) > 1:
        raise AssertionError(f"prelu: weight has shape {shape_of(weight)}, but must have at most one axis.")
    mode = "all" if weight._value.size == 1 else "channel"
    return C.prelu(x, weight, two_way_layout("prelu", data_format), mode)


def rrelu(
    x: Tensor, lower: float = 1 / 8, upper: float = 1 / 3, training: bool = True, name: str | None = None
) -> Tensor:
    """A leaky ReLU with a random slope for each element in training, and the mean slope otherwise."""
    if not isinstance(lower, float) or not isinstance(upper, float):
        raise TypeError(f"rrelu: lower and upper must be floats, not {lower!r} and {upper!r}.")
    if not 0 <= lower <= upper <= 1:
        raise ValueError(
            f"rrelu: lower is {lower} and upper is {upper}, but 0 <= lower <= upper <= 1 must hold."
        )
    return C.rrelu(x, lower, upper, not training)[0]


def elu(x: Tensor, alpha: float = 1.0, name: str | None = None) -> Tensor:
    """Return `x` where it is positive, and `alpha * (exp(x) - 1)` elsewhere."""
    return C.elu(x, alpha)


def celu(x: Tensor, alpha: float = 1.0, name: str | None = None) -> Tensor:
    """Return `x` where it is positive, and `alpha * (exp(x / alpha) - 1)` elsewhere."""
    if alpha == 0:
        raise ZeroDivisionError("celu: alpha is 0, and x is divided by it.")
    return C.celu(x, alpha)


def selu(
    x: Tensor, scale: float = 1.0507009873554805, alpha: float = 1.6732632423543772, name: str | None = None
) -> Tensor:
    """Return `scale * elu(x, alpha)`."""
    if scale <= 1 or alpha < 0:
        raise ValueError(
            f"selu: scale is {scale} and alpha is {alpha}, but scale > 1 and alpha >= 0 must hold."
        )
    return C.selu(x, scale, alpha)


def _gelu_into(*args: Any, out: Tensor | None, **named: Any) -> Tensor:
    return store(out, gelu(*args, **named))


@other_form(_gelu_into, lambda _, named: "out" in named)  # not a parameter, or the layer would take it too
@aliases(input="x")
def gelu(x: Tensor, approximate: bool | str = False, name: str | None = None) -> Tensor:
    """Return `x` times the normal distribution function at `x`. True or 'tanh' approximates that by tanh."""
    if isinstance(approximate, str) and approximate not in ("tanh", "none"):
        raise ValueError(f"gelu: approximate is {approximate!r}, but must be a bool, 'tanh' or 'none'.")
    return C.gelu(x, bool(approximate) and approximate != "none")


@aliases(input="x")
def sigmoid(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """Return `1 / (1 + exp(-x))`."""
    return store(out, C.sigmoid(_floating(x)))


@aliases(input="x")
def tanh(x: Tensor, name: str | None = None, *, out: Tensor | None = None) -> Tensor:
    """Return the hyperbolic tangent."""
    return store(out, C.tanh(_floating(x)))


def _floating(x: Tensor) -> Tensor:
    return C.cast(x, dtypes.FLOAT32) if dtype_of(x).kind in "iu" else x


@aliases(input="x")
def log_sigmoid(x: Tensor, name: str | None = None) -> Tensor:
    """Return `log(sigmoid(x))`."""
    return C.logsigmoid(x)


def hardsigmoid(x: Tensor, slope: float = 0.1666667, offset: float = 0.5, name: str | None = None) -> Tensor:
    """Return `slope * x + offset` clipped to [0, 1]."""
    return C.hardsigmoid(x, slope, offset)


def hardswish(x: Tensor, name: str | None = None) -> Tensor:
    """Return `x * relu6(x + 3) / 6`."""
    return C.hardswish(x)


def hardtanh(x: Tensor, min: float = -1.0, max: float = 1.0, name: str | None = None) -> Tensor:
    """Return `x` clipped to [min, max]."""
    return C.hardtanh(x, min, max)


@aliases(input="x")
def silu(x: Tensor, inplace: bool = False, name: str | None = None) -> Tensor:
    """Return `x * sigmoid(x)`."""
    return in_place("silu", C.silu, x) if inplace else C.silu(x)


def swish(x: Tensor, name: str | None = None) -> Tensor:
    """Return `x * sigmoid(x)`."""
    return C.swish(x)


def mish(x: Tensor, name: str | None = None) -> Tensor:
    """Return `x * tanh(softplus(x))`."""
    return C.mish(x)


@aliases(input="x")
def softplus(x: Tensor, beta: float = 1, threshold: float = 20, name: str | None = None) -> Tensor:
    """Return `log(1 + exp(beta * x)) / beta`, or just `x` where `beta * x` exceeds `threshold`."""
    return C.softplus(x, beta, threshold)


def softsign(x: Tensor, name: str | None = None) -> Tensor:
    """Return `x / (1 + abs(x))`."""
    return C.softsign(x)


def tanhshrink(x: Tensor, name: str | None = None) -> Tensor:
    """Return `x - tanh(x)`."""
    return C.tanh_shrink(x)


@aliases(input="x", lambd="threshold")
def hardshrink(x: Tensor, threshold: float = 0.5, name: str | None = None) -> Tensor:
    """Return `x`, with zeros where it is within `threshold` of 0."""
    return C.hardshrink(x, threshold)


@aliases(input="x", lambd="threshold")
def softshrink(x: Tensor, threshold: float = 0.5, name: str | None = None) -> Tensor:
    """Move each element `threshold` closer to 0, stopping there."""
    if threshold < 0:
        raise ValueError(f"softshrink: threshold is {threshold}, but cannot be negative.")
    return C.softshrink(x, threshold)


def thresholded_relu(
    x: Tensor, threshold: float = 1.0, value: float = 0.0, name: str | None = None
) -> Tensor:
    """Return `x` where it exceeds `threshold`, and `value` elsewhere."""
    return C.thresholded_relu(x, threshold, value)


def maxout(x: Tensor, groups: int, axis: int = 1, name: str | None = None) -> Tensor:
    """Return the maximum of each run of `groups` channels."""
    return C.maxout(x, groups, axis)


@aliases(input="x", dim="axis")
def glu(x: Tensor, axis: int = -1, name: str | None = None) -> Tensor:
    """Return the first half of `x` along `axis`, times the sigmoid of the second half."""
    values, gates = C.split_with_num(x, 2, axis_of("glu", x, axis))
    return C.multiply(values, C.sigmoid(gates))


def swiglu(x: Tensor, y: Tensor | None = None, name: str | None = None) -> Tensor:
    """Return `silu(x) * y`. Without `y`, the halves of the last axis of `x` are used."""
    return C.swiglu(x, y)


@aliases(input="x", dim="axis")
def softmax(
    x: Tensor, axis: int = -1, dtype: Any = None, name: str | None = None, *, out: Tensor | None = None
) -> Tensor:
    """Return `exp(x)` scaled to sum to 1 along `axis`, after converting `x` to `dtype`."""
    return store(out, C.softmax(converted(x, dtype), axis))


def log_softmax(x: Tensor, axis: int = -1, dtype: Any = None, name: str | None = None) -> Tensor:
    """Return `log(softmax(x))`, without losing small probabilities."""
    return C.log_softmax(converted(x, dtype), axis)


def gumbel_softmax(
    x: Tensor, temperature: float = 1.0, hard: bool = False, axis: int = -1, name: str | None = None
) -> Tensor:
    """Draw a soft sample from the logits `x`. With `hard` it is one-hot, but has the soft one's gradient."""
    if temperature <= 0:
        raise ValueError(f"gumbel_softmax: temperature is {temperature}, but must be positive.")
    uniform = C.uniform(shape_of(x), dtypes.FLOAT64, 1e-30, 1.0)
    noise = C.cast(C.log(C.scale(C.log(uniform), -1.0)), dtype_of(x))
    soft = C.softmax(C.scale(C.subtract(x, noise), 1 / temperature), axis)
    if not hard:
        return soft
    fixed = C.share_data(soft)
    chosen = C.put_along_axis(
        C.zeros_like(fixed), C.argmax(fixed, axis, True), C.ones_like(C.max(fixed, [axis], True)), axis
    )
    return C.add(chosen, C.subtract(soft, fixed))


logsigmoid = log_sigmoid
elu_ = in_place_form(elu)
hardtanh_ = in_place_form(hardtanh)
leaky_relu_ = in_place_form(leaky_relu)
relu_ = in_place_form(relu)
softmax_ = in_place_form(softmax)
tanh_ = in_place_form(tanh)
thresholded_relu_ = in_place_form(thresholded_relu)
