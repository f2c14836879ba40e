"""The mutable Python objects that a captured function reaches, each with what it held before the call."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterable
from operator import is_
from types import CellType, MappingProxyType
from typing import Any

import numpy as np

from .._engine.ir import TensorType
from ._uses import Use

MISSING: Any = type("Missing", (), {})()

ATOMS = frozenset({int, float, bool, complex, str, bytes, type(None), type(Ellipsis), range})

BOUND = "_static_functions"  # the attribute in which an instance keeps its static methods


def same_value(first: Any, second: Any) -> bool:
    """Tell whether no program could tell two objects apart, short of asking for their identity."""
    if first is second:
        return True
    if (kind := type(first)) is not type(second):
        return False
    if kind is tuple:
        return len(first) == len(second) and all(map(same_value, first, second))
    if kind is TensorType:
        return bool(first == second)
    if isinstance(first, np.generic):
        return first.dtype == second.dtype and first.tobytes() == second.tobytes()
    return kind in ATOMS and (repr(first) == repr(second) if kind in (float, complex) else first == second)


class Keyed:
    """Has items under keys. `use_of` tells how the function uses a key, present or not."""

    # Takes `source`, a key and a default. It is a C function wherever one exists.
    get: Any

    def __init__(self, target: Any, use_of: Callable[[Any], Use], keys: Iterable[Any] | None) -> None:
        """With `keys`, other keys are ignored. Without, keys may come and go."""
        self.target = self.source = target
        self.use_of, self.keys = use_of, None if keys is None else [*keys]
        self.is_whole = False  # every key is read, and so is their order
        self.is_attributes = False  # keys are unlikely to change while their values stay
        self.before: dict[Any, Any] = {}

    def items(self) -> dict[Any, Any]:
        keys = [*self.source] if self.keys is None else self.keys
        found = {key: self.get(self.source, key, MISSING) for key in keys}
        found.pop(BOUND, None)
        return found

    def put(self, key: Any, value: Any) -> None:
        if value is not MISSING:
            setattr(self.target, key, value)
        elif self.get(self.source, key, MISSING) is not MISSING:
            delattr(self.target, key)

    def changes(self) -> dict[Any, Any]:
        now = dict.fromkeys(self.before, MISSING) | self.items()
        return {key: value for key, value in now.items() if value is not self.before.get(key, MISSING)}

    def restore(self) -> None:
        for key in self.changes():
            self.put(key, self.before.get(key, MISSING))


class Entries(Keyed):
    """A dict: one of the program's own, an object's attributes or a module's globals."""

    get = staticmethod(dict.get)

    def put(self, key: Any, value: Any) -> None:
        base: Any = OrderedDict if isinstance(self.target, OrderedDict) else dict
        if value is not MISSING:
            base.__setitem__(self.target, key, value)
        elif key in self.target:
            base.__delitem__(self.target, key)

    def restore(self) -> None:
        super().restore()
        if self.keys is None and not all(map(is_, self.items(), self.before)):
            for key, value in self.before.items():
                self.put(key, MISSING)
                self.put(key, value)


class ClassAttributes(Keyed):
    get = staticmethod(MappingProxyType.get)

    def __init__(self, target: type, use_of: Callable[[Any], Use], keys: Iterable[Any] | None) -> None:
        super().__init__(target, use_of, keys)
        self.source = vars(target)


class Slots(Keyed):
    get = staticmethod(getattr)


def _cell_contents(cell: CellType, key: str, default: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return default


class Closed(Keyed):
    """A closure's cell."""

    get = staticmethod(_cell_contents)

    def put(self, key: Any, value: Any) -> None:
        super().put("cell_contents", value)


class Items:
    """A list, deque or set. `use` is that of its items."""

    def __init__(self, target: Any, use: Use) -> None:
        self.target, self.use, self.before = target, use, [*target]

    def has_changed(self) -> bool:
        return len(self.target) != len(self.before) or not all(map(is_, self.target, self.before))

    def extend(self, items: list[Any]) -> None:
        (self.target.update if isinstance(self.target, set) else self.target.extend)(items)

    def fill(self, items: list[Any]) -> None:
        self.target.clear()
        self.extend(items)

    def restore(self) -> None:
        if self.has_changed():
            self.fill(self.before)


class Elements:
    """A NumPy array."""

    def __init__(self, target: Any, use: Use) -> None:
        self.target, self.use, self.before = target, use, self._contents(target)

    @staticmethod
    def _contents(array: Any) -> tuple[Any, bytes]:
        return array.shape, array.tobytes()

    def has_changed(self) -> bool:
        return self._contents(self.target) != self.before

    def restore(self) -> None:
        if self.has_changed():
            shape, data = self.before
            self.target[...] = np.frombuffer(data, self.target.dtype).reshape(shape)


Holder = Keyed | Items | Elements
