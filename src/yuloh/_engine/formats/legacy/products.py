"""Matrix products and linear algebra."""

from __future__ import annotations

from ...ir import Value
from .table import REQUIRED, Call, ops, rename, rule

rename("addmm", "addmm", "Input X Y", Beta=1.0, Alpha=1.0)
rename("bilinear_tensor_product", "bilinear", "X Y Weight Bias?", lod="X")
rename("bmm", "bmm", "X Y")
rename("cholesky", upper=False)
rename("cholesky_solve", "cholesky_solve", "X Y", upper=False)
rename("eig", "eig", "X", "Eigenvalues Eigenvectors")
rename("eigh", "eigh", "X", "Eigenvalues Eigenvectors", UPLO="L")
rename("eigvals")
rename("eigvalsh", "eigvalsh", "X", "Eigenvalues", UPLO="L", is_test=False)
rename("lstsq", "lstsq", "X Y", "Solution Residuals Rank SingularValues", rcond=0.0, driver="gels")
rename("lu", "lu", "X", "Out Pivots Infos", pivots=True)
rename("lu_unpack", "lu_unpack", "X Pivots", "Pmat L U", unpack_ludata=True, unpack_pivots=True)
rename("qr", "qr", "X", "Q R", mode="reduced")
rename("triangular_solve", "triangular_solve", "X Y", upper=True, transpose=False, unitriangular=False)
rename("determinant", "det", "Input", reduces=True)
rename("matrix_power", n=REQUIRED)
rename("multi_dot", "multi_dot", "X*")
rename("slogdeterminant", "slogdet", "Input")
rename("solve", "solve", "X Y")
rename("svd", "svd", "X", "U S VH", full_matrices=False)
rename("cross", "cross", "X Y", dim=9)
rename("dot", "dot", "X Y", reduces=True)
rename("inverse", "inverse", "Input", "Output")
rename("kron", "kron", "X Y")
rename("mv", "mv", "X Vec")
rename("trace", "trace", "Input", reduces=True, offset=0, axis1=0, axis2=1)


@rule("mul", lod="X")
def mul(call: Call) -> Value:
    dims = call.attr("x_num_col_dims", 1), call.attr("y_num_col_dims", 1)
    return call.inline(ops.matmul_with_flatten, call.input("X"), call.input("Y"), *dims)


@rule("fc", lod="Input")
def fc(call: Call) -> Value:
    call.require("padding_weights", False)
    call.require("activation_type", "", "relu")
    x, weight, bias = call.input("Input"), call.input("W"), call.optional("Bias")
    out = call.inline(ops.matmul_with_flatten, x, weight, call.attr("in_num_col_dims", 1), 1)
    if bias is not None:
        out = ops.add(out, ops.reshape(bias, (-1,)))
    return ops.relu(out) if call.attr("activation_type", "") else out


@rule("matmul", lod="X", rows_may_change=True)
def matmul(call: Call) -> Value:
    call.require("head_number", 1)
    transposes = call.attr("transpose_X", False), call.attr("transpose_Y", False)
    out, alpha = ops.matmul(call.input("X"), call.input("Y"), *transposes), call.attr("alpha", 1.0)
    return call.as_declared(out if alpha == 1 else ops.scale(out, alpha))


@rule("matmul_v2", lod="X", rows_may_change=True)
def matmul_v2(call: Call) -> Value:
    transposes = call.attr("trans_x", False), call.attr("trans_y", False)
    return call.as_declared(ops.matmul(call.input("X"), call.input("Y"), *transposes))


@rule("einsum")
def einsum(call: Call) -> Value:
    operands = call.inputs("Operands")
    results = call.apply(ops.einsum, operands, call.attr("equation"), counts=(len(operands),) * 2)
    return call.as_declared(results[0])


@rule("cos_sim", lod="X")
def cos_sim(call: Call) -> Value:
    x, y = (ops.flatten(call.input(slot), 1, -1) for slot in "XY")

    def inner(first: Value, second: Value) -> Value:
        return ops.sum(ops.multiply(first, second), (1,), keepdim=True)

    return ops.divide(inner(x, y), ops.multiply(ops.sqrt(inner(x, x)), ops.sqrt(inner(y, y))))


@rule("matrix_rank")
def matrix_rank(call: Call) -> Value:
    x, limit = call.input("X"), call.optional("TolTensor")
    options = call.attr("use_default_tol", True), call.attr("hermitian", False)
    if limit is None:
        return call.as_declared(ops.matrix_rank(x, call.attr("tol", 0.0), *options))
    return call.as_declared(ops.matrix_rank_tol(x, limit, *options))
