"""Ops that order the elements along an axis, or choose some by their rank.

NaN sorts above every number, and equal elements keep their order. Paddle's CPU kernels leave equal elements
in no set order in topk, and in argsort unless `stable` is set.
"""

from __future__ import annotations

import numpy as np

from ..base.dtypes import FLOATS, INDICES, INT32, INT64, REALS
from .declare import Array, DType, Op, Scalar, Tensor, TensorType, composite, op, ops
from .reductions import extreme_type, reduced_axes, restore_axes
from .rules import differ, known, normalize_axis
from .sampling import Make, Sample, Samples

_WITH_INDICES = ("out", "indices")


def checked_index_dtype(op: Op, dtype: DType) -> DType:
    if dtype not in INDICES:
        raise TypeError(f"{op.name}: dtype is {dtype.name}, but indices must be int32 or int64.")
    return dtype


def _with_indices(values: TensorType) -> tuple[TensorType, TensorType]:
    return values, TensorType(values.shape, INT64)


def scattered(out_grad: Tensor, x_type: TensorType, indices: Tensor, axis: int) -> Tensor:
    """The gradient of an op that picks the elements at `indices` along `axis`."""
    if not x_type.ndim:
        return out_grad
    return ops.put_along_axis(ops.full(x_type.shape, 0, x_type.dtype), indices, out_grad, axis, "add")


def _position_type(
    op: Op, x: TensorType, axis: Scalar, keepdims: bool, flatten: bool, dtype: DType
) -> TensorType:
    shape = extreme_type(op, x, () if flatten else (int(axis) if known(axis) else axis,), keepdims).shape
    return TensorType(shape, checked_index_dtype(op, dtype))


def _without_nan(x: Array, replacement: float) -> Array:
    return np.where(np.isnan(x), replacement, x) if x.dtype in FLOATS else x


@op(infer=_position_type, dtypes=REALS)
def argmax(
    x: Array, axis: Scalar, keepdims: bool = False, flatten: bool = False, dtype: DType = INT64
) -> Array:
    """The first of the largest. Unlike max, it passes over NaN, as Paddle does."""
    return np.argmax(
        _without_nan(x, -np.inf), None if flatten or not x.ndim else int(axis), keepdims=keepdims
    )


@op(infer=_position_type, dtypes=REALS)
def argmin(
    x: Array, axis: Scalar, keepdims: bool = False, flatten: bool = False, dtype: DType = INT64
) -> Array:
    return np.argmin(_without_nan(x, np.inf), None if flatten or not x.ndim else int(axis), keepdims=keepdims)


@argmax.samples
@argmin.samples
def position_samples(make: Make) -> Samples:
    yield Sample("last", make([3, 19]), -1)
    yield Sample("middle_kept", make([2, 3, 2]), 1, True, dtype="int32")
    yield Sample("flatten", make([2, 3]), 0, flatten=True)
    yield Sample("flatten_kept", make([2, 3]), 0, True, True)
    yield Sample("ties", make.integers([3, 8], 0, 2), 1)
    yield Sample("nan", make.values([[np.nan, 1, 3], [2, np.nan, 0], [np.nan] * 3]), 1)
    yield Sample("zero_dim", make([]), 0)
    yield Sample("empty_result", make([0, 2]), 1)
    yield Sample("of_nothing", make([0, 2]), 0).raises(ValueError, "empty axis")


def stable_order(x: Array, axis: int, descending: bool) -> Array:
    if not descending:
        return np.argsort(x, axis, kind="stable")
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, kind="stable"), axis)


def _first_in_order(x: Array, axis: int, descending: bool, count: int | None = None) -> tuple[Array, Array]:
    if not x.ndim:
        return x, np.zeros((), INT64)
    indices = stable_order(x, axis, descending)[(slice(None),) * (axis % x.ndim) + (slice(count),)]
    return np.take_along_axis(x, indices, axis), indices


def _argsort_type(op: Op, x: TensorType, axis: int) -> tuple[TensorType, TensorType]:
    normalize_axis(op, axis, x.ndim)
    return _with_indices(x)


@op(infer=_argsort_type, outputs=_WITH_INDICES, dtypes=REALS)
def argsort(x: Array, axis: int = -1, descending: bool = False, stable: bool = False) -> tuple[Array, Array]:
    return _first_in_order(x, axis, descending)


argsort.gradient("x")(scattered)


@argsort.samples
def argsort_samples(make: Make) -> Samples:
    yield Sample("last", make([2, 5]))
    yield Sample("descending", make([4, 2, 2]), 0, True)
    for descending in (False, True):
        nan = make.values([1, np.nan, 3, 1, np.nan, np.inf])
        yield Sample(f"nan_{descending}", nan, 0, descending).without_gradient("NaN")
        yield Sample(f"ties_{descending}", make.integers([24], 0, 3), 0, descending, True)
    yield Sample("zero_dim", make([]))
    yield Sample("empty", make([0, 3]))


def _require_count(op: Op, x: TensorType, k: int, axis: int, least: int) -> None:
    size = x.shape[axis] if x.ndim else 1
    if known(k) and (k < least or (known(size) and k > size)):
        raise ValueError(
            f"{op.name}: k is {k}, but axis {axis} of the shape {list(x.shape)} has {size} elements."
        )


def _topk_type(op: Op, x: TensorType, k: Scalar, axis: int) -> tuple[TensorType, TensorType]:
    axis, k = normalize_axis(op, axis, x.ndim), int(k) if known(k) else k
    _require_count(op, x, k, axis, 0 if x.ndim else 1)
    return _with_indices(
        TensorType(tuple(k if index == axis else size for index, size in enumerate(x.shape)), x.dtype)
    )


@op(infer=_topk_type, outputs=_WITH_INDICES, dtypes=REALS)
def topk(
    x: Array, k: Scalar = 1, axis: int = -1, largest: bool = True, sorted: bool = True
) -> tuple[Array, Array]:
    """The results are always sorted, which `sorted=False` allows too."""
    if largest and x.size and axis in (-1, x.ndim - 1) and x.ndim and 0 < 64 * (k := int(k)) <= x.shape[-1]:
        # Of a long row, sort only the k largest, unless ties leave it open which those are.
        is_kept = ~(x < np.partition(x, -k)[..., -k, None])
        if np.count_nonzero(is_kept) * x.shape[-1] == k * x.size:
            values, order = _first_in_order(x[is_kept].reshape(*x.shape[:-1], k), -1, True)
            return values, np.take_along_axis(is_kept.nonzero()[-1].reshape(order.shape), order, -1)
    return _first_in_order(x, axis, largest, int(k))


topk.gradient("x")(scattered)


@topk.samples
def topk_samples(make: Make) -> Samples:
    yield Sample("last", make([2, 9]), 3)
    yield Sample("smallest", make([5, 2, 2]), 2, 0, False)
    yield Sample("whole", make.values([3, -7, 5], "int32"), 3)
    yield Sample("nan", make.values([1, np.nan, np.inf, 3]), 2).without_gradient("NaN")
    yield Sample("zero_dim", make([]), 1)
    yield Sample("ties", make.values([0, 1, 1, 0, 1], "int64"), 4).expecting(
        (make.values([1, 1, 1, 0], "int64"), make.values([1, 2, 4, 0], "int64")),
        "Paddle's order is arbitrary",
    )
    yield Sample("too_many", make([2]), 3).raises(ValueError, "k is 3")


@composite(outputs=_WITH_INDICES, dtypes=REALS)
def kthvalue(x: Tensor, k: int = 1, axis: int = -1, keepdim: bool = False) -> tuple[Tensor, Tensor]:
    axis = normalize_axis(kthvalue, axis, x.ndim)
    _require_count(kthvalue, x.tensor_type, k, axis, 1)

    def last(smallest: Tensor) -> Tensor:
        if not x.ndim:
            return smallest
        kept = ops.slice(smallest, [axis], [k - 1], [k], [1], [])
        return kept if keepdim else ops.squeeze(kept, axis)

    values, indices = topk(x, k, axis, False)
    return last(values), last(indices)


@kthvalue.samples
def kthvalue_samples(make: Make) -> Samples:
    yield Sample("last", make([2, 5]), 2)
    yield Sample("first_kept", make([4, 2]), 4, 0, True)
    yield Sample("vector", make([3]), 1)
    yield Sample("nan", make.values([1, np.nan, 3]), 3).without_gradient("NaN")
    yield Sample("zero_dim", make([]), 1).without_gradient("Paddle's is always 1")
    yield Sample("zeroth", make([2]), 0).raises(ValueError, "k is 0")


def _mode_type(op: Op, x: TensorType, axis: int, keepdim: bool) -> tuple[TensorType, TensorType]:
    return _with_indices(extreme_type(op, x, (axis,), keepdim))


@op(infer=_mode_type, outputs=_WITH_INDICES, dtypes=REALS)
def mode(x: Array, axis: int = -1, keepdim: bool = False) -> tuple[Array, Array]:
    """The smallest of the most frequent values, and where it last occurs."""
    if not x.ndim:
        return _first_in_order(x, axis, False)
    values, order = _first_in_order(np.moveaxis(x, axis, -1), -1, False)
    positions = np.arange(values.shape[-1])
    run_starts = np.maximum.accumulate((values != np.roll(values, 1, -1)) * positions, -1)
    longest_end = np.argmax(positions - run_starts, -1, keepdims=True)
    indices = np.moveaxis(np.take_along_axis(order, longest_end, -1), -1, axis)
    out = np.take_along_axis(x, indices, axis)
    return (out, indices) if keepdim else (out.squeeze(axis), indices.squeeze(axis))


@mode.gradient("x")
def mode_grad(out_grad: Tensor, x_type: TensorType, indices: Tensor, axis: int, keepdim: bool) -> Tensor:
    axes = reduced_axes(mode, (axis,), x_type.ndim)
    return scattered(
        restore_axes(out_grad, axes, keepdim), x_type, restore_axes(indices, axes, keepdim), axis
    )


@mode.samples
def mode_samples(make: Make) -> Samples:
    yield Sample("repeats", make.integers([4, 7], 0, 3))
    yield Sample("first_kept", make.integers([6, 2, 2], 0, 3, "int32"), 0, True)
    yield Sample("distinct", make([2, 4]))
    yield Sample("nan", make.values([np.nan, np.nan, 2, 1])).without_gradient("NaN")
    yield Sample("zero_dim", make([])).without_gradient("Paddle's is always 1")


def _searchsorted_type(sorted_sequence: TensorType, values: TensorType, out_int32: bool) -> TensorType:
    rows = sorted_sequence.shape[:-1]
    mismatch = rows and (values.ndim != sorted_sequence.ndim or any(map(differ, rows, values.shape)))
    if mismatch or not sorted_sequence.ndim:
        raise ValueError(
            f"searchsorted: sorted_sequence of shape {list(sorted_sequence.shape)} must be a vector, or "
            f"match values of shape {list(values.shape)} in all but the last axis."
        )
    return TensorType(values.shape, INT32 if out_int32 else INT64)


@op(infer=_searchsorted_type, dtypes=REALS)
def searchsorted(
    sorted_sequence: Array, values: Array, out_int32: bool = False, right: bool = False
) -> Array:
    out = np.empty(values.shape, INT64)
    for row in np.ndindex(sorted_sequence.shape[:-1]):
        out[row] = np.searchsorted(sorted_sequence[row], values[row], "right" if right else "left")
    return np.where(np.isnan(values), sorted_sequence.shape[-1], out)


@searchsorted.samples
def searchsorted_samples(make: Make) -> Samples:
    steps = make.values([1, 3, 3, 7])
    yield Sample("left", steps, make.values([[0, 3], [4, 9]]))
    yield Sample("right", steps, make.values([1, 3, np.nan, np.inf]), True, True)
    yield Sample("rows", np.sort(make.integers([2, 5], 0, 9)), make.integers([2, 3], 0, 9))
    yield Sample("zero_dim", make.values([1, 2, 3], "int64"), make.values(2.5))
    yield Sample("minus_infinity", steps, make.values([-np.inf])).expecting(
        make.values([0], "int64"), "Paddle puts it after every number"
    )
    yield Sample("mismatch", make([2, 3]), make([3, 1])).raises(ValueError, "all but the last axis")
