"""Clipping gradients of which each rank has a part."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._engine.eager import EagerTensor
from ...nn.clip import (
    ClipGradBase,
    ClipGradByGlobalNorm,
    ClipGradByNorm,
    ClipGradByValue,
    Pairs,
    _squared_norm,
)
from .._clips import shrink
from .._collectives import channel_of
from .._model_parts import pipeline_group, tensor_group
from ._shards import Layout


def acts_as(clip: Any, *kinds: type[ClipGradBase]) -> bool:
    """Tell whether a clip is one of these, and no subclass has changed what it does."""
    return any(
        all(getattr(type(clip), name, None) is getattr(kind, name) for name in ("__call__", "_dygraph_clip"))
        for kind in kinds
    )


class LocalClip(ClipGradBase):
    """Clips as `clip` would if it saw every gradient, and keeps only the pairs that this rank updates."""

    def __init__(self, clip: Any, layout: Layout, has_whole_gradients: bool) -> None:
        self._clip, self._layout = clip, layout
        known: list[type[ClipGradBase]] = [ClipGradByGlobalNorm, ClipGradByValue]
        if not any(shard.is_sliced for shard in layout.shards.values()):
            known.append(ClipGradByNorm)
        if clip is not None and not has_whole_gradients and not acts_as(clip, *known):
            raise NotImplementedError(
                f"{type(clip).__name__} may need gradients that other ranks hold. Use the level 'os', or "
                "give the optimizer one of nn.ClipGradBy* before it is sharded."
            )

    def _dygraph_clip(self, params_grads: Pairs) -> Pairs:
        is_global, shards = acts_as(self._clip, ClipGradByGlobalNorm), self._layout.shards
        if self._clip is not None and not is_global:
            params_grads = self._clip(params_grads)
        pairs = [
            (param, grad)
            for param, grad in params_grads
            if grad is not None and (param not in shards or shards[param].is_local)
        ]
        for param, grad in pairs:
            if grad._value.shape != param._value.shape:
                raise ValueError(
                    f"The gradient of {param.name} has shape {list(grad._value.shape)}, but this rank's part "
                    f"of it has shape {list(param._value.shape)}."
                )
        if is_global:
            self._shrink([pair for pair in pairs if getattr(pair[0], "need_clip", True)])
        return pairs

    def _shrink(self, pairs: Pairs) -> None:
        split, whole = list[EagerTensor](), list[EagerTensor]()
        for param, grad in pairs:
            if getattr(param, "is_firstly_shared", True):  # one that pipeline stages share counts once
                (split if getattr(param, "is_distributed", False) else whole).append(grad._value)
        squares = np.array([_squared_norm(split), _squared_norm(whole)])
        self._layout.channel.all_reduce(squares, "sum").wait()
        for group, part in ((tensor_group(), squares[:1]), (pipeline_group(), squares)):
            if group:
                channel_of(group).all_reduce(part, "sum").wait()
        shrink((grad._value for _, grad in pairs), squares.sum(), self._clip.clip_norm)
