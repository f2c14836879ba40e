"""Data parallelism in which each rank holds only a part of what training needs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...nn import Layer
from ...optimizer import Optimizer
from .._groups import Group
from . import _stages
from ._saving import save_group_sharded_model
from ._stepping import bare

__all__ = ["group_sharded_parallel", "save_group_sharded_model"]


def group_sharded_parallel(
    model: Layer,
    optimizer: Optimizer,
    level: str,
    scaler: Any = None,
    group: Group | None = None,
    offload: bool = False,
    sync_buffers: bool = False,
    buffer_max_size: int = 2**23,
    segment_size: int = 2**20,
    sync_comm: bool = False,
    dp_group: Group | None = None,
    exclude_layer: Sequence[str | int] | None = None,
) -> tuple[Layer, Optimizer, Any]:
    """Share out the optimizer's state ("os"), the gradients too ("os_g"), or also the parameters ("p_g_os").

    Return the model, optimizer and scaler to train with. `dp_group` holds the ranks with the same part, in
    other groups. Gradients travel in buckets of up to `buffer_max_size` elements. At "p_g_os", the layers in
    `exclude_layer` (class names or ids) stay whole, as may parameters of up to `segment_size` elements.
    """
    if not isinstance(model, Layer) or not isinstance(bare(optimizer), Optimizer):
        raise AssertionError(
            f"group_sharded_parallel needs a Layer and an Optimizer, not {type(model).__name__} and "
            f"{type(optimizer).__name__}."
        )
    if level not in ("os", "os_g", "p_g_os"):
        raise AssertionError(f"group_sharded_parallel: level is {level!r}, but must be os, os_g or p_g_os.")
    if level == "p_g_os":
        model = _stages.GroupShardedStage3(
            model,
            optimizer,
            group,
            sync_buffers,
            segment_size=segment_size,
            offload=offload,
            sync_comm=sync_comm,
            dp_group=dp_group,
            exclude_layer=exclude_layer,
        )
    else:
        optimizer = _stages.GroupShardedOptimizerStage2([], optimizer, group, offload, dp_group=dp_group)
        stage = _stages.GroupShardedStage1 if level == "os" else _stages.GroupShardedStage2
        model = stage(model, optimizer, group, sync_buffers, buffer_max_size, dp_group=dp_group)
    return model, optimizer, None if scaler is None else _stages.GroupShardedScaler(scaler)
