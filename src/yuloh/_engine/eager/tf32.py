"""Whether a GPU may round the operands of float32 products to TF32. `amp.auto_cast` allows it."""

from __future__ import annotations

from contextlib import AbstractContextManager
from contextvars import ContextVar

from ..base.contexts import holding

_is_allowed = ContextVar("tf32", default=False)
is_allowed = _is_allowed.get


def allowing(is_wanted: bool) -> AbstractContextManager[None]:
    return holding(_is_allowed, is_wanted)
