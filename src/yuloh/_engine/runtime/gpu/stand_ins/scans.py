"""Stand-ins for scans, and for the product, which folds chunks in the same way."""

from __future__ import annotations

import functools
import math
from typing import Any

from ....ir import TensorType, ops
from ....kernels.gpu import lines
from ....kernels.gpu.kernel import divisors
from ....ops.reductions import reduced_axes
from ...planning.stand_ins import as_dtype
from ...planning.views import View
from ..planner import GpuPlanner
from .planner import STAND_INS, conformed, in_words, positions_along


def _fold_chunks(planner: GpuPlanner, x: View, kind: str) -> View:
    """`x` is dense, as [outer, length, inner]."""
    outer, length, inner = x.shape
    out = planner.allocate((outer, -(-length // lines.CHUNK), inner), x.dtype)
    words = [out.size, length, *divisors(*out.shape[1:])]
    planner.launch_items(lines.fold_chunks, out.size, [*words, x, out], dtype=x.dtype, kind=kind)
    return out


def scanned(planner: GpuPlanner, x: View, axis: int, kind: str, exclusive: bool = False) -> View:
    """Chunks are scanned side by side, from the scan of their totals."""
    axis %= x.ndim
    outer, length, inner = math.prod(x.shape[:axis]), x.shape[axis], math.prod(x.shape[axis + 1 :])
    out, chunks = planner.allocate(x.shape, x.dtype), -(-length // lines.CHUNK)
    x = planner.reshape(planner.dense(x), (outer, length, inner))
    totals = scanned(planner, _fold_chunks(planner, x, kind), 1, kind) if chunks > 1 else x
    items = outer * chunks * inner
    words = [items, length, int(exclusive), *divisors(chunks, inner)]
    planner.launch_items(lines.scan_chunks, items, [*words, x, totals, out], dtype=x.dtype, kind=kind)
    return out


def _scan(
    kind: str, planner: GpuPlanner, out: TensorType, x: View, exclusive: bool, reverse: bool, **args: Any
) -> View:
    x, axis = in_words(planner.reshape(x, out.shape or (1,))), int(args["dim" if "dim" in args else "axis"])
    result = scanned(planner, ops.flip(x, [axis]) if reverse else x, axis, kind, exclusive)
    result = planner.dense(ops.flip(result, [axis])) if reverse else result
    return planner.reshape(as_dtype(result, out.dtype), out.shape)


for _name, _kind in {"cumsum": "sum", "cumprod": "product", "logcumsumexp": "logsumexp"}.items():
    STAND_INS.add(_name)(functools.partial(_scan, _kind))


def _running_extreme(
    kind: str, planner: GpuPlanner, out: tuple[TensorType, ...], x: View, axis: int, **_: Any
) -> tuple[View, ...]:
    x = in_words(planner.reshape(x, x.shape or (1,)))
    values = scanned(planner, x, axis, kind)
    takes_over = ops.equal(x, values) | ops.isnan(x)
    indices = scanned(planner, ops.where(takes_over, positions_along(planner, x, axis), 0), axis, "max")
    return conformed(planner, (values, indices), out)


@STAND_INS.add("prod")
def prod(planner: GpuPlanner, out: TensorType, x: View, axis: Any, reduce_all: bool, **_: Any) -> View:
    axes = reduced_axes(ops.prod, () if reduce_all else axis, x.ndim)
    x = planner.dense(in_words(x).permuted([*(other for other in range(x.ndim) if other not in axes), *axes]))
    x = planner.reshape(x, (out.size, x.size // out.size, 1))
    while x.shape[1] > 1:
        x = _fold_chunks(planner, x, "product")
    return planner.reshape(as_dtype(x, out.dtype), out.shape)


for _kind in ("max", "min"):
    STAND_INS.add(f"cum{_kind}")(functools.partial(_running_extreme, _kind))
