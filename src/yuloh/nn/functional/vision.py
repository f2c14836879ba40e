"""Sampling images on a grid, and moving values between channels and pixels."""

from __future__ import annotations

from typing import Any

from ...tensor._arguments import is_integer, sizes
from ...tensor._declare import aliases
from ...tensor._ops import C
from ...tensor._tensor import Tensor
from ._arguments import is_channels_last

__all__ = ["affine_grid", "channel_shuffle", "grid_sample", "pixel_shuffle", "pixel_unshuffle"]


def affine_grid(theta: Tensor, out_shape: Any, align_corners: bool = True, name: str | None = None) -> Tensor:
    """Return the grid, for `grid_sample`, that the matrices `theta` map an output of `out_shape` to."""
    return C.affine_grid(theta, sizes(out_shape), align_corners)


@aliases(input="x")
def grid_sample(
    x: Tensor,
    grid: Tensor,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool = True,
    name: str | None = None,
) -> Tensor:
    """Read `x` at the points of `grid`, whose coordinates run from -1 to 1 with the width's first.

    `mode` is bilinear or nearest. Points outside give zeros, the border or a reflection, by `padding_mode`.
    """
    return C.grid_sample(x, grid, mode, padding_mode, align_corners)


def _shuffle(op_name: str, x: Tensor, count: int, data_format: str) -> Tensor:
    if not is_integer(count):
        raise TypeError(f"{op_name}: the factor must be an integer, not {count!r}.")
    is_channels_last(op_name, data_format, 2)
    return getattr(C, op_name)(x, count, data_format)


def pixel_shuffle(
    x: Tensor, upscale_factor: int, data_format: str = "NCHW", name: str | None = None
) -> Tensor:
    """Spread each run of `upscale_factor ** 2` channels over a square of pixels."""
    return _shuffle("pixel_shuffle", x, upscale_factor, data_format)


def pixel_unshuffle(
    x: Tensor, downscale_factor: int, data_format: str = "NCHW", name: str | None = None
) -> Tensor:
    """Gather each square of pixels into channels, undoing `pixel_shuffle`."""
    return _shuffle("pixel_unshuffle", x, downscale_factor, data_format)


def channel_shuffle(x: Tensor, groups: int, data_format: str = "NCHW", name: str | None = None) -> Tensor:
    """Interleave the channels of `groups` equal groups."""
    return _shuffle("channel_shuffle", x, groups, data_format)
