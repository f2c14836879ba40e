"""Ops that repeat a tensor's elements."""

from __future__ import annotations

import numpy as np

from ..ir.sizes import below, is_data
from .declare import Array, IntArray, Op, Tensor, TensorType, composite, op, ops
from .indices import require_index_dtype
from .ranges import counting_to
from .rules import broadcast_shapes, differ, known, normalize_axis, require_rank, unknown
from .sampling import Make, Sample, Samples

Shape = tuple[int, ...]


def _expanded(old: Shape, shape: Shape) -> Shape:
    """Resolve each -1 of `shape`, which keeps the old size."""
    added = len(shape) - len(old)
    new = list(shape)
    fits = added >= 0
    for axis, size in enumerate(shape if fits else ()):
        before = old[axis - added] if axis >= added else 1
        is_fixed = differ(before, 1)
        if not known(size):
            new[axis] = before if is_fixed else unknown() if is_data(size) and size is not before else size
        elif size == -1 and axis >= added:
            new[axis] = before
        elif size < 0 or (is_fixed and size != before):
            fits = False
    if not fits:
        raise ValueError(
            f"expand: x of shape {list(old)} cannot expand to {list(shape)}. Only a size of 1 can change, "
            "and -1 can only keep the size of an axis that x has."
        )
    return tuple(new)


@op(infer=lambda x, shape: TensorType(_expanded(x.shape, shape), x.dtype))
def expand(x: Array, shape: IntArray = ()) -> Array:
    return np.broadcast_to(x, _expanded(x.shape, shape))


@expand.gradient("x")
def expand_grad(out_grad: Tensor) -> Tensor:
    return out_grad  # the tape sums over broadcast axes


@expand.samples
def expand_samples(make: Make) -> Samples:
    yield Sample("new_axis", make([3, 1]), [2, -1, 2])
    yield Sample("same", make([2, 3]), [2, 3])
    yield Sample("zero_dim", make([]), [2])
    yield Sample("to_empty", make([1, 3]), [0, 3])
    yield Sample("not_one", make([2]), [4]).raises(ValueError, r"\[2\] cannot expand to \[4\]")
    yield Sample("fewer_axes", make([1, 2]), [2]).raises(ValueError, "cannot expand")
    yield Sample("kept_new_axis", make([2]), [-1, 2]).raises(ValueError, "cannot expand")


def copy_of(x: Tensor) -> Tensor:
    """Keep a composite's result from aliasing its input. Only eager mode pays for this copy."""
    return ops.expand(x, [-1] * x.ndim)


@composite()
def expand_as(x: Tensor, y: Tensor | None = None, target_shape: tuple[int, ...] = ()) -> Tensor:
    """`target_shape` stands in for y's shape when y is not given."""
    return ops.expand(x, target_shape if y is None else y.shape)


@expand_as.samples
def expand_as_samples(make: Make) -> Samples:
    yield Sample("target_shape", make([1, 3]), None, [2, 3])
    yield Sample("tensor", make([3]), make.integers([2, 3], 0, 9), [2, 3])
    yield Sample("mismatch", make([2]), make([3])).raises(ValueError, "cannot expand")


@composite(outputs=["out*"])
def broadcast_tensors(input: list[Tensor]) -> list[Tensor]:
    shape = broadcast_shapes(broadcast_tensors, *(item.shape for item in input))
    return [ops.expand(item, shape) for item in input]


@broadcast_tensors.samples
def broadcast_tensors_samples(make: Make) -> Samples:
    yield Sample("three", [make([2, 1]), make([3]), make([])])
    yield Sample("mismatch", [make([2]), make([3])]).raises(ValueError, "do not broadcast")


@composite(outputs=["out*"])
def meshgrid(inputs: list[Tensor]) -> list[Tensor]:
    for item in inputs:
        require_rank(meshgrid, "each input", item.tensor_type, 0, 1)
    shape = [item.size for item in inputs]
    return [
        ops.expand(ops.reshape(item, [item.size] + [1] * (len(inputs) - 1 - axis)), shape)
        for axis, item in enumerate(inputs)
    ]


@meshgrid.samples
def meshgrid_samples(make: Make) -> Samples:
    yield Sample("three", [make([2]), make([3]), make([2])])
    yield Sample("zero_dim", [make([]), make([2])])
    yield Sample("matrix", [make([2, 2])]).raises(ValueError, "0 or 1 dimensions")


@composite()
def tile(x: Tensor, repeat_times: IntArray = ()) -> Tensor:
    if min(filter(known, repeat_times), default=0) < 0:
        raise ValueError(f"tile: repeat_times {list(repeat_times)} must not be negative.")
    sizes = (1,) * (len(repeat_times) - x.ndim) + x.shape
    counts = (1,) * (x.ndim - len(repeat_times)) + repeat_times
    spaced, repeated = [], []
    for size, count in zip(sizes, counts, strict=True):
        is_repeated = not known(count) or count != 1
        spaced += [1, size] if is_repeated else [size]
        repeated += [count, size] if is_repeated else [size]
    shape = [size * count for size, count in zip(sizes, counts, strict=True)]
    return ops.reshape(ops.expand(ops.reshape(x, spaced), repeated), shape)


@tile.samples
def tile_samples(make: Make) -> Samples:
    yield Sample("each_axis", make([2, 3]), [2, 2])
    yield Sample("last_axis", make([2, 2]), [3])
    yield Sample("new_axis", make([2]), [2, 1])
    yield Sample("zero_dim", make([]), [3])
    yield Sample("zero_times", make([2, 2]), [0, 1])
    yield Sample("negative", make([2]), [-1]).raises(ValueError, "must not be negative")


def _check_output_size(op: Op, output_size: int, total: int) -> None:
    if output_size != -1 and differ(output_size, total):
        raise ValueError(f"{op.name}: output_size is {output_size}, but the repeats add up to {total}.")


@composite()
def repeat_interleave(x: Tensor, repeats: int, axis: int, output_size: int = -1) -> Tensor:
    if below(repeats, 1) or not x.ndim:
        raise ValueError(
            f"repeat_interleave: x needs an axis and repeats must be positive, but x has shape "
            f"{list(x.shape)} and repeats is {repeats}."
        )
    axis = normalize_axis(repeat_interleave, axis, x.ndim)
    _check_output_size(repeat_interleave, output_size, x.shape[axis] * repeats)
    shape = (*x.shape[: axis + 1], repeats, *x.shape[axis + 1 :])
    return ops.flatten(ops.expand(ops.unsqueeze(x, axis + 1), shape), axis, axis + 1)


@repeat_interleave.samples
def repeat_interleave_samples(make: Make) -> Samples:
    yield Sample("rows", make([2, 3]), 2, 0)
    yield Sample("last_axis", make([2, 2]), 3, -1, 6)
    yield Sample("zero_times", make([2]), 0, 0).raises(ValueError, "must be positive")
    yield Sample("wrong_size", make([2]), 2, 0, 3).raises(ValueError, "add up to 4")


def _repeated_type(op: Op, x: TensorType, repeats: TensorType, axis: int) -> TensorType:
    require_index_dtype(op, "repeats", repeats)
    axis = normalize_axis(op, axis, x.ndim)
    if not x.ndim or repeats.ndim != 1 or differ(repeats.shape[0], x.shape[axis]):
        raise ValueError(
            f"{op.name}: repeats has shape {list(repeats.shape)}, but needs one count for each index on axis "
            f"{axis} of shape {list(x.shape)}."
        )
    return TensorType((*x.shape[:axis], unknown(), *x.shape[axis + 1 :]), x.dtype)


@op(infer=_repeated_type, data_dependent=True)
def repeat_interleave_with_tensor_index(x: Array, repeats: Array, axis: int, output_size: int = -1) -> Array:
    op = repeat_interleave_with_tensor_index
    if (repeats < 0).any():
        raise ValueError(f"{op.name}: repeats must not be negative, but holds {repeats.min()}.")
    if repeats.sum(dtype=np.float64) >= 2**62:  # NumPy's own total would wrap around
        raise ValueError(f"{op.name}: repeats holds {repeats.max()}, which is more than any tensor can have.")
    _check_output_size(op, output_size, int(repeats.sum()))
    return np.repeat(x, repeats, axis)


@repeat_interleave_with_tensor_index.gradient("x")
def repeat_interleave_grad(out_grad: Tensor, x_type: TensorType, repeats: Tensor, axis: int) -> Tensor:
    sources = ops.repeat_interleave_with_tensor_index(counting_to(x_type.shape[axis]), repeats, 0)
    return ops.index_add(ops.full(x_type.shape, 0, out_grad.dtype), sources, out_grad, axis)


@repeat_interleave_with_tensor_index.samples
def repeat_interleave_with_tensor_index_samples(make: Make) -> Samples:
    yield Sample("columns", make([2, 3]), make.values([2, 0, 3], "int64"), -1)
    yield Sample("sized", make([2]), make.values([2, 1], "int32"), 0, 3)
    yield Sample("negative", make([1]), make.values([-1], "int64"), 0).raises(ValueError, "holds -1")
    yield Sample("too_few", make([2]), make.values([1], "int64"), 0).raises(ValueError, "one count for each")
