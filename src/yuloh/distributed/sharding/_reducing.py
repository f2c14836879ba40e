"""Averages gradients over ranks during backward, and leaves each rank with those that it needs."""

from __future__ import annotations

import functools
from collections import deque
from typing import Any

import numpy as np

from ..._engine import eager
from ..._engine.base.dtypes import DType, at_least_float32
from ..._engine.eager import EagerTensor
from ..._engine.eager.backward import accumulate
from ..._engine.ranks import arrays
from ..._engine.ranks.channel import Channel
from ..._engine.ranks.world import Task
from ._shards import Layout, Shard, buckets, parts


class Reducer:
    """Between backward passes, a parameter's `grad` is this rank's part of the average, or None.

    During one, that part is set aside, and `grad` is what this pass has given and has not yet been sent.
    """

    def __init__(
        self, layout: Layout, replicas: Channel | None, most_elements: int, *, keeps_whole: bool, waits: bool
    ) -> None:
        self.layout, self._replicas, self._most_elements = layout, replicas, most_elements
        self._keeps_whole, self._in_flight = keeps_whole, 0 if waits else 1
        # If parameters are fetched, all ranks run the same layers, and no bucket need wait for its turn.
        self._is_ordered = all(shard.kept is None for shard in layout.shards.values())
        self._trained: list[Shard] = []
        self._buckets: list[list[Shard]] = []
        self._homes: dict[EagerTensor, int] = {}
        self._aside: dict[Shard, EagerTensor | None] = {}
        self._missing: list[set[EagerTensor]] = []
        self._sent: set[int] = set()
        self._had: set[Shard] = set()  # a gradient before this pass
        self._used: set[Shard] = set()  # in it
        self._under_way: deque[tuple[Task, Any]] = deque()
        self._has_work = False
        for key, older in [*eager.backward_watchers.items()]:  # as when a model gets a new optimizer
            if isinstance(older, Reducer) and not older.layout.shards.keys().isdisjoint(layout.shards):
                del eager.backward_watchers[key]
        eager.backward_watchers[id(self)] = self

    def started(self) -> None:
        trained = [shard for shard in self.layout.shards.values() if shard.value.needs_grad]
        if trained != self._trained:
            self._trained, self._buckets = trained, buckets(trained[::-1], self._most_elements)
            self._homes = {shard.value: at for at, bucket in enumerate(self._buckets) for shard in bucket}
        self._missing = [{shard.value for shard in bucket} for bucket in self._buckets]
        self._aside = {shard: shard.value.grad for shard in trained}
        self._had = {shard for shard in trained if shard.value.grad is not None}
        self._sent, self._used, self._has_work = set(), set(), False
        for shard in trained:
            shard.value.grad = None

    def reached(self, leaf: EagerTensor) -> None:
        if (home := self._homes.get(leaf)) is None:
            return
        self._has_work = True
        self._missing[home].discard(leaf)
        self.layout.release()
        if self._is_ordered:
            while (turn := len(self._sent)) < len(self._buckets) and not self._missing[turn]:
                self._send(turn)
        elif not self._missing[home] and home not in self._sent:
            self._send(home)

    def finished(self, has_succeeded: bool) -> None:
        try:
            self.layout.release()
            if has_succeeded and self._has_work:
                self._finish()
        finally:
            self._under_way.clear()
            for shard, grad in self._aside.items():
                shard.value.grad = grad if shard in self._used or shard in self._had else None
            self._aside = {}

    def _finish(self) -> None:
        for number in range(len(self._buckets)) if self._is_ordered else ():
            if number not in self._sent:
                self._send(number)
        self._wait(0)
        is_left = [any(shard.value.grad is not None for shard in bucket) for bucket in self._buckets]
        is_used = [shard in self._used or shard.value.grad is not None for shard in self._trained]
        flags = np.array(is_left + is_used)
        for channel in filter(None, (self.layout.channel, self._replicas)):
            channel.all_reduce(flags, "max").wait()
        for number in np.flatnonzero(flags[: len(is_left)]).tolist():
            self._send(number)
        self._wait(0)
        self._used = {shard for shard, flag in zip(self._trained, flags[len(is_left) :], strict=True) if flag}

    def _send(self, number: int) -> None:
        bucket, channel = self._buckets[number], self.layout.channel
        first, count = bucket[0], channel.size * (self._replicas.size if self._replicas else 1)
        self._sent.add(number)
        self._wait(0)
        size = first.width * channel.size if first.is_sliced else sum(shard.value.size for shard in bucket)
        room = functools.partial(arrays.empty, dtype=at_least_float32(first.value.dtype), device=first.device)
        data = room((size,))
        kinds = [_take(shard, part, count) for shard, part in zip(bucket, parts(data, bucket), strict=True)]
        self._used.update(shard for shard, kind in zip(bucket, kinds, strict=True) if kind is not None)
        label = f" (the gradient of parameter {first.number})"
        if first.is_sliced:
            data[first.value.size :] = 0
            task = channel.reduce_scatter(data, out := room((first.width,)), "sum", label=label)
        elif self._keeps_whole or first.owner is None:
            task = channel.all_reduce(out := data, "sum", label=label)
        else:
            out = room((size,)) if first.is_local else None
            task = channel.reduce(data, out, "sum", first.owner, label=label)
        self._under_way.append((task, functools.partial(self._keep, bucket, kinds, out)))
        task.is_completed()  # MPI moves data only inside its calls
        self._wait(self._in_flight)

    def _wait(self, left: int) -> None:
        while len(self._under_way) > left:
            task, keep = self._under_way.popleft()
            task.wait()
            keep()

    def _keep(self, bucket: list[Shard], kinds: list[DType | None], out: Any) -> None:
        if out is None:
            return
        if self._replicas:
            self._replicas.all_reduce(out, "sum").wait()
        pieces = [out[: bucket[0].count]] if bucket[0].is_sliced else parts(out, bucket)
        for shard, kind, piece in zip(bucket, kinds, pieces, strict=True):
            holder = EagerTensor(piece)
            holder.grad = self._aside[shard]
            piece = piece.astype(shard.value.dtype if kind is None else kind, copy=False)
            accumulate(holder, EagerTensor(piece), may_keep=len(bucket) == 1)
            self._aside[shard] = holder.grad


def _take(shard: Shard, part: Any, count: int) -> DType | None:
    """Move a rank's share of the average into `part`, and return the gradient's dtype if there was one."""
    grad, shard.value.grad = shard.value.grad, None
    if grad is None:
        part.fill(0)
        return None
    arrays.write_divided(part, grad.data, count)
    return grad.dtype
