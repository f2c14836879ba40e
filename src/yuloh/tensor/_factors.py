"""QR, LU and eigenvalue decompositions, and what uses them. Axes before the last two are a batch."""

from __future__ import annotations

from typing import Any

from .._engine.base import dtypes
from .._engine.ir.schema import capturing
from .._engine.ir.sizes import below, differ, larger, shapes_differ
from ._arguments import dtype_of, ndim_of, shape_of
from ._declare import public
from ._matrices import adjoint
from ._ops import C
from ._promotion import alike
from ._tensor import Tensor
from .manipulation import matrix_transpose
from .random import randn

Pair = tuple[Tensor, Tensor]
Triple = tuple[Tensor, Tensor, Tensor]


@public()
def qr(x: Tensor, mode: str = "reduced", name: str | None = None) -> Any:
    """Return `Q`, with orthonormal columns, and the upper triangle `R`, for which `x` is `Q @ R`.

    With the mode "complete", `Q` is square. The mode "r" gives `R` alone.
    """
    q, r = C.qr(x, mode)
    return r if mode == "r" else (q, r)


@public()
def lu(x: Tensor, pivot: bool = True, get_infos: bool = False, name: str | None = None) -> tuple[Tensor, ...]:
    """Return the triangles `L` and `U` packed in one matrix, and the rows that were swapped, counted from 1.

    `get_infos` adds the position, also from 1, of the first zero on `U`'s diagonal, or 0 if there is none.
    """
    return tuple(C.lu(x, pivot)[: 3 if get_infos else 2])


@public()
def lu_unpack(
    x: Tensor, y: Tensor, unpack_ludata: bool = True, unpack_pivots: bool = True, name: str | None = None
) -> Triple:
    """Turn the results of `lu(A)` into `P`, `L` and `U`, whose product is `A`. Unwanted ones are empty."""
    return C.lu_unpack(x, y, unpack_ludata, unpack_pivots)


@public(method=False)
def lu_solve(b: Tensor, lu: Tensor, pivots: Tensor, trans: str = "N", name: str | None = None) -> Tensor:
    """Solve `A @ result = b` from the results of `lu(A)`. "T" transposes `A`, and "C" conjugates it too."""
    if ndim_of(b) < 2:
        raise ValueError(f"lu_solve: b must hold matrices, but has shape {shape_of(b)}.")
    return C.lu_solve(*alike(b, lu), pivots, trans)


@public()
def eig(x: Tensor, name: str | None = None) -> Pair:
    """Return the eigenvalues of square matrices, and unit eigenvectors as columns. Both are complex."""
    return C.eig(x)


@public()
def eigvals(x: Tensor, name: str | None = None) -> Tensor:
    """Return the eigenvalues of square matrices, as complex numbers. They have no gradient; `eig`'s do."""
    return C.eigvals(x)


@public(method=False)
def eigh(x: Tensor, UPLO: str = "L", name: str | None = None) -> Pair:
    """Return the ascending eigenvalues and the eigenvectors of Hermitian matrices, reading one triangle."""
    return C.eigh(x, UPLO)


@public()
def eigvalsh(x: Tensor, UPLO: str = "L", name: str | None = None) -> Tensor:
    """Return the ascending eigenvalues of Hermitian matrices, reading the triangle "L" or "U"."""
    return C.eigvalsh(x, UPLO, True)[0]


@public()
def lstsq(
    x: Tensor, y: Tensor, rcond: float | None = None, driver: str | None = None, name: str | None = None
) -> tuple[Tensor, ...]:
    """Fit `x @ solution` to `y`. Return the solution, its residuals, and `x`'s rank and singular values.

    Singular values up to `rcond` times the largest count as zero. `driver` decides which results are empty:
    "gelsy", the default, gives the rank, "gels" the residuals, and "gelsd" or "gelss" everything. Only a tall
    `x` of full rank has residuals. Nothing has a gradient.
    """
    driver, dtype = driver or "gelsy", dtype_of(x)
    if dtype not in (dtypes.FLOAT32, dtypes.FLOAT64) or min(ndim_of(x), ndim_of(y)) < 2:
        raise ValueError(
            f"lstsq: needs float32 or float64 matrices, not {x._value.type} and {y._value.type}."
        )
    if rcond is None:
        rcond = (1e-7 if dtype == dtypes.FLOAT32 else 1e-15) * larger(*shape_of(x)[-2:])
    solution, residuals, rank, values = C.lstsq(x, y, rcond, driver)
    if driver == "gels":
        rank = C.full([0], 0, dtypes.INT64)
    elif not capturing() and C.any(C.less_than(rank, shape_of(x)[-1]))._value.data.item():
        residuals = C.full([0], 0, dtype)
    return solution, residuals, rank, C.full([0], 0, dtype) if driver in ("gels", "gelsy") else values


@public()
def householder_product(x: Tensor, tau: Tensor, name: str | None = None) -> Tensor:
    """Return the leading columns of the product of the reflections `I - tau[i] * v @ v.H`.

    Each `v` is a column of `x`, with 1 on the diagonal and zeros above it.
    """
    shape, counts = shape_of(x), shape_of(tau)
    if (
        len(shape) < 2
        or not counts
        or shapes_differ(shape[:-2], counts[:-1])
        or below(shape[-2], shape[-1])
        or below(shape[-1], counts[-1])
    ):
        raise AssertionError(
            f"householder_product: x must be [..., m, n] and tau [..., k], with m >= n >= k, not {shape} and "
            f"{counts}."
        )
    x, tau = alike(x, tau)
    identity = C.eye(shape[-2], shape[-1], dtype_of(x))
    vectors, result = C.add(C.tril(x, -1), identity), C.expand(identity, shape)
    for index in reversed(range(counts[-1])):
        vector = C.slice(vectors, [len(shape) - 1], [index], [index + 1])
        factor = C.unsqueeze(C.slice(tau, [len(counts) - 1], [index], [index + 1]), -1)
        result = C.subtract(result, C.multiply(C.multiply(factor, vector), C.matmul(adjoint(vector), result)))
    return result


@public()
def ormqr(
    x: Tensor, tau: Tensor, y: Tensor, left: bool = True, transpose: bool = False, name: str | None = None
) -> Tensor:
    """Return `Q @ y`, or without `left` `y @ Q`. `Q` is `householder_product(x, tau)` or its transpose."""
    q = householder_product(x, tau)
    q = matrix_transpose(q) if transpose else q
    first, second = alike(q, y) if left else alike(y, q)
    if ndim_of(y) < 2 or differ(shape_of(first)[-1], shape_of(second)[-2]):
        raise AssertionError(f"ormqr: shapes {shape_of(first)} and {shape_of(second)} cannot be multiplied.")
    return C.matmul(first, second)


def _estimated_rank(caller: str, x: Tensor, q: int | None, niter: int) -> int:
    if ndim_of(x) < 2:
        raise ValueError(f"{caller}: x must hold matrices, but has shape {shape_of(x)}.")
    most = min(shape_of(x)[-2:])
    if niter < 0 or not 0 <= (q or 0) <= most:
        raise ValueError(f"{caller}: q must be from 0 to {most} and niter at least 0, not {q} and {niter}.")
    return min(6, most) if q is None else q


@public()
def svd_lowrank(
    x: Tensor, q: int | None = None, niter: int = 2, M: Tensor | None = None, name: str | None = None
) -> Triple:
    """Estimate the `q` largest singular values of `x - M` from a random subspace, refined `niter` times.

    Return `U`, `S` and `V`, for which it is near `U @ diag(S) @ V.H`. `q` defaults to 6 at most.
    """
    q = _estimated_rank("svd_lowrank", x, q, niter)
    x = x if M is None else C.subtract(*alike(x, M))
    is_wide = below(*shape_of(x)[-2:])
    # Sketching the shorter side is exact once q reaches it.
    x = x if is_wide else adjoint(x)
    basis = C.qr(C.matmul(x, C.cast(randn([shape_of(x)[-1], q]), dtype_of(x))))[0]
    for _ in range(niter):
        basis = C.qr(C.matmul(x, C.qr(C.matmul(adjoint(x), basis))[0]))[0]
    u, values, vh = C.svd(C.matmul(adjoint(basis), x))
    u, v = C.matmul(basis, u), adjoint(vh)
    return (u, values, v) if is_wide else (v, values, u)


@public()
def pca_lowrank(
    x: Tensor, q: int | None = None, center: bool = True, niter: int = 2, name: str | None = None
) -> Triple:
    """As `svd_lowrank`, of rows less their mean if `center` is set. `V`'s columns are the principal axes."""
    q = _estimated_rank("pca_lowrank", x, q, niter)
    return svd_lowrank(x, q, niter, C.mean(x, [-2], True) if center else None)
