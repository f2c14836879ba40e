"""Lowers the sampling of a deformable convolution, and its gradient."""

from __future__ import annotations

import math
from typing import Any

from ...base.dtypes import FLOAT32
from ...ir import TensorType
from ...kernels.cpu import deformable
from ..planning.views import View
from .planner import LOWERINGS, CpuPlanner

_CHANNELS_LAST = (0, 2, 3, 1)


def _arguments(
    planner: CpuPlanner, x: View, offset: View, mask: View | None, **args: Any
) -> tuple[list[View], list[int], dict[str, Any]]:
    """Return both kernels' first words, their further words, and their variant."""
    parts, offset = args["deformable_groups"], planner.dense(offset)
    inputs = [planner.dense(x, _CHANNELS_LAST), offset, offset if mask is None else planner.dense(mask)]
    window = (size for name in ("kernel_size", "strides", "paddings", "dilations") for size in args[name])
    share = x.shape[1] // parts
    variant = {"lanes": math.gcd(share, planner.target.lanes), "masked": mask is not None}
    return inputs, [parts, share, *x.shape[2:], *offset.shape[2:], *window], variant


@LOWERINGS.add("deformable_taps")
def taps(planner: CpuPlanner, out: TensorType, **args: Any) -> View | None:
    if out.dtype != FLOAT32 or not (out.size and args["x"].size):
        return None
    inputs, geometry, variant = _arguments(planner, **args)
    result, cells = planner.allocate(*out, _CHANNELS_LAST), args["offset"].size // args["offset"].shape[1]
    cycles = 6 * out.size / variant["lanes"] + 20 * args["offset"].size
    planner.launch(deformable.sample_taps, cells, cycles, [*inputs, result, *geometry], **variant)
    return result


@LOWERINGS.add("deformable_taps_grad")
def taps_grad(
    planner: CpuPlanner, out: tuple[TensorType, ...], out_grad: View, **args: Any
) -> tuple[View, ...] | None:
    if out[0].dtype != FLOAT32 or not (out[0].size and out_grad.size):
        return None
    inputs, geometry, variant = _arguments(planner, **args)
    results = planner.allocate(*out[0], _CHANNELS_LAST), planner.allocate(*out[1]), planner.allocate(*out[2])
    images, cycles = out[0].shape[0], 12 * out_grad.size / variant["lanes"] + 40 * out[1].size
    words: list[int | View] = [*inputs, planner.dense(out_grad, _CHANNELS_LAST), *results, images, *geometry]
    planner.launch(deformable.sample_taps_grad, images * args["deformable_groups"], cycles, words, **variant)
    return results
