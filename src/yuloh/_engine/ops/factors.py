"""Triangular factors of batches of matrices: Cholesky, QR and LU."""

from __future__ import annotations

import math

import numpy as np

from ..base.dtypes import INT32
from .declare import Array, Op, Tensor, TensorType, composite, op, ops
from .elementwise import conjugate
from .matrices import triangular_solve
from .matrix_rules import (
    WIDE,
    WIDE_FLOATS,
    adjoint,
    complex_matrices,
    cut,
    matrix_sizes,
    positive_definite,
    reporting,
    resized,
    square_type,
)
from .rules import differ, require_choice
from .sampling import Make, Sample, Samples


@op(infer=square_type, dtypes=WIDE_FLOATS)
def cholesky(x: Array, upper: bool = False) -> Array:
    with reporting("cholesky: a matrix in x is not positive definite."):
        return np.linalg.cholesky(x.swapaxes(-1, -2)).swapaxes(-1, -2) if upper else np.linalg.cholesky(x)


@cholesky.gradient("x")
def cholesky_grad(out_grad: Tensor, out: Tensor, upper: bool) -> Tensor:
    """This takes x to be symmetric, and so gives each mirrored pair of elements equal shares."""
    if upper:
        out, out_grad = adjoint(out), adjoint(out_grad)
    product, inverse = adjoint(out) @ out_grad, ops.inverse(out)
    symmetric = (ops.tril(product) + adjoint(ops.tril(product, -1))) / 2
    return adjoint(inverse) @ symmetric @ inverse


@cholesky.samples
def cholesky_samples(make: Make) -> Samples:
    one_sided = "a finite difference sees only one triangle; the linalg API cases check the gradient"
    yield Sample("lower", positive_definite(make)).without_gradient(one_sided)
    yield Sample("upper_batch", positive_definite(make, 2), True).without_gradient(one_sided)
    yield Sample("indefinite", -positive_definite(make)).raises(ValueError, "not positive definite")


def _qr_type(op: Op, x: TensorType, mode: str) -> tuple[TensorType, TensorType]:
    require_choice(op, "mode", mode, "reduced", "complete", "r")
    batch, rows, columns, count = matrix_sizes(op, x)
    inner = rows if mode == "complete" else count
    q_shape = (0,) if mode == "r" else (*batch, rows, inner)
    return TensorType(q_shape, x.dtype), TensorType((*batch, inner, columns), x.dtype)


@op(infer=_qr_type, outputs=["q", "r"], dtypes=WIDE)
def qr(x: Array, mode: str = "reduced") -> tuple[Array, ...]:
    """With the mode "r", `q` is empty."""
    if mode == "r":
        return np.empty(0, x.dtype), np.asarray(np.linalg.qr(x, "r"))
    return tuple(np.linalg.qr(x, "complete" if mode == "complete" else "reduced"))


def _over_adjoint(x: Tensor, upper: Tensor) -> Tensor:
    """Return `x @ inverse(adjoint(upper))`."""
    return adjoint(triangular_solve(upper, adjoint(x)))


@qr.gradient("x")
def qr_grad(q_grad: Tensor, r_grad: Tensor, x: Tensor, q: Tensor, r: Tensor, mode: str) -> Tensor:
    rows, columns = x.shape[-2:]
    if mode == "complete" and rows > columns:
        raise ValueError("qr: the complete Q of a tall matrix is not unique, so it has no gradient.")
    if mode == "r":
        q = qr(x)[0]
        q_grad = ops.zeros_like(q)
    beyond = []
    if rows < columns:  # the leading square decides Q, and the other columns of R are Q's adjoint times x's
        extra_grad = cut(r_grad, -1, rows, columns)
        q_grad, beyond = q_grad + cut(x, -1, rows, columns) @ adjoint(extra_grad), [q @ extra_grad]
        r, r_grad = cut(r, -1, 0, rows), cut(r_grad, -1, 0, rows)
    product = r @ adjoint(r_grad) - adjoint(q_grad) @ q
    half = (ops.tril(product) + ops.tril(product, -1)) / 2
    return ops.concat([_over_adjoint(q_grad + q @ (half + adjoint(half)), r), *beyond], -1)


@qr.samples
def qr_samples(make: Make) -> Samples:
    yield Sample("tall", make([2, 4, 3], dtype="float64"))
    yield Sample("wide", make([2, 4], dtype="float64"), "complete")
    yield Sample("complex", complex_matrices(make, 3, 2))
    yield Sample("complete", make([4, 2]), "complete").without_gradient("Q is not unique")
    yield Sample("bad_mode", make([2, 2]), "raw").raises(ValueError, "mode is 'raw'")


def _lu_type(op: Op, x: TensorType, pivot: bool) -> tuple[TensorType, ...]:
    batch, *_, count = matrix_sizes(op, x)
    return x, TensorType((*batch, count), INT32), TensorType(batch, INT32)


def _apply_columns(x: Array, start: int, middle: int, end: int) -> None:
    """Carry the elimination of the columns from `start` to `middle` over to those from there to `end`."""
    lower = np.tril(x[:, start:middle, start:middle], -1) + np.eye(middle - start, dtype=x.dtype)
    x[:, start:middle, middle:end] = solved = np.linalg.solve(lower, x[:, start:middle, middle:end])
    x[:, middle:, middle:end] -= x[:, middle:, start:middle] @ solved


def _eliminate(x: Array, pivots: Array, start: int, end: int, pivot: bool) -> None:
    """Factor some columns in place. Halving them leaves most of the work to matrix products."""
    if end - start > 1:
        middle = (start + end) // 2
        _eliminate(x, pivots, start, middle, pivot)
        _apply_columns(x, start, middle, end)
        _eliminate(x, pivots, middle, end, pivot)
        return
    if pivot:
        column, matrices = x[:, start:, start], np.arange(len(x))
        # LAPACK's measure of size, so that complex matrices get its pivots too.
        pivots[:, start] = best = start + (abs(column.real) + abs(column.imag)).argmax(1)
        x[matrices, start], x[matrices, best] = x[matrices, best], x[matrices, start]
    leading = x[:, start, start, None]
    if not pivot and x[leading[:, 0] == 0, end:, start].any():
        raise ValueError("lu: a matrix in x has no LU factors unless rows are swapped. Pass pivot=True.")
    x[:, end:, start] /= np.where(leading == 0, 1, leading)


@op(infer=_lu_type, outputs=["out", "pivots", "infos"], dtypes=WIDE)
def lu(x: Array, pivot: bool = True) -> tuple[Array, ...]:
    """`pivots` are the rows swapped in turn, and `infos` the first zero on U's diagonal, both from 1."""
    *batch, rows, columns = x.shape
    out, count = x.reshape(math.prod(batch), rows, columns).copy(), min(rows, columns)
    pivots, infos = np.tile(np.arange(count), (len(out), 1)), np.zeros(len(out), INT32)
    if out.size:
        _eliminate(out, pivots, 0, count, pivot)
        _apply_columns(out, 0, count, columns)
        is_zero = np.diagonal(out, 0, 1, 2) == 0
        infos = np.where(is_zero.any(1), is_zero.argmax(1) + 1, 0)
    return out.reshape(x.shape), pivots.reshape(*batch, count) + 1, infos.reshape(batch)


@lu.gradient("x")
def lu_grad(out_grad: Tensor, out: Tensor, pivots: Tensor) -> Tensor:
    """Rows or columns beyond the leading square are solutions against that square's factors."""
    rows, columns = out.shape[-2:]
    count = min(rows, columns)
    permutation, lower, upper = lu_unpack(out, pivots)
    lower, upper = cut(lower, -2, 0, count), cut(upper, -1, 0, count)
    lower_grad = upper_grad = cut(cut(out_grad, -2, 0, count), -1, 0, count)
    beyond = []
    if rows < columns:
        beyond = [triangular_solve(adjoint(lower), cut(out_grad, -1, count, columns))]
        lower_grad = lower_grad - beyond[0] @ adjoint(cut(out, -1, count, columns))
    elif rows > columns:
        beyond = [_over_adjoint(cut(out_grad, -2, count, rows), upper)]
        upper_grad = upper_grad - adjoint(cut(out, -2, count, rows)) @ beyond[0]
    middle = ops.tril(adjoint(lower) @ lower_grad, -1) + ops.triu(upper_grad @ adjoint(upper))
    within = _over_adjoint(triangular_solve(adjoint(lower), middle), upper)
    return permutation @ ops.concat([within, *beyond], -1 if rows < columns else -2)


@lu.samples
def lu_samples(make: Make) -> Samples:
    yield Sample("square", make([2, 5, 5], dtype="float64"))
    yield Sample("tall", make([4, 2], dtype="float64"))
    yield Sample("wide", make([2, 3, 5], dtype="float64"))
    yield Sample("complex", complex_matrices(make, 3, 3))
    yield Sample("singular", make.values([[1, 2], [2, 4]])).without_gradient("U has no inverse")
    yield Sample("needs_a_swap", make.values([[0, 1], [1, 0]]), False).raises(ValueError, "pivot=True")


def _lu_unpack_type(
    op: Op, x: TensorType, y: TensorType, unpack_ludata: bool, unpack_pivots: bool
) -> tuple[TensorType, ...]:
    batch, rows, columns, count = matrix_sizes(op, x)
    if y.dtype.kind != "i" or y.ndim != x.ndim - 1 or any(map(differ, y.shape, (*batch, count))):
        raise ValueError(f"lu_unpack: the pivots of {x} are integers of shape {[*batch, count]}, not {y}.")
    parts = [(unpack_pivots, rows, rows), (unpack_ludata, rows, count), (unpack_ludata, count, columns)]
    return tuple(TensorType((*batch, *sizes) if wanted else (0,), x.dtype) for wanted, *sizes in parts)


def _permutations(pivots: Array, rows: int) -> Array:
    if pivots.size and not 1 <= pivots.min() <= pivots.max() <= rows:
        raise ValueError(f"lu_unpack: pivots must be from 1 to {rows}, not {pivots.min()} to {pivots.max()}.")
    *batch, count = pivots.shape
    swaps = pivots.reshape(math.prod(batch), count) - 1
    order, matrices = np.tile(np.arange(rows), (len(swaps), 1)), np.arange(len(swaps))
    for row, other in enumerate(swaps.T):
        order[matrices, row], order[matrices, other] = order[matrices, other], order[matrices, row]
    return np.arange(rows)[:, None] == order.reshape(*batch, 1, rows)


@op(infer=_lu_unpack_type, outputs=["pmat", "lower", "upper"])
def lu_unpack(
    x: Array, y: Array, unpack_ludata: bool = True, unpack_pivots: bool = True
) -> tuple[Array, ...]:
    """Turn the results of `lu` into P, L and U. Those that are not asked for are empty."""
    rows, count = x.shape[-2], min(x.shape[-2:])
    permutation = _permutations(y, rows) if unpack_pivots else np.empty(0)
    if not unpack_ludata:
        return permutation, np.empty(0), np.empty(0)
    return permutation, np.tril(x[..., :count], -1) + np.eye(rows, count), np.triu(x[..., :count, :])


@lu_unpack.gradient("x")
def lu_unpack_grad(lower_grad: Tensor, upper_grad: Tensor, x_type: TensorType, unpack_ludata: bool) -> Tensor:
    if not unpack_ludata:
        return ops.full(x_type.shape, 0, x_type.dtype)
    rows, columns = x_type.shape[-2:]
    return resized(ops.tril(lower_grad, -1), -1, columns) + resized(ops.triu(upper_grad), -2, rows)


@lu_unpack.samples
def lu_unpack_samples(make: Make) -> Samples:
    pivots = make.values([[3, 4, 3], [1, 3, 4]], "int32")
    yield Sample("tall", make([2, 4, 3]), pivots).without_gradient("P, which comes first, has none")
    yield Sample("bad_pivot", make([2, 3, 3]), pivots).raises(ValueError, "from 1 to 3")
    yield Sample("wrong_batch", make([4, 3]), pivots).raises(ValueError, "integers of shape")


@composite()
def lu_solve(b: Tensor, lu: Tensor, pivots: Tensor, trans: str = "N") -> Tensor:
    """Solve `A @ out = b` from the results of `lu(A)`. "T" transposes `A`, and "C" conjugates it too."""
    require_choice(lu_solve, "trans", trans, "N", "T", "C")
    square_type(lu_solve, lu.tensor_type)
    permutation, lower, upper = lu_unpack(lu, pivots)
    if trans == "N":
        return triangular_solve(upper, triangular_solve(lower, adjoint(permutation) @ b, False))
    if trans == "C":
        lower, upper = conjugate(lower), conjugate(upper)
    return permutation @ triangular_solve(lower, triangular_solve(upper, b, True, True), False, True)


@lu_solve.samples
def lu_solve_samples(make: Make) -> Samples:
    factors, pivots = positive_definite(make).astype(np.float64), make.values([3, 3, 3], "int32")
    yield Sample("plain", make([3, 2], dtype="float64"), factors, pivots)
    sample = Sample("transposed", make([3, 2], dtype="float64"), factors, pivots, "T")
    yield sample.without_gradient("Paddle's disagrees with a finite difference")
