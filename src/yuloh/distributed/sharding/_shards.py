"""Which rank keeps what of each parameter, and fetching those that are not kept whole everywhere."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..._engine import eager
from ..._engine.eager import EagerTensor, lending, placement
from ..._engine.ir.schema import capturing
from ..._engine.ranks import arrays
from ..._engine.ranks.channel import Channel
from ...tensor._tensor import Tensor


class Shard:
    """One parameter. Its `owner` updates all of it or, if it is sliced, every rank a run of its elements.

    With neither, it is not the optimizer's, and every rank keeps all of its gradient.
    """

    def __init__(self, layout: Layout, parameter: Tensor) -> None:
        self.layout, self.parameter, self.number = layout, parameter, len(layout.shards)
        self.value = value = parameter._value
        self.type, self.device = value.type, placement.device_of(value.data)
        self.width = -(-value.size // layout.channel.size)  # of a slice, with its padding
        self.owner: int | None = None
        self.is_sliced = False
        self.kept: Any = None  # this rank's elements, if the parameter gives up its own between uses
        self.start, self.count = 0, value.size

    @property
    def is_local(self) -> bool:
        """Tell whether this rank updates any of it."""
        return self.owner in (None, self.layout.channel.rank)

    def scatter(self) -> None:
        """From now on keep only this rank's part between uses."""
        if self.is_sliced:
            self.start = self.width * self.layout.channel.rank
            self.count = min(self.width, self.value.size - self.start)
            self.kept = arrays.empty((self.width,), self.value.dtype, self.device)
            self.kept.fill(0)
        else:
            self.count = self.value.size if self.is_local else 0
            self.kept = arrays.empty((self.count,), self.value.dtype, self.device)
        self.release()

    def local_data(self) -> Any:
        return (
            self.kept[: self.count]
            if self.is_sliced or not self.is_local
            else self.kept.reshape(self.value.shape)
        )

    def fetch(self, record: Any = None) -> None:
        layout, value = self.layout, self.value
        if record is not None and record.time != layout.record_time:  # backward has moved on
            layout.record_time = record.time
            layout.release()
        if lending.has_data(value):
            return
        if tracer := capturing():
            raise tracer.refusal(f"the parameter {self.parameter.name} is sharded among ranks")
        try:
            whole = self._gathered()
        except (ValueError, RuntimeError, TimeoutError) as error:
            raise type(error)(
                f"{error} The parameter {self.parameter.name} is sharded, so all ranks must read it "
                "together. Before one rank alone saves or prints it, call get_all_parameters() on all."
            ) from None
        value.data, value.is_shared = whole[: value.size].reshape(value.shape), True
        layout.fetched.append(self)

    def _gathered(self) -> Any:
        channel, value, label = self.layout.channel, self.value, f" (sharded parameter {self.number})"
        if self.is_sliced:
            whole = arrays.empty((self.width * channel.size,), value.dtype, self.device)
            channel.all_gather(self.kept, whole, label=label).wait()
        else:
            whole = self.kept if self.is_local else arrays.empty((value.size,), value.dtype, self.device)
            channel.broadcast(whole, self.owner or 0, label=label).wait()
        return whole

    def release(self) -> None:
        """Whatever the program has written into the parameter is kept."""
        self.check()
        if lending.has_data(self.value):
            self.kept[: self.count] = self.value.data.reshape(-1)[self.start : self.start + self.count]
            lending.withdraw(self)

    def check(self) -> None:
        if self.parameter._value is not self.value or self.value.type != self.type:
            raise RuntimeError(
                f"The parameter {self.parameter.name} was cast, moved or reshaped after it was sharded. "
                "Do that first, as with amp.decorate."
            )


class Layout:
    """The parameters that a group has shared out."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.shards: dict[Tensor, Shard] = {}
        self.fetched: list[Shard] = []
        self.record_time = -1
        self._loads = {is_trained: [0] * channel.size for is_trained in (True, False)}

    def add(self, parameters: Iterable[Tensor]) -> list[Shard]:
        """Leave out those that are here already, and those that each rank has a different one of."""
        added = []
        for parameter in parameters:
            if shard_of(parameter._value):
                raise ValueError(
                    f"The parameter {parameter.name} is already sharded. Load it into a new model."
                )
            if parameter not in self.shards and not getattr(parameter, "no_sync", False):
                self.shards[parameter] = shard = Shard(self, parameter)
                added.append(shard)
        return added

    def assign(self, shards: Iterable[Shard]) -> None:
        """Give each, largest first, to the rank that has least. Frozen ones are balanced apart."""
        for shard in sorted(shards, key=lambda shard: -shard.value.size):
            loads = self._loads[shard.value.needs_grad]
            shard.owner = loads.index(min(loads))
            loads[shard.owner] += shard.value.size

    def release(self) -> None:
        """Drop what has been fetched."""
        while self.fetched:
            self.fetched.pop().release()

    def settle(self) -> None:
        """As `release`, but also for parameters that the program has given new data."""
        self.fetched.clear()
        for shard in self.shards.values():
            shard.check() if shard.kept is None else shard.release()

    def share_updates(self, most_elements: int) -> None:
        """Send the parameters that every rank keeps from their owners."""
        kept = [
            s for s in self.shards.values() if s.kept is None and s.owner is not None and s.value.needs_grad
        ]
        for bucket in buckets(kept, most_elements):
            first = bucket[0]
            data = arrays.empty((sum(shard.value.size for shard in bucket),), first.value.dtype, first.device)
            pairs = [*zip(bucket, parts(data, bucket), strict=True)]
            for shard, part in pairs if first.is_local else ():
                part[...] = shard.value.data
            self.channel.broadcast(data, first.owner or 0, label=f" (from parameter {first.number})").wait()
            for shard, part in () if first.is_local else pairs:
                eager.overwrite(shard.value, part, noticed=False)


def buckets(shards: Sequence[Shard], most_elements: int) -> list[list[Shard]]:
    """Gather those of one owner and dtype, in the order of each bucket's last shard.

    One that is not kept whole everywhere goes alone, so that its whole gradient is soon freed.
    """
    found: list[list[Shard]] = []
    filling: dict[Any, tuple[list[Shard], int]] = {}
    for shard in shards:
        key = shard if shard.kept is not None else (shard.owner, shard.value.dtype)
        bucket, size = filling.get(key, ([], 0))
        if not bucket or size + shard.value.size > most_elements:
            found.append(bucket := [])
            size = 0
        bucket.append(shard)
        filling[key] = bucket, size + shard.value.size
    places = {shard: place for place, shard in enumerate(shards)}
    return sorted(found, key=lambda bucket: places[bucket[-1]])


def parts(data: Any, bucket: Sequence[Shard]) -> Iterator[Any]:
    start = 0
    for shard in bucket:
        yield data[start : (start := start + shard.value.size)].reshape(shard.value.shape)


def shard_of(value: EagerTensor) -> Shard | None:
    """Return the shard of a parameter that is not kept whole."""
    lender = lending.lender_of(value)
    return lender if isinstance(lender, Shard) else None
