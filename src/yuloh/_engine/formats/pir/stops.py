"""Finds where a program stops gradients, which Paddle records only as a flag on each result."""

from __future__ import annotations

from collections.abc import Sequence

from .document import Operation


def stopped_values(operations: Sequence[Operation]) -> set[int]:
    """Return the flagged values that a gradient would otherwise pass, given every op in order.

    A flag that only follows from the operands' is no stop, so a weight that is thawed later can be trained.
    Nor is any flag in a program whose outputs all have one: it was exported under `no_grad`.
    """
    flowing: set[int] = set()
    stopped: set[int] = set()
    for operation in operations:
        is_reached = not flowing.isdisjoint(operation.operands)
        for number, type, flag in zip(operation.results, operation.types, operation.stops, strict=False):
            if not flag or (is_reached and isinstance(type, list)):  # its members are flagged when read
                flowing.add(number)
            elif is_reached:
                stopped.add(number)
    outputs = (
        number for operation in operations if operation.name == "fetch" for number in operation.operands
    )
    return set() if flowing.isdisjoint(outputs) else stopped
