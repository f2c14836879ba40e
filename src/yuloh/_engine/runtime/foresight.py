"""The limit on a `while`'s steps, and proofs that it would be passed, so that nobody waits for that."""

from __future__ import annotations

import enum
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..base import limits
from ..base.dtypes import INTEGERS
from ..eager.device_array import on_host
from ..ir import Block, Node, Value
from ..kernels.elements import Recipe

# A look costs about a millisecond, so a loop gets none before this many steps or seconds.
_FREE_STEPS, _FREE_SECONDS = 1024, 0.5

Run = Callable[[Block, list[Any]], list[Any]]  # runs a part of a loop's body on data


class _Course(enum.Enum):
    """How a value moves from step to step."""

    FIXED = enum.auto()
    LINEAR = enum.auto()
    SWITCH = enum.auto()  # a truth that changes once at most
    SPAN = enum.auto()  # a truth that holds for one unbroken run of steps
    OTHER = enum.auto()


_KEEP_COURSE = frozenset({"assign", "reshape", "squeeze", "unsqueeze"})
_SUMS = frozenset({"add", "subtract", "scale", "increment"})
_ORDERINGS = frozenset({"less_than", "less_equal", "greater_than", "greater_equal"})


class StepLimit:
    """Counts the steps of one run of a loop."""

    def __init__(self, body: Block, run: Run) -> None:
        self._body, self._run = body, run
        self._steps, self._most = 0, limits.LOOP_STEPS.value()
        self._next_look = min(16, self._most)
        self._start = time.monotonic()
        self._foresight: _Foresight | None = None

    def admit(self, values: Sequence[Any]) -> None:
        """Take the values that the next step starts from, and raise if the loop must stop."""
        if (steps := self._steps) == self._next_look:
            if objection := self._objection(values):
                raise ValueError(
                    f"while: the loop is stopped after {steps:,} steps: {objection}. "
                    f"{limits.LOOP_STEPS.advice()}"
                )
            self._next_look = min(2 * steps, self._most)
        self._steps += 1

    def _objection(self, values: Sequence[Any]) -> str | None:
        if self._steps == self._most:
            return "it has not ended"
        if self._steps < _FREE_STEPS and time.monotonic() - self._start < _FREE_SECONDS:
            return None
        self._foresight = self._foresight or _Foresight(self._body, self._run)
        return self._foresight.objection(values, self._most - self._steps)


class _Foresight:
    """Watches what a loop's condition depends on, for one run. Where it has no proof, it says nothing."""

    def __init__(self, body: Block, run: Run) -> None:
        self._positions, self._part = _deciding_part(body)
        self._run = run
        self._is_pure = not any(node.op.random or node.op.edition for node in self._part.walk())
        self._earlier: list[Any] | None = None

    def objection(self, values: Sequence[Any], steps_left: int) -> str | None:
        """Say why the loop will not end in time, given the values that its next step starts from."""
        state = on_host([values[position] for position in self._positions])
        if not self._is_pure or not all(isinstance(item, np.ndarray) for item in state):
            return None
        earlier, self._earlier = self._earlier, [(item.shape, item.dtype, item.tobytes()) for item in state]
        if earlier == self._earlier:
            return "it would never end, as what its condition depends on has stopped changing or goes round"
        if (counting := _counting(self._part)) and self._still_holds(counting, state, steps_left):
            return "its counter would not reach the bound in time"
        return None

    def _still_holds(self, counting: Block, state: list[Any], steps_left: int) -> bool:
        """A condition that holds after the next step and after the last one holds between them too.

        That is so only while no counter overflows, nor any sum that is made from one.
        """

        def step(values: list[Any]) -> tuple[bool, list[Any], list[Any]]:
            holds, *results = on_host(self._run(counting, values))
            return bool(np.all(holds)), results[: len(state)], results

        holds, following, sums = step(state)
        strides = _strides(state, following)
        if strides is None or not any(map(np.any, strides)) or not holds:
            return False
        last = []
        for item, stride in zip(state, strides, strict=True):
            if np.any(stride):
                reach, bounds = item.astype(object) + stride * (steps_left - 1), np.iinfo(item.dtype)
                if not np.all((bounds.min <= reach) & (reach <= bounds.max)):
                    return False
                item = np.array(reach, item.dtype)
            last.append(item)
        holds, after_last, last_sums = step(last)
        return (
            holds
            and _are_multiples(_strides(last, after_last), strides, 1)
            and _are_multiples(_strides(sums, last_sums), _strides(sums, step(following)[2]), steps_left - 1)
        )


def _are_multiples(moves: list[Any] | None, strides: list[Any] | None, steps: int) -> bool:
    if moves is None or strides is None:
        return False
    return all(np.array_equal(move, stride * steps) for move, stride in zip(moves, strides, strict=True))


def _strides(before: list[Any], after: list[Any]) -> list[Any] | None:
    """Return how far each value moved, in Python's integers, unless one moved that is not an integer."""
    strides = []
    for old, new in zip(before, after, strict=True):
        if (old.shape, old.dtype) != (new.shape, new.dtype):
            return None
        if old.dtype in INTEGERS:
            strides.append(new.astype(object) - old.astype(object))
        elif old.tobytes() == new.tobytes():
            strides.append(0)
        else:
            return None
    return strides


def _deciding_part(body: Block) -> tuple[list[int], Block]:
    """Return which of a loop's values its condition ever depends on, and the body cut down to those."""
    following = dict(zip(body.args, body.results[1:], strict=True))
    producers = {value: node for node in body.nodes for value in node.outputs}
    needed: set[Value | Node] = set()
    pending = body.results[:1]
    while pending:
        if (value := pending.pop()) not in needed:
            needed.add(value)
            if value in following:
                pending.append(following[value])
            elif value in producers:
                needed.add(producers[value])
                pending += producers[value].reads()
    positions = [position for position, arg in enumerate(body.args) if arg in needed]
    args, nodes = [body.args[at] for at in positions], [node for node in body.nodes if node in needed]
    return positions, Block(args, nodes, [body.results[0], *map(following.__getitem__, args)])


def _counting(part: Block) -> Block | None:
    """If a loop only adds to its values and compares them with bounds, return it with its sums exposed."""
    pairs = list(zip(part.args, part.results[1:], strict=True))
    courses = {arg: _Course.LINEAR for arg, following in pairs if following is not arg}
    inner_sums = []
    for node in part.nodes:
        given = [courses.get(value, _Course.FIXED) for value in node.reads()]
        if node.op.name == "fused":
            steps = node.args["recipe"].steps
            for count, step in enumerate(steps, 1):
                given.append(_course_of(step.op, [given[index] for index in step.inputs]))
                if given[-1] is _Course.LINEAR:
                    shorter = node.args | {"recipe": Recipe(steps[:count])}
                    inner_sums.append(Node(node.op, shorter, (Value(None),)))
            course = given[-1]
        elif any(courses.get(value, _Course.FIXED) is not _Course.FIXED for value in _attributes(node)):
            course = _Course.OTHER
        else:
            course = _course_of(node.op.name, given)
        courses.update(dict.fromkeys(node.outputs, course))
    condition, *following = (courses.get(value, _Course.FIXED) for value in part.results)
    if condition not in (_Course.SWITCH, _Course.SPAN) or {*following} - {_Course.FIXED, _Course.LINEAR}:
        return None
    sums = [value for value, course in courses.items() if course is _Course.LINEAR]
    sums += [node.outputs[0] for node in inner_sums]
    return Block(part.args, [*part.nodes, *inner_sums], [*part.results, *sums])


def _attributes(node: Node) -> list[Value]:
    args = [node.args[name] for name in node.computed_attributes()]
    return [item for arg in args for item in (arg if type(arg) is tuple else [arg]) if type(item) is Value]


def _course_of(op_name: str, given: list[_Course]) -> _Course:
    moving = set(given) - {_Course.FIXED}
    if not moving:
        return _Course.FIXED
    if op_name in _KEEP_COURSE:
        return given[0]
    if moving == {_Course.LINEAR} and op_name in _SUMS | _ORDERINGS:
        return _Course.LINEAR if op_name in _SUMS else _Course.SWITCH
    if moving == {_Course.SWITCH} and op_name in ("logical_not", "bitwise_not"):
        return _Course.SWITCH
    if moving <= {_Course.SWITCH, _Course.SPAN} and op_name in ("logical_and", "bitwise_and"):
        return _Course.SPAN
    return _Course.OTHER
