"""Divides gradients by the loss scale in place, and finds whether all are finite."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._engine.base.dtypes import FLOAT32, at_least_float32
from .._engine.eager import EagerTensor, overwrite, placement
from .._engine.eager.device_array import Accelerator
from .._engine.ir import TensorType, ops


def unscale(grads: Sequence[EagerTensor], factor: float) -> bool:
    """Return whether every element is finite afterwards. The host waits once for each GPU."""
    groups: dict[Accelerator | None, list[EagerTensor]] = {}
    for grad in grads:
        groups.setdefault(placement.device_of(grad.data), []).append(grad)
    verdicts = [_on_gpu(gpu, own, factor) if gpu else _on_cpu(own, factor) for gpu, own in groups.items()]
    return all(verdicts)


def _on_cpu(grads: list[EagerTensor], factor: float) -> bool:
    is_finite = True
    with np.errstate(all="ignore"):
        for grad in grads:
            overwrite(grad, grad.data.astype(at_least_float32(grad.dtype)) / factor)
            is_finite = is_finite and bool(np.isfinite(grad.data).all())
    return is_finite


def _on_gpu(gpu: Accelerator, grads: list[EagerTensor], factor: float) -> bool:
    program = _program(gpu, tuple(grad.type for grad in grads))
    overflows, *results = program([np.array(factor, FLOAT32), *(grad.data for grad in grads)])
    for grad, result in zip(grads, results, strict=True):
        overwrite(grad, result)
    return not overflows.item()


@functools.lru_cache(maxsize=16)
def _program(gpu: Accelerator, types: tuple[TensorType, ...]) -> Any:
    def divide(factor: Any, *grads: Any) -> list[Any]:
        results = [ops.cast(ops.cast(x, at_least_float32(x.dtype)) / factor, x.dtype) for x in grads]
        counts = [ops.sum(ops.cast(ops.logical_not(ops.isfinite(x)), FLOAT32)) for x in results]
        return [functools.reduce(ops.add, counts), *results]

    return gpu.compile(divide, [TensorType((), FLOAT32), *types])
