"""Making ranks agree: on weights, on inputs and on gradients."""

from __future__ import annotations

import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np

from ....nn import Layer
from ....tensor import Tensor
from ....tensor._ops import C
from ....utils._nests import flatten, map_structure
from ..._collectives import broadcast
from ..._gradients import BUCKET_BYTES, average_gradients, sum_gradients
from ..._groups import Group, get_world_size, group_or_all
from ..._objects import broadcast_object_list
from ...parallel import sync_params_buffers
from ..base.topology import HybridCommunicateGroup


def obtain_optimizer_parameters_list(optimizer: Any) -> list[Tensor]:
    """Return an optimizer's parameters, from all of its groups."""
    return list(optimizer._all_parameters())


def unwrap_optimizer(optimizer: Any, optimizer_instances: Any = ()) -> Any:
    """Return the optimizer inside any wrappers of these classes."""
    while isinstance(optimizer, optimizer_instances):
        optimizer = optimizer._inner_opt
    return optimizer


def fused_allreduce_gradients_with_group(
    parameter_list: Iterable[Tensor],
    group: Group | None,
    bucket_size: int = BUCKET_BYTES,
    scale: float | None = None,
) -> None:
    """Replace each gradient by its sum over the group, divided by `scale` or else by the group's size."""
    if group is not None or get_world_size() > 1:
        group = group_or_all(group, "fused_allreduce_gradients")
        sum_gradients(parameter_list, group, scale or group.nranks, bucket_size)


def fused_allreduce_gradients(parameter_list: Iterable[Tensor], hcg: HybridCommunicateGroup | None) -> None:
    """Average the gradients over the data group or, without `hcg`, over the job."""
    if hcg is None:
        fused_allreduce_gradients_with_group(parameter_list, None)
    else:
        average_gradients(parameter_list, hcg.get_data_parallel_group())


def broadcast_mp_parameters(model: Layer, hcg: HybridCommunicateGroup, fuse_params: bool = True) -> None:
    """Give the model group the weights of its first rank, but for those that are cut among it."""
    group = hcg.get_model_parallel_group()
    sync_params_buffers(model, group, group.ranks[0], is_model_parallel=True)


def broadcast_dp_parameters(model: Layer, hcg: HybridCommunicateGroup, fuse_params: bool = True) -> None:
    """Give the data group the weights of its first rank."""
    group = hcg.get_data_parallel_group()
    sync_params_buffers(model, group, group.ranks[0])


def broadcast_sharding_parameters(
    model: Layer, hcg: HybridCommunicateGroup, fuse_params: bool = True
) -> None:
    """Give the sharding group the weights of its first rank."""
    group = hcg.get_sharding_parallel_group()
    sync_params_buffers(model, group, group.ranks[0])


def broadcast_input_data(hcg: HybridCommunicateGroup, *inputs: Any, **kwargs: Any) -> Any:
    """Return `inputs` and `kwargs` with the tensors, arrays, numbers and strings of the model group's first.

    A tensor that has the same shape and dtype as that rank's is overwritten.
    """
    if (group := hcg.get_model_parallel_group()).nranks == 1:
        return inputs, kwargs

    def describe(item: Any) -> tuple[str, Any]:
        if isinstance(item, Tensor):
            return "tensor", (item._value.shape, item._value.dtype)
        return ("value", item) if isinstance(item, numbers.Number | str | np.ndarray) else ("other", None)

    own = [*map(describe, flatten([inputs, kwargs]))]
    broadcast_object_list(first := [*own], group.ranks[0], group)
    if [kind for kind, _ in own] != [kind for kind, _ in first]:
        raise ValueError(f"The ranks {group.ranks} share a model, but call it with other kinds of argument.")
    supply = iter(first)

    def replace(item: Any) -> Any:
        kind, detail = next(supply)
        if kind != "tensor":
            return detail if kind == "value" else item
        tensor = item if describe(item)[1] == detail else C.full(detail[0], 0, detail[1])
        broadcast(tensor, group.ranks[0], group)
        return tensor

    return tuple(map_structure(replace, [inputs, kwargs]))
