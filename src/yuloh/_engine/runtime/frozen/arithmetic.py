"""Stand-ins for elementwise ops that have no formula, and for checks on the data."""

from __future__ import annotations

import functools
from typing import Any

from ...base.dtypes import BOOL, INT64, DType
from ...ir import TensorType, known, ops
from ...kernels.cpu import plain
from ...kernels.elements import NATIVE_DTYPES
from ..cpu.indexing import wrap_by_kernel
from ..planning.planner import CannotPlan
from ..planning.stand_ins import as_dtype
from ..planning.views import View
from .planner import BY_TENSORS, STAND_INS, Check, FrozenPlanner


def _divide(kind: str, planner: FrozenPlanner, out: TensorType, x: View, y: View) -> View | None:
    is_float = out.dtype.kind == "f"
    if out.dtype not in NATIVE_DTYPES - {BOOL} or (is_float and kind != "floor_divide"):
        return None
    if not is_float and (y.data is None or not y.data.all()):
        planner.check(ops.equal(y, 0), Check(f"{kind}: integer division by zero. y holds a 0."))
    result = planner.allocate(*out)
    operands = [planner.dense(ops.expand(as_dtype(view, out.dtype), out.shape)) for view in (x, y)]
    planner.launch(
        plain.divide_elements, out.size, 20 * out.size, [*operands, result], dtype=out.dtype, kind=kind
    )
    return result


for _kind in ("divide", "floor_divide", "remainder"):
    STAND_INS.add(_kind)(functools.partial(_divide, _kind))


@STAND_INS.add("matmul")
def matmul(planner: FrozenPlanner, out: TensorType, x: View, **_: Any) -> View | None:
    """Sums of nothing, as in attention over a cache that is still empty."""
    return None if x.size else ops.full(out.shape, 0, out.dtype)


@STAND_INS.add("sequence_mask")
def sequence_mask(planner: FrozenPlanner, out: TensorType, x: View, **_: Any) -> View | None:
    if not known(*out.shape):
        return None
    positions = ops.cumsum(ops.full(out.shape[-1:], 1, x.dtype), exclusive=True)
    return as_dtype(ops.less_than(positions, ops.unsqueeze(x, -1)), out.dtype)


@STAND_INS.add("check_condition")
def check_condition(planner: FrozenPlanner, out: TensorType, cond: View, name: str, **_: Any) -> View:
    message = f"assert: the model requires {name} to be true, and for these inputs it is false."
    planner.check(ops.logical_not(cond), Check(message))
    return ops.full((), True, BOOL)


@STAND_INS.add("check_labels")
def check_labels(
    planner: FrozenPlanner, out: Any, label: View, classes: int, ignore_index: int | None, op_name: str
) -> tuple[View, View] | None:
    if label.dtype.kind == "f" or classes < 1 or not label.size:
        return None
    label, counted, other = as_dtype(label, INT64), ops.full(label.shape, True, BOOL), ""
    if ignore_index is not None:
        counted, other = (
            ops.not_equal(label, ignore_index),
            f", or equal ignore_index, which is {ignore_index}",
        )
    ids, strays = wrap_by_kernel(planner, ops.where(counted, label, 0), int(classes), False)
    planner.check(
        strays, Check(f"{op_name}: label ", f" is out of range. It must be in [0, {classes}){other}.")
    )
    return ids, counted


def _number(attribute: Any, dtype: DType) -> Any:
    """Return an attribute that is a number or a tensor of one element, as an operand."""
    if type(attribute) is not View:
        return attribute
    if attribute.size != 1 or (dtype.kind != "f" and attribute.dtype.kind == "f"):
        raise CannotPlan
    return as_dtype(ops.reshape(attribute, ()), dtype)


def _scale(x: View, scale: Any, bias: Any, bias_after_scale: bool) -> View:
    scale, bias = _number(scale, x.dtype), _number(bias, x.dtype)
    if x.dtype.kind != "f":
        raise CannotPlan
    return (
        ops.add(ops.multiply(x, scale), bias) if bias_after_scale else ops.multiply(ops.add(x, bias), scale)
    )


def _clip(x: View, min: Any, max: Any) -> View:
    if x.dtype.kind != "f" and not type(min) is type(max) is View:
        raise CannotPlan
    return ops.minimum(ops.maximum(x, _number(min, x.dtype)), _number(max, x.dtype))


def _full_like(x: View, value: View, dtype: DType | None) -> View:
    return ops.full_with_tensor(value, x.shape, x.dtype if dtype is None else dtype)


def _full(shape: Any, value: Any, dtype: DType) -> View:
    if type(value) is not View:
        raise CannotPlan
    return ops.full_with_tensor(value, shape, dtype)


BY_TENSORS.update(scale=_scale, clip=_clip, full=_full, full_like=_full_like)
