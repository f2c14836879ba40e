"""Checks and arithmetic on index tensors, shared by the ops that gather and scatter."""

from __future__ import annotations

import math

from ..base.dtypes import INDICES, INT64
from ..base.errors import IndexRangeError
from .declare import Array, Op, Scalar, Tensor, TensorType, op, ops
from .rules import differ
from .sampling import Make, Sample, Samples


def require_index_dtype(op: Op, name: str, type: TensorType) -> None:
    if type.dtype not in INDICES:
        raise ValueError(f"{op.name}: {name} is {type.dtype.name}, but must be int32 or int64.")


def require_row_index(op: Op, x: TensorType, index: TensorType) -> None:
    """Check an index that names whole slices of x, as those of gather and scatter do."""
    require_index_dtype(op, "index", index)
    if not x.ndim or index.ndim > 2 or (index.ndim == 2 and differ(index.shape[1], 1)):
        raise ValueError(
            f"{op.name}: x needs an axis, and index must have shape [], [n] or [n, 1], but their shapes are "
            f"{list(x.shape)} and {list(index.shape)}."
        )


def check_range(op_name: str, index: Array, size: int, *, from_end: bool = True, what: str = "index") -> None:
    """Raise unless every index fits an axis of `size`. `from_end` allows negative ones."""
    low = -size if from_end else 0
    outside = index[(index < low) | (index >= size)]
    if outside.size:
        raise IndexRangeError(
            f"{op_name}: {what} {outside[0]} is out of range. It must be in [{low}, {size})."
        )


@op(infer=lambda index: TensorType(index.shape, INT64), dtypes=INDICES)
def wrap_index(index: Array, size: Scalar, op_name: str, from_end: bool = True, what: str = "index") -> Array:
    """Check indices for `op_name`, and count them from the front. A graph keeps only a check that is used."""
    check_range(op_name, index, size, from_end=from_end, what=what)
    return index.astype(INT64) + size * (index < 0)


@wrap_index.samples
def wrap_index_samples(make: Make) -> Samples:
    index = make.values([2, -3, -1], "int32")
    yield Sample("both_ends", index, 3, "take").expecting(
        make.values([2, 0, 2], "int64"), "not an op of Paddle's"
    )
    yield Sample("too_big", index, 2, "take").raises(IndexError, r"take: index 2 .* \[-2, 2\)")
    yield Sample("negative", index, 3, "take", False).raises(ValueError, r"take: index -3 .* \[0, 3\)")


def checked_lengths(op_name: str, lengths: Tensor, longest: int, what: str = "length") -> Tensor:
    """Return lengths as int64. Each must be from 0 to `longest`."""
    return ops.wrap_index(lengths, longest + 1, op_name, False, what)


def selected_by_coordinates(op: Op, x: TensorType, index: TensorType) -> tuple[int, ...]:
    """Return the shape of what `index` selects, when its last axis holds coordinates on x's leading axes."""
    require_index_dtype(op, "index", index)
    if not index.ndim or index.shape[-1] > x.ndim:
        raise ValueError(
            f"{op.name}: x of shape {list(x.shape)} takes at most {x.ndim} coordinates, on the last axis of "
            f"the index, but that has shape {list(index.shape)}."
        )
    return (*index.shape[:-1], *x.shape[index.shape[-1] :])


def flat_rows(op: Op, x: Tensor, index: Tensor) -> tuple[Tensor, Tensor]:
    """Merge the axes of x that the coordinates in `index` cover. Return that, and the rows that they name."""
    depth, count = index.shape[-1], math.prod(index.shape[:-1])
    if not depth:
        return ops.unsqueeze(x, 0), ops.full([count], 0, INT64)
    if depth == 1:
        return x, ops.reshape(index, [count])
    columns = ops.unbind(ops.reshape(index, [count, depth]), 1)
    rows = ops.wrap_index(columns[0], x.shape[0], op.name)
    for column, size in zip(columns[1:], x.shape[1:], strict=False):
        rows = rows * size + ops.wrap_index(column, size, op.name)
    return ops.flatten(x, 0, depth - 1), rows
