"""A program's parameters and optimizer state, to and from `.pdparams` and `.pdopt` files."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from .. import _checkpoints
from .._checkpoints.sets import load_set, save_set
from .._engine.base.dtypes import Array
from .._engine.ir.schema import tracing
from ..tensor._tensor import Tensor
from ._executor import program_of
from ._program import Program
from ._stored import optimized, with_additions


def _prefix(model_path: Any) -> str:
    stem, suffix = os.path.splitext(path := os.fspath(model_path))
    return stem if suffix in (".pdparams", ".pdopt", ".pdmodel", ".json") else path


def save(program: Program, model_path: str, protocol: int = 4, **configs: Any) -> None:
    """Write the parameters to `model_path.pdparams`, and all other state to `model_path.pdopt`."""
    program = program_of(program)
    if not os.path.basename(model_path):
        raise AssertionError(f"save: model_path must be like 'folder/name', not {model_path!r}.")
    protocol = configs.pop("pickle_protocol", protocol)
    if configs:
        raise ValueError(f"save has no option {min(configs)!r}.")
    state = program.state_dict()
    parameters = {variable.name: state.pop(variable.name) for variable in program.all_parameters()}
    with tracing(None):
        save_set(model_path, {".pdparams": parameters, ".pdopt": state}, protocol)


def load_program_state(model_path: str, var_list: Sequence[Tensor] | None = None) -> dict[str, Array]:
    """Return the arrays that `save` wrote, by name: all of them, or those of the variables in `var_list`."""
    prefix = _prefix(model_path)
    with tracing(None):
        parts = load_set(prefix, [".pdparams", ".pdopt"], return_numpy=True)
        if ".pdparams" not in parts:
            parts = {"": _checkpoints.load(prefix, return_numpy=True)}  # an exported model
    state = {name: array for part in parts.values() for name, array in part.items()}
    if var_list is None:
        return state
    state = with_additions(state, var_list)
    if missing := [variable.name for variable in var_list if variable.name not in state]:
        raise RuntimeError(f"{model_path} has no value for {', '.join(missing)}.")
    return {variable.name: state[variable.name] for variable in var_list}


def load(program: Program, model_path: str, executor: Any = None, var_list: Any = None) -> None:
    """Restore what `save` wrote: everything that the program keeps, or the variables in `var_list`."""
    program, state = program_of(program), load_program_state(model_path, var_list)
    state = with_additions(state, program._stored())
    names = [variable.name for variable in program._stored() if variable.persistable]
    names += [key for _, _, keys in optimized(program._recorder) for key in keys]
    if var_list is None and (missing := [name for name in names if name not in state]):
        raise AssertionError(f"load: {model_path} has no value for {', '.join(missing[:5])}.")
    own = {*names, *(variable.name for variable in program._stored())}
    program.set_state_dict({name: array for name, array in state.items() if name in own})


def set_program_state(program: Program, state_dict: Mapping[str, Any]) -> None:
    """Give a program's variables the arrays that name them."""
    program_of(program).set_state_dict(state_dict)
