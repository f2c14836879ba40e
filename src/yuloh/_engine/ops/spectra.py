"""Eigenvalues and singular values of batches of matrices, and what is computed from them."""

from __future__ import annotations

import numpy as np

from ..base.dtypes import COMPLEX64, COMPLEXES, INT32
from ..ir.sizes import larger
from .declare import Array, Op, Scalar, Tensor, TensorType, composite, op, ops
from .elementwise import conjugate
from .matrix_rules import (
    WIDE,
    WIDE_FLOATS,
    adjoint,
    complex_matrices,
    cut,
    matrix_sizes,
    positive_definite,
    real_dtype,
    reciprocal_or_zero,
    reporting,
    square_type,
)
from .rules import differ, require_choice
from .sampling import Make, Sample, Samples

_FAILED = "x holds a NaN or an infinity, or the iteration did not converge."


def _svd_type(op: Op, x: TensorType, full_matrices: bool) -> tuple[TensorType, ...]:
    batch, rows, columns, count = matrix_sizes(op, x)
    left, right = (rows, columns) if full_matrices else (count, count)
    return (
        TensorType((*batch, rows, left), x.dtype),
        TensorType((*batch, count), real_dtype(x.dtype)),
        TensorType((*batch, right, columns), x.dtype),
    )


@op(infer=_svd_type, outputs=["u", "s", "vh"], dtypes=WIDE)
def svd(x: Array, full_matrices: bool = False) -> tuple[Array, ...]:
    """The signs of the singular vectors are LAPACK's choice."""
    with reporting(f"svd: {_FAILED}"):
        return tuple(np.linalg.svd(x, full_matrices))


def _diagonal(x: Tensor) -> Tensor:
    return ops.diagonal(x, 0, -2, -1)


def _gaps(values: Tensor) -> Tensor:
    """Return 1 / (values[j] - values[i]) at [i, j], and 0 at ties, where the vectors are not unique."""
    return reciprocal_or_zero(ops.unsqueeze(values, -2) - ops.unsqueeze(values, -1))


@svd.gradient("x")
def svd_grad(u_grad: Tensor, s_grad: Tensor, vh_grad: Tensor, u: Tensor, s: Tensor, vh: Tensor) -> Tensor:
    """What is not unique passes nothing back: the extra vectors of `full_matrices`, and turns at ties."""
    count = s.shape[-1]
    u, u_grad = (cut(matrix, -1, 0, count) for matrix in (u, u_grad))
    vh, vh_grad = (cut(matrix, -2, 0, count) for matrix in (vh, vh_grad))
    left, right = adjoint(u) @ u_grad, vh @ adjoint(vh_grad)
    if u.dtype in COMPLEXES:  # a pair of vectors can also turn in phase
        s_grad = ops.complex(s_grad, ops.imag(_diagonal(left)) * reciprocal_or_zero(s))
        s = ops.cast(s, u.dtype)
    row, column = ops.unsqueeze(s, -2), ops.unsqueeze(s, -1)
    left_turns, right_turns = (left - adjoint(left)) / 2, (right - adjoint(right)) / 2
    # Only turns of both sides together are lost at ties. Those of one against the other are not.
    sums = ops.where(ops.equal(ops.eye(count, count, INT32), 1), 0, row + column)
    within = (left_turns + right_turns) * _gaps(s) + (left_turns - right_turns) * reciprocal_or_zero(sums)
    within = within + ops.diag_embed(s_grad)
    beyond_u = (u_grad - u @ left) * reciprocal_or_zero(row)
    beyond_vh = (vh_grad - adjoint(right) @ vh) * reciprocal_or_zero(column)
    return (u @ within + beyond_u) @ vh + u @ beyond_vh


@svd.samples
def svd_samples(make: Make) -> Samples:
    yield Sample("tall", make([4, 3], dtype="float64"))
    yield Sample("wide_full", make([2, 2, 3], dtype="float64"), True)
    yield Sample("vector", make([3])).raises(ValueError, "must hold matrices")


def _svdvals_type(op: Op, x: TensorType) -> TensorType:
    return _svd_type(op, x, False)[1]


@op(infer=_svdvals_type, dtypes=WIDE)
def svdvals(x: Array) -> Array:
    with reporting(f"svdvals: {_FAILED}"):
        return np.linalg.svd(x, compute_uv=False)


@svdvals.gradient("x")
def svdvals_grad(out_grad: Tensor, x: Tensor) -> Tensor:
    u, _, vh = svd(x)
    return (u * ops.unsqueeze(ops.cast(out_grad, x.dtype), -2)) @ vh


@svdvals.samples
def svdvals_samples(make: Make) -> Samples:
    yield Sample("batch", make([2, 4, 3], dtype="float64"))


def _eig_type(op: Op, x: TensorType) -> tuple[TensorType, TensorType]:
    shape, dtype = square_type(op, x).shape, np.promote_types(x.dtype, COMPLEX64)
    return TensorType(shape[:-1], dtype), TensorType(shape, dtype)


@op(infer=_eig_type, outputs=["values", "vectors"], dtypes=WIDE)
def eig(x: Array) -> tuple[Array, ...]:
    """The order of the values and the phases of the vectors are LAPACK's choice."""
    with reporting(f"eig: {_FAILED}"):
        return tuple(np.linalg.eig(x))


@eig.gradient("x")
def eig_grad(
    values_grad: Tensor, vectors_grad: Tensor, values: Tensor, vectors: Tensor, x_type: TensorType
) -> Tensor:
    left = adjoint(vectors)
    turns = left @ vectors_grad
    # The vectors keep their unit length, so nothing comes of stretching one.
    stretches = ops.unsqueeze(ops.cast(ops.real(_diagonal(turns)), values.dtype), -2)
    within = (turns - (left @ vectors) * stretches) * conjugate(_gaps(values)) + ops.diag_embed(values_grad)
    grad = ops.solve(left, within @ left)
    return grad if x_type.dtype in COMPLEXES else ops.real(grad)


@eig.samples
def eig_samples(make: Make) -> Samples:
    yield Sample(
        "real", make.values([[[2, 1], [3, 7]], [[1, -4], [2, 2]]], "float64")
    ).without_paddles_gradient("for a batch it disagrees with finite differences")
    yield Sample("conjugate_pair", make.values([[1, -4], [2, 2]], "float64"))
    yield Sample("complex", complex_matrices(make, 3, 3))
    yield Sample("nan", make.values([[1, np.nan], [0, 1]])).raises(ValueError, "holds a NaN")


def _eigvals_type(op: Op, x: TensorType) -> TensorType:
    return _eig_type(op, x)[0]


@op(infer=_eigvals_type, dtypes=WIDE)
def eigvals(x: Array) -> Array:
    """Paddle's order is that of the transpose's values, which may not be `eig`'s."""
    with reporting(f"eigvals: {_FAILED}"):
        return np.linalg.eigvals(x.swapaxes(-1, -2))


eigvals.no_gradient()


@eigvals.samples
def eigvals_samples(make: Make) -> Samples:
    yield Sample("batch", make([3, 4, 4], dtype="float64"))


def _eigh_type(op: Op, x: TensorType, UPLO: str) -> tuple[TensorType, TensorType]:
    require_choice(op, "UPLO", UPLO, "L", "U")
    return TensorType(square_type(op, x).shape[:-1], real_dtype(x.dtype)), x


@op(infer=_eigh_type, outputs=["values", "vectors"], dtypes=WIDE)
def eigh(x: Array, UPLO: str = "L") -> tuple[Array, ...]:
    """Only the triangle `UPLO` is read. The values ascend, and the vectors' signs are LAPACK's choice."""
    with reporting(f"eigh: {_FAILED}"):
        return tuple(np.linalg.eigh(x, "U" if UPLO == "U" else "L"))


@eigh.gradient("x")
def eigh_grad(values_grad: Tensor, vectors_grad: Tensor, values: Tensor, vectors: Tensor) -> Tensor:
    """This takes x to be Hermitian, and so gives each mirrored pair of elements equal shares."""
    turns = adjoint(vectors) @ vectors_grad
    turns = (turns - adjoint(turns)) / 2 * ops.cast(_gaps(values), vectors.dtype)
    return vectors @ (turns + ops.cast(ops.diag_embed(values_grad), vectors.dtype)) @ adjoint(vectors)


_ONE_SIDED = "a finite difference sees only one triangle; the linalg API cases check the gradient"


@eigh.samples
def eigh_samples(make: Make) -> Samples:
    yield Sample("lower", make([2, 3, 3], dtype="float64")).without_gradient(_ONE_SIDED)
    yield Sample("upper", make([3, 3], dtype="float64"), "U").without_gradient(_ONE_SIDED)
    yield Sample("bad_triangle", make([3, 3]), "X").raises(ValueError, "UPLO is 'X'")


def _eigvalsh_type(op: Op, x: TensorType, uplo: str, is_test: bool) -> tuple[TensorType, TensorType | None]:
    return _eigh_type(op, x, uplo)[0], None if is_test else x


@op(infer=_eigvalsh_type, outputs=["values", "vectors"], dtypes=WIDE)
def eigvalsh(x: Array, uplo: str = "L", is_test: bool = False) -> tuple[Array | None, ...]:
    """With `is_test`, the vectors are not computed."""
    with reporting(f"eigvalsh: {_FAILED}"):
        if is_test:
            return np.linalg.eigvalsh(x, "U" if uplo == "U" else "L"), None
        return tuple(np.linalg.eigh(x, "U" if uplo == "U" else "L"))


@eigvalsh.gradient("x")
def eigvalsh_grad(values_grad: Tensor, x: Tensor, uplo: str) -> Tensor:
    vectors = eigh(x, uplo)[1]
    return (vectors * ops.unsqueeze(ops.cast(values_grad, x.dtype), -2)) @ adjoint(vectors)


@eigvalsh.samples
def eigvalsh_samples(make: Make) -> Samples:
    yield Sample("values", positive_definite(make, 2), "U", True).without_gradient(_ONE_SIDED)
    yield Sample("vectors", make([3, 3], dtype="float64")).without_gradient(_ONE_SIDED)


def _usual_rtol(x: Tensor) -> Tensor:
    dtype = real_dtype(x.dtype)
    return ops.full([], larger(*x.shape[-2:]), dtype) * float(np.finfo(dtype).eps)


@composite()
def matrix_rank_atol_rtol(
    x: Tensor, atol: Tensor, rtol: Tensor | None = None, hermitian: bool = False
) -> Tensor:
    """Count the singular values above both limits. Where `atol` is 0, `rtol` defaults to rounding error."""
    values = ops.abs(eigvalsh(x, "L", True)[0]) if hermitian else svdvals(x)
    atol = ops.cast(atol, values.dtype)
    rtol = ops.where(ops.greater_than(atol, 0), 0, _usual_rtol(x)) if rtol is None else rtol
    limit = ops.maximum(atol, ops.max(values, [-1]) * ops.cast(rtol, values.dtype))
    return ops.sum(ops.greater_than(values, ops.unsqueeze(limit, -1)), [-1])


@matrix_rank_atol_rtol.samples
def matrix_rank_atol_rtol_samples(make: Make) -> Samples:
    yield Sample("both", make([2, 4, 3]), make.values([1, 0]), make.values([0.1, 0.6]))
    yield Sample("hermitian", make([3, 3]), make.values(0), None, True)


@composite()
def matrix_rank_tol(
    x: Tensor, atol_tensor: Tensor, use_default_tol: bool = True, hermitian: bool = False
) -> Tensor:
    zero = ops.full([], 0, atol_tensor.dtype)
    if use_default_tol:
        return matrix_rank_atol_rtol(x, zero, None, hermitian)
    return matrix_rank_atol_rtol(x, atol_tensor, zero, hermitian)


@matrix_rank_tol.samples
def matrix_rank_tol_samples(make: Make) -> Samples:
    yield Sample("batch", make([2, 4, 3]), make.values([1, 2]), False)


@composite()
def matrix_rank(x: Tensor, tol: float, use_default_tol: bool = True, hermitian: bool = False) -> Tensor:
    return matrix_rank_tol(x, ops.full([], tol, real_dtype(x.dtype)), use_default_tol, hermitian)


@matrix_rank.samples
def matrix_rank_samples(make: Make) -> Samples:
    yield Sample("default", make.values([[1, 2], [2, 4]]), 0.0)
    yield Sample("given", make([2, 3, 3]), 1.5, False, True)


def _has_residuals(rows: int, columns: int, driver: str) -> bool:
    return driver != "gelsy" and rows > columns


def _lstsq_type(op: Op, x: TensorType, y: TensorType, driver: str) -> tuple[TensorType, ...]:
    require_choice(op, "driver", driver, "gels", "gelsy", "gelsd", "gelss")
    batch, rows, columns, count = matrix_sizes(op, x)
    if x.ndim != y.ndim or x.dtype != y.dtype or any(map(differ, x.shape[:-1], y.shape[:-1])):
        raise ValueError(f"lstsq: x and y may differ only in their number of columns, but are {x} and {y}.")
    return (
        TensorType((*batch, columns, y.shape[-1]), x.dtype),
        TensorType((*batch, y.shape[-1]) if _has_residuals(rows, columns, driver) else (0,), x.dtype),
        TensorType(batch, INT32),
        TensorType((*batch, count), x.dtype),
    )


@op(infer=_lstsq_type, outputs=["solution", "residuals", "rank", "singular_values"], dtypes=WIDE_FLOATS)
def lstsq(x: Array, y: Array, rcond: Scalar = 0.0, driver: str = "gels") -> tuple[Array, ...]:
    """Every driver goes through the singular values. "gels" takes the rank to be full, so has no `rcond`."""
    with reporting(f"lstsq: {_FAILED}"):
        u, values, vh = np.linalg.svd(x.astype(np.float64), False)
    rcond = 0 if driver == "gels" else np.finfo(x.dtype).eps if rcond < 0 else rcond
    is_kept = values > rcond * values[..., :1]
    inverted = np.divide(1, values, out=np.zeros_like(values), where=is_kept)
    solution = vh.swapaxes(-1, -2) @ (inverted[..., None] * (u.swapaxes(-1, -2) @ y))
    residuals = (
        ((x @ solution - y) ** 2).sum(-2) if _has_residuals(x.shape[-2], x.shape[-1], driver) else np.empty(0)
    )
    return solution, residuals, is_kept.sum(-1), values


lstsq.no_gradient()


@lstsq.samples
def lstsq_samples(make: Make) -> Samples:
    x, y = make([2, 5, 3], dtype="float64"), make([2, 5, 2], dtype="float64")
    yield Sample("tall", x, y, 1e-9, "gelsd")
    yield Sample("wide_truncated", make([3, 4], dtype="float64"), y[0, :3], 0.5, "gelss")
    yield Sample("wrong_rows", x, y[:, :4]).raises(ValueError, "number of columns")
