"""Stand-ins for scans, and for the reductions and dtypes that have no tuned kernel."""

from __future__ import annotations

import functools
import math
from typing import Any

from ....base.dtypes import BOOL, FLOAT64, INT32, INT64
from ....ir import TensorType, ops
from ....kernels.gpu import lines
from ....kernels.gpu.kernel import divisors
from ....ops.reductions import reduced_axes
from ...planning.stand_ins import as_dtype
from ...planning.views import View
from ..planner import GpuPlanner
from ..reductions import reduce
from .planner import STAND_INS, conformed, counted_to, in_words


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


def positions_along(planner: GpuPlanner, x: View, axis: int) -> View:
    """Return each element's index on one axis, to be broadcast."""
    return planner.reshape(
        counted_to(planner, x.shape[axis]), (x.shape[axis], *[1] * len(x.shape[axis:][1:]))
    )


def _running_extreme(
    kind: str, planner: GpuPlanner, out: tuple[TensorType, ...], x: View, axis: int, **_: Any
) -> tuple[View, ...]:
    x = in_words(planner.reshape(x, x.shape or (1,)))
    values = scanned(planner, x, axis, kind)
    takes_over = ops.equal(x, values) | ops.isnan(x)
    indices = scanned(planner, ops.where(takes_over, positions_along(planner, x, axis), 0), axis, "max")
    return conformed(planner, (values, indices), out)


def _position(
    kind: str, planner: GpuPlanner, out: TensorType, x: View, axis: Any, flatten: bool, **_: Any
) -> View:
    x, axis = (planner.reshape(x, (x.size,)), 0) if flatten or not x.ndim else (x, int(axis) % x.ndim)
    x = in_words(x)
    if x.dtype.kind == "f":
        x = ops.where(ops.isnan(x), -math.inf if kind == "max" else math.inf, x)
    is_extreme = ops.equal(x, reduce(planner, x, [axis], kind))
    first = reduce(
        planner, ops.where(is_extreme, positions_along(planner, x, axis), x.shape[axis]), [axis], "min"
    )
    return planner.reshape(as_dtype(first, out.dtype), out.shape)


def _extreme(kind: str, planner: GpuPlanner, out: TensorType, x: View, axis: Any, **_: Any) -> View:
    """Also `any` and `all`, which are the largest and least of the truth values."""
    result = reduce(planner, in_words(as_dtype(x, out.dtype)), reduced_axes(ops.max, axis, x.ndim), kind)
    return planner.reshape(as_dtype(result, out.dtype), out.shape)


for _kind, _name in {"max": "any", "min": "all"}.items():
    STAND_INS.add(_kind, _name)(functools.partial(_extreme, _kind))
    STAND_INS.add(f"arg{_kind}")(functools.partial(_position, _kind))
    STAND_INS.add(f"cum{_kind}")(functools.partial(_running_extreme, _kind))


@STAND_INS.add("sum")
def sum_(planner: GpuPlanner, out: TensorType, x: View, axis: Any, keepdim: bool, **_: Any) -> View:
    return as_dtype(ops.sum(as_dtype(x, out.dtype), axis, INT64, keepdim), out.dtype)


@STAND_INS.add("mean")
def mean(planner: GpuPlanner, out: TensorType, x: View, axis: Any, keepdim: bool) -> View:
    if x.dtype == BOOL:
        return ops.any(x, axis, keepdim)
    total = as_dtype(ops.sum(x, axis, None, keepdim), INT64)
    return as_dtype(ops.divide(total, x.size // out.size), out.dtype)


@STAND_INS.add("prod")
def prod(planner: GpuPlanner, out: TensorType, x: View, axis: Any, reduce_all: bool, **_: Any) -> View:
    axes = reduced_axes(ops.prod, () if reduce_all else axis, x.ndim)
    x = planner.dense(in_words(x).permuted([*(other for other in range(x.ndim) if other not in axes), *axes]))
    x = planner.reshape(x, (out.size, x.size // out.size, 1))
    while x.shape[1] > 1:
        x = _fold_chunks(planner, x, "product")
    return planner.reshape(as_dtype(x, out.dtype), out.shape)


@STAND_INS.add("accuracy")
def accuracy(planner: GpuPlanner, out: tuple[TensorType, ...], indices: View, label: View, **_: Any) -> Any:
    correct = ops.sum(ops.any(ops.equal(indices, label), [1]), (), INT32)
    results = ops.cast(correct, FLOAT64) / label.shape[0], correct, ops.full((), label.shape[0], INT32)
    return conformed(planner, results, out)


def _softmax(logarithm: bool, planner: GpuPlanner, out: TensorType, x: View, axis: int) -> View:
    axes = [axis] if x.ndim else []
    shifted = x - ops.max(x, axes, True)
    total = ops.sum(powers := ops.exp(shifted), axes, keepdim=True)
    return shifted - ops.log(total) if logarithm else powers / total


STAND_INS.add("softmax")(functools.partial(_softmax, False))
STAND_INS.add("log_softmax")(functools.partial(_softmax, True))


@STAND_INS.add("layer_norm")
def layer_norm(
    planner: GpuPlanner,
    out: tuple[TensorType, ...],
    x: View,
    scale: View | None,
    bias: View | None,
    epsilon: float,
    **_: Any,
) -> tuple[View, ...]:
    rows = planner.reshape(x, (out[1].size, x.size // out[1].size))
    centred = rows - (mean := ops.mean(rows, [1], True))
    variance = ops.mean(centred * centred, [1], True)
    result = centred / ops.sqrt(variance + epsilon)
    if scale is not None:
        result = result * as_dtype(planner.reshape(scale, (scale.size,)), x.dtype)
    if bias is not None:
        result = result + as_dtype(planner.reshape(bias, (bias.size,)), x.dtype)
    return conformed(planner, (result, mean, variance), out)


def _labelled(planner: GpuPlanner, input: View, label: View, ignore_index: int) -> tuple[Any, Any, Any]:
    """Return where each row's label is, which rows count, and how many do, or 1 if none."""
    ids, counted = ops.check_labels(ops.unsqueeze(label, [1]), input.shape[1], ignore_index, "cross_entropy")
    count = ops.maximum(ops.sum(counted, (), input.dtype), 1)
    return ops.equal(ids, counted_to(planner, input.shape[1])) & counted, counted, count


@STAND_INS.add("mean_cross_entropy")
def mean_cross_entropy(
    planner: GpuPlanner, out: TensorType, input: View, label: View, ignore_index: int
) -> View:
    is_label, _, count = _labelled(planner, input, label, ignore_index)
    return (0 - ops.sum(ops.where(is_label, ops.log_softmax(input, 1), 0))) / count


@STAND_INS.add("mean_cross_entropy_grad")
def mean_cross_entropy_grad(
    planner: GpuPlanner, out: TensorType, input: View, label: View, out_grad: View, ignore_index: int
) -> View:
    is_label, counted, count = _labelled(planner, input, label, ignore_index)
    slopes = ops.softmax(input, 1) - ops.cast(is_label, input.dtype)
    return ops.where(counted, slopes * (as_dtype(out_grad, input.dtype) / count), 0)
