"""Reading the elements that an index tensor names."""

from __future__ import annotations

import numpy as np

from .declare import Array, Op, Scalar, Tensor, TensorType, composite, op, ops
from .indices import check_range, flat_rows, require_index_dtype, require_row_index, selected_by_coordinates
from .joining import common_sizes
from .rules import broadcast_shapes, differ, known, normalize_axis, require_rank, unknown
from .sampling import Make, Sample, Samples


def _gather_type(op: Op, x: TensorType, index: TensorType, axis: int) -> TensorType:
    require_row_index(op, x, index)
    if not known(axis):
        return TensorType(tuple(unknown() for _ in (*x.shape[1:], *index.shape[:1])), x.dtype)
    axis = normalize_axis(op, int(axis), x.ndim)
    return TensorType((*x.shape[:axis], *index.shape[:1], *x.shape[axis + 1 :]), x.dtype)


@op(infer=_gather_type)
def gather(x: Array, index: Array, axis: Scalar = 0) -> Array:
    check_range(gather.name, index, x.shape[int(axis)])
    return np.take(x, index.reshape(index.shape[:1]), int(axis))


@gather.gradient("x")
def gather_grad(out_grad: Tensor, x_type: TensorType, index: Tensor, axis: int) -> Tensor:
    rows = out_grad if index.ndim else ops.unsqueeze(out_grad, int(axis))
    zeros = ops.full(x_type.shape, 0, out_grad.dtype)
    return ops.index_add(zeros, ops.flatten(index, 0, -1), rows, int(axis))


@gather.samples
def gather_samples(make: Make) -> Samples:
    yield Sample("rows", make([4, 2]), make.values([3, 0, 3], "int64"))
    yield Sample("middle_axis", make([2, 3, 2]), make.values([2, -3], "int32"), 1)
    yield Sample("column_index", make([3, 2]), make.values([[2], [-2]], "int64"))
    yield Sample("zero_dim_index", make([2, 3]), make.values(1, "int64"), -1)
    yield Sample("no_indices", make([3, 2]), make.values([], "int64"))
    yield Sample("too_big", make([3]), make.values([0, 3], "int64")).raises(IndexError, r"index 3 .*3\)")
    yield Sample("too_small", make([3]), make.values([-4], "int64")).raises(IndexError, "index -4")
    yield Sample("float_index", make([3]), make([1])).raises(ValueError, "index is float32")


@composite()
def index_select(x: Tensor, index: Tensor, axis: int = 0) -> Tensor:
    require_rank(index_select, "index", index.tensor_type, 1, 2)
    return ops.gather(x, index, axis)


@index_select.samples
def index_select_samples(make: Make) -> Samples:
    yield Sample("rows", make([3, 2]), make.values([2, 0, 2], "int64"))
    yield Sample("from_the_end", make([2, 3]), make.values([-1, 1], "int32"), -1).without_gradient(
        "Paddle's sends a negative index's share to the wrong place"
    )
    yield Sample("too_big", make([3]), make.values([3], "int64")).raises(ValueError, "index 3")


def _gather_nd_type(op: Op, x: TensorType, index: TensorType) -> TensorType:
    return TensorType(selected_by_coordinates(op, x, index), x.dtype)


@composite(infer=_gather_nd_type)
def gather_nd(x: Tensor, index: Tensor) -> Tensor:
    shape = selected_by_coordinates(gather_nd, x.tensor_type, index.tensor_type)
    return ops.reshape(ops.gather(*flat_rows(gather_nd, x, index)), shape)


@gather_nd.samples
def gather_nd_samples(make: Make) -> Samples:
    yield Sample("rows", make([3, 2]), make.values([[2], [-3], [2]], "int64"))
    yield Sample("elements", make([2, 3, 2]), make.values([[[1, -1]], [[0, 1]]], "int32"))
    yield Sample("one_element", make([2, 3]), make.values([1, 1], "int64"))
    yield Sample("no_coordinates", make([3]), make.values([[], []], "int64"))
    yield Sample("no_indices", make([3, 2]), make.integers([0, 2], 0, 1))
    yield Sample("too_big", make([3, 2]), make.values([[0, 2]], "int64")).raises(
        ValueError, r"gather_nd: index 2 .*2\)"
    )
    yield Sample("too_deep", make([3]), make.values([[0, 0]], "int64")).raises(
        ValueError, "at most 1 coordinates"
    )


@composite(data_dependent=True)
def masked_select(x: Tensor, mask: Tensor) -> Tensor:
    if mask.dtype != np.bool_:
        raise ValueError(f"masked_select: mask is {mask.dtype.name}, but must be bool.")
    shape = broadcast_shapes(masked_select, x.shape, mask.shape)
    x, mask = (ops.flatten(ops.expand(item, shape), 0, -1) for item in (x, mask))
    return ops.gather(x, ops.nonzero(mask))


@masked_select.samples
def masked_select_samples(make: Make) -> Samples:
    yield Sample("matrix", make([3, 4]), make.bools([3, 4]))
    yield Sample("broadcast", make([3]), make.values([[True], [True]], "bool"))
    yield Sample("nothing", make([2]), make.values([False, False], "bool"))
    yield Sample("float_mask", make([2]), make([2])).raises(ValueError, "must be bool")


def _multiplex_type(op: Op, inputs: list[TensorType], index: TensorType) -> TensorType:
    require_index_dtype(op, "index", index)
    sizes = common_sizes(op, inputs)
    if not sizes or index.ndim != 2 or differ(index.shape[1], 1) or differ(index.shape[0], sizes[0]):
        raise ValueError(
            f"multiplex: index must be a column with an entry per row of the inputs, but it has shape "
            f"{list(index.shape)} and they have {sizes}."
        )
    return TensorType(tuple(sizes), inputs[0].dtype)


@composite(infer=_multiplex_type)
def multiplex(inputs: list[Tensor], index: Tensor) -> Tensor:
    """Row i comes from `inputs[index[i]]`."""
    rows = index.shape[0]
    chosen = ops.wrap_index(ops.flatten(index, 0, 1), len(inputs), "multiplex", from_end=False)
    return ops.gather(ops.concat(inputs), chosen * rows + np.arange(rows, dtype=np.int64))


@multiplex.samples
def multiplex_samples(make: Make) -> Samples:
    yield Sample("rows", [make([3, 2]), make([3, 2])], make.values([[1], [0], [1]], "int32"))
    yield Sample("too_big", [make([1, 2]), make([1, 2])], make.values([[2]], "int32")).raises(
        ValueError, "multiplex: index 2"
    )


def _gather_tree_type(op: Op, ids: TensorType, parents: TensorType) -> TensorType:
    require_rank(op, "ids", ids, 3)
    require_index_dtype(op, "parents", parents)
    return TensorType(tuple(common_sizes(op, [ids, parents])), ids.dtype)


@op(infer=_gather_tree_type)
def gather_tree(ids: Array, parents: Array) -> Array:
    """Follow each beam back from the last step. The axes are step, batch and beam."""
    out = ids.copy()
    beams = np.broadcast_to(np.arange(ids.shape[2]), ids.shape[1:])
    for step in range(len(ids) - 1, 0, -1):
        beams = np.take_along_axis(parents[step], beams, 1)
        check_range(gather_tree.name, beams, ids.shape[2], from_end=False)
        out[step - 1] = np.take_along_axis(ids[step - 1], beams, 1)
    return out


@gather_tree.samples
def gather_tree_samples(make: Make) -> Samples:
    yield Sample("beams", make.integers([4, 2, 3], 0, 99), make.integers([4, 2, 3], 0, 3))
    yield Sample("bad_parent", make.integers([2, 1, 2], 0, 9), make.integers([2, 1, 2], 2, 3)).raises(
        ValueError, "index 2"
    )


def _embedding_type(op: Op, x: TensorType, weight: TensorType) -> TensorType:
    require_index_dtype(op, "x", x)
    require_rank(op, "weight", weight, 2)
    return TensorType((*x.shape, weight.shape[1]), weight.dtype)


@op(infer=_embedding_type)
def embedding(x: Array, weight: Array, padding_idx: int = -1, sparse: bool = False) -> Array:
    """An id equal to `padding_idx`, unless that is -1, gives zeros. `sparse` changes no value."""
    is_used = np.ones(x.shape, bool) if padding_idx == -1 else x != padding_idx
    check_range(embedding.name, x[is_used], len(weight), from_end=False)
    out = np.zeros((*x.shape, weight.shape[1]), weight.dtype)
    out[is_used] = weight[x[is_used]]
    return out


@embedding.gradient("weight")
def embedding_grad(out_grad: Tensor, x: Tensor, weight_type: TensorType, padding_idx: int) -> Tensor:
    ids = ops.flatten(x, 0, -1)
    rows = ops.flatten(out_grad, 0, -2) if x.ndim else ops.unsqueeze(out_grad, 0)
    if padding_idx != -1:
        is_used = ops.not_equal(ids, padding_idx)
        ids, rows = ops.where(is_used, ids, 0), ops.where(ops.unsqueeze(is_used, 1), rows, 0)
    return ops.index_add(ops.full(weight_type.shape, 0, out_grad.dtype), ids, rows)


@embedding.samples
def embedding_samples(make: Make) -> Samples:
    yield Sample("batch", make.integers([2, 3], 0, 4), make([4, 2]))
    yield Sample("padding", make.values([1, 0, 1, 2], "int32"), make([3, 2]), 1)
    yield Sample("zero_dim", make.values(2, "int64"), make([3, 2]))
    yield Sample("too_big", make.values([3], "int64"), make([3, 2])).raises(ValueError, r"3 .*\[0, 3\)")
    yield Sample("negative", make.values([-1], "int64"), make([3, 2])).raises(ValueError, "index -1")
