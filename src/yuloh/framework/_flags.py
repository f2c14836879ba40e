"""Paddle's global flags. Most tune machinery that yuloh does not have, so they are only remembered."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

# What programs read before they set it.
_DEFAULTS: dict[str, Any] = {
    "FLAGS_allocator_strategy": "auto_growth",
    "FLAGS_benchmark": False,
    "FLAGS_call_stack_level": 1,
    "FLAGS_check_nan_inf": False,
    "FLAGS_check_nan_inf_level": 0,
    "FLAGS_conv_workspace_size_limit": 512,
    "FLAGS_cudnn_deterministic": False,
    "FLAGS_cudnn_exhaustive_search": False,
    "FLAGS_eager_delete_tensor_gb": 0.0,
    "FLAGS_embedding_deterministic": 0,
    "FLAGS_enable_pir_api": True,
    "FLAGS_enable_pir_in_executor": True,
    "FLAGS_fraction_of_cpu_memory_to_use": 1.0,
    "FLAGS_fraction_of_gpu_memory_to_use": 0.92,
    "FLAGS_low_precision_op_list": 0,
    "FLAGS_max_inplace_grad_add": 0,
    "FLAGS_paddle_num_threads": 1,
    "FLAGS_prim_enable_dynamic": False,
    "FLAGS_set_to_1d": False,
    "FLAGS_sort_sum_gradient": False,
    "FLAGS_use_cinn": False,
    "FLAGS_use_mkldnn": False,
    "FLAGS_use_onednn": False,
    "FLAGS_use_stride_kernel": True,
}
# Another value would change results, in this way.
_FIXED = {
    "FLAGS_use_stride_kernel": "slices and reshapes are always views",
}
_set: dict[str, Any] = {}
watchers: dict[str, Callable[[Any], None]] = {}  # each is told a flag's new value


def flag(name: str) -> Any:
    """Return what the program has set, or else the environment, or else the default."""
    if name in _set:
        return _set[name]
    if name not in _DEFAULTS:
        raise ValueError(f"get_flags: yuloh has no value for {name}, and the program has not set one.")
    default, text = _DEFAULTS[name], os.environ.get(name, "").strip()
    if not text:
        return default
    if isinstance(default, bool):
        return text.lower() not in ("0", "false", "off", "no")
    try:
        return type(default)(text)
    except ValueError:
        raise ValueError(f"{name} is {text!r} in the environment, but must be a number.") from None


def get_flags(flags: str | Sequence[str]) -> dict[str, Any]:
    """Return the value of one flag, or of several, by name."""
    names = [flags] if isinstance(flags, str) else flags
    if not isinstance(names, list | tuple):
        raise TypeError(f"get_flags takes a name or a list of names, not {type(flags).__name__}.")
    return {name: flag(name) for name in names}


def set_flags(flags: Mapping[str, Any]) -> None:
    """Set flags by name. One that would change results is honoured or refused, and the rest do nothing."""
    if not isinstance(flags, dict):
        raise TypeError(f"set_flags takes a dict, not {type(flags).__name__}.")
    checked = {name: _checked(name, value) for name, value in flags.items()}
    for name, value in checked.items():
        _set[name] = value
        if name in watchers:
            watchers[name](value)


def _checked(name: Any, value: Any) -> Any:
    if not isinstance(name, str) or not name.startswith("FLAGS_"):
        raise ValueError(f"set_flags: {name!r} is not a flag. Their names begin with FLAGS_.")
    if name not in _DEFAULTS:
        return value
    kind = type(_DEFAULTS[name])
    if not isinstance(value, str if kind is str else int | float):
        raise TypeError(f"set_flags: {name} takes a {kind.__name__}, not {value!r}.")
    if name in _FIXED and kind(value) != _DEFAULTS[name]:
        raise NotImplementedError(f"set_flags: {name} cannot be {value!r}. In yuloh, {_FIXED[name]}.")
    return kind(value)


def _check_nan_inf(_: Any = None) -> None:
    from ._finite import watch_ops

    watch_ops(flag("FLAGS_check_nan_inf"), flag("FLAGS_check_nan_inf_level"))


watchers["FLAGS_check_nan_inf"] = watchers["FLAGS_check_nan_inf_level"] = _check_nan_inf
if flag("FLAGS_check_nan_inf"):
    _check_nan_inf()
