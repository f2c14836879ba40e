"""The form of a value: its nesting, and which of its parts differ between the paths through a function.

`form_of` takes a snapshot, and `joined` covers two forms. The parts that differ travel through a branch or a
loop as tensors: `leaves` takes them out of a snapshot, and `rebuilt` makes a value from them.
"""

from __future__ import annotations

import copy
import dataclasses
import operator
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from ..._engine.base.dtypes import BOOL, FLOAT64, INT64
from ..._engine.capture.control import filler
from ..._engine.ir import TensorType, Undecided, known, ops, unknown
from ..._engine.ir.builder import covering
from ..._engine.ir.schema import capturing
from ..._engine.ir.sizes import same
from ...tensor._tensor import Tensor
from ...utils import _nests
from .rows import packed, unpacked
from .values import ANY, UNDEFINED, ItemShape, Maybe, Rows, as_kind, kind_of

_DTYPES: dict[type, Any] = {bool: BOOL, int: INT64, float: FLOAT64}
_KINDS = [bool, int, float, Tensor]  # each covers those before it


class Mismatch(Undecided):
    """Two values have no common form."""


@dataclass(eq=False)
class Atom:
    value: Any


@dataclass(eq=False)
class Varying:
    kind: type
    type: Any


@dataclass(eq=False)
class Nest:
    value: Any
    parts: dict[Any, Form]
    is_new: bool = False  # if not, this is the object `value` itself


@dataclass(eq=False)
class Growing:
    """A list or tuple: some items of their own, and then any number of rows."""

    container: type
    first: list[Form]
    row: Varying
    shape: ItemShape


@dataclass(eq=False)
class Optional:
    absent: Any
    inner: Form
    source: Maybe | None = None


Form: TypeAlias = Atom | Varying | Nest | Growing | Optional
_ANYTHING = Atom(ANY)


def parts_of(value: Any) -> dict[Any, Any] | None:
    """Return the items of a nest by key, or None for anything else."""
    if isinstance(value, list | tuple):
        return dict(enumerate(value))
    if isinstance(value, dict):
        return dict(value)
    is_record = isinstance(value, SimpleNamespace) or dataclasses.is_dataclass(type(value))
    return dict(vars(value)) if is_record and hasattr(value, "__dict__") else None


def form_of(value: Any, path: tuple[int, ...] = ()) -> Form:
    if type(value) is Maybe:
        return Optional(value.absent, form_of(value.value), value)
    if id(value) in path or (parts := parts_of(value)) is None:
        return Atom(value.item() if isinstance(value, np.integer | np.floating | np.bool_) else value)
    return Nest(value, {key: form_of(part, (*path, id(value))) for key, part in parts.items()})


def holds(form: Form, value: Any) -> bool:
    return isinstance(form, Atom) and form.value is value


def is_same(first: Any, second: Any) -> bool:
    """Tell whether two values can stand for each other."""
    if first is second or type(first) is not type(second):
        return first is second
    if isinstance(first, Tensor):
        return first._value is second._value
    return isinstance(first, int | float | complex | str | bytes | range) and repr(first) == repr(second)


def _described(form: Form) -> str:
    if isinstance(form, Atom) and isinstance(form.value, Tensor):
        return f"a tensor of {form.value._value.type}"
    if isinstance(form, Atom):
        return "undefined" if form.value is UNDEFINED else f"{form.value!r:.40}"
    if isinstance(form, Varying):
        return f"a tensor of {form.type}" if form.kind is Tensor else f"a number ({form.kind.__name__})"
    if isinstance(form, Nest):
        return f"a {type(form.value).__name__} of {len(form.parts)} items"
    return "a growing list" if isinstance(form, Growing) else "perhaps None"


def _mismatch(first: Form, second: Form) -> Mismatch:
    return Mismatch(f"is {_described(first)} on one path, and {_described(second)} on another")


def _varying(form: Form) -> Varying | None:
    if isinstance(form, Atom) and (kind := kind_of(form.value)):
        return Varying(kind, form.value._value.type if kind is Tensor else TensorType((), _DTYPES[kind]))
    return form if isinstance(form, Varying) else None


def _is_rows(form: Form) -> bool:
    return isinstance(form, Atom) and type(form.value) is Rows


def _row(form: Form) -> Varying | None:
    if isinstance(form, Atom) and type(rows := form.value) is Rows:
        shape = tuple(unknown() if size is None else size for size in rows.shape)
        return Varying(rows.kind, TensorType(shape, rows.elements.dtype))
    return _varying(form)


def _loosened(form: Form) -> Form:
    """Return a form that holds nothing of the block in which `form` was seen."""
    if isinstance(form, Atom):
        is_fixed = known(form.value) and not isinstance(form.value, Tensor)
        return form if is_fixed else _varying(form) or form
    if isinstance(form, Nest) and any(map(_is_rows, form.parts.values())):
        return _loosened(_grown(form, form))
    if isinstance(form, Nest):
        parts = {key: _loosened(part) for key, part in form.parts.items()}
        return form if parts == form.parts else Nest(form.value, parts, True)
    if isinstance(form, Growing):
        return Growing(form.container, [*map(_loosened, form.first)], form.row, form.shape)
    return Optional(form.absent, _loosened(form.inner)) if isinstance(form, Optional) else form


def joined(first: Form, second: Form, *, may_lack: bool = False) -> Form:
    """Return a form that covers both: `first` itself, if it does. `second` is a snapshot."""
    if holds(second, ANY):
        return first if holds(first, ANY) else _loosened(first)
    if holds(first, ANY):
        return _loosened(second)
    if isinstance(first, Atom) and isinstance(second, Atom) and is_same(first.value, second.value):
        return first
    if may_lack and any(_absent(form) is not ANY for form in (first, second)):
        return _optional(first, second)
    if isinstance(first, Nest | Growing) and isinstance(second, Nest):
        return _nested(first, second)
    return _number_or_tensor(first, second, _varying(first), _varying(second))


def _number_or_tensor(first: Form, second: Form, one: Varying | None, two: Varying | None) -> Varying:
    if one is None or two is None:
        raise _mismatch(first, second)
    narrow, wide = (two, one) if _KINDS.index(two.kind) <= _KINDS.index(one.kind) else (one, two)
    if narrow.kind is Tensor and covering(one.type, two.type) is None:
        if vector := _vector_for_number(one, two):
            return vector
        raise _mismatch(first, second)
    if wide.kind is Tensor and wide.type.dtype.kind in {int: "b", float: "iub"}.get(narrow.kind, ""):
        raise _mismatch(first, second)
    return wide


def _vector_for_number(one: Varying, two: Varying) -> Varying | None:
    """Older programs mix 0-D tensors with vectors of one, and an export has no eager mode to turn to."""
    number, vector = sorted((one, two), key=lambda form: form.type.ndim)
    if capturing().taping or number.type.ndim or vector.type != TensorType((1,), number.type.dtype):
        return None
    warnings.warn(
        "A tensor has no axes on one path through a branch or loop, and shape [1] on another. "
        "The exported model gives it shape [1] on both.",
        stacklevel=1,
    )
    return vector


def _absent(form: Form) -> Any:
    if isinstance(form, Optional):
        return form.absent
    return None if holds(form, None) else UNDEFINED if holds(form, UNDEFINED) else ANY


def _inner(form: Form) -> Form:
    return form.inner if isinstance(form, Optional) else form if _absent(form) is ANY else _ANYTHING


def _optional(first: Form, second: Form) -> Form:
    if isinstance(first, Optional) and isinstance(second, Optional) and first.source is second.source:
        return first
    absent = None if _absent(first) is None or _absent(second) is None else UNDEFINED
    if holds(inner := joined(_inner(first), _inner(second)), ANY):
        return first if holds(first, None) else second
    is_covered = isinstance(first, Optional) and first.source is None and first.absent is absent
    return first if is_covered and inner is _inner(first) else Optional(absent, inner)


def _nested(first: Nest | Growing, second: Nest) -> Form:
    if isinstance(first, Growing):
        return _grown(first, second)
    if first.value is second.value and not first.is_new:
        return first
    is_sequence = all(isinstance(form.value, list | tuple) for form in (first, second))
    is_alike = isinstance(first.value, type(second.value)) or isinstance(second.value, type(first.value))
    if not is_alike:
        raise _mismatch(first, second)
    if first.parts.keys() != second.parts.keys() or any(
        (_is_rows(part) or _is_rows(second.parts[key]))
        and not (isinstance(other := second.parts[key], Atom) and holds(part, other.value))
        for key, part in first.parts.items()
    ):
        if not is_sequence:
            raise _mismatch(first, second)
        return _grown(first, second)
    parts = {key: joined(part, second.parts[key]) for key, part in first.parts.items()}
    return first if first.is_new and parts == first.parts else Nest(first.value, parts, True)


def _grown(first: Nest | Growing, second: Nest) -> Growing:
    others = [*second.parts.values()]
    if isinstance(first, Growing):
        own, count, container = [*first.first, first.row], len(first.first), first.container
    else:
        own, container = [*first.parts.values()], type(first.value)
        count = _count_apart(own, others)
    rest = [*map(_row, own[count:] + others[count:])]
    if container not in (list, tuple) or len(others) < count or any(map(_is_rows, others[:count])):
        raise _mismatch(first, second)
    row = rest[0]
    for other in rest:
        if row is None or other is None or (row.kind is Tensor) != (other.kind is Tensor):
            raise Mismatch("changes its length, and its items are not all tensors or all numbers")
        row = _number_or_tensor(row, other, row, other)
    assert row is not None
    shapes = [other.type.shape for other in rest if other and other.type.ndim == row.type.ndim]
    shapes += [first.shape] if isinstance(first, Growing) and len(first.shape) == row.type.ndim else []
    shape = tuple(map(_shared_size, zip(*shapes, strict=True)))
    parts = [*map(joined, own[:count], others[:count])]
    if not isinstance(first, Growing) or first.row is not row or parts != first.first:
        return Growing(container, parts, row, shape)
    return first if all(map(operator.is_, shape, first.shape)) else Growing(container, parts, row, shape)


def _shared_size(sizes: tuple[Any, ...]) -> Any:
    """Return the size that all items have on an axis, or None if they may differ.

    One that only a branch can measure is of no use after it. One that a loop's body makes is new each time
    that the body is traced, and so differs from itself.
    """
    size = sizes[-1]
    if any(other is None or not same(other, size) for other in sizes):
        return None
    return size if capturing().builder.can_measure(size) else None


def _count_apart(own: list[Form], others: list[Form]) -> int:
    """Return how many leading items are not to be stacked with those that follow."""
    if starts := [at for items in (own, others) for at, item in enumerate(items) if _is_rows(item)]:
        return min(*starts, len(own), len(others))
    last = _row(max(own, others, key=len)[-1])

    def fits(form: Form) -> bool:
        row = _row(form)
        if row is None or last is None or row.type.dtype != last.type.dtype:
            return False
        return row.type.ndim == last.type.ndim and all(map(same, row.type.shape, last.type.shape))

    count = min(len(own), len(others))
    while count and fits(own[count - 1]) and fits(others[count - 1]):
        count -= 1
    return count


def leaves(form: Form, seen: Form) -> list[Any]:
    """Return the engine tensors for the parts of the snapshot `seen` that vary in `form`."""
    if isinstance(form, Varying):
        assert isinstance(seen, Atom)
        return [_tensor(form, seen.value)]
    if isinstance(form, Optional) and form.source is None:
        source = seen.source if isinstance(seen, Optional) else None
        present = source.present if source is not None else _absent(seen) is ANY
        return [_tensor(Varying(bool, TensorType((), BOOL)), present), *leaves(form.inner, _inner(seen))]
    parts = seen.parts if isinstance(seen, Nest) else {}
    if isinstance(form, Nest) and form.is_new:
        return [leaf for key, part in form.parts.items() for leaf in leaves(part, parts.get(key, _ANYTHING))]
    if isinstance(form, Growing):
        first = [
            leaf for at, part in enumerate(form.first) for leaf in leaves(part, parts.get(at, _ANYTHING))
        ]
        rest = [part.value for part in [*parts.values()][len(form.first) :] if isinstance(part, Atom)]
        items = [item if type(item) is Rows else _tensor(form.row, item) for item in rest]
        return [*first, *packed(items, form.shape, form.row.type.dtype)]
    return []


def _tensor(form: Varying, value: Any) -> Any:
    tracer = capturing()
    if value is ANY:
        return tracer.tensor_of(filler(tracer, form.type))
    if kind_of(value) is Tensor:
        return value._value if value._value.ndim == form.type.ndim else ops.reshape(value._value, [1])
    dtype = form.type.dtype
    tensor = value._value if isinstance(value, Tensor) else tracer.size_as_tensor(value, dtype)
    tensor = tensor if tensor.dtype == dtype else ops.cast(tensor, dtype)
    return ops.reshape(tensor, [1] * form.type.ndim) if form.type.ndim else tensor


def rebuilt(form: Form, tensors: Iterator[Any]) -> Any:
    """Undo `leaves`."""
    if isinstance(form, Varying):
        return as_kind(next(tensors), form.kind)
    if isinstance(form, Optional):
        if form.source is not None:
            return form.source
        present, value = as_kind(next(tensors), bool), rebuilt(form.inner, tensors)
        return value if present is True else Maybe(present, value, form.absent)
    if isinstance(form, Growing):
        first = [rebuilt(part, tensors) for part in form.first]
        return form.container([*first, unpacked(form.row.kind, form.shape, tensors)])
    if isinstance(form, Atom) or not form.is_new:
        return form.value
    parts = {key: rebuilt(part, tensors) for key, part in form.parts.items()}
    if isinstance(form.value, list | tuple):
        return _nests.rebuilt(form.value, parts.values())
    made = copy.copy(form.value)
    for key, part in parts.items():
        operator.setitem(made if isinstance(made, dict) else vars(made), key, part)
    return made
