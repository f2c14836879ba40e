"""`Declarations`: a table that modules fill as they are imported."""

from __future__ import annotations

import sys
from types import FrameType
from typing import Any, TypeVar

Item = TypeVar("Item")


class Declarations(dict[str, Item]):
    """A name is declared once, unless Ctrl-C broke off its module's import, which now runs again."""

    def __init__(self) -> None:
        self._owners: dict[str, dict[str, Any]] = {}

    def declare(self, name: str, item: Item) -> None:
        owner = _running_module()
        earlier = self._owners.get(name, owner)
        if name in self and (earlier is owner or earlier.get("__name__") != owner.get("__name__")):
            raise TypeError(f"{name}: declared twice.")
        self._owners[name] = owner
        self[name] = item


def _running_module() -> dict[str, Any]:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return frame.f_globals if frame else {}
