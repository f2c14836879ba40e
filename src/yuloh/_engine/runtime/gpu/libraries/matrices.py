"""Lowers matrix products to cuBLASLt."""

from __future__ import annotations

import math

from ....ir import TensorType
from ...planning.products import vector_product
from ...planning.views import Sizes, View, merged_stride
from ..planner import LIBRARY_ALIGNMENT, LIBRARY_LOWERINGS, GpuPlanner
from .cublas import Matrices, Product


@LIBRARY_LOWERINGS.add("matmul")
def matmul(
    planner: GpuPlanner, out: TensorType, x: View, y: View, transpose_x: bool, transpose_y: bool
) -> View | None:
    if not planner.has_library("matmul", out.dtype):
        return None
    if x.ndim == 1 or y.ndim == 1:
        return vector_product(planner, out, x, y, transpose_x, transpose_y)
    x, y = x.moved(-1, -2) if transpose_x else x, y.moved(-1, -2) if transpose_y else y
    batch = out.shape[:-2]
    if math.prod(y.shape[:-2]) == 1 and merged_stride(x.shape[:-1], x.strides[:-1]) is not None:
        # One right matrix serves the whole batch, so the batch is just more rows.
        x = planner.reshape(x, (math.prod(x.shape[:-1]), x.shape[-1]))
        y, batch = planner.reshape(y, y.shape[-2:]), ()
    result = planner.allocate((*batch, x.shape[-2], y.shape[-1]), out.dtype)
    # Read by columns, each of our matrices is its transpose. So the operands change places.
    views, layouts = zip(*(_readable(planner, view, batch) for view in (y, x, result)), strict=True)
    if not planner.call_library(Product(out.dtype, math.prod(batch), *layouts), views):
        return None
    return planner.reshape(result, out.shape)


def _readable(planner: GpuPlanner, view: View, batch: Sizes) -> tuple[View, Matrices]:
    """Return `view` for the whole batch, copied only if the library cannot read it in place."""
    shape = (*batch, *view.shape[-2:])
    view = view.restrided(shape, view.strides_as(shape))
    layout = _layout(view) or _layout(view := planner.dense(view))
    assert layout is not None
    return view, layout


def _layout(view: View) -> Matrices | None:
    batch_step = merged_stride(view.shape[:-2], view.strides[:-2])
    if batch_step is None or batch_step < 0:
        return None
    for is_transposed, (line, along) in enumerate([(-2, -1), (-1, -2)]):
        length, lines = view.shape[along], view.shape[line]
        step = view.strides[line] if lines > 1 else length
        if (length == 1 or view.strides[along] == 1) and step >= length:
            alignment = math.gcd(
                LIBRARY_ALIGNMENT, math.gcd(view.offset, step, batch_step) * view.dtype.itemsize
            )
            return Matrices(length, lines, step, batch_step, alignment, bool(is_transposed))
    return None
