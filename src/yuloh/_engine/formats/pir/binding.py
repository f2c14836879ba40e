"""Matches an op in a file to its declaration: which op it is, and what each operand and attribute means."""

from __future__ import annotations

import functools
import inspect
import re
import reprlib
from typing import Any

import numpy as np

from ...ir import Op, TensorType, Value
from ...ir.schema import Kind
from ...ops import registry
from .document import Operation, damaged

# Attributes that say where, how fast or under what name an op runs, or that only its gradient reads.
_INERT = re.compile(
    r"place|struct_name|stop_gradient|persistable|trainable|origin_id|chunk_id|infer_flags|sparse|is_sparse"
    r"|op_\w+|use_(mkldnn|onednn|cudnn|gpudnn)|(mkldnn|onednn)_data_type|force_cpu|with_quant_attr"
    r"|execution_stream|scheduling_priority|force_backend|is_inplace|sym_shape_str|symbolic_shape|__\w+"
)

# An in-place op leaves its first result in its first operand, except for these.
_WRITTEN_OPERAND = {"assign_out_": 1, "where_": 1, "array_pop": 0}
# What these write in place is a running statistic or a generator's state, which inference leaves alone.
_KEEPS_OPERANDS = re.compile(r"(sync_)?batch_norm_|rnn_|\w*quantize\w*_|moving_average_abs_max_scale_")
# A file has no operand for the LoD that a sequence op takes after Paddle's parameters.
LOD_INPUTS = ("lod", "y_lod", "lods")
COMPUTABLE = (Kind.INT_ARRAY, Kind.FLOAT_ARRAY, Kind.SCALAR)  # the attributes that may be operands


def find_op(name: str) -> Op | None:
    """Return the op that computes `name`. An in-place op computes what its plain form does."""
    return registry.get(name.removesuffix("_")) or registry.get(name)


def written_operand(operation: Operation) -> int | None:
    """Return the value that the op overwrites with its first result, if there is one."""
    name = operation.name
    in_place = name.endswith("_") and not _KEEPS_OPERANDS.fullmatch(name)
    position = _WRITTEN_OPERAND.get(name, 0 if in_place else None)
    if position is None:
        return None
    if position >= len(operation.operands) or not operation.results:
        raise damaged(f"{name} lacks the operand or the result that it writes in place")
    return operation.operands[position]


def unknown_attributes(op: Op, operation: Operation) -> list[str]:
    """Return the attributes that might change the result, and that `op` does not take."""
    return [name for name in operation.attributes if name not in op.parameters and not _INERT.fullmatch(name)]


def bind(op: Op, operation: Operation, operands: list[Any]) -> dict[str, Any]:
    """Return the op's arguments. Each operand is a Value, a list of them, or None if it is absent."""
    named = {name: value for name, value in operation.attributes.items() if name in op.parameters}
    for name, value in named.items():
        _check_attribute(op, name, value)
    for name, operand in zip(_operand_names(op, operation), operands, strict=True):
        kind = op.parameters[name].kind
        if operand is None:
            continue
        if isinstance(operand, list) != (kind is Kind.TENSORS) and kind not in (
            Kind.INT_ARRAY,
            Kind.FLOAT_ARRAY,
        ):
            wanted = "a list of tensors" if kind is Kind.TENSORS else "one tensor"
            raise damaged(f"{name} of {operation.name} should be {wanted}")
        # The only tensor in a list of sizes may hold all of them.
        holds_all = kind is not Kind.TENSORS and isinstance(operand, list) and _is_one_vector(operand)
        named[name] = operand[0] if holds_all else operand
    return op.bind((), named)


def _is_one_vector(values: list[Value]) -> bool:
    return len(values) == 1 and isinstance(values[0].type, TensorType) and values[0].ndim > 0


def _operand_names(op: Op, operation: Operation) -> list[str]:
    """The tensor inputs come first, and then the IntArrays and Scalars that are not stored as attributes."""
    computed = [name for name, item in op.parameters.items() if item.kind in COMPUTABLE]
    inputs = [name for name in op.inputs if name not in LOD_INPUTS]
    if len(inputs) + len(computed) != len(operation.operands):
        computed = [name for name in computed if name not in operation.attributes]
    names = [*inputs, *computed]
    if len(names) != len(operation.operands):
        raise damaged(
            f"{operation.name} has {len(operation.operands)} operands, but takes ({', '.join(names)})"
        )
    return names


_NUMBER = (bool, int, float, complex)
_ACCEPTED: dict[str, tuple[type, ...]] = {
    "bool": (bool,),
    "int": (int,),
    "float": (int, float),
    "str": (str,),
    "Scalar": _NUMBER,
}


@functools.cache
def annotations_of(op: Op) -> dict[str, str]:
    declared = inspect.signature(op.function).parameters.values()
    return {item.name: str(item.annotation).removesuffix(" | None") for item in declared}


def _check_attribute(op: Op, name: str, value: Any) -> None:
    """Kernels trust their annotations, so a file's attribute must fit."""
    annotation = annotations_of(op)[name]
    sequence = re.fullmatch(r"(?:tuple|Sequence|list)\[(\w+).*", annotation.replace("IntArray", "tuple[int]"))
    if sequence:
        accepted = _ACCEPTED.get(sequence[1], _NUMBER)
        fits = type(value) is tuple and all(type(item) in accepted for item in value)
    elif annotation == "DType":
        fits = value is None or isinstance(value, np.dtype)
    elif annotation in _ACCEPTED:
        fits = type(value) in _ACCEPTED[annotation]
    else:
        fits = not op.parameters[name].is_input
    if not fits:
        raise damaged(f"{name} of {op.name} should be of type {annotation}, but is {reprlib.repr(value)}")
