"""Putting gradients and optimizer steps into a program."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._engine.base.dtypes import INEXACT
from .._engine.capture.cells import DATA
from .._engine.capture.tracer import UNTAPED
from .._engine.ir import TensorType, Value
from ..tensor._tensor import Tensor, wrap
from ..tensor.creation import ones_like
from ..utils import unique_name
from ._actions import GRADIENTS, UPDATE, Differentiation, Update, action
from ._recorder import Recorder, declarations, recording_for, require_static
from ._variables import listed


def _variables(recorder: Recorder, caller: str, items: Any) -> list[Tensor]:
    found = []
    for item in listed(items):
        variable = recorder.find(item) if isinstance(item, str) else item
        if not isinstance(variable, Tensor):
            error = ValueError if isinstance(item, str) else TypeError
            raise error(f"{caller}: {item!r} is not a variable of this program.")
        found.append(variable)
    return found


def _stopped(recorder: Recorder) -> list[Value]:
    """Return the results whose `stop_gradient` was set after they were made."""
    cells = (DATA.__get__(t) for t in recorder.root.made if t.origin is UNTAPED and not t.needs_grad)
    return [cell.value for cell in cells if cell.scope is recorder.root]


def _path(recorder: Recorder, targets: list[Value], blocked: list[Value]) -> set[Value]:
    """Return the values that a gradient reaches from the targets."""
    barred = set(blocked)
    reached = set(targets) - barred
    for node in reversed(recorder.body.nodes):
        if not node.op.is_constant and not reached.isdisjoint(node.outputs):
            inner = [value for block in node.blocks for each in block.walk() for value in each.outputs]
            for value in recorder.root.barred.keys() & {*inner, *reached.intersection(node.outputs)}:
                raise NotImplementedError(
                    f"A static program has no gradient through the PyLayer {recorder.root.barred[value]}. "
                    "Use jit.to_static, static.py_func or extension.custom_op."
                )
            reached.update(
                value
                for value in node.reads()
                if value not in barred and (not isinstance(value.type, TensorType) or value.dtype in INEXACT)
            )
    return reached


def gradients(targets: Any, inputs: Any, target_gradients: Any = None, no_grad_set: Any = None) -> list[Any]:
    """Return a variable for the gradient of the targets' sum by each input, or None where there is none.

    `target_gradients` weigh the targets' elements. No gradient passes the variables in `no_grad_set`.
    """
    targets = _variables(require_static("gradients"), "gradients", targets)
    weights = listed(target_gradients) or [None] * len(targets)
    if len(weights) != len(targets):
        raise ValueError(f"gradients: there are {len(targets)} targets and {len(weights)} target_gradients.")
    with recording_for(targets) as recorder:

        def values(variables: Any) -> list[Value]:
            return [recorder.read(item._value.data) for item in _variables(recorder, "gradients", variables)]

        inputs = _variables(recorder, "gradients", inputs)
        weights = [ones_like(t) if w is None else w for t, w in zip(targets, weights, strict=True)]
        blocked = values(no_grad_set) + _stopped(recorder)
        path = _path(recorder, values(targets), blocked)
        sources = [
            value if variable._value.needs_grad and value in path else None
            for variable, value in zip(inputs, values(inputs), strict=True)
        ]
        grads = {value: Value(value.type) for value in sources if value is not None}
        blocked = [*set(blocked).intersection(v for node in recorder.body.nodes for v in node.reads())]
        task = Differentiation(values(targets), values(weights), [*grads], blocked, path)
        recorder.add_action(action(GRADIENTS, task.targets + task.target_grads, task, [*grads.values()]))
        return [
            None if value is None else _gradient_variable(recorder, variable, grads[value])
            for variable, value in zip(inputs, sources, strict=True)
        ]


def _gradient_variable(recorder: Recorder, of: Tensor, value: Value) -> Tensor:
    grad = wrap(recorder.tensor_of(value))
    recorder.mark_untaped(grad._value, value)
    name = f"{of.name}@GRAD"
    grad.name = name if recorder.find(name) is None else unique_name.generate(name)
    recorder.root.named[grad.name] = grad
    return grad


def append_backward(
    loss: Tensor,
    parameter_list: Any = None,
    no_grad_set: Any = None,
    callbacks: Any = None,
    checkpoints: Any = None,
    distop_context: Any = None,
) -> list[tuple[Tensor, Tensor]]:
    """Return (parameter, gradient) pairs for the trainable parameters that `loss` depends on.

    `checkpoints` would only trade time for memory, so it has no effect.
    """
    require_static("append_backward")
    if not isinstance(loss, Tensor):
        raise TypeError(f"append_backward: loss must be a variable, not {type(loss).__name__}.")
    if callbacks or distop_context:
        raise NotImplementedError("append_backward: callbacks and distop_context are not supported.")
    with recording_for([loss]) as recorder:
        given = [*recorder.stored.values()] if parameter_list is None else parameter_list
        parameters = [*dict.fromkeys(_variables(recorder, "append_backward", given))]
        grads = gradients(loss, parameters, None, no_grad_set)
    return [(parameter, grad) for parameter, grad in zip(parameters, grads, strict=True) if grad is not None]


def append_update(optimizer: Any, params_grads: Sequence[tuple[Tensor, Tensor | None]]) -> list[Update]:
    pairs = [(parameter, grad) for parameter, grad in params_grads if grad is not None]
    optimizer._rule()  # one that has no rule refuses now, not when the program runs
    with recording_for([grad for _, grad in pairs]) as recorder:
        grads = [recorder.read(grad._value.data) for _, grad in pairs]
        recorder.store_now()
        loads, keys = [], []
        for parameter, _ in pairs:
            if (load := recorder.loads.get(parameter._value.data)) is None:
                raise TypeError(f"{parameter.name} is not a parameter, so an optimizer cannot update it.")
            loads.append(load)
            keys.append(
                [unique_name.generate(f"{parameter.name}_{s.name}") for s in optimizer._slots(parameter)]
            )
            if declaration := declarations.get(parameter._value):
                declaration.optimizers.append(optimizer)
        update = Update(optimizer, loads, grads, keys)
        recorder.add_action(action(UPDATE, loads + grads, update))
    return [update]
