"""`Arguments`: those of one call, as its tensors and a key that stands for everything else."""

from __future__ import annotations

import copy
from collections import OrderedDict
from collections.abc import Callable, Iterable
from types import MethodType, SimpleNamespace
from typing import Any

import numpy as np

from ..tensor._shapes import Size
from ..tensor._tensor import Tensor
from ..utils._nests import rebuilt
from ._holders import ATOMS

_SEQUENCES = frozenset({list, tuple, Size, set, frozenset})
_DICTS = frozenset({dict, OrderedDict})
_INEXACT = frozenset({float, complex})
_USUAL_ATTRIBUTES = frozenset({"_value", "name", "persistable", "_is_gradient"})


def is_plain_tensor(item: Any) -> bool:
    """Tell whether another handle could stand in for this one. A parameter is known by its identity."""
    return type(item) is Tensor and _USUAL_ATTRIBUTES.issuperset(item.__dict__)


def _is_sequence(kind: type) -> bool:
    return kind in _SEQUENCES or (issubclass(kind, tuple) and hasattr(kind, "_make"))


def _is_record(kind: type) -> bool:
    is_dataclass = hasattr(kind, "__dataclass_fields__")
    return kind is SimpleNamespace or (
        is_dataclass
        and kind.__dictoffset__ != 0
        and not issubclass(kind, dict)
        and not hasattr(kind, "forward")
    )


class Arguments:
    """`objects` are those that the key knows only by their identity. Their state has to be watched."""

    __slots__ = ("_parts", "args", "key", "named", "objects", "tensors")

    def __init__(self, args: tuple[Any, ...], named: dict[str, Any]) -> None:
        self.args, self.named = args, named
        self.tensors: list[Tensor] = []
        self.objects: list[Any] = []
        self._parts: list[Any] = [len(args), *named]
        self._describe((*args, *named.values()) if named else args)
        if len(self.tensors) > 1 and len(distinct := {id(t): t for t in self.tensors}) < len(self.tensors):
            self._parts.append(tuple(map([*distinct].index, map(id, self.tensors))))
            self.tensors = [*distinct.values()]
        self.key = tuple(self._parts)

    def _describe(self, items: Iterable[Any]) -> None:
        parts = self._parts
        for item in items:
            parts.append(kind := type(item))
            if kind is Tensor and _USUAL_ATTRIBUTES.issuperset(item.__dict__):
                self.tensors.append(item)
            elif kind in ATOMS:
                parts.append(repr(item) if kind in _INEXACT or kind is range else item)
            elif _is_sequence(kind):
                parts.append(len(item))
                self._describe(item)
            elif kind in _DICTS or _is_record(kind):
                entries = item if kind in _DICTS else vars(item)
                self.objects += [] if entries is item else [kind]
                parts.append(len(entries))
                self._describe((*entries, *entries.values()))
            elif kind is slice:
                self._describe((item.start, item.stop, item.step))
            elif kind is MethodType:
                self.objects.append(item)
                parts.append((id(item.__func__), id(item.__self__)))
            elif _is_array(item):
                parts.append((item.dtype.str, item.dtype.name, item.shape, item.tobytes()))
            else:
                self.objects.append(item)
                parts.append((id(item),))

    def replaced(self, convert: Callable[[Tensor], Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """Return a copy, in which each of `tensors` is converted."""
        return _replaced((self.args, self.named), convert)


def _is_array(item: Any) -> bool:
    return (type(item) is np.ndarray or isinstance(item, np.generic)) and not item.dtype.hasobject


def _replaced(item: Any, convert: Callable[[Tensor], Any]) -> Any:
    kind = type(item)
    if is_plain_tensor(item):
        return convert(item)
    if _is_sequence(kind):
        return rebuilt(item, [_replaced(part, convert) for part in item])
    if kind in _DICTS:
        return kind(_replaced([*item.items()], convert))
    if kind is slice:
        return slice(*_replaced([item.start, item.stop, item.step], convert))
    if _is_record(kind):
        twin = copy.copy(item)
        vars(twin).update(_replaced(vars(item), convert))
        return twin
    return item.copy() if _is_array(item) else item
