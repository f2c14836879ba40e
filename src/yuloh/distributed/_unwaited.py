"""Calls made with `sync_op=False`. On Paddle's streams later calls see their results, so they do here."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from .._engine.ranks.world import Task, world
from ..tensor._tensor import Tensor
from ._groups import Group


class _Call(NamedTuple):
    group: Group | None  # None for a call between two ranks, which takes no turn among the collectives
    tensors: list[Tensor]
    identities: frozenset[int]


_calls: dict[Task, _Call] = {}  # oldest first


def _tensors(arguments: Iterable[Any]) -> list[Tensor]:
    lists = (item if isinstance(item, list | tuple) else [item] for item in arguments)
    return [item for items in lists for item in items if isinstance(item, Tensor)]


def _finish(tasks: list[Task]) -> None:
    for task in tasks:
        task.wait()


def remember(task: Any, group: Group | None, arguments: Iterable[Any]) -> None:
    if isinstance(task, Task) and task in world().unfinished:
        tensors = _tensors(arguments)
        _calls[task] = _Call(group, tensors, frozenset(map(id, tensors)))
        task.when_over = _calls.pop


def finish_before(group: Group | None, arguments: Iterable[Any]) -> None:
    """Wait for the collectives of `group`, and for those on any of these tensors."""
    if _calls:
        identities = {*map(id, _tensors(arguments))}
        _finish(
            [
                task
                for task, call in _calls.items()
                if call.group is not None
                and (call.group is group or not identities.isdisjoint(call.identities))
            ]
        )


def finish_for(group: Group, tensor: Tensor) -> None:
    """Wait for the collectives of `group`, and for any call on the memory of `tensor`."""
    memory = tensor._value.storage
    _finish(
        [
            task
            for task, call in _calls.items()
            if call.group is group or any(item._value.storage is memory for item in call.tensors)
        ]
    )
