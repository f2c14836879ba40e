"""Limits on gradients, for an optimizer's `grad_clip`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._engine import eager
from .._engine.base.dtypes import FLOAT32, FLOAT64, at_least_float32
from .._engine.eager import placement
from .._engine.ir import ops
from .._engine.runtime.updates import SCALE, joint_norm
from ..tensor import Tensor
from ..tensor._ops import C, from_numpy
from ..tensor._tensor import wrap

__all__ = ["ClipGradByGlobalNorm", "ClipGradByNorm", "ClipGradByValue"]

Pairs = Sequence[tuple[Tensor, Any]]


class ClipGradBase:
    """Calling one takes (param, grad) pairs and returns them clipped. A subclass defines `_dygraph_clip`."""

    def __call__(self, params_grads: Pairs) -> Pairs:
        with eager.recording(False):
            return self._dygraph_clip(params_grads)

    def _dygraph_clip(self, params_grads: Pairs) -> Pairs:
        raise NotImplementedError(f"{type(self).__name__} must define _dygraph_clip.")


class ClipGradByValue(ClipGradBase):
    """Keeps each element of a gradient in [min, max]. `min` defaults to `-max`."""

    def __init__(self, max: float, min: float | None = None) -> None:
        if min is None and not max > 0:
            raise AssertionError(f"ClipGradByValue: without min, max must be positive, but is {max}.")
        self.max, self.min = float(max), float(-max if min is None else min)

    def __str__(self) -> str:
        return f"ClipGradByValue(min={self.min}, max={self.max})"

    def _dygraph_clip(self, params_grads: Pairs) -> Pairs:
        return _map(lambda grad: C.clip(grad, self.min, self.max), params_grads)


class ClipGradByNorm(ClipGradBase):
    """Scales each gradient down, if need be, so that its L2 norm is at most `clip_norm`."""

    def __init__(self, clip_norm: float) -> None:
        self.clip_norm = float(clip_norm)

    def __str__(self) -> str:
        return f"ClipGradByNorm(clip_norm={self.clip_norm})"

    def _dygraph_clip(self, params_grads: Pairs) -> Pairs:
        return _map(lambda grad: _scaled(grad, _shrinkage([grad._value], self.clip_norm)), params_grads)


class ClipGradByGlobalNorm(ClipGradBase):
    """Scales all gradients down by one factor, so that their joint L2 norm is at most `clip_norm`.

    Unlike the other two, it changes `param.grad` itself.
    """

    def __init__(
        self, clip_norm: float, group_name: str = "default_group", auto_skip_clip: bool = False
    ) -> None:
        self.clip_norm, self.group_name, self.auto_skip_clip = float(clip_norm), group_name, auto_skip_clip

    def __str__(self) -> str:
        return f"ClipGradByGlobalNorm(clip_norm={self.clip_norm})"

    def _dygraph_clip(self, params_grads: Pairs) -> Pairs:
        pairs = [(param, grad) for param, grad in params_grads if grad is not None]
        grads = [grad._value for param, grad in pairs if _clips(param)]
        if not isinstance(factor := _shrinkage(grads, self.clip_norm), float) or factor != 1:
            SCALE.run([((grad,), (factor,)) for grad in grads])
        return pairs


def _clips(param: Tensor) -> bool:
    return getattr(param, "need_clip", True)


def _map(function: Any, pairs: Pairs) -> Pairs:
    return [(param, function(grad) if _clips(param) else grad) for param, grad in pairs if grad is not None]


def _shrinkage(grads: Sequence[eager.EagerTensor], limit: float) -> Any:
    """Return the factor that brings the gradients' joint norm down to `limit`. On a GPU it is a tensor."""
    if placement.opened and placement.device_among([grad.data for grad in grads]):
        length = joint_norm(grads)
        factor = ops.where(ops.less_equal(length, limit), 1.0, ops.divide(limit, length))
        return factor if any(grad.dtype == FLOAT64 for grad in grads) else ops.cast(factor, FLOAT32)
    norm = math.sqrt(_squared_norm(grads))
    return 1.0 if norm <= limit else limit / norm


def _squared_norm(grads: Sequence[eager.EagerTensor]) -> float:
    if placement.opened and placement.device_among([grad.data for grad in grads]):
        return float(np.asarray(joint_norm(grads).data)) ** 2
    flat = (grad.data.astype(at_least_float32(grad.dtype), copy=False).ravel("K") for grad in grads)
    return sum((float(np.vdot(data, data).real) for data in flat), 0.0)


def _scaled(grad: Tensor, factor: Any) -> Tensor:
    if not isinstance(factor, float):
        return C.multiply(grad, wrap(ops.cast(factor, grad._value.dtype)))
    return C.multiply(grad, from_numpy(np.asarray(factor, grad._value.dtype)))


GradientClipBase = ClipGradBase
