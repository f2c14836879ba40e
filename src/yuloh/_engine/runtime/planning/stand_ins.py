"""Stand-ins that need only other ops, strides and copies, and so serve every back end.

A stand-in is a lowering for the calls that would otherwise be host steps.
"""

from __future__ import annotations

import math
from typing import Any

from ...base.dtypes import BOOL, FLOAT64, INT64, DType
from ...ir import TensorType, ops
from ...kernels.elements import NATIVE_DTYPES
from ...ops.reductions import reduced_axes
from ...ops.slicing import selected_part
from . import movement
from .planner import Lowerings, Planner
from .views import View

STAND_INS = Lowerings()

# The planner skips lowerings for empty inputs, such as a decoder's cache at its first step.
STAND_INS.add("concat")(movement.concat)
STAND_INS.add("full_like")(movement.full)


def as_dtype(x: View, dtype: DType) -> View:
    return x if x.dtype == dtype else ops.cast(x, dtype)


@STAND_INS.add("logit")
def logit(planner: Planner, out: TensorType, x: View, eps: float) -> View | None:
    if x.dtype not in NATIVE_DTYPES:
        return None
    x = ops.clip(x, eps, 1 - eps) if eps else x
    return ops.log(ops.divide(x, ops.subtract(1, x)))


@STAND_INS.add("isclose")
def isclose(
    planner: Planner, out: TensorType, x: View, y: View, rtol: float, atol: float, equal_nan: bool
) -> View | None:
    if not NATIVE_DTYPES.issuperset([x.dtype, y.dtype]):
        return None
    x, y = as_dtype(x, FLOAT64), as_dtype(y, FLOAT64)
    is_near = ops.less_equal(ops.abs(ops.subtract(x, y)), ops.add(ops.multiply(ops.abs(y), rtol), atol))
    result = ops.logical_or(ops.logical_and(is_near, ops.isfinite(y)), ops.equal(x, y))
    return ops.logical_or(result, ops.logical_and(ops.isnan(x), ops.isnan(y))) if equal_nan else result


@STAND_INS.add("equal_all")
def equal_all(planner: Planner, out: TensorType, x: View, y: View) -> View:
    return ops.all(ops.equal(x, y)) if x.shape == y.shape else ops.full((), False, BOOL)


@STAND_INS.add("p_norm")
def p_norm(
    planner: Planner, out: TensorType, x: View, porder: float, axis: int, asvector: bool, **_: Any
) -> View | None:
    if x.dtype not in NATIVE_DTYPES or not x.size:
        return None
    axes, sizes = reduced_axes(ops.p_norm, () if asvector else (axis,), x.ndim), as_dtype(ops.abs(x), FLOAT64)
    if math.isinf(porder):
        result = (ops.max if porder > 0 else ops.min)(sizes, axes)
    elif porder == 0:
        result = ops.sum(ops.cast(ops.not_equal(x, 0), INT64), axes)
    else:
        result = ops.pow(ops.sum(ops.pow(sizes, porder), axes), 1 / porder)
    return ops.reshape(as_dtype(result, out.dtype), out.shape)


@STAND_INS.add("share_data")
def share_data(planner: Planner, out: TensorType, x: View) -> View:
    return x


@STAND_INS.add("full_with_tensor")
def full_with_tensor(planner: Planner, out: TensorType, value: View, **_: Any) -> View:
    value = as_dtype(value, out.dtype)
    return value.restrided(out.shape, (0,) * out.ndim)


@STAND_INS.add("set_value_with_tensor")
def set_value(planner: Planner, out: TensorType, x: View, values: View, **index: Any) -> View:
    slices, shape = selected_part(x.shape, **index)
    leader = values if x.data is not None and values.ndim == x.ndim else x  # zeros have no layout
    result = planner.allocate(*out, None if leader.is_dense() else leader.axis_order())
    planner.copy(x, result)
    picks = [range(size)[own] for size, own in zip(x.shape, slices, strict=True)]
    if all(picks):
        pairs = [*zip(picks, result.strides, strict=True)]
        part = result.restrided(
            [*map(len, picks)],
            [pick.step * stride for pick, stride in pairs],
            sum(pick.start * stride for pick, stride in pairs),
        )
        values = as_dtype(values, x.dtype)
        # The shapes differ only in sizes of 1, so the part is still a view.
        planner.copy(values, planner.reshape(part, (1,) * (values.ndim - len(shape)) + shape))
    return result


@STAND_INS.add("tensor_unfold")
def tensor_unfold(planner: Planner, out: TensorType, input: View, axis: int, step: int, **_: Any) -> View:
    strides = [*input.strides, input.strides[axis]]
    strides[axis % input.ndim] *= step
    return input.restrided(out.shape, strides)


@STAND_INS.add("as_strided")
def as_strided(
    planner: Planner, out: TensorType, input: View, stride: tuple[int, ...], offset: int, **_: Any
) -> View:
    return planner.dense(input).restrided(out.shape, stride, offset // input.dtype.itemsize)


@STAND_INS.add("frame")
def frame(planner: Planner, out: TensorType, x: View, hop_length: int, axis: int, **_: Any) -> View:
    if axis == 0:
        return x.restrided(out.shape, (hop_length * x.strides[0], *x.strides))
    return x.restrided(out.shape, (*x.strides, hop_length * x.strides[-1]))
