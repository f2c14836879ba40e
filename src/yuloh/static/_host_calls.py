"""`Print` and `py_func`: nodes that call Python each time that a program runs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._engine.base.dtypes import Array
from .._engine.ir import Op, TensorType, known, unknown
from .._engine.ir.schema import tracing
from ..tensor._tensor import Tensor, wrap
from ._recorder import require_static
from ._variables import listed


@dataclass(eq=False)
class _Report:
    """`fields` are the lines to print between the message and the elements."""

    message: str
    fields: dict[str, Any]
    summarize: int
    left: int  # how many more times to print, or -1 for always
    gradient: _Report | None = None

    def show(self, data: Array) -> None:
        if self.left == 0:
            return
        self.left -= self.left > 0
        found = {"shape": [*data.shape], "dtype": data.dtype.name}
        lines = [f"  - {key}: {found.get(key, text)}" for key, text in self.fields.items()]
        shown = data.ravel() if self.summarize < 0 else data.ravel()[: self.summarize]
        print(self.message, *lines, f"  - data: [{' '.join(map(str, shown))}]", sep="\n")


def _print(x: Array, report: _Report) -> Array:
    report.show(x)
    return x.copy()


# Both ops count as random, so that no pass runs them early or merges two calls.
PRINT = Op("print", _print, lambda x: x, random=True, data_dependent=True)


@PRINT.gradient("x")
def _print_grad(out_grad: Any, report: _Report) -> Any:
    return PRINT(out_grad, report.gradient) if report.gradient else out_grad


def Print(
    input: Tensor,
    first_n: int = -1,
    message: str | None = None,
    summarize: int = 20,
    print_tensor_name: bool = True,
    print_tensor_type: bool = True,
    print_tensor_shape: bool = True,
    print_tensor_layout: bool = True,
    print_tensor_lod: bool = True,
    print_phase: str = "both",
) -> Tensor:
    """Return `input`, and on its `first_n` runs print `summarize` of its elements, or its gradient's."""
    if (phase := print_phase.lower()) not in ("forward", "backward", "both"):
        raise ValueError(f"Print: print_phase is {print_phase!r}, but must be forward, backward or both.")
    choices = [
        ("name", input.name, print_tensor_name),
        ("lod", "{}", print_tensor_lod),
        ("shape", None, print_tensor_shape),
        ("layout", "NCHW", print_tensor_layout),
        ("dtype", None, print_tensor_type),
    ]
    fields = {key: text for key, text, is_chosen in choices if is_chosen}
    count, title = first_n if first_n > 0 else -1, message or "Variable"
    backward = None if phase == "forward" else _Report(f"{title} (gradient)", fields, summarize, count)
    return wrap(
        PRINT(input._value, _Report(title, fields, summarize, count * (phase != "backward"), backward))
    )


@dataclass(eq=False)
class _Function:
    call: Callable[..., Any]
    types: list[TensorType]
    backward: Callable[..., Any] | None = None
    skipped: frozenset[int] = frozenset()  # which inputs and outputs `backward` does not take


def _call(x: list[Array], function: _Function) -> list[Array]:
    with tracing(None):
        returned = function.call(*[array.copy() for array in x])
    results = [*returned] if isinstance(returned, list | tuple) else [returned]
    if len(results) != len(function.types):
        raise ValueError(
            f"py_func: the function gave {len(results)} results for {len(function.types)} outputs."
        )
    arrays = []
    for result, type in zip(results, function.types, strict=True):
        array = np.zeros(type.shape, type.dtype) if result is None else np.array(result, type.dtype)
        pairs = zip(array.shape, type.shape, strict=False)
        if array.ndim != type.ndim or any(known(wanted) and size != wanted for size, wanted in pairs):
            raise ValueError(
                f"py_func: the function gave shape {list(array.shape)} where {type} is declared."
            )
        arrays.append(array)
    return arrays


def _call_types(function: _Function) -> list[TensorType]:
    return [
        TensorType(tuple(size if known(size) else unknown() for size in type.shape), type.dtype)
        for type in function.types
    ]


PY_FUNC = Op("py_func", _call, _call_types, outputs=("out*",), random=True, data_dependent=True)


@PY_FUNC.gradient("x")
def _py_func_grad(x: Any, out: Any, out_grad: Any, function: _Function) -> Any:
    if function.backward is None:
        return [item * 0 for item in x]
    kept = [item for position, item in enumerate([*x, *out]) if position not in function.skipped]
    return PY_FUNC([*kept, *out_grad], _Function(function.backward, [item.type for item in x]))


def py_func(
    func: Callable[..., Any],
    x: Any,
    out: Any,
    backward_func: Callable[..., Any] | None = None,
    skip_vars_in_backward_input: Any = None,
) -> Any:
    """Give the variables `out` what `func` returns for the arrays of `x`, and return `out`.

    `backward_func` takes `x`, `out` and the gradients of `out`, and returns those of `x`.
    """
    require_static("py_func")
    inputs, outputs, skipped = map(listed, (x, out, skip_vars_in_backward_input))
    if not set(skipped) <= {*inputs, *outputs}:
        raise ValueError("py_func: skip_vars_in_backward_input may hold only variables of x and out.")
    positions = frozenset(at for at, item in enumerate(inputs + outputs) if item in set(skipped))
    # With no output, one that is empty lets the executor ask for the call.
    types = [item._value.type for item in outputs] or [TensorType((0,), np.dtype(np.float32))]
    call = func if outputs else lambda *arrays: [func(*arrays), None][1]
    results = PY_FUNC([item._value for item in inputs], _Function(call, types, backward_func, positions))
    for variable, result in zip(outputs, results, strict=False):
        result.needs_grad &= backward_func is not None
        variable._value = result
    return out
