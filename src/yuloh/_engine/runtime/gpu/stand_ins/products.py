"""The stand-in for matrix products in float64 and integers."""

from __future__ import annotations

import math

from ....ir import TensorType
from ....kernels.gpu import plain
from ....kernels.gpu.kernel import divisors
from ...planning.products import vector_product
from ...planning.stand_ins import as_dtype
from ...planning.views import View
from ..planner import GpuPlanner
from .planner import STAND_INS, in_words


@STAND_INS.add("matmul")
def matmul(
    planner: GpuPlanner, out: TensorType, x: View, y: View, transpose_x: bool, transpose_y: bool
) -> View:
    if x.ndim == 1 or y.ndim == 1:
        return vector_product(planner, out, x, y, transpose_x, transpose_y)
    words: list[int | View] = []
    for view, is_transposed in ((x, transpose_x), (y, transpose_y)):
        view = in_words(as_dtype(view.moved(-1, -2) if is_transposed else view, out.dtype))
        shape = (*out.shape[:-2], *view.shape[-2:])
        view = planner.reshape(
            view.restrided(shape, view.strides_as(shape)), (math.prod(shape[:-2]), *shape[-2:])
        )
        words += [view, *view.strides]
    result = planner.allocate(out.shape, view.dtype)
    words = [out.size, view.shape[1], *divisors(*out.shape[-2:]), *words, result]
    planner.launch_items(plain.multiply_matrices, out.size, words, dtype=result.dtype)
    return as_dtype(result, out.dtype)
