"""From a graph to the bytes of an ONNX file, in the lowest opset that will do."""

from __future__ import annotations

import functools
import operator
import warnings

from ...base.dtypes import COMPLEXES
from ...base.errors import ExportError
from ...ir import Graph, Node, TensorType, registry
from ...passes.lowering import lower
from . import creation, detection, elementwise, images, indexing, layers, nms, reductions, shapes  # noqa: F401
from .control_flow import settle
from .nodes import NEWEST_OPSET, NODE, OLDEST_OPSET, NeedsOpset, opset
from .table import restate
from .writing import write_model

DEFAULT_OPSET = 17


def encode(graph: Graph, asked: int | None) -> bytes:
    if asked is not None and not 1 <= operator.index(asked) <= NEWEST_OPSET:
        raise ValueError(
            f"ONNX opset {asked} cannot be written. Choose from {OLDEST_OPSET} to {NEWEST_OPSET}."
        )
    version = DEFAULT_OPSET if asked is None else max(operator.index(asked), OLDEST_OPSET)
    cause = "it is the oldest that yuloh writes"
    while True:
        token = opset.set(version)
        try:
            data = write_model(_lowered(graph), version)
            break
        except NeedsOpset as need:
            version, cause = need.version, f"the model needs its {need.feature}"
        finally:
            opset.reset(token)
    if asked is not None and version != asked:
        message = f"ONNX opset {version} is used instead of {asked}, because {cause}."
        warnings.warn(message, stacklevel=4)
    return data


def _lowered(graph: Graph) -> Graph:
    reasons: dict[str, str] = {}

    def refusal(node: Node) -> str | None:
        if node.blocks:
            is_typed = all(value.type is not None for value in node.blocks[0].args or node.outputs)
            return None if is_typed else "when a value's rank or dtype depends on the path taken"
        return None if node.op is NODE else reasons.get(node.op.name, "")

    substitutes = dict.fromkeys(registry, functools.partial(restate, reasons=reasons))
    lowered = lower(settle(graph), "ONNX", refusal, substitutes)
    for port, value in zip(lowered.outputs, lowered.body.results, strict=True):
        if not isinstance(value.type, TensorType):
            raise ExportError("ONNX", {"fetch": f"of {port.name}, which is a tensor array"})
        if value.dtype in COMPLEXES:
            raise ExportError("ONNX", {"fetch": f"of {port.name}, which is {value.dtype.name}"})
    return lowered
