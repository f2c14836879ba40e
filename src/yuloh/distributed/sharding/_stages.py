"""The wrappers of layers, optimizers and scalers that `group_sharded_parallel` puts together."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ..._engine.ir.schema import capturing
from ...nn import Layer
from ...optimizer import Optimizer
from ...tensor._capturing import refuse_capture
from ...tensor._tensor import Tensor
from .._clips import clips_of
from .._collectives import broadcast, channel_of
from .._gradients import has_main_grad, keep_float32_in_grad
from .._groups import Group, group_or_all
from .._model_parts import pipeline_group, tensor_group
from ._clipping import LocalClip
from ._reducing import Reducer
from ._shards import Layout, Shard
from ._stepping import Stepper, checked_optimizer, stepper_of, works_on_slices

_WHOLE_SHARE = 1 / 32  # of a model's elements may be in small parameters that every rank keeps


def _members(group: Group | None, dp_group: Group | None) -> tuple[Group, Group | None]:
    group = group_or_all(group, "group_sharded_parallel")
    if not group.is_member() or (dp_group is not None and not dp_group.is_member()):
        raise ValueError("group_sharded_parallel: this rank must be in group, and in dp_group.")
    return group, dp_group if dp_group is not None and dp_group.nranks > 1 else None


def _agree(tensors: Iterable[Tensor], groups: Iterable[Group | None], *, copies: bool = True) -> None:
    """Check that the ranks have tensors of the same types, and give them the first one's values."""
    tensors = [item for item in dict.fromkeys(tensors) if not getattr(item, "no_sync", False)]
    for group in filter(None, groups):
        own = [(str(item._value.type), item._value.needs_grad) for item in tensors]
        if any(theirs != own for theirs in channel_of(group).exchange_objects([own] * group.nranks)):
            raise ValueError(f"group_sharded_parallel: the ranks {group.ranks} have different layers.")
        for tensor in tensors if copies else ():
            broadcast(tensor, group.ranks[0], group)


def _refuse_offload(offload: bool, shards: Iterable[Shard]) -> None:
    if offload and any(shard.device for shard in shards):
        raise NotImplementedError("offload is not supported: optimizer state stays on its parameter's GPU.")


class GroupShardedOptimizerStage2(Optimizer):
    """Gives each parameter to one rank, which keeps its state, updates it, and sends it to the others.

    `optim` itself is changed to do that. The gradients must have been averaged, as `GroupShardedStage2` does.
    """

    __slots__ = ("_optim",)  # all other attributes are those of `optim`
    _broadcast_overlap = _reduce_overlap = False
    use_main_grad = None
    _sharding: Stepper

    def __init__(
        self,
        params: Iterable[Any],
        optim: Optimizer,
        group: Group | None = None,
        offload: bool = False,
        device: str = "gpu",
        pretrain_sync_models: bool = True,
        dp_group: Group | None = None,
        **kw: Any,
    ) -> None:
        optim = checked_optimizer(optim)
        group, dp_group = _members(group, dp_group)
        listed = [
            item for entry in params for item in (entry["params"] if isinstance(entry, dict) else [entry])
        ]
        layout = Layout(channel_of(group))
        shards = layout.add([*listed, *optim._all_parameters()])
        _refuse_offload(offload, shards)
        _agree(layout.shards, (group, dp_group), copies=pretrain_sync_models)
        layout.assign(shards)
        Stepper(optim, layout)
        self.__dict__, self._optim = vars(optim), optim
        self._group, self._dp_group = group, dp_group

    @property
    def param2rank(self) -> dict[str, int]:
        """Each parameter's name, and the place in the group of the rank that updates it."""
        shards = self._sharding.layout.shards.items()
        return {param.name: shard.owner for param, shard in shards if shard.owner is not None}

    _param2rank = param2rank

    @property
    def local_params(self) -> list[Tensor]:
        """The parameters that this rank holds, whoever updates them."""
        return self._all_parameters()

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_optim"), name)

    def _set_reduce_overlap(self, reduce_overlap: bool) -> None:
        """Reductions overlap backward anyway."""

    def _set_broadcast_overlap(
        self, broadcast_overlap: bool, layers: Any = None, num_groups: Any = None
    ) -> None:
        """A step returns once every parameter has arrived, whatever is asked."""


class ShardedLayer(Layer):
    """Runs a layer, whose state dict and attributes it shows as its own."""

    _reducer: Reducer

    def __init__(self, layer: Layer, groups: Sequence[Group | None], sync_buffers: bool) -> None:
        if not isinstance(layer, Layer):
            raise TypeError(f"Sharding needs a Layer, not {type(layer).__name__}.")
        for parameter in filter(has_main_grad, layer.parameters()):
            keep_float32_in_grad(parameter)
        super().__init__()
        self._layer, self._groups, self._sync_buffers = layer, [*filter(None, groups)], sync_buffers
        self._group = self._groups[0]

    @property
    def _layers(self) -> Layer:
        return self._layer

    def __getattr__(self, name: str) -> Any:
        try:
            return super().__getattr__(name)
        except AttributeError:
            if (layer := vars(self).get("_sub_layers", {}).get("_layer")) is None or name.startswith("__"):
                raise
            return getattr(layer, name)

    def __deepcopy__(self, memo: dict[int, Any]) -> Layer:
        """No optimizer shares the copy out, so it is a plain layer."""
        return copy.deepcopy(self._layer, memo)

    def _exported(self) -> Layer:
        return self._layer

    def forward(self, *inputs: Any, **kwargs: Any) -> Any:
        refuse_capture("a sharded layer exchanges data with other ranks")
        for shard in self._reducer.layout.shards.values():
            shard.check()
        for group in self._groups if self._sync_buffers else ():
            for buffer in self._layer.buffers():
                broadcast(buffer, group.ranks[0], group)
        return self._layer(*inputs, **kwargs)

    def state_dict(self, *args: Any, **named: Any) -> Any:
        """Return the inner layer's, so that a checkpoint loads with or without the wrapper."""
        return self._layer.state_dict(*args, **named)

    def set_state_dict(self, *args: Any, **named: Any) -> Any:
        """Load the inner layer's. Every rank must do so."""
        result = self._layer.set_state_dict(*args, **named)
        self._reducer.layout.release()
        return result

    set_dict = load_dict = set_state_dict

    def _set_reduce_overlap(self, reduce_overlap: bool) -> None:
        """Reductions overlap backward anyway."""


class GroupShardedStage2(ShardedLayer):
    """Averages gradients during backward, and leaves each only with the rank that updates its parameter."""

    _keeps_whole_gradients = False

    def __init__(
        self,
        layer: Layer,
        sharding_optimizer: Any,
        group: Group | None = None,
        sync_buffers: bool = False,
        buffer_max_size: int = 2**23,
        auto_refresh_trainable: bool = True,
        device: str = "gpu",
        dp_group: Group | None = None,
    ) -> None:
        given = sharding_optimizer if isinstance(sharding_optimizer, list) else [sharding_optimizer]
        if not given or not all(isinstance(item, GroupShardedOptimizerStage2) for item in given):
            raise TypeError("GroupShardedStage2 needs a GroupShardedOptimizerStage2, or a list of them.")
        group, dp_group = _members(group, dp_group)
        if any(item._group.ranks != group.ranks for item in given):
            raise ValueError("GroupShardedStage2: the layer and its optimizers must have the same group.")
        super().__init__(layer, (group, dp_group), sync_buffers)
        layout = Layout(channel_of(group))
        owned = {param: shard for item in given for param, shard in item._sharding.layout.shards.items()}
        _agree([param for param in layer.parameters() if param not in owned] + layer.buffers(), self._groups)
        for shard in layout.add([*layer.parameters(), *owned]):
            shard.owner = owned[shard.parameter].owner if shard.parameter in owned else None
        for item in given:
            item._sharding.has_whole_gradients = self._keeps_whole_gradients
            item._sharding.most_elements = buffer_max_size
            with item._sharding.local_clips():  # which refuses now what a step would
                pass
        replicas = channel_of(dp_group) if dp_group else None
        self._reducer = Reducer(
            layout, replicas, buffer_max_size, keeps_whole=self._keeps_whole_gradients, waits=False
        )
        for item in given:
            item._sharding.reducer = self._reducer


class GroupShardedStage1(GroupShardedStage2):
    """Every rank keeps every averaged gradient."""

    _keeps_whole_gradients = True


class GroupShardedStage3(ShardedLayer):
    """Shares out the parameters too. Each is fetched when it is read, and dropped when a layer returns.

    `optimizer` itself is changed to update this rank's part.
    """

    def __init__(
        self,
        layer: Layer,
        optimizer: Optimizer,
        group: Group | None = None,
        sync_buffers: bool = False,
        device: str = "gpu",
        segment_size: int = 2**20,
        pretrain_sync_models: bool = True,
        offload: bool = False,
        sync_comm: bool = False,
        dp_group: Group | None = None,
        exclude_layer: Sequence[str | int] | None = None,
    ) -> None:
        optimizer = checked_optimizer(optimizer)
        group, dp_group = _members(group, dp_group)
        super().__init__(layer, (group, dp_group), sync_buffers)
        self._layout = layout = Layout(channel_of(group))
        shards = layout.add([*layer.parameters(), *optimizer._all_parameters()])
        _refuse_offload(offload, shards)
        for clip in clips_of(optimizer):
            LocalClip(clip, layout, has_whole_gradients=False)  # which refuses now what a step would
        _agree([*layout.shards, *layer.buffers()], self._groups, copies=pretrain_sync_models)
        stepped = set(optimizer._all_parameters())
        ours = [shard for shard in shards if shard.parameter in stepped or not shard.value.needs_grad]
        whole = _kept_whole(layer, ours, segment_size, exclude_layer or ())
        for shard in ours:
            shard.is_sliced = (
                shard not in whole
                and shard.value.size > group.nranks**2
                and (shard.parameter not in stepped or works_on_slices(optimizer, shard.parameter))
            )
        layout.assign(s for s in ours if not s.is_sliced and (s not in whole or s.parameter in stepped))
        for shard in ours:
            shard.value.grad = None
            if shard not in whole:
                shard.scatter()
        stepper = Stepper(optimizer, layout)
        self._reducer = Reducer(
            layout, channel_of(dp_group) if dp_group else None, 2**23, keeps_whole=False, waits=sync_comm
        )
        stepper.has_whole_gradients, stepper.reducer = False, self._reducer
        release = _Release(layout)
        for sublayer in layer.sublayers(include_self=True):
            sublayer.register_forward_post_hook(release, always_call=True)

    def get_all_parameters(self, convert2cpu: bool = False, with_freeze_param: bool = False) -> list[Tensor]:
        """Fetch every parameter, until the next forward pass or step. Every rank must call it.

        They stay on their device, with or without `convert2cpu`.
        """
        for shard in self._layout.shards.values():
            if shard.kept is not None:
                shard.fetch()
        return [param for param in self._layer.parameters() if with_freeze_param or param._value.needs_grad]


class _Release:
    """A layer's hook. A copy of the layer has whole parameters, so its hook does nothing."""

    def __init__(self, layout: Layout | None = None) -> None:
        self._layout = layout

    def __call__(self, *call: Any) -> None:
        if self._layout and not capturing():
            self._layout.release()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Release, ()


def _kept_whole(layer: Layer, shards: list[Shard], most: int, excluded: Sequence[str | int]) -> set[Shard]:
    named = {
        param
        for sublayer in layer.sublayers(include_self=True)
        if type(sublayer).__name__ in excluded or id(sublayer) in excluded
        for param in sublayer.parameters()
    }
    whole = {shard for shard in shards if shard.parameter in named}
    room = _WHOLE_SHARE * sum(shard.value.size for shard in shards)
    for shard in sorted(shards, key=lambda shard: shard.value.size):
        if shard.value.size <= most and (room := room - shard.value.size) >= 0:
            whole.add(shard)
    return whole


def GroupShardedScaler(scaler: Any) -> Any:
    """Make a GradScaler skip the step on every rank if a gradient overflows on any, and return it."""
    unscale = scaler.unscale_

    def unscale_everywhere(optimizer: Optimizer) -> None:
        unscale(optimizer)
        if scaler.is_enable() and (stepper := stepper_of(optimizer)):
            overflows = np.array([scaler._overflows[optimizer]])
            others = map(channel_of, filter(None, (tensor_group(), pipeline_group())))
            for channel in (stepper.layout.channel, *others):
                channel.all_reduce(overflows, "max").wait()
            scaler._overflows[optimizer] = bool(overflows[0])

    scaler.unscale_ = unscale_everywhere
    return scaler
