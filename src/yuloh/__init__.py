"""PaddlePaddle in pure Python, with kernels generated at run time."""

import importlib as _importlib
import typing as _typing

from . import _absent
from . import device as device
from . import version as version
from ._engine.base import forking as _forking
from ._engine.base import importing as _importing

if _typing.TYPE_CHECKING:
    from ._names import *
else:
    from math import e, inf, nan, pi

    from .device import (
        get_cudnn_version,
        get_device,
        is_compiled_with_cinn,
        is_compiled_with_cuda,
        is_compiled_with_custom_device,
        is_compiled_with_distribute,
        is_compiled_with_ipu,
        is_compiled_with_rocm,
        is_compiled_with_xpu,
        set_device,
    )
    from .device._places import (
        CPUPlace,
        CUDAPinnedPlace,
        CUDAPlace,
        CustomPlace,
        IPUPlace,
        XPUPinnedPlace,
        XPUPlace,
    )


_importing.share_lock(__name__, __path__[0])

__version__ = version.full_version
__git_commit__ = version.commit

newaxis = None

# Everything else pulls in NumPy and the engine, so it loads on first use: the subpackages, these names from
# them, the dtypes, and whatever `tensor` exports.
_LAZY_NAMES = {
    "amp": (
        "autocast",
        "get_autocast_cpu_dtype",
        "get_autocast_dtype",
        "get_autocast_gpu_dtype",
        "is_autocast_enabled",
    ),
    "autograd": ("enable_grad", "grad", "is_grad_enabled", "no_grad", "set_grad_enabled"),
    "framework": (
        *("dtype", "finfo", "iinfo", "get_default_dtype", "set_default_dtype"),
        *(
            "seed",
            "manual_seed",
            "get_rng_state",
            "set_rng_state",
            "get_cuda_rng_state",
            "set_cuda_rng_state",
        ),
        *("disable_signal_handler", "disable_static", "in_dynamic_mode", "get_flags", "set_flags"),
    ),
    "base": ("core",),
    "compat.proxy": ("disable_compat", "enable_compat", "use_compat_guard"),
    "device": ("Event", "Stream", "device_guard"),
    "device._generator": ("Generator",),
    "io._readers": ("batch",),
    "nn.functional": ("adaptive_avg_pool1d", "conv1d", "conv2d", "conv3d", "group_norm", "layer_norm"),
    "distributed": ("DataParallel",),
    "hapi": ("Model", "flops", "summary"),
    "nn._parameters": ("LazyGuard", "ParamAttr", "create_parameter"),
    "static._defaults": ("enable_static",),
    "_checkpoints": ("async_save", "clear_async_save_task_queue", "load", "save"),
}


def _lazy_modules() -> list[str]:
    import pkgutil

    return [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]


def _load(module: str) -> _typing.Any:
    return _importlib.import_module(f"{__name__}.{module}")


def _tensor_names() -> dict[str, _typing.Any]:
    tensor = _load("tensor")
    return {name: getattr(tensor, name) for name in tensor.__all__} | _load("framework._dtypes").BY_NAME


def _load_name(name: str) -> _typing.Any:
    for module, names in _LAZY_NAMES.items():
        if name in names:
            return globals().setdefault(name, getattr(_load(module), name))
    if name in ("_C_ops", "_legacy_C_ops") or name in _lazy_modules():
        return _load(name)
    if name == "paddle":  # Paddle's package imports itself, and programs have come to spell it twice
        return _importlib.import_module(__name__)
    if name == "__all__":
        return [
            name for name in __dir__() if not name.startswith("_") and name not in ("core", *_lazy_modules())
        ]
    if name.startswith("_") or name not in (found := _tensor_names()):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return globals().setdefault(name, found[name])


def __dir__() -> list[str]:
    lazy = (name for names in _LAZY_NAMES.values() for name in names)
    return sorted({*globals(), *_lazy_modules(), *lazy, *_tensor_names()})


_absent.explain_absent_names(globals(), _load_name)  # as `__getattr__`, which type checkers then do not see
