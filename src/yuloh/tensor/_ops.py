"""`C`: the engine's ops, on public Tensors. Every public function is a few calls of these."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

from .._engine import eager
from .._engine.eager import EagerTensor
from .._engine.ir import Op, TensorType
from .._engine.ir.schema import capturing, using
from .._engine.ir.sizes import differ
from .._engine.ops import registry
from .._engine.runtime import eager as _tuned  # noqa: F401  (gives eager mode the tuned kernels)
from ..framework._dtypes import dtype
from ._tensor import Tensor, wrap

_SEQUENCES = (list, tuple)


def unwrap(arg: Any) -> Any:
    """Return an argument as the engine takes it."""
    if isinstance(arg, Tensor):
        return arg._value
    if isinstance(arg, _SEQUENCES):
        return [item if type(item) is int else unwrap(item) for item in arg]
    return arg._numpy if type(arg) is dtype else arg


def _wrap_results(result: Any) -> Any:
    if isinstance(result, _SEQUENCES):
        return type(result)(map(_wrap_results, result))
    return None if result is None else wrap(result)


def _on_tensors(op: Op) -> Callable[..., Any]:
    def call(*positional: Any, **named: Any) -> Any:
        values = [*map(unwrap, positional)]
        if named:
            named = {name: unwrap(arg) for name, arg in named.items()}
        result = op(*values, **named)
        # A composite may hand an input back, but a function's result is a tensor of its own.
        if op.is_composite and id(result) in map(id, (*values, *named.values())):
            result = registry["assign"](result)
        return wrap(result) if type(result) is EagerTensor else _wrap_results(result)

    return call


class _Ops:
    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in registry:
            raise AttributeError(f"no op is named {name}")
        function = vars(self)[name] = _on_tensors(registry[name])
        return function


C = _Ops()


def require_changeable(name: str, x: Tensor) -> None:
    value = x._value
    if value.needs_grad and value.origin is None and eager.is_recording() and not x._is_gradient:
        raise ValueError(
            f"{name}: a leaf tensor that needs a gradient cannot be changed in place. Do it under "
            "no_grad(), or change a clone."
        )


def fits(new: Any, old: Any) -> bool:
    """Tell whether two types agree, as far as can be known before a captured function runs."""
    return new.dtype == old.dtype and new.ndim == old.ndim and not any(map(differ, new.shape, old.shape))


def write_back(x: Tensor, result: Tensor) -> Tensor:
    """Write `result` into `x`'s memory, put `x` in that result's place on the tape, and return `x`."""
    old, new = x._value, result._value
    if not fits(new.type, old.type):
        raise ValueError(f"The result is {new.type}, which does not fit in place of {old.type}.")
    eager.overwrite(old, new.data)
    if tracer := capturing():
        tracer.take_origin(old, new)
        return x
    origin = new.origin if new.needs_grad else None
    if origin is not old.origin and eager.is_recording():
        x._value = old.alias()
        x._value.needs_grad, x._value.origin = origin is not None, origin
        if old.origin and (hooks := old.origin[0].hooks.get(old.origin[1])) and hooks.keeper:
            hooks.keeper = weakref.ref(x._value)  # `retain_grads` still reaches x
    return x


def in_place(name: str, function: Callable[..., Tensor], x: Tensor, /, *args: Any, **named: Any) -> Tensor:
    """Write `function(x, ...)` back into `x`."""
    require_changeable(name, x)
    # The op may save its input for backward, and so must not be given the memory that is about to change.
    is_taped = eager.is_recording() and any(map(_needs_grad, (x, *args, *named.values())))
    source = C.assign(x) if is_taped else x
    with using(None):  # auto_cast must not change the result's dtype
        result = function(source, *(source if arg is x else arg for arg in args), **named)
    if not fits(result._value.type, TensorType(x._value.shape, result._value.dtype)):
        raise ValueError(
            f"{name}: the result is {result._value.type}, which does not fit in place of {x._value.type}."
        )
    return write_back(x, result) if result._value.dtype == x._value.dtype else become(x, result)


def become(x: Tensor, result: Tensor) -> Tensor:
    """Make `x` stand for a result of another shape or dtype, and return `x`. A parameter stays one."""
    if x._value.needs_grad and not eager.is_recording():
        rebind(x, result._value)
    else:
        x._value = result._value
    return x


def rebind(x: Tensor, value: EagerTensor) -> None:
    """Make `x` a view of `value`'s memory. It stays the same leaf, so optimizers and hooks still reach it."""
    own = x._value
    if x._is_gradient and own.type == value.type:  # `x` is only a handle on the gradient's memory
        eager.overwrite(own, value.data)
        return
    data = value.settle()
    if own.type != value.type or (own.storage is value.storage and _place(own.data) != _place(data)):
        own.storage.announce_write()  # backward must not take the new elements for those that it saved
    if own.type != value.type:
        own.grad = own.origin = None
    own.data, own.type, own._storage, own.is_shared = data, value.type, value.storage, True


def _place(data: Any) -> tuple[int, tuple[int, ...]]:
    return data.ctypes.data, data.strides


def _needs_grad(arg: Any) -> bool:
    return isinstance(arg, Tensor) and arg._value.needs_grad


def from_numpy(data: Any) -> Tensor:
    """Return a tensor that takes over an array, which nothing else may write to."""
    return wrap(EagerTensor(data))


def store(out: Tensor | None, result: Tensor) -> Tensor:
    """Honour an `out=` argument: if given, it takes on the result's shape, dtype and elements."""
    if out is None:
        return result
    if not isinstance(out, Tensor):
        raise TypeError(f"out must be a Tensor, not {type(out).__name__}.")
    if out._value.type == result._value.type:
        return write_back(out, result)
    out._value = result._value
    return out
