"""Copying a tensor to another device, as a step that gradients flow back through."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..ir.schema import capturing
from .device_array import Accelerator
from .placement import device_of, placed
from .tape import Record, is_recording
from .tensor import EagerTensor


def moved(tensor: EagerTensor, device: Accelerator | None) -> EagerTensor:
    """Return the tensor itself if it is on the device, or is being captured: a plan runs on one device."""
    if capturing() or device_of(tensor.data) is device:
        return tensor
    copy = EagerTensor(placed(tensor.data, device), tensor.type)
    if tensor.needs_grad and is_recording():
        _Move(tensor, copy)
    return copy


class _Move(Record):
    def __init__(self, source: EagerTensor, copy: EagerTensor) -> None:
        super().__init__("memcpy", [source], [copy])
        self._origin = device_of(source.data)

    def backward(self, grads: list[Any], wanted: tuple[bool, ...]) -> Sequence[Any]:
        return [moved(grads[0], self._origin)]
