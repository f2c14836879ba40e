"""The collectives with a choice of stream. Where they take a list, one tensor may hold its entries as rows.

There is only one stream, so `use_calc_stream` changes nothing. As in Paddle, it needs `sync_op`.
"""

from __future__ import annotations

from typing import Any

from ...tensor._tensor import Tensor
from .. import _collectives as calls
from .._collectives import ReduceOp
from .._groups import Group

__all__ = [
    "all_gather",
    "all_reduce",
    "alltoall",
    "alltoall_single",
    "broadcast",
    "gather",
    "recv",
    "reduce",
    "reduce_scatter",
    "scatter",
    "send",
]

_Tensors = Tensor | list[Tensor]


def _checked(sync_op: bool, use_calc_stream: bool) -> bool:
    if use_calc_stream and not sync_op:
        raise RuntimeError("use_calc_stream=True needs sync_op=True.")
    return sync_op


def all_gather(
    tensor_or_tensor_list: _Tensors,
    tensor: Tensor,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Any:
    """Make the first argument hold every member's `tensor`."""
    return calls.all_gather(tensor_or_tensor_list, tensor, group, _checked(sync_op, use_calc_stream))


def all_reduce(
    tensor: Tensor,
    op: int = ReduceOp.SUM,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Any:
    """Replace `tensor` by the combination of every member's."""
    return calls.all_reduce(tensor, op, group, _checked(sync_op, use_calc_stream))


def alltoall(
    out_tensor_or_tensor_list: _Tensors,
    in_tensor_or_tensor_list: _Tensors,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Any:
    """Entry i of member j's output gets entry j of member i's input."""
    out, given = out_tensor_or_tensor_list, in_tensor_or_tensor_list
    return calls.alltoall(out, given, group, _checked(sync_op, use_calc_stream))


def alltoall_single(
    out_tensor: Tensor,
    in_tensor: Tensor,
    out_split_sizes: list[int] | None = None,
    in_split_sizes: list[int] | None = None,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Any:
    """As `alltoall`, on runs of rows. Unlike in `distributed.alltoall_single`, output sizes come first."""
    sync_op = _checked(sync_op, use_calc_stream)
    return calls.alltoall_single(out_tensor, in_tensor, in_split_sizes, out_split_sizes, group, sync_op)


def broadcast(
    tensor: Tensor, src: int, group: Group | None = None, sync_op: bool = True, use_calc_stream: bool = False
) -> Any:
    """Replace `tensor` by that of the rank `src`."""
    return calls.broadcast(tensor, src, group, _checked(sync_op, use_calc_stream))


def gather(
    tensor: Tensor,
    gather_list: list[Tensor] | None = None,
    dst: int = 0,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Any:
    """Make the `gather_list` of the rank `dst` hold every member's `tensor`."""
    return calls.gather(tensor, gather_list, dst, group, _checked(sync_op, use_calc_stream))


def recv(
    tensor: Tensor,
    src: int = 0,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Any:
    """Replace `tensor` by the next one that the rank `src` sends."""
    return calls.recv(tensor, src, group, _checked(sync_op, use_calc_stream))


def reduce(
    tensor: Tensor,
    dst: int = 0,
    op: int = ReduceOp.SUM,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Any:
    """Replace the `tensor` of the rank `dst` by the combination of every member's."""
    return calls.reduce(tensor, dst, op, group, _checked(sync_op, use_calc_stream))


def reduce_scatter(
    tensor: Tensor,
    tensor_or_tensor_list: _Tensors,
    op: int = ReduceOp.SUM,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Any:
    """Replace member i's `tensor` by the combination of every member's entry i."""
    return calls.reduce_scatter(tensor, tensor_or_tensor_list, op, group, _checked(sync_op, use_calc_stream))


def scatter(
    tensor: Tensor,
    tensor_or_tensor_list: _Tensors | None = None,
    src: int = 0,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Any:
    """Replace member i's `tensor` by entry i of the rank `src`."""
    return calls.scatter(tensor, tensor_or_tensor_list, src, group, _checked(sync_op, use_calc_stream))


def send(
    tensor: Tensor,
    dst: int = 0,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Any:
    """Send a tensor to the rank `dst`."""
    return calls.send(tensor, dst, group, _checked(sync_op, use_calc_stream))
