"""A list or dict that is one object on one path, and another on the other, goes on as a copy.

That is exact until one of them is changed while the original can still be seen. Then capture is refused.
"""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from ..._engine.ir import Undecided
from .forms import Form, Nest, is_same, parts_of
from .nodes import RUNTIME
from .state import Watch

_frozen: ContextVar[list[tuple[Any, dict[Any, Any], str]] | None] = ContextVar("frozen", default=None)


def note_copies(value: Any, seen: Form, watch: Watch, label: str) -> None:
    """`value` stands for the snapshot `seen`, among others."""
    if (frozen := _frozen.get()) is None or not isinstance(seen, Nest) or value is seen.value:
        return
    parts, original = parts_of(value) or {}, seen.value
    if not isinstance(original, tuple) and id(original) in watch.seen and _is_visible(original, watch):
        frozen += [(item, parts_of(item) or {}, label) for item in (value, original)]
    for key, part in seen.parts.items():
        note_copies(parts.get(key), part, watch, label)


def _is_visible(original: Any, watch: Watch) -> bool:
    frame, roots = inspect.currentframe(), watch.attributes()
    while frame := frame and frame.f_back:
        roots += frame.f_locals.values() if RUNTIME in frame.f_code.co_freevars else ()
    visited = set()
    while roots:
        if (item := roots.pop()) is original:
            return True
        if id(item) not in visited:
            visited.add(id(item))
            roots += (parts_of(item) or {}).values()
    return False


@contextmanager
def checking_copies() -> Iterator[None]:
    token = _frozen.set([] if (outer := _frozen.get()) is None else outer)
    try:
        yield
        for item, before, label in _frozen.get() or ():
            now = parts_of(item) or {}
            if now.keys() != before.keys() or not all(map(is_same, now.values(), before.values())):
                raise Undecided(
                    f"a tensor decides which {type(item).__name__} {label} is, and one is then changed"
                )
    finally:
        _frozen.reset(token)
