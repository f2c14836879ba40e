"""Groups of ranks."""

from .._collectives import barrier, wait
from .._groups import Group, destroy_process_group, get_backend, get_group, group_or_all, is_initialized

__all__ = ["Group", "barrier", "destroy_process_group", "get_backend", "get_group", "is_initialized", "wait"]


def _get_global_group() -> Group:
    """Return the group of all the job's ranks."""
    return group_or_all(None, "_get_global_group")
