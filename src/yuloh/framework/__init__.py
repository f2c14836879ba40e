"""Dtypes, and the settings that every tensor function reads."""

import importlib as _importlib
import typing as _typing

from ._dtypes import dtype, get_default_dtype, set_default_dtype
from ._flags import get_flags, set_flags
from ._limits import finfo, iinfo
from ._modes import disable_signal_handler, disable_static, in_dynamic_mode
from ._random import get_cuda_rng_state, get_rng_state, seed, set_cuda_rng_state, set_rng_state

manual_seed = seed

__all__ = [
    "disable_signal_handler",
    "disable_static",
    "dtype",
    "finfo",
    "get_cuda_rng_state",
    "get_default_dtype",
    "get_flags",
    "get_rng_state",
    "iinfo",
    "in_dynamic_mode",
    "manual_seed",
    "seed",
    "set_cuda_rng_state",
    "set_default_dtype",
    "set_flags",
    "set_rng_state",
]

# Paddle has these here too, but they live in packages that import this one.
_ABOVE = {
    "base": "ParamAttr CPUPlace CUDAPlace CUDAPinnedPlace core framework",
    "base.framework": """Block Parameter Program convert_np_dtype_to_dtype_ dygraph_only
        in_dynamic_or_pir_mode in_pir_mode use_pir_api _current_expected_place _current_expected_place_
        _dygraph_tracer _no_check_dy2st_diff""",
    "base.layer_helper": "LayerHelper",
    "autograd": "grad no_grad",
    "_checkpoints": "load save",
}


def __getattr__(name: str) -> _typing.Any:
    if name in ("io", "random", "recall_error"):
        return _importlib.import_module(f".{name}", __name__)
    for module, names in _ABOVE.items():
        if name in names.split():
            return getattr(_importlib.import_module(f"..{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
