"""Convolutions.

`padding` is 'SAME', 'VALID', one size, a size per spatial axis, a size before and after each spatial axis, or
a pair for every axis of the input.
"""

from __future__ import annotations

import sys
from typing import Any

from ...tensor._declare import aliases
from ...tensor._ops import C
from ...tensor._tensor import Tensor
from ._arguments import (
    LAYOUTS,
    as_numbers,
    is_channels_last,
    per_axis,
    require_rank,
    window_padding,
    with_unit_height,
    without_height,
)

__all__ = ["conv1d", "conv1d_transpose", "conv2d", "conv2d_transpose", "conv3d", "conv3d_transpose"]


def _with_bias(op_name: str, x: Tensor, weight: Tensor, bias: Tensor | None, **options: Any) -> Tensor:
    """Run a convolution op and add a bias to each channel. Every convolution ends here."""
    out = getattr(C, op_name)(x, weight, **options)
    if bias is None:
        return out
    if bias._value.ndim == 1 and options["data_format"][1] == "C":
        bias = C.reshape(bias, [-1] + [1] * (x._value.ndim - 2))
    return C.add(out, bias)


def _convolve(
    rank: int,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Any,
    padding: Any,
    dilation: Any,
    groups: int,
    data_format: str,
    **output: list[int],
) -> Tensor:
    """A transposed convolution is one with `output`: the op's `output_padding` and `output_size`."""
    suffix = "_transpose" if output else ""
    channels_last = is_channels_last(f"conv{rank}d{suffix}", data_format, rank)
    require_rank(f"conv{rank}d{suffix}", x, rank + 2)
    paddings, algorithm = window_padding(padding, rank, channels_last)
    strides, dilations = per_axis(stride, rank, "stride"), per_axis(dilation, rank, "dilation")
    if rank == 1:
        x, weight = with_unit_height(x, channels_last), with_unit_height(weight, False)
        strides, dilations, paddings = [1, *strides], [1, *dilations], [0] * len(paddings) + paddings
        output = {name: sizes and [int(name == "output_size"), *sizes] for name, sizes in output.items()}
        data_format = LAYOUTS[2][channels_last]
    out = _with_bias(
        sys.intern(f"conv{max(rank, 2)}d{suffix}"),  # or Python's cache of attributes keeps each new string
        x,
        weight,
        bias,
        strides=strides,
        paddings=paddings,
        padding_algorithm=algorithm,
        dilations=dilations,
        groups=groups,
        data_format=data_format,
        **output,
    )
    return without_height(out, channels_last) if rank == 1 else out


def _output(rank: int, output_padding: Any, output_size: Any) -> dict[str, list[int]]:
    extra = per_axis(output_padding, rank, "output_padding")
    if output_size is None:
        return {"output_padding": extra if any(extra) else [], "output_size": []}
    if any(extra):
        raise ValueError(f"conv{rank}d_transpose: give output_padding or output_size, but not both.")
    size = as_numbers(output_size)
    size = size[0] if isinstance(output_size, Tensor) and isinstance(size, list) and len(size) == 1 else size
    return {"output_padding": [], "output_size": per_axis(size, rank, "output_size")}


@aliases(input="x")
def conv1d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
    data_format: str = "NCL",
    name: str | None = None,
) -> Tensor:
    """Slide `weight`, of shape [out channels, in channels / groups, length], over `x`."""
    return _convolve(1, x, weight, bias, stride, padding, dilation, groups, data_format)


@aliases(input="x")
def conv2d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Slide `weight`, of shape [out channels, in channels / groups, height, width], over `x`."""
    return _convolve(2, x, weight, bias, stride, padding, dilation, groups, data_format)


@aliases(input="x")
def conv3d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Tensor:
    """Slide `weight`, of shape [out channels, in channels / groups, depth, height, width], over `x`."""
    return _convolve(3, x, weight, bias, stride, padding, dilation, groups, data_format)


def conv1d_transpose(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    output_padding: Any = 0,
    groups: int = 1,
    dilation: Any = 1,
    output_size: Any = None,
    data_format: str = "NCL",
    name: str | None = None,
) -> Tensor:
    """The adjoint of `conv1d`. `weight` starts with the axes [in channels, out channels / groups]."""
    output = _output(1, output_padding, output_size)
    return _convolve(1, x, weight, bias, stride, padding, dilation, groups, data_format, **output)


def conv2d_transpose(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    output_padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
    output_size: Any = None,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """The adjoint of `conv2d`. `weight` starts with the axes [in channels, out channels / groups]."""
    output = _output(2, output_padding, output_size)
    return _convolve(2, x, weight, bias, stride, padding, dilation, groups, data_format, **output)


def conv3d_transpose(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    output_padding: Any = 0,
    groups: int = 1,
    dilation: Any = 1,
    output_size: Any = None,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Tensor:
    """The adjoint of `conv3d`. `weight` starts with the axes [in channels, out channels / groups]."""
    output = _output(3, output_padding, output_size)
    return _convolve(3, x, weight, bias, stride, padding, dilation, groups, data_format, **output)
