"""Clipping by the norm of gradients that lie on several ranks."""

from __future__ import annotations

from typing import Any

import numpy as np

from .....nn.clip import ClipGradBase, ClipGradByGlobalNorm, Pairs, _squared_norm
from ...._clips import clip_places, shrink
from ...._collectives import channel_of
from ..._wrappers import innermost
from ...base.topology import HybridCommunicateGroup


class HybridParallelClipGrad(ClipGradBase):
    """A `ClipGradByGlobalNorm` whose norm counts each element of the whole model's gradients once."""

    def __init__(self, clip: ClipGradByGlobalNorm, hcg: HybridCommunicateGroup) -> None:
        self._clip, self._hcg = clip, hcg

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_clip"), name)

    def _dygraph_clip(self, params_grads: Pairs) -> Pairs:
        pairs = [(parameter, grad) for parameter, grad in params_grads if grad is not None]
        clipped = [(vars(item), grad._value) for item, grad in pairs if getattr(item, "need_clip", True)]
        counts_copies = self._hcg.get_model_parallel_rank() == 0
        counted = [
            grad
            for attributes, grad in clipped
            if (counts_copies or attributes.get("is_distributed"))
            and attributes.get("is_firstly_shared", True)
        ]
        total = np.array([_squared_norm(counted)])
        channel_of(self._hcg.get_check_parallel_group()).all_reduce(total, "sum").wait()
        shrink((grad for _, grad in clipped), total[0], self._clip.clip_norm)
        return pairs


def clip_across_ranks(optimizer: Any, hcg: HybridCommunicateGroup) -> None:
    for holder, key in clip_places(innermost(optimizer)) if hcg.get_check_parallel_group().nranks > 1 else ():
        if isinstance(holder[key], ClipGradByGlobalNorm):
            holder[key] = HybridParallelClipGrad(holder[key], hcg)
