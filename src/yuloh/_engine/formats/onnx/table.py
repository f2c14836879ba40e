"""The table of mappings, which restate our ops as ONNX nodes and as other ops of ours."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from ...base import dtypes
from ...ir import Node, TensorType, Undecided, Value
from ...passes.simplify import fold_constants
from ..substitutes import SUBSTITUTES
from .nodes import Refusal, as_dtype, assuming, builder

Function = TypeVar("Function", bound=Callable[..., Any])

# Runtimes have few kernels for these dtypes, so arithmetic on them is done in a wider one.
_WIDER = {
    dtypes.BFLOAT16: dtypes.FLOAT32,
    **dict.fromkeys([dtypes.INT8, dtypes.INT16, dtypes.UINT8, dtypes.UINT16], dtypes.INT32),
    dtypes.UINT32: dtypes.INT64,
}
_EXPORTED_DTYPES = dtypes.REALS | {dtypes.BOOL}


class _Mapping(NamedTuple):
    function: Callable[..., Any]
    reads: tuple[str, ...] | None  # None for every argument
    widens: bool


MAPPINGS: dict[str, _Mapping] = {}


def maps(*op_names: str, widens: bool = True) -> Callable[[Function], Function]:
    """Declare a mapping. It names the arguments that it reads, and `op`, and `out` for the result types.

    It returns the results, which are cast to their dtypes, or None to leave a composite to its decomposition.
    With `widens`, it gets no bfloat16 and no integers of under 32 bits.
    """

    def declare(function: Function) -> Function:
        parameters = inspect.signature(function).parameters
        takes_all = any(item.kind is item.VAR_KEYWORD for item in parameters.values())
        for name in op_names:
            MAPPINGS[name] = _Mapping(function, None if takes_all else tuple(parameters), widens)
        return function

    return declare


def fold(graph: Any, node: Node) -> Any:
    """Fold constants, but keep quantised weights quantised."""
    if node.op.name == "dequantize_linear" or node.computed_attributes():
        return None
    return fold_constants.function(graph, node)


def restate(node: Node, reasons: dict[str, str]) -> Any:
    """Return the node's results, built from ONNX nodes, or else None, with any reason put in `reasons`."""
    if (folded := fold(builder(), node)) is not None:
        return folded
    if mapping := MAPPINGS.get(node.op.name):
        try:
            if (results := _apply(mapping, node)) is not None:
                return results
        except (Refusal, Undecided) as error:
            reasons[node.op.name] = str(error)
    substitute = SUBSTITUTES.get(node.op.name)
    return substitute and substitute(node)


def _apply(mapping: _Mapping, node: Node) -> Any:
    op, values = node.op, [*node.operands(), *node.outputs]
    if any(value.type is None for value in values):
        raise Refusal("when a rank or dtype is known only at run time")
    used = {value.dtype for value in values if isinstance(value.type, TensorType)}
    if foreign := used - _EXPORTED_DTYPES:
        raise Refusal(f"in {min(dtype.name for dtype in foreign)}")
    args, types = node.args, op.map_results(lambda value: value.type, node.results)
    if mapping.widens and not used.isdisjoint(_WIDER):
        args = op.map_inputs(lambda value: as_dtype(value, _WIDER.get(value.dtype, value.dtype)), args)
        types = op.map_results(lambda type: type._replace(dtype=_WIDER.get(type.dtype, type.dtype)), types)
    offered = {**args, "op": op, "out": op.unpack(types)}
    returned = mapping.function(**{name: offered[name] for name in mapping.reads or offered})
    if returned is None:
        return None
    results = iter(node.outputs_among(op.pack(returned)))
    return op.unpack(op.map_results(lambda declared: _conformed(next(results), declared), node.results))


def _conformed(result: Value, declared: Value) -> Value:
    if not isinstance(declared.type, TensorType):
        return result
    return assuming(as_dtype(result, declared.dtype), declared.type)
