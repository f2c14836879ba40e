"""`while`, conditional blocks and tensor arrays. Variables that a sub-block assigns become its results."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ...base import dtypes, limits
from ...base.errors import ModelError
from ...ir import ArrayType, TensorType, Value
from ..detaching import detached
from ..program_desc import attribute_value
from .call import Call
from .scope import CHECKS, Binding, Scope, lod_value
from .table import ops, rename, rule

rename("lod_array_length", "array_length", "X[]")
rename("tensor_array_to_tensor", "array_to_tensor", "X[]", "Out OutIndex", axis=0, use_stack=False)


# What an array has in place of a LoD is an array of its elements' LoDs.
@rule("write_to_array")
def write_to_array(call: Call) -> Value:
    name = call.output_names["Out"][0]
    if not call.scope.is_array(name):
        raise ModelError(f"Its output {name} is not declared as a tensor array.")
    array = call.scope.read(name)
    if array.lod is not None or call.has_lod("X"):
        call.set_lod("Out", ops.with_lod_at(lod_value(array), call.lod("X"), call.input("I")))
    return ops.array_write(array.value, call.input("X"), call.input("I"))


@rule("read_from_array")
def read_from_array(call: Call) -> Value:
    if call.has_lod("X"):
        call.set_lod("Out", ops.lod_at(call.lod("X"), call.input("I")))
    return ops.array_read(call.array("X"), call.input("I"))


@rule("assign", "share_data", "memcpy", "memcpy_d2h", "memcpy_h2d", "rnn_memory_helper", lod="X")
def assign(call: Call) -> Value | None:
    # dy2static also copies variables that are unset on the path taken, which leaves the target as it was.
    call.ignore("X")
    source = call.scope.find(call.input_names["X"][0]) if "X" in call.input_names else None
    if not source:
        return None
    return detached(source.value) if call.type == "share_data" else source.value


@rule("print", lod="In")
def print_(call: Call) -> Value:
    return call.array("In") if call.holds_array("In") else call.input("In")


@rule("assert", outputs="")
def assert_(call: Call) -> None:
    call.ignore("Data")
    cond, earlier = call.input("Cond"), call.scope.find(CHECKS)
    checked = ops.check_condition(cond, earlier.value if earlier else None, call.input_names["Cond"][0])
    call.scope.bindings[CHECKS] = Binding(checked)


@rule("while", outputs="")
def while_(call: Call) -> None:
    call.ignore("X")
    block, cond = sub_block(call), call.input("Condition")
    names = _assigned_outside(call, block)
    cond_name = call.input_names["Condition"][0]
    if cond_name not in names:
        raise ModelError("Its body never assigns the condition, so it would never end.")

    def body(*values: Value) -> list[Value]:
        scope = Scope(block, call.scope)
        _bind(call, scope, names, values)
        call.translator.translate_block(scope)
        return [scope.read(cond_name).value, *_flatten(call, [scope.read(name) for name in names])]

    before = [call.scope.find(name) or _unset(call) for name in names]
    _bind(call, call.scope, names, call.builder.loop(cond, _flatten(call, before), body))


@rule("conditional_block", "conditional_block_infer", outputs="")
def conditional_block(call: Call) -> None:
    call.ignore("Input")
    block = sub_block(call)
    names = _assigned_outside(call, block)
    after: list[Binding] = []

    def taken() -> list[Value]:
        scope = Scope(block, call.scope)
        call.translator.translate_block(scope)
        after.extend(scope.find(name) or _unset(call) for name in names)
        return _flatten(call, after)

    def skipped() -> list[Value]:
        pairs = zip(names, after, strict=True)
        return _flatten(call, [call.scope.find(name) or _unset(call, like.value) for name, like in pairs])

    _bind(call, call.scope, names, call.builder.branch(_condition(call), taken, skipped))


def _condition(call: Call) -> Value:
    if call.attr("is_scalar_condition", False):
        return call.input("Cond")
    # The old IfElse layer runs a block on the rows that chose it, unless there are none.
    call.ignore("Cond")
    cond = call.constant(np.array(True))
    for value in call.inputs("Input"):
        cond = ops.logical_and(cond, ops.cast(ops.numel(value), dtypes.BOOL))
    return cond


@rule("pylayer", outputs="")
def pylayer(call: Call) -> None:
    """A PyLayer's first block is its forward function, which simply runs."""
    call.ignore("Input")
    call.translator.claim_block(index := call.attr("blocks")[0])
    scope = Scope(block := call.translator.blocks[index], call.scope)
    call.translator.translate_block(scope)
    call.scope.bindings.update({name: scope.read(name) for name in _assigned_outside(call, block)})


@rule("select_input", outputs="")
def select_input(call: Call) -> None:
    call.ignore("X")
    names = call.input_names["X"]
    mask = _checked_mask(call, len(names))
    choices = [_flatten(call, [call.scope.find(name) or _unset(call)]) for name in names]
    chosen = choices[0]
    for index, choice in enumerate(choices[1:], 1):
        chosen = _choose(call, mask, index, choice, chosen)
    _bind(call, call.scope, call.output_names["Out"], chosen)


@rule("select_output", outputs="")
def select_output(call: Call) -> None:
    call.ignore("X")
    mask, x = _checked_mask(call, call.count("Out")), call.scope.read(call.input_names["X"][0])
    source = _flatten(call, [x])
    for index, name in enumerate(call.output_names["Out"]):
        before = _flatten(call, [call.scope.find(name) or _unset(call, x.value)])
        _bind(call, call.scope, [name], _choose(call, mask, index, source, before))


def _checked_mask(call: Call, count: int) -> Value:
    return ops.wrap_index(ops.cast(call.input("Mask"), dtypes.INT64), count, call.type, from_end=False)


def _choose(call: Call, mask: Value, index: int, chosen: list[Value], other: list[Value]) -> list[Value]:
    return call.builder.branch(ops.equal(mask, np.array(index, np.int64)), lambda: chosen, lambda: other)


def sub_block(call: Call) -> Any:
    call.translator.claim_block(index := call.attr("sub_block"))
    return call.translator.blocks[index]


def _assigned_outside(call: Call, block: Any) -> list[str]:
    """Return the outer variables that a block assigns. The op's own list of them is not always complete."""
    blocks, visited = call.translator.blocks, set()

    def assigned(block: Any, depth: int) -> Iterator[str]:
        limits.check_nesting(depth)
        local = {variable.name for variable in block.vars if not variable.persistable}
        for op in block.ops:
            nested = [attribute_value(item) for item in op.attrs if item.name == "sub_block"]
            if op.type == "assert":
                names = [CHECKS]
            elif not nested or op.type == "recurrent":
                names = [name for slot in op.outputs if slot.name not in _UNUSED_SLOTS for name in slot.vars]
            elif nested[0] not in visited:
                visited.add(nested[0])
                names = list(assigned(blocks[nested[0]], depth + 1))
            else:
                raise ModelError(f"Block {nested[0]} is the sub-block of more than one op.")
            yield from (name for name in names if name not in local)

    return list(dict.fromkeys(assigned(block, call.scope.depth + 1)))


# Carrying these out of a block would turn parameters into loop values, or move tensors that hold nothing.
_UNUSED_SLOTS = frozenset({"MeanOut", "VarianceOut", "XShape"})


def _unset(call: Call, like: Value | None = None) -> Binding:
    """Return a stand-in, with the rank and dtype of `like`, for a variable that some path leaves unset."""
    type = like.type if like is not None else None
    if isinstance(type, ArrayType):
        return Binding(ops.create_array(dtypes.FLOAT32))
    if isinstance(type, TensorType):
        return Binding(call.constant(np.zeros((0,) * type.ndim, type.dtype)))
    return Binding(call.constant(np.zeros(0, np.float32)))


def _flatten(call: Call, bindings: Sequence[Binding]) -> list[Value]:
    """Return what carries `bindings` across a block's edge: tensors, then LoDs if there may be any."""
    lods = [lod_value(binding) for binding in bindings] if call.translator.tracks_lod else []
    return [binding.value for binding in bindings] + lods


def _bind(call: Call, scope: Scope, names: Sequence[str], values: Sequence[Value]) -> None:
    """The inverse of `_flatten`."""
    lods = values[len(names) :] if call.translator.tracks_lod else [None] * len(names)
    for name, value, lod in zip(names, values[: len(names)], lods, strict=True):
        scope.bindings[name] = Binding(value, lod)
