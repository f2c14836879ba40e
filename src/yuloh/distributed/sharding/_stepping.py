"""Making an optimizer update, and keep state for, only this rank's part of the parameters."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from ... import optimizer as optimizers
from ..._engine import eager
from ..._engine.eager import EagerTensor
from ...nn.clip import ClipGradByGlobalNorm, ClipGradByValue
from ...optimizer import Optimizer
from ...optimizer._state import MASTERS, stem_of
from ...regularizer import L1Decay, L2Decay
from ...tensor._capturing import refuse_capture
from ...tensor._tensor import Tensor
from .._clips import clip_places, clips_of
from .._states import shared_out, start_state
from ._clipping import LocalClip, acts_as
from ._shards import Layout, Shard

# These treat each element alone, and keep state of the parameter's shape.
_ELEMENTWISE = ["SGD", "Momentum", "Adam", "AdamW", "Adamax", "Adagrad", "Adadelta", "RMSProp"]
_ELEMENTWISE += ["NAdam", "RAdam", "Rprop"]


def bare(optimizer: Any) -> Any:
    """Take off a MixPrecisionOptimizer. Sharded gradients are never in `main_grad`, so it has no work."""
    return optimizer._inner_opt if getattr(optimizer, "__dict__", {}).get("_reads_main_grad") else optimizer


def checked_optimizer(optimizer: Any) -> Optimizer:
    optimizer = bare(optimizer)
    kind = type(optimizer).__name__
    if not isinstance(optimizer, Optimizer):
        raise TypeError(f"Sharding needs an Optimizer, not {kind}.")
    if stepper_of(optimizer):
        raise ValueError(f"This {kind} is already sharded.")
    if isinstance(optimizer, optimizers.LBFGS):
        raise NotImplementedError("LBFGS treats all parameters as one vector, so it cannot be sharded.")
    if any(isinstance(item, Optimizer) for item in vars(optimizer).values()):
        raise NotImplementedError(f"{kind} wraps another optimizer, so it cannot be sharded.")
    return optimizer


def stepper_of(optimizer: Any) -> Stepper | None:
    return getattr(optimizer, "_sharding", None)


def works_on_slices(optimizer: Optimizer, param: Tensor) -> bool:
    """Tell whether updating a parameter's slices is the same as updating all of it."""
    clips = clips_of(optimizer)
    penalty = vars(param).get("regularizer") or optimizer.regularization
    return (
        any(type(optimizer) is getattr(optimizers, name) for name in _ELEMENTWISE)
        and all(clip is None or acts_as(clip, ClipGradByGlobalNorm, ClipGradByValue) for clip in clips)
        and (penalty is None or type(penalty) in (L1Decay, L2Decay))
        and "_has_sparse_gradient" not in vars(param)
    )


class Stepper:
    """Takes over some of the optimizer's methods, since programs go on using that same object."""

    def __init__(self, optimizer: Optimizer, layout: Layout) -> None:
        self.optimizer, self.layout = optimizer, layout
        self.has_whole_gradients, self.most_elements = True, 2**23
        self.reducer: Any = None  # kept alive here too, as a program may drop the model's wrapper
        self._is_local = self._is_stepping = False
        own: dict[str, Callable[..., Any]] = {
            "step": self._step,
            "apply_gradients": self._apply_gradients,
            "state_dict": self._state_dict,
            "set_state_dict": self._set_state_dict,
            "load_state_dict": self._set_state_dict,
            "_rate_and_decay": self._rate_and_decay,
        }
        methods = {name: functools.partial(method, getattr(optimizer, name)) for name, method in own.items()}
        vars(optimizer).update(methods, _sharding=self)
        if optimizer._states:  # it has stepped, or has been loaded
            with self.local():
                self._trim()

    def _trim(self) -> None:
        optimizer = self.optimizer
        for param, state in [*optimizer._states.items()]:
            if (shard := self.layout.shards.get(param)) and not shard.is_local:
                del optimizer._states[param]
                optimizer._masters.pop(param, None)
            elif shard and shard.is_sliced:
                state.tensors = [EagerTensor(_cut(shard, tensor.data).copy()) for tensor in state.tensors]
                state.slots = [
                    slot._replace(shape=(shard.count,)) if slot.shape == shard.value.shape else slot
                    for slot in state.slots
                ]
                if state.master is not None:
                    state.master._value = EagerTensor(_cut(shard, state.master._value.data).copy())

    @contextlib.contextmanager
    def local(self) -> Iterator[None]:
        """In here, a parameter that is not kept whole stands for this rank's part of it."""
        if self._is_local:
            yield
            return
        self.layout.settle()
        parts = {shard: shard.local_data() for shard in self.layout.shards.values() if shard.kept is not None}
        for shard, data in parts.items():
            shard.parameter._value = part = EagerTensor(data, needs_grad=shard.value.needs_grad)
            part.grad = shard.value.grad
            if shard.is_sliced:
                vars(shard.parameter)["_slice_of"] = shard.value.shape, shard.start
        self._is_local = True
        try:
            yield
        finally:
            self._is_local = False
            for shard, data in parts.items():
                part, shard.parameter._value = shard.parameter._value, shard.value
                vars(shard.parameter).pop("_slice_of", None)
                shard.value.grad = part.grad
                if part.data is not data:
                    eager.overwrite(EagerTensor(data), part.data)

    @contextlib.contextmanager
    def local_clips(self) -> Iterator[None]:
        places, clips = clip_places(self.optimizer), clips_of(self.optimizer)
        try:
            for home, key in places:
                home[key] = LocalClip(home[key], self.layout, self.has_whole_gradients)
            yield
        finally:
            for (home, key), clip in zip(places, clips, strict=True):
                home[key] = clip

    def _step(self, step: Callable[..., Any], *args: Any, **named: Any) -> Any:
        if self._is_stepping:
            return step(*args, **named)
        refuse_capture("a sharded optimizer exchanges data with other ranks")
        for param in self.optimizer._all_parameters():
            if shard := self.layout.shards.get(param):
                has_updater = shard.is_sliced or shard.owner is not None
            else:
                has_updater = getattr(param, "no_sync", False)
            if not has_updater:
                raise RuntimeError(
                    f"The parameter {param.name} is in the optimizer, but was not sharded with it."
                )
        self._is_stepping = True
        try:
            with self.local(), self.local_clips():
                result = step(*args, **named)
        finally:
            self._is_stepping = False
        self.layout.share_updates(self.most_elements)
        return result

    def _apply_gradients(self, apply: Callable[..., Any], params_grads: Any) -> Any:
        if self.optimizer._is_grouped() or any(grad is not None for _, grad in params_grads):
            return self._step(apply, params_grads)
        return self._step(self.optimizer._apply, [([], None)])  # its clip still takes part in the norm

    def _rate_and_decay(self, find: Callable[..., Any], param: Tensor, rate: float) -> Any:
        """The program's functions may ask for the parameter's shape."""
        if (shard := self.layout.shards.get(param)) is None or not shard.is_sliced:
            return find(param, rate)
        part, param._value = param._value, shard.value
        try:
            return find(param, rate)
        finally:
            param._value = part

    def _state_dict(self, state_dict: Callable[[], Any]) -> Any:
        shards, params = self.layout.shards, self.optimizer._all_parameters()
        with self.local():
            start_state(
                self.optimizer, (item for item in params if item not in shards or shards[item].is_local)
            )
            return shared_out(state_dict())

    def _set_state_dict(self, load: Callable[[Any], None], state_dict: Mapping[str, Any]) -> None:
        """Take this rank's own state, or else its part of everyone's."""
        shards = {param.name: shard for param, shard in self.layout.shards.items()}
        by_stem = {
            f"{name}_{slot.name}": shard
            for name, shard in shards.items()
            for slot in self.optimizer._slots(shard.parameter)
        }

        def part_of(entries: Mapping[str, Any], find: Callable[[str], Shard | None]) -> dict[str, Any]:
            found = {}
            for key, entry in entries.items():
                shard, data = find(key), entry._value.data if isinstance(entry, Tensor) else entry
                if shard and shard.is_sliced and getattr(data, "shape", None) == shard.value.shape:
                    found[key] = np.asarray(_cut(shard, data))
                elif not shard or shard.is_local:
                    found[key] = entry
            return found

        own = part_of(state_dict, lambda key: by_stem.get(stem_of(key)))
        if MASTERS in own:
            own[MASTERS] = part_of(own[MASTERS], shards.get)
        with self.local():
            load(own)
        self.optimizer._is_restored = any(stem_of(key) in by_stem for key in state_dict)


def _cut(shard: Shard, data: Any) -> Any:
    return data.reshape(-1)[shard.start : shard.start + shard.count]
