"""Resizing sequences, images and volumes."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..._engine.base.dtypes import Array
from ..._engine.ir.sizes import Symbol, known
from ...tensor._arguments import dtype_of, ndim_of, plain, shape_of
from ...tensor._declare import aliases, other_form
from ...tensor._ops import C, from_numpy
from ...tensor._tensor import Tensor
from ._arguments import LAYOUTS, as_numbers, is_channels_last, per_axis, require_rank
from .pooling import _adaptive

_MODES = ("nearest", "linear", "bilinear", "bicubic", "trilinear", "area")


def _interpolate_without_align_mode(
    x: Tensor,
    size: Any,
    scale_factor: Any,
    mode: str,
    align_corners: bool,
    recompute_scale_factor: bool | None,
    antialias: bool = False,
) -> Tensor:
    return interpolate(x, size, scale_factor, mode, align_corners, 0, None, recompute_scale_factor, antialias)


def _lacks_align_mode(args: tuple[Any, ...], named: dict[str, Any]) -> bool:
    """A flag in the place of `align_mode` is PyTorch's order, unless a layout follows."""
    rest = args[5:]
    return (
        bool(rest)
        and named.keys() <= {"antialias"}
        and len(rest) < 3
        and all(isinstance(arg, bool | None) for arg in rest)
    )


@other_form(_interpolate_without_align_mode, _lacks_align_mode)
@aliases(input="x")
def interpolate(
    x: Tensor,
    size: Any = None,
    scale_factor: Any = None,
    mode: str = "nearest",
    align_corners: bool = False,
    align_mode: int = 0,
    data_format: str | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
    name: str | None = None,
) -> Tensor:
    """Resize the spatial axes to `size`, or by `scale_factor`.

    `mode` is nearest, linear, bilinear, bicubic, trilinear or area. `align_corners` puts the centres of the
    corner cells in the same places. Otherwise `align_mode` 0 lines up the outer edges, and 1 the first
    centres. `recompute_scale_factor` spaces the cells by the rounded size, not by the factor.
    """
    mode, rank = mode.lower(), ndim_of(x) - 2
    require_rank("interpolate", x, 3, 4, 5)
    _check(mode, size, scale_factor, align_corners, recompute_scale_factor, antialias)
    data_format = (data_format or LAYOUTS[rank][0]).upper()
    data_format = {"NCW": "NCL", "NWC": "NLC"}.get(data_format, data_format)
    first = 1 if is_channels_last("interpolate", data_format, rank) else 2
    spatial, factors = shape_of(x)[first : first + rank], []
    if size is None:
        given = _for_each_axis("scale_factor", as_numbers(scale_factor), rank)
        factors = [float(factor) if known(factor) else factor * 1.0 for factor in given]
        if min(filter(known, factors), default=1) <= 0:
            raise ValueError(f"interpolate: scale_factor is {factors}, but must be positive.")
        if recompute_scale_factor or antialias or mode == "area":
            size = [math.trunc(length * factor) for length, factor in zip(spatial, factors, strict=True)]
            factors = [] if recompute_scale_factor else factors
    if size is not None:
        size = [
            math.trunc(length) if isinstance(length, float | Symbol) else length
            for length in _for_each_axis("size", as_numbers(size), rank)
        ]
    if mode == "area":
        return _adaptive("avg", rank, x, size, False, data_format)
    if antialias:
        require_rank("interpolate with antialias", x, 4)
        for index, count in enumerate(per_axis(size, rank, "size")):
            step = _step(spatial[index], count, align_corners, factors[index] if factors else None)
            x = _mix(x, first + index, _smoothing_weights(spatial[index], count, step, mode))
        return x
    resize = getattr(C, f"{mode}_interp")
    return resize(
        x,
        size,
        data_format=data_format,
        scale=factors,
        interp_method=mode,
        align_corners=align_corners,
        align_mode=align_mode,
    )


def _check(
    mode: str, size: Any, scale_factor: Any, align_corners: bool, recompute: bool | None, antialias: bool
) -> None:
    if mode not in _MODES:
        raise ValueError(f"interpolate: mode is {mode!r}, but must be one of {', '.join(_MODES)}.")
    if (size is None) == (scale_factor is None):
        raise ValueError("interpolate: give either size or scale_factor.")
    if not isinstance(align_corners, bool):
        raise TypeError(f"interpolate: align_corners must be True or False, not {align_corners!r}.")
    if align_corners and mode in ("nearest", "area"):
        raise ValueError(f"interpolate: align_corners has no meaning in the mode {mode}.")
    if recompute and size is not None:
        raise ValueError("interpolate: recompute_scale_factor needs scale_factor, not size.")
    if antialias and mode not in ("bilinear", "bicubic"):
        raise ValueError(f"interpolate: antialias needs the mode bilinear or bicubic, not {mode}.")


def _for_each_axis(label: str, given: Any, rank: int) -> list[Any]:
    values = [*map(plain, given)] if isinstance(given, list | tuple) else [given]
    if len(values) != rank and (len(values) != 1 or (label == "size" and isinstance(given, list | tuple))):
        raise ValueError(f"interpolate: {label} is {given}, but the input has {rank} spatial axes.")
    return values * (rank // len(values))


def _step(length: int, count: int, align_corners: bool, factor: float | None) -> float:
    if align_corners:
        return (length - 1) / (count - 1) if count > 1 else 0.0
    return 1 / factor if factor else length / count


def _smoothing_weights(length: int, count: int, step: float, mode: str) -> Array:
    """Return the [length, count] matrix of a filter that widens with the step, so that no cell is skipped."""
    centers = (np.arange(count) + 0.5) * step
    distance = np.abs(np.arange(length)[:, None] + 0.5 - centers) / max(step, 1)
    if mode == "bilinear":
        weights = np.maximum(1 - distance, 0)
    else:  # Keys' cubic, with a = -0.5
        far = -0.5 * (distance - 1) * np.minimum(distance - 2, 0) ** 2
        weights = np.where(distance < 1, (1.5 * distance - 2.5) * distance**2 + 1, far)
    return weights / weights.sum(0)


def _mix(x: Tensor, axis: int, weights: Array) -> Tensor:
    order = list(range(ndim_of(x)))
    order[axis], order[-1] = order[-1], order[axis]
    return C.transpose(C.matmul(C.transpose(x, order), from_numpy(weights.astype(dtype_of(x)))), order)


def upsample(
    x: Tensor,
    size: Any = None,
    scale_factor: Any = None,
    mode: str = "nearest",
    align_corners: bool = False,
    align_mode: int = 0,
    data_format: str | None = None,
    name: str | None = None,
) -> Tensor:
    """The same as `interpolate`."""
    return interpolate(x, size, scale_factor, mode, align_corners, align_mode, data_format)
