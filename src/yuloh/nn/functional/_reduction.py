"""What the losses share: checking arguments, and reducing each element's loss to the result.

Their formulas are written on the engine's tensors, whose operators no program can replace.
"""

from __future__ import annotations

from typing import Any

from ..._engine.ir import Operand, ops
from ..._engine.ir.sizes import shapes_differ
from ...tensor._tensor import Tensor, wrap


def operands(name: str, *tensors: Tensor | None) -> list[Any]:
    """Return the engine's tensors behind a function's arguments. None stays None."""
    for tensor in tensors:
        if tensor is not None and not isinstance(tensor, Tensor):
            raise TypeError(f"{name} takes Tensors, not {type(tensor).__name__}.")
    return [None if tensor is None else tensor._value for tensor in tensors]


def check_reduction(name: str, reduction: str) -> None:
    if reduction not in ("mean", "sum", "none"):
        raise ValueError(f"{name}: reduction is {reduction!r}, but must be 'mean', 'sum' or 'none'.")


def reduced(name: str, losses: Operand, reduction: str) -> Tensor:
    check_reduction(name, reduction)
    return wrap(
        losses if reduction == "none" else ops.mean(losses) if reduction == "mean" else ops.sum(losses)
    )


def require_same_shape(name: str, **tensors: Operand) -> None:
    first, *others = tensors.values()
    if any(shapes_differ(first.shape, other.shape) for other in others):
        listed = ", ".join(f"{label} has {list(tensor.shape)}" for label, tensor in tensors.items())
        raise ValueError(f"{name}: the shapes must be equal, but {listed}.")


def require_rank(name: str, label: str, tensor: Operand, *ranks: int) -> None:
    if tensor.ndim not in ranks:
        wanted = " or ".join(map(str, ranks))
        raise ValueError(f"{name}: {label} must have {wanted} axes, but has shape {list(tensor.shape)}.")
