"""Operations on tensors that every member of a group takes part in, and those between two ranks.

Inputs are copied when a call is made, and results are written when it is complete. No gradient flows back.
But for `gather`, one tensor may stand for a list, whose entries it holds one after another.
"""

from __future__ import annotations

import functools
import inspect
import itertools
import warnings
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from .._engine import eager
from .._engine.base import dtypes
from .._engine.base.dtypes import Array
from .._engine.eager import placement
from .._engine.ir.schema import capturing
from .._engine.ranks import arrays
from .._engine.ranks.channel import Channel, reducing_dtype
from .._engine.ranks.world import Task
from ..tensor._ops import from_numpy
from ..tensor._tensor import Tensor
from . import _unwaited
from ._groups import Group, group_or_all

_Function = TypeVar("_Function", bound=Callable[..., Any])


class ReduceOp:
    """How the ranks' elements are combined."""

    SUM, MAX, MIN, PROD, AVG = range(5)


_KINDS = {
    ReduceOp.SUM: "sum",
    ReduceOp.MAX: "max",
    ReduceOp.MIN: "min",
    ReduceOp.PROD: "prod",
    ReduceOp.AVG: "sum",
}


def among_members(function: _Function) -> _Function:
    """Fill in `group`, leave out ranks outside it, and wait for the task unless `sync_op` is false."""
    signature, name = inspect.signature(function), function.__name__
    is_collective = not name.startswith(("send", "recv"))

    @functools.wraps(function)
    def call(*args: Any, **named: Any) -> Any:
        if tracer := capturing():
            raise tracer.refusal(f"{name} exchanges data with other ranks")
        given = signature.bind(*args, **named).arguments
        given["group"] = group = group_or_all(given.get("group"), name)
        if not group.is_member():
            warnings.warn(f"{name}: this rank is not in the group {group.ranks}.", stacklevel=2)
            return None
        waits = given.get("sync_op", True)
        _unwaited.finish_before(group if waits and is_collective else None, given.values())
        task = function(**given)
        if not waits:
            _unwaited.remember(task, group if is_collective else None, given.values())
        elif task is not None:
            task.wait()
        return task

    return cast(_Function, call)


def channel_of(group: Group | None) -> Channel:
    assert group is not None and group._channel is not None
    return group._channel


def member(group: Group | None, rank: int) -> int:
    assert group is not None
    if (place := group.get_group_rank(rank)) < 0:
        raise ValueError(f"Rank {rank} is not in the group {group.ranks}.")
    return place


def _copy(tensor: Tensor, dtype: Any = None) -> Array:
    if not isinstance(tensor, Tensor):
        raise TypeError(
            f"Ranks exchange Tensors, not {type(tensor).__name__}. Other things have calls ending in _object."
        )
    return arrays.copy_of(tensor._value.data, dtype)


def _room(tensor: Tensor, *outer: int, dtype: Any = None) -> Array:
    shape, own = tensor._value.shape, tensor._value.dtype
    return arrays.empty(
        (*outer, *shape), own if dtype is None else dtype, placement.device_of(tensor._value.data)
    )


def room_for(counts: Sequence[int], dtype: dtypes.DType, beside: Tensor) -> tuple[Array, list[Array]]:
    """Return a flat array on the device of `beside`, and views of it with these numbers of elements."""
    ends = [0, *itertools.accumulate(counts)]
    room = arrays.empty((ends[-1],), dtype, placement.device_of(beside._value.data))
    return room, [room[start:end] for start, end in itertools.pairwise(ends)]


def _check_holds(whole: Tensor, part: Tensor, count: int) -> None:
    if whole._value.size != count * part._value.size or whole._value.dtype != part._value.dtype:
        raise ValueError(
            f"A tensor of {whole._value.type} does not hold {count} of {part._value.type}, one for each rank."
        )


def _stacked(tensors: Tensor | Sequence[Tensor] | None, like: Tensor, count: int, dtype: Any = None) -> Array:
    if isinstance(tensors, Tensor):
        _check_holds(tensors, like, count)
        return _copy(tensors, dtype).reshape((count, *like._value.shape))
    if not tensors or [item._value.type for item in tensors] != [like._value.type] * count:
        found = [str(item._value.type) for item in tensors or ()]
        raise ValueError(
            f"The list needs {count} tensors of {like._value.type}, one for each rank, but has {found}."
        )
    stack = _room(like, count, dtype=dtype)
    for place, item in enumerate(tensors):
        stack[place] = item._value.data
    return stack


def _writer(tensor: Tensor, data: Array) -> Callable[[], None]:
    value = tensor._value
    return lambda: eager.overwrite(value, data, noticed=False)


def _fill(tensors: list[Tensor], parts: Sequence[Array], like: Tensor) -> Callable[[], None]:
    """Make `tensors` hold one tensor for each part, and return the function that writes them."""
    if [item._value.type for item in tensors] != [(part.shape, part.dtype) for part in parts]:
        device = placement.device_of(like._value.data)
        tensors[:] = [from_numpy(arrays.empty(part.shape, part.dtype, device)) for part in parts]
        for tensor in tensors:
            tensor._value.data.fill(0)
    writers = [*map(_writer, tensors, parts)]

    def write() -> None:
        for writer in writers:
            writer()

    return write


def _reduction(tensor: Tensor, op: int) -> tuple[str, Any]:
    """Return MPI's operation, and the dtype for it."""
    if op not in _KINDS:
        raise ValueError(f"op is {op!r}, but must be one of ReduceOp's.")
    if op == ReduceOp.AVG and tensor._value.dtype not in dtypes.INEXACT:
        raise TypeError(f"ReduceOp.AVG needs floats, not {tensor._value.dtype.name}.")
    return _KINDS[op], reducing_dtype(tensor._value.dtype, _KINDS[op])


def _finisher(tensor: Tensor, total: Array, op: int, count: int) -> Callable[[], None]:
    value = tensor._value

    def finish() -> None:
        if op == ReduceOp.AVG:
            arrays.write_divided(total, total, count)
        eager.overwrite(value, total, noticed=False)

    return finish


@among_members
def barrier(group: Group | None = None) -> None:
    """Wait until every member has come here."""
    channel_of(group).barrier().wait()


def wait(tensor: Tensor, group: Group | None = None, use_calc_stream: bool = True) -> None:
    """Wait for the group's collectives, and for whatever else has been started on `tensor`."""
    _unwaited.finish_for(group_or_all(group, "wait"), tensor)


@among_members
def all_reduce(
    tensor: Tensor, op: int = ReduceOp.SUM, group: Group | None = None, sync_op: bool = True
) -> Task:
    """Replace `tensor` by the combination of every member's."""
    (kind, dtype), channel = _reduction(tensor, op), channel_of(group)
    return channel.all_reduce(data := _copy(tensor, dtype), kind, _finisher(tensor, data, op, channel.size))


@among_members
def reduce(
    tensor: Tensor, dst: int, op: int = ReduceOp.SUM, group: Group | None = None, sync_op: bool = True
) -> Task:
    """As `all_reduce`, but only the tensor of the rank `dst` changes."""
    (kind, dtype), channel, root = _reduction(tensor, op), channel_of(group), member(group, dst)
    data = _copy(tensor, dtype)
    if channel.rank != root:
        return channel.reduce(data, None, kind, root)
    return channel.reduce(
        data, out := _room(tensor, dtype=dtype), kind, root, _finisher(tensor, out, op, channel.size)
    )


@among_members
def reduce_scatter(
    tensor: Tensor,
    tensor_list: Tensor | list[Tensor],
    op: int = ReduceOp.SUM,
    group: Group | None = None,
    sync_op: bool = True,
) -> Task:
    """Replace member i's `tensor` by the combination of every member's `tensor_list[i]`."""
    (kind, dtype), channel = _reduction(tensor, op), channel_of(group)
    data, out = _stacked(tensor_list, tensor, channel.size, dtype), _room(tensor, dtype=dtype)
    return channel.reduce_scatter(data, out, kind, _finisher(tensor, out, op, channel.size))


@among_members
def broadcast(tensor: Tensor, src: int, group: Group | None = None, sync_op: bool = True) -> Task:
    """Replace `tensor` by that of the rank `src`."""
    channel, root, data = channel_of(group), member(group, src), _copy(tensor)
    return channel.broadcast(data, root, None if channel.rank == root else _writer(tensor, data))


@among_members
def all_gather(
    tensor_list: Tensor | list[Tensor], tensor: Tensor, group: Group | None = None, sync_op: bool = True
) -> Task:
    """Make `tensor_list` hold every member's `tensor`."""
    channel, data = channel_of(group), _copy(tensor)
    if isinstance(tensor_list, Tensor):
        _check_holds(tensor_list, tensor, channel.size)
        return channel.all_gather(data, out := _room(tensor_list), _writer(tensor_list, out))
    out = _room(tensor, channel.size)
    return channel.all_gather(data, out, _fill(tensor_list, [out[i, ...] for i in range(len(out))], tensor))


@among_members
def gather(
    tensor: Tensor,
    gather_list: list[Tensor] | None = None,
    dst: int = 0,
    group: Group | None = None,
    sync_op: bool = True,
) -> Task:
    """As `all_gather`, but only for the rank `dst`."""
    channel, root, data = channel_of(group), member(group, dst), _copy(tensor)
    if channel.rank != root:
        return channel.gather(data, None, root)
    if gather_list is None:
        raise ValueError("gather: the rank dst needs a gather_list.")
    out = _room(tensor, channel.size)
    return channel.gather(data, out, root, _fill(gather_list, [out[i, ...] for i in range(len(out))], tensor))


@among_members
def scatter(
    tensor: Tensor,
    tensor_list: Tensor | Sequence[Tensor] | None = None,
    src: int = 0,
    group: Group | None = None,
    sync_op: bool = True,
) -> Task:
    """Replace member i's `tensor` by the `tensor_list[i]` of the rank `src`."""
    channel, root, out = channel_of(group), member(group, src), _room(tensor)
    data = _stacked(tensor_list, tensor, channel.size) if channel.rank == root else None
    return channel.scatter(data, out, root, _writer(tensor, out))


@among_members
def alltoall(
    out_tensor_list: Tensor | list[Tensor],
    in_tensor_list: Tensor | list[Tensor],
    group: Group | None = None,
    sync_op: bool = True,
) -> Task:
    """Member j's `out_tensor_list[i]` gets member i's `in_tensor_list[j]`.

    If that list is empty, it is filled with tensors of the inputs' shapes.
    """
    channel = channel_of(group)
    if isinstance(out_tensor_list, Tensor) and isinstance(in_tensor_list, Tensor):
        return _swap_rows(channel, out_tensor_list, in_tensor_list, None, None)
    if isinstance(out_tensor_list, Tensor) or isinstance(in_tensor_list, Tensor):
        raise RuntimeError("alltoall: the input and the output must both be tensors, or both be lists.")
    expected = out_tensor_list or in_tensor_list
    if len(in_tensor_list) != channel.size or len(expected) != channel.size:
        raise ValueError(f"alltoall: each list needs a tensor for each of the {channel.size} ranks.")
    parts, rooms = [*map(_copy, in_tensor_list)], [*map(_room, expected)]
    (data, pieces), (out, arrivals) = (
        room_for([part.nbytes for part in own], dtypes.UINT8, in_tensor_list[0]) for own in (parts, rooms)
    )
    for piece, part in zip(pieces, parts, strict=True):
        piece[...] = arrays.bytes_of(part)
    write = _fill(out_tensor_list, rooms, in_tensor_list[0])

    def finish() -> None:
        for room, arrival in zip(rooms, arrivals, strict=True):
            arrays.bytes_of(room)[...] = arrival
        write()

    kinds = [part.dtype for part in parts], [room.dtype for room in rooms]
    return channel.all_to_all(data, [*map(len, pieces)], out, [*map(len, arrivals)], finish, kinds)


@among_members
def alltoall_single(
    out_tensor: Tensor,
    in_tensor: Tensor,
    in_split_sizes: list[int] | None = None,
    out_split_sizes: list[int] | None = None,
    group: Group | None = None,
    sync_op: bool = True,
) -> Task:
    """As `alltoall`, on runs of rows of these lengths, or else of equal ones."""
    return _swap_rows(channel_of(group), out_tensor, in_tensor, in_split_sizes, out_split_sizes)


def _swap_rows(
    channel: Channel,
    out_tensor: Tensor,
    in_tensor: Tensor,
    sent: list[int] | None,
    expected: list[int] | None,
) -> Task:
    data, out = _copy(in_tensor), _room(out_tensor)

    def sizes(array: Array, rows: list[int] | None) -> list[int]:
        rows = rows or [len(array) // channel.size] * channel.size
        if len(rows) != channel.size or sum(rows) != len(array) or min(rows) < 0:
            raise ValueError(
                f"alltoall_single: {len(array)} rows do not split as {rows} among {channel.size} ranks."
            )
        return [count * array[:1].nbytes for count in rows]

    out = placement.placed(out, placement.device_of(data))
    return channel.all_to_all(data, sizes(data, sent), out, sizes(out, expected), _writer(out_tensor, out))


@among_members
def send(tensor: Tensor, dst: int = 0, group: Group | None = None, sync_op: bool = True) -> Task:
    """Send a tensor to the rank `dst`."""
    return channel_of(group).send(_copy(tensor), member(group, dst))


@among_members
def recv(tensor: Tensor, src: int = 0, group: Group | None = None, sync_op: bool = True) -> Task:
    """Replace `tensor` by the next one that the rank `src` sends."""
    return channel_of(group).receive(out := _room(tensor), member(group, src), _writer(tensor, out))


def isend(tensor: Tensor, dst: int, group: Group | None = None) -> Task:
    """As `send`, without waiting."""
    return send(tensor, dst, group, False)


def irecv(tensor: Tensor, src: int | None = None, group: Group | None = None) -> Task:
    """As `recv`, without waiting."""
    if src is None:
        raise ValueError("irecv: name the rank src.")
    return recv(tensor, src, group, False)


class P2POp:
    """A call of `isend` or `irecv`, for `batch_isend_irecv`."""

    def __init__(
        self, op: Callable[..., Task], tensor: Tensor, peer: int, group: Group | None = None
    ) -> None:
        if op not in (isend, irecv):
            raise RuntimeError("P2POp: op must be isend or irecv.")
        self.op, self.tensor, self.peer, self.group = op, tensor, peer, group


def batch_isend_irecv(p2p_op_list: Sequence[P2POp]) -> list[Task]:
    """Start all the operations, and return their tasks."""
    return [item.op(item.tensor, item.peer, item.group) for item in p2p_op_list]
