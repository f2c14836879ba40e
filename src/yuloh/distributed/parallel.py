"""`DataParallel`: the same layer on every rank, each with its own share of the batch."""

from __future__ import annotations

import contextlib
import copy
import functools
from collections.abc import Iterator
from typing import Any

from .._engine import eager
from .._engine.ir.schema import capturing
from ..nn import Layer
from . import parallel_helper
from ._averaging import Averager
from ._collectives import broadcast, channel_of
from ._gradients import Watch, average_gradients, has_main_grad
from ._groups import Group, ParallelEnv, get_rank, get_world_size, group_or_all, init_parallel_env
from ._layer_wrapper import LayerWrapper

__all__ = [
    "DataParallel",
    "ParallelEnv",
    "get_rank",
    "get_world_size",
    "init_parallel_env",
    "parallel_helper",
    "sync_params_buffers",
]


def sync_params_buffers(
    model: Layer,
    comm_group: Group | None = None,
    src_rank: int = 0,
    is_model_parallel: bool = False,
    fuse_params: bool = True,
    is_moe_sharding_parallel: bool = False,
) -> None:
    """Give every member the parameters and buffers of the rank `src_rank`, but for those marked `no_sync`.

    With `is_model_parallel`, those that are cut among the members are left out too.
    """
    if is_moe_sharding_parallel:
        raise NotImplementedError("sync_params_buffers: is_moe_sharding_parallel is not supported.")
    if get_world_size(comm_group) <= 1:
        return
    group = group_or_all(comm_group, "sync_params_buffers")
    # A subclass's state_dict may rename or gather, and a hook may cast.
    tensors = [
        item
        for item in Layer.state_dict(model, use_hook=False).values()
        if not getattr(item, "no_sync", False)
        and not (is_model_parallel and getattr(item, "is_distributed", False))
    ]
    channel = channel_of(group)
    types = channel.exchange_objects([[str(item._value.type) for item in tensors]] * channel.size)
    if other := next((place for place, own in enumerate(types) if own != types[0]), None):
        raise ValueError(f"The ranks {group.ranks[0]} and {group.ranks[other]} have different layers.")
    for tensor in tensors:
        broadcast(tensor, src_rank, group)


class DataParallel(LayerWrapper):
    """Starts every rank from the first one's weights, and averages gradients over the ranks during backward.

    The buffer sizes are in MB. Parameters that a rank has not used count as having a gradient of zero there,
    with or without `find_unused_parameters`.
    """

    def __init__(
        self,
        layers: Layer,
        strategy: Any = None,
        comm_buffer_size: int = 25,
        last_comm_buffer_size: int = 1,
        find_unused_parameters: bool = False,
        group: Group | None = None,
    ) -> None:
        super().__init__(layers, "data_parallel")
        self.find_unused_parameters, self.group = find_unused_parameters, group
        self._syncs = True
        self._averager: Averager | Watch | None = None
        if get_world_size(group) <= 1:
            return
        self.group = group = group_or_all(group, "DataParallel")
        sync_params_buffers(layers, group, group.ranks[0])
        self._bucket_bytes = int(last_comm_buffer_size * 2**20), int(comm_buffer_size * 2**20)
        self._watch(group)

    def _watch(self, group: Group) -> None:
        parameters = [item for item in self._layers.parameters() if not getattr(item, "no_sync", False)]
        if any(map(has_main_grad, parameters)):  # backward leaves nothing in `grad` for buckets to take
            self._averager = Watch(
                self, parameters, finished=functools.partial(average_gradients, parameters, group)
            )
        else:
            self._averager = Averager(parameters, channel_of(group), *self._bucket_bytes)

    def __deepcopy__(self, memo: dict[int, Any]) -> DataParallel:
        twin = memo[id(self)] = object.__new__(type(self))
        vars(twin).update(copy.deepcopy(vars(self) | {"_averager": None}, memo))
        if self._averager and self.group:
            twin._watch(self.group)
        return twin

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        if self._averager and eager.is_recording():
            if tracer := capturing():
                raise tracer.refusal(
                    "DataParallel exchanges gradients with other ranks. Capture the layer inside it"
                )
            if isinstance(self._averager, Averager):
                self._averager.prepare()
            self._averager.is_due |= self._syncs  # a pass under no_sync does not cancel an earlier one's
            self._averager.is_on = self._averager.is_due
        return self._layers(*inputs, **kwargs)

    @contextlib.contextmanager
    def no_sync(self) -> Iterator[None]:
        """Gradients of forward passes in here stay local, until the backward of the next pass outside."""
        old, self._syncs = self._syncs, False
        try:
            yield
        finally:
            self._syncs = old

    def scale_loss(self, loss: Any) -> Any:
        """Return `loss`. Programs written for Paddle 1 call this."""
        return loss

    def apply_collective_grads(self) -> None:
        """Backward has already averaged the gradients. Programs written for Paddle 1 call this."""
