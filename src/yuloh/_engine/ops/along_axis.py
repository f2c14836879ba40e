"""Reading and writing elements whose index along one axis is given for each position on the others."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ..base.dtypes import INEXACT
from .declare import Array, Op, Tensor, TensorType, composite, op, ops
from .indices import check_range, require_index_dtype
from .ranges import counting_to
from .rules import differ, known, normalize_axis, require_choice, require_rank
from .sampling import Make, Sample, Samples


def _exceeds(inner: tuple[int, ...], outer: tuple[int, ...], free_axis: int | None = None) -> bool:
    pairs = (pair for axis, pair in enumerate(zip(inner, outer, strict=True)) if axis != free_axis)
    return len(inner) != len(outer) or any(known(a, b) and a > b for a, b in pairs)


def _taken_type(op: Op, arr: TensorType, indices: TensorType, axis: int) -> TensorType:
    require_index_dtype(op, "indices", indices)
    if not arr.ndim or _exceeds(indices.shape, arr.shape, normalize_axis(op, axis, arr.ndim)):
        raise ValueError(
            f"{op.name}: indices of shape {list(indices.shape)} do not suit arr of shape {list(arr.shape)}. "
            f"They need the same rank, at least 1, and may be longer only on axis {axis}."
        )
    return TensorType(indices.shape, arr.dtype)


def _take(x: Tensor, index: Tensor, axis: int) -> Tensor:
    """Gather from the flattened x. `index` has been checked and counts from the front."""
    strides = [math.prod(x.shape[later + 1 :]) for later in range(x.ndim)]
    grids: Any
    if known(*index.shape, *strides):
        grids = np.indices(index.shape, np.int64, sparse=True)
    else:
        grids = [
            ops.reshape(counting_to(size), [size] + [1] * (x.ndim - 1 - other))
            for other, size in enumerate(index.shape)
        ]
    starts = sum(
        grid * stride
        for other, (grid, stride) in enumerate(zip(grids, strides, strict=True))
        if other != axis
    )
    positions = ops.flatten(index * strides[axis] + starts, 0, -1)
    return ops.reshape(ops.gather(ops.flatten(x, 0, -1), positions), index.shape)


@composite(infer=_taken_type)
def take_along_axis(arr: Tensor, indices: Tensor, axis: int) -> Tensor:
    return _take(arr, ops.wrap_index(indices, arr.shape[axis], "take_along_axis"), axis % arr.ndim)


@take_along_axis.samples
def take_along_axis_samples(make: Make) -> Samples:
    yield Sample("middle_axis", make([2, 3, 2]), make.integers([2, 4, 2], 0, 3), 1)
    yield Sample("from_the_end", make([2, 3]), make.values([[-1], [-3]], "int32"), 1)
    yield Sample("last_axis", make.values([[1, 2]]), make.values([[1]], "int64"), -1).expecting(
        make.values([[2]]), "Paddle counts the axis from the front before it calls the op"
    )
    yield Sample("shorter", make([3, 3]), make.integers([2, 2], 0, 3), 0)
    yield Sample("vector", make([3]), make.values([2, 2], "int64"), 0)
    yield Sample("too_big", make([3]), make.values([3], "int64"), 0).raises(
        IndexError, "take_along_axis: index 3"
    )
    yield Sample("longer", make([1, 3]), make.integers([2, 1], 0, 3), 1).raises(ValueError, "only on axis 1")


def _index_sample_type(op: Op, x: TensorType, index: TensorType) -> TensorType:
    require_rank(op, "x", x, 2)
    require_rank(op, "index", index, 2)
    require_index_dtype(op, "index", index)
    if differ(x.shape[0], index.shape[0]):
        raise ValueError(f"index_sample: x has {x.shape[0]} rows, but index has {index.shape[0]}.")
    return TensorType(index.shape, x.dtype)


@composite(infer=_index_sample_type)
def index_sample(x: Tensor, index: Tensor) -> Tensor:
    return _take(x, ops.wrap_index(index, x.shape[1], "index_sample", from_end=False), 1)


@index_sample.samples
def index_sample_samples(make: Make) -> Samples:
    yield Sample("rows", make([2, 3]), make.integers([2, 4], 0, 3, "int32"))
    yield Sample("negative", make([1, 3]), make.values([[-1]], "int64")).raises(ValueError, "index -1")
    yield Sample("rows_differ", make([2, 3]), make.values([[1]], "int64")).raises(ValueError, "2 rows")


_REDUCERS: dict[str, Any] = {
    "add": np.add,
    "mean": np.add,
    "mul": np.multiply,
    "multiply": np.multiply,
    "amax": np.maximum,
    "amin": np.minimum,
}


def _put_type(
    op: Op, arr: TensorType, indices: TensorType, values: TensorType, axis: int, reduce: str
) -> TensorType:
    require_choice(op, "reduce", reduce, "assign", *_REDUCERS)
    _taken_type(op, arr, indices, axis)
    if _exceeds(indices.shape, values.shape):
        raise ValueError(
            f"put_along_axis: values of shape {list(values.shape)} do not cover indices of shape "
            f"{list(indices.shape)}. Broadcast them first."
        )
    return arr


@op(infer=_put_type)
def put_along_axis(
    arr: Array, indices: Array, values: Array, axis: int, reduce: str = "assign", include_self: bool = True
) -> Array:
    """Without `include_self`, an element that gets any value does not count its old one."""
    check_range(put_along_axis.name, indices, arr.shape[axis])
    grids: list[Array] = list(np.indices(indices.shape, sparse=True))
    values = values[tuple(grids)].astype(arr.dtype)
    grids[axis] = indices
    places, out = tuple(grids), arr.copy()
    if reduce == "assign":
        out[places] = values
        return out
    reducer = _REDUCERS[reduce]
    if not include_self:
        out[places] = values if reducer.identity is None else reducer.identity
    reducer.at(out, places, values)
    if reduce != "mean":
        return out
    counts = np.zeros(arr.shape, np.int64)
    np.add.at(counts, places, 1)
    counts = np.maximum(counts + include_self, 1)
    return out / counts if arr.dtype in INEXACT else out // counts


@put_along_axis.gradient("arr", "values")
def put_along_axis_grad(
    out_grad: Tensor,
    out: Tensor,
    arr: Tensor,
    indices: Tensor,
    values: Tensor,
    axis: int,
    reduce: str,
    include_self: bool,
) -> tuple[Tensor, Tensor]:
    spare = [size - used for size, used in zip(values.shape, indices.shape, strict=True)]
    values = ops.slice(values, tuple(range(arr.ndim)), [0] * arr.ndim, indices.shape)
    ones, every = ops.full_like(arr, 1), ops.full_like(values, 1)

    def put(target: Tensor, source: Tensor, how: str = "assign") -> Tensor:
        return ops.put_along_axis(target, indices, source, axis, how)

    def take(source: Tensor) -> Tensor:
        return ops.take_along_axis(source, indices, axis)

    def flag(condition: Tensor) -> Tensor:
        return ops.cast(condition, arr.dtype)

    # Which of the old elements have a part in the result.
    kept = ones if include_self and reduce != "assign" else put(ones, every * 0)
    if reduce == "assign":
        order = ops.reshape(np.arange(values.size, dtype=np.int64), values.shape)
        is_last = ops.equal(take(put(ops.full(arr.shape, 0, order.dtype), order)), order)
        arr_grad, values_grad = out_grad * kept, take(out_grad) * flag(is_last)
    elif reduce in ("mul", "multiply"):
        is_zero = flag(ops.equal(values, 0))
        nonzero = ops.where(is_zero > 0, 1, values)
        others = take(out_grad * put(ops.where(kept > 0, arr, 1), nonzero, "mul")) / nonzero
        other_zeros = take(put(ones * 0, is_zero, "add")) - is_zero
        # Beside one other zero the gradient is 0, but it moves with that zero.
        zeros = ops.where(is_zero > 0, values, 0)
        other_zero = take(put(ones * 0, zeros, "add")) - zeros
        values_grad = ops.where(other_zeros > 0, other_zero * ops.where(other_zeros > 1, 0, others), others)
        arr_grad = out_grad * put(kept, values, "mul")
    else:
        if reduce in ("amax", "amin"):  # ties share the gradient
            kept, every = kept * flag(ops.equal(arr, out)), flag(ops.equal(values, take(out)))
        share = out_grad if reduce == "add" else out_grad / put(kept, every, "add")
        arr_grad, values_grad = share * kept, take(share) * every
    return arr_grad, ops.pad(values_grad, [width for after in spare for width in (0, after)])


@put_along_axis.samples
def put_along_axis_samples(make: Make) -> Samples:
    index = make.values([[2, 0, 2], [1, 1, 1]], "int64")
    for reduce in ("assign", "add", "mean", "mul", "amax", "amin"):
        yield Sample(reduce, make([2, 4]), index, make([2, 3]), 1, reduce)
        yield Sample(f"{reduce}_without_self", make([2, 4]), index, make([2, 3]), 1, reduce, False)
    yield Sample(
        "from_the_end", make([3, 2]), make.values([[-1, 0]], "int32"), make([1, 2]), 0
    ).without_gradient("Paddle's corrupts its heap")
    yield Sample(
        "spare_values", make([3, 2]), make.values([[2]], "int64"), make([2, 2]), 0, "add"
    ).without_gradient("Paddle's has the shape of the indices")
    yield Sample("integer_mean", make.integers([2, 4], -9, 9), index, make.integers([2, 3], -9, 9), 1, "mean")
    yield Sample("too_big", make([2, 2]), index, make([2, 3]), 1).raises(IndexError, "index 2")
    yield Sample("few_values", make([2, 4]), index, make([2, 1]), 1).raises(ValueError, "do not cover")
