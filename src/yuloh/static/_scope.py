"""Scopes: where parameters and other stored variables keep their elements between runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from .._engine import eager
from .._engine.base.dtypes import BFLOAT16, UINT16, Array, array_of
from .._engine.eager import EagerTensor
from .._engine.ir import type_of
from .._engine.ir.schema import tracing
from ..tensor import _writing
from ..tensor._parameter import EagerParamBase, new_parameter
from ..tensor._tensor import Tensor, wrap
from ._recorder import Declaration, declarations


class DenseTensor(_writing.DenseTensor):
    """The elements of a variable or a fetched result. `numpy.array` copies them."""

    def __init__(self, value: EagerTensor, lod: Sequence[Sequence[int]] = ()) -> None:
        self._value = value
        self.set_lod(lod)

    @property
    def _tensor(self) -> Tensor:  # type: ignore[override]
        return wrap(EagerTensor(np.array(self)))

    def shape(self) -> list[int]:
        return [*self._value.shape]

    def lod(self) -> list[list[int]]:
        return [[*level] for level in self._lod]

    def set_lod(self, lod: Sequence[Sequence[int]]) -> None:
        """Cut the rows into sequences at these offsets. Only loaded 1.x and 2.x programs read them."""
        self._lod = [[int(offset) for offset in level] for level in lod]

    def set_recursive_sequence_lengths(self, lengths: Sequence[Sequence[int]]) -> None:
        self.set_lod([np.cumsum([0, *level]).tolist() for level in lengths])

    def set(self, array: Any, place: Any = None) -> None:
        """Replace the elements. A variable that has some keeps its shape and dtype."""
        data = as_array(array)
        with tracing(None):
            if not self._value.size:
                self._value.data, self._value.type = data.copy(), type_of(data)
            elif type_of(data) != self._value.type:
                raise ValueError(f"The variable is {self._value.type}, but the array is {type_of(data)}.")
            else:
                eager.overwrite(self._value, data)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        with tracing(None):
            return np.array(self._value.data, dtype, order="C")


def as_array(value: Any) -> Array:
    array = array_of(value)
    return array.view(BFLOAT16) if array.dtype == UINT16 else array


class _Entry:
    def __init__(self, variable: EagerParamBase) -> None:
        self._variable = variable

    def get_tensor(self) -> DenseTensor:
        return DenseTensor(self._variable._value)


class Scope:
    """Stored variables by name. Programs that use one name in one scope share that variable."""

    def __init__(self) -> None:
        self._variables: dict[str, EagerParamBase] = {}
        self._parent: Scope | None = None

    def find_var(self, name: str) -> _Entry | None:
        """Return the variable of this name, here or in an enclosing scope."""
        return None if (variable := self._find(name)) is None else _Entry(variable)

    def var(self, name: str) -> _Entry:
        """Return the variable of this name, which starts empty if it is new."""
        if name not in self._variables:
            with tracing(None):
                self._variables[name] = new_parameter(
                    EagerTensor(np.zeros(0, np.float32)), name, trainable=False
                )
        return _Entry(self._variables[name])

    def new_scope(self) -> Scope:
        """Return an empty scope inside this one."""
        scope = Scope()
        scope._parent = self
        return scope

    def local_var_names(self) -> list[str]:
        """Return the names of this scope's own variables."""
        return [*self._variables]

    def size(self) -> int:
        """Return how many variables this scope has of its own."""
        return len(self._variables)

    def erase(self, names: Sequence[str]) -> None:
        """Remove those of the named variables that this scope has."""
        for name in names:
            self._variables.pop(name, None)

    def _find(self, name: str) -> EagerParamBase | None:
        found = self._variables.get(name)
        return self._parent._find(name) if found is None and self._parent else found

    def _holder(self, variable: EagerParamBase, *, may_create: bool = False) -> EagerParamBase:
        """Return what holds a program's variable here. One that no program declared holds itself."""
        if (declaration := declarations.get(variable._value)) is None:
            return variable
        holder = self._find(variable.name)
        if holder is not None and holder._value.type == variable._value.type:
            return holder
        if may_create:
            return self._create(declaration)
        found = "has no value in this scope" if holder is None else f"is {holder._value.type} in this scope"
        raise RuntimeError(
            f"{variable.name}, declared as {variable._value.type}, {found}. Run the startup program first."
        )

    def _create(self, declaration: Declaration) -> EagerParamBase:
        variable = declaration.variable
        if declaration.scope in (None, self):
            declaration.scope = self
        else:
            with tracing(None):
                value = EagerTensor(np.zeros(variable._value.shape, variable._value.dtype))
            variable = new_parameter(value, variable.name, trainable=variable.trainable)
        self._variables[variable.name] = variable
        return variable

    def _initialise(self, declaration: Declaration) -> None:
        holder = self._create(declaration)
        for step in declaration.steps:
            step(holder)
        for optimizer in declaration.optimizers:
            optimizer._forget(holder)


_scopes = [Scope()]


def global_scope() -> Scope:
    """Return the scope that executors use by default."""
    return _scopes[-1]


@contextmanager
def scope_guard(scope: Scope) -> Iterator[None]:
    """Make `scope` the global one inside the block."""
    if not isinstance(scope, Scope):
        raise TypeError(f"scope_guard needs a Scope, not {type(scope).__name__}.")
    _scopes.append(scope)
    try:
        yield
    finally:
        _scopes.pop()
