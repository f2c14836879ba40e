"""`to_static`: a function that is captured on its first call, and runs as a plan after that."""

from __future__ import annotations

import functools
import inspect
import logging
import sys
from collections.abc import Callable
from types import MethodType
from typing import Any

import numpy as np

from .._engine.ir.schema import capturing
from ..nn import Layer
from ..tensor._conversions import to_tensor
from ..utils._nests import flatten, map_structure
from ._cache import Cache, logger
from ._holders import BOUND
from ._input_spec import InputSpec
from ._syntax import converted

_settings = {"is_enabled": True, "shows_code": False}


class _Methods(dict[Any, "StaticFunction"]):
    """An instance's static methods. A copy of the instance starts without any."""

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, ()


class StaticFunction:
    """What `to_static` returns. Call it as you would the function."""

    _links = ("_function",)  # all that matters to another capture that calls this one

    def __init__(
        self,
        function: Callable[..., Any],
        input_spec: Any = None,
        full_graph: bool = False,
        is_property: bool = False,
    ) -> None:
        if isinstance(function, StaticFunction):
            input_spec, function = input_spec or function._input_spec, function._function
        functools.update_wrapper(self, function, updated=())
        self._function: Callable[..., Any] = function  # the original, bound if it is a method
        self._input_spec: Any = input_spec
        self._full_graph, self.is_property = full_graph, is_property
        self._cache = Cache(function, input_spec, full_graph=full_graph)
        self._methods = _Methods()  # for instances that have no __dict__
        self._is_rolled_back = False
        self._traced: tuple[Any, Any] | None = None  # `main_program`, after the call that it was made for

    def __call__(self, /, *args: Any, **named: Any) -> Any:
        if capturing():
            return converted(self._function)(*args, **named)
        if not _settings["is_enabled"] or self._is_rolled_back:
            return self._function(*args, **named)
        if self._full_graph and any(isinstance(item, np.ndarray) for item in flatten([args, named])):
            args, named = map_structure(_as_tensor, [args, named])
        if _settings["shows_code"] and self._cache.latest is None:
            logger.warning("to_static is about to capture:\n%s", self.code)
        return self._cache.call(args, named)

    def __get__(self, instance: Any, owner: Any = None) -> StaticFunction:
        if instance is None or isinstance(self._function, MethodType):
            return self
        attributes = getattr(instance, "__dict__", None)
        methods = attributes.get(BOUND) if type(attributes) is dict else self._methods
        if type(methods) is not _Methods:
            methods = vars(instance)[BOUND] = _Methods()
        if (method := methods.get(key := (self, id(instance)))) is None:
            function = MethodType(self._function, instance)
            method = methods[key] = StaticFunction(
                function, self._input_spec, self._full_graph, self.is_property
            )
        return method

    def __reduce__(self) -> str | tuple[Any, ...]:
        name = getattr(self, "__qualname__", "")
        if getattr(sys.modules.get(self.__module__), name, None) is self:
            return name
        return StaticFunction, (self._function, self._input_spec, self._full_graph, self.is_property)

    @property
    def _last_call(self) -> Any:
        """None, or `(args, named)` with an InputSpec in place of each tensor."""
        return None if self._cache.latest is None else self._cache.latest.specs

    @property
    def dygraph_function(self) -> Callable[..., Any]:
        """The function as it was written."""
        return self._function

    @property
    def class_instance(self) -> Any:
        """The object whose method this is, or None."""
        return getattr(self._function, "__self__", None)

    @property
    def input_spec(self) -> Any:
        """What `to_static` was told about the arguments."""
        return self._input_spec

    @property
    def inputs(self) -> list[InputSpec]:
        """The shapes and dtypes of the last call's tensors."""
        return [item for item in flatten(self._last_call) if isinstance(item, InputSpec)]

    @property
    def main_program(self) -> Any:
        """What `jit.save` would write, as a static program. It is traced once for each capture."""
        from ..static._inference import as_program
        from ._saving import forward_graph

        if self._traced is None or self._traced[0] is not self._cache.latest:
            self._traced = self._cache.latest, as_program(forward_graph(self, None))
        return self._traced[1]

    @property
    def outputs(self) -> list[Any]:
        """The variables of `main_program` that the function returns."""
        return [*self.main_program.fetch_targets]

    @property
    def code(self) -> str:
        """The function's source."""
        return inspect.getsource(self._function)

    def get_traced_count(self) -> int:
        """Return how many captures have been made."""
        return self._cache.count

    def rollback(self) -> Callable[..., Any]:
        """Run eagerly from now on, as do a layer's sublayers, and return the function as it was written."""
        self._is_rolled_back = True
        layer = self.class_instance
        for member in layer.sublayers(include_self=True) if isinstance(layer, Layer) else ():
            if isinstance(forward := member.forward, StaticFunction) and (
                member is not layer or forward is self
            ):
                forward._is_rolled_back, member.forward = True, forward._function
        return self._function


def _as_tensor(item: Any) -> Any:
    return to_tensor(item) if isinstance(item, np.ndarray) else item


def to_static(
    function: Any = None,
    input_spec: Any = None,
    build_strategy: Any = None,
    backend: Any = "CINN",
    **kwargs: Any,
) -> Any:
    """Have a function, a method or a layer's `forward` run as a fused plan. It may be used as a decorator.

    Sizes that `input_spec` leaves open are served by one capture. What cannot be captured runs eagerly with
    a warning or, with `full_graph=True`, raises. `build_strategy` and `backend` change nothing.
    """
    if input_spec is not None and not isinstance(input_spec, list | tuple):
        raise TypeError(f"to_static: input_spec must be a list or tuple, not {type(input_spec).__name__}.")
    if build_strategy is not None and type(build_strategy).__name__ != "BuildStrategy":
        raise TypeError(
            f"to_static: build_strategy must be a BuildStrategy, not {type(build_strategy).__name__}."
        )
    if backend not in ("CINN", None):
        raise ValueError(f"to_static: backend is {backend!r}, but must be 'CINN' or None.")
    options = input_spec, bool(kwargs.get("full_graph")), bool(kwargs.get("property"))

    def decorate(function: Any) -> Any:
        if isinstance(function, Layer):
            function.forward = StaticFunction(function.forward, *options)  # type: ignore[method-assign]
            return function
        if isinstance(function, staticmethod | classmethod):
            return type(function)(decorate(function.__func__))
        if not callable(function):
            raise TypeError(f"to_static needs a function or a Layer, not {type(function).__name__}.")
        return StaticFunction(function, *options)

    return decorate if function is None else decorate(function)


def enable_to_static(enable_to_static_bool: bool) -> None:
    """With False, every function that `to_static` was applied to runs eagerly."""
    _settings["is_enabled"] = bool(enable_to_static_bool)


_to_stdout = logging.StreamHandler(sys.stdout)
_to_stderr = logging.StreamHandler()


def _start_logging(caller: str, level: Any, also_to_stdout: bool) -> None:
    if not isinstance(level, int):
        raise TypeError(f"{caller}: level must be an integer, not {level!r}.")
    _to_stdout.stream, _to_stderr.stream = sys.stdout, sys.stderr
    (logger.addHandler if also_to_stdout else logger.removeHandler)(_to_stdout)
    if level > 0 and not logging.getLogger().handlers:
        logger.addHandler(_to_stderr)


def set_verbosity(level: int = 0, also_to_stdout: bool = False) -> None:
    """With a level above 0, log each capture that is made."""
    _start_logging("set_verbosity", level, also_to_stdout)
    logger.setLevel(logging.INFO if level > 0 else logging.NOTSET)


def set_code_level(level: int = 100, also_to_stdout: bool = False) -> None:
    """With a level above 0, log each function's source before its first capture."""
    _start_logging("set_code_level", level, also_to_stdout)
    _settings["shows_code"] = level > 0
