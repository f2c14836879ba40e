"""Lowers `index_add`, which is the gradient of `embedding` and `gather`."""

from __future__ import annotations

import math

from ...base.dtypes import FLOAT32, FLOAT64, INDICES, INT32, INT64
from ...ir import TensorType
from ...kernels.gpu import accumulating
from ...kernels.gpu.kernel import divisors
from ..planning.views import View
from .indexing import checked
from .planner import LOWERINGS, GpuPlanner
from .reductions import row_lanes

_MAX_INDICES = 2**30  # so that a search can step past the last


def sorted_keys(planner: GpuPlanner, index: View, size: int) -> tuple[View, View]:
    """Return the keys of dense indices in order, and where each row's start, and the last one's stop."""
    count, run = index.size, 1
    keys = planner.allocate((count,), INT64)
    planner.launch_items(accumulating.make_keys, count, [count, size, index, keys], index_dtype=index.dtype)
    while run < count:
        merged, out = min(run * accumulating.WAYS, count), planner.allocate((count,), INT64)
        words = [count, run, run.bit_length(), *divisors(merged)]
        planner.launch_items(accumulating.merge_keys, count, [*words, keys, out])
        keys, run = out, merged
    starts = planner.allocate((size + 1,), INT32)
    planner.launch_items(
        accumulating.find_starts, size + 1, [size + 1, count, count.bit_length(), keys, starts]
    )
    return keys, starts


@LOWERINGS.add("index_add")
def index_add(
    planner: GpuPlanner, out: TensorType, x: View, index: View, add_value: View, axis: int
) -> View | None:
    if (
        x.dtype != add_value.dtype
        or x.dtype not in (FLOAT32, FLOAT64, *INDICES)
        or index.size >= _MAX_INDICES
    ):
        return None
    axis %= x.ndim
    size, outer, length = x.shape[axis], math.prod(x.shape[:axis]), math.prod(x.shape[axis + 1 :])
    keys, starts = sorted_keys(planner, checked(planner, "index_add", index, size, True), size)
    is_filled = not any(x.strides_as(x.shape))
    x, values = x if is_filled else planner.dense(x), planner.dense(add_value)
    lanes, sums = row_lanes([x, values], length), values  # with no chunks, their sums are never read
    if chunks := index.size // accumulating.CHUNK:
        sums = planner.allocate((outer, chunks, length), x.dtype)
        items = sums.size // lanes
        words = [items, index.size, *divisors(chunks, length // lanes)]
        planner.launch_items(
            accumulating.sum_chunks, items, [*words, values, keys, sums], dtype=x.dtype, lanes=lanes
        )
    result, items = planner.allocate(*out), out.size // lanes
    planner.launch_items(
        accumulating.add_rows,
        items,
        [items, index.size, *divisors(size, length // lanes), x, values, keys, starts, sums, result],
        dtype=x.dtype,
        is_filled=is_filled,
        lanes=lanes,
    )
    return result
