"""Dropout: zeroing random elements, or whole channels, in training."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..._engine.base import dtypes
from ..._engine.ir.sizes import Symbol
from ...tensor._arguments import dtype_of, integers, ndim_of, plain, shape_of
from ...tensor._declare import aliases
from ...tensor._ops import C, in_place
from ...tensor._tensor import Tensor
from ._arguments import is_channels_last, require_rank


def _check_chance(function: str, p: Any) -> None:
    if not isinstance(p, int | float | np.number | Symbol):
        raise TypeError(f"{function}: p must be a number, not {p!r}.")
    if not 0 <= p <= 1:
        raise ValueError(f"{function}: p is {p}, but must be between 0 and 1.")


def _mask(x: Tensor, p: float, axes: Any, mode: str) -> Tensor:
    """Return the factors that dropout would give `x`, with one draw for each position along `axes`."""
    shape = [size if axis in axes else 1 for axis, size in enumerate(shape_of(x))]
    return C.dropout(C.full(shape, 1, dtype_of(x)), None, p, False, mode)[0]


@aliases(input="x")
def dropout(
    x: Tensor,
    p: Any = 0.5,
    axis: Any = None,
    training: bool = True,
    inplace: bool = False,
    mode: str = "upscale_in_train",
    name: str | None = None,
) -> Tensor:
    """In training, zero each element with chance `p`. With `axis`, draws differ only along those axes.

    To keep the mean, 'upscale_in_train' divides by `1 - p` in training, and 'downscale_in_infer' multiplies
    by it otherwise.
    """
    p = plain(p)
    _check_chance("dropout", p)
    if p == 0:
        return x
    if mode not in ("upscale_in_train", "downscale_in_infer"):
        raise ValueError(f"dropout: mode is {mode!r}, but must be upscale_in_train or downscale_in_infer.")
    if inplace:
        return in_place("dropout", dropout, x, p, axis, training, False, mode)
    mode = mode.replace("downscale", "downgrade")
    if axis is None or not training:
        return C.dropout(x, None, p, not training, mode)[0]
    axes = integers(axis)
    if not all(0 <= one < ndim_of(x) for one in axes):
        raise ValueError(f"dropout: axis is {axis}, but x has the axes 0 to {ndim_of(x) - 1}.")
    return C.multiply(x, _mask(x, p, axes, mode))


def dropout1d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Drop whole channels of a sequence, or of a batch of sequences."""
    if ndim_of(input) not in (2, 3):
        raise RuntimeError(f"dropout1d: the input has shape {shape_of(input)}, but must have 2 or 3 axes.")
    return dropout(input, p, range(ndim_of(input) - 1), training, inplace)


def _drop_channels(rank: int, x: Tensor, p: float, training: bool, data_format: str) -> Tensor:
    require_rank(f"dropout{rank}d", x, rank + 2)
    channel_axis = rank + 1 if is_channels_last(f"dropout{rank}d", data_format, rank) else 1
    return dropout(x, p, [0, channel_axis], training)


def dropout2d(
    x: Tensor, p: float = 0.5, training: bool = True, data_format: str = "NCHW", name: str | None = None
) -> Tensor:
    """Drop whole channels of images."""
    return _drop_channels(2, x, p, training, data_format)


def dropout3d(
    x: Tensor, p: float = 0.5, training: bool = True, data_format: str = "NCDHW", name: str | None = None
) -> Tensor:
    """Drop whole channels of volumes."""
    return _drop_channels(3, x, p, training, data_format)


_SELU_FLOOR = -1.0507009873554805 * 1.6732632423543772


def _saturate(function: str, x: Tensor, p: float, training: bool, axes: range) -> Tensor:
    _check_chance(function, p)
    if not training:
        return x
    if p == 1:
        return C.scale(x, 0.0)
    kept = C.cast(_mask(x, p, axes, "downgrade_in_infer"), dtypes.BOOL)
    factor = 1 / math.sqrt((1 - p) * (1 + p * _SELU_FLOOR**2))
    return C.scale(C.where(kept, x, _SELU_FLOOR), factor, -factor * p * _SELU_FLOOR)


def alpha_dropout(x: Tensor, p: float = 0.5, training: bool = True, name: str | None = None) -> Tensor:
    """Dropout for SELU networks: set elements to SELU's lower limit, then restore mean 0 and variance 1."""
    return _saturate("alpha_dropout", x, p, training, range(ndim_of(x)))


def feature_alpha_dropout(
    x: Tensor, p: float = 0.5, training: bool = True, name: str | None = None
) -> Tensor:
    """As `alpha_dropout`, for whole channels."""
    if training and ndim_of(x) < 2:
        raise ValueError(f"feature_alpha_dropout: x has shape {shape_of(x)}, and so has no channels.")
    return _saturate("feature_alpha_dropout", x, p, training, range(2))
