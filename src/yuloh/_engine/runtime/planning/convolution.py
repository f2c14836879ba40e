"""Lowers plain and transposed convolutions to one that a back end supplies.

Their results are channels-last in memory, whatever the op's data format.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ...base.dtypes import FLOAT32, Array
from ...ir import TensorType, ops
from ...ops.windows import Window, channel_axis, conv_window, transposed_window
from .ending import Ending
from .planner import Lowerings, Planner, Tail
from .views import Sizes, View

# Takes the planner, the input with its channels last, the filter, the window and the number of groups.
Convolve = Callable[[Any, View, View, Window, int, Ending], None]

_MANY_PHASES = 16  # from here on, one product for all of a stride's phases beats one for each
_SPARSEST = 256  # cells of a spread filter for each tap; with more zeros, the reference kernel is quicker


def add_convolutions(lowerings: Lowerings, convolve: Convolve) -> None:
    lowerings.add("conv2d", "conv3d", takes_tail=True)(functools.partial(_convolution, convolve))
    lowerings.add("conv2d_transpose", "conv3d_transpose", takes_tail=True)(
        functools.partial(_transposed_convolution, convolve)
    )


def _convolution(
    convolve: Convolve, planner: Planner, out: TensorType, tail: Tail | None, **args: Any
) -> View | None:
    if out.dtype != FLOAT32 or not out.size:
        return None
    axis = channel_axis(args["data_format"])
    ending = Ending(planner, out.shape, axis, tail)
    convolve(
        planner, args["input"].moved(axis, -1), args["filter"], conv_window(**args), args["groups"], ending
    )
    return ending.result()


def _transposed_convolution(
    convolve: Convolve, planner: Planner, out: TensorType, tail: Tail | None, **args: Any
) -> View | None:
    """A plain convolution makes, at each input pixel, the stride-sized patch of output that starts there."""
    filter, groups = args["filter"], args["groups"]
    if out.dtype != FLOAT32 or not out.size:
        return None
    axis = channel_axis(args["data_format"])
    x, window = args["x"].moved(axis, -1), transposed_window(**args)
    rank, channels, phases = len(window.size), out.shape[axis], math.prod(window.stride)
    is_depthwise = 1 < groups == channels == x.shape[-1]
    is_ragged = any(taps % stride for taps, stride in zip(window.size, window.stride, strict=True))
    if (
        1 < phases < _MANY_PHASES
        and max(window.dilation) == 1
        and (is_depthwise or (is_ragged and channels >= 8))
    ):
        result = _by_phase(convolve, planner, x, filter, window, groups)
        return planner.finish(result.moved(-1, axis), tail)
    dilation = (1,) * rank
    if phases == 1:  # The plain convolution can dilate, and then its filter needs no zeros.
        dilation, window = window.dilation, window._replace(dilation=dilation)
    elif (
        math.prod(gap for gap, size in zip(window.dilation, window.size, strict=True) if size > 1) > _SPARSEST
    ):
        return None
    filter = _patch_filter(planner, filter, window, groups)
    taps = filter.shape[2:]
    spans = [(count - 1) * gap + 1 for count, gap in zip(taps, dilation, strict=True)]
    # Only the patches that reach the output, once its padding is cut off.
    firsts, cuts = zip(*map(divmod, window.pad_before, window.stride), strict=True)
    cells = tuple(
        -(-(cut + size) // stride) for cut, size, stride in zip(cuts, window.out, window.stride, strict=True)
    )
    before = tuple(count - 1 - first for count, first in zip(spans, firsts, strict=True))
    after = tuple(
        first + count - given for first, count, given in zip(firsts, cells, x.shape[1:-1], strict=True)
    )
    for index, ends in enumerate(zip(before, after, strict=True), 1):
        start, end = (max(-padding, 0) for padding in ends)
        x = x.narrowed(index, start, x.shape[index] - start - end)
    if min(x.shape) <= 0:
        return None
    before, after = (tuple(max(padding, 0) for padding in side) for side in (before, after))
    patch_tail = tail and _tail_for_patches(planner, tail, out, axis, groups, phases)
    ending = Ending(planner, (x.shape[0], *cells, phases * channels), -1, patch_tail)
    convolve(planner, x, filter, Window(taps, (1,) * rank, dilation, before, after, cells), groups, ending)

    patches = planner.reshape(
        ending.result(), (x.shape[0], *cells, groups, *window.stride, channels // groups)
    )
    interleaved = [position for index in range(rank) for position in (1 + index, 2 + rank + index)]
    patches = planner.dense(patches.permuted([0, *interleaved, 1 + rank, 2 + 2 * rank]))
    spread = (count * stride for count, stride in zip(cells, window.stride, strict=True))
    result = planner.reshape(patches, (x.shape[0], *spread, channels))
    for index, (cut, size) in enumerate(zip(cuts, window.out, strict=True), 1):
        result = result.narrowed(index, cut, size)
    return planner.finish(result.moved(-1, axis), None if patch_tail else tail)


def _by_phase(
    convolve: Convolve, planner: Planner, x: View, filter: View, window: Window, groups: int
) -> View:
    """Make each of the stride's phases of the output by a convolution with just the taps that reach it."""
    channels, rank = groups * filter.shape[1], len(window.size)
    result = planner.allocate((x.shape[0], *window.out, channels), FLOAT32)
    steps = [stride * step for stride, step in zip(result.strides, (1, *window.stride, 1), strict=True)]
    for phase in itertools.product(*map(range, map(min, window.stride, window.out))):
        source, axes = x, []
        for index, (start, stride, padding) in enumerate(
            zip(phase, window.stride, window.pad_before, strict=True)
        ):
            shift, first_tap = divmod(start + padding, stride)
            tap_count, cell_count = (
                len(range(first_tap, window.size[index], stride)),
                len(range(start, window.out[index], stride)),
            )
            front, back = tap_count - 1 - shift, cell_count + shift - x.shape[1 + index]
            length = x.shape[1 + index] + min(front, 0) + min(back, 0)
            source = source.narrowed(1 + index, max(-front, 0), length)
            axes.append((first_tap, tap_count, cell_count, max(front, 0), max(back, 0)))
        first_taps, taps, cells, before, after = zip(*axes, strict=True)
        skip = sum(start * stride for start, stride in zip(phase, result.strides[1:], strict=False))
        target = result.restrided((x.shape[0], *cells, channels), steps, skip)
        if min(*taps, *source.shape) <= 0:
            planner.copy(planner.constant(np.zeros((), np.float32)), target)
            continue
        ending = Ending(planner, target.shape, -1, None)
        own = _phase_filter(planner, filter, first_taps, window.stride, groups)
        convolve(
            planner, source, own, Window(taps, (1,) * rank, (1,) * rank, before, after, cells), groups, ending
        )
        planner.copy(ending.result(), target)
    return result


def _phase_filter(planner: Planner, filter: View, first_taps: Sizes, strides: Sizes, groups: int) -> View:
    """Turn every `strides`-th tap of [in, out / groups, *taps] into a plain filter."""
    inputs, outputs, *sizes = filter.shape
    picks = [
        range(first, size, stride)[::-1]
        for first, size, stride in zip(first_taps, sizes, strides, strict=True)
    ]
    split_shape = (groups, inputs // groups, outputs, *map(len, picks))
    shape = (groups * outputs, inputs // groups, *split_shape[3:])

    def arrange(data: Array) -> Array:
        places: Any = (..., *np.ix_(*picks))
        return data[places].reshape(split_shape).swapaxes(1, 2).reshape(shape)

    if filter.data is not None:
        return planner.derived(filter, ("phase", first_taps, strides, groups), arrange)
    pairs = [*zip(picks, filter.strides[2:], strict=True)]
    chosen = filter.restrided(
        (inputs, outputs, *split_shape[3:]),
        (*filter.strides[:2], *(pick.step * stride for pick, stride in pairs)),
        sum(pick.start * stride for pick, stride in pairs),
    )
    return planner.reshape(planner.reshape(chosen, split_shape).moved(1, 2), shape)


def _spread(planner: Planner, x: View, shape: Sizes, steps: Sizes) -> View:
    if shape == x.shape:
        return x
    result = planner.allocate(shape, FLOAT32)
    planner.copy(planner.constant(np.zeros((), np.float32)), result)
    planner.copy(
        x,
        result.restrided(
            x.shape, [stride * step for stride, step in zip(result.strides, steps, strict=True)]
        ),
    )
    return result


def _patch_filter(planner: Planner, filter: View, window: Window, groups: int) -> View:
    """Turn [in, out / groups, *taps] into the plain [(group, phase, out / groups), in / groups, *taps]."""
    rank, (inputs, outputs) = len(window.size), filter.shape[:2]
    spans = [(taps - 1) * dilation + 1 for taps, dilation in zip(window.size, window.dilation, strict=True)]
    taps = [-(-span // stride) for span, stride in zip(spans, window.stride, strict=True)]
    spread_shape = (
        inputs,
        outputs,
        *(count * stride for count, stride in zip(taps, window.stride, strict=True)),
    )
    split_shape = (
        groups,
        inputs // groups,
        outputs,
        *itertools.chain(*zip(taps, window.stride, strict=True)),
    )
    tap_axes, phase_axes = range(3, 3 + 2 * rank, 2), range(4, 4 + 2 * rank, 2)
    order = (0, *phase_axes, 2, 1, *tap_axes)
    shape = (groups * math.prod(window.stride) * outputs, inputs // groups, *taps)

    def arrange(data: Array) -> Array:
        spread = np.zeros(spread_shape, data.dtype)
        places: Any = (..., *map(slice, [0] * rank, spans, window.dilation))
        spread[places] = data
        return np.flip(spread.reshape(split_shape), tuple(tap_axes)).transpose(order).reshape(shape)

    if filter.data is not None:
        return planner.derived(filter, ("patches", *window[:3], groups), arrange)
    split = planner.reshape(_spread(planner, filter, spread_shape, (1, 1, *window.dilation)), split_shape)
    return planner.reshape(ops.flip(split, tuple(tap_axes)).permuted(order), shape)


def _tail_for_patches(
    planner: Planner, tail: Tail, out: TensorType, axis: int, groups: int, phases: int
) -> Tail | None:
    """Return the tail as it applies to patches, if its other inputs are constants by channel."""
    channels = out.shape[axis]

    def repeat(data: Array) -> Array:
        by_group = np.broadcast_to(data.ravel(), channels).reshape(groups, 1, -1)
        return np.repeat(by_group, phases, axis=1).ravel() if data.ndim else data

    for view in tail.inputs:
        if view is not None:
            shape = (1,) * (out.ndim - view.ndim) + view.shape
            if (
                view.data is None
                or view.ndim > out.ndim
                or view.size != shape[axis]
                or view.size not in (1, channels)
            ):
                return None
    key = ("phases", channels, groups, phases)
    return Tail(
        tail.recipe, [None if view is None else planner.derived(view, key, repeat) for view in tail.inputs]
    )
