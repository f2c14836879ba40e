"""Adding a border to a tensor."""

from __future__ import annotations

from typing import Any

from ..._engine.ir.sizes import known
from ..._engine.ops.padding import padded
from ...tensor._arguments import integers, ndim_of, plain, shape_of
from ...tensor._declare import aliases
from ...tensor._ops import C
from ...tensor._tensor import Tensor, wrap
from ._arguments import LAYOUTS


@aliases(input="x")
def pad(
    x: Tensor,
    pad: Any,
    mode: str = "constant",
    value: float = 0.0,
    data_format: str | None = None,
    pad_from_left_axis: bool = True,
    name: str | None = None,
) -> Tensor:
    """Add a border, in the mode 'constant', 'reflect', 'replicate' or 'circular'.

    `pad` holds a width before and a width after each padded axis. With a pair for each spatial axis, it
    starts at the last of those. The mode 'constant' also takes a pair for every axis, from the first if
    `pad_from_left_axis`, and any other number of pairs, starting at the last axis.
    """
    if mode not in ("constant", "reflect", "replicate", "circular"):
        raise AssertionError(f"pad: mode is {mode!r}, but must be constant, reflect, replicate or circular.")
    widths, rank, value = integers(pad), ndim_of(x), plain(value)
    if len(widths) % 2 or len(widths) > 2 * rank:
        raise ValueError(f"pad: {widths} is not a pair of widths for each of up to {rank} axes.")
    if rank - 2 in LAYOUTS and len(widths) == 2 * (rank - 2):
        return _pad_spatial(x, widths, mode, value, (data_format or LAYOUTS[rank - 2][0]).upper())
    if mode != "constant":
        error = ValueError if rank - 2 in LAYOUTS else AssertionError
        raise error(
            f"pad: the mode {mode!r} needs 1 to 3 spatial axes and two widths for each, but x has shape "
            f"{shape_of(x)} and pad is {widths}."
        )
    is_in_order = pad_from_left_axis and len(widths) == 2 * rank
    widths = widths if is_in_order else [0] * (2 * rank - len(widths)) + _reversed_pairs(widths)
    return C.pad(x, widths, value) if known(*widths) else wrap(padded(x._value, widths, value))


def _reversed_pairs(widths: list[int]) -> list[int]:
    return [width for start in reversed(range(0, len(widths), 2)) for width in widths[start : start + 2]]


def _pad_spatial(x: Tensor, widths: list[int], mode: str, value: float, data_format: str) -> Tensor:
    layouts = LAYOUTS[len(widths) // 2]
    if data_format not in layouts:
        raise AssertionError(
            f"pad: data_format is {data_format}, but x of shape {shape_of(x)} is {' or '.join(layouts)}."
        )
    channels_last = data_format == layouts[1]
    if mode == "constant" and known(*widths) and min(widths) >= 0:
        inner = _reversed_pairs(widths)
        return C.pad(x, [0, 0, *inner, 0, 0] if channels_last else [0, 0, 0, 0, *inner], value)
    added = [axis + (1 if channels_last else 2) for axis in range(5 - ndim_of(x))]
    volumes = C.unsqueeze(x, added) if added else x
    out = C.pad3d(volumes, widths + [0, 0] * len(added), mode, value, LAYOUTS[3][channels_last])
    return C.squeeze(out, added) if added else out


def zeropad2d(x: Tensor, padding: Any, data_format: str = "NCHW", name: str | None = None) -> Tensor:
    """Add zeros to the [left, right, top, bottom] of images."""
    return pad(x, padding, data_format=data_format)
