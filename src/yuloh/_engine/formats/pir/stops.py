"""Finds where a program stops gradients, which Paddle records only as a flag on each result."""

from __future__ import annotations

from collections.abc import Sequence

from .binding import written_operand
from .document import Operation


def stopped_values(operations: Sequence[Operation]) -> set[int]:
    """Return the flagged values that a gradient would otherwise pass, given every op in order.

    A flag that only follows from the operands' is no stop, so a weight that is thawed later can be trained.
    """
    if not _has_true_flags(operations):
        return set()
    flowing: set[int] = set()
    stopped: set[int] = set()
    for operation in operations:
        if operation.name == "while" and operation.regions:
            pairs = zip(operation.regions[0].args, operation.operands[1:], strict=False)
            flowing.update(arg for arg, start in pairs if start in flowing)
        # Paddle flags a loop's result by its first value, and all of a tensor when no_grad writes a part.
        may_stop = not operation.regions and written_operand(operation) not in flowing
        is_reached = may_stop and not flowing.isdisjoint(operation.operands)
        for number, type, flag in zip(operation.results, operation.types, operation.stops, strict=False):
            if not flag or (is_reached and isinstance(type, list)):  # its members are flagged when read
                flowing.add(number)
            elif is_reached:
                stopped.add(number)
    return stopped


def _has_true_flags(operations: Sequence[Operation]) -> bool:
    """A converted program has no flags on its outputs, and false ones elsewhere. One that was saved under
    `no_grad` has them on everything that it computes.
    """
    inputs = {number for item in operations if item.name == "data" for number in item.results}
    outputs = (item for item in operations if item.name == "fetch" and inputs.isdisjoint(item.operands))
    return any(False in output.stops for output in outputs)
