import numpy as np

from tests.formats.programs import Case, one, op


def cases(make):
    root = make.integers([2, 3, 3], -3, 4)
    x = (root @ root.swapaxes(1, 2) + 2 * np.eye(3)).astype(np.float32)
    yield one("cholesky", "upper", {"X": x}, upper=True)
    yield one("determinant", "batch", {"Input": x})
    yield one("slogdeterminant", "batch", {"Input": x})
    yield one("matrix_power", "square", {"X": x}, n=2)
    yield one("multi_dot", "three", {"X": [make([2, 3]), make([3, 4]), make([4, 2])]})
    yield one("solve", "batch", {"X": x, "Y": make([2, 3, 2])})
    yield one("svd", "values", {"X": make([4, 3])}, "~U S ~VH")
    yield one("cholesky_solve", "batch", {"X": make([2, 3, 2]), "Y": np.tril(x)})
    yield one("triangular_solve", "lower", {"X": x, "Y": make([2, 3, 2])}, upper=False, transpose=True)
    yield one("qr", "tall", {"X": make([4, 3])}, "Q R")
    yield one("lu", "wide", {"X": make([2, 3, 4])}, "Out Pivots Infos")
    yield one("lu_unpack", "square", {"X": x[0], "Pivots": np.array([3, 3, 3], np.int32)}, "Pmat L U")
    pairs = op("as_real", {"X": "values"})  # Paddle's predictor cannot give complex tensors
    yield Case(
        "eig-values",
        op("eig", {"X": make([3, 3])}, {"Eigenvalues": "values", "Eigenvectors": "vectors"}),
        pairs,
    )
    yield Case("eigvals-square", op("eigvals", {"X": make([3, 3])}, {"Out": "values"}), pairs)
    yield one("eigh", "values", {"X": make([3, 3])}, "Eigenvalues ~Eigenvectors", UPLO="U")
    yield one("eigvalsh", "batch", {"X": x}, "Eigenvalues ~Eigenvectors", is_test=True)
    fitted = {"X": make([5, 3]), "Y": make([5, 2])}
    yield one("lstsq", "tall", fitted, "Solution Residuals Rank SingularValues", driver="gelsd", rcond=1e-6)
    yield one("matrix_rank", "number", {"X": x}, tol=6.0, use_default_tol=False)
    yield one("matrix_rank", "tensor", {"X": x, "TolTensor": make.values([6, 1])}, use_default_tol=False)
