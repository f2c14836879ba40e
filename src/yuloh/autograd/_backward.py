"""Running the backward pass."""

from __future__ import annotations

from typing import Any

from .._engine import eager
from .._engine.eager import EagerTensor
from ..tensor._gradients import refuse_dump, starting_gradient
from ..tensor._sparse import SparseTensor
from ..tensor._tensor import Tensor, wrap


def _tensors(caller: str, role: str, given: Any) -> list[Tensor]:
    tensors = list(given) if isinstance(given, list | tuple | set) else [given]
    if not tensors or not all(isinstance(tensor, Tensor) for tensor in tensors):
        raise AssertionError(
            f"{caller}: {role} must be a Tensor or a list of at least one, not {given!r:.80}."
        )
    return tensors


def _values(tensors: list[Tensor]) -> list[EagerTensor]:
    return [(tensor._entries if isinstance(tensor, SparseTensor) else tensor)._value for tensor in tensors]


def _starting_gradient(caller: str, output: Tensor, grad: Tensor | None) -> EagerTensor:
    if isinstance(output, SparseTensor):
        output, grad = output._entries, None if grad is None else output._sampled(grad)
    return starting_gradient(caller, output, grad)


def _gradient_of(x: Tensor, value: EagerTensor | None) -> Tensor | None:
    if value is None:
        return None
    return x._holding(wrap(value)) if isinstance(x, SparseTensor) else wrap(value)


def _starting_gradients(caller: str, outputs: list[Tensor], given: Any) -> list[EagerTensor]:
    grads = list(given) if isinstance(given, list | tuple) else [] if given is None else [given]
    grads = grads or [None] * len(outputs)
    if len(grads) != len(outputs):
        raise AssertionError(
            f"{caller}: there are {len(outputs)} outputs, but {len(grads)} gradients for them."
        )
    return [_starting_gradient(caller, *pair) for pair in zip(outputs, grads, strict=True)]


def backward(
    tensors: Any,
    grad_tensors: Any = None,
    retain_graph: bool = False,
    *,
    dump_backward_graph_path: str | None = None,
) -> None:
    """Run `Tensor.backward` from several tensors at once."""
    refuse_dump("backward", dump_backward_graph_path)
    outputs = _tensors("backward", "tensors", tensors)
    grads = _starting_gradients("backward", outputs, grad_tensors)
    eager.backward(_values(outputs), grads, retain_graph=retain_graph)


def grad(
    outputs: Any,
    inputs: Any,
    grad_outputs: Any = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool = False,
    no_grad_vars: Any = None,
    *,
    dump_backward_graph_path: str | None = None,
) -> list[Any]:
    """Return the gradient of the outputs' sum with respect to each input. No tensor's `grad` changes.

    With `create_graph` the results can be differentiated in turn. Nothing flows through `no_grad_vars`.
    """
    refuse_dump("grad", dump_backward_graph_path)
    if not only_inputs:
        raise AssertionError("grad: only_inputs must be True. To reach every leaf, use backward.")
    outputs, inputs = _tensors("grad", "outputs", outputs), _tensors("grad", "inputs", inputs)
    has_stops = isinstance(no_grad_vars, Tensor) or no_grad_vars
    stops = _tensors("grad", "no_grad_vars", no_grad_vars) if has_stops else []
    found = eager.gradients(
        _values(outputs),
        _values(inputs),
        _starting_gradients("grad", outputs, grad_outputs),
        create_graph=create_graph,
        retain_graph=create_graph if retain_graph is None else retain_graph,
        stop_at=_values(stops),
    )
    for position, value in enumerate(found):
        if value is None and not allow_unused:
            raise ValueError(
                f"grad: no gradient reaches input {position}. Check its stop_gradient, or pass "
                "allow_unused=True to get None for it."
            )
        if value is not None and create_graph:
            value.needs_grad = True  # as in Paddle, even if it is constant
    return [*map(_gradient_of, inputs, found)]
