"""Whether a GPU may round the operands of float32 products to TF32. `amp.auto_cast` allows it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_allowed = ContextVar("tf32", default=False)
is_allowed = _is_allowed.get


@contextmanager
def allowing(is_wanted: bool) -> Iterator[None]:
    token = _is_allowed.set(is_wanted)
    try:
        yield
    finally:
        _is_allowed.reset(token)
