"""Paddle's older mixed precision, which rewrites a whole program. Here `amp.auto_cast` does that job."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, NoReturn

__all__ = ["decorate", "fp16_guard"]


@contextlib.contextmanager
def fp16_guard() -> Iterator[None]:
    """Mark ops for `decorate`. Without that the mark has no effect, as in Paddle."""
    yield


def decorate(*args: Any, **kwargs: Any) -> NoReturn:
    """Not supported."""
    raise NotImplementedError("static.amp.decorate is not supported. Build the program under amp.auto_cast.")
