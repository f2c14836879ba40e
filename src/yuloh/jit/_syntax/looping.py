"""`while` and `for`, whose conditions and sequences may be traced."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._engine import capture
from ..._engine.capture.control import rehearsal
from ..._engine.ir import Undecided, known
from ..._engine.ir.schema import capturing
from ..._engine.ir.sizes import Symbol
from ...tensor._tensor import Tensor, wrap
from .branching import NO_NAMES, all_leaves, branch, fork, join_slot, nothing, put_all
from .checks import is_deliberate, require
from .forms import Form, Growing, Mismatch, Nest, Optional, form_of, holds
from .sequences import is_open, steps_of
from .state import Names, Slot, Watch, require_own
from .values import negated, truth

_MAX_PEELED = 2
_MAX_TRACES = 16
_MAX_UNROLLED = 256  # iterations, of a loop that should be in the graph and cannot be
_FEW_ROWS = 16  # a loop over so many is unrolled, since it then runs as one plan


class _Widened(Exception):
    """The body changes more than was assumed, and must be traced again."""


class _Unsettled(Mismatch):
    """The first iteration differs from the others, and must be traced apart."""


def _never() -> bool:
    return False


def _tensor(test: Any) -> Any:
    return capturing().constant(np.array(test)) if type(test) is bool else test._value


class _Loop:
    """`step` runs the body, and returns whether to go on. `functions` reach all that it can change."""

    def __init__(self, step: Callable[[], Any], functions: list[Any], names: Names) -> None:
        self._step, self._functions, self._names = step, functions, names

    def _watch(self) -> Watch:
        return Watch(self._functions, self._names)

    def attempt(self, test: Any) -> bool:
        """Trace a loop that could be unrolled instead. If that fails, undo it and return False."""
        try:
            try:
                if test is not False:
                    self._as_node(test, may_peel=True)
                return True
            except Mismatch:
                with rehearsal(capturing()), self._watch().trying({}, form_of):
                    self.trace(test, may_require=False)
        except Undecided:
            return False
        self.trace(test)
        return True

    def run(self, test: Any) -> None:
        try:
            self.trace(test)
        except Exception as error:
            if not is_deliberate(error):
                raise
            raise Undecided(f"a loop on a tensor raises {error!r} if it runs") from error

    def trace(self, test: Any, peeled: int = 0, *, may_require: bool = True) -> None:
        if test is False:
            return
        try:
            return self._as_node(test, may_peel=peeled < _MAX_PEELED)
        except Mismatch:
            if peeled == _MAX_PEELED:
                raise

        def apart() -> None:
            watch = self._watch()
            again = self._step()
            try:
                self.trace(again, peeled + 1, may_require=may_require)
            except (IndexError, ValueError) as error:
                # The next iteration may never run, so its counter may be past the end of a tensor.
                if again is True or is_deliberate(error) or not _hide_counters(watch):
                    raise
                self.trace(again, peeled + 1, may_require=may_require)
            finished.append(True)

        finished: list[bool] = []
        if test is not True:
            try:
                return fork(test, apart, nothing, self._watch())
            except Mismatch as error:
                if not finished or not may_require:
                    raise
                require(test, f"'the loop runs at least once' ({error})")
        apart()

    def _as_node(self, test: Any, *, may_peel: bool) -> None:
        watch = self._watch()
        forms: dict[Slot, Form] = {}
        starts: dict[Slot, Form] = {}

        def body(*tensors: Any) -> tuple[Any, list[Any]]:
            seen: dict[Slot, Form] = {}
            with watch.trying(seen, form_of):
                put_all(forms, tensors, watch, starts)
                again = self._step()
                seen.update({slot: form_of(slot.now()) for slot in forms})
            wider = {}
            for slot, form in seen.items():
                start = starts.setdefault(slot, form_of(slot.before()))
                wider[slot] = join_slot(slot, forms.get(slot, start), form)
                if may_peel and _starts_late(start, wider[slot]):
                    raise _Unsettled
            if wider != forms:
                forms.update(wider)
                raise _Widened
            return _tensor(again), all_leaves(forms, seen)

        for _ in range(_MAX_TRACES):
            try:
                last = capture.loop(capturing(), _tensor(test), all_leaves(forms, starts), body)
            except _Widened:
                continue
            put_all(forms, last, watch, starts)
            return
        raise Undecided("what a loop on a tensor changes differs each time that it is traced")


def _hide_counters(watch: Watch) -> bool:
    """Make symbols of the integers that have changed. Return whether there are any."""
    builder = capturing().builder
    counters = [slot for slot in watch.changed() if type(slot.before()) is type(slot.now()) is int]
    for slot in counters:
        builder.hold_size(symbol := Symbol(is_data=True), builder.size_value(slot.now()))
        slot.put(symbol)
    return bool(counters)


def _starts_late(start: Form, form: Form) -> bool:
    """Tell whether something is None or empty at first. Code tends to treat that iteration apart."""
    if isinstance(form, Growing):
        return isinstance(start, Nest) and len(start.parts) == len(form.first)
    return isinstance(form, Optional) and holds(start, None)


def while_(
    test: Callable[[], Any],
    body: Callable[[], None],
    stopped: Callable[[], Any] = _never,
    names: Names = NO_NAMES,
) -> None:
    """`stopped` tells whether the body has left the loop."""
    tested = None

    def condition() -> Any:
        nonlocal tested
        tested = None
        if (stop := stopped()) is not False:
            return branch(stop, _never, lambda: truth(test()))
        tested = test()
        return truth(tested)

    def step() -> Any:
        body()
        return condition()

    loop = _Loop(step, [test, body, stopped], names)
    again, unrolled = condition(), 0
    while again is True:
        if isinstance(tested, Tensor) and capturing():  # a constant
            if unrolled == 0 and loop.attempt(True):
                return
            if (unrolled := unrolled + 1) > _MAX_UNROLLED:
                break
        again = step()
    loop.run(again)


def for_(
    items: Any, body: Callable[[Any], None], stopped: Callable[[], Any] = _never, names: Names = NO_NAMES
) -> None:
    if is_open(items):
        return _Loop.run(*_counted(items, 0, body, stopped, names))
    is_long = isinstance(items, Tensor) and capturing() and items.ndim and items.shape[0] > _FEW_ROWS
    if is_long and _Loop.attempt(*_counted(items, 0, body, stopped, names)):
        return None
    require_own(items)
    guarded = 0
    for done, item in enumerate(items):
        if (stop := stopped()) is False:
            body(item)
        else:
            may_count = guarded == 0 and (type(items) is range or isinstance(items, Tensor))
            if may_count and _Loop.attempt(*_counted(items, done, body, stopped, names)):
                break
            if (guarded := guarded + 1) > _MAX_UNROLLED:
                raise Undecided(
                    f"a loop that a tensor ends goes over more than {_MAX_UNROLLED} Python objects"
                )
            step = functools.partial(body, item)
            fork(truth(stop), nothing, step, Watch([body, step], names))
        if stopped() is True:
            break
    return None


def _counted(
    items: Any, done: int, body: Callable[[Any], None], stopped: Callable[[], Any], names: Names
) -> tuple[_Loop, Any]:
    """Return the loop over a sequence from position `done` on, and its first condition."""
    steps = steps_of(items)
    position: Any = done

    def condition() -> Any:
        if known(position, steps.length):
            is_inside = position < steps.length
        else:
            sizes = [wrap(capturing().size_as_tensor(size)) for size in (position, steps.length)]
            is_inside = truth(sizes[0] < sizes[1])
        goes_on = negated(stopped())
        if type(is_inside) is bool or type(goes_on) is bool:
            return (is_inside and goes_on) if type(is_inside) is bool else (goes_on and is_inside)
        return truth(is_inside & goes_on)

    def step() -> Any:
        nonlocal position
        body(steps.at(position))
        position += 1
        return condition()

    return _Loop(step, [body, stopped, condition], names), condition()


def collected(items: Any, comprehension: Callable[[Any], Any]) -> Any:
    """Return a list comprehension or a generator expression over `items`."""
    if not is_open(items):
        require_own(items)
        return comprehension(items)
    found: list[Any] = []
    for_(items, lambda item: found.extend(comprehension([item])))
    return found
