"""The geometry of sliding windows, shared by the reference kernels and the tuned ones.

The functions that resolve a `Window` take an op's arguments by name, as in `conv_window(**args)`. A tensor
may be anything with a `shape`, and its sizes may be symbolic.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..ir.sizes import larger
from .declare import Array, Tensor, ops
from .rules import known, unknown

Sizes = tuple[int, ...]

_CHANNELS_FIRST = ("NCHW", "NCDHW", "NCL", "NCW", "NC", "AnyLayout", "ANYLAYOUT")
_CHANNELS_LAST = ("NHWC", "NDHWC", "NLC", "NWC")


class Window(NamedTuple):
    """Each field has an entry per spatial axis.

    Tap `t` of output cell `i` reads the input at `i * stride + t * dilation - pad_before`. A transposed
    convolution is the reverse: tap `t` of input cell `i` adds to that place in the output. There,
    `pad_after` is what is cut from the end, and is negative where output padding adds cells.
    """

    size: Sizes
    stride: Sizes
    dilation: Sizes
    pad_before: Sizes
    pad_after: Sizes
    out: Sizes

    @property
    def paddings(self) -> Sizes:
        """The padding in the form that ops take: before and after, for each axis in turn."""
        return tuple(itertools.chain(*zip(self.pad_before, self.pad_after, strict=True)))


class Cells(NamedTuple):
    """Along one axis, output cell `i` pools `input[start[i]:stop[i]]`, which may be empty.

    An average divides by the product of the axes' divisors.
    """

    start: Array
    stop: Array
    divisor: Array


# Layouts


def is_channels_last(data_format: str) -> bool:
    if data_format not in _CHANNELS_FIRST and data_format not in _CHANNELS_LAST:
        raise ValueError(
            f"data_format is {data_format!r}, but must be a layout such as NCHW, NHWC, NCDHW or NDHWC."
        )
    return data_format in _CHANNELS_LAST


def channel_axis(data_format: str) -> int:
    return -1 if is_channels_last(data_format) else 1


def split_shape(shape: Sizes, data_format: str) -> tuple[int, int, Sizes]:
    """Return the batch size, the channel count and the spatial sizes."""
    if is_channels_last(data_format):
        return shape[0], shape[-1], tuple(shape[1:-1])
    return shape[0], shape[1], tuple(shape[2:])


def join_shape(batch: int, channels: int, spatial: Sequence[int], data_format: str) -> Sizes:
    return (batch, *spatial, channels) if is_channels_last(data_format) else (batch, channels, *spatial)


def to_channels_first(x: Array, data_format: str) -> Array:
    return np.moveaxis(x, -1, 1) if is_channels_last(data_format) else x


def from_channels_first(x: Array, data_format: str) -> Array:
    return np.ascontiguousarray(np.moveaxis(x, 1, -1) if is_channels_last(data_format) else x)


def channels_first(x: Tensor, data_format: str) -> Tensor:
    """`to_channels_first` for a decomposition or gradient."""
    return ops.transpose(x, (0, x.ndim - 1, *range(1, x.ndim - 1))) if is_channels_last(data_format) else x


def in_layout(x: Tensor, data_format: str) -> Tensor:
    """`from_channels_first` for a decomposition or gradient."""
    return ops.transpose(x, (0, *range(2, x.ndim), 1)) if is_channels_last(data_format) else x


def along(values: Array, axis: int, ndim: int) -> Array:
    """Reshape a vector to broadcast along one of `ndim` axes."""
    return values.reshape(len(values), *[1] * (ndim - axis - 1))


# Resolving an op's arguments


def conv_window(
    input: Any,
    filter: Any,
    strides: Sizes,
    paddings: Sizes,
    padding_algorithm: str,
    dilations: Sizes,
    data_format: str,
    **_: Any,
) -> Window:
    sizes, kernel = split_shape(input.shape, data_format)[2], filter.shape[2:]
    numbers = (sizes, kernel, tuple(strides), tuple(paddings), tuple(dilations))
    is_plain = {*map(type, itertools.chain(*numbers))} == {int}
    return (_plain_window if is_plain else sliding_window)(f"conv{len(sizes)}d", *numbers, padding_algorithm)


def sliding_window(
    name: str,
    sizes: Sizes,
    kernel: Sizes,
    strides: Sizes,
    paddings: Sizes,
    dilations: Sizes,
    padding_algorithm: str = "EXPLICIT",
) -> Window:
    """Resolve a window that lies wholly inside the padded input."""
    window = _padded_window(name, sizes, kernel, strides, paddings, dilations, padding_algorithm)
    out = []
    for size, taps, stride, dilation, before, after in zip(sizes, *window[:5], strict=True):
        room = size + before + after - (taps - 1) * dilation - 1
        if known(size) and size == 0:
            out.append(0)
        elif known(room) and room < 0:
            raise _too_large(name, sizes, window)
        else:
            out.append(room // stride + 1)
    return Window(*window[:5], tuple(out))


# A window is resolved for a shape rule and again for a kernel, and many layers share one.
_plain_window = functools.lru_cache(maxsize=256)(sliding_window)


def filter_grad_window(
    sizes: Sizes, kernel_size: Sizes, strides: Sizes, paddings: Sizes, dilations: Sizes, **_: Any
) -> Window:
    """Take the input's spatial sizes, and the arguments of `conv_filter_grad`."""
    return sliding_window("conv_filter_grad", sizes, kernel_size, strides, paddings, dilations)


def transposed_window(
    x: Any,
    filter: Any,
    strides: Sizes,
    paddings: Sizes,
    output_padding: Sizes,
    output_size: Sizes,
    padding_algorithm: str,
    dilations: Sizes,
    data_format: str,
    **_: Any,
) -> Window:
    sizes = split_shape(x.shape, data_format)[2]
    name = f"conv{len(sizes)}d_transpose"
    # Paddle works SAME padding out from the input's size, just as it does for a plain convolution.
    window = _padded_window(name, sizes, filter.shape[2:], strides, paddings, dilations, padding_algorithm)
    extras = per_axis(name, "output_padding", output_padding or (0,) * len(sizes), len(sizes), least=0)
    wanted = output_size and per_axis(name, "output_size", output_size, len(sizes), least=0)
    out, cuts = [], []
    for axis, (size, taps, stride, dilation, before, after) in enumerate(
        zip(sizes, *window[:5], strict=True)
    ):
        least = (size - 1) * stride + (taps - 1) * dilation + 1 - before - after
        result = wanted[axis] if wanted else least + extras[axis]
        if not wanted and extras[axis] >= max(stride, dilation):
            raise ValueError(
                f"{name}: output_padding {list(extras)} must be less than the strides {list(strides)} or the "
                f"dilations {list(dilations)}."
            )
        if wanted and known(least, result) and not least <= result < least + stride:
            raise ValueError(
                f"{name}: output_size is {list(wanted)}, but an input of size {list(sizes)} allows only "
                f"{least} to {least + stride - 1} on spatial axis {axis}."
            )
        if known(size) and size == 0:
            result = 0
        elif known(result) and result <= 0:
            raise ValueError(
                f"{name}: paddings {list(window.paddings)} leave no output from the size {list(sizes)}."
            )
        out.append(result)
        cuts.append(after + least - result)
    return Window(*window[:4], tuple(cuts), tuple(out))


def pool_window(
    x: Any,
    kernel_size: Sizes,
    strides: Sizes,
    paddings: Sizes,
    ceil_mode: bool,
    global_pooling: bool,
    adaptive: bool,
    data_format: str = "NCHW",
    padding_algorithm: str = "EXPLICIT",
    **_: Any,
) -> Window:
    """Resolve a pooling window. The last one may reach past `pad_after`.

    Adaptive windows vary, so `size` and `stride` are exact only where `out` divides the input's size.
    `pool_cells` is always exact.
    """
    sizes = split_shape(x.shape, data_format)[2]
    rank = len(sizes)
    name, ones, zeros = f"pool{rank}d", (1,) * rank, (0,) * rank
    if adaptive:
        # As in Paddle, global_pooling replaces kernel_size even where that means the output's size.
        cells = sizes if global_pooling else per_axis(name, "kernel_size", kernel_size, rank, least=0)
        steps = tuple(
            size // max(count, 1) if known(count) else unknown()
            for size, count in zip(sizes, cells, strict=True)
        )
        return Window(steps, steps, ones, zeros, zeros, cells)
    if global_pooling:
        return Window(sizes, ones, ones, zeros, zeros, ones)
    window = _padded_window(name, sizes, kernel_size, strides, paddings, ones, padding_algorithm)
    out = []
    for size, taps, stride, _dilation, before, after in zip(sizes, *window[:5], strict=True):
        room = size + before + after - taps + (stride - 1 if ceil_mode else 0)
        if not known(room):
            out.append(unknown())
        elif size == 0:
            out.append(0)
        elif room <= -stride:
            raise _too_large(name, sizes, window)
        else:
            # Paddle divides towards zero, so a window that overhangs by less than a stride gives one cell.
            out.append(max(room, 0) // stride + 1)
    return Window(*window[:5], tuple(out))


def pool_cells(
    x: Any, adaptive: bool, exclusive: bool = True, data_format: str = "NCHW", **args: Any
) -> list[Cells]:
    """Return, for each spatial axis, what each output cell pools."""
    window = pool_window(x, adaptive=adaptive, data_format=data_format, **args)
    sizes = split_shape(x.shape, data_format)[2]
    axes = []
    for size, taps, stride, _, before, _, out in zip(sizes, *window, strict=True):
        cell = np.arange(out, dtype=np.int64)
        if adaptive:
            first, last = cell * size // max(out, 1), -((-1 - cell) * size // max(out, 1))
        else:
            first = cell * stride - before
            # Paddle counts as much padding after the input as there is before it, whatever pad_after says.
            last = np.minimum(first + taps, size + before)
        start = np.minimum(np.maximum(first, 0), size)
        stop = np.maximum(np.minimum(last, size), start)
        axes.append(Cells(start, stop, np.maximum(stop - start if exclusive else last - first, 1)))
    return axes


def per_axis(name: str, what: str, values: Sequence[int], rank: int, least: int = 1) -> Sizes:
    """Check that `values` has a number for each spatial axis, and that none is below `least`."""
    if len(values) != rank:
        raise ValueError(
            f"{name}: {what} is {list(values)}, but must have {rank} numbers, one for each axis."
        )
    if any(known(value) and value < least for value in values):
        raise ValueError(f"{name}: {what} is {list(values)}, but each must be at least {least}.")
    if any(known(value) and value >= 2**31 for value in values):  # Kernels multiply them in 64 bits.
        raise ValueError(f"{name}: {what} is {list(values)}, but each must be below 2**31.")
    return tuple(values)


def _padded_window(
    name: str, sizes: Sizes, kernel: Sizes, strides: Sizes, paddings: Sizes, dilations: Sizes, algorithm: str
) -> Window:
    """Resolve all of a window but `out`."""
    rank = len(sizes)
    kernel = per_axis(name, "the kernel's size", kernel, rank)
    strides = per_axis(name, "strides", strides, rank)
    dilations = per_axis(name, "dilations", dilations, rank)
    if algorithm == "SAME":
        totals = [
            larger(taps - 1 - (size - 1) % stride, 0)
            for size, taps, stride in zip(sizes, kernel, strides, strict=True)
        ]
        before = tuple(total // 2 for total in totals)
        after = tuple(total - total // 2 for total in totals)
        dilations = (1,) * rank
    elif algorithm == "VALID":
        before = after = (0,) * rank
    elif algorithm != "EXPLICIT":
        raise ValueError(f"{name}: padding_algorithm is {algorithm!r}, but must be EXPLICIT, SAME or VALID.")
    elif len(paddings) not in (rank, 2 * rank) or min(paddings) < 0:
        raise ValueError(
            f"{name}: paddings is {list(paddings)}, but must be {rank} or {2 * rank} numbers, none negative."
        )
    elif len(paddings) == rank:
        before = after = tuple(paddings)
    else:
        before, after = tuple(paddings[0::2]), tuple(paddings[1::2])
    per_axis(name, "paddings", before + after, 2 * rank, least=0)
    return Window(kernel, strides, dilations, before, after, ())


def _too_large(name: str, sizes: Sizes, window: Window) -> ValueError:
    return ValueError(
        f"{name}: a window of size {list(window.size)} with dilations {list(window.dilation)} is larger than "
        f"the input of size {list(sizes)} with paddings {list(window.paddings)}. Use a larger input."
    )


# Moving data, for reference kernels. The spatial axes come last.


def read_taps(x: Array, window: Window, cells: Sizes) -> Iterator[Array]:
    """Yield, for each tap in row-major order, what it reads at each of the `cells` places of the window."""
    padded, inside = _canvas(x.shape, x.dtype, window, cells)
    padded[inside] = x
    for place in _tap_places(window, cells):
        yield padded[place]


def add_taps(taps: Iterator[Array], shape: Sizes, dtype: Any, window: Window, cells: Sizes) -> Array:
    """The reverse of `read_taps`: add each tap's values to the places it covers in an array of `shape`."""
    padded, inside = _canvas(shape, dtype, window, cells)
    for place, values in zip(_tap_places(window, cells), taps, strict=True):
        padded[place] += values
    return np.ascontiguousarray(padded[inside])


def _canvas(shape: Sizes, dtype: Any, window: Window, cells: Sizes) -> tuple[Array, tuple[Any, ...]]:
    """Return zeros that hold an array of `shape` and every window over it, and where that array lies."""
    rank = len(cells)
    extents, inside = [], []
    for size, count, taps, stride, dilation, before in zip(shape[-rank:], cells, *window[:4], strict=True):
        extents.append(max(before + size, (count - 1) * stride + (taps - 1) * dilation + 1))
        inside.append(slice(before, before + size))
    return np.zeros((*shape[:-rank], *extents), dtype), (..., *inside)


def _tap_places(window: Window, cells: Sizes) -> Iterator[tuple[Any, ...]]:
    axes = [
        [slice(tap * dilation, tap * dilation + count * stride, stride) for tap in range(taps)]
        for count, taps, stride, dilation in zip(cells, *window[:3], strict=True)
    ]
    return ((..., *place) for place in itertools.product(*axes))
