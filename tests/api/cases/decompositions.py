from tests.api.catalog import outcome
from tests.api.gradients import with_gradients
from tests.api.operands import WIDE, complex_leaves, joined, leaves


def case_qr(paddle, make):
    matrices = leaves(paddle, make, [2, 4, 3], [2, 4], **WIDE) + complex_leaves(paddle, make, [3, 2], [2, 3])
    results = [with_gradients(paddle, [joined(paddle, x.qr())], x) for x in matrices]
    return (
        results,
        matrices[0].qr("r"),
        paddle.linalg.qr(matrices[0], "complete"),
        outcome(matrices[0].qr, "x"),
    )


def case_lu(paddle, make):
    matrices = leaves(paddle, make, [2, 4, 3], [2, 4], [7, 7], **WIDE) + complex_leaves(paddle, make, [3, 3])
    results = [
        with_gradients(paddle, [joined(paddle, paddle.linalg.lu_unpack(*x.lu())[1:])], x) for x in matrices
    ]
    x = matrices[0].detach().astype("float32")
    parts = [x.lu(get_infos=True), *(paddle.linalg.lu_unpack(*x.lu(), a, not a) for a in (True, False))]
    return results, parts, paddle.ones([2, 3, 3]).lu(get_infos=True)


def case_lu_solve(paddle, make):
    x, b = (part.detach() for part in complex_leaves(paddle, make, [3, 3], [2, 3, 2]))
    return [paddle.linalg.lu_solve(b, *x.lu(), trans) for trans in "NT"]


def case_hermitian_eigenvalues(paddle, make):
    x, z = leaves(paddle, make, [4, 4], **WIDE) + complex_leaves(paddle, make, [3, 3])
    results = []
    for matrix in (x, z):
        values, vectors = paddle.linalg.eigh(matrix, "U")
        results += [joined(paddle, [values, vectors.abs()]), matrix.eigvalsh(), paddle.eigvalsh(matrix, "U")]
    return with_gradients(paddle, results, x, z)


def case_general_eigenvalues(paddle, make):
    x, z = leaves(paddle, make, [4, 4], **WIDE) + complex_leaves(paddle, make, [3, 3])
    results = [joined(paddle, [values, vectors.abs()]) for values, vectors in (x.eig(), z.eig())]
    return with_gradients(paddle, results, x, z), x.eigvals(), z.eigvals()


def case_complex_singular_values(paddle, make):
    (z,) = complex_leaves(paddle, make, [3, 2])
    u, values, vh = paddle.linalg.svd(z)
    return u.abs(), values, vh.abs(), paddle.linalg.matrix_rank(z)


def case_least_squares(paddle, make):
    shapes = ([2, 5, 3], [2, 5, 2], [3, 4], [3, 1])
    tall, y, wide, column = leaves(paddle, make, *shapes, **WIDE)
    pairs = [(tall, y), (wide, column)]
    results = [x.lstsq(y, None, driver) for x, y in pairs for driver in (None, "gels", "gelsd", "gelss")]
    results += [paddle.ones([3, 2], "float64").lstsq(column, driver=driver) for driver in ("gelsy", "gelsd")]
    return results, outcome(tall.lstsq, y, driver="qr"), outcome(wide.lstsq, column[:, 0])


def case_reflections(paddle, make):
    shapes = [2, 4, 3], [2, 3], [2, 3, 4], [2, 4, 2]
    x, tau, y, z = (paddle.to_tensor(make(shape, **WIDE)) for shape in shapes)
    results = [x.householder_product(tau), paddle.linalg.householder_product(x[0], tau[0, :2])]
    results += [x.ormqr(tau, y), x[:, :3].ormqr(tau, y[:, :, 1:], False), x.ormqr(tau, z, True, True)]
    a, factors, b = complex_leaves(paddle, make, [3, 3], [3], [3, 2])
    complexes = [a.householder_product(factors), a.ormqr(factors, b, transpose=True)]
    return results, complexes, outcome(y.householder_product, tau)


def case_low_rank(paddle, make):
    left, right, shift = (make(shape, **WIDE) for shape in ([2, 7, 2], [2, 5], [2, 7, 5]))
    x, shift = paddle.to_tensor(left @ right), paddle.to_tensor(shift)
    estimates = [x.svd_lowrank(2), x.mT.svd_lowrank(2, 0), (x + shift).svd_lowrank(2, M=shift)]
    estimates += [x.pca_lowrank(2), x.pca_lowrank(2, False)]
    results = [[values, (u * values.unsqueeze(-2)) @ v.mT, u.abs()] for u, values, v in estimates]
    return results, [list(part.shape) for part in x.svd_lowrank()], outcome(x.pca_lowrank, 9)
