"""Kunlun XPUs, for which yuloh has no back end."""

__all__ = ["device_count", "empty_cache"]


def device_count() -> int:
    """Return how many XPUs yuloh can use."""
    return 0


def empty_cache() -> None:
    """Release cached XPU memory. There is none."""
