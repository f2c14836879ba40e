"""What a rank holds under each key of a state dict."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..._engine.base import dtypes
from ..._engine.eager import EagerTensor
from ..._engine.ranks import environment
from ..._engine.ranks.channel import Channel
from ...tensor._capturing import refuse_capture
from ...tensor._tensor import Tensor
from .._collectives import channel_of, member
from .._groups import Group, get_group
from .._model_parts import tensor_group
from ..sharding._shards import shard_of
from ._manifest import Key, Region

DTYPES = {dtype.name: dtype for dtype in dtypes.ALL}


class Held(NamedTuple):
    region: Region
    value: EagerTensor  # its elements


class Ranks:
    """Those that save or load together. A process that is in no job is alone."""

    def __init__(self, caller: str, group: Group | None, coordinator: int, unique_id: int | None) -> None:
        refuse_capture("a checkpoint is saved or loaded")
        if unique_id is not None and (type(unique_id) is not int or unique_id < 0):
            raise ValueError(f"{caller}: unique_id is {unique_id!r}, but must be None, or 0 or more.")
        if (group := group or get_group()) is None and environment.size() > 1 and environment.is_one_job():
            raise RuntimeError(f"{caller}: call init_parallel_env first.")
        if group and not group.is_member():
            raise ValueError(f"{caller}: this rank is not in the group {group.ranks}.")
        self.channel: Channel | None = channel_of(group) if group else None
        self.rank, self.size = (group.rank, group.nranks) if group else (0, 1)
        # The default serves for a group without rank 0 too.
        self.coordinator = member(group, coordinator) if group and coordinator else 0
        self.coordinates = self.rank == self.coordinator

    def gather(self, item: Any) -> list[Any]:
        outgoing = [item if rank == self.coordinator else None for rank in range(self.size)]
        return self.channel.exchange_objects(outgoing) if self.channel else outgoing

    def scatter(self, items: list[Any]) -> Any:
        outgoing = items if self.coordinates else [None] * self.size
        return (self.channel.exchange_objects(outgoing) if self.channel else outgoing)[self.coordinator]


def name_of(key: Key) -> str:
    return "".join(f"[{step!r}]" for step in key)


def walk(state: Any, prefix: Key = ()) -> Iterator[tuple[Key, Any]]:
    """Yield each entry's key, and the dict that it is in."""
    if not isinstance(state, Mapping):
        raise TypeError(f"state_dict must be a dict, not {type(state).__name__}.")
    for step, item in state.items():
        if not isinstance(step, str | int):
            raise TypeError(f"The keys of a checkpoint are strings or integers, but one is {step!r}.")
        if isinstance(item, Mapping):
            yield from walk(item, (*prefix, step))
        else:
            yield (*prefix, step), state


def place_of(item: Any) -> tuple[str, str] | None:
    """For the optimizer's state of a pipeline's parameter, return that one's name and place in the model."""
    return vars(item).get("_state_of") if isinstance(item, Tensor) else None


def renamed(key: Key, old: str, new: str) -> Key:
    return (*key[:-1], key[-1].replace(old, new, 1)) if isinstance(key[-1], str) else key


def stored_key(key: Key, item: Any) -> Key:
    return renamed(key, owner[0], f"<{owner[1]}>") if (owner := place_of(item)) else key


def region_of(shape: tuple[int, ...], split_axis: int | None = None) -> Region:
    """Return the region of a tensor that has this shape here, and may be split in tensor parallelism."""
    whole, corner = [*shape], [0] * len(shape)
    if split_axis is not None and (group := tensor_group()):
        whole[split_axis] = shape[split_axis] * group.nranks
        corner[split_axis] = shape[split_axis] * group.rank
    return Region(tuple(whole), tuple(corner), tuple(shape), 0, math.prod(shape))


def split_axis_of(tensor: Tensor) -> int | None:
    return vars(tensor).get("split_axis") if vars(tensor).get("is_distributed") else None


def held_by(tensor: Tensor) -> Held | None:
    """Return None for a sharded parameter that another rank keeps."""
    value = tensor._value
    shape, start = vars(tensor).get("_slice_of", (value.shape, 0))
    if shard := shard_of(value):
        shard.release()
        if not shard.is_local:
            return None
        value, start = EagerTensor(shard.local_data()), shard.start
    region = region_of(shape, split_axis_of(tensor))
    return Held(region._replace(start=start, length=value.size), value)


def encoded(key: Key, value: Any) -> Any:
    """Return a plain value as JSON can hold it."""
    if isinstance(value, np.bool_ | np.integer | np.floating):
        return value.item()
    if isinstance(value, list | tuple):
        items = [encoded(key, item) for item in value]
        return items if isinstance(value, list) else {"tuple": items}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    raise TypeError(
        f"{name_of(key)} holds a {type(value).__name__}. A checkpoint holds dicts of tensors, arrays, "
        "numbers, strings and None, and lists of the last three."
    )


def decoded(value: Any) -> Any:
    if isinstance(value, dict):
        return tuple(map(decoded, value["tuple"]))
    return [*map(decoded, value)] if isinstance(value, list) else value
