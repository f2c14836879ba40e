"""Putting tensors in the places that programs name."""

from __future__ import annotations

from typing import Any

from .._engine.eager import EagerTensor, placement
from .._engine.eager.moving import copied, moved
from .._engine.eager.pinned import is_pinned, pinned_copy
from .._engine.ir.schema import capturing
from ..device._places import device_or_current, find_device, gpu_meant, names_pinned
from ._tensor import Tensor, wrap


def data_in(place: Any, data: Any, caller: str) -> Any:
    """Return `data` if it is in the place, or on the selected device for None, and otherwise a copy there."""
    if place is not None and names_pinned(place):
        return data if capturing() or is_pinned(data) else pinned_copy(data, gpu_meant(None, caller))
    device = device_or_current(place, caller)
    return data if capturing() else placement.placed(data, device)


def moved_to(place: Any, value: EagerTensor, caller: str) -> EagerTensor:
    """Return a tensor if it is in the place, and otherwise a copy there that gradients flow back through."""
    device = find_device(place, caller)
    if not capturing() and device is None and names_pinned(place) != is_pinned(value.data):
        data = data_in(place, value.data, caller) if names_pinned(place) else value.data.copy()
        return copied(value, data)
    return moved(value, device)


def on_selected_device(data: Any) -> Tensor:
    """Return a tensor that takes over an array, or holds a copy of it if a GPU is selected."""
    return wrap(EagerTensor(data_in(None, data, "")))


def sent_to_selected(x: Tensor) -> Tensor:
    """Python numbers become tensors on the CPU. What comes of them alone goes to the selected device."""
    if not placement.opened or capturing() or placement.device_of(x._value.data):
        return x
    return wrap(moved(x._value, placement.current()))
