"""What programs take from Paddle's compiled module."""

from __future__ import annotations

import enum
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from .. import device
from .._engine.formats import type_codes
from ..autograd import saved_tensors_hooks
from ..device import (
    is_compiled_with_cinn,
    is_compiled_with_cuda,
    is_compiled_with_custom_device,
    is_compiled_with_ipu,
    is_compiled_with_rocm,
    is_compiled_with_xpu,
)
from ..device._generator import Generator, generator
from ..device._places import CPUPlace, CUDAPinnedPlace, CUDAPlace, find_gpu
from ..framework._dtypes import PUBLIC, dtype
from ..static import Scope
from ..tensor._tensor import Tensor

__all__ = [
    "CPUPlace",
    "CUDAPinnedPlace",
    "CUDAPlace",
    "DataType",
    "Scope",
    "is_compiled_with_cinn",
    "is_compiled_with_cuda",
    "is_compiled_with_custom_device",
    "is_compiled_with_ipu",
    "is_compiled_with_rocm",
    "is_compiled_with_xpu",
]

DataType = dtype
Place = CPUPlace | CUDAPlace | CUDAPinnedPlace


class AmpLevel(enum.Enum):
    """The levels of `auto_cast`."""

    O0, O1, O2, OD = 0, 1, 2, 3


class _HasDtypes(type):
    def __instancecheck__(cls, item: Any) -> bool:
        return isinstance(item, dtype)


class VarDesc:
    """Holds Paddle 2's names for dtypes and kinds of variable."""

    class VarType(metaclass=_HasDtypes):
        """Its dtypes are the usual objects, so `x.dtype == VarType.FP32` holds as it did in Paddle 2."""

        DENSE_TENSOR = LOD_TENSOR = type_codes.DENSE_TENSOR
        DENSE_TENSOR_ARRAY = LOD_TENSOR_ARRAY = type_codes.TENSOR_ARRAY
        RAW = type_codes.RAW
        SELECTED_ROWS, STRING, STRINGS, VOCAB = 8, 25, 26, 27


for _dtype in PUBLIC.values():
    setattr(VarDesc.VarType, _dtype.name.replace("BFLOAT", "BF").replace("FLOAT", "FP"), _dtype)


def default_cpu_generator() -> Generator:
    """Return the source of random numbers."""
    return generator


def default_cuda_generator(device_id: int) -> Generator:
    """Return the source of a GPU's random numbers, which all devices share."""
    find_gpu(device_id, "default_cuda_generator")
    return generator


def get_cuda_device_count() -> int:
    """Return the number of GPUs."""
    return device.cuda.device_count()


def get_xpu_device_count() -> int:
    """Return 0: yuloh has no XPU back end."""
    return 0


def get_custom_device_count(device_type: str) -> int:
    """Return 0: yuloh loads no device plug-ins."""
    return 0


def device_memory_stat_current_value(stat_type: str, device_id: int) -> int:
    """Return a GPU's "Allocated" or "Reserved" bytes."""
    return getattr(device.cuda, f"memory_{stat_type.lower()}")(device_id)


def device_memory_stat_peak_value(stat_type: str, device_id: int) -> int:
    """Return the most that a GPU's "Allocated" or "Reserved" bytes have been."""
    return getattr(device.cuda, f"max_memory_{stat_type.lower()}")(device_id)


def _set_prim_all_enabled(enabled: bool) -> None:
    """yuloh decomposes ops whenever that helps, so there is nothing to switch."""


_open_hooks: list[saved_tensors_hooks] = []


def _register_hooks(pack_hook: Callable[[Tensor], Any], unpack_hook: Callable[[Any], Tensor]) -> None:
    _reset_hooks()
    _open_hooks.append(saved_tensors_hooks(pack_hook, unpack_hook))
    _open_hooks[0].__enter__()


def _reset_hooks() -> None:
    if _open_hooks:
        _open_hooks.pop().__exit__()


eager = SimpleNamespace(
    Tensor=Tensor,
    register_saved_tensors_hooks=_register_hooks,
    reset_saved_tensors_hooks=_reset_hooks,
    ops=SimpleNamespace(legacy=SimpleNamespace()),  # programs look here for fused CUDA ops, and do without
)
