"""Averages parameters' gradients over ranks, a bucket at a time while backward goes on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from .._engine import eager
from .._engine.eager import EagerTensor, placement
from .._engine.ranks.channel import Channel
from .._engine.ranks.world import Task
from ..tensor._tensor import Tensor
from ._gradients import Bucket


def _cut(parameters: Sequence[Tensor], first_bytes: int, most_bytes: int) -> Iterator[list[Tensor]]:
    """The first layers' gradients come last, and nothing overlaps their bucket. So it is the small one."""
    bucket, size, limit = list[Tensor](), 0, first_bytes
    for parameter in parameters:
        value = parameter._value
        if bucket and (size >= limit or value.dtype != bucket[0]._value.dtype):
            yield bucket
            bucket, size, limit = [], 0, most_bytes
        bucket.append(parameter)
        size += value.size * value.dtype.itemsize
    if bucket:
        yield bucket


class Averager:
    """Watches backward passes. All ranks start the buckets in one order, whatever parameters they used."""

    def __init__(
        self, parameters: Sequence[Tensor], channel: Channel, last_bytes: int, most_bytes: int
    ) -> None:
        self._parameters, self._channel, self._limits = list(parameters), channel, (last_bytes, most_bytes)
        self._values: list[EagerTensor] = []
        self._buckets: list[Bucket] = []
        self._homes: dict[EagerTensor, int] = {}
        self._reached: set[EagerTensor] = set()
        self._tasks: list[Task] = []
        self._missing: list[int] = []  # how many gradients each bucket still waits for
        self._stale: set[int] = set()  # buckets that a gradient reached after they had left
        self.is_on = self.is_due = False  # the second, from a forward pass until its backward
        eager.backward_watchers[id(self)] = self

    def prepare(self) -> None:
        """Follow parameters that have been frozen, thawed, cast or moved since the last pass."""
        trained = [parameter for parameter in self._parameters if parameter._value.needs_grad]
        if [*map(id, self._values)] != [id(parameter._value) for parameter in trained]:
            self._values = [parameter._value for parameter in trained]
            self._buckets = [*map(Bucket, _cut(trained, *self._limits))][::-1]
            self._homes = {item._value: at for at, own in enumerate(self._buckets) for item in own.parameters}

    def _send(self, bucket: Bucket) -> Task:
        grads = [parameter._value.grad for parameter in bucket.parameters]
        return self._channel.all_reduce(bucket.fill(grads, self._channel.size), "sum")

    def started(self) -> None:
        """`prepare` has done all that is needed."""

    def reached(self, leaf: EagerTensor) -> None:
        if not self.is_on or (home := self._homes.get(leaf)) is None:
            return
        if not self._reached:
            self._missing = [len(bucket.parameters) for bucket in self._buckets]
        if leaf not in self._reached:
            self._reached.add(leaf)
            self._missing[home] -= 1
        elif home < len(self._tasks):
            self._stale.add(home)
        while len(self._tasks) < len(self._buckets) and not self._missing[len(self._tasks)]:
            self._tasks.append(self._send(self._buckets[len(self._tasks)]))
        if self._tasks:
            self._tasks[-1].is_completed()  # MPI moves data only inside its calls

    def finished(self, has_succeeded: bool) -> None:
        tasks, stale, has_work = self._tasks, self._stale, bool(self._reached)
        self._reached, self._tasks, self._stale = set(), [], set()
        self.is_due &= not has_work
        if has_work and has_succeeded:
            self.average(tasks, stale)

    def average(self, started: Sequence[Task] = (), stale: set[int] | None = None) -> None:
        """A parameter that no rank has a gradient for is left without one."""
        tasks = [*started, *map(self._send, self._buckets[len(started) :])]
        flags = [at in (stale or ()) for at in range(len(tasks))]
        flags += [item._value.grad is not None for bucket in self._buckets for item in bucket.parameters]
        tasks.append(self._channel.all_reduce(anywhere := np.array(flags), "max"))
        for task in tasks:
            task.wait()
        has_grad = iter(anywhere[len(self._buckets) :])
        for bucket, is_stale in zip(self._buckets, anywhere, strict=False):
            if is_stale:
                self._send(bucket).wait()
            for parameter, part in zip(bucket.parameters, bucket.parts, strict=True):
                if not next(has_grad):
                    continue
                if (value := parameter._value).grad is None:
                    value.grad = EagerTensor(
                        placement.placed(part.astype(value.dtype), placement.device_of(value.data))
                    )
                else:
                    eager.overwrite(value.grad, part)
