"""`DataParallel`: the same layer on every rank, each with its own share of the batch."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from .._engine import eager
from .._engine.ir.schema import capturing
from ..nn import Layer
from ._averaging import Averager
from ._collectives import broadcast, channel_of
from ._groups import Group, ParallelEnv, get_rank, get_world_size, group_or_all, init_parallel_env

__all__ = ["DataParallel", "ParallelEnv", "get_rank", "get_world_size", "init_parallel_env"]


class DataParallel(Layer):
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
        super().__init__(layers.full_name() + "_data_parallel")
        self._layers, self.find_unused_parameters, self.group = layers, find_unused_parameters, group
        self._syncs, self._averager = True, None
        if get_world_size(group) <= 1:
            return
        self.group = group = group_or_all(group, "DataParallel")
        tensors = [item for item in layers.state_dict().values() if not getattr(item, "no_sync", False)]
        channel = channel_of(group)
        types = channel.exchange_objects([[str(item._value.type) for item in tensors]] * channel.size)
        if other := next((place for place, own in enumerate(types) if own != types[0]), None):
            raise ValueError(
                f"DataParallel: ranks {group.ranks[0]} and {group.ranks[other]} have different layers."
            )
        for tensor in tensors:
            broadcast(tensor, group.ranks[0], group)
        parameters = [item for item in layers.parameters() if not getattr(item, "no_sync", False)]
        self._averager = Averager(
            parameters, channel, int(last_comm_buffer_size * 2**20), int(comm_buffer_size * 2**20)
        )

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        if self._averager and eager.is_recording():
            if tracer := capturing():
                raise tracer.refusal(
                    "DataParallel exchanges gradients with other ranks. Capture the layer inside it"
                )
            self._averager.prepare()
            self._averager.is_on = self._syncs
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

    def state_dict(self, *args: Any, **named: Any) -> Any:
        """Return the inner layer's, so that a checkpoint loads with or without the wrapper."""
        return self._layers.state_dict(*args, **named)

    def set_state_dict(self, *args: Any, **named: Any) -> Any:
        """Load the inner layer's."""
        return self._layers.set_state_dict(*args, **named)

    set_dict = load_dict = set_state_dict
