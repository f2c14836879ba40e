"""Says what a step of a plan does: its ops, its arithmetic and the memory that it touches."""

from __future__ import annotations

import functools
import inspect
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..kernels import lang
from ..kernels.cpu.dot import INTEGER_DOTS
from ..kernels.elements import Formula
from ..runtime.cpu.planner import CpuPlanner, Launch
from ..runtime.planning.planner import HostStep
from ..runtime.planning.views import View
from .events import Work

HOST = "host"
_FLOPS = {"fma": 2} | dict.fromkeys(("add", "subtract", "multiply", "divide", "compare", "math"), 1)


@dataclass
class Origin:
    """The op that a step was scheduled for."""

    op: str = ""
    inputs: list[Any] = field(default_factory=list)
    outputs: list[Any] = field(default_factory=list)


def shapes_text(tensors: Iterable[Any]) -> str:
    shapes = [tensor.shape for tensor in tensors if getattr(tensor, "shape", ())]
    return " ".join("x".join(map(str, shape)) for shape in shapes[:4]) + " ..." * (len(shapes) > 4)


def host_work(op_name: str, inputs: Sequence[Any], outputs: Sequence[Any]) -> Work:
    """A reference kernel may read only part of an input, so only its results are known to be moved."""
    moved = sum(math.prod(item.shape) * item.dtype.itemsize for item in outputs if hasattr(item, "dtype"))
    return Work(HOST, op_name, f"{shapes_text(inputs)} -> {shapes_text(outputs)}".strip(), bytes=moved)


def work_of(step: Launch | HostStep, origin: Origin, planner: CpuPlanner) -> Work:
    """Call this once the plan's buffers are placed."""
    if isinstance(step, HostStep):
        inputs: list[View] = []
        step.op.map_inputs(inputs.append, step.args)
        return host_work(step.op.name, inputs, step.outputs)
    views = [word for word in step.words if isinstance(word, View) and not _is_scratch(word)]
    views = [*{(id(view.buffer), view.offset): view for view in views}.values()]
    weights = [view for view in views if planner.is_weight(view.buffer.constant)]
    parameters = list(inspect.signature(step.kernel.build).parameters.values())[1:]
    names = [parameter.name for parameter in parameters if parameter.kind is not parameter.KEYWORD_ONLY]

    elements = max([view.size for view in views], default=0)
    formula: Formula | None = step.variant.get("formula")
    if epilogue := step.variant.get("epilogue"):
        # Its words come last: a view and a stride for the output, and then for each other input.
        out = step.words[-2 * (1 + sum(access is not None for access in epilogue.accesses))]
        elements = out.size if isinstance(out, View) else elements
        formula = epilogue.formula
    known: dict[str, Any] = {"items": step.items, "elements": elements, "words": step.words}
    known |= dict(zip(names, step.words, strict=False)) | step.variant
    counts = {key: _call_by_name(count, known) for key, count in step.kernel.counters.items()}

    formula_ops = [item.op for item in formula.recipe.steps] if formula else []
    is_main = epilogue is not None or (formula is None and step.kernel.name != "transpose")
    if is_main and origin.inputs:
        ops = [origin.op, *formula_ops]
        shapes = f"{shapes_text(origin.inputs)} -> {shapes_text(origin.outputs[:1])}"
    else:
        ops, shapes = formula_ops, shapes_text(sorted(views, key=lambda view: -view.size)[:3])
        ops = [*ops, step.variant["kind"]] if "kind" in step.variant else ops or ["copy"]
    text = "+".join(ops)
    if not is_main and origin.op not in ("", *ops) and not origin.op.startswith("fused"):
        text += f" in {origin.op}"
    flops = counts.get("flops", elements * (is_main and epilogue is None))
    flops += elements * formula_flops(formula) if formula else 0
    moved = counts.get("bytes", sum(map(_footprint, views)))
    dot = next((name for name, dot in INTEGER_DOTS.items() if dot == step.variant.get("dot")), "")
    return Work(
        step.kernel.name,
        text,
        shapes,
        flops,
        moved,
        min(sum(map(_footprint, weights)), moved),
        hash(tuple([id(view.buffer.constant) for view in weights])),
        planner.threads,
        dot,
        counts["flops"] if dot else 0,
    )


@functools.cache
def formula_flops(formula: Formula) -> int:
    """Count the float operations for one element, those of polynomials such as `exp`'s included."""
    inputs = formula.dtypes[: len(formula.dtypes) - len(formula.recipe.steps)]
    body = lang.define("count", [*map(lang.Type, inputs)], formula).body
    return sum(
        _FLOPS.get(expr.opcode, 0) for expr in body if expr.operands and expr.operands[0].type.is_float
    )


def _call_by_name(function: Callable[..., int], known: dict[str, Any]) -> int:
    return function(**{name: known[name] for name in inspect.signature(function).parameters})


def _is_scratch(view: View) -> bool:
    buffer = view.buffer
    return buffer.slot == 0 and buffer.constant is None and buffer.first_use == buffer.last_use


def _footprint(view: View) -> int:
    sizes = (size for size, stride in zip(view.shape, view.strides, strict=True) if stride)
    return math.prod(sizes) * view.dtype.itemsize
