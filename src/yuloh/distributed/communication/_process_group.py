"""A group's `process_group`: the collectives that toolkits call as its methods."""

from __future__ import annotations

from typing import Any

from ...tensor._tensor import Tensor
from .._collectives import ReduceOp
from .._groups import Group
from . import stream


class ProcessGroup:
    def __init__(self, group: Group) -> None:
        self._group = group

    def rank(self) -> int:
        return self._group.rank

    def size(self) -> int:
        return self._group.nranks

    def all_reduce(self, tensor: Tensor, op: int = ReduceOp.SUM, sync_op: bool = True) -> Any:
        return stream.all_reduce(tensor, op, self._group, sync_op)

    def all_reduce_on_calc_stream(self, tensor: Tensor, op: int = ReduceOp.SUM) -> Any:
        return self.all_reduce(tensor, op)

    def all_gather(self, tensor: Tensor, out: Tensor, /) -> Any:
        return stream.all_gather(out, tensor, self._group)
