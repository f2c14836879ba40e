"""`Scope`: what each of a file's values holds at some point of the program.

A file's values are variables, since an in-place op overwrites its operand. The graph's never change. So a
write binds the variable to a new Value, which later readers get under any of the variable's numbers.
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

from ...base.errors import ModelError
from ...ir import Value
from ..detaching import detached
from .binding import written_operand
from .document import ABSENT, Region, damaged

# A value's number, or a list's number and a position in it.
Variable: TypeAlias = int | tuple[int, int]
# The result of the latest `assert`. Each one reads and writes it, which keeps them all in the graph.
CHECKS: Variable = (ABSENT, 0)


class Scope:
    def __init__(self) -> None:
        self._held: MutableMapping[Variable, Value | list[Variable] | None] = {}
        self._same_as: MutableMapping[int, Variable] = {}
        self._stopped: set[Variable] = set()  # numbers, and places in lists, that pass no gradient

    def variable(self, number: int) -> Variable:
        return self._same_as.get(number, number)

    def alias(self, number: int, variable: Variable) -> None:
        """Make `number` another name of `variable`."""
        self._same_as[number] = variable

    def stop_gradient(self, number: int) -> None:
        self._stopped.add(number)

    def set(self, variable: Variable, value: Value | None) -> None:
        self._held[variable] = value

    def set_list(self, number: int, values: Sequence[Value]) -> None:
        """Define a list of new variables."""
        members: list[Variable] = [(number, position) for position in range(len(values))]
        self._held.update(zip(members, values, strict=True))
        self._held[number] = members

    def combine(self, number: int, members: Sequence[int]) -> None:
        """Define a list of existing variables, whose later changes it sees."""
        self._held[number] = [self.variable(member) for member in members]
        self._stopped.update((number, at) for at, member in enumerate(members) if member in self._stopped)

    def members(self, number: int) -> list[Variable]:
        held = self._held.get(self.variable(number))
        if not isinstance(held, list):
            raise damaged(f"value {number} is used as a list of tensors, but is not one")
        return held

    def value(self, variable: Variable) -> Value:
        held = self._held.get(variable)
        if isinstance(held, Value):
            return held
        if isinstance(held, list):
            raise damaged(f"value {variable} is used as one tensor, but is a list")
        if variable in self._held:
            raise ModelError(f"The program uses value {variable}, which is left out: only training needs it.")
        raise damaged(f"value {variable} is used, but nothing before that point computes it")

    def one(self, number: int) -> Value:
        return self._read(number, self.variable(number))

    def _read(self, name: Variable, variable: Variable) -> Value:
        return detached(self.value(variable)) if name in self._stopped else self.value(variable)

    def operand(self, number: int) -> Any:
        """Return a Value, a list of them, or None for an absent input."""
        if self.variable(number) == ABSENT:
            return None
        held = self._held.get(self.variable(number))
        if isinstance(held, list):
            return [self._read((number, at), member) for at, member in enumerate(held)]
        return self.one(number)

    def written_in(self, regions: Sequence[Region]) -> list[Variable]:
        """Return the variables that exist now and that `regions` overwrite."""
        outer: dict[int, Variable] = {}
        lists: dict[int, list[Variable]] = {}

        def find(number: int) -> Variable:
            return outer.get(number, self.variable(number))

        written: list[Variable] = []
        for operation in (operation for region in regions for operation in region.walk()):
            if (number := written_operand(operation)) is not None:
                outer[operation.results[0]] = find(number)
                written.append(find(number))
            elif operation.name == "assert":
                written.append(CHECKS)
            elif operation.name == "builtin.combine" and operation.results:
                lists[operation.results[0]] = [find(member) for member in operation.operands]
            elif operation.name in ("builtin.split", "builtin.slice") and operation.operands:
                members = lists.get(operation.operands[0]) or self._held.get(find(operation.operands[0]))
                if isinstance(members, list):
                    start = operation.attribute("index", int) if operation.name == "builtin.slice" else 0
                    outer.update(zip(operation.results, members[start:], strict=False))
        return [variable for variable in dict.fromkeys(written) if variable in self._held]

    @contextmanager
    def nested(self) -> Iterator[None]:
        """Forget afterwards what a region defines and writes."""
        saved = self._held, self._same_as
        self._held, self._same_as = _over(self._held), _over(self._same_as)
        try:
            yield
        finally:
            self._held, self._same_as = saved


def _over(outer: MutableMapping[Any, Any]) -> MutableMapping[Any, Any]:
    """Return a mapping that reads through to `outer`. A copy would make many branches cost their square."""
    return outer.new_child() if isinstance(outer, ChainMap) else ChainMap({}, outer)
