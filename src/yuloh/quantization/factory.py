"""Recipes for quanters. A configuration holds one, and makes a quanter from it for each tensor."""

from __future__ import annotations

import abc
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from ..nn import Layer

Kind = TypeVar("Kind", bound=type)


class ClassWithArguments(abc.ABC):
    """A class, and the arguments to make it with."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._args, self._kwargs = args, kwargs

    @property
    def args(self) -> tuple[Any, ...]:
        """The positional arguments."""
        return self._args

    @property
    def kwargs(self) -> dict[str, Any]:
        """The keyword arguments."""
        return self._kwargs

    @abc.abstractmethod
    def _get_class(self) -> Any: ...

    def __repr__(self) -> str:
        shown = [*map(str, self.args), *(f"{name}={value}" for name, value in self.kwargs.items())]
        return f"{type(self).__name__}({','.join(shown)})"


class QuanterFactory(ClassWithArguments):
    """Makes a quanter for a layer, which is given in front of the other arguments."""

    def _instance(self, layer: Layer) -> Any:
        return self._get_class()(layer, *self.args, **self.kwargs)


ObserverFactory = QuanterFactory


def quanter(class_name: str) -> Callable[[Kind], Kind]:
    """Return a decorator for a quanter's class, which adds a factory named `class_name` to its module."""

    def declare(kind: Kind) -> Kind:
        members = {"_get_class": lambda self: kind, "__module__": kind.__module__, "__doc__": kind.__doc__}
        scope = sys._getframe(1).f_globals
        scope[class_name] = type(class_name, (QuanterFactory,), members)
        if isinstance(scope.get("__all__"), list):
            scope["__all__"].append(class_name)
        return kind

    return declare
