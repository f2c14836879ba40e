"""Dynamic mode, under Paddle's older names."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from .. import device
from .._engine.ir.schema import tracing
from ..autograd import grad, no_grad
from ..framework._modes import in_dynamic_mode, in_to_static_mode

__all__ = ["enabled", "grad", "guard", "in_to_static_mode", "no_grad"]

enabled = in_dynamic_mode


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
