"""What a tensor has in place of data during capture.

Traced tensors are ordinary `EagerTensor`s, so the public API and the tape work on them as they are. While a
tracer is active, every tensor's `data` is a `Cell`, also that of a parameter or a global. So no code can read
or change real elements behind the tracer's back, and leave a graph that gives stale results.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..base.forking import fork_safe_lock
from ..eager import EagerTensor
from ..ir import Value
from ..ir.schema import capturing


class GradOf(NamedTuple):
    owner: int | EagerTensor


# Where a real tensor is found on each call: among the arguments, as itself, or as the gradient of either.
Home: TypeAlias = int | EagerTensor | GradOf


class Scope:
    """The block that is being traced. It remembers what it changed in outer tensors, so as to undo it."""

    def __init__(self) -> None:
        self.is_open = True
        self.old_values: dict[Cell, Value] = {}
        self.old_origins: dict[EagerTensor, tuple[bool, Any]] = {}


class Memory:
    """What a tensor and its views would share. A write through one of them leaves the others out of date."""

    __slots__ = ("home", "version")

    def __init__(self, home: Home | None = None) -> None:
        self.home, self.version = home, 0


class Cell:
    """The elements of a tensor, as a graph's value. It acts as a read-only array if they are constant."""

    __slots__ = ("home", "memory", "scope", "type", "value", "version")
    __array_ufunc__ = None

    flags = SimpleNamespace(c_contiguous=True, writeable=True)

    def __init__(self, value: Value, scope: Scope, memory: Memory | None = None, home: Home | None = None):
        self.value: Value | None = value  # None if it is to be read from its home again
        self.type: Any = value.type
        self.scope, self.home, self.memory = scope, home, memory or Memory(home)
        self.version = self.memory.version

    @property
    def shape(self) -> tuple[int, ...]:
        return self.type.shape

    @property
    def dtype(self) -> Any:
        return self.type.dtype

    @property
    def ndim(self) -> int:
        return self.type.ndim

    @property
    def size(self) -> int:
        return self.type.size

    def copy(self, order: str = "C") -> Cell:
        tracer = _tracer()
        return Cell(tracer.read(self), tracer.scope)

    def constant(self) -> Any:
        if (data := _tracer().read(self).data) is None:
            raise _tracer().refusal("this needs a tensor's elements, which are known only at run time")
        return np.broadcast_to(data, data.shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.array(self.constant(), dtype)

    def __getitem__(self, index: Any) -> Any:
        return self.constant()[index]

    def __bool__(self) -> bool:
        return bool(self.constant())

    def __eq__(self, other: object) -> Any:
        return self is other if isinstance(other, Cell) else self.constant() == other

    __hash__ = object.__hash__

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.constant(), name)


def _tracer() -> Any:
    if (tracer := capturing()) is None:
        raise RuntimeError(
            "This tensor has no elements: it was made while a function was being captured, or in static "
            "mode. Return it from the function, or fetch it with an Executor."
        )
    return tracer


# The slots themselves, which give what a tensor really holds.
DATA, GRAD, HOOKS = (vars(EagerTensor)[name] for name in ("data", "grad", "hooks"))


def _diverted(name: str, slot: Any) -> property:
    def get(tensor: EagerTensor) -> Any:
        tracer = capturing()
        return slot.__get__(tensor) if tracer is None else getattr(tracer, f"get_{name}")(tensor)

    def put(tensor: EagerTensor, item: Any) -> None:
        tracer = capturing()
        (slot.__set__ if tracer is None else getattr(tracer, f"set_{name}"))(tensor, item)

    return property(get, put)


_lock = fork_safe_lock()
_users = [0]


@contextmanager
def diverting() -> Iterator[None]:
    """Send uses of `data`, `grad` and `hooks` to the thread's tracer. Otherwise they are plain slots."""
    slots = {"data": DATA, "grad": GRAD, "hooks": HOOKS}
    with _lock:
        _users[0] += 1
        for name, slot in slots.items():
            if vars(EagerTensor)[name] is slot:  # not told by the count, which Ctrl-C may have left too high
                setattr(EagerTensor, name, _diverted(name, slot))
    try:
        yield
    finally:
        with _lock:
            _users[0] -= 1
            for name, slot in () if _users[0] else slots.items():
                setattr(EagerTensor, name, slot)
