"""Static programs: build a graph once by calling ops, then run it with an `Executor`."""

from .._absent import explain_absent_names as _explain_absent_names
from ..jit._input_spec import InputSpec
from ..metric import accuracy
from ..nn._parameters import create_parameter
from . import amp as amp
from . import input as input
from . import io as io
from . import nn
from ._absent import IpuCompiledProgram, IpuStrategy, ipu_shard_guard, set_ipu_shard, xpu_places
from ._average import ExponentialMovingAverage
from ._backward import append_backward, gradients
from ._checkpoints import load, load_program_state, save, set_program_state
from ._defaults import default_main_program, default_startup_program, device_guard, name_scope, program_guard
from ._executor import BuildStrategy, CompiledProgram, Executor, cpu_places, cuda_places
from ._executor import ExecutionStrategy as ExecutionStrategy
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
from ._metrics import auc, ctr_metric_bundle
from ._program import Program
from ._scope import Scope, global_scope, scope_guard
from ._variables import Variable, create_global_var, data, setitem

__all__ = [
    "BuildStrategy",
    "CompiledProgram",
    "Executor",
    "ExponentialMovingAverage",
    "InputSpec",
    "IpuCompiledProgram",
    "IpuStrategy",
    "Print",
    "Program",
    "Scope",
    "Variable",
    "accuracy",
    "append_backward",
    "auc",
    "cpu_places",
    "create_global_var",
    "create_parameter",
    "ctr_metric_bundle",
    "cuda_places",
    "data",
    "default_main_program",
    "default_startup_program",
    "deserialize_persistables",
    "deserialize_program",
    "device_guard",
    "global_scope",
    "gradients",
    "ipu_shard_guard",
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
    "set_ipu_shard",
    "set_program_state",
    "setitem",
    "xpu_places",
]


_explain_absent_names(globals())
