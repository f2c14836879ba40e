"""Ops that find, group and count values."""

from __future__ import annotations

import math
from typing import TypeAlias

import numpy as np

from ..base.dtypes import BOOL, FLOAT32, FLOAT64, INDICES, INT64, INTEGERS, REALS
from .declare import Array, DType, Op, Scalar, TensorType, op
from .rules import differ, known, normalize_axis, require_rank, unknown
from .sampling import Make, Sample, Samples
from .sorting import checked_index_dtype

_Types: TypeAlias = tuple[TensorType | None, ...]
_Arrays: TypeAlias = tuple[Array | None, ...]


def _nonzero_type(condition: TensorType) -> TensorType:
    if not condition.ndim:
        raise ValueError("nonzero: condition must have at least one axis.")
    return TensorType((unknown(), condition.ndim), INT64)


@op(infer=_nonzero_type, data_dependent=True)
def nonzero(condition: Array) -> Array:
    return np.stack(np.nonzero(condition), axis=1)


@nonzero.samples
def nonzero_samples(make: Make) -> Samples:
    yield Sample("bool", make.bools([2, 3, 2]))
    yield Sample("floats", make.values([0, -0.0, np.nan, 0.5]))
    yield Sample("none", make.values([[0, 0]], "int32"))
    yield Sample("empty", make([0, 2]))
    yield Sample("zero_dim", make([])).raises(ValueError, "at least one axis")


def _group_types(op: Op, x: TensorType, axis: tuple[int, ...], dtype: DType) -> tuple[TensorType, ...]:
    """Return the types of the distinct items, of a number per group, and of a number per item."""
    checked_index_dtype(op, dtype)
    if len(axis) > 1:
        raise ValueError(f"{op.name}: axis must hold at most one axis, but is {list(axis)}.")
    shape = list(x.shape) if axis and x.ndim else [x.size]
    along = normalize_axis(op, axis[0], x.ndim) if axis else 0
    items, shape[along] = shape[along], unknown()
    return TensorType(tuple(shape), x.dtype), TensorType((shape[along],), dtype), TensorType((items,), dtype)


def _items(x: Array, axis: tuple[int, ...]) -> Array:
    """Return a row for each slice along the axis or, with no axis, for each element."""
    slices = np.moveaxis(x, axis[0], 0) if axis and x.ndim else x.ravel()
    return slices.reshape(len(slices), math.prod(slices.shape[1:]))


def _runs(items: Array) -> tuple[Array, Array, Array]:
    """Return where each run of equal rows starts, the run of each row, and the runs' lengths."""
    is_start = np.ones(len(items), BOOL)
    is_start[1:] = np.any(items[1:] != items[:-1], axis=1)
    starts = np.flatnonzero(is_start)
    return starts, np.cumsum(is_start) - 1, np.diff(starts, append=len(items))


def _taken(x: Array, indices: Array, axis: tuple[int, ...]) -> Array:
    return np.take(x, indices, axis[0] if axis and x.ndim else None)


def _unique_type(
    op: Op,
    x: TensorType,
    return_index: bool,
    return_inverse: bool,
    return_counts: bool,
    axis: tuple[int, ...],
    dtype: DType,
    is_sorted: bool,
) -> _Types:
    out, per_group, per_item = _group_types(op, x, axis, dtype)
    return (
        out,
        per_group if return_index else None,
        per_item if return_inverse or not is_sorted else None,
        per_group if return_counts else None,
    )


@op(
    infer=_unique_type,
    outputs=["out", "indices", "inverse", "counts"],
    dtypes=REALS | {BOOL},
    data_dependent=True,
)
def unique(
    x: Array,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: tuple[int, ...] = (),
    dtype: DType = INT64,
    is_sorted: bool = True,
) -> _Arrays:
    """No NaN equals another.

    Paddle's eager op always sorts, and only model files set `is_sorted`. Without it, the items come in the
    order of their first appearance, and the inverse is always given.
    """
    items = _items(x, axis)
    order = np.lexsort(items.T[::-1]) if items.size else np.arange(len(items))
    starts, runs, counts = _runs(items[order])
    indices, inverse = order[starts], np.empty_like(runs)
    inverse[order] = runs
    if not is_sorted:
        appearance = np.argsort(indices)
        indices, inverse, counts = indices[appearance], np.argsort(appearance)[inverse], counts[appearance]
    return (
        _taken(x, indices, axis),
        indices if return_index else None,
        inverse if return_inverse or not is_sorted else None,
        counts if return_counts else None,
    )


unique.no_gradient()


@unique.samples
def unique_samples(make: Make) -> Samples:
    yield Sample("values_only", make.values([2, 0.5, 2, -1]))
    yield Sample("flattened", make.integers([3, 4], 0, 5), True, True, True, dtype="int32")
    yield Sample("rows", make.integers([6, 2], 0, 2), True, True, True, [0])
    yield Sample("last_axis", make.integers([2, 1, 6], 0, 2, "int32"), True, True, True, [-1])
    yield Sample("zero_dim", make([]), True, True, True)
    yield Sample("empty", make([0]))
    yield Sample("nan", make.values([np.nan, 1, np.nan, 0]))
    yield Sample("unsorted", make.values([5, 2, 5, 1], "int64"), is_sorted=False).expecting(
        (make.values([5, 2, 1], "int64"), None, make.values([0, 1, 0, 2], "int64"), None),
        "Paddle's eager op always sorts",
    )
    yield Sample("two_axes", make([2, 2]), axis=[0, 1]).raises(ValueError, "at most one axis")


def _unique_consecutive_type(
    op: Op, x: TensorType, return_inverse: bool, return_counts: bool, axis: tuple[int, ...], dtype: DType
) -> _Types:
    out, per_group, per_item = _group_types(op, x, axis, dtype)
    return out, per_item if return_inverse else None, per_group if return_counts else None


@op(
    infer=_unique_consecutive_type,
    outputs=["out", "index", "counts"],
    dtypes=REALS | {BOOL},
    data_dependent=True,
)
def unique_consecutive(
    x: Array,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: tuple[int, ...] = (),
    dtype: DType = INT64,
) -> _Arrays:
    starts, inverse, counts = _runs(_items(x, axis))
    return _taken(x, starts, axis), inverse if return_inverse else None, counts if return_counts else None


unique_consecutive.no_gradient()


@unique_consecutive.samples
def unique_consecutive_samples(make: Make) -> Samples:
    yield Sample("values_only", make.values([2, 2, 0.5, 2]))
    yield Sample("flattened", make.integers([3, 4], 0, 2), True, True, dtype="int32")
    yield Sample("columns", make.values([[1, 1, 2, 1], [3, 3, 3, 3]], "int32"), True, True, [1])
    yield Sample("nan", make.values([np.nan, np.nan])).expecting(
        (make.values([np.nan, np.nan]), None, None), "Paddle adds a stray element"
    )


def _require_weights(op: Op, values: TensorType, weights: TensorType | None) -> None:
    if weights is not None and (weights.ndim != values.ndim or any(map(differ, weights.shape, values.shape))):
        raise ValueError(
            f"{op.name}: the weights have shape {list(weights.shape)}, and the values {list(values.shape)}."
        )


def _bincount_type(op: Op, x: TensorType, weights: TensorType | None, minlength: Scalar) -> TensorType:
    require_rank(op, "x", x, 1)
    _require_weights(op, x, weights)
    if known(minlength) and minlength < 0:
        raise ValueError(f"bincount: minlength is {minlength}, but must not be negative.")
    return TensorType(
        (unknown(),), INT64 if weights is None else FLOAT32 if weights.dtype == FLOAT32 else FLOAT64
    )


@op(infer=_bincount_type, dtypes=INDICES, data_dependent=True)
def bincount(x: Array, weights: Array | None, minlength: Scalar = 0) -> Array:
    if x.min(initial=0) < 0:
        raise ValueError(f"bincount: x holds {x.min()}, but must not be negative.")
    return np.bincount(x, weights, int(minlength))


bincount.no_gradient()


@bincount.samples
def bincount_samples(make: Make) -> Samples:
    yield Sample("counts", make.integers([8], 0, 5), None)
    yield Sample("padded", make.integers([4], 0, 3, "int32"), make([4]), 6)
    yield Sample("integer_weights", make.integers([4], 0, 3), make.integers([4], 0, 9))
    yield Sample("empty", make.integers([0], 0, 3), None, 2)
    yield Sample("negative", make.values([-1], "int64"), None).raises(ValueError, "x holds -1")
    yield Sample("weights", make.integers([2], 0, 3), make([3])).raises(ValueError, "weights have shape")


def _histogram_type(
    op: Op, input: TensorType, weight: TensorType | None, bins: int, min: float, max: float, density: bool
) -> TensorType:
    _require_weights(op, input, weight)
    if bins < 1 or min > max:
        raise ValueError(f"histogram: cannot make {bins} bins from {min} to {max}.")
    return TensorType((bins,), FLOAT32 if density or weight is not None else INT64)


@op(infer=_histogram_type, dtypes=REALS)
def histogram(
    input: Array,
    weight: Array | None,
    bins: int = 100,
    min: float = 0.0,
    max: float = 0.0,
    density: bool = False,
) -> Array:
    """Equal bounds stand for the range of the input. For an integer input, bounds lose their fractions."""
    low, high = (float(input.min()), float(input.max())) if min == max and input.size else (min, max)
    if not (math.isfinite(low) and math.isfinite(high)):
        raise ValueError(f"histogram: the range from {low} to {high} is not finite.")
    if input.dtype in INTEGERS:
        low, high = int(low), int(high)
    if low == high:
        low, high = low - 1, high + 1
    inside = (input >= low) & (input <= high)
    values = input[inside].astype(FLOAT64 if input.dtype in INTEGERS else input.dtype)
    slots = np.minimum(((values - low) * bins / (high - low)).astype(INT64), bins - 1)
    totals = np.bincount(slots, None if weight is None else weight[inside], bins)
    return totals / totals.sum() * (bins / (high - low)) if density else totals


histogram.no_gradient()


@histogram.samples
def histogram_samples(make: Make) -> Samples:
    yield Sample("own_range", make([4, 5]), None, 4)
    yield Sample("on_edges", np.arange(-1, 12, dtype=FLOAT32) / 10, None, 10, 0.0, 1.0)
    yield Sample("weighted", make([9]), make([9], 0, 1), 3, -1.0, 1.0)
    yield Sample("density", make([9], dtype="float64"), None, 3, density=True)
    yield Sample("constant", make.values([2, 2], "int64"), None, 4)
    yield Sample("integers", make.values([0, 1, 2, 3], "int32"), None, 2, 0.5, 2.5)
    yield Sample("nan", make.values([2, np.nan]), None, 4, 0.0, 3.0)
    yield Sample("endless", make.values([2, np.inf]), None).raises(ValueError, "not finite")
    yield Sample("no_bins", make([2]), None, 0).raises(ValueError, "0 bins")
