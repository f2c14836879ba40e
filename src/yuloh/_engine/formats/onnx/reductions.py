"""Reductions, scans and sorts."""

from __future__ import annotations

import math
from typing import Any

from ...base.dtypes import BOOL, FLOATS, INT32, INT64
from ...ir import Op, TensorType, Value, known, ops, unknown
from ...ir.sizes import differ, same
from ...ops.casts import widened
from ...ops.reductions import reduced_axes
from .nodes import as_dtype, emit, fixed, integers, is_fixed, number
from .table import maps


def _reduce(op_type: str, x: Value, axis: Any, keepdim: bool, out: TensorType) -> Value:
    if not x.ndim:
        return x
    is_computed = isinstance(axis, Value) or not is_fixed(*axis)
    axes = integers(axis) if is_computed else sorted(one % x.ndim for one in axis) or None
    return emit(op_type, x, axes=axes, keepdims=int(keepdim), out=out._replace(dtype=x.dtype))


@maps("sum")
def sum_(x: Value, axis: Any, keepdim: bool, out: TensorType) -> Value:
    return _reduce("ReduceSum", as_dtype(x, INT64 if out.dtype == BOOL else out.dtype), axis, keepdim, out)


@maps("mean")
def mean(x: Value, axis: Any, keepdim: bool, out: TensorType) -> Value:
    if x.dtype in FLOATS and not same(x.size, 0):
        return _reduce("ReduceMean", x, axis, keepdim, out)
    total = ops.sum(x, axis, keepdim=keepdim)
    axes = (fixed("axis", axis) or range(x.ndim)) if x.ndim else ()
    return total if x.dtype == BOOL else total / math.prod(x.shape[one] for one in axes)


@maps("max", "min", "prod")
def extreme(op: Op, x: Value, axis: Any, keepdim: bool, out: TensorType, **args: Any) -> Value:
    return _reduce(f"Reduce{op.name.capitalize()}", x, () if args.get("reduce_all") else axis, keepdim, out)


@maps("all", "any")
def truth(op: Op, x: Value, axis: Any, keepdim: bool) -> Value:
    x = as_dtype(x, BOOL)
    return ops.sum(x, axis, keepdim=keepdim) > 0 if op.name == "any" else ~ops.any(~x, axis, keepdim)


@maps("equal_all")
def equal_all(x: Value, y: Value) -> Value:
    if x.ndim != y.ndim or any(map(differ, x.shape, y.shape)):
        return number(False, BOOL)
    first, second = (ops.slice(ops.flatten(a, 0, -1), [0], [0], [b.size]) for a, b in ((x, y), (y, x)))
    return ops.all(ops.equal(first, second)) & ops.all(ops.equal(integers(x.shape), integers(y.shape)))


@maps("p_norm")
def p_norm(x: Value, porder: float, axis: int, keepdim: bool, asvector: bool, out: TensorType) -> Value:
    axes = () if asvector else (axis,)
    x = ops.abs(widened(x))
    if porder == 0:
        return ops.sum(as_dtype(x, BOOL), axes, keepdim=keepdim)
    if math.isinf(porder):
        largest = _reduce("ReduceMax" if porder > 0 else "ReduceMin", x, axes, keepdim, out)
        return ops.maximum(largest, 0)
    if porder in (1, 2):
        return _reduce(f"ReduceL{int(porder)}", x, axes, keepdim, out)
    return ops.pow(ops.sum(ops.pow(x, porder), axes, keepdim=keepdim), 1 / porder)


@maps("argmax", "argmin")
def position(op: Op, x: Value, axis: Any, keepdims: bool, flatten: bool, out: TensorType) -> Value:
    if flatten and x.ndim == 1:
        axis = 0
    elif flatten or not x.ndim:
        return ops.reshape(op(ops.flatten(x, 0, -1), 0), out.shape)
    op_type, axis = "ArgMax" if op.name == "argmax" else "ArgMin", int(fixed("axis", axis)) % x.ndim
    return emit(op_type, x, axis=axis, keepdims=int(keepdims), out=out._replace(dtype=INT64))


@maps("topk")
def topk(x: Value, k: Any, axis: int, largest: bool, out: tuple[TensorType, TensorType]) -> Any:
    if not x.ndim:
        return x, number(0)
    if is_fixed(k) and k == 0:
        return [ops.full(type.shape, 0, type.dtype) for type in out]
    return emit("TopK", x, integers([k]), axis=axis % x.ndim, largest=int(largest), out=list(out))


@maps("argsort")
def argsort(x: Value, axis: int, descending: bool) -> Any:
    return ops.topk(x, x.shape[axis] if x.ndim else 1, axis, descending)


def _scan(op_type: str, x: Value, axis: Any, exclusive: bool, reverse: bool) -> Value:
    rows = widened(x) if x.ndim else ops.unsqueeze(widened(x), 0)
    running = emit(op_type, rows, number(axis), exclusive=int(exclusive), reverse=int(reverse))
    return running if x.ndim else ops.squeeze(running, 0)


@maps("cumsum")
def cumsum(x: Value, axis: Any, flatten: bool, exclusive: bool, reverse: bool) -> Value:
    return _scan("CumSum", ops.flatten(x, 0, -1) if flatten else x, axis, exclusive, reverse)


@maps("cumprod")
def cumprod(x: Value, dim: int, exclusive: bool, reverse: bool) -> Value:
    return _scan("CumProd", x, dim, exclusive, reverse)


@maps("unique")
def unique(x: Value, axis: tuple[int, ...], is_sorted: bool, out: tuple[Any, ...]) -> Any:
    along = axis[0] % x.ndim if axis and x.ndim else None
    items = as_dtype(x, INT64) if x.dtype in (INT32, BOOL) else x
    items = ops.flatten(items, 0, -1) if along is None else items
    types = [out[0]._replace(dtype=items.dtype), *(TensorType((unknown(),), INT64) for _ in range(3))]
    return emit("Unique", items, axis=along, sorted=int(is_sorted), out=types)


@maps("accuracy")
def accuracy(indices: Value, label: Value) -> Any:
    correct, rows = ops.sum(ops.any(ops.equal(indices, label), [1])), number(label.shape[0])
    return ops.cast(correct, "float32") / ops.maximum(rows, 1), correct, rows


@maps("det")
def det(x: Value, out: TensorType) -> Value:
    return emit("Det", x, out=out)


@maps("var")
def var(x: Value, axis: tuple[int, ...], keepdim: bool, correction: float) -> Value | None:
    count = math.prod(x.shape[one] for one in reduced_axes(ops.var, axis, x.ndim))
    if known(count):
        return None
    spread = ops.variance(widened(x), axis, keepdim)
    total = number(count, spread.dtype)
    return spread * (total / ops.maximum(total - correction, 0))
