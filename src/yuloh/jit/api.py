"""Where Paddle keeps the functions of `jit`."""

from ._loading import load
from ._saving import save
from ._static_function import StaticFunction, to_static
from ._syntax import ignore_module, not_to_static

__all__ = ["StaticFunction", "ignore_module", "load", "not_to_static", "save", "to_static"]
