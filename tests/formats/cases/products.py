import numpy as np

from tests.formats.cases.control_flow import SCOPES, assign, repeat
from tests.formats.programs import DECLARED_1D, REMOVED, Case, one, op, sequence, weight
from yuloh._engine.base.errors import ModelError
from yuloh._engine.formats.program_writer import Variable


def cases(make):
    x, w, square = make([2, 3, 4]), weight(make([12, 5])), make([2, 3, 3])
    yield one("mul", "flattens", {"X": x, "Y": w})
    yield one("mul", "two_row_axes", {"X": x, "Y": weight(make([4, 5]))}, x_num_col_dims=2)
    yield one("mul", "fed_columns", {"X": x, "Y": make([3, 4, 2, 3])}, y_num_col_dims=2)
    yield one("mul", "lod", {"X": sequence(x, [[0, 1, 2]]), "Y": w})
    yield one("fc", "relu", {"Input": x, "W": w, "Bias": weight(make([5]))}, activation_type="relu")
    yield one("fc", "no_bias", {"Input": x, "W": weight(make([4, 2]))}, in_num_col_dims=2)
    yield one("fc", "padded", {"Input": x, "W": w}, padding_weights=True).raises(
        ModelError, "padding_weights"
    )
    yield one("matmul", "alpha", {"X": x, "Y": x}, transpose_Y=True, alpha=0.5)
    yield one("matmul", "transpose_x", {"X": x, "Y": make([3, 2])}, transpose_X=True)
    yield one("matmul", "vector", {"X": x, "Y": make([4])})
    yield (
        one("matmul", "two_vectors", {"X": x[0, 0], "Y": x[0, 1]})
        .declaring(Variable("Out", [1]))
        .expecting(x[0, :1] @ x[0, 1], reason=DECLARED_1D)
    )
    yield one("matmul", "heads", {"X": x, "Y": x}, head_number=2).raises(ModelError, "head_number=2")
    yield one("matmul_v2", "both_transposed", {"X": x, "Y": make([5, 3])}, trans_x=True, trans_y=True)
    yield one("matmul_v2", "two_vectors", {"X": make([4]), "Y": make([4])})
    yield one("matmul_v2", "fused", {"X": x, "Y": x}, fused_reshape_Out=[2, 9]).raises(
        ModelError, "fused_reshape_Out"
    )
    yield one("bmm", "batch", {"X": x, "Y": make([2, 4, 2])})
    yield one("dot", "rows", {"X": x[0], "Y": x[1]})
    yield one("mv", "vector", {"X": x[0], "Vec": make([4])})
    yield one("addmm", "scaled", {"Input": make([3, 3]), "X": x[0], "Y": make([4, 3])}, Alpha=2.0, Beta=0.5)
    yield one(
        "einsum", "attention", {"Operands": [x, x]}, "Out ~InnerCache*2 ~XShape*2", equation="bid,bjd->bij"
    )
    yield one(
        "bilinear_tensor_product",
        "bias",
        {
            "X": make([2, 3]),
            "Y": make([2, 4]),
            "Weight": weight(make([5, 3, 4])),
            "Bias": weight(make([1, 5])),
        },
    )
    yield one("inverse", "batch", {"Input": square}, "Output").loosened(
        1e-4, "rounding grows with the condition"
    )
    yield one("cross", "first_axis_of_3", {"X": square, "Y": make([2, 3, 3])})
    yield one("kron", "matrices", {"X": make([2, 2]), "Y": make([2, 3])})
    yield one("trace", "offset", {"Input": x[0]}, offset=1)
    rows, row = make([3, 4]), make([1, 4])
    cosines = rows @ row.T / np.linalg.norm(rows, axis=1, keepdims=True) / np.linalg.norm(row)
    yield one("cos_sim", "one_row", {"X": rows, "Y": row}).expecting(cosines, reason=REMOVED)
    product = op("einsum", {"Operands": ["y", "y"]}, {"Out": "y"}, equation="ij,jk->ik")
    yield Case(
        "einsum-in_a_loop",
        assign("x", "y"),
        *repeat(1, product),
        feeds={"x": square[0]},
        variables=SCOPES,
        fetch=["y"],
    ).expecting(square[0] @ square[0], reason="its workspaces are left out, which Paddle needs")
