"""Stand-ins for the ops that sort or search. Sorting is stable, and puts NaN above every number."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from ....base import dtypes
from ....base.dtypes import FLOAT64, INT32, INT64
from ....ir import TensorType, ops
from ....kernels import lang
from ....kernels.gpu import lines
from ....kernels.gpu.kernel import divisors
from ....ops.reductions import reduced_axes
from ...planning.stand_ins import as_dtype
from ...planning.views import View
from ..indexing import take
from ..planner import GpuPlanner
from .planner import STAND_INS, conformed, counted_to, in_words, mapped, number
from .scans import scanned


def _key(x: lang.Expr, flip: lang.Expr) -> lang.Expr:
    """Return an integer that sorts as x does or, if `flip` is -1, the other way."""
    if x.type.is_float:
        bits, top = lang.bitcast(x, flip.dtype), np.iinfo(flip.dtype).max
        x = lang.where(lang.is_nan(x), top, lang.where(bits < 0, -(bits & top), bits))
    return x ^ flip


def first_in_order(planner: GpuPlanner, rows: View, count: int, descending: bool = False) -> View:
    """Return the positions of each row's first `count` elements, once sorted. Runs keep no more than that."""
    (height, length), rows = rows.shape, in_words(rows)
    if length == 1:
        return ops.full(rows.shape, 0, INT64)
    dtype = INT32 if rows.dtype.itemsize == 4 else INT64
    keys = positions = mapped(planner, _key, [rows, number(planner, -int(descending), dtype)], dtype)
    runs, width, span = length, 1, 1
    while runs > 1:
        shape = (height, -(-runs // lines.WAYS), min(width * lines.WAYS, count))
        merged = planner.allocate(shape, dtype), planner.allocate(shape, INT32)
        words = [keys.size, length, span, width.bit_length(), *shape[1:], *divisors(runs, width)]
        planner.launch_items(lines.merge_runs, keys.size, [*words, keys, positions, *merged], dtype=dtype)
        (keys, positions), (runs, width), span = merged, shape[1:], span * lines.WAYS
    return ops.cast(planner.reshape(positions, (height, count)), INT64)


def picked(planner: GpuPlanner, rows: View, positions: View) -> View:
    """Take from each row at its own positions, which are in range."""
    starts = planner.reshape(counted_to(planner, rows.shape[0]), (rows.shape[0], 1)) * rows.shape[1]
    flat, places = planner.reshape(rows, (rows.size,)), planner.dense(ops.add(positions, starts))
    return take(planner, TensorType(positions.shape, rows.dtype), flat, places, 0, None)


def _rows(planner: GpuPlanner, x: View, axes: Any) -> View:
    """Return a row for each line along the axes."""
    length = math.prod(x.shape[axis] for axis in axes)
    x = x.permuted([*(axis for axis in range(x.ndim) if axis not in axes), *axes])
    return planner.reshape(planner.dense(x), (x.size // length, length))


@STAND_INS.add("topk")
def topk(
    planner: GpuPlanner, out: tuple[TensorType, ...], x: View, axis: int, largest: bool, **_: Any
) -> tuple[View, ...]:
    if not x.ndim:
        return x, ops.full((), 0, INT64)
    rows, count = _rows(planner, x, [axis % x.ndim]), out[0].shape[axis]
    positions, shape = first_in_order(planner, rows, count, largest), (*x.moved(axis, -1).shape[:-1], count)
    return tuple(
        planner.reshape(view, shape).moved(-1, axis) for view in (picked(planner, rows, positions), positions)
    )


@STAND_INS.add("argsort")
def argsort(planner: GpuPlanner, out: Any, x: View, axis: int, descending: bool, **_: Any) -> Any:
    return topk(planner, out, x, axis, descending)


@STAND_INS.add("mode")
def mode(planner: GpuPlanner, out: tuple[TensorType, ...], x: View, axis: int, **_: Any) -> tuple[View, ...]:
    rows = _rows(planner, x, [axis % x.ndim] if x.ndim else [])
    order, places = first_in_order(planner, rows, rows.shape[1]), counted_to(planner, rows.shape[1])
    values = picked(planner, rows, order)
    is_start = ops.not_equal(values, ops.roll(values, [1], [1]))
    run_lengths = places - scanned(planner, ops.where(is_start, places, 0), 1, "max")
    positions = picked(planner, order, ops.argmax(run_lengths, 1, True))
    return conformed(planner, [picked(planner, rows, positions), positions], out)


def _median(
    skips_nan: bool, planner: GpuPlanner, out: tuple[TensorType, ...], x: View, axis: Any, mode: str, **_: Any
) -> tuple[View, ...]:
    rows = _rows(planner, x, reduced_axes(ops.median, axis, x.ndim))
    numbers, length = ops.sum(ops.equal(rows, rows), [1], INT64, True), rows.shape[1]
    ranks = ops.maximum(numbers - np.array([1] if mode == "min" else [1, 0], INT64), 0) / 2
    ranks = ranks if skips_nan else ops.where(numbers < length, numbers, ranks)
    positions = picked(planner, first_in_order(planner, rows, length), ranks)
    middle = picked(planner, rows, positions)
    middle = middle if mode == "min" else ops.mean(as_dtype(middle, FLOAT64), [1])
    return conformed(
        planner, [middle, ops.where(numbers > 0, positions, -1) if skips_nan else positions], out
    )


STAND_INS.add("median")(functools.partial(_median, False))
STAND_INS.add("nanmedian")(functools.partial(_median, True))


@STAND_INS.add("searchsorted")
def searchsorted(
    planner: GpuPlanner, out: TensorType, sorted_sequence: View, values: View, right: bool, **_: Any
) -> View:
    dtype = dtypes.as_dtype(np.result_type(sorted_sequence.dtype, values.dtype))  # as NumPy compares them
    views = [planner.dense(in_words(as_dtype(view, dtype))) for view in (sorted_sequence, values)]
    length, found = sorted_sequence.shape[-1], planner.allocate(out.shape, INT64)
    words = [out.size, length, length.bit_length(), int(right), *divisors(out.size * length // views[0].size)]
    planner.launch_items(lines.search_lines, out.size, [*words, *views, found], dtype=views[0].dtype)
    return as_dtype(found, out.dtype)
