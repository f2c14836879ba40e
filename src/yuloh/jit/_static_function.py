"""`to_static`: a function that is captured on its first call, and runs as a plan after that."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._engine import eager
from .._engine.capture import Program, Tracer
from .._engine.ir.schema import capturing
from ..nn import Layer
from ..tensor._tensor import Tensor, wrap
from ..utils._nests import flatten, map_structure
from ._syntax import converted


class StaticFunction:
    def __init__(self, function: Callable[..., Any], input_spec: Any = None) -> None:
        self._function = function  # the original, bound if it is a method
        self._input_spec = input_spec  # as it was given
        self._last_call: Any = None  # (args, named), with an InputSpec in place of each tensor
        self._captures: dict[Any, tuple[Program, Any]] = {}

    def __call__(self, *args: Any, **named: Any) -> Any:
        if capturing():
            return converted(self._function)(*args, **named)
        leaves = flatten([args, named])
        values = [item._value for item in leaves if isinstance(item, Tensor)]
        key = (eager.is_recording(), *[(value.type, value.needs_grad) for value in values])
        if key not in self._captures or not self._captures[key][0].holds(values):
            self._captures[key] = self._capture(args, named)
        program, returned = self._captures[key]
        outputs = map(wrap, program.run(values))
        return map_structure(lambda item: next(outputs) if isinstance(item, Tensor) else item, returned)

    def _capture(self, args: Any, named: Any) -> tuple[Program, Any]:
        tracer = Tracer(taping=True)

        def stand_in(item: Any) -> Any:
            return (
                wrap(tracer.argument(item._value.type, real=item._value))
                if isinstance(item, Tensor)
                else item
            )

        with tracer.active():
            args, named = map_structure(stand_in, [args, named])
            returned = converted(self._function)(*args, **named)
            return Program(
                tracer, [item._value for item in flatten(returned) if isinstance(item, Tensor)]
            ), returned


def to_static(function: Any, input_spec: Any = None) -> Any:
    if isinstance(function, Layer):
        function.forward = StaticFunction(function.forward, input_spec)  # type: ignore[method-assign]
        return function
    return StaticFunction(function, input_spec)
