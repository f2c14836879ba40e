"""Tensors that hold data."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any, Protocol

from ..ir import Operand, Type
from ..ir.types import passing_type_of


class Lender(Protocol):
    """Supplies the data of a tensor that does not keep it. `lending` has the rest."""

    value: EagerTensor
    kept: Any

    def fetch(self, record: Any = None) -> None:
        """Give `value` its data. Backward names the record that needs it."""


class Reader(Protocol):
    """Has saved a storage's elements for backward."""

    @property
    def survives_writes(self) -> bool:
        """Whether it wants a copy even before a write that `Storage.version` counts."""

    def take_copy(self, copies: dict[int, Any]) -> None:
        """The elements are about to change. `copy_of` lets readers of one array share a copy."""


def copy_of(data: Any, copies: dict[int, Any]) -> Any:
    if id(data) not in copies:
        copies[id(data)] = data.copy(order="K"), data  # the original keeps its id in use
    return copies[id(data)][0]


class Storage:
    """The memory that a tensor shares with its views. `version` counts the writes to it."""

    __slots__ = ("lender", "readers", "version")

    def __init__(self) -> None:
        self.version = 0
        self.lender: Lender | None = None
        self.readers: list[weakref.ref[Reader]] = []

    def add_reader(self, reader: Reader) -> None:
        readers = self.readers
        readers.append(weakref.ref(reader))
        if (count := len(readers)) >= 64 and not count & (count - 1):
            readers[:] = [other for other in readers if other() is not None]

    def announce_write(self, *, noticed: bool = True) -> None:
        """Call this before changing the memory. Backward then fails or, if not `noticed`, uses a copy."""
        if readers := self.readers:
            self.readers, copies = [], dict[int, Any]()
            for reference in readers:
                if (reader := reference()) is not None and (not noticed or reader.survives_writes):
                    reader.take_copy(copies)
        self.version += noticed


class Hooks:
    """What to do with a tensor's gradient once it is complete."""

    __slots__ = ("functions", "keeper")

    def __init__(self) -> None:
        self.functions: dict[object, Callable[[EagerTensor], EagerTensor | None]] = {}
        # A weak reference to a tensor that wants it.
        self.keeper: Callable[[], EagerTensor | None] | None = None


class EagerTensor(Operand):
    """A view of a Storage.

    While a tensor has no aliases, `data` may lie in whatever order suited the kernel that made it, such as
    channels-last. Taking its first view puts it in row-major order, the one that programs can observe.
    """

    __slots__ = ("__weakref__", "_storage", "data", "grad", "hooks", "is_shared", "needs_grad", "origin")

    def __init__(self, data: Any, type: Type | None = None, needs_grad: bool = False) -> None:
        self.type = type or passing_type_of(data)
        self.data = data
        self._storage: Storage | None = None
        self.is_shared = False
        self.needs_grad = needs_grad
        self.origin: tuple[Any, int] | None = None  # the record that made it, and which result it is
        self.grad: EagerTensor | None = None
        self.hooks: Hooks | None = None  # a leaf's; those of other tensors are on their records

    @property
    def storage(self) -> Storage:
        if self._storage is None:
            self._storage = Storage()
        return self._storage

    def settle(self) -> Any:
        """Fix the layout, so that the memory can be shared, and return the data."""
        if not self.is_shared:
            if not self.data.flags.c_contiguous or not self.data.flags.writeable:
                self.data = self.data.copy(order="C")
            self.is_shared = True
        return self.data

    def alias(self, data: Any = None, type: Type | None = None) -> EagerTensor:
        """Return a tensor off the tape that shares this one's memory: all of it, or the view `data` of it."""
        alias = EagerTensor(self.settle(), self.type) if data is None else EagerTensor(data, type)
        alias._storage, alias.is_shared = self.storage, True
        return alias

    def gradient_hooks(self) -> Hooks:
        if self.origin is not None:
            return self.origin[0].hooks.setdefault(self.origin[1], Hooks())
        self.hooks = self.hooks or Hooks()
        return self.hooks

    def __repr__(self) -> str:
        return f"<tensor {self.type}>"
