"""The groups among which `fleet` has split the model itself, if it has, and this rank's parts of it."""

from __future__ import annotations

import weakref
from typing import Any

from ..tensor._tensor import Tensor
from ._groups import Group

# Each stage numbers its parameters' names from 0, so only a place in the whole model tells them apart.
placed: weakref.WeakValueDictionary[str, Tensor] = weakref.WeakValueDictionary()  # of the newest pipeline


def _group(getter: str) -> Group | None:
    from . import fleet

    try:
        groups: Any = fleet.get_hybrid_communicate_group()
    except AttributeError:  # fleet.init has not been called
        return None
    group = groups and getattr(groups, getter)()
    return group if group and group.nranks > 1 else None


def tensor_group() -> Group | None:
    return _group("get_model_parallel_group")


def pipeline_group() -> Group | None:
    return _group("get_pipe_parallel_group")
