"""Training in mixed precision. On a CPU it is off, as in Paddle, unless YULOH_CPU_AMP=1 is set."""

from . import debugging as debugging
from ._casting import autocast as autocast
from ._casting import (
    get_autocast_dtype,
    is_autocast_enabled,
    is_bfloat16_supported,
    is_float16_supported,
)
from ._decorating import decorate
from .auto_cast import amp_decorate as amp_decorate
from .auto_cast import amp_guard as amp_guard
from .auto_cast import auto_cast
from .grad_scaler import GradScaler

get_autocast_cpu_dtype = get_autocast_gpu_dtype = get_autocast_dtype

__all__ = [
    "GradScaler",
    "auto_cast",
    "decorate",
    "get_autocast_cpu_dtype",
    "get_autocast_dtype",
    "get_autocast_gpu_dtype",
    "is_autocast_enabled",
    "is_bfloat16_supported",
    "is_float16_supported",
]
