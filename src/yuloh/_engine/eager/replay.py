"""Runs reference kernels with everything but the arithmetic worked out beforehand.

The numbers are exactly those of calling the ops one by one, so a function may switch to this once it is hot.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..base import dtypes, settings
from ..base.quiet import quietly
from ..ir import Builder, Op, TensorType, Undecided, Value, known
from .programs import Program

_RESHAPES = frozenset({"reshape", "squeeze", "unsqueeze", "flatten"})


def is_static(types: Sequence[Any]) -> bool:
    return all(type(item) is TensorType and known(*item.shape) for item in types)


def kernel_of(op: Op, typed_args: dict[str, Any], types: tuple[Any, ...]) -> Program:
    """Return a primitive op's reference kernel as a function of flat lists, for static types."""
    if op.name in _RESHAPES:
        shape = types[0].shape
        return lambda arrays: [arrays[0].reshape(shape)]
    names = [name for name in op.inputs if typed_args[name] is not None]
    inputs: list[Any] = []
    op.map_inputs(inputs.append, typed_args)
    function, values = op.function, list(typed_args.values())
    is_plain = all(type(item) is TensorType and item.dtype not in dtypes.HALVES for item in (*inputs, *types))
    if is_plain and names == list(typed_args)[: len(names)]:  # inputs nearly always come first
        attributes, kinds = values[len(names) :], [item.dtype for item in types]
        takes_lists = [type(value) is list for value in values[: len(names)]]
        if len(types) == 1 and not any(takes_lists):
            return lambda arrays: [np.asarray(function(*arrays, *attributes), kinds[0])]
        if len(types) == 1 and takes_lists == [True]:
            return lambda arrays: [np.asarray(function([*arrays], *attributes), kinds[0])]
        if types and not any(takes_lists):
            return lambda arrays: [*map(np.asarray, function(*arrays, *attributes), kinds)]

    def general(arrays: Sequence[Any]) -> list[Any]:
        supply = iter(arrays)
        return op.flat_results(op.run_inferred(op.map_inputs(lambda _: next(supply), typed_args), types))

    return general


class _Expander(Builder):
    def apply(self, op: Op, args: dict[str, Any], counts: Sequence[int] = ()) -> Any:
        if any(type(arg) is Value for name, arg in args.items() if name not in op.inputs):
            raise Undecided("an attribute is computed")
        if op.is_composite:
            return op.function(**args)
        results = super().apply(op, args, counts)
        node = self.block.nodes[-1]
        if op.random or any(value.data is None for value in node.operands()):
            return results
        folded = op.run_reference(self.block.nodes.pop().map_args(lambda value: value.data))
        return op.unpack(op.map_results(self.constant, folded))


def replay_of(function: Callable[..., Sequence[Any]], types: Sequence[Any]) -> Program | None:
    """Return a function of ops as one from arrays to arrays, or None if its sizes depend on the data."""
    builder = _Expander()
    try:
        with builder.active():
            results = function(*map(builder.argument, types))
    except Undecided:
        return None
    block = builder.block
    block.results = [result for result in results if result is not None]
    made = [value for node in block.nodes for value in node.outputs]
    if not is_static([value.type for value in block.args + made]) or any(
        node.computed_attributes() for node in block.nodes
    ):
        return None
    constants = block.free_values()
    slots = {value: slot for slot, value in enumerate(block.args + constants + made)}
    fixed = [np.broadcast_to(np.asarray(value.data), value.shape) for value in constants]  # read-only
    steps = [
        (
            kernel_of(
                node.op,
                node.map_args(lambda value: value.type),
                node.op.map_results(lambda value: value.type, node.results),
            ),
            [slots[value] for value in node.operands()],
        )
        for node in block.nodes
    ]
    result_slots = [None if result is None else slots[result] for result in results]

    @quietly
    def program(arrays: Sequence[Any]) -> list[Any]:
        values = [*arrays, *fixed]
        for kernel, operands in steps:
            values += kernel([values[slot] for slot in operands])
        return [None if slot is None else values[slot] for slot in result_slots]

    return program


class Tiered:
    """Chooses how a function of ops runs on tensors of given types. `program()` is None for op by op."""

    _HOT = 3

    def __init__(
        self, function: Callable[..., Sequence[Any]], types: Sequence[Any], compiled: Program | None
    ) -> None:
        self._function, self._types, self._program = function, types, compiled
        self._uses = 0

    def program(self) -> Program | None:
        if self._program is None:
            self._uses += 1
            # A replay no longer calls the function, so a breakpoint in it would stop being hit.
            if self._uses == self._HOT and "reference" not in settings.debug_flags():
                self._program = replay_of(self._function, self._types)
        return self._program
