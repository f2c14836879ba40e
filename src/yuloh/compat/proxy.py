"""Making `import torch` give yuloh, with `compat`'s forms in place of Paddle's."""

from __future__ import annotations

import builtins
import importlib
import importlib.util
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_ROOT = __name__.partition(".")[0]
_WITH_OWN_FORMS = ("", ".nn", ".nn.functional")


def _is_within(name: str, packages: Iterable[str]) -> bool:
    return any(name == package or name.startswith(f"{package}.") for package in packages)


class _Proxy(ModuleType):
    """Stands for the yuloh module whose name ends as its own does."""

    def __getattr__(self, name: str) -> Any:
        suffix = self.__name__.removeprefix("torch")
        forms = importlib.import_module(f"{_ROOT}.compat{suffix}") if suffix in _WITH_OWN_FORMS else None
        source = forms if forms and name in forms.__all__ else importlib.import_module(_ROOT + suffix)
        found = getattr(source, name)
        is_part = isinstance(found, ModuleType) and found.__name__ == f"{_ROOT}{suffix}.{name}"
        # `tensor` is a function as well as a package.
        return _proxy(f"{self.__name__}.{name}") if is_part and not callable(found) else found


_proxies: dict[str, ModuleType] = {}


def _proxy(name: str) -> ModuleType:
    if name not in _proxies:
        importlib.import_module(_ROOT + name.removeprefix("torch"))
        _proxies[name] = proxy = _Proxy(name)
        proxy.__spec__, proxy.__path__ = ModuleSpec(name, None, is_package=True), []
    return _proxies[name]


class _Finder:
    """Serves `torch` to everything, by way of `sys.meta_path`."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if not _is_within(name, ["torch"]) or not importlib.util.find_spec(
            _ROOT + name.removeprefix("torch")
        ):
            return None
        loader: Any = self
        return ModuleSpec(name, loader, is_package=True)

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _proxy(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """A proxy has no code."""


class _Switch:
    """Whom `torch` stands for yuloh to: everyone, or the `import` statements of some packages."""

    def __init__(self) -> None:
        self.scope: frozenset[str] = frozenset()
        self.blocked: set[str] = set()
        self._finder = _Finder()
        self._hidden: dict[str, ModuleType] = {}  # PyTorch's own modules, while proxies have their names
        self._import: Any = None

    @property
    def is_global(self) -> bool:
        return self._finder in sys.meta_path

    def set_global(self, enabled: bool) -> None:
        if enabled == self.is_global:
            return
        taken = {name: sys.modules.pop(name) for name in list(sys.modules) if _is_within(name, ["torch"])}
        if enabled:
            self._hidden = taken
            sys.meta_path.insert(0, self._finder)
        else:
            sys.meta_path.remove(self._finder)
            sys.modules.update(self._hidden)

    def set(self, is_global: bool, scope: frozenset[str]) -> None:
        self.set_global(is_global)
        self.scope = scope
        if (scope or self.blocked) and self._import is None:
            self._import, builtins.__import__ = builtins.__import__, self._importing

    def _importing(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if level or not _is_within(name, ["torch"]):
            return self._import(name, globals, locals, fromlist, level)
        importer, before = (globals or {}).get("__name__", ""), self.is_global
        self.set_global(
            (before or _is_within(importer, self.scope)) and not _is_within(importer, self.blocked)
        )
        try:
            return self._import(name, globals, locals, fromlist, level)
        finally:
            self.set_global(before)


_switch = _Switch()


def _names(given: str | Iterable[str] | None) -> frozenset[str]:
    return frozenset([given] if isinstance(given, str) else given or ())


def enable_compat(
    *,
    scope: str | Iterable[str] | None = None,
    blocked_modules: str | Iterable[str] | None = None,
    backend: str = "torch",
    silent: bool = False,
) -> None:
    """Make `import torch` give yuloh: everywhere, or in the packages of `scope`, and never in blocked ones.

    Unless `silent`, it warns if a `scope` changes nothing because all code has it already.
    """
    if backend != "torch":
        raise AssertionError(f"enable_compat: the only backend is 'torch', not {backend!r}.")
    if scope is not None and _switch.is_global and not silent:
        warnings.warn("enable_compat: it is on everywhere already, so scope limits nothing.", stacklevel=2)
    _switch.blocked |= _names(blocked_modules)
    _switch.set(scope is None or _switch.is_global, _switch.scope | _names(scope))


def disable_compat() -> None:
    """Give the name `torch` back to PyTorch. Code that has imported it already keeps what it got."""
    _switch.set(False, frozenset())


def extend_torch_proxy_blocked_modules(modules: Iterable[str]) -> None:
    """Name more packages that always get PyTorch itself."""
    _switch.blocked |= _names(modules)
    _switch.set(_switch.is_global, _switch.scope)


@contextmanager
def use_compat_guard(
    *, enable: bool = True, scope: str | Iterable[str] | None = None, silent: bool = False
) -> Iterator[None]:
    """Run a block under `enable_compat`, or `disable_compat`, and then go back."""
    before = _switch.is_global, _switch.scope
    if enable:
        enable_compat(scope=scope, silent=silent)
    else:
        disable_compat()
    try:
        yield
    finally:
        _switch.set(*before)
