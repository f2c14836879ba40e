"""Lowers large random draws. A host step takes their place in the stream, and a kernel computes the words."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...base.dtypes import FLOAT32, FLOAT64
from ...ir import TensorType, ops
from ...kernels import philox
from ...kernels.cpu import random
from ...kernels.cpu.kernel import Kernel
from ..planning.views import View, dense_strides
from .planner import LOWERINGS, CpuPlanner

_FEW = 1024  # elements
_LEAST_SHARE = 1e-3  # of a normal distribution, between bounds; the reference is precise in far tails too


def _draw(
    planner: CpuPlanner,
    out: TensorType,
    kernel: Kernel,
    state: View,
    before: Sequence[int],
    after: Sequence[View],
    **options: int,
) -> View:
    """The kernel writes whole items, so the result has room to spare after it."""
    width = philox.BLOCK_WORDS * planner.target.lanes
    result = planner.allocate((-(-out.size // width), width), out.dtype)
    planner.launch(kernel, result.shape[0], 6 * out.size, [*before, result, *after, state], **options)
    return result.restrided(out.shape, dense_strides(out.shape))


@LOWERINGS.add("dropout_mask")
def dropout_mask(
    planner: CpuPlanner, out: TensorType, seed_tensor: View | None, p: float, seed: int, **_: Any
) -> View | None:
    if out.size < _FEW:
        return None
    least = philox.least_bits(float(p))
    return _draw(
        planner, out, random.dropout_mask, ops.reserve_words(seed_tensor, out.size, seed), [least], []
    )


@LOWERINGS.add("uniform")
def uniform(planner: CpuPlanner, out: TensorType, min: float, max: float, seed: int, **_: Any) -> View | None:
    if out.dtype != FLOAT32 or out.size < _FEW:
        return None
    numbers = planner.constant(np.array([min, max - min, max], FLOAT64))
    return _draw(planner, out, random.uniform, ops.reserve_words(None, out.size, seed), [], [numbers])


@LOWERINGS.add("gaussian")
def gaussian(
    planner: CpuPlanner, out: TensorType, mean: float, std: float, seed: int, **_: Any
) -> View | None:
    if out.dtype != FLOAT32 or out.size < _FEW:
        return None
    blocks, skew = divmod(out.size, philox.BLOCK_WORDS)
    numbers, state = (
        planner.constant(np.array([mean, std], FLOAT64)),
        ops.reserve_words(None, 2 * out.size, seed),
    )
    return _draw(planner, out, random.gaussian, state, [blocks], [numbers], skew=skew)


@LOWERINGS.add("truncated_gaussian_random")
def truncated_gaussian(
    planner: CpuPlanner, out: TensorType, mean: float, std: float, seed: int, a: float, b: float, **_: Any
) -> View | None:
    if out.dtype != FLOAT32 or out.size < _FEW or std == 0:
        return None
    scale = -std if a > mean else std  # mirrored, as in the reference
    at_a, at_b = (math.erfc((mean - bound) / scale / math.sqrt(2)) / 2 for bound in (a, b))
    if not abs(at_b - at_a) >= _LEAST_SHARE:
        return None
    numbers = planner.constant(np.array([at_a, at_b - at_a, mean, scale, a, b], FLOAT64))
    return _draw(
        planner, out, random.truncated_gaussian, ops.reserve_words(None, out.size, seed), [], [numbers]
    )
