"""Static programs: build a graph once by calling ops, then run it with an `Executor`."""

from ..jit._input_spec import InputSpec
from ..metric import accuracy
from ..nn._parameters import create_parameter
from . import nn
from ._average import ExponentialMovingAverage
from ._backward import append_backward, gradients
from ._checkpoints import load, load_program_state, save, set_program_state
from ._defaults import default_main_program, default_startup_program, device_guard, name_scope, program_guard
from ._executor import BuildStrategy, CompiledProgram, Executor, cpu_places, cuda_places
from ._host_calls import Print, py_func
from ._inference import (
    deserialize_persistables,
    deserialize_program,
    load_from_file,
    load_inference_model,
    normalize_program,
    save_inference_model,
    save_to_file,
    serialize_persistables,
    serialize_program,
)
from ._program import Program
from ._scope import Scope, global_scope, scope_guard
from ._variables import Variable, create_global_var, data, setitem

__all__ = [
    "BuildStrategy",
    "CompiledProgram",
    "Executor",
    "ExponentialMovingAverage",
    "InputSpec",
    "Print",
    "Program",
    "Scope",
    "Variable",
    "accuracy",
    "append_backward",
    "cpu_places",
    "create_global_var",
    "create_parameter",
    "cuda_places",
    "data",
    "default_main_program",
    "default_startup_program",
    "deserialize_persistables",
    "deserialize_program",
    "device_guard",
    "global_scope",
    "gradients",
    "load",
    "load_from_file",
    "load_inference_model",
    "load_program_state",
    "name_scope",
    "nn",
    "normalize_program",
    "program_guard",
    "py_func",
    "save",
    "save_inference_model",
    "save_to_file",
    "scope_guard",
    "serialize_persistables",
    "serialize_program",
    "set_program_state",
    "setitem",
]
