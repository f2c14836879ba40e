"""Modes, programs and flags, under the private names that toolkits use."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable
from typing import Any

from ..amp._casting import current_level, current_lists, get_autocast_dtype
from ..autograd import is_grad_enabled, set_grad_enabled
from ..device._places import CPUPlace, CUDAPlace, device_or_current
from ..framework._dtypes import dtype, public_dtype
from ..framework._flags import flag, get_flags, set_flags
from ..framework._modes import in_dynamic_mode
from ..static import Program, Variable, default_main_program, default_startup_program, program_guard
from ..static._program import Block
from ..tensor._parameter import EagerParamBase
from . import core

__all__ = [
    "Block",
    "EagerParamBase",
    "Parameter",
    "Program",
    "Variable",
    "core",
    "default_main_program",
    "default_startup_program",
    "get_flags",
    "in_dynamic_mode",
    "program_guard",
    "set_flags",
]

Parameter = ParamBase = EagerParamBase
in_dygraph_mode = in_dynamic_mode


def use_pir_api() -> bool:
    """Tell whether programs are saved in Paddle 3's format."""
    return flag("FLAGS_enable_pir_api")


def in_pir_mode() -> bool:
    """Tell whether ops are building a program in Paddle 3's form."""
    return use_pir_api() and not in_dynamic_mode()


def in_dynamic_or_pir_mode() -> bool:
    """Tell whether `_C_ops` can be called, which in yuloh is always so."""
    return True


def convert_np_dtype_to_dtype_(np_dtype: Any) -> dtype:
    """Return Paddle's dtype for a name or a NumPy dtype."""
    return public_dtype(np_dtype)


def dygraph_only(function: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function refuse to run in static mode."""

    @functools.wraps(function)
    def checked(*args: Any, **named: Any) -> Any:
        if not in_dynamic_mode():
            raise AssertionError(f"{function.__name__} works only in dynamic mode.")
        return function(*args, **named)

    return checked


class Tracer:
    """A view of the gradient and mixed-precision modes."""

    @property
    def _has_grad(self) -> bool:
        return is_grad_enabled()

    @_has_grad.setter
    def _has_grad(self, enabled: bool) -> None:
        set_grad_enabled(enabled)

    @property
    def _amp_level(self) -> core.AmpLevel:
        return core.AmpLevel[current_level()]

    @property
    def _amp_dtype(self) -> str:
        return "float32" if current_level() == "O0" else get_autocast_dtype()

    def _get_amp_op_list(self) -> tuple[set[str], set[str]]:
        return current_lists()


def _dygraph_tracer() -> Tracer | None:
    return Tracer() if in_dynamic_mode() else None


def _current_expected_place() -> Any:
    gpu = device_or_current(None, "_current_expected_place")
    return CUDAPlace(gpu.index) if gpu else CPUPlace()


_current_expected_place_ = _current_expected_place

# These silence Paddle's warnings about writes in place under capture. yuloh checks such writes itself.
_no_check_dy2st_diff = _stride_in_no_check_dy2st_diff = contextlib.nullcontext
