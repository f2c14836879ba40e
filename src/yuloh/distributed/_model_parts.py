"""The groups among which `fleet` has split the model itself, if it has."""

from __future__ import annotations

from typing import Any

from ._groups import Group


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
