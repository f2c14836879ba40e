"""Clipping gradients in place, between backward and an optimizer's step."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

from ..._engine import eager
from ..._engine.base import dtypes
from ..._engine.eager import placement
from ..._engine.ir import ops
from ..._engine.ir.schema import capturing
from ..._engine.runtime.updates import SCALE, joint_norm
from ...tensor._arguments import converted, dtype_of, plain
from ...tensor._ops import C
from ...tensor._tensor import Tensor, wrap


def _gradients(parameters: Tensor | Iterable[Tensor]) -> list[Tensor]:
    listed: Any = [parameters] if isinstance(parameters, Tensor) else parameters
    values = [parameter._value for parameter in listed]
    return [wrap(grad) for grad in {id(value): value.grad for value in values}.values() if grad is not None]


def clip_grad_norm_(
    parameters: Tensor | Iterable[Tensor],
    max_norm: float,
    norm_type: float = 2.0,
    error_if_nonfinite: bool = False,
) -> Tensor:
    """Scale the gradients so that their joint norm is at most `max_norm`. Return the norm that they had."""
    if float(norm_type) not in (0, 1, 2, math.inf):
        raise ValueError(f"clip_grad_norm_: norm_type is {norm_type}, but must be 0, 1, 2 or inf.")
    gradients = _gradients(parameters)
    if not gradients:
        return C.full([], 0.0)
    wide = dtypes.FLOAT64 if dtypes.FLOAT64 in map(dtype_of, gradients) else dtypes.FLOAT32
    with eager.recording(False):
        values = [gradient._value for gradient in gradients]
        is_on_gpu = not capturing() and placement.device_among([value.data for value in values])
        if is_on_gpu and norm_type == 2:
            total = converted(wrap(joint_norm(values)), wide)
        else:
            norms = [
                C.p_norm(converted(gradient, wide), float(norm_type), asvector=True) for gradient in gradients
            ]
            total = C.p_norm(C.stack(norms), float(norm_type), asvector=True)
        if error_if_nonfinite and not math.isfinite(plain(total)):
            raise RuntimeError(
                f"clip_grad_norm_: the gradients' norm is {plain(total)}, so they cannot be scaled."
            )
        if is_on_gpu or capturing():  # the factor stays a tensor, so that nothing waits to learn it
            share = ops.minimum(
                ops.divide(float(max_norm), ops.cast(total._value, dtypes.FLOAT64) + 1e-6), 1.0
            )
            share = ops.cast(share, wide)
            if is_on_gpu:
                SCALE.run([((value,), (share,)) for value in values])
            else:
                for value in values:
                    eager.overwrite(value, (value * share).data)
        elif not (factor := float(max_norm) / (plain(total) + 1e-6)) >= 1:  # NaN spreads, as in Paddle
            for gradient in gradients:
                eager.overwrite(gradient._value, C.scale(gradient, factor)._value.data)
    return total


def clip_grad_value_(parameters: Tensor | Iterable[Tensor], clip_value: float) -> None:
    """Limit each element of the gradients to within `clip_value` of 0."""
    with eager.recording(False):
        for gradient in _gradients(parameters):
            eager.overwrite(
                gradient._value, C.clip(gradient, -float(clip_value), float(clip_value))._value.data
            )
