"""`Registry`: the declared ops by name. A family of ops is imported when one of them is first asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

from ..base.declarations import Declarations

if TYPE_CHECKING:
    from .schema import Op

CUSTOM_PREFIX = "custom_op."  # of the ops that programs declare, as in Paddle's files


class Registry(Mapping[str, "Op"]):
    """`import_for(name)` imports the families that may declare an op, or given None all of them."""

    def __init__(self) -> None:
        self.import_for: Callable[[str | None], None] = lambda name: None
        self._declared: Declarations[Op] = Declarations()
        # An op's gradient is declared after the op, so another thread must not see it until the import ends.
        self._complete: dict[str, Op] = {}
        self.has_custom_ops = False

    def add(self, op: Op) -> None:
        self._declared.declare(op.name, op)
        self._complete.pop(op.name, None)
        self.has_custom_ops |= op.name.startswith(CUSTOM_PREFIX)

    def __getitem__(self, name: str) -> Op:
        try:
            return self._complete[name]
        except KeyError:
            if name.startswith(CUSTOM_PREFIX):
                return self._declared[name]
        self.import_for(name)
        if name not in self._declared:
            self.import_for(None)
        return self._complete.setdefault(name, self._declared[name])

    def __iter__(self) -> Iterator[str]:
        self.import_for(None)
        return iter(sorted(self._declared))

    def __len__(self) -> int:
        self.import_for(None)
        return len(self._declared)
