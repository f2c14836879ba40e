"""Choosing among Paddle's kernels for attention. yuloh has one, so a choice changes nothing."""

from __future__ import annotations

import contextlib
import enum
from collections.abc import Iterator

__all__ = ["SDPBackend", "sdpa_kernel"]


class SDPBackend(enum.IntEnum):
    """Paddle's kernels for `scaled_dot_product_attention`."""

    ERROR = -1
    MATH = 0
    FLASH_ATTENTION = 1
    EFFICIENT_ATTENTION = 2


@contextlib.contextmanager
def sdpa_kernel(backends: SDPBackend | list[SDPBackend], set_priority: bool = False) -> Iterator[None]:
    """Check the choice, and run the block."""
    chosen = backends if isinstance(backends, list) else [backends]
    if not chosen or not all(isinstance(item, SDPBackend) for item in chosen):
        raise ValueError(f"sdpa_kernel: backends must be an SDPBackend or a list of them, not {backends!r}.")
    yield
