"""Lowers random draws. The host moves the generator on and sends its state, and kernels make the words."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...base.dtypes import FLOAT64, FLOATS, INT64
from ...ir import TensorType, ops
from ...kernels import philox
from ...kernels.gpu import random
from ...kernels.gpu.kernel import Kernel
from ..planning.views import View, dense_strides
from .planner import LOWERINGS, GpuPlanner


@LOWERINGS.add("reserve_words")
def reserve_words(
    planner: GpuPlanner, out: TensorType, seed_tensor: View | None, count: int, seed: int
) -> View | None:
    if seed_tensor is not None and seed_tensor.data is None:
        return None  # a seed of 0 moves the generator, so the host must see it
    known = None if seed_tensor is None else seed_tensor.data
    return planner.feed(out.size, lambda: ops.reserve_words.function(known, count, seed))


def draw(
    planner: GpuPlanner, out: TensorType, kernel: Kernel, state: View, *words: int | View, **variant: Any
) -> View:
    """Launch a kernel that makes an element of each word from `state` on."""
    blocks = -(-out.size // philox.BLOCK_WORDS)
    result = planner.allocate((blocks, philox.BLOCK_WORDS), out.dtype)
    planner.launch_items(kernel, blocks, [blocks, state, result, *words], **variant)
    return result.restrided(out.shape, dense_strides(out.shape))


@LOWERINGS.add("dropout_mask")
def dropout_mask(
    planner: GpuPlanner, out: TensorType, seed_tensor: View | None, p: float, seed: int, **_: Any
) -> View:
    least = planner.constant(np.array(philox.least_bits(float(p)), INT64))
    return draw(planner, out, random.dropout_mask, ops.reserve_words(seed_tensor, out.size, seed), least)


@LOWERINGS.add("uniform")
def uniform(planner: GpuPlanner, out: TensorType, min: float, max: float, seed: int, **_: Any) -> View | None:
    if out.dtype not in FLOATS or not out.size:
        return None
    numbers = planner.constant(np.array([min, max - min, max], FLOAT64))
    return draw(
        planner, out, random.uniform, ops.reserve_words(None, out.size, seed), numbers, dtype=out.dtype
    )
