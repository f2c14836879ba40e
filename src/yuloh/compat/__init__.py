"""PyTorch's forms of the functions whose Paddle forms differ, and a way to import yuloh as `torch`."""

from . import nn as nn
from ._functions import equal, max, median, min, nanmedian, seed, slogdet, sort, split, unique
from .proxy import disable_compat as disable_torch_proxy  # noqa: F401
from .proxy import enable_compat as enable_torch_proxy  # noqa: F401
from .proxy import extend_torch_proxy_blocked_modules as extend_torch_proxy_blocked_modules
from .proxy import use_compat_guard as use_torch_proxy_guard  # noqa: F401

__all__ = ["equal", "max", "median", "min", "nanmedian", "seed", "slogdet", "sort", "split", "unique"]
