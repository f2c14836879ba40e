"""Lowers reductions, softmax and layer norm."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

from ...base.dtypes import FLOAT32
from ...ir import TensorType, ops
from ...kernels.cpu import elementwise, reductions
from ...kernels.elements import Formula, Recipe, formula_for
from ...ops.reductions import reduced_axes
from ...passes.fusion import FUSED_REDUCTION
from ..planning.planner import broadcast_shape
from ..planning.views import Sizes, View, axis_order, collapse_axes
from .planner import LOWERINGS, CpuPlanner
from .selection import short_softmax

_LONGEST_RUN = 4096  # a longer sum is done in parts, for accuracy and for threads to share
_BLOCK_COLUMNS = 256
_BLOCK_ELEMENTS = 8192  # in a block that is summed downwards, which should stay in the first-level cache
_PLAIN = Recipe()


def reduce(planner: CpuPlanner, x: View, axes: Sequence[int], kind: str) -> View:
    """Reduce a float32 tensor. The axes stay, with size 1."""
    result = _reduce_formula(planner, _PLAIN, [x], x.shape, axes, kind)
    if result is None:  # too many axes for one kernel
        result = reduce(planner, reduce(planner, planner.dense(x), axes[-1:], kind), axes[:-1], kind)
    return result


def _reduce_formula(
    planner: CpuPlanner, recipe: Recipe, inputs: Sequence[View], shape: Sizes, axes: Sequence[int], kind: str
) -> View | None:
    leader = max(inputs, key=lambda view: (view.size, view.data is None))
    order = axis_order(shape, leader.strides_as(shape))
    out = planner.allocate(
        tuple(1 if axis in axes else size for axis, size in enumerate(shape)), FLOAT32, order
    )
    sizes, steps = collapse_axes(shape, order, [view.strides_as(shape) for view in (*inputs, out)])
    if len(sizes) > elementwise.OUTER_AXES + 1 or (formula := formula_for(recipe, inputs)) is None:
        return None
    divisor = math.prod(shape[axis] for axis in axes) if kind == "mean" else 1
    _launch(planner, formula, inputs, out, sizes, steps, "sum" if kind == "mean" else kind, divisor)
    return out


def _launch(
    planner: CpuPlanner,
    formula: Formula,
    inputs: Sequence[View],
    out: View,
    sizes: list[int],
    steps: list[Sizes],
    kind: str,
    divisor: int,
) -> None:
    """Reduce along the last reduced axis, and go on with the partial results until one is left.

    `steps` has each axis's strides in the inputs, and then in `out`, where a reduced axis has 0.
    """
    still = (0,) * (len(inputs) + 1)
    if not any(step[-1] == 0 for step in steps):
        sizes, steps = [1, *sizes], [still, *steps]
    down = steps[-1][-1] != 0
    if down:
        axis = max(axis for axis, step in enumerate(steps) if step[-1] == 0)
        sizes.insert(-1, sizes.pop(axis))
        steps.insert(-1, steps.pop(axis))
    spare = elementwise.OUTER_AXES + 2 - len(sizes)
    *outer, rows, columns = sizes = [1] * spare + sizes
    steps = [still] * spare + steps
    block_columns = _BLOCK_COLUMNS if down else _LONGEST_RUN
    block_rows = min(_BLOCK_ELEMENTS // min(columns, block_columns), 512)
    blocks = [-(-rows // block_rows), -(-columns // block_columns)]
    left = (*outer, blocks[0], columns) if down else (*outer, rows, blocks[1])
    is_done = math.prod(left) == out.size
    partial = out if is_done else planner.allocate(left, FLOAT32)
    strides = [stride for strides in [*zip(*steps, strict=True)][:-1] for stride in strides]
    words: list[View | int] = [
        partial,
        rows,
        columns,
        block_rows,
        block_columns,
        *blocks,
        divisor if is_done else 1,
    ]
    planner.launch(
        reductions.reduce,
        math.prod(outer + blocks),
        math.prod(sizes) * (1 + len(inputs) + len(formula.recipe.steps)) / planner.target.lanes,
        [*words, *inputs, *outer[1:], *strides],
        formula=formula,
        kinds=tuple(map(elementwise.kind_of, steps[-1][:-1])),
        kind=kind,
        down=down,
    )
    if not is_done:
        plain = formula_for(_PLAIN, [partial])
        assert plain is not None
        rest = collapse_axes(left, range(len(left)), [partial.strides, tuple(step[-1] for step in steps)])
        _launch(planner, plain, [partial], out, *rest, kind, divisor)


def _lower_reduction(
    kind: str, planner: CpuPlanner, out: TensorType, x: View, axis: Any, **_: Any
) -> View | None:
    if not x.dtype == out.dtype == FLOAT32:
        return None
    return planner.reshape(
        reduce(planner, x, reduced_axes(getattr(ops, kind), axis, x.ndim), kind), out.shape
    )


@LOWERINGS.add(FUSED_REDUCTION.name)
def fused_reduction(
    planner: CpuPlanner, out: TensorType, inputs: list[View], recipe: Recipe, kind: str, axis: Any, **_: Any
) -> View | None:
    shape = broadcast_shape(inputs)
    if shape is None or out.dtype != FLOAT32:
        return None
    result = _reduce_formula(planner, recipe, inputs, shape, reduced_axes(ops.sum, axis, len(shape)), kind)
    return None if result is None else planner.reshape(result, out.shape)


def _lower_softmax(logarithm: bool, planner: CpuPlanner, out: TensorType, x: View, axis: int) -> View | None:
    if out.dtype != FLOAT32 or not x.shape:
        return None
    axis %= x.ndim
    if (short := short_softmax(planner, x, axis, logarithm)) is not None:
        return short
    order = [*(other for other in x.axis_order() if other != axis), axis]
    result, count = planner.allocate(x.shape, FLOAT32, order), x.shape[axis]
    cycles = 12 * x.size / planner.target.lanes_for(count)
    words: list[View | int] = [planner.dense(x, order), result, count]
    planner.launch(reductions.softmax, x.size // count, cycles, words, logarithm=logarithm)
    return result


for _kind in ("sum", "mean", "max", "min"):
    LOWERINGS.add(_kind)(functools.partial(_lower_reduction, _kind))
LOWERINGS.add("softmax")(functools.partial(_lower_softmax, False))
LOWERINGS.add("log_softmax")(functools.partial(_lower_softmax, True))


@LOWERINGS.add("layer_norm")
def layer_norm(
    planner: CpuPlanner,
    out: tuple[TensorType, ...],
    x: View,
    scale: View | None,
    bias: View | None,
    epsilon: float,
    begin_norm_axis: int,
) -> tuple[View, ...] | None:
    if any(view is not None and view.dtype != FLOAT32 for view in (x, scale, bias)):
        return None
    count = math.prod(x.shape[begin_norm_axis:])
    results = tuple(planner.allocate(*type) for type in out)
    inputs = [0 if view is None else planner.dense(view) for view in (x, scale, bias)]
    planner.launch(
        reductions.layer_norm,
        x.size // count,
        4 * x.size / planner.target.lanes,
        [*inputs, *results, count],
        epsilon=epsilon,
        scaled=scale is not None,
        biased=bias is not None,
    )
    return results
