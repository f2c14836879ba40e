"""Pooling.

`stride` defaults to `kernel_size`, and `padding` takes the forms that a convolution's does. `ceil_mode` keeps
a last window that overhangs. `return_mask` also returns each maximum's place in its flattened channel.
"""

from __future__ import annotations

import math
from typing import Any

from ..._engine.ir.sizes import known, same_shape, smaller
from ...tensor._arguments import integers, shape_of
from ...tensor._declare import aliases
from ...tensor._ops import C
from ...tensor._tensor import Tensor
from ._arguments import (
    LAYOUTS,
    is_channels_last,
    per_axis,
    pooled_size,
    require_rank,
    window_padding,
    with_unit_height,
    without_height,
)
from ._fractional_pooling import fractional_max_pool2d, fractional_max_pool3d

__all__ = [
    "adaptive_avg_pool1d",
    "adaptive_avg_pool2d",
    "adaptive_avg_pool3d",
    "adaptive_max_pool1d",
    "adaptive_max_pool2d",
    "adaptive_max_pool3d",
    "avg_pool1d",
    "avg_pool2d",
    "avg_pool3d",
    "fractional_max_pool2d",
    "fractional_max_pool3d",
    "lp_pool1d",
    "lp_pool2d",
    "max_pool1d",
    "max_pool2d",
    "max_pool3d",
    "max_unpool1d",
    "max_unpool2d",
    "max_unpool3d",
]


def _run(
    kind: str, rank: int, x: Tensor, size: list[int], return_mask: bool, channels_last: bool, **options: Any
) -> Any:
    """Call the op for a `kind` of pooling. The lists in `options` have an entry, or two, for each axis."""
    if rank == 1:
        for key, unit in (("strides", 1), ("paddings", 0)):
            if key in options:
                options[key] = [unit] * len(options[key]) + options[key]
        out = _run(
            kind, 2, with_unit_height(x, channels_last), [1, *size], return_mask, channels_last, **options
        )
        if return_mask:
            return tuple(without_height(part, channels_last) for part in out)
        return without_height(out, channels_last)
    if return_mask:
        return getattr(C, f"max_pool{rank}d_with_index")(x, size, **options)
    op = C.lp_pool2d if kind == "lp" else getattr(C, f"pool{rank}d")
    return op(x, size, data_format=LAYOUTS[rank][channels_last], pooling_type=kind, **options)


def _window(rank: int, kernel_size: Any, stride: Any) -> tuple[list[int], list[int]]:
    size = per_axis(kernel_size, rank, "kernel_size")
    return size, size if stride is None else per_axis(stride, rank, "stride")


def _pool(
    kind: str,
    rank: int,
    x: Tensor,
    window: tuple[Any, Any, Any],
    ceil_mode: bool,
    data_format: str,
    return_mask: bool = False,
    **options: Any,
) -> Any:
    function, (kernel_size, stride, padding) = f"{kind}_pool{rank}d", window
    require_rank(function, x, rank + 2)
    channels_last = is_channels_last(function, data_format, rank)
    size, strides = _window(rank, kernel_size, stride)
    paddings, algorithm = window_padding(padding, rank, channels_last)
    is_whole = not known(*size) and same_shape(size, shape_of(x)[2 - channels_last :][:rank])
    if is_whole and kind != "lp" and algorithm != "SAME" and not any(paddings):
        return _adaptive(kind, rank, x, 1, return_mask, data_format)
    if algorithm == "VALID" and ceil_mode:
        raise ValueError(f"{function}: ceil_mode pads the input, so padding cannot be 'VALID'.")
    if not return_mask:
        options["padding_algorithm"] = algorithm
    elif channels_last or algorithm == "SAME" or len(paddings) != rank:
        raise ValueError(
            f"{function}: return_mask needs channels first and equal padding on both sides, but "
            f"data_format is {data_format} and padding is {padding!r}."
        )
    return _run(
        kind,
        rank,
        x,
        size,
        return_mask,
        channels_last,
        strides=strides,
        paddings=paddings,
        ceil_mode=ceil_mode,
        **options,
    )


def _average(
    rank: int,
    x: Tensor,
    window: tuple[Any, Any, Any],
    ceil_mode: bool,
    exclusive: bool,
    divisor: float | None,
    data_format: str,
) -> Tensor:
    out = _pool("avg", rank, x, window, ceil_mode, data_format, exclusive=exclusive)
    if divisor is None:
        return out
    if divisor <= 0:
        raise AssertionError(f"avg_pool{rank}d: divisor_override is {divisor}, but must be positive.")
    # Paddle rescales the mean, so a window that overlaps the padding counts as if it were full.
    return C.scale(out, math.prod(per_axis(window[0], rank, "kernel_size")) / divisor)


def _power(
    rank: int, x: Tensor, norm_type: float, window: tuple[Any, Any, Any], ceil_mode: bool, data_format: str
) -> Tensor:
    if isinstance(window[2], bool):  # PyTorch has ceil_mode in padding's place, and Paddle accepts that order
        ceil_mode = window[2]
        window = window[0], window[1], 0
    return _pool("lp", rank, x, window, ceil_mode, data_format, norm_type=float(norm_type))


def _adaptive(kind: str, rank: int, x: Tensor, output_size: Any, return_mask: bool, data_format: str) -> Any:
    function = f"adaptive_{kind}_pool{rank}d"
    require_rank(function, x, rank + 2)
    channels_last = is_channels_last(function, data_format, rank)
    size = pooled_size(output_size, shape_of(x)[2 - channels_last :][:rank])
    return _run(kind, rank, x, size, return_mask, channels_last, adaptive=True)


def _unpool(
    rank: int, x: Tensor, indices: Tensor, window: tuple[Any, Any, Any], data_format: str, output_size: Any
) -> Tensor:
    function = f"max_unpool{rank}d"
    require_rank(function, x, rank + 2)
    if is_channels_last(function, data_format, rank):
        raise ValueError(f"{function}: data_format is {data_format}, but the channels must come first.")
    size, strides = _window(rank, *window[:2])
    paddings = per_axis(window[2], rank, "padding")
    out = [0] * rank if output_size is None else integers(output_size)
    out = per_axis(out[2:] if len(out) == rank + 2 else out, rank, "output_size")
    if rank > 1:
        return (C.unpool if rank == 2 else C.unpool3d)(x, indices, size, strides, paddings, out)
    rows = with_unit_height(x, False), with_unit_height(indices, False)
    return without_height(
        C.unpool(*rows, [1, *size], [1, *strides], [0, *paddings], [smaller(out[0], 1), *out]), False
    )


def max_pool1d(
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    return_mask: bool = False,
    ceil_mode: bool = False,
    name: str | None = None,
) -> Any:
    """Return the maximum of each window of sequences."""
    return _pool("max", 1, x, (kernel_size, stride, padding), ceil_mode, "NCL", return_mask)


def max_pool2d(
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    return_mask: bool = False,
    ceil_mode: bool = False,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Any:
    """Return the maximum of each window of images."""
    return _pool("max", 2, x, (kernel_size, stride, padding), ceil_mode, data_format, return_mask)


def max_pool3d(
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    return_mask: bool = False,
    ceil_mode: bool = False,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Any:
    """Return the maximum of each window of volumes."""
    return _pool("max", 3, x, (kernel_size, stride, padding), ceil_mode, data_format, return_mask)


def avg_pool1d(
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    exclusive: bool = True,
    ceil_mode: bool = False,
    name: str | None = None,
) -> Tensor:
    """Return the mean of each window of sequences. With `exclusive`, padding is not counted."""
    return _average(1, x, (kernel_size, stride, padding), ceil_mode, exclusive, None, "NCL")


def avg_pool2d(
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    exclusive: bool = True,
    divisor_override: float | None = None,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Return the mean of each window of images. With `exclusive`, padding is not counted."""
    return _average(2, x, (kernel_size, stride, padding), ceil_mode, exclusive, divisor_override, data_format)


def avg_pool3d(
    x: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    exclusive: bool = True,
    divisor_override: float | None = None,
    data_format: str = "NCDHW",
    name: str | None = None,
) -> Tensor:
    """Return the mean of each window of volumes. With `exclusive`, padding is not counted."""
    return _average(3, x, (kernel_size, stride, padding), ceil_mode, exclusive, divisor_override, data_format)


@aliases(input="x")
def lp_pool1d(
    x: Tensor,
    norm_type: float,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    data_format: str = "NCL",
    name: str | None = None,
) -> Tensor:
    """Return `sum(window ** norm_type) ** (1 / norm_type)` for each window of sequences."""
    return _power(1, x, norm_type, (kernel_size, stride, padding), ceil_mode, data_format)


@aliases(input="x")
def lp_pool2d(
    x: Tensor,
    norm_type: float,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    data_format: str = "NCHW",
    name: str | None = None,
) -> Tensor:
    """Return `sum(window ** norm_type) ** (1 / norm_type)` for each window of images."""
    return _power(2, x, norm_type, (kernel_size, stride, padding), ceil_mode, data_format)


@aliases(input="x")
def adaptive_avg_pool1d(x: Tensor, output_size: Any, name: str | None = None) -> Tensor:
    """Average sequences down to `output_size`, in which None keeps an axis as it is."""
    return _adaptive("avg", 1, x, output_size, False, "NCL")


@aliases(input="x")
def adaptive_avg_pool2d(
    x: Tensor, output_size: Any, data_format: str = "NCHW", name: str | None = None
) -> Tensor:
    """Average images down to `output_size`, in which None keeps an axis as it is."""
    return _adaptive("avg", 2, x, output_size, False, data_format)


@aliases(input="x")
def adaptive_avg_pool3d(
    x: Tensor, output_size: Any, data_format: str = "NCDHW", name: str | None = None
) -> Tensor:
    """Average volumes down to `output_size`, in which None keeps an axis as it is."""
    return _adaptive("avg", 3, x, output_size, False, data_format)


@aliases(input="x", return_indices="return_mask")
def adaptive_max_pool1d(
    x: Tensor, output_size: Any, return_mask: bool = False, name: str | None = None
) -> Any:
    """Reduce sequences to `output_size` by maxima. None keeps an axis as it is."""
    return _adaptive("max", 1, x, output_size, return_mask, "NCL")


@aliases(input="x", return_indices="return_mask")
def adaptive_max_pool2d(
    x: Tensor, output_size: Any, return_mask: bool = False, name: str | None = None
) -> Any:
    """Reduce images to `output_size` by maxima. None keeps an axis as it is."""
    return _adaptive("max", 2, x, output_size, return_mask, "NCHW")


@aliases(input="x", return_indices="return_mask")
def adaptive_max_pool3d(
    x: Tensor, output_size: Any, return_mask: bool = False, name: str | None = None
) -> Any:
    """Reduce volumes to `output_size` by maxima. None keeps an axis as it is."""
    return _adaptive("max", 3, x, output_size, return_mask, "NCDHW")


def max_unpool1d(
    x: Tensor,
    indices: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    data_format: str = "NCL",
    output_size: Any = None,
    name: str | None = None,
) -> Tensor:
    """Put the maxima from `max_pool1d` back at their `indices`, among zeros."""
    return _unpool(1, x, indices, (kernel_size, stride, padding), data_format, output_size)


def max_unpool2d(
    x: Tensor,
    indices: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    data_format: str = "NCHW",
    output_size: Any = None,
    name: str | None = None,
) -> Tensor:
    """Put the maxima from `max_pool2d` back at their `indices`, among zeros."""
    return _unpool(2, x, indices, (kernel_size, stride, padding), data_format, output_size)


def max_unpool3d(
    x: Tensor,
    indices: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    data_format: str = "NCDHW",
    output_size: Any = None,
    name: str | None = None,
) -> Tensor:
    """Put the maxima from `max_pool3d` back at their `indices`, among zeros."""
    return _unpool(3, x, indices, (kernel_size, stride, padding), data_format, output_size)
