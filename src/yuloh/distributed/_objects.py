"""Exchanging Python objects. They travel as pickles, so ranks must trust each other."""

from __future__ import annotations

from typing import Any

from ._collectives import among_members, channel_of, member
from ._groups import Group


@among_members
def all_gather_object(object_list: list[Any], obj: Any, group: Group | None = None) -> None:
    """Make `object_list` hold every member's `obj`."""
    channel = channel_of(group)
    object_list[:] = channel.exchange_objects([obj] * channel.size)


@among_members
def broadcast_object_list(object_list: list[Any], src: int, group: Group | None = None) -> None:
    """Replace the entries of `object_list` by those of the rank `src`."""
    channel, root = channel_of(group), member(group, src)
    outgoing = object_list if channel.rank == root else None
    object_list[:] = channel.exchange_objects([outgoing] * channel.size)[root]


@among_members
def scatter_object_list(
    out_object_list: list[Any],
    in_object_list: list[Any] | None = None,
    src: int = 0,
    group: Group | None = None,
) -> None:
    """Make member i's `out_object_list` hold only the `in_object_list[i]` of the rank `src`."""
    channel, root = channel_of(group), member(group, src)
    outgoing = in_object_list or [] if channel.rank == root else [None] * channel.size
    if len(outgoing) != channel.size:
        raise ValueError(
            f"scatter_object_list: in_object_list needs an entry for each of {channel.size} ranks."
        )
    out_object_list[:] = [channel.exchange_objects(outgoing)[root]]


def _peer(group: Group | None, rank: int | None, place: int | None) -> int:
    if rank is not None and place is not None:
        raise ValueError("Name the other rank by its number in the job or in the group, not both.")
    assert group is not None
    return member(group, rank or 0 if place is None else group.get_global_rank(place))


@among_members
def send_object_list(
    object_list: list[Any],
    dst: int | None = None,
    group: Group | None = None,
    dst_in_group: int | None = None,
) -> None:
    """Send a list of objects to one rank."""
    channel_of(group).send_object(object_list, _peer(group, dst, dst_in_group))


@among_members
def recv_object_list(
    object_list: list[Any],
    src: int | None = None,
    group: Group | None = None,
    src_in_group: int | None = None,
) -> None:
    """Replace the entries of `object_list` by those that one rank sends."""
    object_list[:] = channel_of(group).receive_object(_peer(group, src, src_in_group))
