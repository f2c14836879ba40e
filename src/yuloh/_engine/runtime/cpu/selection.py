"""Lowers argmax, argmin, top-k, and softmax along a short axis."""

from __future__ import annotations

import functools
import math
from typing import Any, NamedTuple

from ...base.dtypes import FLOAT32
from ...ir import TensorType
from ...kernels.cpu import elementwise, selection
from ...kernels.cpu.ordering import MAX_POSITION
from ..planning.views import View, collapse_axes
from .planner import LOWERINGS, CpuPlanner

_SHORT = 24  # a dense line of fewer elements is quicker side by side with others


class _Lines(NamedTuple):
    """A tensor as [outer, inner] lines along one axis. `order` lists the other axes, slowest first."""

    x: View
    order: list[int]
    outer: int
    inner: int
    strides: tuple[int, int]

    @property
    def blocks(self) -> int:
        return self.outer * -(-self.inner // selection.BLOCK)


def _lines(planner: CpuPlanner, x: View, axis: int) -> _Lines:
    order = [other for other in x.axis_order() if other != axis]
    sizes, steps = collapse_axes(x.shape, order, [x.strides])
    if len(sizes) > 2:
        return _lines(planner, planner.dense(x, x.axis_order()), axis)
    (outer, inner), ((outer_stride,), (inner_stride,)) = [1, 1, *sizes][-2:], [(1,), (1,), *steps][-2:]
    return _Lines(x, order, outer, inner, (outer_stride, inner_stride))


def _extreme(
    largest: bool, planner: CpuPlanner, out: TensorType, x: View, axis: Any, flatten: bool, **_: Any
) -> View | None:
    if x.dtype != FLOAT32 or not x.shape or x.size > MAX_POSITION:
        return None
    x, axis = (planner.reshape(x, (x.size,)), 0) if flatten else (x, int(axis) % x.ndim)
    lines, count = _lines(planner, x, axis), x.shape[axis]
    result = planner.allocate((*x.shape[:axis], 1, *x.shape[axis + 1 :]), out.dtype, [axis, *lines.order])
    rest, step, lanes = (result, lines.inner, *lines.strides), lines.x.strides[axis], planner.target.lanes
    variant: dict[str, Any] = {"largest": largest, "dtype": out.dtype}
    if step == 1 and count >= max(_SHORT, lanes):
        planner.launch(
            selection.extreme_along, out.size, x.size / 2, [lines.x, count, *rest], lanes=lanes, **variant
        )
    else:
        variant |= {
            "lanes": lanes if lines.inner >= lanes else 1,
            "kind": elementwise.kind_of(lines.strides[1]),
        }
        planner.launch(
            selection.extreme_across, lines.blocks, x.size, [lines.x, count, step, *rest], **variant
        )
    return planner.reshape(result, out.shape)


LOWERINGS.add("argmax")(functools.partial(_extreme, True))
LOWERINGS.add("argmin")(functools.partial(_extreme, False))


def short_softmax(planner: CpuPlanner, x: View, axis: int, logarithm: bool) -> View | None:
    """Plan a softmax of many lines that are shorter than a vector, or return None."""
    lanes, count = planner.target.lanes, x.shape[axis]
    if count >= lanes or x.size < count * selection.BLOCK:
        return None
    if (lines := _lines(planner, x, axis)).inner < lanes:
        lines = _lines(planner, planner.dense(lines.x, [*lines.order, axis]), axis)
    result = planner.allocate(x.shape, FLOAT32, [axis, *lines.order])
    words = (lines.x, count, lines.x.strides[axis], result, x.size // count, lines.inner, *lines.strides)
    kind = elementwise.kind_of(lines.strides[1])
    planner.launch(selection.softmax_across, lines.blocks, 3 * x.size, words, kind=kind, logarithm=logarithm)
    return result


@LOWERINGS.add("topk")
def topk(
    planner: CpuPlanner, out: tuple[TensorType, TensorType], x: View, axis: int, largest: bool, **_: Any
) -> tuple[View, ...] | None:
    if x.dtype != FLOAT32 or not x.shape or not out[0].size or x.shape[axis] > MAX_POSITION:
        return None
    axis %= x.ndim
    order = [*(other for other in x.axis_order() if other != axis), axis]
    results, count, k = [planner.allocate(*type, order) for type in out], x.shape[axis], out[0].shape[axis]
    cycles = x.size + 20 * out[0].size * math.log2(count)
    planner.launch(
        selection.top_k,
        x.size // count,
        cycles,
        [planner.dense(x, order), *results, count, k],
        largest=largest,
    )
    return tuple(results)
