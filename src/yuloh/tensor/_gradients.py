"""The members of Tensor that concern backward."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from .._engine import eager
from .._engine.base import dtypes
from .._engine.eager import EagerTensor, placement
from .._engine.ir import ops
from .._engine.ir.schema import capturing
from ._arguments import converted
from ._declare import getter, method
from ._extracting import to_numpy
from ._ops import write_back
from ._tensor import Tensor, wrap


def as_gradient(whose: str, grad: Any, type: Any, error: type[Exception] = ValueError) -> EagerTensor:
    """Check what a program gives as the gradient of a tensor of `type`, and return it in that dtype."""
    if not isinstance(grad, Tensor):
        raise TypeError(f"{whose} must be a Tensor, not {grad.__class__.__name__}.")
    if grad._value.shape != type.shape:
        raise error(f"{whose} must have shape {list(type.shape)}, but has {list(grad._value.shape)}.")
    return converted(grad, type.dtype)._value


def starting_gradient(caller: str, output: Tensor, grad: Tensor | None) -> EagerTensor:
    """Return the gradient that backward starts from: ones, unless it is given."""
    value = output._value
    if grad is None:
        if capturing():
            return ops.full(value.shape, 1, value.dtype)
        return EagerTensor(
            placement.placed(np.ones(value.shape, value.dtype), placement.device_of(value.data))
        )
    return as_gradient(f"{caller}: the gradient of an output", grad, value.type, AssertionError)


def refuse_dump(caller: str, path: str | None) -> None:
    if path is not None:
        raise NotImplementedError(f"{caller}: yuloh cannot draw the graph. Omit dump_backward_graph_path.")


@method
def backward(
    self: Tensor,
    grad_tensor: Tensor | None = None,
    retain_graph: bool = False,
    *,
    dump_backward_graph_path: str | None = None,
) -> None:
    """Add this tensor's gradient to the `grad` of each leaf that it depends on."""
    refuse_dump("backward", dump_backward_graph_path)
    eager.backward(
        [self._value], [starting_gradient("backward", self, grad_tensor)], retain_graph=retain_graph
    )


def _grad_ivar(self: Tensor) -> Tensor | None:
    """The gradient that backward has gathered, or None. As in Paddle, its `stop_gradient` is False."""
    if self._value.grad is None:
        return None
    handle = wrap(self._value.grad.alias())
    handle._value.needs_grad = handle._is_gradient = True
    return handle


def _set_grad(self: Tensor, grad: Tensor | None) -> None:
    own = self._value
    if grad is None:
        own.grad = None
    elif not (isinstance(grad, Tensor) and grad._is_gradient and _is_gradient_of(own, grad._value)):
        # A copy, since backward adds to it in place.
        data = as_gradient("grad", grad, own.type).data.copy()
        own.grad = EagerTensor(placement.placed(data, placement.device_of(own.data)))


def _is_gradient_of(own: EagerTensor, value: EagerTensor) -> bool:
    return own.grad is not None and own.grad.data is value.data


method(_grad_ivar)
method(property(_grad_ivar, _set_grad), "grad")
method(property(_grad_ivar, _set_grad), "grad_")
method(_set_grad, "_set_grad_ivar")


@method
def gradient(self: Tensor) -> Any:
    """Return the gradient as an array, or None."""
    return None if self._value.grad is None else to_numpy(wrap(self._value.grad))


@method
def clear_gradient(self: Tensor, set_to_zero: bool = True) -> None:
    """Make the gradient zero, or drop it."""
    if (tracer := capturing()) and tracer.is_outside(self._value):
        tracer.effect(lambda value: clear_gradient(wrap(value), set_to_zero), [self._value], drops_grads=True)
    elif set_to_zero and self._value.grad is not None:
        eager.clear(self._value.grad)
    else:
        self._value.grad = None


method(clear_gradient, "clear_grad")


@getter
def is_leaf(self: Tensor) -> bool:
    """Whether no recorded op made this tensor."""
    return self._value.origin is None


@method
def requires_grad_(self: Tensor, requires_grad: bool = True) -> Tensor:
    """Set the opposite of `stop_gradient`, and return the tensor."""
    self._value.needs_grad = bool(requires_grad)
    return self


def _set_requires_grad(self: Tensor, requires_grad: bool) -> None:
    requires_grad_(self, requires_grad)


def _requires_grad(self: Tensor) -> bool:
    """Whether backward computes a gradient for the tensor: the opposite of `stop_gradient`."""
    return self._value.needs_grad


method(property(_requires_grad, _set_requires_grad), "requires_grad")


@method
def detach(self: Tensor) -> Tensor:
    """Return a tensor on the same memory, which gradients do not flow back from."""
    return wrap(self._value.alias())


@method
def detach_(self: Tensor) -> Tensor:
    """Make this tensor a leaf that needs no gradient, and return it."""
    self._value = self._value.alias()
    return self


@method
def retain_grads(self: Tensor) -> None:
    """Have backward fill in `grad`, though this is not a leaf."""
    if self._value.origin is not None:
        self._value.gradient_hooks().keeper = weakref.ref(self._value)


class HookHandle:
    """What `register_hook` returns."""

    def __init__(self, functions: dict[object, Any]) -> None:
        self._functions, self._key = functions, object()

    def remove(self) -> bool:
        """Stop calling the hook. Return False if it was removed before."""
        return self._functions.pop(self._key, None) is not None


@method
def register_hook(self: Tensor, hook: Callable[[Tensor], Tensor | None]) -> HookHandle:
    """Call `hook` with this tensor's gradient once it is complete. A tensor that it returns replaces that."""
    if not self._value.needs_grad or self._value.dtype not in dtypes.INEXACT:
        raise RuntimeError("register_hook: this tensor gets no gradient. Set stop_gradient to False first.")

    def call(grad: EagerTensor) -> EagerTensor:
        returned = hook(given := wrap(grad))
        return as_gradient("What a hook returns", given if returned is None else returned, grad.type)

    functions = self._value.gradient_hooks().functions
    handle = HookHandle(functions)
    functions[handle._key] = call
    return handle


def _applied(caller: str, x: Tensor, func: Callable[[Tensor], Tensor]) -> Tensor:
    if x._value.needs_grad:
        raise RuntimeError(f"{caller}: the tensor needs a gradient. Call the function on it directly.")
    return func(x)


@method
def apply(self: Tensor, func: Callable[[Tensor], Tensor]) -> Tensor:
    """Return `func` of this tensor, which must not need a gradient."""
    return _applied("apply", self, func)


@method
def apply_(self: Tensor, func: Callable[[Tensor], Tensor]) -> Tensor:
    """As `apply`, but the result replaces this tensor's elements."""
    return write_back(self, _applied("apply_", self, func))
