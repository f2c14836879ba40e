"""Convolutions of images and volumes of which few pixels are stored.

A weight has the shape `[*kernel_size, in_channels, out_channels]`. A bias is added to stored results alone.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from ....nn.functional._arguments import per_axis
from ....tensor._arguments import shape_of
from ....tensor._ops import C
from ....tensor._sparse import rows_of, summed_into
from ....tensor._tensor import Tensor
from ._windows import find_windows, require_pixels, result_of


def _convolve(
    caller: str,
    rank: int,
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Any,
    padding: Any,
    dilation: Any,
    groups: int,
    data_format: str,
) -> Tensor:
    x = require_pixels(caller, x, rank, data_format)
    shape, is_submanifold = shape_of(weight), "subm" in caller
    if groups != 1:
        raise AssertionError(f"sparse.{caller}: groups must be 1, but is {groups}.")
    if len(shape) != rank + 2 or shape[-2] != x._sizes[-1]:
        raise ValueError(
            f"sparse.{caller}: weight must have {rank} kernel axes, then {x._sizes[-1]} input channels and "
            f"the output channels, but has shape {shape}."
        )
    if is_submanifold and per_axis(stride, rank, "stride") != [1] * rank:
        raise ValueError(
            f"sparse.{caller}: the result keeps the pixels of x, so stride must be 1, not {stride}."
        )
    windows = find_windows(caller, x, shape[:rank], stride, padding, dilation, keeps_pixels=is_submanifold)
    pixels = rows_of(x._entries, np.concatenate(windows.sources))
    parts = C.split(pixels, [*map(len, windows.sources)], 0)
    matrices = C.unbind(C.reshape(weight, [-1, *shape[-2:]]), 0)
    terms = C.concat([C.matmul(part, matrix) for part, matrix in zip(parts, matrices, strict=True)], 0)
    entries = summed_into(windows.coordinates.shape[1], windows.targets, terms)
    return result_of(windows, entries if bias is None else entries + bias, x)


def conv2d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
    data_format: str = "NHWC",
    name: str | None = None,
) -> Tensor:
    """Convolve sparse images. The result stores each window that covers a stored pixel."""
    return _convolve("conv2d", 2, x, weight, bias, stride, padding, dilation, groups, data_format)


def conv3d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
    data_format: str = "NDHWC",
    name: str | None = None,
) -> Tensor:
    """As `conv2d`, for volumes."""
    return _convolve("conv3d", 3, x, weight, bias, stride, padding, dilation, groups, data_format)


def subm_conv2d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
    data_format: str = "NHWC",
    key: str | None = None,
    name: str | None = None,
) -> Tensor:
    """Convolve sparse images, with the kernel centred on each stored pixel. The result stores just those.

    That fixes the padding, whatever `padding` says. `key` names a cache in Paddle, and changes no result.
    """
    return _convolve("subm_conv2d", 2, x, weight, bias, stride, padding, dilation, groups, data_format)


def subm_conv3d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
    data_format: str = "NDHWC",
    key: str | None = None,
    name: str | None = None,
) -> Tensor:
    """As `subm_conv2d`, for volumes."""
    return _convolve("subm_conv3d", 3, x, weight, bias, stride, padding, dilation, groups, data_format)


# In Paddle these choose another GPU kernel.
subm_conv2d_igemm, subm_conv3d_igemm = subm_conv2d, subm_conv3d
