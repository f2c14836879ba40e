"""The collectives with a choice of stream. Where they take a list, one tensor may hold its entries as rows.

There is only one stream, so `use_calc_stream` changes nothing. As in Paddle, it needs `sync_op`.
"""

from __future__ import annotations

from typing import Any

from ...tensor._tensor import Tensor
from .. import _collectives as calls
from .._collectives import ReduceOp
from .._groups import Group, group_or_all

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


def _check_holds(caller: str, whole: Tensor, part: Tensor, count: int) -> None:
    if whole._value.size != count * part._value.size or whole._value.dtype != part._value.dtype:
        raise ValueError(
            f"{caller}: a tensor of {whole._value.type} does not hold {count} of {part._value.type}."
        )


def _as_list(caller: str, given: Any, like: Tensor, group: Group | None) -> Any:
    if not isinstance(given, Tensor) or (count := group_or_all(group, caller).nranks) < 0:
        return given
    _check_holds(caller, given, like, count)
    return list(given.detach().reshape([count, *like.shape]).unbind(0))


@calls.among_members
def _gather_into(out: Tensor, tensor: Tensor, group: Group | None, sync_op: bool) -> Any:
    channel = calls.channel_of(group)
    _check_holds("all_gather", out, tensor, channel.size)
    room = calls._room(out)
    return channel.all_gather(calls._copy(tensor), room, calls._writer(out, room))


def all_gather(
    tensor_or_tensor_list: _Tensors,
    tensor: Tensor,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Any:
    """Make the first argument hold every member's `tensor`."""
    call: Any = _gather_into if isinstance(tensor_or_tensor_list, Tensor) else calls.all_gather
    return call(tensor_or_tensor_list, tensor, group, _checked(sync_op, use_calc_stream))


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
    if isinstance(out, Tensor) and isinstance(given, Tensor):
        return alltoall_single(out, given, None, None, group, sync_op, use_calc_stream)
    if isinstance(out, Tensor) or isinstance(given, Tensor):
        raise RuntimeError("alltoall: the input and the output must both be tensors, or both be lists.")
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
    parts = _as_list("reduce_scatter", tensor_or_tensor_list, tensor, group)
    return calls.reduce_scatter(tensor, parts, op, group, _checked(sync_op, use_calc_stream))


def scatter(
    tensor: Tensor,
    tensor_or_tensor_list: _Tensors | None = None,
    src: int = 0,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Any:
    """Replace member i's `tensor` by entry i of the rank `src`."""
    parts = _as_list("scatter", tensor_or_tensor_list, tensor, group)
    return calls.scatter(tensor, parts, src, group, _checked(sync_op, use_calc_stream))


def send(
    tensor: Tensor,
    dst: int = 0,
    group: Group | None = None,
    sync_op: bool = True,
    use_calc_stream: bool = False,
) -> Any:
    """Send a tensor to the rank `dst`."""
    return calls.send(tensor, dst, group, _checked(sync_op, use_calc_stream))
