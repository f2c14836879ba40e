"""`Scope`: which value each variable of a block holds at the current point of the program."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...base import dtypes, limits
from ...base.errors import ModelError
from ...ir import Value
from ...ops import ops
from .. import type_codes

# A variable of our own that every `assert` assigns. It ends as a result, so no pass can drop a check.
CHECKS = "@checks"


class Binding(NamedTuple):
    value: Value
    lod: Value | None = None  # None when it is certain that there is no LoD


class Scope:
    """What is assigned in a sub-block's scope does not reach its parent: control flow carries it out."""

    def __init__(self, block: Any, parent: Scope | None = None) -> None:
        self.block = block
        self.parent = parent
        self.depth: int = parent.depth + 1 if parent else 0
        limits.check_nesting(self.depth)
        self.declared = {variable.name: variable for variable in block.vars}
        self.bindings: dict[str, Binding] = {}
        self._visible: ChainMap[str, Any] = (
            parent._visible.new_child(self.declared) if parent else ChainMap(self.declared)
        )

    def declaration(self, name: str) -> Any:
        """Return the VarDesc that `name` refers to, or None."""
        return self.declared.get(name) or self._visible.get(name)

    def is_array(self, name: str) -> bool:
        variable = self.declaration(name)
        return variable is not None and variable.type.kind == type_codes.TENSOR_ARRAY

    def is_local(self, name: str) -> bool:
        """Tell whether the block hides any outer variable of this name. Parameters are always global."""
        return name in self.declared and not self.declared[name].persistable

    def find(self, name: str) -> Binding | None:
        """Return what a variable holds, or None if nothing has set it. A tensor array starts empty."""
        for scope in self._outwards():
            if name in scope.bindings:
                return scope.bindings[name]
            if scope.is_local(name):
                break
        if not self.is_array(name):
            return None
        dtype = type_codes.dtype_of(self.declaration(name).type.array.tensor.dtype)
        return Binding(ops.create_array(dtype))

    def read(self, name: str) -> Binding:
        binding = self.bindings.get(name) or self.find(name)
        if binding is None:
            raise ModelError(f"It reads the variable {name}, which nothing before it has set.")
        return binding

    def _outwards(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope is not None:
            yield scope
            scope = scope.parent


def lod_value(binding: Binding) -> Value:
    """Return the LoD as a value, even if there is none."""
    return ops.create_array(dtypes.INT64) if binding.lod is None else binding.lod
