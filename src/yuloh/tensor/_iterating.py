"""Repeating a step for as long as the data asks for it, eagerly or as a captured loop."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .._engine.ir.schema import capturing
from ._arguments import plain
from ._tensor import Tensor, wrap


def iterate(
    test: Callable[..., Tensor], step: Callable[..., Sequence[Tensor]], *values: Tensor
) -> Sequence[Tensor]:
    """Replace `values` by `step(*values)` while `test(*values)` holds, and return the last ones."""
    if not (tracer := capturing()):
        while plain(test(*values)):
            values = tuple(step(*values))
        return values
    from .._engine.capture import loop  # only capture pays for this import

    def body(*old: Any) -> tuple[Any, list[Any]]:
        new = step(*map(wrap, old))
        return test(*new)._value, [x._value for x in new]

    return [*map(wrap, loop(tracer, test(*values)._value, [x._value for x in values], body))]
