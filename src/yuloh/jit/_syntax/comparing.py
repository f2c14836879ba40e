"""Comparisons whose operands may be symbolic sizes, lists of them, or variables that may be None."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from ..._engine.base.dtypes import FLOAT64, INT64
from ..._engine.ir import Undecided, known, ops
from ..._engine.ir.schema import capturing
from ..._engine.ir.sizes import Symbol, is_whole
from ...tensor._shapes import Size
from ...tensor._tensor import Tensor, wrap
from .branching import both
from .checks import read
from .values import Maybe, Rows, as_kind, has_rows, is_traced, kind_of, negated, truth

# By the name of the AST's class: the operator, and the op.
_ORDERS = {
    "Eq": (operator.eq, "equal"),
    "NotEq": (operator.ne, "not_equal"),
    "Lt": (operator.lt, "less_than"),
    "LtE": (operator.le, "less_equal"),
    "Gt": (operator.gt, "greater_than"),
    "GtE": (operator.ge, "greater_equal"),
}
_OPPOSITES = {"IsNot": "Is", "NotIn": "In"}


def combined(tests: Any, *, decisive: bool) -> Any:
    """`any` if `decisive` is true, and otherwise `all`."""
    traced = []
    for test in map(truth, tests):
        if test is decisive:
            return decisive
        if type(test) is not bool:
            traced.append(test._value)
    op = ops.logical_or if decisive else ops.logical_and
    return as_kind(functools.reduce(op, traced), bool) if traced else not decisive


def has_sizes(value: Any) -> bool:
    return any(map(has_sizes, value)) if isinstance(value, list | tuple) else type(value) is Symbol


def compare(name: str, left: Any, right: Any) -> Any:
    if name in _OPPOSITES:
        return negated(compare(_OPPOSITES[name], left, right))
    if name == "Is":
        return _is(left, right)
    if name == "In":
        if has_rows(right):
            raise Undecided(Rows.reason)
        is_searched = isinstance(right, list | tuple) and (has_sizes(right) or is_traced(left))
        if is_searched or (has_sizes(left) and isinstance(right, Collection)):
            return combined((left is item or compare("Eq", left, item) for item in right), decisive=True)
        return left in right
    function, op = _ORDERS[name]
    if name in ("Eq", "NotEq") and (has_rows(left) or has_rows(right)) and _are_alike(left, right):
        raise Undecided(Rows.reason)
    if not known(left, right):
        return _compare_sizes(function, op, left, right)
    if name in ("Eq", "NotEq") and (has_sizes(left) or has_sizes(right)) and _are_alike(left, right):
        pairs = zip(left, right, strict=False)
        equal = len(left) == len(right) and combined((compare("Eq", *pair) for pair in pairs), decisive=False)
        return equal if name == "Eq" else negated(equal)
    return function(left, right)


def _are_alike(left: Any, right: Any) -> bool:
    """Tell whether two sequences would be equal if their items were."""
    if not isinstance(left, list | tuple) or not isinstance(right, list | tuple):
        return False
    return isinstance(left, list) == isinstance(right, list) or Size in (type(left), type(right))


def _is(left: Any, right: Any) -> Any:
    for one, other in ((left, right), (right, left)):
        if type(one) is Maybe:
            if other is None and one.absent is None:
                return negated(one.present)
            return _is(read(one, "a variable"), other)
        if type(other) is bool and isinstance(one, Tensor) and kind_of(one) is bool:
            return one if other else negated(one)
    return left is right


def _compare_sizes(function: Callable[[Any, Any], Any], op: str, left: Any, right: Any) -> Any:
    tracer = capturing()
    pair = [side.item() if isinstance(side, np.generic) else side for side in (left, right)]
    if any(isinstance(side, Tensor) for side in pair):
        return function(*[side if known(side) else wrap(tracer.size_as_tensor(side)) for side in pair])
    if not all(map(kind_of, pair)):
        return function(left, right)
    if not all(map(is_whole, pair)):
        return as_kind(getattr(ops, op)(*[tracer.size_as_tensor(side, FLOAT64) for side in pair]), bool)
    if known(difference := pair[0] - pair[1]):
        return function(difference, 0)
    return as_kind(getattr(ops, op)(*[tracer.size_as_tensor(side, INT64) for side in pair]), bool)


def chain(left: Any, *links: tuple[str, Callable[[], Any]]) -> Any:
    """`left < middle < right` and the like."""
    (name, operand), *rest = links
    result = compare(name, left, right := operand())
    return both(result, lambda: chain(right, *rest)) if rest else result
