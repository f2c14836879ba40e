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
    """Return the tensor itself if it is on the device. A graph has no places, so it holds no move."""
    if tracer := capturing():
        if tracer.stands_for_eager and tracer.device_of(tensor) is not device:
            raise tracer.refusal("a tensor is moved to another device")
        return tensor
    return tensor if device_of(tensor.data) is device else copied(tensor, placed(tensor.data, device))


def copied(tensor: EagerTensor, data: Any) -> EagerTensor:
    """Return a tensor of `data`, which holds the elements of `tensor` in another place."""
    copy = EagerTensor(data, tensor.type)
    if tensor.needs_grad and is_recording():
        _Move(tensor, copy)
    return copy


class _Move(Record):
    def __init__(self, source: EagerTensor, copy: EagerTensor) -> None:
        super().__init__("memcpy", [source], [copy])
        self._origin = device_of(source.data)

    def backward(self, grads: list[Any], wanted: tuple[bool, ...]) -> Sequence[Any]:
        return [moved(grads[0], self._origin)]
