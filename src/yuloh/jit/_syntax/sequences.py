"""Sequences whose length is known only at run time: ranges, tensors' rows, and lists that grow in a loop."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

from ..._engine.base.dtypes import INDICES, INT64
from ..._engine.ir import Undecided, known, ops
from ..._engine.ir.schema import capturing
from ..._engine.ir.sizes import is_whole, larger, smaller
from ...tensor._tensor import Tensor, wrap
from . import rows
from .forms import Growing, Mismatch, Nest, form_of, joined, leaves, rebuilt
from .state import require_own
from .values import Opaque, Rows, as_kind, has_rows, is_traced


class Steps(Opaque):
    """What a `for` statement needs of a sequence."""

    reason = "the length of this sequence is known only at run time, so only a for loop can go through it"

    def __init__(self, length: Any, at: Callable[[Any], Any]) -> None:
        self.length, self.at = length, at


def is_open(items: Any) -> bool:
    """Tell whether the length of `items` is known only at run time."""
    if isinstance(items, Tensor):
        return not known(*items._value.shape[:1])
    return type(items) is Steps or has_rows(items)


def steps_of(items: Any) -> Steps:
    if type(items) is Steps:
        return items
    if type(items) is range:
        return Steps(len(items), lambda at: items.start + at * items.step)
    if isinstance(items, Tensor):
        return Steps(items._value.shape[0], lambda at: wrap(rows.row_of(items._value, at)))
    if has_rows(items):
        run = as_rows(items)
        return Steps(run.count, lambda at: as_kind(rows.item(run, at), run.kind))
    raise Undecided(
        f"a {type(items).__name__} is zipped with a sequence whose length is known only at run time"
    )


def as_rows(items: Any) -> Rows:
    """Return all the items of a growing list as one run."""
    seen = form_of(items)
    try:
        form = joined(Nest(type(items)(), {}), seen)
    except Mismatch as error:
        raise Undecided(f"a list that grows in a loop on a tensor {error}") from None
    assert isinstance(form, Growing)
    run: Rows = rebuilt(form, iter(leaves(form, seen)))[0]
    return run


def length(items: Any) -> Any:
    if has_rows(items):
        return sum(item.count if type(item) is Rows else 1 for item in items)
    return steps_of(items).length if is_open(items) else len(items)


def as_index(value: Any) -> Any:
    if not is_traced(value):
        return operator.index(value)
    size = capturing().size_of(value._value) if isinstance(value, Tensor) else value
    if not is_whole(size):
        raise TypeError("'float' object cannot be interpreted as an integer")
    return size


def range_(*bounds: Any) -> Any:
    if not 0 < len(bounds) < 4 or not any(map(is_traced, bounds)):
        return range(*bounds)
    sizes = [*map(as_index, bounds)]
    if known(*sizes):
        return range(*sizes)
    start, stop, step = (0, sizes[0], 1) if len(sizes) == 1 else (*sizes, 1)[:3]
    if known(step) and step == 0:
        raise ValueError("range() arg 3 must not be zero")
    return Steps(larger(0, _ceiling(stop - start, step)), lambda at: start + at * step)


def _ceiling(top: Any, bottom: Any) -> Any:
    return (top + bottom - 1) // bottom if known(bottom) and bottom > 0 else -(-top // bottom)


def enumerate_(iterable: Any, start: Any = 0) -> Any:
    if not is_open(iterable):
        require_own(iterable)
        return enumerate(iterable, start)
    steps, first = steps_of(iterable), as_index(start)
    return Steps(steps.length, lambda at: (first + at, steps.at(at)))


def zip_(*iterables: Any, strict: bool = False) -> Any:
    if not any(map(is_open, iterables)):
        for iterable in iterables:
            require_own(iterable)
        return zip(*iterables, strict=strict)
    parts = [*map(steps_of, iterables)]
    lengths = [*{id(part.length): part.length for part in parts}.values()]
    for other in lengths[1:] if strict else ():
        sizes = map(capturing().size_as_tensor, (lengths[0], other))
        ops.check_condition(ops.equal(*sizes), None, "'the arguments of zip have one length'")
    return Steps(functools.reduce(smaller, lengths), lambda at: tuple(part.at(at) for part in parts))


def reversed_(items: Any) -> Any:
    if not is_open(items):
        return reversed(items)
    steps = steps_of(items)
    return Steps(steps.length, lambda at: steps.at(steps.length - 1 - at))


class _Indexed:
    def __init__(self, items: Any) -> None:
        self._items = items

    def __getitem__(self, index: Any) -> Any:
        items = self._items
        if type(index) is slice:
            return type(items)([rows.sliced(as_rows(items), index)])
        index = as_index(index)
        if known(index):
            passed = items[: index + 1] if index >= 0 else items[index:]
            if not has_rows(passed):
                return items[index]
            if index == -1:
                items = passed
        steps = steps_of(items)
        if not known(index):
            return steps.at(index + steps.length * -smaller(0, larger(index, -1)))
        return steps.at(index + steps.length if index < 0 else index)


def indexed(items: Any) -> Any:
    """Return what to subscript in place of `items`."""
    return _Indexed(items) if has_rows(items) else items


def stacked(x: Any, axis: int = 0, name: str | None = None) -> Tensor:
    tensor = rows.stacked(as_rows(x))
    return wrap(rows.moved(tensor, _axis_among(axis, tensor.ndim)))


def concatenated(x: Any, axis: int = 0, name: str | None = None) -> Tensor:
    items = [*map(_with_an_axis, x)]
    if any(type(item) is Rows and item.sizes is not None for item in items):
        items = [as_rows(items)]  # by itself, such a run has no shape if it is empty
    pieces = [
        rows.concatenated(item, _axis_among(axis, len(item.shape))) if type(item) is Rows else item._value
        for item in items
    ]
    return wrap(ops.concat(pieces, axis) if len(pieces) > 1 else pieces[0])


def split(x: Tensor, num_or_sections: Any, axis: int = 0, name: str | None = None) -> list[Any]:
    sections = ops.flatten(rows.stacked(as_rows(num_or_sections)), 0, -1)
    if sections.dtype not in INDICES:
        raise TypeError(f"split: the sections must be whole numbers, not {sections.dtype.name}.")
    return [rows.split(x._value, ops.cast(sections, INT64), _axis_among(axis, x.ndim))]


def _with_an_axis(item: Any) -> Any:
    """As in `concat`, a 0-D tensor is one element."""
    if type(item) is Rows:
        return item if item.shape else Rows(item.kind, ops.unsqueeze(item.elements, [1]))
    return item if item._value.ndim else wrap(ops.unsqueeze(item._value, [0]))


def _axis_among(axis: int, rank: int) -> int:
    if not -rank <= (axis := operator.index(axis)) < rank:
        raise ValueError(f"Axis {axis} is out of range for a result of {rank} axes.")
    return axis % rank


def summed(items: Any) -> Any:
    run = as_rows(items) if has_rows(items) else Rows(Tensor, items._value)
    total = rows.summed(run)
    is_count = total.dtype in INDICES and run.kind is not Tensor
    return as_kind(total, int if is_count else run.kind)
