"""Writing a ProgramDesc from a list of legacy ops. `weights.encode_params` writes its params file."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..base import dtypes
from . import type_codes
from .program_desc import ATTRIBUTE_FIELDS, SCALAR_FIELDS, Program


@dataclass(frozen=True)
class Variable:
    name: str
    shape: Sequence[int] = ()  # -1 for an open size
    dtype: Any = "float32"
    persistable: bool = False
    lod_level: int = 0
    kind: int = type_codes.DENSE_TENSOR
    flags: Sequence[str] = ()  # those that are set, of need_check_feed, is_parameter and stop_gradient


@dataclass(frozen=True)
class Operation:
    """A legacy op. A slot holds a variable's name, or a list of names.

    A Python number is stored in 32 bits. For another width give a NumPy scalar or array, or a `Typed`.
    """

    type: str
    inputs: Mapping[str, str | Sequence[str]]
    outputs: Mapping[str, str | Sequence[str]]
    attrs: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class SubBlock:
    """The value of a `sub_block` attribute. Only `variables` are local to it."""

    ops: Sequence[Operation]
    variables: Sequence[Variable] = ()


@dataclass(frozen=True)
class Typed:
    """An attribute with its type spelled out, as one of ATTRIBUTE_FIELDS: `Typed("var", "axis_0")`."""

    field: str
    value: Any


def encode_program(
    ops: Sequence[Operation],
    variables: Sequence[Variable],
    feeds: Sequence[str],
    fetches: Sequence[str],
    *,
    last_feed_first: bool = False,
) -> bytes:
    """Return a model file. A variable that ops write and nothing declares is declared as a float32 tensor."""
    feeding = [
        Operation("feed", {"X": "feed"}, {"Out": name}, {"col": col}) for col, name in enumerate(feeds)
    ]
    ops = [
        *(reversed(feeding) if last_feed_first else feeding),
        *ops,
        *(
            Operation("fetch", {"X": name}, {"Out": "fetch"}, {"col": col})
            for col, name in enumerate(fetches)
        ),
    ]
    declared = {name: Variable(name) for name in _written(ops)}
    declared["feed"] = Variable("feed", persistable=True, kind=type_codes.FEED_LIST)
    declared["fetch"] = Variable("fetch", persistable=True, kind=type_codes.FETCH_LIST)
    declared.update({variable.name: variable for variable in variables})
    program = Program()
    program.version.version = 0
    _add_block(program, SubBlock(ops, list(declared.values())), parent=-1)
    return program.SerializeToString()


def _names(slot: str | Sequence[str]) -> Sequence[str]:
    return [slot] if isinstance(slot, str) else slot


def _written(ops: Sequence[Operation]) -> Iterator[str]:
    for op in ops:
        for slot in op.outputs.values():
            yield from _names(slot)
        for block in op.attrs.values():
            if isinstance(block, SubBlock):
                local = {variable.name for variable in block.variables}
                yield from (name for name in _written(block.ops) if name not in local)


def _add_block(program: Any, contents: SubBlock, parent: int) -> int:
    block = program.blocks.add(idx=len(program.blocks), parent_idx=parent)
    for variable in contents.variables:
        _add_variable(block, variable)
    for op in contents.ops:
        desc = block.ops.add(type=op.type)
        for slots, given in ((desc.inputs, op.inputs), (desc.outputs, op.outputs)):
            for name, slot in given.items():
                slots.add(name=name, vars=_names(slot))
        for name, value in op.attrs.items():
            if isinstance(value, SubBlock):
                value = Typed("block", _add_block(program, value, block.idx))
            _add_attribute(desc, name, value if isinstance(value, Typed) else _typed(value))
    return block.idx


def _add_variable(block: Any, variable: Variable) -> None:
    flags = dict.fromkeys(variable.flags, True)
    type = block.vars.add(name=variable.name, persistable=variable.persistable, **flags).type
    type.kind = variable.kind
    if variable.kind in (type_codes.DENSE_TENSOR, type_codes.TENSOR_ARRAY):
        dense = type.dense if variable.kind == type_codes.DENSE_TENSOR else type.array
        dense.lod_level = variable.lod_level
        dense.tensor.dtype = type_codes.code_of(dtypes.as_dtype(variable.dtype))
        dense.tensor.dims.extend(variable.shape)


def _typed(value: Any) -> Typed:
    data = np.asarray(value)
    if isinstance(value, np.ndarray | np.generic):
        element = data.dtype.name
    else:
        kind = data.dtype.kind if data.size else "i"
        element = {"b": "bool", "i": "int32", "f": "float32", "U": "string"}[kind]
    return Typed(element + "s" * data.ndim, data.tolist())


def _add_attribute(op: Any, name: str, typed: Typed) -> None:
    value = typed.value
    if typed.field.startswith("scalar"):
        value = _scalar(value) if typed.field == "scalar" else [*map(_scalar, value)]
    op.attrs.add(name=name, type=ATTRIBUTE_FIELDS.index(typed.field), **{typed.field: value})


def _scalar(number: complex) -> dict[str, Any]:
    kind = (bool, int, float, complex).index(type(number)) + 1
    value = {"real": number.real, "imag": number.imag} if isinstance(number, complex) else number
    return {"kind": kind, SCALAR_FIELDS[kind]: value}
