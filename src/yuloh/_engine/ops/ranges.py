"""Evenly spaced numbers, and patterns of positions in a matrix."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..base import dtypes
from ..base.dtypes import FLOAT32, FLOAT64, INEXACT, INT64, REALS
from .declare import Array, DType, Op, Scalar, TensorType, op, ops
from .rules import checked_shape, differ, known, require_one_element, unknown
from .sampling import Make, Sample, Samples


def _range_type(op: Op, dtype: DType, **args: Any) -> TensorType:
    require_one_element(op, **{name: args[name] for name in op.inputs})
    if dtype not in REALS:
        raise TypeError(f"{op.name}: dtype is {dtype.name}, but must be an integer or a real float type.")
    return TensorType((unknown(),), dtype)


def converted(op: Op, dtype: DType, *bounds: Array) -> list[Any]:
    """Paddle converts the bounds to the result's dtype first, so an integer range loses their fractions."""
    numbers = [bound.item() for bound in bounds]
    if not all(map(math.isfinite, numbers)):
        raise ValueError(f"{op.name}: the arguments must be finite, but are {numbers}.")
    return [*map(dtypes.at_least_float32(dtype).type if dtype in INEXACT else int, numbers)]


def progression(op: Op, start: Array, end: Array, step: Array, dtype: DType) -> tuple[Any, Any, int]:
    """Return a range's first number, its step and its length."""
    (first, last, stride), inclusive = converted(op, dtype, start, end, step), op is range_v2
    if stride == 0:
        raise ValueError(f"{op.name}: the step must not be 0, but {step.item()} is 0 as {dtype.name}.")
    if dtype in INEXACT:
        steps = (last - first) / stride
        count = math.floor(steps) + 1 if inclusive else math.ceil(steps)
        first, stride = float(first), float(stride)
    else:
        count = (last - first) // stride + 1 if inclusive else -((first - last) // stride)
    return first, stride, max(count, 0)


def _counted(op: Op, start: Array, end: Array, step: Array, dtype: DType) -> Array:
    first, stride, count = progression(op, start, end, step, dtype)
    return first + stride * np.arange(count, dtype=INT64)


@op(infer=_range_type, dtypes=REALS, data_dependent=True)
def arange(start: Array, end: Array, step: Array, dtype: DType) -> Array:
    return _counted(arange, start, end, step, dtype)


@op(infer=_range_type, dtypes=REALS, data_dependent=True)
def range_v2(start: Array, end: Array, step: Array, dtype: DType) -> Array:
    """Like arange, but the end is included."""
    return _counted(range_v2, start, end, step, dtype)


def counting_to(size: int) -> Any:
    """Return 0, 1, ... up to a size that may be symbolic: an array if it is known, and otherwise a tensor."""
    if known(size):
        return np.arange(size, dtype=INT64)
    return ops.reshape(arange(np.array(0, INT64), size, np.array(1, INT64), INT64), [size])


def _numbers(dtype: str, *numbers: float) -> list[Array]:
    return [np.array([number], dtype) for number in numbers]


range_v2.no_gradient()


@range_v2.samples
def range_samples(make: Make) -> Samples:
    yield Sample("integers", *_numbers("int64", 1, 7, 3), "int64")
    yield Sample("downward", *_numbers("int32", 5, -2, -2), "int32")
    yield Sample("large", *_numbers("int64", 2**60, 2**60 + 3, 1), "int64")
    yield Sample("tenths", *_numbers("float32", 0, 1, 0.1), "float32")
    yield Sample("rounded_in_float32", *_numbers("float32", 0, 7, 0.7), "float32")
    yield Sample("rounded_in_float64", *_numbers("float32", 0, 7, 0.7), "float64")
    yield Sample("floats_to_integers", *_numbers("float32", 0.5, 6, 1.5), "int64")
    yield Sample("integers_to_floats", *_numbers("int64", 0, 3, 1), "float64")
    yield Sample("zero_step", *_numbers("int64", 0, 3, 0), "int64").raises(ValueError, "must not be 0")
    yield Sample("endless", *_numbers("float32", 0, np.inf, 1), "float32").raises(ValueError, "finite")


arange.no_gradient()


@arange.samples
def arange_samples(make: Make) -> Samples:
    yield from range_samples(make)
    yield Sample("wrong_direction", *_numbers("int64", 5, 1, 1), "int64")


def count_from(op: Op, number: Array) -> int:
    return checked_shape(op, (int(number.item()),))[0]


def _spaced(op: Op, first: Any, last: Any, number: Array) -> Array:
    return np.linspace(float(first), float(last), count_from(op, number), dtype=FLOAT64)


@op(infer=_range_type, dtypes=REALS, data_dependent=True)
def linspace(start: Array, stop: Array, number: Array, dtype: DType) -> Array:
    first, last = converted(linspace, dtype, start, stop)
    return _spaced(linspace, first, last, number)


linspace.no_gradient()


@linspace.samples
def linspace_samples(make: Make) -> Samples:
    for count in (0, 1, 7):
        yield Sample(f"count_{count}", *_numbers("float32", -1, 2.5), *_numbers("int32", count), "float32")
    yield Sample("integers", *_numbers("float32", -0.5, -10.7), *_numbers("int32", 7), "int64")
    yield Sample("negative", *_numbers("int32", 0, 1, -1), "float32").raises(ValueError, "negative size")


@op(infer=_range_type, dtypes=REALS, data_dependent=True)
def logspace(start: Array, stop: Array, num: Array, base: Array, dtype: DType) -> Array:
    first, last, radix = converted(logspace, dtype, start, stop, base)
    return float(radix) ** _spaced(logspace, first, last, num)


logspace.no_gradient()


@logspace.samples
def logspace_samples(make: Make) -> Samples:
    count, base = make.values([4], "int32"), make.values([2.5])
    yield Sample("floats", *_numbers("float32", -1, 2), count, base, "float32")
    yield Sample("integers", *_numbers("float32", 0.5, 5), count, base, "int32")


def _eye_type(op: Op, num_rows: Scalar, num_columns: Scalar, dtype: DType) -> TensorType:
    rows = int(num_rows) if known(num_rows) else num_rows
    columns = int(num_columns) if differ(num_columns, -1) else rows if known(num_columns) else unknown()
    return TensorType(checked_shape(op, (rows, columns)), dtype)


@op(infer=_eye_type)
def eye(num_rows: Scalar, num_columns: Scalar = -1, dtype: DType = FLOAT32) -> Array:
    return np.eye(int(num_rows), None if num_columns == -1 else int(num_columns), dtype=dtype)


@eye.samples
def eye_samples(make: Make) -> Samples:
    yield Sample("square", 3, -1)
    yield Sample("wide", 2, 4, "int64")
    yield Sample("empty", 0, 2)
    yield Sample("negative", -2, 2).raises(ValueError, "negative size")


def _triangle_type(op: Op, rows: int, cols: int, offset: int, dtype: DType) -> TensorType:
    """The type of the positions on and below a diagonal."""
    checked_shape(op, (rows, cols))
    return TensorType((2, int(np.clip(np.arange(rows, dtype=np.int64) + offset + 1, 0, cols).sum())), dtype)


@op(infer=_triangle_type)
def tril_indices(rows: int, cols: int, offset: int, dtype: DType) -> Array:
    return np.stack(np.tril_indices(rows, offset, cols))


def _triu_indices_type(op: Op, row: int, col: int, offset: int, dtype: DType) -> TensorType:
    return _triangle_type(op, col, row, -offset, dtype)


@op(infer=_triu_indices_type)
def triu_indices(row: int, col: int, offset: int, dtype: DType) -> Array:
    return np.stack(np.triu_indices(row, offset, col))


@tril_indices.samples
@triu_indices.samples
def triangle_samples(make: Make) -> Samples:
    yield Sample("square", 3, 3, 0, "int64")
    yield Sample("wide_above", 2, 4, 1, "int32")
    yield Sample("tall_below", 4, 2, -2, "int64")
    yield Sample("outside", 2, 2, 5, "int64")
    yield Sample("negative", -1, 2, 0, "int64").raises(ValueError, "negative size")
