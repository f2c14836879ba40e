"""Inverses, solutions, determinants and factors. Axes before the last two are a batch."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._engine.base import dtypes
from .._engine.ir.sizes import differ, known, same
from .._engine.ops.pseudo_inverse import PINV
from ._arguments import converted, dtype_of, plain, shape_of, takes_out
from ._arithmetic import multiply
from ._declare import aliases, public
from ._iterating import iterate
from ._norms import matrix_norm
from ._ops import C
from ._promotion import alike, floating, in_dtype
from ._tensor import Tensor, wrap
from .manipulation import matrix_transpose


@public()
def inverse(x: Tensor, name: str | None = None) -> Tensor:
    """Return the inverse of square matrices."""
    return C.inverse(x)


@public()
def matrix_power(x: Tensor, n: int, name: str | None = None) -> Tensor:
    """Multiply square matrices by themselves to the power `n`. A negative one applies to their inverses."""
    return C.matrix_power(x, plain(n))


def _identity(name: str, x: Tensor) -> Tensor:
    if len(shape := shape_of(x)) < 2 or differ(shape[-1], shape[-2]):
        raise ValueError(f"{name}: x must hold square matrices, but has shape {shape}.")
    return C.eye(shape[-1], shape[-1], dtype_of(x))


def matrix_exp(x: Tensor, name: str | None = None) -> Tensor:
    """Return the matrix exponential, `I + x + x @ x / 2 + ...`."""
    wide = converted(x := floating(x), dtypes.promote(dtype_of(x), dtypes.FLOAT64))
    result = identity = _identity("matrix_exp", wide)
    if same(x._value.size, 0):
        return C.assign(x)
    # Each matrix is halved until its norm is below 1, where 18 terms exhaust float64, and then squared back.
    norms = matrix_norm(C.share_data(wide), 1, keepdim=True)
    halvings = C.where(C.isfinite(norms), C.maximum(C.ceil(C.log2(norms)), 0), 0)
    small = multiply(wide, C.elementwise_pow(0.5, halvings))
    for term in range(18, 0, -1):
        result = C.add(identity, C.scale(C.matmul(small, result), 1 / term))

    def squared(left: Tensor, power: Tensor) -> tuple[Tensor, Tensor]:
        return C.subtract(left, 1), C.where(C.greater_than(left, 0), C.matmul(power, power), power)

    _, result = iterate(lambda left, _: C.any(C.greater_than(left, 0)), squared, halvings, result)
    return converted(result, dtype_of(x))


def det(x: Tensor, name: str | None = None) -> Tensor:
    """Return the determinant."""
    return C.det(x)


@public()
def slogdet(x: Tensor, name: str | None = None) -> Tensor:
    """Return the determinant's sign and the logarithm of its magnitude, stacked on a new first axis."""
    return C.slogdet(x)


@public()
@aliases(A="x", B="y")
@takes_out
def solve(x: Tensor, y: Tensor, left: bool = True, name: str | None = None) -> Tensor:
    """Solve `x @ result = y`, or without `left`, `result @ x = y`.

    A `y` that is 1-D, or has the shape `x.shape[:-1]`, holds vectors.
    """
    if not left:
        return matrix_transpose(solve(*map(matrix_transpose, alike(x, y))))
    x, y = alike(x, y)
    rows, sizes = x._value.shape[:-1], y._value.shape
    if len(sizes) == len(rows) > 1 and known(rows[-1]) and not known(*rows, *sizes):
        # Open batch sizes are taken to agree.
        if all(known(a) == known(b) and not differ(a, b) for a, b in zip(rows, sizes, strict=True)):
            return C.squeeze(C.solve(x, C.unsqueeze(y, [-1])), [-1])
        y = C.unsqueeze(y, [0])
    return C.solve(x, y)


def triangular_solve(
    x: Tensor,
    y: Tensor,
    upper: bool = True,
    transpose: bool = False,
    unitriangular: bool = False,
    name: str | None = None,
) -> Tensor:
    """Solve `x @ result = y`, reading one triangle of `x`. `unitriangular` takes its diagonal to be ones."""
    return C.triangular_solve(*alike(x, y), upper, transpose, unitriangular)


@public()
def cholesky(x: Tensor, upper: bool = False, name: str | None = None) -> Tensor:
    """Factor a positive definite `x` as `L @ L.T`. Return the lower triangle `L`, or with `upper` `L.T`."""
    return C.cholesky(x, upper)


@public()
def cholesky_solve(x: Tensor, y: Tensor, upper: bool = False, name: str | None = None) -> Tensor:
    """Solve `A @ result = x`, where `y` is `cholesky(A, upper)`."""
    return C.cholesky_solve(*alike(x, y), upper)


@public()
def cholesky_inverse(x: Tensor, upper: bool = False, name: str | None = None) -> Tensor:
    """Return the inverse of `A`, where `x` is `cholesky(A, upper)`."""
    return C.inverse(C.matmul(x, x, upper, not upper))


@takes_out
def svd(x: Tensor, full_matrices: bool = False, name: str | None = None) -> tuple[Tensor, Tensor, Tensor]:
    """Return `U`, the singular values `S` and `VH`, for which `x` is `U @ diag(S) @ VH`."""
    return C.svd(x, full_matrices)


def svdvals(x: Tensor, name: str | None = None) -> Tensor:
    """Return the singular values, largest first."""
    return C.svdvals(x)


def adjoint(x: Tensor) -> Tensor:
    return matrix_transpose(C.conj(x) if dtype_of(x) in dtypes.COMPLEXES else x)


def _mirrored(x: Tensor, hermitian: bool) -> Tensor:
    """Of a matrix that is declared Hermitian, only the lower triangle is read."""
    return C.add(C.tril(x), adjoint(C.tril(x, -1))) if hermitian else x


@public()
def pinv(x: Tensor, rcond: Any = 1e-15, hermitian: bool = False, name: str | None = None) -> Tensor:
    """Return the pseudo-inverse. Singular values up to `rcond` times the largest count as zero."""
    x = _mirrored(x, hermitian)
    real = np.finfo(dtype_of(floating(x))).dtype
    return wrap(PINV(x._value, in_dtype(rcond, real)._value))


def matrix_rank(
    x: Tensor,
    tol: Any = None,
    hermitian: bool = False,
    atol: Any = None,
    rtol: Any = None,
    name: str | None = None,
) -> Tensor:
    """Count the singular values above `tol`, or above both `atol` and `rtol` times the largest.

    With none of these, `rtol` is the dtype's precision times the longer side.
    """
    if tol is not None and (atol is not None or rtol is not None):
        raise ValueError("matrix_rank: give tol, or atol and rtol, but not both.")
    if tol is not None:
        atol, rtol = tol, 0.0
    real = np.finfo(dtype_of(x := floating(x))).dtype
    atol, rtol = in_dtype(0.0 if atol is None else atol, real), None if rtol is None else in_dtype(rtol, real)
    return C.matrix_rank_atol_rtol(x, atol, rtol, hermitian)


@public()
def cond(x: Tensor, p: Any = None, name: str | None = None) -> Tensor:
    """Return the condition number: `matrix_norm(x, p)` times that of the inverse. `p` defaults to 2."""
    if p not in (None, 2, -2):
        return C.multiply(matrix_norm(x, p), matrix_norm(C.inverse(x), p))
    values = svdvals(x)
    largest, least = C.max(values, -1), C.min(values, -1)
    return C.divide(least, largest) if p == -2 else C.divide(largest, least)
