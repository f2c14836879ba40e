"""Loss scaling on several ranks."""

from __future__ import annotations

import types
from typing import Any

import numpy as np

from .._collectives import channel_of
from .._gradients import main_grads_as_grads
from .._groups import get_group


def _unscale(scaler: Any, optimizer: Any) -> None:
    with main_grads_as_grads(optimizer._all_parameters()):
        type(scaler).unscale_(scaler, optimizer)
    if scaler.is_enable() and (everyone := get_group(0)):
        channel_of(everyone).all_reduce(found := np.array([scaler._overflows[optimizer]]), "max").wait()
        scaler._overflows[optimizer] = bool(found[0])


def distributed_scaler(scaler: Any) -> Any:
    """Change a GradScaler so that all ranks skip a step that overflows on any, and return it."""
    scaler.unscale_ = types.MethodType(_unscale, scaler)
    return scaler
