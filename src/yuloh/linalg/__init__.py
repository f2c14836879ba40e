"""Linear algebra."""

from ..tensor._factors import (
    eig,
    eigh,
    eigvals,
    eigvalsh,
    householder_product,
    lstsq,
    lu,
    lu_solve,
    lu_unpack,
    ormqr,
    pca_lowrank,
    qr,
    svd_lowrank,
)
from ..tensor._matrices import (
    cholesky,
    cholesky_inverse,
    cholesky_solve,
    cond,
    det,
    matrix_exp,
    matrix_power,
    matrix_rank,
    pinv,
    slogdet,
    solve,
    svd,
    svdvals,
    triangular_solve,
)
from ..tensor._matrices import inverse as inv
from ..tensor._norms import matrix_norm, norm, vector_norm
from ..tensor._slicing import diagonal
from ..tensor.linalg import cross, matmul, multi_dot, vecdot
from ..tensor.manipulation import matrix_transpose
from ..tensor.stat import corrcoef, cov
from ._float8 import fp8_fp8_half_gemm_fused

__all__ = [
    "cholesky",
    "cholesky_inverse",
    "cholesky_solve",
    "cond",
    "corrcoef",
    "cov",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "fp8_fp8_half_gemm_fused",
    "householder_product",
    "inv",
    "lstsq",
    "lu",
    "lu_solve",
    "lu_unpack",
    "matmul",
    "matrix_exp",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "multi_dot",
    "norm",
    "ormqr",
    "pca_lowrank",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svd_lowrank",
    "svdvals",
    "triangular_solve",
    "vecdot",
    "vector_norm",
]
