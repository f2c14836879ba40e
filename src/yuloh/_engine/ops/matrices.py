"""Linear algebra on batches of matrices: powers, solutions and determinants."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..base.dtypes import INEXACT
from ..eager import is_recording
from ..ir.sizes import Undecided, same
from .declare import Array, Op, Tensor, TensorType, composite, op, ops
from .elementwise import conjugate
from .matrix_rules import adjoint, positive_definite, reporting, square_type, transposed
from .reductions import products_of_others
from .rules import broadcast_shapes, differ
from .sampling import Make, Sample, Samples


def _det_type(op: Op, x: TensorType) -> TensorType:
    return TensorType(square_type(op, x).shape[:-2], x.dtype)


@op(infer=_det_type, dtypes=INEXACT)
def det(x: Array) -> Array:
    return np.linalg.det(x)


@det.gradient("x")
def det_grad(out_grad: Tensor, x: Tensor, out: Tensor) -> Tensor:
    determinant, identity = ops.unsqueeze(out, [-1, -1]), ops.eye(x.shape[-1], x.shape[-1], x.dtype)
    is_singular = ops.equal(determinant, 0)
    if is_recording():  # near a singular matrix, the inverse's second derivative is all rounding error
        is_singular = is_singular | _is_nearly_singular(ops.share_data(x), identity)
    by_inverse = conjugate(determinant) * adjoint(ops.inverse(ops.where(is_singular, identity, x)))
    by_spectrum = _cofactors(ops.where(is_singular, x, identity), ops.equal(identity, 1))
    return ops.unsqueeze(out_grad, [-1, -1]) * ops.where(is_singular, by_spectrum, by_inverse)


def _is_nearly_singular(x: Tensor, identity: Tensor) -> Tensor:
    values = ops.svdvals(ops.where(ops.all(ops.isfinite(x), [-2, -1], True), x, identity))
    limit = ops.slice(values, [values.ndim - 1], [0], [1]) * float(np.finfo(values.dtype).eps) ** 0.5
    return ops.unsqueeze(ops.any(values < limit, [-1], True), -1)


def _cofactors(x: Tensor, is_diagonal: Tensor) -> Tensor:
    """Return the conjugated cofactors, from products of all the singular values but one.

    Singular vectors have no derivative at ties. So they are held fixed, and x is seen as a matrix between
    them that is diagonal but may move. Its cofactors are written out as far as a second derivative needs.
    """
    u, _, vh = ops.svd(ops.share_data(x))
    between = conjugate(adjoint(u) @ x @ adjoint(vh))
    values = ops.diagonal(between, 0, -2, -1)
    all_but_two = products_of_others(ops.where(is_diagonal, 1.0, ops.unsqueeze(values, -2)))
    cofactors = ops.where(is_diagonal, all_but_two, -transposed(between) * all_but_two)
    return ops.unsqueeze(conjugate(det(u @ vh)), [-1, -1]) * u @ cofactors @ vh


@det.samples
def det_samples(make: Make) -> Samples:
    yield Sample("matrix", make([3, 3]))
    yield Sample("batch", make([2, 4, 2, 2], dtype="float64"))
    yield Sample("not_square", make([2, 3])).raises(ValueError, "square")


def _slogdet_type(op: Op, x: TensorType) -> TensorType:
    return TensorType((2, *square_type(op, x).shape[:-2]), x.dtype)


@op(infer=_slogdet_type, dtypes=INEXACT)
def slogdet(x: Array) -> Array:
    """Stack the determinant's sign and the logarithm of its magnitude."""
    return np.stack(np.linalg.slogdet(x))


@slogdet.gradient("x")
def slogdet_grad(out_grad: Tensor, x: Tensor) -> Tensor:
    return ops.unsqueeze(ops.unbind(out_grad)[1], [-1, -1]) * adjoint(ops.inverse(x))


@slogdet.samples
def slogdet_samples(make: Make) -> Samples:
    yield Sample("matrix", make([3, 3]))
    yield Sample("batch", make([4, 2, 2]))


@composite(outputs=["sign", "logdet"], dtypes=INEXACT)
def slogdet_v2(x: Tensor) -> tuple[Tensor, Tensor]:
    sign, logarithm = ops.unbind(slogdet(x))
    return sign, ops.real(logarithm) if x.dtype.kind == "c" else logarithm


@slogdet_v2.samples
def slogdet_v2_samples(make: Make) -> Samples:
    yield Sample("batch", make([2, 3, 3])).without_gradient("the sign, which comes first, has none")


def _holds_vectors(x: Sequence[int], y: Sequence[int]) -> bool:
    """Tell from their shapes whether `y` is one vector, or a vector for each matrix in `x`."""
    if len(y) == 1 or len(y) != len(x) - 1 or any(map(differ, x, y)):
        return len(y) == 1
    if not all(map(same, x, y)):
        raise Undecided("solve: whether y holds vectors depends on sizes that are known only at run time")
    return True


def _solve_type(op: Op, x: TensorType, y: TensorType) -> TensorType:
    if y.ndim > 1 and _holds_vectors(square_type(op, x).shape, y.shape):
        return TensorType(y.shape, x.dtype)
    matrix = y.shape[-2:]
    if not matrix or differ(square_type(op, x).shape[-1], matrix[0]):
        raise ValueError(f"solve: y of shape {list(y.shape)} does not have the rows of x, {list(x.shape)}.")
    return TensorType((*broadcast_shapes(op, x.shape[:-2], y.shape[:-2]), *matrix), x.dtype)


@op(infer=_solve_type, dtypes=INEXACT)
def solve(x: Array, y: Array) -> Array:
    """Solve `x @ out = y`. A `y` that is 1-D, or has the shape `x.shape[:-1]`, holds vectors."""
    has_vectors = _holds_vectors(x.shape, y.shape)
    columns = y[..., None] if has_vectors else y
    with reporting("solve: a matrix in x is singular."):
        # NumPy 1 would take a y with one axis fewer than x for a batch of vectors.
        out = np.linalg.solve(x, columns[(None,) * max(x.ndim - columns.ndim, 0)])
    return out[..., 0] if has_vectors else out


@solve.gradient("x", "y")
def solve_grad(out_grad: Tensor, x: Tensor, out: Tensor, y_type: TensorType) -> tuple[Tensor, Tensor]:
    if has_vectors := out.ndim < x.ndim or y_type.ndim == 1:
        out, out_grad = ops.unsqueeze(out, -1), ops.unsqueeze(out_grad, -1)
    y_grad = solve(adjoint(x), out_grad)
    return -(y_grad @ adjoint(out)), ops.squeeze(y_grad, -1) if has_vectors else y_grad


@solve.samples
def solve_samples(make: Make) -> Samples:
    yield Sample("matrix", positive_definite(make), make([3, 2]))
    yield Sample("vector", positive_definite(make, 2), make([3]))
    yield Sample("broadcast", positive_definite(make, 2), make([4, 1, 3, 2]))
    yield Sample("a_vector_each", positive_definite(make, 2), make([2, 3]))
    yield Sample("as_many_vectors_as_rows", positive_definite(make, 3), make([3, 3]))
    yield Sample("one_matrix_for_all", positive_definite(make, 2), make([3, 3]))
    yield Sample("singular", make.values([[1, 2], [2, 4]]), make([2])).raises(ValueError, "singular")
    yield Sample("wrong_rows", make([2, 2]), make([3, 1])).raises(ValueError, "rows")


@composite(dtypes=INEXACT)
def triangular_solve(
    x: Tensor, y: Tensor, upper: bool = True, transpose: bool = False, unitriangular: bool = False
) -> Tensor:
    """Solve `x @ out = y`, reading one triangle of `x`."""
    size = square_type(triangular_solve, x.tensor_type).shape[-1]
    x = ops.triu(x, int(unitriangular)) if upper else ops.tril(x, -int(unitriangular))
    if unitriangular:
        x = x + ops.eye(size, size, x.dtype)
    if 1 < y.ndim < x.ndim:  # or it might be taken for vectors
        y = ops.unsqueeze(y, [0])
    return solve(transposed(x) if transpose else x, y)


@triangular_solve.samples
def triangular_solve_samples(make: Make) -> Samples:
    yield Sample("upper", positive_definite(make, 2), make([3, 2]))
    yield Sample(
        "lower_unit_transposed", make([3, 3]), make([3, 2]), False, True, True
    ).without_paddles_gradient("it is not zero where x is not read")
    yield Sample("as_many_matrices_as_rows", positive_definite(make, 3), make([3, 3]))
    yield Sample("not_square", make([3, 2]), make([3, 2])).raises(ValueError, "square")


@composite(dtypes=INEXACT)
def cholesky_solve(x: Tensor, y: Tensor, upper: bool = False) -> Tensor:
    """Solve `A @ out = x`, where `y` is the Cholesky factor of `A`."""
    return triangular_solve(y, triangular_solve(y, x, upper, upper), upper, not upper)


@cholesky_solve.samples
def cholesky_solve_samples(make: Make) -> Samples:
    yield Sample("lower", make([3, 2]), np.tril(positive_definite(make)))
    yield Sample("upper", make([2, 3, 1]), np.triu(positive_definite(make, 2)), True)


@op(infer=square_type, dtypes=INEXACT)
def matrix_power(x: Array, n: int) -> Array:
    with reporting("matrix_power: n is negative, and a matrix in x is singular."):
        return np.linalg.matrix_power(x, n).copy()


@matrix_power.gradient("x")
def matrix_power_grad(out_grad: Tensor, x: Tensor, n: int) -> Tensor:
    if not n:
        return ops.zeros_like(x)
    base = adjoint(x if n > 0 else ops.inverse(x))
    total = term = out_grad
    for _ in range(abs(n) - 1):
        term = term @ base
        total = base @ total + term
    return total if n > 0 else -(base @ total @ base)


@matrix_power.samples
def matrix_power_samples(make: Make) -> Samples:
    yield Sample("cube", make([2, 3, 3]), 3)
    yield Sample("zero", make([2, 2]), 0)
    yield Sample("negative", positive_definite(make), -2)
