"""What the clips of gradients that lie on several ranks share."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

from .._engine.eager import EagerTensor
from .._engine.runtime.updates import SCALE
from ..optimizer import Optimizer


def clip_places(optimizer: Optimizer) -> list[tuple[dict[str, Any], str]]:
    """Return the dict and the key of each clip: the optimizer's own, and its parameter groups'."""
    groups = optimizer._param_groups if optimizer._is_grouped() else ()
    return [(vars(optimizer), "_grad_clip"), *((group, "grad_clip") for group in groups)]


def clips_of(optimizer: Optimizer) -> list[Any]:
    return [holder[key] for holder, key in clip_places(optimizer)]


def shrink(grads: Iterable[EagerTensor], squared_norm: float, limit: float) -> None:
    """Scale this rank's gradients in place, so that the norm of everyone's is at most `limit`."""
    if not (norm := math.sqrt(squared_norm)) <= limit:  # a norm of NaN spoils them all
        SCALE.run([((grad,), (limit / norm,)) for grad in grads])
