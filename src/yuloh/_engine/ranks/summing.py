"""A sum over all of a job's ranks that gradients flow back through, for layers below `distributed`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..eager import EagerTensor, Record, is_recording, placement
from ..ir.schema import capturing

if TYPE_CHECKING:
    from .channel import Channel

everyone: list[Channel] = []  # holds the channel of all ranks, while this process is in a job


def summed(tensor: EagerTensor) -> EagerTensor:
    if tracer := capturing():
        raise tracer.refusal("this exchanges data with other ranks")
    everyone[0].all_reduce(data := np.array(tensor.data, order="C"), "sum").wait()
    total = EagerTensor(placement.placed(data, placement.device_of(tensor.data)))
    if tensor.needs_grad and is_recording():
        _Sum("all_reduce", [tensor], [total])
    return total


class _Sum(Record):
    def backward(self, grads: list[Any], wanted: tuple[bool, ...]) -> Sequence[Any]:
        return [summed(grads[0])]
