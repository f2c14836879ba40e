"""ONNX nodes inside our own graphs, and what mappings build them with."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any

import numpy as np
import onnx

from ...base.dtypes import FLOAT64, INT64, Array, DType
from ...ir import Op, Operand, TensorType, Type, Value, known, ops, type_of, unknown
from ...ir.schema import special_mode

OLDEST_OPSET = 11
NEWEST_OPSET = min(onnx.defs.onnx_opset_version(), 26)  # a later one may change an op that is used here
END = int(np.iinfo(np.int64).max)

# The standard allows these float64, but ONNX Runtime would not load the model.
_NOT_IN_FLOAT64 = frozenset(
    {"Conv", "ConvTranspose", "AveragePool", "LSTM", "GRU", "RNN", "Resize", "Det", "Erf"}
    | {
        "Tan",
        "Asin",
        "Acos",
        "Atan",
        "Sinh",
        "Cosh",
        "Asinh",
        "Acosh",
        "Atanh",
        "RoiAlign",
        "DeformConv",
        "Col2Im",
    }
)

opset: ContextVar[int] = ContextVar("opset")


class Refusal(Exception):
    """ONNX cannot express this call. The message says why."""


class NeedsOpset(Exception):
    def __init__(self, version: int, feature: str) -> None:
        self.version, self.feature = version, feature


def _node(
    inputs: list[Array],
    slots: tuple[int, ...],
    op_type: str,
    attributes: dict[str, Any],
    types: tuple[Type, ...],
) -> None:
    raise AssertionError("ONNX nodes are only written")


# `slots` gives each input's place among the ONNX op's inputs, some of which may be left out.
NODE = Op("onnx", _node, lambda types: list(types), outputs=("out*",))


def emit(op_type: str, *inputs: Any, out: Any = None, **named: Any) -> Any:
    """Add an ONNX node. `out` is its result's type, by default its first input's, or a list of types.

    A named argument becomes an attribute or an input, whichever it is in the current opset. If that opset
    lacks the op, an argument or a dtype, NeedsOpset names the first one that has them.
    """
    tensors = [constant(item) if isinstance(item, np.ndarray) else item for item in inputs]
    named = {name: arg for name, arg in named.items() if arg is not None}
    dtypes = [
        item.dtype if item is not None and isinstance(item.type, TensorType) else None for item in tensors
    ]
    if op_type in _NOT_IN_FLOAT64 and dtypes[0] == FLOAT64:
        raise Refusal("in float64")
    computed = frozenset(name for name, arg in named.items() if isinstance(arg, Value))
    call = (op_type, tuple(dtypes), frozenset(named), computed)
    version = next((one for one in range(opset.get(), NEWEST_OPSET + 1) if _accepts(one, *call)), None)
    if version is None:
        raise Refusal(f"in {next((dtype.name for dtype in dtypes if dtype is not None), 'this form')}")
    if version > opset.get():
        raise NeedsOpset(version, op_type)
    placed = {slot: item for slot, item in enumerate(tensors) if item is not None}
    for slot, formal in enumerate(onnx.defs.get_schema(op_type, version).inputs):
        if formal.name in named:
            placed[slot] = integers(named.pop(formal.name))
    types = out if isinstance(out, list) else [tensors[0].type if out is None else out]
    results = NODE(list(placed.values()), tuple(placed), op_type, named, tuple(types))
    return results if isinstance(out, list) else results[0]


@functools.cache
def _accepts(
    version: int,
    op_type: str,
    dtypes: tuple[DType | None, ...],
    named: frozenset[str],
    computed: frozenset[str],
) -> bool:
    try:
        schema = onnx.defs.get_schema(op_type, version)
    except onnx.defs.SchemaError:
        return False
    inputs = {formal.name for formal in schema.inputs}
    if not (computed <= inputs and named <= inputs | schema.attributes.keys()):
        return False
    return all(
        dtype is None or f"tensor({onnx.TensorProto.DataType.Name(code_of(dtype)).lower()})" in formal.types
        for formal, dtype in zip(schema.inputs, dtypes, strict=False)
    )


def require_opset(version: int, feature: str) -> None:
    if opset.get() < version:
        raise NeedsOpset(version, feature)


def code_of(dtype: DType) -> Any:
    if dtype.name == "bfloat16":  # older releases of onnx have a type of their own for it
        return onnx.TensorProto.BFLOAT16
    return onnx.helper.np_dtype_to_tensor_dtype(dtype)


def builder() -> Any:
    """Return the MeasuringBuilder that is at work."""
    mode = special_mode()
    return getattr(mode, "builder", mode)  # while a size is computed, another mode lies over it


def constant(data: Array) -> Value:
    return Value(type_of(data), data)


def any_sizes(ndim: int, dtype: DType) -> TensorType:
    return TensorType(tuple(unknown() for _ in range(ndim)), dtype)


def assuming(value: Value, type: Type | None) -> Value:
    """Return `value`, with the sizes that only `type` knows. Identity nodes are left out of the file."""
    if not isinstance(type, TensorType) or not isinstance(value.type, TensorType) or type.ndim != value.ndim:
        return value
    pairs = list(zip(value.shape, type.shape, strict=True))
    if not any(known(stated) and not known(own) for own, stated in pairs):
        return value
    shape = tuple(stated if known(stated) else own for own, stated in pairs)
    return emit("Identity", value, out=TensorType(shape, value.dtype))


def as_dtype(x: Any, dtype: DType) -> Value:
    return x if x.dtype == dtype else ops.cast(x, dtype)


def number(item: Any, dtype: DType = INT64) -> Value:
    """Return a number, a symbolic size or a value with one element as a 0-D value."""
    if isinstance(item, Value):
        return as_dtype(ops.reshape(item, ()), dtype)
    return ops.full((), item, dtype) if known(item) else builder().size_value(item, dtype)


def integers(items: Any) -> Value:
    """Return an IntArray, whose items may be computed, as an int64 vector."""
    if isinstance(items, Value):
        return as_dtype(ops.flatten(items, 0, -1), INT64)
    if is_fixed(*items):
        return constant(np.array([min(max(item, -END), END) for item in items], INT64))
    parts = [ops.unsqueeze(number(item), 0) if not is_fixed(item) else integers([item]) for item in items]
    return ops.concat(parts, 0)


def is_fixed(*items: Any) -> bool:
    return known(*items) and Value not in map(type, items)


def listed(items: Any) -> Sequence[Any]:
    """Return an IntArray's items, even if it is one tensor."""
    return ops.unbind(ops.flatten(items, 0, -1)) if isinstance(items, Value) else items


def as_size(item: Any) -> Any:
    """Return a computed integer as a symbol. If it may be a code such as -1, keep it out of types."""
    if not isinstance(item, Value):
        return item
    if item.data is not None:
        return int(item.data.item())
    size: Any = unknown()
    builder().hold_size(size, number(item))
    return size


def as_sizes(items: Any) -> tuple[Any, ...]:
    return tuple(map(as_size, listed(items)))


def fixed(name: str, item: Any) -> Any:
    """Return an attribute that ONNX needs as a constant."""
    if not is_fixed(*(item if isinstance(item, tuple) else (item,))):
        raise Refusal(f"when {name} is known only at run time")
    return item


def counting(size: Any) -> Value:
    """Return 0, 1, 2... up to `size`, which may be symbolic."""
    if known(size):
        return constant(np.arange(size, dtype=INT64))
    return emit("Range", number(0), number(size), number(1), out=TensorType((size,), INT64))


def take(x: Value, index: Operand, axis: int) -> Value:
    """Put the axes of `index` in place of one of x's."""
    shape = (*x.shape[:axis], *index.shape, *x.shape[axis + 1 :])
    return emit("Gather", x, index, axis=axis, out=TensorType(shape, x.dtype))
