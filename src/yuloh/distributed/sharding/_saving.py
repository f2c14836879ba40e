"""Writing a sharded model as ordinary files."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import numpy as np

from ..._checkpoints.sets import save_set
from ..._engine.ranks.channel import Channel
from ...nn import Layer
from ...optimizer import Optimizer
from ...optimizer._state import MASTERS, named
from ...tensor._ops import from_numpy
from ...tensor._tensor import Tensor
from .._together import together
from ._stages import ShardedLayer


def save_group_sharded_model(model: Layer, output: str, optimizer: Optimizer | None = None) -> None:
    """Write the whole model to `output`/model.pdmodel, and the optimizer's whole state to model.pdopt.

    Every rank must call it, and the first one writes. `paddle.load` reads the files, at any number of ranks.
    """
    if not isinstance(model, ShardedLayer):
        raise ValueError("save_group_sharded_model needs the layer that group_sharded_parallel returned.")
    if os.path.isfile(output):
        raise AssertionError(f"save_group_sharded_model: {output} is a file, but must be a folder.")
    layout, weights = model._reducer.layout, {}
    writes = all(group.rank == 0 for group in model._groups)
    layout.release()
    for key, tensor in model.state_dict().items():
        data = tensor._value.data  # which fetches it
        if writes:
            weights[key] = named(from_numpy(np.array(data))._value, tensor.name)
        layout.release()
    files = {".pdmodel": weights}
    if optimizer is not None:
        files[".pdopt"] = _joined(layout.channel, optimizer.state_dict())
    with together(layout.channel, "save_group_sharded_model"):
        if writes:
            save_set(Path(output, "model"), files)


def _joined(channel: Channel, state: dict[str, Any]) -> dict[str, Any]:
    """Return everyone's state on the first rank."""
    pieces = {
        key: (np.asarray(entry._value.data), vars(entry).get("_slice_of"))
        for key, entry in state.items()
        if isinstance(entry, Tensor)
    }
    whole = {key: entry for key, entry in state.items() if key not in pieces and key != MASTERS}
    ranks = channel.exchange_objects([pieces] + [{}] * (channel.size - 1))
    for key, (data, slice_of) in {key: piece for own in ranks for key, piece in own.items()}.items():
        if slice_of:
            data = np.concatenate([own[key][0] for own in ranks]).reshape(slice_of[0])
        whole[key] = named(from_numpy(np.array(data))._value, key)
    if any(channel.exchange_objects([MASTERS in state] * channel.size)):
        whole[MASTERS] = _joined(channel, state.get(MASTERS, {}))
    return whole
