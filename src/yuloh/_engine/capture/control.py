"""Branches and loops on traced tensors.

A nested block may change outer tensors in place. Those become further results of the node.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from ..base.dtypes import BOOL, FLOAT32, INT64
from ..eager import EagerTensor, Record, is_recording
from ..ir import IF, WHILE, ArrayType, Block, Node, TensorType, Undecided, Value, known, ops, unknown
from ..ir.builder import covering
from ..ir.schema import using
from ..ir.sizes import differ, is_whole, same
from .cells import Cell, Scope

if TYPE_CHECKING:
    from .tracer import Tracer


_MAX_TRACES = 12


class _Traced(NamedTuple):
    """A nested block, the cells that it left changed, and the outer tensors whose origin it changed."""

    block: Block
    scope: Scope
    written: dict[Cell, Value]
    origins: dict[EagerTensor, tuple[bool, Any]]


@contextmanager
def _inside(tracer: Tracer, traced: _Traced) -> Iterator[None]:
    """Trace into a nested block, perhaps again. Afterwards, outer tensors are as they were."""
    scope, outer = traced.scope, tracer.scope
    tracer.scope, scope.is_open = scope, True
    for cell, value in traced.written.items():
        cell.value = value
    for tensor, origin in traced.origins.items():
        tensor.needs_grad, tensor.origin = origin
    try:
        with tracer.builder.inside(traced.block):
            yield
    finally:
        tracer.scope, scope.is_open = outer, False
        for cell, old in scope.old_values.items():
            assert cell.value is not None
            traced.written[cell], cell.value = cell.value, old
        for tensor, origin in scope.old_origins.items():
            traced.origins[tensor] = tensor.needs_grad, tensor.origin
            tensor.needs_grad, tensor.origin = origin


def _start_node(tracer: Tracer) -> None:
    if tracer.scope is tracer.root:
        tracer.entering, tracer.hides_gradient, tracer.nested_since = {}, False, Record("", [], []).time


def _condition(tracer: Tracer, cond: EagerTensor) -> Value:
    value = tracer.read(cond.data)
    if not isinstance(value.type, TensorType):
        return value
    if differ(value.size, 1):
        raise ValueError(f"A condition must be one value, but has shape {list(value.shape)}.")
    with using(tracer.builder):
        return value if value.dtype == BOOL else ops.cast(value, BOOL)


def filler(tracer: Tracer, type: Any) -> Value:
    """Return a value that is never looked at. It has `type`, but for sizes that cannot be told here."""
    with using(tracer.builder):
        if not isinstance(type, TensorType):
            return ops.create_array()
        return ops.full(
            [size if tracer.builder.can_measure(size) else 1 for size in type.shape], 0, type.dtype
        )


@contextmanager
def rehearsal(tracer: Tracer) -> Iterator[None]:
    """Trace into a block that is thrown away."""
    with _inside(tracer, _Traced(Block(), Scope(), {}, {})):
        yield


def _as_value(tracer: Tracer, item: Any, other: Any) -> Value:
    """Return a branch's result as a value. A number, or None for "anything", follows the other branch."""
    if isinstance(item, EagerTensor):
        return tracer.value_of(item)
    if not isinstance(other, EagerTensor):
        numbers = [number for number in (item, other) if number is not None]
        is_flag = all(isinstance(number, bool) for number in numbers)
        dtype = BOOL if is_flag else INT64 if all(map(is_whole, numbers)) else FLOAT32
        return tracer.builder.size_value(0 if item is None else item, dtype)
    if item is None:
        return filler(tracer, other.type)
    if not is_whole(item) and other.dtype.kind in "iub":
        raise Undecided(f"one branch gives a float where the other gives a tensor of {other.dtype.name}")
    with using(tracer.builder):
        value = tracer.builder.size_value(item, other.dtype)
        return ops.reshape(value, [1] * other.ndim) if other.ndim else value


def branch(
    tracer: Tracer,
    cond: EagerTensor,
    if_true: Callable[[], Any],
    if_false: Callable[[], Any],
    align: Callable[[Any, Any], Any] = lambda *both: both,
    *,
    any_types: bool = False,
) -> list[EagerTensor]:
    """Trace both functions, and return tensors that are the results of whichever would run.

    `align` takes what the two returned, and gives two lists of one length. It must call no op, but in
    place of a list it may give a function that does. An item is a tensor, a number, a symbolic size, or None
    where any value will do. Only with `any_types` may two tensors differ in rank or dtype.
    """
    test = _condition(tracer, cond)
    sides = [_Traced(Block(), Scope(), {}, {}) for _ in range(2)]
    _start_node(tracer)
    returned = []
    for side, function in zip(sides, (if_true, if_false), strict=True):
        with _inside(tracer, side):
            returned.append(function())
    aligned = []
    for side, items in zip(sides, align(*returned), strict=True):
        with _inside(tracer, side):
            aligned.append(items() if callable(items) else items)
    first, second = aligned
    differing = [index for index, item in enumerate(first) if not _is_shared(item, second[index])]
    cells = [*(sides[0].written | sides[1].written)]
    changed = [*(sides[0].origins | sides[1].origins)]
    needs_grad = [False] * len(differing)
    for side, own, other in ((sides[0], first, second), (sides[1], second, first)):
        with _inside(tracer, side):
            side.block.results = [_as_value(tracer, own[index], other[index]) for index in differing]
            side.block.results += _cell_values(tracer, cells, changed)
            for position, index in enumerate(differing):
                needs_grad[position] |= isinstance(own[index], EagerTensor) and own[index].needs_grad
    pairs = [*zip(sides[0].block.results, sides[1].block.results, strict=True)]
    results = [Value(covering(one.type, two.type)) for one, two in pairs]
    for (one, two), result in zip(pairs, results, strict=True):
        if result.type is None and one.type is not None and two.type is not None and not any_types:
            raise Undecided(
                f"the branches give tensors of different rank or dtype: {one.type} and {two.type}"
            )
    node = Node(IF, {"cond": test}, (results,), (sides[0].block, sides[1].block))
    merged = dict(zip(differing, _finish(tracer, node, needs_grad, cells, changed), strict=True))
    for index, tensor in merged.items():
        _share_memory(tensor, [first[index], second[index]])
    return [merged.get(index, item) for index, item in enumerate(first)]


def _share_memory(result: EagerTensor, sources: list[Any]) -> None:
    """A result may be an outer tensor itself. Then a write to either leaves the other out of date."""
    cells = [item.data for item in sources if isinstance(item, EagerTensor) and item.data.scope.is_open]
    if cells:
        memory = max((cell.memory for cell in cells), key=lambda memory: memory.home is not None)
        result.data.memory, result.data.version = memory, memory.version


def _is_shared(first: Any, second: Any) -> bool:
    return first is second and isinstance(first, EagerTensor)


def _cell_values(tracer: Tracer, cells: list[Cell], changed: list[EagerTensor]) -> list[Value]:
    owners = {tensor.data: tensor for tensor in changed}
    return [tracer.value_of(owners[cell]) if cell in owners else tracer.read(cell) for cell in cells]


def loop(
    tracer: Tracer,
    cond: EagerTensor,
    values: Sequence[EagerTensor],
    body: Callable[..., tuple[EagerTensor, Sequence[EagerTensor]]],
    *,
    any_types: bool = False,
) -> list[EagerTensor]:
    """Trace `while cond: cond, values = body(*values)`, and return the last values.

    `body` is traced again whenever it turns out to change a size, or an outer tensor. Only with `any_types`
    may it change a rank or dtype.
    """
    test = _condition(tracer, cond)
    types = [tensor.type for tensor in values]
    needs_grad = [tensor.needs_grad for tensor in values]
    cells: list[Cell] = []
    changed: list[EagerTensor] = []
    loose: set[int] = set()  # the sizes that change from one iteration to the next
    _start_node(tracer)
    for _ in range(_MAX_TRACES):
        traced = _Traced(Block([Value(type) for type in types + [c.type for c in cells]]), Scope(), {}, {})
        with _inside(tracer, traced):
            args = [tracer.tensor_of(value) for value in traced.block.args[: len(values)]]
            _enter_iteration(tracer, traced.block.args, args, needs_grad, cells, changed)
            again, results = body(*args)
            yielded = [tracer.value_of(tensor) for tensor in results]
            flags = [old or new.needs_grad for old, new in zip(needs_grad, results, strict=True)]
            traced.block.results = [_condition(tracer, again), *yielded]
            traced.block.results += _cell_values(tracer, cells, changed)
            mutated = [own for own, arg in zip(values, args, strict=True) if arg.data.memory.version]
        wider = [_widened(type, new.type, loose, any_types) for type, new in zip(types, yielded, strict=True)]
        is_settled = all(new is old for new, old in zip(wider, types, strict=True)) and flags == needs_grad
        if is_settled and len(traced.written) == len(cells) and len(traced.origins) == len(changed):
            break
        types, needs_grad = wider, flags
        cells, changed = (
            [*dict.fromkeys([*cells, *traced.written])],
            [*dict.fromkeys([*changed, *traced.origins])],
        )
    else:
        raise Undecided("what a loop changes in place differs each time that it is traced")
    # No node is added here: this only notes which of the first values need a gradient.
    with _inside(tracer, _Traced(tracer.builder.block, Scope(), {}, {})):
        starts = [*map(tracer.value_of, values), *_cell_values(tracer, cells, changed)]
    for tensor in mutated:
        if tensor.data.memory.home is not None and tracer.names is None:
            raise Undecided(
                "a loop changes a tensor from outside the function in place, and rebinds its name"
            )
        tensor.data.memory.version += 1
    outputs = [Value(_renewed(type, start.type)) for type, start in zip(types, starts, strict=False)]
    outputs += [Value(cell.type) for cell in cells]
    node = Node(WHILE, {"cond": test, "values": starts}, (outputs,), (traced.block,))
    return _finish(tracer, node, needs_grad, cells, changed)


def _enter_iteration(
    tracer: Tracer,
    values: list[Value],
    args: list[EagerTensor],
    needs_grad: list[bool],
    cells: list[Cell],
    changed: list[EagerTensor],
) -> None:
    for tensor, value, flag in zip(args, values, needs_grad, strict=False):
        if flag:
            tracer.mark_untaped(tensor, value)
    carried = dict(zip(cells, values[len(args) :], strict=True))
    for cell, value in carried.items():
        tracer.write(cell, value)
    for tensor in changed:
        tracer.scope.old_origins[tensor] = tensor.needs_grad, tensor.origin
        if tensor.data in carried:
            tracer.mark_untaped(tensor, carried[tensor.data])


def _widened(old: Any, new: Any, loose: set[int], any_types: bool) -> Any:
    """Return `old` itself if it covers `new` too."""
    if old is None or (isinstance(old, ArrayType) and isinstance(new, ArrayType)):
        return old
    if (both := covering(old, new)) is None:
        if not any_types:
            raise Undecided(f"a loop changes the rank or dtype of a variable, from {old} to {new}")
        return None
    assert isinstance(both, TensorType)
    shape = list(old.shape)
    for axis, size in enumerate(shape):
        if not same(size, new.shape[axis]) and (known(size) or size not in loose):
            shape[axis] = both.shape[axis]
            loose.add(shape[axis])
    return old if all(map(same, shape, old.shape)) else TensorType(tuple(shape), old.dtype)


def _renewed(type: Any, start: Any) -> Any:
    if not isinstance(type, TensorType) or not isinstance(start, TensorType):
        return type
    pairs = zip(type.shape, start.shape, strict=True)
    return TensorType(tuple(size if same(size, first) else unknown() for size, first in pairs), type.dtype)


def _finish(
    tracer: Tracer, node: Node, needs_grad: list[bool], cells: list[Cell], changed: list[EagerTensor]
) -> list[EagerTensor]:
    """Add the node, give outer tensors their new values, and put the whole on the tape."""
    from .control_gradient import ControlRecord  # it replays nodes, which leads back here

    tracer.builder.block.nodes.append(node)
    tensors = [tracer.tensor_of(value) for value in node.outputs]
    new = dict(zip(cells, tensors[len(needs_grad) :], strict=True))
    changed = [tensor for tensor in changed if tensor.data in new]
    flags = needs_grad + [any(tensor.data is cell for tensor in changed) for cell in cells]
    positions = [position for position, flag in enumerate(flags) if flag and is_recording()]
    if not tracer.taping or tracer.scope is not tracer.root:
        for position in positions:
            tracer.mark_untaped(tensors[position], node.outputs[position])
    elif positions:
        ControlRecord(tracer, node, positions, [tensors[position] for position in positions])
    for cell, value in zip(cells, node.outputs[len(needs_grad) :], strict=True):
        value.type = cell.type
        tracer.write(cell, value)
    for tensor in changed:
        tracer.take_origin(tensor, new[tensor.data])
    return tensors[: len(needs_grad)]
