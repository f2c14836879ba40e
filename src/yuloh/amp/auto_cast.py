"""The module that programs import to ask about mixed precision. In `amp`, its name is the function's."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

from ._casting import auto_cast, current_level, get_autocast_dtype, is_autocast_enabled
from ._decorating import decorate

__all__ = ["amp_decorate", "amp_global_state", "amp_guard", "amp_state", "auto_cast", "decorate"]

amp_guard, amp_decorate = auto_cast, decorate


def amp_state() -> dict[str, Any] | None:
    """Return the level and dtype with which ops are being cast here, or None if they are not."""
    if not is_autocast_enabled():
        return None
    return {"enable": True, "level": current_level(), "dtype": get_autocast_dtype()}


def amp_global_state() -> SimpleNamespace:
    """Return an object whose `amp_dtype` names the dtype in which products run here."""
    return SimpleNamespace(amp_dtype=get_autocast_dtype() if is_autocast_enabled() else "float32")
