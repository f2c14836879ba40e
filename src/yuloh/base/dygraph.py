"""Dynamic mode, under Paddle's older names."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from .. import device
from .._engine.ir.schema import tracing
from ..autograd import grad, no_grad
from ..framework._modes import in_dynamic_mode, in_to_static_mode
from ..tensor._conversions import to_tensor
from ..tensor._tensor import Tensor

__all__ = ["enabled", "grad", "guard", "in_to_static_mode", "no_grad", "to_variable"]

enabled = in_dynamic_mode


def to_variable(
    value: Any, name: str | None = None, zero_copy: bool | None = None, dtype: Any = None
) -> Tensor:
    """Paddle 2's `to_tensor`, which returns a tensor as it is. An array is always copied."""
    if isinstance(value, Tensor):
        return value
    if zero_copy:
        raise NotImplementedError("to_variable: zero_copy is not supported. Use from_numpy to share memory.")
    tensor = to_tensor(np.asarray(value), dtype)
    if name is not None:
        tensor.name = name
    return tensor


@contextlib.contextmanager
def guard(place: Any = None) -> Iterator[None]:
    """Run ops at once inside the block, on `place` if it is given."""
    with contextlib.ExitStack() as undo:
        if not in_dynamic_mode():
            undo.enter_context(tracing(None))
        if place is not None:
            undo.callback(device.set_device, device.get_device())
            device.set_device(place)
        yield
