"""Runs a graph's ops again as ordinary calls: eagerly and on the tape, or into a tracer."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..eager import EAGER, EagerTensor, overwrite
from ..ir import IF, ArrayType, Block, Node, Value
from ..ir.schema import capturing, special_mode
from ..runtime.foresight import StepLimit
from . import control, taped_arrays


class Storing(Node):
    """A node that writes some results back. `stores` maps an input's name to the result that it gets."""

    def __init__(self, *fields: Any, stores: Mapping[str, int]) -> None:
        super().__init__(*fields)
        self.stores = stores


def replay(
    block: Block, args: Sequence[EagerTensor], given: Mapping[Value, EagerTensor]
) -> list[EagerTensor]:
    """Return the block's results. `given` has tensors for outer values, and for any constants to replace."""
    scope = {**given, **dict(zip(block.args, args, strict=True))}
    last_use = {value: node for node in block.nodes for value in node.reads()}
    for value in block.results:
        last_use.pop(value, None)
    for node in block.nodes:
        scope.update(zip(node.outputs, replay_node(node, scope), strict=True))
        for value in node.reads():
            if last_use.get(value) is node:
                scope.pop(value, None)
    return [_tensor_for(value, scope) for value in block.results]


def _tensor_for(value: Value, scope: Mapping[Value, EagerTensor]) -> EagerTensor:
    if value in scope:
        return scope[value]
    assert value.data is not None
    return EagerTensor(np.broadcast_to(value.data, value.data.shape))  # read-only, so a write copies it


def replay_node(node: Node, scope: Mapping[Value, EagerTensor]) -> list[EagerTensor]:
    """Return the outputs of one node, whose operands are in `scope`."""
    args, tracer = node.map_args(lambda value: _tensor_for(value, scope)), capturing()
    if node.op.name == "share_data" and not tracer and isinstance(args["x"].type, ArrayType):
        return [EagerTensor(args["x"].data)]  # the same list, without the tensors that were written to it
    if not node.blocks:
        mode: Any = special_mode(None) or EAGER
        counts = [len(result) for result in node.results if isinstance(result, list)]
        results = (
            tracer.apply(node.op, args, counts) if tracer and mode is tracer else mode.apply(node.op, args)
        )
        if taped_arrays.carries_gradient(node.op, args):
            if not tracer:
                results = taped_arrays.taped(node.op, args, results)
            elif tracer.taping:
                raise taped_arrays.NeedsReplay("backward through a tensor array cannot be captured")
        for name, position in node.stores.items() if isinstance(node, Storing) else ():
            overwrite(args[name], results[position].data)
        outputs = node.outputs_among(node.op.pack(results))
        return [EagerTensor(np.zeros(0, np.float32)) if item is None else item for item in outputs]
    cond = args["cond"]
    if node.op is IF:
        if_true, if_false = (functools.partial(replay, block, [], scope) for block in node.blocks)
        if tracer and tracer.read(cond.data).data is None:
            return control.branch(tracer, cond, if_true, if_false, any_types=True)
        return if_true() if cond.data.item() else if_false()

    def body(*values: EagerTensor) -> tuple[EagerTensor, list[EagerTensor]]:
        cond, *results = replay(node.blocks[0], values, scope)
        return cond, results

    values = args["values"]
    if tracer:
        return control.loop(tracer, cond, values, body, any_types=True)

    def run_part(part: Block, state: list[Any]) -> list[Any]:
        return [tensor.data for tensor in replay(part, [*map(EagerTensor, state)], scope)]

    limit = StepLimit(node.blocks[0], run_part)
    while cond.data.item():
        limit.admit([tensor.data for tensor in values])
        cond, values = body(*values)
    return list(values)
