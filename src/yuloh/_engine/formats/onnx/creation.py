"""Fills, ranges and random draws."""

from __future__ import annotations

from typing import Any

from ...base.dtypes import FLOAT32, FLOAT64, FLOATS, INT32, INT64
from ...ir import Op, TensorType, Value, ops
from .nodes import Refusal, as_dtype, as_size, code_of, counting, emit, fixed, integers, is_fixed, number
from .table import maps


@maps("full", "full_with_tensor")
def full(shape: Any, value: Any, out: TensorType) -> Value:
    element = number(value, out.dtype)
    return emit("Expand", element, integers(shape), out=out) if out.ndim else element


@maps("full_like")
def full_like(x: Value, value: Any, out: TensorType) -> Value:
    return ops.full(x.shape, value, out.dtype)


@maps(
    *("zeros", "ones", "empty", "fill", "full_batch_size_like", "set_value", "allclose"),
    *("depthwise_conv2d_transpose", "conv2d_transpose_bias"),
    widens=False,
)
def passing_attributes_on(op: Op, out: Any, **args: Any) -> Any:
    """These decompositions never look into an attribute that may be computed."""
    return op.function(**args)


@maps("arange", "range_v2")
def arange(op: Op, start: Value, end: Value, step: Value, out: TensorType) -> Any:
    dtype = INT64 if out.dtype not in FLOATS else FLOAT64 if out.dtype == FLOAT64 else FLOAT32
    start, end, step = (number(item, dtype) for item in (start, end, step))
    if op.name == "arange" and dtype == INT64:
        return emit("Range", start, end, step, out=out._replace(dtype=dtype))
    # Range would add the step over and over, and let the rounding errors pile up.
    if dtype == INT64:
        count = ops.floor_divide(end - start, step) + 1
    else:
        steps = (end - start) / step
        count = ops.ceil(steps) if op.name == "arange" else ops.floor(steps) + 1
    wide = INT64 if dtype == INT64 else FLOAT64
    return as_dtype(start, wide) + as_dtype(step, wide) * counting(as_size(ops.maximum(count, 0)))


def _spaced(start: Value, stop: Value, count: Value, dtype: Any) -> Any:
    first, last = (as_dtype(number(item, dtype), FLOAT64) for item in (start, stop))
    places, steps = counting(as_size(count)), ops.maximum(number(count) - 1, 1)
    return ops.where(ops.equal(places, steps), last, first + places * ((last - first) / steps))


@maps("linspace")
def linspace(start: Value, stop: Value, number: Value, out: TensorType) -> Any:
    return _spaced(start, stop, number, out.dtype)


@maps("logspace")
def logspace(start: Value, stop: Value, num: Value, base: Value, out: TensorType) -> Value:
    return ops.elementwise_pow(number(base, out.dtype), _spaced(start, stop, num, out.dtype))


@maps("eye")
def eye(num_rows: Any, num_columns: Any) -> Value:
    rows, columns = number(num_rows), number(num_columns)
    columns = ops.where(columns < 0, rows, columns)
    return ops.equal(ops.unsqueeze(counting(as_size(rows)), 1), counting(as_size(columns)))


@maps("one_hot")
def one_hot(x: Value, num_classes: Any) -> Value:
    return ops.equal(ops.unsqueeze(x, -1), counting(as_size(number(num_classes))))


@maps("sequence_mask")
def sequence_mask(x: Value, max_len: Any) -> Any:
    length = number(max_len)
    if not is_fixed(max_len) or max_len < 0:
        longest = ops.max(ops.concat([integers(x), integers([0])], 0))
        length = longest if is_fixed(max_len) else ops.where(length < 0, longest, length)
    return counting(as_size(length)) < ops.unsqueeze(x, -1)


def _draws(op_type: str, shape: Any, seed: int, dtype: Any = FLOAT32) -> Value:
    if seed:
        raise Refusal("with a seed, which would not give the same numbers")
    dtype = FLOAT64 if dtype == FLOAT64 else FLOAT32
    return emit(op_type, ops.full(shape, 0, dtype), dtype=code_of(dtype))


@maps("uniform")
def uniform(shape: Any, min: Any, max: Any, seed: int, out: TensorType) -> Any:
    fractions = _draws("RandomUniformLike", shape, seed, out.dtype)
    low, high = number(min, fractions.dtype), number(max, fractions.dtype)
    return low + (high - low) * fractions


@maps("gaussian")
def gaussian(shape: Any, mean: float, std: float, seed: int, out: TensorType) -> Value:
    return ops.scale(_draws("RandomNormalLike", shape, seed, out.dtype), std, mean)


@maps("randint")
def randint(low: int, high: int, shape: Any) -> Value:
    if high - low > 2**32:
        raise Refusal("over more than 2**32 values")
    steps = as_dtype(_draws("RandomUniformLike", shape, 0, FLOAT64) * float(high - low), INT64)
    return ops.minimum(steps, high - low - 1) + low


@maps("bernoulli")
def bernoulli(x: Value) -> Any:
    return _draws("RandomUniformLike", x.shape, 0) < x


@maps("dropout")
def dropout(x: Value, seed_tensor: Any, p: Any, is_test: bool, mode: str, seed: int, fix_seed: bool) -> Any:
    share, upscales = 1 - number(p, x.dtype), mode == "upscale_in_train"
    if is_test:
        return x if upscales else x * share, None
    is_kept = _draws("RandomUniformLike", x.shape, seed_tensor is not None or (fix_seed and seed)) < share
    return ops.where(is_kept, x / share if upscales else x, 0), is_kept


@maps("multinomial")
def multinomial(x: Value, num_samples: Any, replacement: bool, out: TensorType) -> Value:
    if not replacement:  # the first to arrive, in a race of exponential waiting times
        waits = -ops.log(_draws("RandomUniformLike", x.shape, 0, FLOAT64))
        return ops.topk(x / waits, num_samples, -1)[1]
    logs = ops.log(as_dtype(x if x.ndim == 2 else ops.unsqueeze(x, 0), FLOAT32))
    count = int(fixed("num_samples", num_samples))
    drawn = emit("Multinomial", logs, sample_size=count, out=TensorType((logs.shape[0], count), INT32))
    return ops.reshape(drawn, out.shape)


@maps("randperm")
def randperm(n: int) -> Value:
    return ops.argsort(_draws("RandomUniformLike", (n,), 0, FLOAT64))[1]
