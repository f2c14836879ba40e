"""`if`, conditional expressions, `and` and `or`, whose conditions may be traced."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from ..._engine import capture
from ..._engine.ir.schema import capturing
from .aliases import note_copies
from .checks import is_deliberate, raised, require_no_error
from .forms import Form, Mismatch, form_of, joined, leaves, rebuilt
from .nodes import RUNTIME
from .state import Names, Slot, Watch
from .values import negated, truth

Side = Callable[[], Any]
NO_NAMES = Names()


def nothing() -> None:
    pass


def branch(test: Any, if_true: Side, if_false: Side = nothing, names: Names = NO_NAMES) -> Any:
    """Return what the function that `test` chooses returns, and leave the variables as it leaves them."""
    test = truth(test)
    if type(test) is not bool:
        return fork(test, if_true, if_false, Watch([if_true, if_false], names))
    return if_true() if test else if_false()


def _subject(slot: Slot | None) -> str:
    return "the result" if slot is None or str(slot).startswith(RUNTIME) else f"`{slot}`"


def join_slot(slot: Slot | None, first: Form, second: Form) -> Form:
    may_lack = slot is not None and slot.holder.is_variable and not str(slot).startswith(RUNTIME)
    try:
        return joined(first, second, may_lack=may_lack)
    except Mismatch as error:
        raise Mismatch(f"in a branch or loop on a tensor, {_subject(slot)} {error}") from None


def fork(test: Any, if_true: Side, if_false: Side, watch: Watch) -> Any:
    forms: dict[Slot | None, Form] = {}
    snapshots: list[dict[Any, Form]] = []
    started: list[Side] = []
    raising: list[Exception] = []

    def trace(side: Side) -> dict[Any, Form]:
        started.append(side)
        changes: dict[Any, Form] = {}
        with watch.trying(changes, form_of):
            try:
                changes[None] = form_of(side())
            except Exception as error:
                raising.append(error)
                raise
        snapshots.append(changes)
        return changes

    def align(first: dict[Any, Form], second: dict[Any, Form]) -> Any:
        for slot in first | second:
            if slot is not None:
                before = form_of(slot.before())
                first.setdefault(slot, before)
                second.setdefault(slot, before)
            forms[slot] = join_slot(slot, first[slot], second[slot])
        return [functools.partial(all_leaves, forms, seen) for seen in (first, second)]

    try:
        tensors = capture.branch(
            capturing(), test._value, lambda: trace(if_true), lambda: trace(if_false), align
        )
    except Exception as error:
        if error not in raising or not is_deliberate(error):
            raise
        require_no_error(negated(test) if len(started) == 1 else test, error)
    else:
        return put_all(forms, tensors, watch, *snapshots)
    return if_false() if len(started) == 1 else if_true()


def all_leaves(forms: dict[Any, Form], seen: dict[Any, Form]) -> list[Any]:
    return [leaf for slot, form in forms.items() for leaf in leaves(form, seen[slot])]


def put_all(forms: dict[Any, Form], tensors: Any, watch: Watch, *snapshots: dict[Any, Form]) -> Any:
    """Fill the slots. Return the value that has None for a slot."""
    supply = iter(tensors)
    values = {slot: rebuilt(form, supply) for slot, form in forms.items()}
    for slot, value in values.items():
        if slot is not None:
            slot.put(value)
    for seen in snapshots:
        for slot, value in values.items():
            note_copies(value, seen[slot], watch, _subject(slot))
    return values.get(None)


def both(first: Any, second: Side) -> Any:
    """`first and second()`."""
    test = truth(first)
    if type(test) is bool:
        return second() if test else first
    return branch(test, second, lambda: first)


def either(first: Any, second: Side) -> Any:
    """`first or second()`."""
    test = truth(first)
    if type(test) is bool:
        return first if test else second()
    return branch(test, lambda: first, second)


def asserted(test: Any, message: Callable[[], tuple[Any, ...]]) -> None:
    """`assert test, *message()`."""
    test = truth(test)
    if test is False:
        raise raised(AssertionError(*message()))
    if test is not True:
        require_no_error(test, AssertionError(*message()))
