"""Writing to, or adding into, the elements that an index tensor names."""

from __future__ import annotations

import numpy as np

from .declare import Array, Op, Tensor, TensorType, composite, op, ops
from .indices import check_range, flat_rows, require_index_dtype, require_row_index, selected_by_coordinates
from .rules import broadcast_shapes, differ, known, normalize_axis, require_rank, same_as
from .sampling import Make, Sample, Samples


def _require_shape(op: Op, name: str, type: TensorType, wanted: tuple[int, ...]) -> None:
    if type.ndim != len(wanted) or any(map(differ, type.shape, wanted)):
        raise ValueError(
            f"{op.name}: {name} has shape {list(type.shape)}, but x and the index need {list(wanted)}."
        )


def _index_add_type(op: Op, x: TensorType, index: TensorType, add_value: TensorType, axis: int) -> TensorType:
    require_index_dtype(op, "index", index)
    require_rank(op, "index", index, 1)
    if not x.ndim:
        raise ValueError("index_add: x is 0-D, and has no axis to index.")
    axis = normalize_axis(op, axis, x.ndim)
    _require_shape(op, "add_value", add_value, (*x.shape[:axis], *index.shape, *x.shape[axis + 1 :]))
    return x


@op(infer=_index_add_type)
def index_add(x: Array, index: Array, add_value: Array, axis: int = 0) -> Array:
    check_range(index_add.name, index, x.shape[axis])
    out = x.copy()
    np.add.at(np.moveaxis(out, axis, 0), index, np.moveaxis(add_value, axis, 0))
    return out


@index_add.gradient("x")
def index_add_x_grad(out_grad: Tensor) -> Tensor:
    return out_grad


@index_add.gradient("add_value")
def index_add_value_grad(out_grad: Tensor, index: Tensor, axis: int) -> Tensor:
    return ops.gather(out_grad, index, axis)


@index_add.samples
def index_add_samples(make: Make) -> Samples:
    yield Sample("repeated", make([3, 2]), make.values([2, 0, 2], "int64"), make([3, 2]))
    yield Sample("last_axis", make([2, 3]), make.values([1], "int32"), make([2, 1]), -1)
    yield Sample("too_big", make([3]), make.values([3], "int64"), make([1])).raises(ValueError, "index 3")
    yield Sample("mismatch", make([3]), make.values([0], "int64"), make([2])).raises(
        ValueError, r"need \[1\]"
    )


def _scatter_type(op: Op, x: TensorType, index: TensorType, updates: TensorType) -> TensorType:
    require_row_index(op, x, index)
    rows = index.shape[:1]
    if rows and updates.ndim and not (known(*rows, updates.shape[0]) and rows > updates.shape[:1]):
        rows = updates.shape[:1]  # Paddle ignores spare rows
    _require_shape(op, "updates", updates, (*rows, *x.shape[1:]))
    return x


@op(infer=_scatter_type)
def scatter(x: Array, index: Array, updates: Array, overwrite: bool = True) -> Array:
    """Replace rows. A row that is named twice gets the last update, or without `overwrite` their sum."""
    check_range(scatter.name, index, len(x))
    rows = updates[: len(index)] if index.ndim else updates[np.newaxis]
    out = x.copy()
    out[index.ravel()] = rows if overwrite else 0
    if not overwrite:
        np.add.at(out, index.ravel(), rows)
    return out


@scatter.gradient("x")
def scatter_x_grad(out_grad: Tensor, index: Tensor, updates_type: TensorType) -> Tensor:
    return ops.scatter(out_grad, index, ops.full(updates_type.shape, 0, out_grad.dtype))


@scatter.gradient("updates")
def scatter_updates_grad(out_grad: Tensor, index: Tensor, updates_type: TensorType) -> Tensor:
    # As in Paddle, an update that a later one overwrites still gets the row's gradient.
    rows = ops.gather(out_grad, index)
    if not index.ndim or not differ(updates_type.shape[0], index.shape[0]):
        return rows
    return ops.pad(rows, [0, updates_type.shape[0] - index.shape[0]] + [0, 0] * (rows.ndim - 1))


@scatter.samples
def scatter_samples(make: Make) -> Samples:
    twice = make.values([2, 0, -1], "int64")
    yield Sample("rows", make([3, 2]), make.values([2, 0], "int32"), make([2, 2]))
    yield Sample("last_wins", make([3, 2]), twice, make([3, 2])).without_gradient(
        "Paddle's is not the derivative"
    )
    yield Sample("summed", make([3, 2]), twice, make([3, 2]), False)
    yield Sample("zero_dim_index", make([3, 2]), make.values(1, "int64"), make([2]))
    yield Sample("column_index", make([3]), make.values([[1]], "int64"), make([1]))
    yield Sample("spare_rows", make([3]), make.values([1], "int64"), make([2])).without_gradient(
        "Paddle's has the wrong shape"
    )
    yield Sample("too_big", make([3]), make.values([3], "int64"), make([1])).raises(IndexError, "index 3")
    yield Sample("too_few", make([3]), twice, make([2])).raises(ValueError, r"need \[3\]")


def _scatter_nd_add_type(op: Op, x: TensorType, index: TensorType, updates: TensorType) -> TensorType:
    _require_shape(op, "updates", updates, selected_by_coordinates(op, x, index))
    return x


@composite(infer=_scatter_nd_add_type)
def scatter_nd_add(x: Tensor, index: Tensor, updates: Tensor) -> Tensor:
    table, rows = flat_rows(scatter_nd_add, x, index)
    return ops.reshape(
        ops.index_add(table, rows, ops.reshape(updates, (rows.size, *table.shape[1:]))), x.shape
    )


@scatter_nd_add.samples
def scatter_nd_add_samples(make: Make) -> Samples:
    yield Sample("rows", make([3, 2]), make.values([[2], [-1], [0]], "int64"), make([3, 2]))
    yield Sample("elements", make([2, 3]), make.values([[[1, 2], [0, 1]]], "int32"), make([1, 2]))
    yield Sample("no_coordinates", make([3]), make.values([[], []], "int64"), make([2, 3]))
    yield Sample("too_big", make([3, 2]), make.values([[0, 2]], "int64"), make([1])).raises(
        IndexError, "index 2"
    )
    yield Sample("mismatch", make([3, 2]), make.values([[0]], "int64"), make([1])).raises(
        ValueError, r"need \[1, 2\]"
    )


def _coordinates(x: Tensor, indices: list[Tensor]) -> Tensor:
    """Join one index per leading axis into coordinates. A mask stands for the places where it is true."""
    columns: list[Tensor] = []
    for index in indices:
        if index.dtype == np.bool_:
            covered = x.shape[len(columns) :][: index.ndim]
            _require_shape(index_put, "a mask", index.tensor_type, covered)
            if not index.ndim:
                raise ValueError("index_put: a mask needs at least one axis.")
            columns += ops.unbind(ops.nonzero(index), 1)
        else:
            require_index_dtype(index_put, "an index", index.tensor_type)
            columns.append(ops.cast(index, "int64"))
    shape = broadcast_shapes(index_put, *(column.shape for column in columns))
    return ops.stack([ops.expand(column, shape) for column in columns], -1)


@composite(infer=same_as("x"), data_dependent=True)
def index_put(x: Tensor, indices: list[Tensor], value: Tensor, accumulate: bool = False) -> Tensor:
    coordinates = _coordinates(x, indices)
    shape = selected_by_coordinates(index_put, x.tensor_type, coordinates.tensor_type)
    updates = ops.expand(value, (1,) * (value.ndim - len(shape)) + shape)
    table, rows = flat_rows(index_put, x, coordinates)
    write = ops.index_add if accumulate else ops.scatter
    return ops.reshape(write(table, rows, ops.reshape(updates, (rows.size, *table.shape[1:]))), x.shape)


@index_put.samples
def index_put_samples(make: Make) -> Samples:
    rows = make.values([1, 0], "int64")
    yield Sample("rows", make([3, 2]), [rows], make([2, 2]))
    yield Sample("broadcast", make([2, 3]), [rows.reshape(2, 1), make.values([-1, 0], "int64")], make([1]))
    yield Sample("accumulate", make([3]), [make.values([2, 2, 0], "int32")], make([3]), True)
    yield Sample("mask", make([2, 3, 2]), [make.values([[1, 0, 1], [0, 0, 1]], "bool")], make([2]))
    yield Sample("index_and_mask", make([2, 3]), [rows, make.values([0, 1, 1], "bool")], make([2]))
    yield Sample("false_mask", make([2]), [make.values([0, 0], "bool")], make([1]))
    yield Sample("too_big", make([1, 2]), [rows, rows], make([1])).raises(IndexError, "index_put: index 1")
    yield Sample("short_mask", make([3]), [make.bools([2])], make([1])).raises(ValueError, "a mask has shape")
