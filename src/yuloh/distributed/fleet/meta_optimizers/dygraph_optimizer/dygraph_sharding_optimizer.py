"""Sharding's first stage: each rank keeps the optimizer's state for its share of the weights alone."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ....._engine import eager
from ....._engine.eager import EagerTensor
from .....nn.clip import ClipGradByGlobalNorm, ClipGradByValue
from .....optimizer import LBFGS, Lamb
from .....optimizer._state import MASTERS, stem_of
from .....tensor import Tensor
from .....tensor._ops import C
from .....tensor._parameter import new_parameter
from .....tensor._tensor import wrap
from ...._clips import clips_of
from ...._collectives import channel_of, room_for
from ...._gradients import average_gradients, buckets, gradient_of
from ...._states import shared_out
from ..._wrappers import OptimizerWrapper, innermost
from ...base.topology import HybridCommunicateGroup
from ...utils.mix_precision_utils import clear_gradients
from ._clipping import HybridParallelClipGrad, clip_across_ranks

__all__ = ["DygraphShardingOptimizer", "DygraphShardingOptimizerV2"]


class _Sharding(OptimizerWrapper):
    """The inner optimizer is left with this rank's share. This one has all the parameters."""

    def __init__(self, optimizer: Any, hcg: HybridCommunicateGroup) -> None:
        super().__init__(optimizer)
        if isinstance(innermost(optimizer), LBFGS):
            raise NotImplementedError("LBFGS cannot be sharded: its step needs every parameter's history.")
        self._hcg, self._group = hcg, hcg.get_sharding_parallel_group()
        self._sharding_world_size, self._sharding_rank = self._group.nranks, self._group.rank
        self._parameter_list: list[Tensor] = list(optimizer._all_parameters())

    def _keep_only(self, shares: Mapping[Tensor, Tensor]) -> None:
        def own(parameters: Iterable[Tensor]) -> list[Tensor]:
            return [shares[parameter] for parameter in parameters if parameter in shares]

        self._shares, inner = shares, innermost(self._inner_opt)
        if inner._states:
            raise RuntimeError("Shard an optimizer before its first step, and before loading its state.")
        if inner._is_grouped():
            for group in inner._param_groups:
                group["params"] = own(group["params"])
        else:
            inner._parameter_list = inner._param_groups = own(inner._param_groups)
        clip_across_ranks(inner, self._hcg)

    def _count(self, parameter: Tensor, rank: int) -> int:
        """Return how many of a parameter's elements a rank updates. Those of lower ranks come first."""
        raise NotImplementedError

    def _all_parameters(self) -> list[Tensor]:
        return self._parameter_list

    def clear_grad(self, set_to_zero: bool = True) -> None:
        """Reset every parameter's gradient to zero or, without `set_to_zero`, remove it."""
        clear_gradients(self._parameter_list, set_to_zero)

    def state_dict(self) -> dict[str, Any]:
        """Return this rank's share of the state."""
        return shared_out(super().state_dict())

    def reduce_gradients(self, parameter_list: Iterable[Tensor], hcg: HybridCommunicateGroup) -> None:
        """Average the gradients over the sharding group. `step` needs that to have been done."""
        average_gradients(parameter_list, hcg.get_sharding_parallel_group())

    def _hand_out(self) -> None:
        """Give every rank what the others have updated."""
        channel = channel_of(self._group)
        for bucket in buckets(item for item in self._parameter_list if item._value.needs_grad):
            pieces, tasks, dtype = [], [], bucket[0]._value.dtype
            for rank in range(channel.size):
                data, runs = room_for([self._count(item, rank) for item in bucket], dtype, bucket[0])
                for parameter, run in zip(bucket, runs, strict=True) if rank == channel.rank else ():
                    if run.size:
                        share = self._shares[parameter]._value
                        run.reshape(share.shape)[...] = share.data
                pieces.append(runs)
                tasks.append(channel.broadcast(data, rank))
            for task in tasks:
                task.wait()
            for parameter, *parts in zip(bucket, *pieces, strict=True):
                whole, runs = room_for([part.size for part in parts], dtype, parameter)
                for run, part in zip(runs, parts, strict=True):
                    run[...] = part
                eager.overwrite(parameter._value, whole.reshape(parameter._value.shape))


class DygraphShardingOptimizer(_Sharding):
    """Each rank updates some whole parameters. The largest go first, each to the least loaded rank."""

    def __init__(self, optimizer: Any, hcg: HybridCommunicateGroup) -> None:
        super().__init__(optimizer, hcg)
        loads = [0] * self._sharding_world_size
        self._rank2params: dict[int, list[Tensor]] = {rank: [] for rank in range(len(loads))}
        self._owners: dict[Tensor, int] = {}
        for parameter in sorted(dict.fromkeys(self._parameter_list), key=lambda item: -item._value.size):
            self._owners[parameter] = rank = loads.index(min(loads))
            self._rank2params[rank].append(parameter)
            loads[rank] += parameter._value.size
        self._param2rank = {parameter.name: rank for parameter, rank in self._owners.items()}
        self._keep_only({parameter: parameter for parameter in self._rank2params[self._sharding_rank]})

    def _count(self, parameter: Tensor, rank: int) -> int:
        return parameter._value.size * (self._owners[parameter] == rank)

    def filter_parameters(
        self, parameter_list: Iterable[Tensor], hcg: HybridCommunicateGroup
    ) -> list[Tensor]:
        """Return those of the parameters that this rank updates."""
        return [parameter for parameter in parameter_list if parameter in self._shares]

    def step(self) -> None:
        """Update this rank's parameters, and fetch the others."""
        self._inner_opt.step()
        self._hand_out()

    def set_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Resume from this rank's state, or from a whole optimizer's, of which it takes its share."""
        others = {name for name, rank in self._param2rank.items() if rank != self._sharding_rank}
        inner = innermost(self._inner_opt)
        stems = {
            f"{item.name}_{slot.name}"
            for item in self._parameter_list
            if item.name in others
            for slot in inner._slots(item)
        }
        own = {key: entry for key, entry in state_dict.items() if stem_of(key) not in stems}
        if masters := own.get(MASTERS):
            own[MASTERS] = {name: entry for name, entry in masters.items() if name not in others}
        self._inner_opt.set_state_dict(own)

    load_state_dict = set_state_dict


class DygraphShardingOptimizerV2(_Sharding):
    """Each rank updates a run of every parameter's elements, so the state is shared out evenly."""

    def __init__(self, optimizer: Any, hcg: HybridCommunicateGroup) -> None:
        super().__init__(optimizer, hcg)
        inner = innermost(optimizer)
        fitting = ClipGradByGlobalNorm | ClipGradByValue | HybridParallelClipGrad | None
        if isinstance(inner, Lamb) or inner._lazy_mode:
            raise NotImplementedError("split_param: Lamb and lazy_mode need whole parameters.")
        if not all(isinstance(clip, fitting) for clip in clips_of(inner)):
            raise NotImplementedError(
                "split_param: gradients can be clipped only by global norm or by value."
            )
        self._keep_only(
            {
                parameter: new_parameter(self._run(parameter, parameter._value), parameter.name)
                for parameter in self._parameter_list
                if self._count(parameter, self._sharding_rank)
            }
        )
        for parameter, share in self._shares.items():
            self._describe(share, parameter)

    def _describe(self, share: Tensor, parameter: Tensor) -> None:
        """Give a run its parameter's settings, and its place in that for distributed checkpoints."""
        vars(share).update(
            {key: item for key, item in vars(parameter).items() if key not in ("main_grad", "_value")}
        )
        share._value.needs_grad = parameter._value.needs_grad
        vars(share)["_slice_of"] = parameter._value.shape, self._start(parameter, self._sharding_rank)

    def _start(self, parameter: Tensor, rank: int) -> int:
        return parameter._value.size * rank // self._sharding_world_size

    def _count(self, parameter: Tensor, rank: int) -> int:
        return self._start(parameter, rank + 1) - self._start(parameter, rank)

    def _run(self, parameter: Tensor, value: EagerTensor) -> EagerTensor:
        start, stop = (self._start(parameter, self._sharding_rank + step) for step in (0, 1))
        with eager.recording(False):
            return C.assign(C.reshape(wrap(value), [-1])[start:stop])._value

    def step(self) -> None:
        """Update this rank's runs, and fetch the others."""
        for parameter, share in self._shares.items():
            share._value, grad = self._run(parameter, parameter._value), gradient_of(parameter)
            self._describe(share, parameter)
            share._value.grad = None if grad is None else self._run(parameter, grad)
        self._inner_opt.step()
        self._hand_out()
        for share in self._shares.values():
            share._value.grad = None
