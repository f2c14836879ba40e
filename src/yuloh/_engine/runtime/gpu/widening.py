"""Gives every float32 lowering float16 and bfloat16 too: widen the inputs, and round the results once.

That is what the reference kernels do. A kernel with an epilogue rounds there, and goes on to its tail.
"""

from __future__ import annotations

from typing import Any

from ...base.dtypes import FLOAT32, HALVES, DType
from ...ir import Block, Node, Op, ops
from ...ir.schema import Kind
from ...kernels.elements import Recipe, Step
from ...passes.rewriter import Rewriter, rewrite, rule
from ..planning.planner import Lowering, Planner, Tail
from ..planning.stand_ins import as_dtype
from ..planning.views import View


def lower_widened(op: Op, lowering: Lowering, planner: Planner, out: Any, /, **args: Any) -> Any:
    """Take a lowering's arguments. Return None if it declines float32 too."""
    args = op.map_inputs(lambda view: _widened(planner, view), args)
    for name, parameter in op.parameters.items():
        if parameter.kind is Kind.DTYPE and args[name] in HALVES:
            args[name] = FLOAT32
    if lowering.takes_tail and out.dtype in HALVES:
        args["tail"] = _rounding_first(args["tail"], out.dtype)
    wide = op.infer(op.map_inputs(lambda view: view.type, args))
    if (results := lowering.function(planner, op.unpack(wide), **args)) is None:
        return None
    if lowering.takes_tail:
        return results
    types = iter(op.flat_results(op.pack(out)))
    return op.unpack(op.map_results(lambda view: as_dtype(view, next(types).dtype), op.pack(results)))


def _widened(planner: Planner, view: View) -> View:
    if view.dtype not in HALVES:
        return view
    if view.data is not None and planner.is_weight(view.data):
        return planner.derived(view, "widened", lambda data: data.astype(FLOAT32))
    return as_dtype(view, FLOAT32)


def _rounding_first(tail: Tail | None, dtype: DType) -> Tail:
    """Return a tail that takes the kernel's float32 result, where the given one takes it as `dtype`."""
    recipe, inputs = tail or (Recipe(), [None])
    own, count = inputs.index(None), len(inputs)

    def renumbered(index: int) -> int:
        return index + 1 if index >= count else count if inputs[index] is None else index

    steps = [step._replace(inputs=tuple(map(renumbered, step.inputs))) for step in recipe.steps]
    return Tail(Recipe([Step("cast", (own,), (("dtype", dtype),)), *steps]), inputs)


@rule("scale")
def _widen_scale(graph: Rewriter, node: Node) -> Any:
    if (x := node.args["x"]).dtype not in HALVES:
        return None
    return ops.cast(ops.scale(**node.args | {"x": ops.cast(x, FLOAT32)}), x.dtype)


def widen_scales(block: Block) -> Block:
    """The passes make operands of a float32 scale's numbers. Otherwise each would need a kernel."""
    scales = (node.args["x"] for node in block.walk() if node.op.name == "scale")
    return rewrite(block, [_widen_scale]) if any(x.type and x.dtype in HALVES for x in scales) else block
