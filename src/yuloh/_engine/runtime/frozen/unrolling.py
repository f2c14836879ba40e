"""Plans a whole block. Branches are taken and loops unrolled, and a tensor array is a list of views."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...eager import evaluate
from ...ir import IF, ArrayType, Block, Node, Op, Value, ops
from ...ir.schema import using
from ..planning.planner import CannotPlan
from ..planning.regions import Backend, Partitioner, Region, has_arrays
from ..planning.tasks import Task
from ..planning.views import View
from .planner import FrozenPlanner

_MOST_TURNS = 4096  # of all loops together

_Scope = dict[Value, Any]


class _Cutter(Partitioner):
    """Leaves the nodes between regions as they are."""

    def _between(self, node: Node) -> Any:
        return node


class Unroller:
    """A block and those nested in it, cut once into the regions that a predictor would plan."""

    def __init__(self, root: Block, backend: Backend) -> None:
        cutter = _Cutter(root, backend)
        blocks = [root, *(block for node in root.walk() for block in node.blocks)]
        self._root = root
        self._steps: dict[Block, list[Any]] = {block: cutter.steps(block) for block in blocks}

    def plan(self, planner: FrozenPlanner, args: Sequence[Any]) -> list[Any]:
        """Schedule the block, and return its results. After `CannotPlan`, the planner knows why."""
        with using(planner):
            return _Walk(planner, self._steps).block(self._root, args)


class _Walk:
    def __init__(self, planner: FrozenPlanner, steps: dict[Block, list[Any]]) -> None:
        self._planner, self._steps = planner, steps
        self._scope: _Scope = {}
        self._turns = itertools.count(1)

    def block(self, block: Block, args: Sequence[Any]) -> list[Any]:
        self._scope.update(zip(block.args, args, strict=True))
        for step in self._steps[block]:
            if isinstance(step, Region):
                step.plan_into(self._planner, self._scope)
            elif step.blocks:
                self._scope.update(zip(step.outputs, self._control_flow(step), strict=True))
            elif has_arrays(step):
                self._scope.update(zip(step.outputs, self._array_op(step), strict=True))
            else:
                Task(step, None).plan(self._planner, self._scope)
        return [*map(self._view_of, block.results)]

    def _view_of(self, value: Value) -> Any:
        return self._scope[value] if value.data is None else _each(self._planner.weight, value.data)

    def _refuse(self, op: Op, reason: str) -> CannotPlan:
        self._planner.refuse(op.name, reason)
        return CannotPlan()

    def _control_flow(self, node: Node) -> list[Any]:
        args = node.map_args(self._view_of)
        if node.op is IF:
            return self.block(node.blocks[0 if self._holds(node.op, args["cond"]) else 1], [])
        cond, values = args["cond"], args["values"]
        while self._holds(node.op, cond):
            if next(self._turns) > _MOST_TURNS:
                raise self._refuse(node.op, f"loops are unrolled, and these turn over {_MOST_TURNS} times")
            cond, *values = self.block(node.blocks[0], values)
        return values

    def _holds(self, op: Op, cond: View) -> bool:
        if cond.size != 1:
            raise ValueError(f"{op.name}: the condition must be one value, but has shape {list(cond.shape)}.")
        if cond.data is None:
            raise self._refuse(op, "its condition depends on the data")
        return bool(cond.data.item())

    def _array_op(self, node: Node) -> list[Any]:
        op, args = node.op, node.map_args(self._view_of)
        for name in node.computed_attributes():
            if not _is_known(args[name]):
                raise self._refuse(op, f"its argument {name} depends on the data")
            args[name] = op.attribute_from_data(name, _each(_data, args[name]))
        if _is_known([args[name] for name in op.inputs]):
            results = evaluate(op, op.map_inputs(lambda arg: _each(_data, arg), args))
            return node.outputs_among(_each(self._planner.constant, results))
        if op.name not in _ARRAY_OPS:
            reason = "its sizes depend on the data" if op.data_dependent else "it works on LoD sequences"
            raise self._refuse(op, reason)
        op.infer(op.map_inputs(_type_of, args))
        return node.outputs_among(op.pack(_ARRAY_OPS[op.name](self._planner, **args)))


def _each(function: Callable[[Any], Any], item: Any) -> Any:
    """Apply `function` to the tensors among nested lists."""
    if isinstance(item, list | tuple):
        return [_each(function, part) for part in item]
    return function(item) if isinstance(item, View | np.ndarray) else item


def _is_known(item: Any) -> bool:
    if isinstance(item, list | tuple):
        return all(map(_is_known, item))
    return not isinstance(item, View) or item.data is not None


def _data(view: View) -> Any:
    return view.data


def _type_of(item: View | list[View]) -> Any:
    return item.type if isinstance(item, View) else ArrayType(tuple(view.type for view in item))


def _array_write(planner: FrozenPlanner, array: list[View], x: View, i: int) -> list[View]:
    if i < 0:
        raise ValueError(f"array_write: index {i} is negative.")
    out = array + [planner.allocate((0,), x.dtype)] * (int(i) + 1 - len(array))
    out[int(i)] = x
    return out


def _array_pop(planner: FrozenPlanner, input: list[View], index: int) -> tuple[list[View], View]:
    rest = list(input)
    return rest, rest.pop(index)


def _array_to_tensor(planner: FrozenPlanner, x: list[View], axis: int, use_stack: bool) -> tuple[View, View]:
    sizes = [item.shape[axis] if -item.ndim <= axis < item.ndim else 1 for item in x]
    return (ops.stack if use_stack else ops.concat)(x, axis), planner.constant(np.array(sizes, np.int32))


def _lod_if_it_fits(planner: FrozenPlanner, lod: list[View], x: View) -> list[View]:
    rows = np.empty((*x.shape[:1], 0) if x.ndim else ())
    return lod if ops.lod_if_it_fits.function(_each(_data, lod), rows) else []


_ARRAY_OPS: dict[str, Callable[..., Any]] = {
    "array_length": lambda planner, x: planner.constant(np.array([len(x)], np.int64)),
    "array_pop": _array_pop,
    "array_read": lambda planner, array, i: array[int(i)],
    "array_to_tensor": _array_to_tensor,
    "array_write": _array_write,
    "assign_array": lambda planner, x: x,
    "create_array_like": lambda planner, input, value: [ops.full_like(item, value) for item in input],
    "lod_if_it_fits": _lod_if_it_fits,
    "slice_array": lambda planner, **args: ops.slice_array.function(**args),
    "slice_array_dense": lambda planner, input, starts: input[starts[0]],
}
