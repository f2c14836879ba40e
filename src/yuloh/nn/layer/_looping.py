"""Stepping a cell during capture, when the number of steps is known only at run time."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..._engine.capture import loop
from ..._engine.ir import TensorType, Undecided, ops, unknown
from ..._engine.ir.schema import capturing
from ...tensor._ops import C
from ...tensor._tensor import Tensor, wrap
from ._cells import leaves, map_nested

# From the step's number, of shape [1], and a state: the outputs, the next state, and whether to go on.
Step = Callable[[Tensor, Any], tuple[Any, Any, Tensor]]


def _values(nest: Any) -> list[Any]:
    return [leaf._value for leaf in leaves(nest) if isinstance(leaf, Tensor)]


def _nested_like(nest: Any, values: Any) -> Any:
    supply = iter(values)
    return map_nested(lambda leaf: wrap(next(supply)) if isinstance(leaf, Tensor) else leaf, nest)


def traced_steps(step: Step, state: Any, axis: int, count: int | None = None) -> tuple[Any, Any]:
    """Take one step or more, and return the outputs stacked along `axis`, and the last state.

    The first step is traced on its own, since it shows how many outputs there are.
    """
    tracer, zero = capturing(), C.full([1], 0, "int64")
    outputs, state, again = step(zero, state)
    firsts = _values(outputs)
    if tracer.taping and any(value.needs_grad for value in (*firsts, *_values(state))):
        raise Undecided("backward through a cell's steps needs to know how many there are")

    def body(time: Any, *values: Any) -> tuple[Any, list[Any]]:
        arrays, old = values[: len(firsts)], _nested_like(state, values[len(firsts) :])
        results, new, again = step(wrap(time), old)
        if len(_values(new)) != len(_values(old)):
            raise ValueError("A cell's states and outputs must be nested in the same way at every step.")
        written = [ops.array_write(*pair, time) for pair in zip(arrays, _values(results), strict=True)]
        return again._value, [time + 1, *written, *_values(new)]

    arrays = [ops.array_write(ops.create_array(first.dtype), first, 0) for first in firsts]
    _, *last = loop(tracer, again._value, [zero._value + 1, *arrays, *_values(state)], body)
    count, stacked = unknown() if count is None else count, []
    for first, array in zip(firsts, last, strict=False):
        type = TensorType((*first.shape[:axis], count, *first.shape[axis:]), first.dtype)
        stacked.append(tracer.declare_type(ops.array_to_tensor(array, axis, True)[0], type))
    return _nested_like(outputs, stacked), _nested_like(state, last[len(firsts) :])
