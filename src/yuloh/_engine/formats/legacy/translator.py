"""Turns a ProgramDesc into a graph, an op at a time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...base import limits
from ...base.errors import ModelError, TooLargeError, UnsupportedOpsError
from ...ir import ArrayType, Builder, Graph, Port, TensorType, Undecided, Value, unknown
from ...ir.checking import OP_FAULTS
from ...ops import ops
from .. import type_codes
from ..program_desc import parse_program
from ..weights import Declared, LoadWeights
from .call import Call
from .scope import CHECKS, Binding, Scope
from .table import RULES, Rule

_NOT_STORED = (type_codes.FEED_LIST, type_codes.FETCH_LIST, type_codes.RAW)
_STATISTICS = frozenset({"Mean", "Variance", "InScale", "InAccum", "InState", "ZeroPoint"})

# Paddle's own optimisation passes leave these on ordinary ops, for its oneDNN and cuDNN kernels to act on.
# No rule honours them, so each must have a value that does nothing.
_FUSION_ATTRIBUTES: dict[str, tuple[Any, ...]] = {
    "fuse_activation": ("",),
    "fuse_brelu": (False,),
    "fuse_relu": (False,),
    "fuse_relu_before_depthwise_conv": (False,),
    "fuse_residual_connection": (False,),
    "fuse_with_relu": (False,),
    "fused_output_scale": (1.0,),
    "mkldnn_data_type": ("float32", "bfloat16", ""),
    **{f"fused_{what}_{slot}": ((),) for what in ("reshape", "transpose") for slot in ("X", "Y", "Out")},
}


class _OpError(ModelError):
    """A fault that has been traced to its op, so that enclosing control flow need not claim it."""


def read_graph(program: bytes, load_weights: LoadWeights) -> Graph:
    blocks = parse_program(program).blocks
    limits.check_ops(sum(len(block.ops) for block in blocks))
    types = {op.type for block in blocks for op in block.ops} - {"feed", "fetch"}
    if unsupported := types - RULES.keys():
        raise UnsupportedOpsError(
            name if name and isinstance(name, str) else repr(name) for name in unsupported
        )
    if not blocks or not any(op.type == "fetch" for op in blocks[0].ops):
        raise ModelError("It has no fetch op, so it is not a program that was exported for inference.")
    translator = Translator(blocks, any(RULES[name].uses_lod for name in types))
    scope = Scope(blocks[0])
    for name, data in load_weights(_declared_parameters(blocks)).items():
        scope.bindings[name] = Binding(translator.builder.constant(data, name))
    with translator.builder.active():
        return translator.translate_model(scope)


def _declared_parameters(blocks: Sequence[Any]) -> Declared:
    declared: Declared = {}
    for block in blocks:
        for variable in block.vars:
            if variable.persistable and variable.type.kind not in _NOT_STORED:
                declared.setdefault(_name_of(variable), _declared_type(variable))
    return declared


def _frozen_parameters(blocks: Sequence[Any]) -> frozenset[str]:
    """Files from before Paddle 2.2 mark none, but running statistics and scales are told by their use."""
    stored = [variable for block in blocks for variable in block.vars if variable.persistable]
    slots = [slot for block in blocks for op in block.ops for slot in op.inputs]
    statistics = {name for slot in slots if slot.name in _STATISTICS for name in slot.vars}
    return frozenset(item.name for item in stored if item.stop_gradient or item.name in statistics)


def _name_of(variable: Any) -> str:
    if not isinstance(variable.name, str):
        raise ModelError(f"The variable name {variable.name!r} is not text.")
    return variable.name


def _declared_type(variable: Any) -> TensorType | None:
    if variable.type.kind != type_codes.DENSE_TENSOR:
        return None
    tensor = variable.type.dense.tensor
    return TensorType(tuple(tensor.dims), type_codes.dtype_of(tensor.dtype))


class Translator:
    def __init__(self, blocks: Sequence[Any], tracks_lod: bool) -> None:
        self.builder = Builder()
        self.blocks = blocks
        self.tracks_lod = tracks_lod  # whether any variable may have a LoD
        self._claimed = {0}
        self._feeds: dict[int, Binding] = {}
        self._fetches: dict[int, tuple[str, Binding]] = {}

    def translate_model(self, scope: Scope) -> Graph:
        inputs = self._add_arguments(scope)
        self.translate_block(scope)
        fetched = _in_col_order("fetch", self._fetches)
        results = self.builder.block.results = [binding.value for _, binding in fetched]
        outputs = []
        for index, (name, binding) in enumerate(fetched):
            lod_index = None if binding.lod is None else len(results)
            results += [] if binding.lod is None else [binding.lod]
            variable = scope.declaration(name)
            shape, dtype = (variable and _declared_type(variable)) or (None, None)
            outputs.append(Port(name, index, shape, dtype, lod_index))
        if checks := scope.find(CHECKS):
            results.append(checks.value)
        return Graph(self.builder.block, inputs, outputs, _frozen_parameters(self.blocks))

    def translate_block(self, scope: Scope) -> None:
        for position, desc in enumerate(scope.block.ops):
            try:
                self._translate(Call(self, scope, desc))
            except _OpError:
                raise
            except (*OP_FAULTS, NotImplementedError, Undecided) as error:
                where = f"Op {position} ({desc.type}) of block {scope.block.idx}"
                cause = error if isinstance(error, ValueError | TypeError | TooLargeError) else f"{error!r}."
                raise _OpError(f"{where}: {cause}") from (None if isinstance(error, ModelError) else error)

    def claim_block(self, index: int) -> None:
        """Note that an op owns a block. With one owner each, blocks cannot form a cycle."""
        if index in self._claimed or not 0 <= index < len(self.blocks):
            raise ModelError(f"Its sub-block {index} does not exist, or belongs to another op.")
        self._claimed.add(index)

    def _add_arguments(self, scope: Scope) -> list[Port]:
        variables: dict[int, Any] = {}
        for desc in scope.block.ops:
            if desc.type == "feed":
                call = Call(self, scope, desc)
                variable = scope.declaration(call.output_names["Out"][0]) if call.count("Out") else None
                _put_at_col(call, variables, variable)
        ordered = _in_col_order("feed", variables)
        ports, values = [], []
        for col, variable in enumerate(ordered):
            type = variable and _declared_type(variable)
            if type is None:
                raise ModelError(f"Its input {col} is not declared as a tensor.")
            values.append(self.builder.argument(type._replace(shape=tuple(unknown() for _ in type.shape))))
        # Old files do not always declare the LoD of an input, so any op that reads one gives all inputs one.
        needs_lod = [self.tracks_lod or variable.type.dense.lod_level > 0 for variable in ordered]
        self.tracks_lod = self.tracks_lod or any(needs_lod)
        for col, (variable, value) in enumerate(zip(ordered, values, strict=True)):
            value.name = _name_of(variable)
            lod_index = len(self.builder.block.args) if needs_lod[col] else None
            self._feeds[col] = Binding(value, self.builder.argument(ArrayType()) if needs_lod[col] else None)
            shape = tuple(max(size, -1) for size in variable.type.dense.tensor.dims)
            ports.append(Port(value.name, col, shape, value.dtype, lod_index, variable.type.dense.lod_level))
        return ports

    def _translate(self, call: Call) -> None:
        if call.type in ("feed", "fetch"):
            return self._translate_port(call)
        rule = RULES[call.type]
        for name in sorted(call.attributes.keys() & _FUSION_ATTRIBUTES.keys()):
            call.require(name, *_FUSION_ATTRIBUTES[name])
        returned = rule.translate(call)
        if call.unread_slots:
            call.refuse(f"the input {min(map(str, call.unread_slots))}")
        if rule.outputs:
            self._bind_outputs(call, rule, (returned,) if len(rule.outputs) == 1 else returned)

    def _translate_port(self, call: Call) -> None:
        if call.scope.parent is not None:
            raise ModelError("It belongs in the main block.")
        if call.type == "feed":
            call.scope.bindings[call.output_names["Out"][0]] = self._feeds[call.attr("col")]
            return
        call.input("X")
        name = call.input_names["X"][0]
        _put_at_col(call, self._fetches, (str(name), call.scope.read(name)))

    def _bind_outputs(self, call: Call, rule: Rule, results: Sequence[Any]) -> None:
        inherited = None
        if self.tracks_lod and rule.lod in call.input_names:
            source = call.scope.find(call.input_names[rule.lod][0])
            inherited = source.lod if source else None
        for slot, result in zip(rule.outputs, results, strict=True):
            if result is None or slot not in call.output_names:
                continue
            names, values = call.output_names[slot], result if isinstance(result, list) else [result]
            if len(names) != len(values):
                raise ModelError(f"Its output {slot} has {len(names)} variables for {len(values)} results.")
            lods = call.output_lods.get(slot, inherited)
            for position, (name, value) in enumerate(zip(names, values, strict=True)):
                assert isinstance(value, Value), f"the rule of {call.type} gave {value!r} for {slot}"
                lod = lods[position] if isinstance(lods, list) else lods
                if lod is not None and lod is inherited and rule.rows_may_change:
                    lod = ops.lod_if_it_fits(lod, value)
                call.scope.bindings[name] = Binding(value, lod)


def _put_at_col(call: Call, by_col: dict[int, Any], item: Any) -> None:
    col = call.attr("col", 0)
    if not isinstance(col, int) or col in by_col:
        raise ModelError(f"More than one {call.type} op has col {col}.")
    by_col[col] = item


def _in_col_order(kind: str, by_col: dict[int, Any]) -> list[Any]:
    if sorted(by_col) != list(range(len(by_col))):
        raise ModelError(f"Its {kind} ops have the cols {sorted(by_col)}, which do not count up from 0.")
    return [by_col[col] for col in range(len(by_col))]
