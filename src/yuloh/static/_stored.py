"""Reading and replacing what a program keeps between runs."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from .._engine import eager
from .._engine.base.dtypes import Array
from .._engine.ir import type_of
from .._engine.ir.schema import tracing
from ..tensor._parameter import EagerParamBase
from ._actions import UPDATE
from ._recorder import Recorder, declarations
from ._scope import Scope, as_array


def optimized(recorder: Recorder) -> Iterator[tuple[Any, EagerParamBase, list[str]]]:
    """Yield each optimizer with each of its parameters and the names of that one's state."""
    for update in (node.args["task"] for node in recorder.body.nodes if node.op is UPDATE):
        for load, keys in zip(update.parameters, update.keys, strict=True):
            yield update.optimizer, recorder.stored[load], keys


def _state(optimizer: Any, holder: EagerParamBase) -> Any:
    return optimizer._states.get(holder) or optimizer._new_state(holder, optimizer._slots(holder))


def optimizer_state(recorder: Recorder, scope: Scope) -> dict[str, Array]:
    return {
        key: np.array(entry._value.data, order="C")
        for optimizer, parameter, keys in optimized(recorder)
        for key, entry in zip(keys, _state(optimizer, scope._holder(parameter)).entries(), strict=True)
    }


def with_additions(state: Mapping[str, Array], variables: Sequence[Any]) -> dict[str, Array]:
    """Return `state`, with zeros for those of the variables that it is too old to have."""
    zeros = {
        variable.name: np.zeros(variable._value.shape, variable._value.dtype)
        for variable in variables
        if (declaration := declarations.get(variable._value)) and declaration.added_to in state
    }
    return {**zeros, **state}


def restore(
    recorder: Recorder, variables: Sequence[EagerParamBase], entries: Mapping[str, Any], scope: Scope
) -> None:
    arrays = {name: as_array(entry) for name, entry in entries.items() if not isinstance(entry, Mapping)}
    arrays = with_additions(arrays, variables)
    given = [variable for variable in variables if variable.name in arrays]
    for variable in given:
        if (found := type_of(arrays[variable.name])) != variable._value.type:
            raise ValueError(f"{variable.name} is {variable._value.type}, but the state has {found}.")
    resumed = [item for item in optimized(recorder) if any(key in arrays for key in item[2])]
    for optimizer, parameter, keys in resumed:
        for key, slot in zip(keys, optimizer._slots(parameter), strict=True):
            shape = slot.shape or parameter._value.shape
            if key not in arrays or (arrays[key].shape, shape) not in ((shape, shape), ((), (1,))):
                raise ValueError(f"The state must have {key}, of shape {list(shape)}.")
    used = {variable.name for variable in given} | {key for _, _, keys in resumed for key in keys}
    # Paddle stores the learning rate too. Here the optimizer or its scheduler always has that.
    if unused := [name for name in arrays if name not in used and not name.startswith("learning_rate_")]:
        warnings.warn(f"The program has no variables named {', '.join(unused)}.", stacklevel=3)
    with tracing(None):
        for variable in given:
            eager.overwrite(scope._holder(variable, may_create=True)._value, arrays[variable.name])
        for optimizer, parameter, keys in resumed:
            holder = scope._holder(parameter)
            optimizer._forget(holder)
            state = _state(optimizer, holder)
            state.restore({slot.name: arrays[key] for slot, key in zip(state.slots, keys, strict=True)})
