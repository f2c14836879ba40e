"""Reducing groups of rows, as graph networks do."""

from __future__ import annotations

import numpy as np

from ..base.dtypes import INDICES, INT32, REALS
from .declare import Array, IntArray, Op, Tensor, TensorType, op, ops
from .rules import differ, known, require_choice, unknown
from .sampling import Make, Sample, Samples

_REDUCERS = {"SUM": np.add, "MEAN": np.add, "MAX": np.maximum, "MIN": np.minimum}


def _check_groups(op: Op, x: TensorType, reduction: str, **indices: TensorType) -> None:
    require_choice(op, "the reduction", reduction, *_REDUCERS)
    if not x.ndim:
        raise ValueError(f"{op.name}: x must have rows, but is 0-D.")
    for name, type in indices.items():
        if (
            type.dtype not in INDICES
            or type.ndim not in (1, 2)
            or (type.ndim == 2 and differ(type.shape[1], 1))
        ):
            raise ValueError(f"{op.name}: {name} must be a column of int32 or int64, but is {type}.")


def _within(op: Op, name: str, index: Array, bound: int) -> Array:
    if (outside := index[(index < 0) | (index >= bound)]).size:
        raise ValueError(f"{op.name}: {name} holds {outside[0]}, but must be in [0, {bound}).")
    return index.ravel()


def _reduce(rows: Array, groups: Array, count: int, reduction: str) -> tuple[Array, Array]:
    """Return each group's result, which is 0 for an empty one, and its number of rows."""
    out, sizes = np.zeros((count, *rows.shape[1:]), rows.dtype), np.bincount(groups, minlength=count)
    if reduction in ("MAX", "MIN"):
        out[groups] = rows
    _REDUCERS[reduction].at(out, groups, rows)
    if reduction == "MEAN":
        out = out / np.maximum(sizes, 1).reshape(-1, *[1] * (out.ndim - 1))
    return out, sizes


def _column(index: Tensor) -> Tensor:
    return ops.reshape(index, (-1,))


def _rows_grad(out_grad: Tensor, rows: Tensor, groups: Tensor, out: Tensor, reduction: str) -> Tensor:
    """As in Paddle, every row that ties for a group's maximum or minimum gets the whole gradient."""
    if reduction == "MEAN":
        sizes = ops.index_add(ops.full_like(out, 0), groups, ops.full_like(rows, 1))
        out_grad = out_grad / ops.maximum(sizes, 1)
    grad = ops.gather(out_grad, groups)
    return (
        grad if reduction in ("SUM", "MEAN") else ops.where(ops.equal(rows, ops.gather(out, groups)), grad, 0)
    )


def _segment_pool_type(
    op: Op, x: TensorType, segment_ids: TensorType, pooltype: str
) -> tuple[TensorType, None]:
    _check_groups(op, x, pooltype, segment_ids=segment_ids)
    if differ(x.shape[0], segment_ids.shape[0]):
        raise ValueError(f"segment_pool: x has {x.shape[0]} rows, but there are {segment_ids.shape[0]} ids.")
    return TensorType((unknown(), *x.shape[1:]), x.dtype), None


@op(infer=_segment_pool_type, outputs=["out", "summed_ids"], dtypes=REALS, data_dependent=True)
def segment_pool(x: Array, segment_ids: Array, pooltype: str = "SUM") -> tuple[Array, None]:
    count = int(segment_ids.max(initial=-1)) + 1
    return _reduce(x, _within(segment_pool, "segment_ids", segment_ids, count), count, pooltype)[0], None


@segment_pool.gradient("x")
def segment_pool_grad(out_grad: Tensor, x: Tensor, segment_ids: Tensor, out: Tensor, pooltype: str) -> Tensor:
    return _rows_grad(out_grad, x, _column(segment_ids), out, pooltype)


@segment_pool.samples
def segment_pool_samples(make: Make) -> Samples:
    for pooltype in _REDUCERS:
        yield Sample(pooltype, make([5, 2]), make.values([0, 0, 2, 2, 3], "int32"), pooltype)
    yield Sample("negative", make([2, 2]), make.values([-1, 0], "int64")).raises(ValueError, "holds -1")


def _send_u_recv_type(
    op: Op, x: TensorType, src_index: TensorType, dst_index: TensorType, reduce_op: str, out_size: IntArray
) -> tuple[TensorType, TensorType | None]:
    _check_groups(op, x, reduce_op, src_index=src_index, dst_index=dst_index)
    if differ(src_index.shape[0], dst_index.shape[0]):
        raise ValueError(f"send_u_recv: {src_index.shape[0]} sources have {dst_index.shape[0]} destinations.")
    count = _node_count(x.shape[0], out_size) if known(*out_size) else unknown()
    counts = TensorType((count,), INT32) if reduce_op == "MEAN" else None
    return TensorType((count, *x.shape[1:]), x.dtype), counts


def _node_count(rows: int, out_size: IntArray) -> int:
    return out_size[0] if out_size and out_size[0] > 0 else rows


@op(infer=_send_u_recv_type, outputs=["out", "dst_count"], dtypes=REALS)
def send_u_recv(
    x: Array, src_index: Array, dst_index: Array, reduce_op: str = "SUM", out_size: IntArray = (0,)
) -> tuple[Array, Array | None]:
    """Send each edge's source row to its destination, and reduce what arrives at each."""
    count = _node_count(len(x), out_size)
    messages = x[_within(send_u_recv, "src_index", src_index, len(x))]
    out, sizes = _reduce(messages, _within(send_u_recv, "dst_index", dst_index, count), count, reduce_op)
    return out, sizes if reduce_op == "MEAN" else None


@send_u_recv.gradient("x")
def send_u_recv_grad(
    out_grad: Tensor, x: Tensor, src_index: Tensor, dst_index: Tensor, out: Tensor, reduce_op: str
) -> Tensor:
    sources = _column(src_index)
    grad = _rows_grad(out_grad, ops.gather(x, sources), _column(dst_index), out, reduce_op)
    return ops.index_add(ops.full_like(x, 0), sources, grad)


@send_u_recv.samples
def send_u_recv_samples(make: Make) -> Samples:
    edges = make.values([0, 1, 2, 0], "int64"), make.values([1, 2, 1, 0], "int64")
    for reduce_op in _REDUCERS:
        yield Sample(reduce_op, make([4, 2]), *edges, reduce_op)
    yield Sample("out_size", make([4, 2]), *edges, "MEAN", [6])
    yield Sample("outside", make([2, 2]), *edges).raises(ValueError, "src_index holds 2")
