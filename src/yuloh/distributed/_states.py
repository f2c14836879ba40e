"""Making an optimizer's state dict fit for a distributed checkpoint."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..optimizer import Optimizer
from ..optimizer._state import MASTERS
from ..tensor._tensor import Tensor


def start_state(optimizer: Optimizer, parameters: Iterable[Tensor]) -> None:
    """Make the state that the first step would, so that a checkpoint can be loaded into it."""
    for parameter in parameters:
        if parameter._value.needs_grad and parameter not in optimizer._states:
            optimizer._new_state(parameter, optimizer._slots(parameter))


def shared_out(state: dict[str, Any]) -> dict[str, Any]:
    """Mark one rank's share of the state, so that an optimizer that is not sharded loads everyone's."""
    for entry in (*state.values(), *state.get(MASTERS, {}).values()):
        if isinstance(entry, Tensor):
            vars(entry)["_is_shared_out"] = True
    return state
