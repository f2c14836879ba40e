"""Version queries."""

from __future__ import annotations

from .. import version


def get_version() -> str:
    """Return the Paddle release that yuloh follows, as `key: value` lines."""
    return f"version: {version.full_version}\ncommit: {version.commit[:7]}\nbranch: HEAD\n"


def get_trt_compile_version() -> tuple[int, int, int]:
    """Return the installed TensorRT's version, since yuloh is compiled against none."""
    return get_trt_runtime_version()


def get_trt_runtime_version() -> tuple[int, int, int]:
    """Return the installed TensorRT's version: zeros, for none."""
    from .._engine.runtime.tensorrt.discovery import tensorrt_version

    try:
        return tensorrt_version()
    except OSError:
        return (0, 0, 0)
