"""The tuned parts of the ops that pool over boxes. They call their kernel at once, with no plan."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ...base.dtypes import FLOAT32, Array
from ...kernels.cpu import native
from ...kernels.cpu.regions import bin_maxima, bin_means
from ...kernels.cpu.target import host
from ...ops import regions
from .direct import call_now

_FEW = 512  # bins; for fewer, NumPy is done before the kernel could be loaded


def _run(x: Array, bins: regions.Bins, out_grad: Array | None) -> Array | None:
    boxes, channels, *grid = shape = bins.result_shape(x)
    fits = x.dtype == FLOAT32 and x.size and x.shape[2] * x.shape[3] < 2**31
    if not (fits and boxes * math.prod(grid) >= _FEW and native.is_in_use()):
        return None
    variant: dict[str, Any] = {"backward": out_grad is not None}
    kernel, order = (bin_maxima, (0, 2, 3, 1)) if bins.planes is None else (bin_means, (0, 1, 2, 3))
    if kernel is bin_maxima:
        variant["lanes"] = math.gcd(channels, host().lanes)
    try:
        kernel.address(host(), variant)
    except native.Unavailable:
        native.available()
        return None
    x = np.require(x.transpose(order), FLOAT32, ["C", "A"])
    result = np.zeros([shape[axis] for axis in order] if out_grad is None else x.shape, FLOAT32)
    pooled = result if out_grad is None else np.require(out_grad.transpose(order), FLOAT32, ["C", "A"])
    tables = [np.ascontiguousarray(table) for table in bins[:3]]
    sizes = [channels, *grid, *(x.shape[order.index(axis)] for axis in (2, 3))]
    call_now(kernel, host(), boxes, [x, pooled, result, *sizes, *tables], **variant)
    return result.transpose(np.argsort(order))


@regions.pool_bins.tuned
def pool_bins(x: Array, bins: regions.Bins) -> Array | None:
    return _run(x, bins, None)


@regions.spread_bins.tuned
def spread_bins(x: Array, bins: regions.Bins, out_grad: Array) -> Array | None:
    return _run(x, bins, out_grad)
