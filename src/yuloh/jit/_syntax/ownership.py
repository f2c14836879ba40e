"""Which code is the user's. The rest is called as it is."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any, TypeVar, overload

from .._errors import is_standard

Function = TypeVar("Function", bound=Callable[..., Any])

_LIBRARIES = frozenset(
    {"yuloh", "numpy", "scipy", "ml_dtypes", "llvmlite", "PIL", "cv2", "pandas", "google", "tqdm", "rich"}
    | {"matplotlib", "sklearn", "torch", "cupy", "onnx", "onnxruntime", "yaml", "pytest", "_pytest"}
)
_ignored: set[str] = set()


def is_users(module: Any) -> bool:
    """Tell whether the module of this name is neither a library nor ignored."""
    if not isinstance(module, str):
        return True
    package = module.partition(".")[0]
    if is_standard(package):
        return False
    return package not in _LIBRARIES and not any(f"{module}.".startswith(prefix) for prefix in _ignored)


def ignore_module(modules: Iterable[ModuleType]) -> None:
    """Have capture call the functions of these modules as they are written, without converting them."""
    modules = list(modules)
    for module in modules:
        if not isinstance(module, ModuleType):
            raise TypeError(f"ignore_module takes a list of modules, but it holds {type(module).__name__}.")
    _ignored.update(f"{module.__name__}." for module in modules)


@overload
def not_to_static(func: Function) -> Function: ...
@overload
def not_to_static(func: None = None) -> Callable[[Function], Function]: ...
def not_to_static(func: Any = None) -> Any:
    """Have capture call this function as it is written. Its ops are still captured."""
    if func is None:
        return not_to_static
    getattr(func, "__func__", func)._not_to_static = True
    return func
