import numpy as np

from tests.api.catalog import outcome
from tests.api.gradients import with_gradients
from tests.api.operands import WIDE, leaves


def case_products(paddle, make):
    x, y, row, batch = leaves(paddle, make, [2, 3], [3, 2], [3], [2, 2, 3])
    results = [x.matmul(y), paddle.matmul(batch, x, transpose_y=True), x.mm(y), x.mv(row), row.dot(row)]
    results += [x.dot(x), batch.bmm(batch.transpose([0, 2, 1])), batch.inner(x), x.outer(row), x.kron(y)]
    results += [
        x.cross(y.t()),
        batch.trace(0, 1, 2),
        paddle.vecdot(x, row),
        paddle.linalg.multi_dot([x, y, x]),
    ]
    results += [paddle.addmm(x @ y, x, y, 0.5, 2.0), paddle.baddbmm(batch, batch[:, :, :2], batch, 0.5, 2.0)]
    return with_gradients(paddle, results, x, y, row, batch)


def case_tensordot(paddle, make):
    x, y = leaves(paddle, make, [2, 3, 2], [3, 2, 1])
    choices = [0, 2, [[0], [1]], [[0], [2]], [2], paddle.to_tensor([[-1], [1]])]
    results = [paddle.tensordot(x, y, axes) for axes in choices]
    results.append(paddle.tensordot(x, x, [[0, 1], [2]]))
    return with_gradients(paddle, results, x, y)


def case_einsum(paddle, make):
    x, y, square = leaves(paddle, make, [2, 2, 3], [3, 2], [3, 3])
    results = [paddle.einsum("bij, jk -> bik", x, y), paddle.einsum("...j,jk", x, y), paddle.einsum("ji", y)]
    results += [paddle.einsum("ii->i", square), paddle.einsum("bij,jk,kl->", x, square, y)]
    return with_gradients(paddle, results, x, y, square)


def case_vector_norms(paddle, make):
    (x,) = leaves(paddle, make, [2, 3, 2])
    results = [x.norm(p, axis) for p in (None, "fro", 1, 3, np.inf, -np.inf) for axis in (None, 1)]
    results += [x.norm(keepdim=True), x.norm(ord=1, dim=-1), paddle.linalg.vector_norm(x, 3, [0, 2], True)]
    results += [x.dist(x.flip(0), 1)]
    return with_gradients(paddle, results, x), x.detach().norm(0), x.detach().renorm(2, 1, 2.0)


def case_matrix_norms(paddle, make):
    (x,) = leaves(paddle, make, [3, 2, 4], **WIDE)
    orders = ("fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf)
    results = [paddle.linalg.matrix_norm(x, p, [2, 0], True) for p in orders] + [x.norm(axis=[1, 2])]
    return with_gradients(paddle, results, x), outcome(x.norm, 3, [0, 1]), outcome(x.norm, "nuc")


def case_distances(paddle, make):
    x, y = leaves(paddle, make, [2, 3, 2], [4, 2], **WIDE)
    results = [x.cdist(y, p) for p in (1, 2, np.inf)] + [
        x.cdist(y, 2, "use_mm_for_euclid_dist"),
        paddle.pdist(y),
    ]
    return with_gradients(paddle, results, x, y)


def case_covariances(paddle, make):
    (x,) = leaves(paddle, make, [3, 4], **WIDE)
    counts, weights = paddle.to_tensor([1, 3, 2, 1]), paddle.to_tensor(make([4], low=0.1, **WIDE))
    results = [
        x.cov(),
        x.cov(False, False),
        x.cov(fweights=counts, aweights=weights),
        x[0].cov(),
        x.corrcoef(),
    ]
    return (
        with_gradients(paddle, results, x),
        outcome(x.cov, fweights=-counts),
        outcome(x.cov, fweights=weights),
    )


def case_square_matrices(paddle, make):
    x, y = leaves(paddle, make, [2, 3, 3], [3, 2], **WIDE)
    linalg = paddle.linalg
    results = [linalg.inv(x), linalg.det(x), linalg.slogdet(x)[1], *(x.matrix_power(n) for n in (-2, 1, 3))]
    results += [x.solve(y), linalg.solve(x[0], y.t(), left=False)]
    results += [linalg.triangular_solve(x, y, upper, upper) for upper in (True, False)]
    plain = x.detach()
    conditions = [plain.cond(p) for p in (None, -2, 1, "fro", "nuc")]
    unit = linalg.triangular_solve(x, y, unitriangular=True)
    return with_gradients(paddle, results, x, y), linalg.matrix_exp(plain * 2), conditions, unit


def case_cholesky(paddle, make):
    root, y = make([3, 3], **WIDE), paddle.to_tensor(make([3, 2], **WIDE))
    x = paddle.to_tensor(root @ root.T + np.eye(3), stop_gradient=False)
    lower, upper = x.cholesky(), x.cholesky(upper=True)
    solved = (
        y.cholesky_solve(lower),
        y.cholesky_solve(upper, True),
        lower.cholesky_inverse(),
        upper.cholesky_inverse(True),
    )
    return with_gradients(paddle, [lower, upper], x), solved


def case_singular_values(paddle, make):
    (x,) = leaves(paddle, make, [2, 3, 2], **WIDE)
    linalg = paddle.linalg
    u, values, vh = linalg.svd(x)
    flat = paddle.to_tensor([[4.0, 0, 0], [0, 1, 0], [4, 1, 0]])
    limits = [{}, {"tol": 2.0}, {"atol": 2.0}, {"rtol": 0.5}, {"hermitian": True}]
    ranks = [linalg.matrix_rank(flat, **limit) for limit in limits]
    inverses = flat.pinv(1e-5), flat.pinv(hermitian=True), linalg.svdvals(flat)[:2]
    return with_gradients(paddle, [values, u @ vh, x.pinv()], x), ranks, inverses
