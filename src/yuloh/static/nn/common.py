"""Functions that make a layer's parameters and apply it. `act` names an activation of `nn.functional`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from ..._engine.ir import known
from ...nn import functional as F
from ...nn._parameters import ParamAttr, make_parameter
from ...nn.initializer import Constant, Normal
from ...tensor._arguments import shape_of
from ...tensor._ops import C
from ...tensor._tensor import Tensor
from ...tensor._writing import assign
from ...utils import unique_name


class _Layer:
    """Names one call's parameters, which have the dtype of its input."""

    def __init__(self, kind: str, name: str | None, dtype: Any) -> None:
        self._kind, self._owner, self._dtype = kind, name or unique_name.generate(kind), dtype

    def weight(
        self, shape: Sequence[int], attr: Any, initializer: Any = None, *, is_bias: bool = False
    ) -> Any:
        if not known(*shape):
            raise ValueError(f"{self._kind}: a parameter's shape, {list(shape)}, depends on an open size.")
        return make_parameter(self._owner, shape, attr, self._dtype, is_bias, initializer)

    def bias(self, shape: Sequence[int], attr: Any) -> Any:
        return self.weight(shape, attr, is_bias=True)

    def fixed(self, size: int, initializer: Any, name: str | None = None, is_averaged: bool = True) -> Any:
        attr = ParamAttr(name, initializer, trainable=False, do_model_average=is_averaged)
        return self.weight([size], attr)


def _activated(x: Tensor, act: str | None) -> Tensor:
    if act is None:
        return x
    name = {"hard_swish": "hardswish", "hard_sigmoid": "hardsigmoid", "logsigmoid": "log_sigmoid"}.get(
        act, act
    )
    if name == "leaky_relu":  # the op's own defaults apply, not the function's
        return F.leaky_relu(x, 0.02)
    if name == "hardsigmoid":
        return F.hardsigmoid(x, 0.2)
    if (function := getattr(F, name, None) or getattr(C, name, None)) is None:
        raise ValueError(f"There is no activation named {act!r}.")
    return function(x)


def _channels(caller: str, x: Tensor, layout: str) -> int:
    if not layout.startswith("NC") and not layout.endswith("C"):
        raise ValueError(f"{caller}: the layout {layout!r} has its channels neither first nor last.")
    return shape_of(x)[1 if layout.startswith("NC") else -1]


def _each(value: Any, rank: int) -> list[int]:
    return [*value] if isinstance(value, list | tuple) else [value] * rank


def fc(
    x: Any,
    size: int,
    num_flatten_dims: int = 1,
    weight_attr: Any = None,
    bias_attr: Any = None,
    activation: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Flatten the axes from `num_flatten_dims` on, and map them to `size` features. A list's are added."""
    inputs = [*x] if isinstance(x, list | tuple) else [x]
    if not inputs or not all(isinstance(item, Tensor) for item in inputs):
        raise TypeError("fc: x must be a tensor or a list of tensors.")
    attrs = _each(weight_attr, len(inputs))
    if len(attrs := attrs * len(inputs) if len(attrs) == 1 else attrs) != len(inputs):
        raise ValueError(f"fc: there are {len(attrs)} weight_attr for {len(inputs)} inputs.")
    layer, terms = _Layer("fc", name, inputs[0].dtype), []
    for item, attr in zip(inputs, attrs, strict=True):
        start = num_flatten_dims % item.ndim
        flat = item if start == item.ndim - 1 else C.flatten(item, start, -1)
        terms.append(C.matmul(flat, layer.weight([math.prod(shape_of(item)[start:]), size], attr)))
    total = terms[0] if len(terms) == 1 else C.add_n(terms)
    bias = layer.bias([size], bias_attr)
    return _activated(total if bias is None else C.add(total, bias), activation)


def embedding(
    input: Tensor,
    size: Sequence[int],
    is_sparse: bool = False,
    is_distributed: bool = False,
    padding_idx: int | None = None,
    param_attr: Any = None,
    dtype: Any = "float32",
) -> Tensor:
    """Look ids up in a new table of shape `size`. The id `padding_idx` gives zeros."""
    table = _Layer("embedding", None, dtype).weight(size, param_attr)
    return F.embedding(input, table, padding_idx, sparse=is_sparse)


def _filter(layer: _Layer, count: int, channels: int, groups: int, window: list[int], attr: Any) -> Tensor:
    if attr is False:
        raise AssertionError("A convolution's param_attr must not be False.")
    if groups <= 0 or (known(channels) and channels % groups):
        raise ValueError(f"The input's {channels} channels cannot be split into {groups} groups.")
    deviation = (2 / (channels * math.prod(window))) ** 0.5 if known(channels) else 1.0
    return layer.weight([count, channels // groups, *window], attr, Normal(0.0, deviation))


def _convolution(rank: int) -> Any:
    kind = f"conv{rank}d"

    def convolve(
        input: Tensor,
        num_filters: int,
        filter_size: Any,
        stride: Any = 1,
        padding: Any = 0,
        dilation: Any = 1,
        groups: int | None = None,
        param_attr: Any = None,
        bias_attr: Any = None,
        use_cudnn: bool = True,
        act: str | None = None,
        name: str | None = None,
        data_format: str = "NCHW" if rank == 2 else "NCDHW",
    ) -> Tensor:
        """Convolve with `num_filters` new filters, and add a bias."""
        layer, groups = _Layer(kind, name, input.dtype), 1 if groups is None else groups
        channels = _channels(kind, input, data_format)
        weight = _filter(layer, num_filters, channels, groups, _each(filter_size, rank), param_attr)
        bias = layer.bias([num_filters], bias_attr)
        return _activated(
            getattr(F, kind)(input, weight, bias, stride, padding, dilation, groups, data_format), act
        )

    convolve.__name__ = convolve.__qualname__ = kind
    return convolve


def _transposed_convolution(rank: int) -> Any:
    kind = f"conv{rank}d_transpose"

    def convolve(
        input: Tensor,
        num_filters: int,
        output_size: Any = None,
        filter_size: Any = None,
        padding: Any = 0,
        stride: Any = 1,
        dilation: Any = 1,
        groups: int | None = None,
        param_attr: Any = None,
        bias_attr: Any = None,
        use_cudnn: bool = True,
        act: str | None = None,
        name: str | None = None,
        data_format: str = "NCHW" if rank == 2 else "NCDHW",
    ) -> Tensor:
        """Apply a new transposed convolution. Without `filter_size`, it is sized for `output_size`."""
        layer, groups = _Layer(kind, name, input.dtype), 1 if groups is None else groups
        if filter_size is None:
            if output_size is None or isinstance(padding, str) or len(_each(padding, rank)) != rank:
                raise ValueError(f"{kind} needs filter_size, or output_size and one padding for each axis.")
            sizes = shape_of(input)[2:] if data_format.startswith("NC") else shape_of(input)[1:-1]
            axes = zip(
                sizes, *(_each(item, rank) for item in (output_size, stride, padding, dilation)), strict=True
            )
            filter_size = [
                (out - (size - 1) * step + 2 * pad - 1) // gap + 1 for size, out, step, pad, gap in axes
            ]
        shape = [_channels(kind, input, data_format), num_filters // groups, *_each(filter_size, rank)]
        weight, bias = layer.weight(shape, param_attr), layer.bias([num_filters], bias_attr)
        options = {
            "dilation": dilation,
            "groups": groups,
            "output_size": output_size,
            "data_format": data_format,
        }
        return _activated(getattr(F, kind)(input, weight, bias, stride, padding, **options), act)

    convolve.__name__ = convolve.__qualname__ = kind
    return convolve


conv2d, conv3d = _convolution(2), _convolution(3)
conv2d_transpose, conv3d_transpose = _transposed_convolution(2), _transposed_convolution(3)


def deform_conv2d(
    x: Tensor,
    offset: Tensor,
    mask: Tensor | None,
    num_filters: int,
    filter_size: Any,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
    deformable_groups: int = 1,
    im2col_step: int = 1,
    weight_attr: Any = None,
    bias_attr: Any = None,
    name: str | None = None,
) -> Tensor:
    """Convolve with taps that `offset` moves and `mask`, unless None, weighs."""
    layer = _Layer("deformable_conv", name, x.dtype)
    weight = _filter(layer, num_filters, shape_of(x)[1], groups, _each(filter_size, 2), weight_attr)
    window = [_each(item, 2) for item in (stride, padding, dilation)]
    out = C.deformable_conv(x, offset, weight, mask, *window, deformable_groups, groups, im2col_step)
    bias = layer.bias([num_filters], bias_attr)
    return out if bias is None else C.add(out, C.reshape(bias, [-1, 1, 1]))


def batch_norm(
    input: Tensor,
    act: str | None = None,
    is_test: bool = False,
    momentum: float = 0.9,
    epsilon: float = 1e-5,
    param_attr: Any = None,
    bias_attr: Any = None,
    data_layout: str = "NCHW",
    in_place: bool = False,
    name: str | None = None,
    moving_mean_name: str | None = None,
    moving_variance_name: str | None = None,
    do_model_average_for_mean_and_var: bool = True,
    use_global_stats: bool = False,
) -> Tensor:
    """Normalise each channel by the batch's statistics or, with `is_test`, by the running ones.

    With `in_place`, later ops that read `input` get the normalised values.
    """
    layer, size = _Layer("batch_norm", name, input.dtype), _channels("batch_norm", input, data_layout)
    scale, shift = layer.weight([size], param_attr, Constant(1.0)), layer.bias([size], bias_attr)
    mean = layer.fixed(size, Constant(0.0), moving_mean_name, do_model_average_for_mean_and_var)
    variance = layer.fixed(size, Constant(1.0), moving_variance_name, do_model_average_for_mean_and_var)
    is_training = not (is_test or use_global_stats)
    out = F.batch_norm(input, mean, variance, scale, shift, is_training, momentum, epsilon, data_layout)
    if in_place:
        assign(out, input)
    return _activated(out, act)


def layer_norm(
    input: Tensor,
    scale: bool = True,
    shift: bool = True,
    begin_norm_axis: int = 1,
    epsilon: float = 1e-5,
    param_attr: Any = None,
    bias_attr: Any = None,
    act: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Normalise over the axes from `begin_norm_axis` on."""
    layer, shape = _Layer("layer_norm", name, input.dtype), [math.prod(shape_of(input)[begin_norm_axis:])]
    weight = layer.weight(shape, param_attr, Constant(1.0)) if scale else None
    bias = layer.bias(shape, bias_attr) if shift else None
    return _activated(C.layer_norm(input, weight, bias, epsilon, begin_norm_axis % input.ndim)[0], act)


def group_norm(
    input: Tensor,
    groups: int,
    epsilon: float = 1e-5,
    param_attr: Any = None,
    bias_attr: Any = None,
    act: str | None = None,
    data_layout: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Normalise each sample's `groups` groups of channels. A scale or shift needs its attr."""
    layer, shape = _Layer("group_norm", name, input.dtype), [_channels("group_norm", input, data_layout)]
    weight, bias = (
        layer.weight(shape, param_attr or False, Constant(1.0)),
        layer.bias(shape, bias_attr or False),
    )
    return _activated(F.group_norm(input, groups, epsilon, weight, bias, data_layout), act)


def instance_norm(
    input: Tensor,
    epsilon: float = 1e-5,
    param_attr: Any = None,
    bias_attr: Any = None,
    name: str | None = None,
) -> Tensor:
    """Normalise each channel of each sample. A scale or shift needs its attr."""
    layer, shape = _Layer("instance_norm", name, input.dtype), [shape_of(input)[1]]
    weight, bias = (
        layer.weight(shape, param_attr or False, Constant(1.0)),
        layer.bias(shape, bias_attr or False),
    )
    return F.instance_norm(input, weight=weight, bias=bias, eps=epsilon)


def spectral_norm(
    weight: Tensor, dim: int = 0, power_iters: int = 1, eps: float = 1e-12, name: str | None = None
) -> Tensor:
    """Divide by an estimate of the largest singular value. Axis `dim` gives the matrix's rows."""
    layer, shape = _Layer("spectral_norm", name, weight.dtype), shape_of(weight)
    left, right = layer.fixed(shape[dim], Normal()), layer.fixed(math.prod(shape) // shape[dim], Normal())
    return C.spectral_norm(weight, left, right, dim, power_iters, eps)


def prelu(
    x: Tensor, mode: str, param_attr: Any = None, data_format: str = "NCHW", name: str | None = None
) -> Tensor:
    """A leaky ReLU with a trained slope: one for "all", or one for each "channel" or "element"."""
    if mode not in ("all", "channel", "element"):
        raise ValueError(f"prelu: mode is {mode!r}, but must be all, channel or element.")
    is_first, shape = data_format.startswith("NC"), [1] if mode == "all" else [1, *shape_of(x)[1:]]
    if mode == "channel":
        size = _channels("prelu", x, data_format)
        shape = [1, size, 1, 1] if is_first else [1, 1, 1, size]
    slope = _Layer("prelu", name, x.dtype).weight(shape, param_attr, Constant(0.25))
    slope = slope if mode == "element" else C.reshape(slope, [-1])
    return C.prelu(x, slope, "NCHW" if is_first else "NHWC", mode)


def bilinear_tensor_product(
    x: Tensor,
    y: Tensor,
    size: int,
    act: str | None = None,
    name: str | None = None,
    param_attr: Any = None,
    bias_attr: Any = None,
) -> Tensor:
    """Return `x[n] @ weight[k] @ y[n] + bias[k]` for each of `size` new matrices."""
    layer = _Layer("bilinear_tensor_product", name, x.dtype)
    weight = layer.weight([size, shape_of(x)[1], shape_of(y)[1]], param_attr)
    return _activated(F.bilinear(x, y, weight, layer.bias([1, size], bias_attr)), act)


def row_conv(
    input: Tensor, future_context_size: int, param_attr: Any = None, act: str | None = None
) -> Tensor:
    """Mix each step of [batch, steps, width] with the next `future_context_size`, a channel at a time."""
    weight = _Layer("row_conv", None, input.dtype).weight(
        [future_context_size + 1, shape_of(input)[-1]], param_attr
    )
    return _activated(C.row_conv(input, weight), act)
