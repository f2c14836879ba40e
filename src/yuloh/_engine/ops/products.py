"""Matrix products, and products built on them."""

from __future__ import annotations

import functools

import numpy as np

from ..base.dtypes import INEXACT, NUMBERS
from .declare import Array, Op, Tensor, TensorType, composite, op, ops
from .elementwise import conjugate
from .matrix_rules import reporting, square_type
from .rules import broadcast_shapes, differ, known, normalize_axis, require_rank
from .sampling import Make, Sample, Samples


def _matmul_type(op: Op, x: TensorType, y: TensorType, transpose_x: bool, transpose_y: bool) -> TensorType:
    if x.dtype != y.dtype:
        raise ValueError(f"matmul: x is {x.dtype.name} and y is {y.dtype.name}. Cast one of them.")
    if not x.ndim or not y.ndim:
        raise ValueError(
            f"matmul: x and y need an axis, but have shapes {list(x.shape)} and {list(y.shape)}."
        )
    *rows, x_inner = x.shape[-2:][:: -1 if transpose_x else 1]
    y_inner, *columns = y.shape[-2:][:: -1 if transpose_y else 1]
    if differ(x_inner, y_inner):
        raise ValueError(
            f"matmul: inner sizes differ ({x_inner} and {y_inner}) for x of shape {list(x.shape)} and y of "
            f"shape {list(y.shape)}. Check transpose_x and transpose_y."
        )
    return TensorType((*broadcast_shapes(op, x.shape[:-2], y.shape[:-2]), *rows, *columns), x.dtype)


@op(infer=_matmul_type, dtypes=NUMBERS)
def matmul(x: Array, y: Array, transpose_x: bool = False, transpose_y: bool = False) -> Array:
    """Multiply matrices, broadcasting the axes before them. Transposing a vector changes nothing."""
    x = x.swapaxes(-1, -2) if transpose_x and x.ndim > 1 else x
    y = y.swapaxes(-1, -2) if transpose_y and y.ndim > 1 else y
    return np.matmul(x, y)


def _with_matrix_axes(out_grad: Tensor, x_ndim: int, y_ndim: int) -> Tensor:
    """Put back the axes of the product that a vector operand left out."""
    out_grad = ops.unsqueeze(out_grad, -1) if y_ndim == 1 else out_grad
    return ops.unsqueeze(out_grad, -2) if x_ndim == 1 else out_grad


@matmul.gradient("x")
def matmul_x_grad(
    out_grad: Tensor, x_type: TensorType, y: Tensor, transpose_x: bool, transpose_y: bool
) -> Tensor:
    out_grad = _with_matrix_axes(out_grad, x_type.ndim, y.ndim)
    if y.ndim == 1:
        y, transpose_y = ops.unsqueeze(y, -1), False
    if transpose_x and x_type.ndim > 1:
        return matmul(conjugate(y), out_grad, transpose_y, True)
    return matmul(out_grad, conjugate(y), False, not transpose_y)


@matmul.gradient("y")
def matmul_y_grad(
    out_grad: Tensor, x: Tensor, y_type: TensorType, transpose_x: bool, transpose_y: bool
) -> Tensor:
    out_grad = _with_matrix_axes(out_grad, x.ndim, y_type.ndim)
    if x.ndim == 1:
        x, transpose_x = ops.unsqueeze(x, 0), False
    if x.ndim > 2 >= y_type.ndim and not transpose_x:
        # One product over all rows, in place of one per batch and their sum.
        x, out_grad = ops.flatten(x, 0, -2), ops.flatten(out_grad, 0, -2)
    if transpose_y or y_type.ndim == 1:
        return matmul(out_grad, conjugate(x), True, transpose_x)
    return matmul(conjugate(x), out_grad, not transpose_x, False)


@matmul.samples
def matmul_samples(make: Make) -> Samples:
    yield Sample("matrices", make([7, 5]), make([5, 19]))
    yield Sample("transpose_x", make([4, 3]), make([4, 2]), True)
    yield Sample("transpose_y", make([3, 4]), make([2, 4]), False, True)
    yield Sample("transpose_both", make([2, 4, 3]), make([2, 5, 4]), True, True)
    yield Sample("shared_weight", make([2, 3, 4]), make([4, 5]))
    yield Sample("shared_transposed_weight", make([2, 3, 4]), make([5, 4]), False, True)
    yield Sample("broadcast", make([2, 1, 3, 4]), make([1, 3, 4, 2]))
    yield Sample("vectors", make([4]), make([4]), True, True)
    yield Sample("vector_by_batch", make([4]), make([2, 4, 3]))
    yield Sample("batch_by_vector", make([2, 3, 4]), make([4]))
    yield Sample("transposed_by_vector", make([2, 4, 3]), make([4]), True)
    yield Sample("float64", make([2, 3], dtype="float64"), make([3, 2], dtype="float64"))
    yield Sample("integers", make.integers([2, 3], -5, 5), make.integers([3, 2], -5, 5))
    yield Sample(
        "complex", make.values([[1 + 2j, 3j]], "complex64"), make.values([[2 - 1j], [1j]], "complex64")
    )
    yield Sample("no_rows", make([0, 3]), make([3, 2]))
    yield Sample("no_inner", make([2, 0]), make([0, 3]))
    yield Sample("mismatch", make([2, 3]), make([4, 2])).raises(ValueError, r"inner sizes differ \(3 and 4\)")
    yield Sample("zero_dim", make([]), make([1])).raises(ValueError, "need an axis")
    yield Sample("dtypes", make([1]), make([1], dtype="float64")).raises(ValueError, "Cast one")


def _require_same_sizes(op: Op, what: str, x: tuple[int, ...], y: tuple[int, ...]) -> None:
    if len(x) != len(y) or any(map(differ, x, y)):
        raise ValueError(f"{op.name}: x and y must have the same {what}, but have {list(x)} and {list(y)}.")


@composite(dtypes=NUMBERS)
def bmm(x: Tensor, y: Tensor) -> Tensor:
    require_rank(bmm, "x", x.tensor_type, 3)
    require_rank(bmm, "y", y.tensor_type, 3)
    _require_same_sizes(bmm, "batch size", x.shape[:1], y.shape[:1])
    return x @ y


@bmm.samples
def bmm_samples(make: Make) -> Samples:
    yield Sample("batch", make([2, 3, 4]), make([2, 4, 5]))
    yield Sample("no_broadcast", make([1, 3, 4]), make([2, 4, 5])).raises(ValueError, "same batch size")
    yield Sample("matrices", make([3, 4]), make([4, 5])).raises(ValueError, "3 dimensions")


@composite(dtypes=NUMBERS)
def mv(x: Tensor, vec: Tensor) -> Tensor:
    require_rank(mv, "x", x.tensor_type, 2)
    require_rank(mv, "vec", vec.tensor_type, 1)
    return x @ vec


@mv.samples
def mv_samples(make: Make) -> Samples:
    yield Sample("matrix", make([3, 4]), make([4]))
    yield Sample("not_a_vector", make([3, 4]), make([4, 1])).raises(ValueError, "vec must have 1")


@composite(dtypes=NUMBERS)
def dot(x: Tensor, y: Tensor) -> Tensor:
    require_rank(dot, "x", x.tensor_type, 1, 2)
    _require_same_sizes(dot, "shape", x.shape, y.shape)
    return ops.sum(x * y, -1, x.dtype)


@dot.samples
def dot_samples(make: Make) -> Samples:
    yield Sample("vectors", make([4]), make([4]))
    yield Sample("rows", make([2, 3]), make([2, 3]))
    yield Sample("int32", make.integers([3], -5, 5, "int32"), make.integers([3], -5, 5, "int32"))
    yield Sample("no_broadcast", make([2, 3]), make([3])).raises(ValueError, "same shape")


def _add_product(op: Op, input: Tensor, product: Tensor, beta: float, alpha: float) -> Tensor:
    shape = broadcast_shapes(op, input.shape, product.shape)
    if len(shape) != product.ndim or any(map(differ, shape, product.shape)):
        raise ValueError(
            f"{op.name}: input of shape {list(input.shape)} does not broadcast to the product's shape, "
            f"{list(product.shape)}."
        )
    product = product if alpha == 1 else ops.scale(product, alpha)
    if beta == 0:  # As in BLAS, the input is then not read, so its NaNs do not spread.
        return product
    return product + (input if beta == 1 else ops.scale(input, beta))


@composite(dtypes=INEXACT)
def addmm(input: Tensor, x: Tensor, y: Tensor, beta: float = 1.0, alpha: float = 1.0) -> Tensor:
    require_rank(addmm, "x", x.tensor_type, 2)
    require_rank(addmm, "y", y.tensor_type, 2)
    return _add_product(addmm, input, x @ y, beta, alpha)


@addmm.samples
def addmm_samples(make: Make) -> Samples:
    yield Sample("scaled", make([2, 4]), make([2, 3]), make([3, 4]), 0.5, -2.0)
    yield Sample("row", make([4]), make([2, 3]), make([3, 4]))
    yield Sample("unread", make.values([[np.nan]]), make([1, 2]), make([2, 1]), 0.0)
    yield Sample("too_large", make([2, 4]), make([1, 3]), make([3, 4])).raises(ValueError, "product's shape")


@composite(dtypes=INEXACT)
def baddbmm(input: Tensor, x: Tensor, y: Tensor, beta: float = 1.0, alpha: float = 1.0) -> Tensor:
    return _add_product(baddbmm, input, bmm(x, y), beta, alpha)


@baddbmm.samples
def baddbmm_samples(make: Make) -> Samples:
    yield Sample("scaled", make([2, 2, 4]), make([2, 2, 3]), make([2, 3, 4]), 0.5, -2.0)
    yield Sample("broadcast", make([1, 1, 4]), make([2, 2, 3]), make([2, 3, 4]))


@composite(dtypes=NUMBERS)
def linear_v2(input: Tensor, weight: Tensor, bias: Tensor, transpose_weight: bool = False) -> Tensor:
    require_rank(linear_v2, "weight", weight.tensor_type, 2)
    return matmul(input, weight, False, transpose_weight) + bias


@linear_v2.gradient("input")
def linear_input_grad(out_grad: Tensor, weight: Tensor, transpose_weight: bool) -> Tensor:
    return matmul(out_grad, conjugate(weight), False, not transpose_weight)


@linear_v2.gradient("weight")
def linear_weight_grad(
    out_grad: Tensor, input: Tensor, weight_type: TensorType, transpose_weight: bool
) -> Tensor:
    return matmul_y_grad(out_grad, input, weight_type, False, transpose_weight)


@linear_v2.gradient("bias")
def linear_bias_grad(out_grad: Tensor) -> Tensor:
    return out_grad


@linear_v2.samples
def linear_v2_samples(make: Make) -> Samples:
    yield Sample("matrix", make([2, 3]), make([3, 4]), make([4]))
    yield Sample("sequence", make([2, 5, 3]), make([3, 4]), make([4]))
    yield Sample("vector", make([3]), make([3, 4]), make([4]))
    yield Sample("transposed", make([2, 3]), make([4, 3]), make([4]), True)


@composite(dtypes=INEXACT)
def bilinear(x: Tensor, y: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    require_rank(bilinear, "x", x.tensor_type, 2)
    require_rank(bilinear, "y", y.tensor_type, 2)
    require_rank(bilinear, "weight", weight.tensor_type, 3)
    _require_same_sizes(bilinear, "batch size", x.shape[:1], y.shape[:1])
    _require_same_sizes(bilinear, "widths as the weight", (x.shape[1], y.shape[1]), weight.shape[1:])
    out = ops.einsum([x, weight, y], "bi,oij,bj->bo")[0]
    return out if bias is None else out + bias


@bilinear.samples
def bilinear_samples(make: Make) -> Samples:
    yield Sample("bias", make([2, 3]), make([2, 4]), make([5, 3, 4]), make([1, 5]))
    yield Sample("no_bias", make([1, 3]), make([1, 2]), make([1, 3, 2]), None)
    yield Sample("widths", make([2, 1]), make([2, 4]), make([5, 3, 4]), None).raises(ValueError, "widths")


@composite(dtypes=NUMBERS)
def kron(x: Tensor, y: Tensor) -> Tensor:
    rank = max(x.ndim, y.ndim)

    def interleaved(tensor: Tensor, parity: int) -> Tensor:
        own = range(2 * (rank - tensor.ndim) + parity, 2 * rank, 2)
        return (
            ops.unsqueeze(tensor, [axis for axis in range(2 * rank) if axis not in own]) if rank else tensor
        )

    out = interleaved(x, 0) * interleaved(y, 1)
    for axis in range(rank):
        out = ops.flatten(out, axis, axis + 1)
    return out


@kron.samples
def kron_samples(make: Make) -> Samples:
    yield Sample("matrices", make([2, 3]), make([3, 2]))
    yield Sample("ranks", make([2]), make([2, 1, 3]))
    yield Sample("zero_dim", make([]), make([]))
    yield Sample("integers", make.integers([2], -5, 5), make.integers([3], -5, 5))


_FIRST_AXIS_OF_THREE = 9


@composite(dtypes=NUMBERS)
def cross(x: Tensor, y: Tensor, axis: int = _FIRST_AXIS_OF_THREE) -> Tensor:
    _require_same_sizes(cross, "shape", x.shape, y.shape)
    if axis == _FIRST_AXIS_OF_THREE:
        axis = x.shape.index(3) if 3 in x.shape else 0
    if not x.ndim or differ(x.shape[normalize_axis(cross, axis, x.ndim)], 3):
        raise ValueError(
            f"cross: the vectors must lie along an axis of size 3, but the shape is {list(x.shape)}."
        )

    def turned(vectors: Tensor) -> Tensor:
        return ops.roll(vectors, [-1], [axis])

    return turned(x * turned(y) - turned(x) * y)


@cross.samples
def cross_samples(make: Make) -> Samples:
    yield Sample("first_of_three", make([2, 3, 3]), make([2, 3, 3]))
    yield Sample("last", make([3, 3]), make([3, 3]), -1)
    yield Sample("integers", make.integers([3], -5, 5), make.integers([3], -5, 5))
    yield Sample("no_three", make([2, 4]), make([2, 4])).raises(ValueError, "size 3")


@composite(dtypes=NUMBERS)
def multi_dot(x: list[Tensor]) -> Tensor:
    """Multiply a chain of matrices in the order that takes the fewest steps. Either end may be a vector."""
    if len(x) < 2:
        raise ValueError("multi_dot: x must hold at least two tensors.")
    for index, factor in enumerate(x):
        ranks = (1, 2) if index in (0, len(x) - 1) else (2,)
        require_rank(multi_dot, f"x[{index}]", factor.tensor_type, *ranks)
    rows = [1 if x[0].ndim == 1 else x[0].shape[0], *(factor.shape[0] for factor in x[1:])]
    sizes = [*rows, 1 if x[-1].ndim == 1 else x[-1].shape[1]]
    if not known(*sizes):
        return functools.reduce(matmul, x)

    @functools.cache
    def cheapest(start: int, stop: int) -> tuple[int, int]:
        """Return the least cost of x[start:stop], and where to split it."""
        options = (
            (
                cheapest(start, split)[0]
                + cheapest(split, stop)[0]
                + sizes[start] * sizes[split] * sizes[stop],
                split,
            )
            for split in range(start + 1, stop)
        )
        return min(options, default=(0, start))

    def product(start: int, stop: int) -> Tensor:
        split = cheapest(start, stop)[1]
        return x[start] if split == start else product(start, split) @ product(split, stop)

    return product(0, len(x))


@multi_dot.samples
def multi_dot_samples(make: Make) -> Samples:
    yield Sample("pair", [make([2, 3]), make([3, 4])])
    yield Sample("chain", [make([5, 2]), make([2, 6]), make([6, 1]), make([1, 4])])
    yield Sample("vector_last", [make([2, 3]), make([3, 4]), make([4])])
    yield Sample("vector_ends", [make([3]), make([3, 4]), make([4])])
    yield Sample("vector_inside", [make([2, 3]), make([3]), make([3, 2])]).raises(ValueError, r"x\[1\] must")


@composite(dtypes=NUMBERS)
def trace(x: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    return ops.sum(ops.diagonal(x, offset, axis1, axis2), -1, x.dtype)


@trace.samples
def trace_samples(make: Make) -> Samples:
    yield Sample("matrix", make([3, 3]))
    yield Sample("offset", make([3, 2, 4]), 1, -1, 0)
    yield Sample("outside", make([2, 2]), 5)
    yield Sample("int32", make.integers([2, 3], -5, 5, "int32"))


@op(infer=square_type, dtypes=INEXACT)
def inverse(x: Array) -> Array:
    with reporting("inverse: a matrix in x is singular."):
        return np.linalg.inv(x)


@inverse.gradient("x")
def inverse_grad(out_grad: Tensor, out: Tensor) -> Tensor:
    out = conjugate(out)
    return -matmul(out, matmul(out_grad, out, False, True), True)


@inverse.samples
def inverse_samples(make: Make) -> Samples:
    yield Sample("matrix", make([3, 3], -1, 1) + 3 * np.eye(3, dtype=np.float32))
    yield Sample("batch", make([2, 2, 2], dtype="float64"))
    yield Sample("singular", make.values([[1, 2], [2, 4]])).raises(ValueError, "singular")
    yield Sample("not_square", make([2, 3])).raises(ValueError, "square")
