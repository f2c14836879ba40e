"""Reading the sizes, paddings and layouts that convolutions and poolings take."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from ..._engine.ir.sizes import below, known, same, same_shape
from ...tensor._arguments import elements, is_integer, plain
from ...tensor._ops import C
from ...tensor._tensor import Tensor

# For each number of spatial axes: the channels-first layout, and the channels-last one.
LAYOUTS = {1: ("NCL", "NLC"), 2: ("NCHW", "NHWC"), 3: ("NCDHW", "NDHWC")}


def as_numbers(value: Any) -> Any:
    """Return a tensor's or an array's elements as Python numbers, and anything else as it is."""
    if isinstance(value, Tensor):
        return (
            plain(value)
            if not value._value.ndim
            else elements(value)
            if value._value.ndim == 1
            else value._value.data.tolist()
        )
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _whole(size: Any) -> int:
    size = plain(size) if isinstance(size, Tensor) and same(size._value.size, 1) else as_numbers(size)
    return size if is_integer(size) and not known(size) else operator.index(size)


def per_axis(value: Any, rank: int, label: str) -> list[int]:
    """Return `rank` integers, from that many or from one."""
    if type(value) is int:
        return [value] * rank
    value = as_numbers(value)
    try:
        sizes = [value] * rank if is_integer(value) else [*map(_whole, value)]
    except TypeError:
        sizes = []
    if len(sizes) != rank:
        raise ValueError(f"{label} is {value!r}, but must be one integer or {rank} of them.")
    return sizes


def is_channels_last(function: str, data_format: str, rank: int) -> bool:
    first, last = LAYOUTS[rank]
    if data_format != first and data_format != last:
        raise ValueError(f"{function}: data_format is {data_format!r}, but must be {first} or {last}.")
    return data_format == last


def require_rank(function: str, x: Tensor, *ranks: int) -> None:
    if x._value.ndim not in ranks:
        wanted = " or ".join(map(str, ranks))
        raise ValueError(
            f"{function}: the input has shape {list(x._value.shape)}, but must have {wanted} axes."
        )


def window_padding(padding: Any, rank: int, channels_last: bool) -> tuple[list[int], str]:
    """Return an op's `paddings` (for each axis one size, or two) and `padding_algorithm`."""
    if isinstance(padding, str):
        if padding.upper() not in ("SAME", "VALID"):
            raise ValueError(f"padding is {padding!r}, but must be 'SAME', 'VALID' or sizes.")
        return [0] * rank, padding.upper()
    if (
        isinstance(padding, list | tuple)
        and len(padding) == rank + 2
        and isinstance(padding[0], list | tuple)
    ):
        batch, *pairs = padding
        if any(batch) or any(pairs.pop(-1 if channels_last else 0)):
            raise ValueError(f"padding is {padding}, but the batch and channel axes cannot be padded.")
        padding = [size for pair in pairs for size in pair]
    has_both_sides = isinstance(padding, list | tuple) and len(padding) == 2 * rank
    sizes = per_axis(padding, 2 * rank if has_both_sides else rank, "padding")
    if any(below(size, 0) for size in sizes):
        raise ValueError(f"padding is {padding}, but cannot be negative.")
    return sizes[::2] if has_both_sides and same_shape(sizes[::2], sizes[1::2]) else sizes, "EXPLICIT"


def with_unit_height(x: Tensor, channels_last: bool) -> Tensor:
    """Return a batch of sequences as images one pixel high, since the ops have no 1-D forms."""
    return C.unsqueeze(x, [1 if channels_last else 2])


def without_height(x: Tensor, channels_last: bool) -> Tensor:
    return C.squeeze(x, [1 if channels_last else 2])


def two_way_layout(function: str, data_format: str) -> str:
    """Return NCHW or NHWC, which the norm ops take to mean channels first or last for any number of axes."""
    if data_format in ("NC", "NCL", "NCHW", "NCDHW"):
        return "NCHW"
    if data_format in ("NLC", "NHWC", "NDHWC"):
        return "NHWC"
    raise ValueError(
        f"{function}: data_format is {data_format!r}, but must be a layout such as NCHW or NHWC."
    )


def to_channels_first(x: Tensor) -> Tensor:
    rank = x._value.ndim
    return C.transpose(x, [0, rank - 1, *range(1, rank - 1)])


def to_channels_last(x: Tensor) -> Tensor:
    return C.transpose(x, [0, *range(2, x._value.ndim), 1])


def pooled_size(given: Any, spatial: list[int]) -> list[int]:
    """Return an adaptive pooling's `output_size`, in which None stands for the input's size."""
    if isinstance(given, list | tuple) and len(given) == len(spatial):
        given = [length if size is None else size for size, length in zip(given, spatial, strict=True)]
    return per_axis(given, len(spatial), "output_size")
