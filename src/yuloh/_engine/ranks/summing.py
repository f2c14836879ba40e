"""A sum over all of a job's ranks that gradients flow back through, for layers below `distributed`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..eager import EagerTensor, Record, is_recording
from ..ir.schema import capturing
from .arrays import copy_of

if TYPE_CHECKING:
    from .channel import Channel

everyone: list[Channel] = []  # holds the channel of all ranks, while this process is in a job


def summed(tensor: EagerTensor) -> EagerTensor:
    if tracer := capturing():
        raise tracer.refusal("this exchanges data with other ranks")
    everyone[0].all_reduce(data := copy_of(tensor.data), "sum").wait()
    total = EagerTensor(data)
    if tensor.needs_grad and is_recording():
        _Sum("all_reduce", [tensor], [total])
    return total


class _Sum(Record):
    def backward(self, grads: list[Any], wanted: tuple[bool, ...]) -> Sequence[Any]:
        return [summed(grads[0])]
