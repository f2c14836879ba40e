"""Lowers reductions, softmax and layer norm."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

from ...base.dtypes import FLOAT32, FLOAT64, INDICES
from ...ir import TensorType, ops
from ...kernels.elements import Formula, Recipe, formula_for
from ...kernels.gpu import reductions
from ...kernels.gpu.kernel import LANES, THREADS, Kernel, divisors
from ...ops.reductions import reduced_axes
from ...passes.fusion import FUSED_REDUCTION
from ..planning.planner import broadcast_shape
from ..planning.stand_ins import as_dtype
from ..planning.views import Sizes, View, axis_order, collapse_axes
from .planner import LOWERINGS, GpuPlanner, kind_of, lanes_for

_KEPT_RANK = 3  # fewer kept axes are padded to this many, so that most shapes share a kernel
_MIN_WIDTH = 8  # neighbouring vectors that a block reads together
_LONGEST_RUN = 64  # elements that a thread combines; more are done in parts, for accuracy and for speed


def _power_of_two(count: int) -> int:
    """Return the least power of two that is `count` or more."""
    return 1 << max(count - 1, 0).bit_length()


def reduce(planner: GpuPlanner, x: View, axes: Sequence[int], kind: str) -> View:
    """The axes stay, with size 1."""
    return _reduce_formula(planner, _plain(x), [x], x.shape, axes, kind)


def _plain(x: View) -> Formula:
    formula = formula_for(Recipe(), [x])
    assert formula is not None
    return formula


def _reduce_formula(
    planner: GpuPlanner,
    formula: Formula,
    inputs: Sequence[View],
    shape: Sizes,
    axes: Sequence[int],
    kind: str,
) -> View:
    leader = max(inputs, key=lambda view: (view.size, view.data is None))
    order = axis_order(shape, leader.strides_as(shape))
    out_shape = tuple(1 if axis in axes else size for axis, size in enumerate(shape))
    out = planner.allocate(out_shape, formula.result_dtype, order)
    divisor = math.prod(shape) // out.size if kind == "mean" else 1
    _launch(planner, formula, inputs, shape, order, out, divisor, kind.replace("mean", "sum"))
    return out


def _launch(
    planner: GpuPlanner,
    formula: Formula,
    inputs: Sequence[View],
    shape: Sizes,
    order: Sequence[int],
    out: View,
    divisor: int,
    kind: str,
) -> None:
    """Reduce `shape` to that of `out`, which is dense in `order`."""
    moving = [axis for axis in order if shape[axis] > 1]
    down = bool(moving) and out.shape[moving[-1]] > 1

    def walk(is_kept: bool, rank: int) -> tuple[list[int], list[Sizes]]:
        """Return the sizes of the kept or the reduced axes, and each input's strides along them."""
        axes = [axis for axis in moving if (out.shape[axis] > 1) == is_kept]
        sizes, steps = collapse_axes(shape, axes, [view.strides_as(shape) for view in inputs])
        spare = max(rank - len(sizes), 0)
        return [1] * spare + sizes, [*zip(*[(0,) * len(inputs)] * spare, *steps, strict=True)]

    (kept, kept_strides), (reduced, reduced_strides) = walk(True, _KEPT_RANK), walk(False, 1)
    views = [
        view.restrided([*reduced, *kept], [*along, *across])
        if down
        else view.restrided([*kept, *reduced], [*across, *along])
        for view, across, along in zip(inputs, kept_strides, reduced_strides, strict=True)
    ]
    lanes = max(map(lanes_for, views))
    (kept if down else reduced)[-1] //= lanes
    count, results = math.prod(reduced), math.prod(kept)
    width = min(_power_of_two(kept[-1]), _MIN_WIDTH) if down else 1
    team = min(_power_of_two(-(-count // LANES)), THREADS // width)
    fills_the_gpu = results * team >= THREADS * planner.target.processors
    parts = 1 if fills_the_gpu and count <= team * _LONGEST_RUN else -(-count // (team * _LONGEST_RUN // 4))
    first = out if parts == 1 else planner.allocate((parts, out.size), out.dtype)
    words: list[int | View] = [count, -(-count // parts), divisor if parts == 1 else 1, parts * results]
    words += [*divisors(width, team, results), first, *divisors(*kept[1:], *reduced[1:])]
    for view, across, along in zip(views, kept_strides, reduced_strides, strict=True):
        words += [view, *across, *along]
    planner.launch_items(
        reductions.reduce,
        parts * results * team,
        words,
        formula=formula,
        kinds=tuple(kind_of(view, lanes) for view in views),
        kind=kind,
        ranks=(len(kept), len(reduced)),
        down=down,
        lanes=lanes,
    )
    if parts > 1:
        row = out.restrided((1, out.size), (0, 1))
        _launch(planner, _plain(first), [first], first.shape, (0, 1), row, divisor, kind)


@LOWERINGS.add(FUSED_REDUCTION.name)
def fused_reduction(
    planner: GpuPlanner, out: TensorType, inputs: list[View], recipe: Recipe, kind: str, axis: Any, **_: Any
) -> View | None:
    shape, formula = broadcast_shape(inputs), planner.formula_for(recipe, inputs)
    if shape is None or formula is None or out.dtype != FLOAT32:
        return None
    axes = reduced_axes(ops.sum, axis, len(shape))
    return planner.reshape(_reduce_formula(planner, formula, inputs, shape, axes, kind), out.shape)


def _lower_reduction(
    kind: str, planner: GpuPlanner, out: TensorType, x: View, axis: Any, **_: Any
) -> View | None:
    if out.dtype not in (FLOAT32, FLOAT64, *(() if kind == "mean" else INDICES)):
        return None
    x = as_dtype(x, out.dtype)
    axes = reduced_axes(getattr(ops, kind), axis, x.ndim)
    return planner.reshape(reduce(planner, x, axes, kind), out.shape)


def launch_rows(
    planner: GpuPlanner, kernel: Kernel, views: Sequence[View], length: int, **variant: Any
) -> None:
    """Launch a kernel that gives a team of threads to each row of the first of the dense `views`."""
    rows, team = views[0].size // length, min(_power_of_two(-(-length // LANES)), THREADS)
    # With rows to spare, smaller teams wait less for each other.
    while team > planner.target.warp and rows * team > 8 * THREADS * planner.target.processors:
        team //= 2
    planner.launch_items(kernel, rows * team, [*views, rows, length, *divisors(team)], **variant)


def row_lanes(views: Sequence[View], length: int) -> int:
    return 1 if length % LANES or any(view.offset % LANES for view in views) else LANES


def _lower_position(
    kind: str, planner: GpuPlanner, out: TensorType, x: View, axis: Any, flatten: bool, **_: Any
) -> View | None:
    if x.dtype != FLOAT32:
        return None
    x = planner.dense(planner.reshape(x, (x.size,)) if flatten or not x.ndim else x.moved(int(axis), -1))
    result = planner.allocate(*out)
    launch_rows(planner, reductions.find_extreme, [x, result], x.shape[-1], kind=kind, dtype=out.dtype)
    return result


def _lower_softmax(logarithm: bool, planner: GpuPlanner, out: TensorType, x: View, axis: int) -> View | None:
    if out.dtype != FLOAT32 or not x.shape:
        return None
    axis %= x.ndim
    order = [*(other for other in x.axis_order() if other != axis), axis]
    result = planner.allocate(x.shape, FLOAT32, order)
    views = [planner.dense(x, order), result]
    launch_rows(
        planner,
        reductions.softmax,
        views,
        x.shape[axis],
        logarithm=logarithm,
        lanes=row_lanes(views, x.shape[axis]),
    )
    return result


for _kind in ("sum", "mean", "max", "min"):
    LOWERINGS.add(_kind)(functools.partial(_lower_reduction, _kind))
for _kind in ("max", "min"):
    LOWERINGS.add(f"arg{_kind}")(functools.partial(_lower_position, _kind))
LOWERINGS.add("softmax")(functools.partial(_lower_softmax, False))
LOWERINGS.add("log_softmax")(functools.partial(_lower_softmax, True))


@LOWERINGS.add("layer_norm")
def layer_norm(
    planner: GpuPlanner,
    out: tuple[TensorType, ...],
    x: View,
    scale: View | None,
    bias: View | None,
    epsilon: float,
    begin_norm_axis: int,
) -> tuple[View, ...] | None:
    if any(view is not None and view.dtype != FLOAT32 for view in (x, scale, bias)):
        return None
    x, results = planner.dense(x), tuple(planner.allocate(*type) for type in out)
    views = [x, *(x if view is None else planner.dense(view) for view in (scale, bias)), *results]
    length = math.prod(x.shape[begin_norm_axis:])
    launch_rows(
        planner,
        reductions.layer_norm,
        views,
        length,
        lanes=row_lanes(views, length),
        epsilon=epsilon,
        scaled=scale is not None,
        biased=bias is not None,
    )
    return results
