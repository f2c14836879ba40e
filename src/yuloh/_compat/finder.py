"""Makes each `paddle.*` module the very same object as the `yuloh.*` module of that name."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

from .._absent import explain_absent_module


class AliasFinder:
    """Goes first in `sys.meta_path`. Without it, `import paddle.x` would run yuloh's `x` a second time."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not name.startswith("paddle."):
            return None
        real = importlib.util.find_spec("yuloh" + name.removeprefix("paddle"))
        if real is None:
            # An import statement gets the reason. `importlib.util.find_spec` must still give None.
            caller = sys._getframe(1).f_back
            if caller and caller.f_code.co_name == "_find_and_load_unlocked":
                explain_absent_module(name)
            return None
        loader: Any = _AliasLoader(real)
        spec = ModuleSpec(name, loader, origin=real.origin)
        spec.submodule_search_locations = real.submodule_search_locations
        spec.has_location = real.has_location
        return spec


class _AliasLoader:
    def __init__(self, real: ModuleSpec) -> None:
        self._real = real

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        module = importlib.import_module(self._real.name)
        self._real = module.__spec__ or self._real
        return module

    def exec_module(self, module: ModuleType) -> None:
        # The import system has just given the module the alias's spec.
        module.__spec__ = self._real
        # A package may hide a submodule behind a function of the same name. Importing that submodule by
        # its alias would put it back, unless the alias is already known.
        for name, item in list(vars(module).items()) if self._real.submodule_search_locations else ():
            if (hidden := sys.modules.get(real := f"{self._real.name}.{name}", item)) is not item:
                sys.modules.setdefault("paddle" + real.removeprefix("yuloh"), hidden)

    def get_code(self, name: str) -> CodeType | None:
        """Serve `python -m paddle.x`."""
        loader: Any = self._real.loader
        return loader.get_code(self._real.name)
