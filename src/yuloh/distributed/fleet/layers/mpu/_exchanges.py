"""Collectives that return a new tensor, and the pairing of one with another as its gradient."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ....._engine import eager
from .....autograd import PyLayer
from .....tensor import Tensor
from .....tensor._ops import C
from ...._collectives import ReduceOp, all_gather, all_reduce, reduce_scatter
from ...._groups import Group

Exchange = Callable[[Tensor, Group, int], Tensor]


def _cut(x: Tensor, group: Group, axis: int) -> list[Tensor]:
    if x.shape[axis] % group.nranks:
        raise ValueError(f"Axis {axis} of the shape {x.shape} does not divide among {group.nranks} ranks.")
    return list(C.split_with_num(x, group.nranks, axis))


def same(x: Tensor, group: Group, axis: int) -> Tensor:
    return x


def total(x: Tensor, group: Group, axis: int = 0, op: int = ReduceOp.SUM) -> Tensor:
    all_reduce(out := C.assign(x), op, group)
    return out


def joined(x: Tensor, group: Group, axis: int) -> Tensor:
    all_gather(parts := list[Tensor](), x, group)
    return C.concat(parts, axis)


def own_part(x: Tensor, group: Group, axis: int) -> Tensor:
    return C.assign(_cut(x, group, axis)[group.rank])


def own_part_of_total(x: Tensor, group: Group, axis: int) -> Tensor:
    parts = _cut(x, group, axis)
    reduce_scatter(out := C.assign(parts[0]), parts, group=group)
    return out


class _Paired(PyLayer):
    @staticmethod
    def forward(ctx: Any, x: Tensor, group: Group, axis: int, forth: Exchange, back: Exchange) -> Tensor:
        ctx.group, ctx.axis, ctx.forth, ctx.back = group, axis, forth, back
        return forth(x, group, axis)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        if eager.is_recording():  # each of the pair is the other's gradient
            return exchange(grad, ctx.group, ctx.axis, ctx.back, ctx.forth)
        return ctx.back(grad, ctx.group, ctx.axis)


def exchange(x: Tensor, group: Group | None, axis: int, forth: Exchange, back: Exchange) -> Tensor:
    """Return `forth` of `x`, whose gradient goes through `back`. Without other members, that is `x`."""
    return x if group is None or group.nranks <= 1 else _Paired.apply(x, group, axis, forth, back)
