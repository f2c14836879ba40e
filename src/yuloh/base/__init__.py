"""The private names of Paddle's that its toolkits use. New programs should use the public ones."""

from ..device import is_compiled_with_cuda, is_compiled_with_rocm, is_compiled_with_xpu
from ..device._places import CPUPlace, CUDAPinnedPlace, CUDAPlace
from ..static import (
    CompiledProgram,
    Executor,
    Program,
    Scope,
    Variable,
    default_main_program,
    default_startup_program,
    global_scope,
    name_scope,
    program_guard,
    scope_guard,
)
from ..utils import unique_name
from . import core, data_feeder, dygraph, framework, layer_helper, libpaddle
from .framework import get_flags, in_dygraph_mode, in_dynamic_or_pir_mode, in_pir_mode, set_flags
from .param_attr import ParamAttr

__all__ = [
    "CPUPlace",
    "CUDAPinnedPlace",
    "CUDAPlace",
    "CompiledProgram",
    "Executor",
    "ParamAttr",
    "Program",
    "Scope",
    "Variable",
    "core",
    "data_feeder",
    "default_main_program",
    "default_startup_program",
    "dygraph",
    "framework",
    "get_flags",
    "global_scope",
    "in_dygraph_mode",
    "in_dynamic_or_pir_mode",
    "in_pir_mode",
    "is_compiled_with_cuda",
    "is_compiled_with_rocm",
    "is_compiled_with_xpu",
    "layer_helper",
    "libpaddle",
    "name_scope",
    "program_guard",
    "scope_guard",
    "set_flags",
    "unique_name",
]
