"""Kunlun XPUs, for which yuloh has no back end."""

from .._absent import explain_absent_names as _explain_absent_names

__all__ = ["device_count", "empty_cache"]


def device_count() -> int:
    """Return how many XPUs yuloh can use."""
    return 0


def empty_cache() -> None:
    """Release cached XPU memory. There is none."""


_explain_absent_names(globals())
