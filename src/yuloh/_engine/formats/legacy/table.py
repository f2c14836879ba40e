"""The legacy-op table, and the two ways to add to it: `rename` for a plain mapping, `@rule` for the rest."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from ...base.declarations import Declarations
from ...ir import Value
from ...ops import ops
from .call import REQUIRED, Call

__all__ = ["REQUIRED", "RULES", "Call", "Computed", "DTypeCode", "is_literal", "ops", "rename", "rule"]

Translate = TypeVar("Translate", bound=Callable[[Call], Any])


class Rule(NamedTuple):
    translate: Callable[[Call], Any]
    outputs: tuple[str, ...]
    lod: str | None
    rows_may_change: bool
    uses_lod: bool


class Renaming(NamedTuple):
    """A rule that only changes names, so that the writer can read it backwards."""

    target: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    attributes: dict[str, Any]
    by_name: bool = False  # whether attributes have the names of the op's parameters, and not their order
    lods: tuple[str, ...] = ()  # the slots whose LoDs are the op's last parameters


RULES: Declarations[Rule] = Declarations()
RENAMINGS: dict[str, Renaming] = {}


def rule(
    *names: str,
    outputs: str = "Out",
    lod: str | None = None,
    rows_may_change: bool = False,
    uses_lod: bool = False,
) -> Callable[[Translate], Translate]:
    """Declare a function that translates the legacy ops `names`, by calling `ops`.

    It returns a result for each slot in `outputs` (a tuple, if there are several): a value, a list of values,
    or None if it has none. Other output slots stay unset, which is an error only if the model reads them.

    The results take the LoD of the input slot `lod`; with `rows_may_change`, only when it still fits their
    first axis. A rule that needs a LoD, or makes a new one, must say `uses_lod`.

    An input slot that the function does not read is refused, so pass the harmless ones to `call.ignore`.
    """

    def declare(translate: Translate) -> Translate:
        for name in names:
            RULES.declare(name, Rule(translate, tuple(outputs.split()), lod, rows_may_change, uses_lod))
        return translate

    return declare


class Computed:
    """In `rename`: an attribute that the tensors in `slots` override, the first that is filled winning."""

    def __init__(self, default: Any, *slots: str) -> None:
        self.default, self.slots = default, slots


class DTypeCode(NamedTuple):
    """In `rename`: an attribute that holds the code of a dtype."""

    default: Any


def rename(
    name: str,
    target: str | None = None,
    inputs: str = "X",
    outputs: str = "Out",
    /,
    *,
    lod: str | None = None,
    rows_may_change: bool = False,
    reduces: bool = False,
    **attributes: Any,
) -> None:
    """Declare that the legacy op `name` is the op `target`, by default the one of the same name.

    `inputs` lists slots, marked `?` if optional, `*` if a list and `[]` if a tensor array. They and then
    `attributes`, given by their legacy names with their legacy defaults, are passed by position. `outputs`
    names the leading results. With `reduces`, the result goes through `Call.as_declared`.
    """
    slots, count = inputs.split(), len(outputs.split())
    RENAMINGS[name] = Renaming(target or name, tuple(slots), tuple(outputs.split()), attributes)

    def translate(call: Call) -> Any:
        op = getattr(ops, target or name)
        args = [read_slot(call, slot) for slot in slots]
        args += [_read_attribute(call, *item) for item in attributes.items()]
        results = op.pack(op(*args))
        if reduces:
            return call.as_declared(results[0], outputs)
        return results[0] if count == 1 else results[:count]

    rule(name, outputs=outputs, lod=lod, rows_may_change=rows_may_change)(translate)


def is_literal(numbers: Any) -> bool:
    """Tell whether an IntArray is plain numbers, with no part that the graph computes."""
    return isinstance(numbers, tuple) and Value not in map(type, numbers)


def read_slot(call: Call, slot: str) -> Any:
    """Return the input in a slot that is marked as for `rename`."""
    if slot.endswith("[]"):
        return call.array(slot[:-2])
    if slot.endswith("*"):
        return call.inputs(slot[:-1])
    return call.optional(slot[:-1]) if slot.endswith("?") else call.input(slot)


def _read_attribute(call: Call, name: str, default: Any) -> Any:
    if isinstance(default, Computed):
        return call.computed(name, default.default, *default.slots)
    return call.dtype(name, default.default) if isinstance(default, DTypeCode) else call.attr(name, default)
