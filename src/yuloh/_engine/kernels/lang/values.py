"""Operations on scalars and vectors that every target has an instruction for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ...base import dtypes
from ...base.dtypes import DType
from .tree import Expr, Type, constant, emit, pointer_to, splat, unify


def like(number: Any, model: Expr) -> Expr:
    """Return `number` as a value of `model`'s type."""
    return unify(number, model)[0]


def where(condition: Expr, if_true: Any, if_false: Any) -> Expr:
    """Choose lane by lane. Both sides are computed. At least one must be a kernel value, or both integers."""
    if condition.dtype != dtypes.BOOL:
        raise TypeError(f"a condition must be bool, not {condition.type}")
    first, second = unify(if_true, if_false)
    lanes = max(condition.type.lanes, first.type.lanes)
    first, second = splat(first, lanes), splat(second, lanes)
    return emit("select", first.type, condition, first, second)


def maximum(value: Any, bound: Any) -> Expr:
    """Return `bound` where it is greater than `value`, else `value`. A NaN in `value` passes through."""
    value, bound = unify(value, bound)
    return where(bound > value, bound, value)


def minimum(value: Any, bound: Any) -> Expr:
    """Return `bound` where it is less than `value`, else `value`. A NaN in `value` passes through."""
    value, bound = unify(value, bound)
    return where(bound < value, bound, value)


def clamp(value: Expr, low: Any, high: Any) -> Expr:
    return minimum(maximum(value, low), high)


def cast(value: Expr, dtype: DType) -> Expr:
    """Convert as C does: floats round toward zero, and anything but zero is true."""
    if value.dtype == dtype:
        return value
    return value != 0 if dtype == dtypes.BOOL else emit("cast", value.type.of(dtype), value)


def bitcast(value: Expr, dtype: DType) -> Expr:
    """Read the same bits, or the same address, as another dtype. The bits may make more or fewer lanes."""
    lanes, rest = divmod(value.type.lanes * value.dtype.itemsize, dtype.itemsize)
    if rest and not value.type.is_pointer:
        raise TypeError(f"{value.type} and {dtype} differ in size")
    return emit("bitcast", pointer_to(dtype) if value.type.is_pointer else Type(dtype, lanes), value)


def fma(first: Any, second: Any, addend: Any) -> Expr:
    """Return first * second + addend, in one instruction where the target has it."""
    operands = unify(first, second, addend)
    return emit("fma", operands[0].type, *operands) if operands[0].type.is_float else first * second + addend


def builtin(name: str, *arguments: Any) -> Expr:
    """Call the target's own version of the C math function `name`."""
    operands = unify(*arguments)
    if not operands[0].type.is_float:
        raise TypeError(f"{name} takes floats, not {operands[0].type}")
    return emit("math", operands[0].type, *operands, detail=name)


def absolute(value: Expr) -> Expr:
    return builtin("fabs", value) if value.type.is_float else maximum(value, -value)


def is_nan(value: Expr) -> Expr:
    return value != value


def lane_numbers(lanes: int, dtype: DType = dtypes.INT32) -> Expr:
    return constant(range(lanes), Type(dtype, lanes))


def shuffle(first: Expr, second: Expr, picks: Sequence[int]) -> Expr:
    """Return the lanes at `picks`, counting through `first` and then `second`."""
    return emit("shuffle", Type(first.dtype, len(picks)), *unify(first, second), detail=tuple(picks))


def lane(vector: Expr, index: int) -> Expr:
    return vector if vector.type.lanes == 1 else emit("lane", Type(vector.dtype), vector, detail=index)


def reduce_lanes(combine: Callable[[Expr, Expr], Expr], vector: Expr) -> Expr:
    """Combine a vector's lanes into a scalar, by halves."""
    while (lanes := vector.type.lanes) > 2:
        halves = (range(lanes // 2), range(lanes // 2, lanes))
        vector = combine(*(shuffle(vector, vector, half) for half in halves))
    return combine(lane(vector, 0), lane(vector, 1)) if lanes == 2 else vector


def vector_of(scalars: Sequence[Expr]) -> Expr:
    return scalars[0] if len(scalars) == 1 else emit("vector", Type(scalars[0].dtype, len(scalars)), *scalars)


def within(index: Expr, count: Expr) -> Expr:
    """Tell whether 0 <= index < count, with one comparison."""
    return cast(index, dtypes.UINT64) < cast(count, dtypes.UINT64)
