"""A program's inputs and global variables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._engine.capture.cells import DATA, Cell
from .._engine.capture.tracer import open_type
from .._engine.eager import EagerTensor
from .._engine.ir import Port, Value, known
from .._engine.ir.schema import tracing
from ..framework._dtypes import default_dtype, engine_dtype
from ..nn.initializer import Constant
from ..tensor._parameter import new_parameter
from ..tensor._tensor import Tensor
from ..utils import unique_name
from ._recorder import declarations, require_static


def listed(items: Any) -> list[Any]:
    """Return an argument that is None, one variable or several as a list."""
    return [] if items is None else [*items] if isinstance(items, list | tuple | set) else [items]


class _VariableType(type):
    def __instancecheck__(cls, item: Any) -> bool:
        return isinstance(item, Tensor) and (
            type(DATA.__get__(item._value)) is Cell or item._value in declarations
        )


class Variable(metaclass=_VariableType):
    """For `isinstance` and annotations: a Tensor that is part of a program."""

    def __init__(self, *args: Any, **named: Any) -> None:
        raise TypeError("Variables come from static.data, create_parameter, create_global_var and ops.")


def data(name: str, shape: Sequence[int | None], dtype: Any = None, lod_level: int = 0) -> Tensor:
    """Return an input of the program. A size of None or -1 may differ from run to run."""
    recorder = require_static("static.data")
    if not isinstance(name, str):
        raise TypeError(f"data: name must be a string, not {type(name).__name__}.")
    if not isinstance(shape, list | tuple):
        raise TypeError(f"data: shape must be a list or tuple, not {type(shape).__name__}.")
    if lod_level:
        raise NotImplementedError(
            "data: a new program cannot take LoD. Pad the sequences, and feed their lengths."
        )
    sizes = tuple(-1 if size is None or not known(size) else int(size) for size in shape)
    if min(sizes, default=0) < -1:
        raise ValueError(f"data: shape {list(shape)} has a size below -1.")
    port = Port(name, len(recorder.feeds), sizes, default_dtype() if dtype is None else engine_dtype(dtype))
    assert port.dtype is not None
    if (earlier := recorder.feeds.get(name)) is not None:
        first = recorder.root.ports[earlier][0]
        if (first.shape, first.dtype) == (port.shape, port.dtype):
            return recorder.port_variable(first, earlier, None)
    return recorder.feed(port, Value(open_type(sizes, port.dtype), name=name))


def setitem(x: Tensor, index: Any, value: Any) -> Tensor:
    """Return a copy of `x` in which `x[index]` is `value`."""
    result: Any = x.clone()
    result[index] = value
    return result


def create_global_var(
    shape: Sequence[int],
    value: float,
    dtype: Any,
    persistable: bool = False,
    force_cpu: bool = False,
    name: str | None = None,
) -> Tensor:
    """Return a variable that the startup program fills with `value`. It keeps what a run writes to it."""
    recorder = require_static("create_global_var")
    with tracing(None):
        zeros = EagerTensor(np.zeros(shape, engine_dtype(dtype)))
    name = name or unique_name.generate("global_var")
    variable = new_parameter(zeros, name, trainable=False, persistable=persistable)
    return recorder.declare(variable, Constant(value), is_parameter=False)


def create_training_state(name: str, shape: Sequence[int], dtype: Any, added_to: str | None = None) -> Tensor:
    """Return a global variable of zeros that a clone for testing does not update.

    A checkpoint that has the variable `added_to` may lack this one, and then sets it to zeros.
    """
    variable = create_global_var(shape, 0, dtype, True, name=unique_name.generate(name))
    declaration = declarations[variable._value]
    declaration.is_training_state, declaration.added_to = True, added_to
    return variable
