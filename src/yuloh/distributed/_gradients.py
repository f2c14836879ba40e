"""Parameters' gradients, wherever they are kept: in `grad`, or as float32 in `main_grad`."""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from .._engine import eager
from .._engine.base.dtypes import FLOAT32, Array, at_least_float32
from .._engine.eager import EagerTensor, placement
from .._engine.ir import ops
from .._engine.ranks import arrays
from ..tensor._tensor import Tensor, wrap
from ._collectives import channel_of, room_for
from ._groups import Group

BUCKET_BYTES = 2**27


def has_main_grad(parameter: Tensor) -> bool:
    return "main_grad" in vars(parameter)


def keep_float32_in_grad(parameter: Tensor) -> None:
    """Do away with `main_grad`, and add gradients up in `grad` as `amp.decorate(master_grad=True)` does."""
    del vars(parameter)["main_grad"]
    parameter._value.gradient_hooks().functions[__name__] = lambda grad: ops.cast(grad, FLOAT32)


def gradient_of(parameter: Tensor) -> EagerTensor | None:
    main = vars(parameter).get("main_grad")
    return parameter._value.grad if main is None else main._value


def _store(parameter: Tensor, data: Array) -> None:
    if (grad := gradient_of(parameter)) is not None:
        return eager.overwrite(grad, data)
    value = parameter._value
    grad = EagerTensor(arrays.copy_of(data, FLOAT32 if has_main_grad(parameter) else value.dtype))
    if has_main_grad(parameter):
        vars(parameter)["main_grad"] = wrap(grad)
    else:
        value.grad = grad


def buckets(tensors: Iterable[Tensor], most_bytes: int = BUCKET_BYTES) -> Iterator[list[Tensor]]:
    """Cut tensors into runs of one dtype and device, to travel together."""
    kinds: dict[Any, list[Tensor]] = {}
    for tensor in dict.fromkeys(tensors):
        kinds.setdefault((tensor._value.dtype, placement.device_of(tensor._value.data)), []).append(tensor)
    for (dtype, _), own in kinds.items():
        start = size = 0
        for stop, tensor in enumerate(own, 1):
            size += tensor._value.size * dtype.itemsize
            if size >= most_bytes or stop == len(own):
                yield own[start:stop]
                start, size = stop, 0


class Bucket:
    """One flat array for the gradients of some parameters, in float32 or wider, and each one's part of it."""

    def __init__(self, parameters: list[Tensor]) -> None:
        self.parameters = parameters
        values = [parameter._value for parameter in parameters]
        dtype = at_least_float32(values[0].dtype)
        self.data, runs = room_for([value.size for value in values], dtype, parameters[0])
        self.parts = [run.reshape(value.shape) for run, value in zip(runs, values, strict=True)]

    def fill(self, grads: Iterable[EagerTensor | None], divisor: Any) -> Array:
        """Write each gradient over `divisor`, or zeros for None, and return the flat array."""
        for grad, part in zip(grads, self.parts, strict=True):
            if grad is None:
                part.fill(0)
            else:
                arrays.write_divided(part, grad.data, divisor)
        return self.data


def sum_gradients(
    parameters: Iterable[Tensor], group: Group, divisor: Any = 1, most_bytes: int = BUCKET_BYTES
) -> None:
    """Replace each gradient by its sum over the group, divided by `divisor`.

    A rank without one counts as having zeros, and a parameter that has none anywhere is left so.
    """
    if group.nranks <= 1 and divisor == 1:
        return
    channel = channel_of(group)
    trained = [parameter for parameter in parameters if parameter._value.needs_grad]
    anywhere = np.array([gradient_of(parameter) is not None for parameter in trained], bool)
    channel.all_reduce(anywhere, "max").wait()
    used = [parameter for parameter, is_used in zip(trained, anywhere, strict=True) if is_used]
    for bucket in map(Bucket, buckets(used, most_bytes)):
        channel.all_reduce(bucket.fill(map(gradient_of, bucket.parameters), divisor), "sum").wait()
        for parameter, part in zip(bucket.parameters, bucket.parts, strict=True):
            _store(parameter, part)


def average_gradients(parameters: Iterable[Tensor], group: Group) -> None:
    sum_gradients(parameters, group, group.nranks)


@contextlib.contextmanager
def main_grads_as_grads(parameters: Iterable[Tensor]) -> Iterator[None]:
    """Show each `main_grad` to code that knows only `grad`."""
    values = {item._value: gradient_of(item) for item in parameters if has_main_grad(item)}
    before = {value: value.grad for value in values}
    try:
        for value, grad in values.items():
            value.grad = grad
        yield
    finally:
        for value, grad in before.items():
            value.grad = grad


class Watch:
    """Calls `reached` with each of the parameters that a backward pass reaches, and `finished` after such a
    pass. It lasts as long as `owner`, which the two must not refer to.
    """

    def __init__(
        self,
        owner: Any,
        parameters: Iterable[Tensor],
        reached: Callable[[Tensor], None] | None = None,
        finished: Callable[[], None] | None = None,
    ) -> None:
        self._parameters, self._reached, self._finished = list(parameters), reached, finished
        self._by_value: dict[EagerTensor, Tensor] | None = None  # a cast gives a parameter another value
        self._was_reached, self.is_on, self.is_due = False, True, False
        eager.backward_watchers[id(self)] = self
        weakref.finalize(owner, id, self)  # only to keep the watch alive, as that table is weak

    def started(self) -> None:
        """Nothing is needed until a parameter is reached."""

    def reached(self, leaf: EagerTensor) -> None:
        if self._by_value is None:
            self._by_value = {parameter._value: parameter for parameter in self._parameters}
        if self.is_on and (parameter := self._by_value.get(leaf)) is not None:
            self._was_reached = True
            if self._reached:
                self._reached(parameter)

    def finished(self, has_succeeded: bool) -> None:
        was_reached, self._was_reached, self._by_value = self._was_reached, False, None
        self.is_due &= not was_reached
        if was_reached and has_succeeded and self._finished:
            self._finished()
