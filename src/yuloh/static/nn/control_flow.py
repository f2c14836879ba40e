"""Branches and loops on tensors. They work in static mode, in captured functions and eagerly."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from ..._engine.ir import ArrayType
from ...framework._modes import static_recorder
from ...jit._syntax import flow
from ...tensor._tensor import Tensor

Branch = Callable[[], Any]


def _require_callable(caller: str, **functions: Any) -> None:
    for name, function in functions.items():
        if not callable(function):
            raise TypeError(f"{caller}: {name} must be callable, not {type(function).__name__}.")


def cond(
    pred: Tensor,
    true_fn: Branch | None = None,
    false_fn: Branch | None = None,
    name: str | None = None,
    return_names: Any = None,
) -> Any:
    """Return `true_fn()` if `pred` holds, and otherwise `false_fn()`. Both must give nests of one form."""
    if not isinstance(pred, Tensor):
        raise TypeError(f"cond: pred must be a tensor, not {type(pred).__name__}.")
    true_fn, false_fn = ((lambda: None) if function is None else function for function in (true_fn, false_fn))
    _require_callable("cond", true_fn=true_fn, false_fn=false_fn)
    return flow.cond(pred, true_fn, false_fn)


def case(
    pred_fn_pairs: Sequence[tuple[Tensor, Branch]], default: Branch | None = None, name: str | None = None
) -> Any:
    """Call the function of the first pair whose condition holds, or `default`, or else the last pair's."""
    is_listed = isinstance(pred_fn_pairs, list | tuple) and len(pred_fn_pairs) > 0
    if not is_listed or not all(isinstance(pair, tuple) and len(pair) == 2 for pair in pred_fn_pairs):
        raise TypeError("case: pred_fn_pairs must be a list of (condition, function) tuples.")
    pairs = [*pred_fn_pairs]
    rest = pairs.pop()[1] if default is None else default
    _require_callable("case", default=rest)
    for pred, function in reversed(pairs):
        _require_callable("case", function=function)
        rest = functools.partial(cond, pred, function, rest)
    return rest()


def switch_case(
    branch_index: Tensor, branch_fns: Any, default: Branch | None = None, name: str | None = None
) -> Any:
    """Call the function with this index, or `default`, or else the one with the largest index.

    `branch_fns` is a list of functions, a list of (index, function) tuples, or a dict.
    """
    if not isinstance(branch_index, Tensor) or branch_index._value.dtype.kind not in "iu":
        raise TypeError("switch_case: branch_index must be a tensor of one integer.")
    if not isinstance(branch_fns, dict | list | tuple):
        raise TypeError(f"switch_case: branch_fns must be a list or dict, not {type(branch_fns).__name__}.")
    pairs = [*branch_fns.items()] if isinstance(branch_fns, dict) else [*branch_fns]
    pairs = [*enumerate(pairs)] if all(map(callable, pairs)) else pairs
    if not all(isinstance(pair, tuple) and len(pair) == 2 and isinstance(pair[0], int) for pair in pairs):
        raise TypeError(
            "switch_case: each branch must be a function, or a tuple of an integer and a function."
        )
    if len(dict(pairs)) != len(pairs):
        raise ValueError("switch_case: two branches have the same index.")
    return case([(branch_index == index, function) for index, function in sorted(pairs)], default)


def while_loop(
    cond: Callable[..., Tensor],
    body: Callable[..., Any],
    loop_vars: Sequence[Any],
    is_test: bool = False,
    name: str | None = None,
) -> list[Any]:
    """Replace `loop_vars` by `body(*loop_vars)` as long as `cond(*loop_vars)` holds, and return the last."""
    _require_callable("while_loop", cond=cond, body=body)
    if not isinstance(loop_vars, list | tuple):
        raise TypeError(f"while_loop: loop_vars must be a list or tuple, not {type(loop_vars).__name__}.")
    if not loop_vars:
        raise ValueError("while_loop: loop_vars is empty.")
    # Tensor arrays are written in place, which a loop follows by itself.
    arrays = {at: item for at, item in enumerate(loop_vars) if static_recorder() and _is_array(item)}

    def with_arrays(values: Sequence[Any]) -> list[Any]:
        supply = iter(values)
        return [arrays[at] if at in arrays else next(supply) for at in range(len(loop_vars))]

    def step(*values: Any) -> list[Any]:
        results = body(*with_arrays(values))
        results = results if isinstance(results, list | tuple) else [results]
        if len(results) != len(loop_vars):
            raise ValueError(f"while_loop: body gives {len(results)} values for {len(loop_vars)} loop_vars.")
        if any(results[at] is not array for at, array in arrays.items()):
            raise NotImplementedError("while_loop: body must hand back each tensor array that it is given.")
        return [item for at, item in enumerate(results) if at not in arrays]

    plain = [item for at, item in enumerate(loop_vars) if at not in arrays]
    return with_arrays(flow.while_loop(lambda *values: cond(*with_arrays(values)), step, plain))


def _is_array(item: Any) -> bool:
    return isinstance(item, Tensor) and isinstance(item._value.type, ArrayType)
