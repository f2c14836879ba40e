"""Control flow as functions, on nests of tensors. They work in eager mode and during capture."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ..._engine.ir.schema import capturing
from .branching import branch, nothing
from .calls import followed
from .looping import while_


def _prepared(function: Callable[..., Any] | None) -> Callable[..., Any]:
    return nothing if function is None else followed(function) if capturing() else function


def cond(pred: Any, true_fn: Callable[[], Any] | None, false_fn: Callable[[], Any] | None) -> Any:
    """Return `true_fn()` if `pred` holds, and otherwise `false_fn()`. A missing function returns None."""
    return branch(pred, _prepared(true_fn), _prepared(false_fn))


def while_loop(
    cond_fn: Callable[..., Any], body_fn: Callable[..., Any], loop_vars: Sequence[Any]
) -> list[Any]:
    """Replace the variables by `body_fn(*loop_vars)` while `cond_fn(*loop_vars)`, and return the last."""
    test, step, values = _prepared(cond_fn), _prepared(body_fn), list(loop_vars)

    def body() -> None:
        nonlocal values
        returned = step(*values)
        results = list(returned) if isinstance(returned, list | tuple) else [returned]
        if len(results) != len(values):
            raise ValueError(f"while_loop: the body takes {len(values)} values, but returns {len(results)}.")
        values = results

    while_(lambda: test(*values), body)
    return values
