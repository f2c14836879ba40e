"""Turning a plan into a program: variables for its values, and blocks for its control flow."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

from ....base import dtypes
from ....base.dtypes import Array
from ....ir import IF, ArrayType, Graph, Port, TensorType, Value, known
from ... import type_codes
from ...program_writer import Operation, SubBlock, Typed, Variable, encode_program
from ..table import RULES
from .forms import NO_NODE, Spelling, Step, dtype_or, literal
from .literals import literal_step
from .planning import MOVE, Control, GraphPlan, Plan


@dataclass
class _Block:
    ops: list[Operation] = field(default_factory=list)
    variables: dict[str, Variable] = field(default_factory=dict)
    reads: dict[str, None] = field(default_factory=dict)
    writes: dict[str, None] = field(default_factory=dict)


class Assembler:
    """Every variable has a name of its own, and only loop values and tensor arrays are written again."""

    def __init__(self, graph: Graph, version: int) -> None:
        self.graph, self.version = graph, version
        self.parameters: dict[str, Array] = {}
        self.info: dict[str, dict[str, Any]] = {}
        self._root = self._block = _Block()
        self._names: dict[Value, str] = {}
        self._wanted: dict[Value, str] = {}
        self._taken = {"feed", "fetch"}
        self._numbers = itertools.count()
        self._lods: dict[Value, Value] = {}  # the LoD that Paddle's ops have passed on to a value

    def assemble(self, plan: GraphPlan) -> bytes:
        for port in self.graph.inputs:
            self._add_input(port, plan.live)
        for value in self.graph.body.free_values():
            if value.name and value in plan.live:
                self._add_parameter(value)
        fetches = self._name_outputs(plan.outputs)
        self._add_plan(plan.steps)
        for port, value, name in zip(self.graph.outputs, plan.outputs, fetches, strict=True):
            if name not in self._root.variables:
                self._declare_output(port, value, name)
                self._assign(self._read(value), name)
            elif value.type is None:
                self._declare_output(port, value, name)
        varying = _varying(self._root.ops, [port.name for port in self.graph.inputs])
        for name in dict.fromkeys(fetches):
            if name not in varying and self.graph.inputs:
                self._make_varying(name)
        if not self.parameters:
            # Paddle 2's predictor cannot load an empty params file, nor do without one.
            self._add_parameter(literal([0], dtypes.FLOAT32))
        variables = list(self._root.variables.values())
        # Paddle 2's jit.load ignores `col`, and takes the feed ops to be in reverse order.
        feeds = [port.name for port in self.graph.inputs]
        return encode_program(self._root.ops, variables, feeds, fetches, last_feed_first=True)

    # Variables

    def _add_input(self, port: Port, live: set[Value]) -> None:
        value = self.graph.body.args[port.index]
        if port.name in self._taken:
            raise ValueError(
                f"An input cannot be named {port.name!r}: the program has another such variable."
            )
        self._taken.add(port.name)
        self._names[value], level = port.name, port.lod_level
        if port.lod_index is not None:
            lod = self._lods[value] = self.graph.body.args[port.lod_index]
            self._names[lod], level = port.name, level or int(lod in live)
        shape = _declared_shape(value) if port.shape is None else port.shape
        shape = shape or ((1,) if self.version == 1 else ())
        flags = ("need_check_feed", "stop_gradient")
        dtype = dtype_or(value) if port.dtype is None else port.dtype
        self._root.variables[port.name] = Variable(port.name, shape, dtype, lod_level=level, flags=flags)

    def _add_parameter(self, value: Value) -> None:
        assert value.data is not None
        if value.name and self.parameters.get(value.name) is value.data:
            self._names[value] = value.name
            return
        name = self._names[value] = self._unused(value.name or f"constant_{next(self._numbers)}")
        is_trained = (
            bool(value.name) and value.name not in self.graph.frozen and value.dtype in dtypes.INEXACT
        )
        self.parameters[name] = value.data
        self.info[name] = {"structured_name": name, "stop_gradient": not is_trained}
        self.info[name] |= {"trainable": is_trained} if value.name else {}
        flags = ["is_parameter"] * bool(value.name) + ["stop_gradient"] * (not is_trained)
        self._root.variables[name] = Variable(name, value.shape, value.dtype, True, flags=flags)

    def _name_outputs(self, values: Sequence[Value]) -> list[str]:
        """A step writes an output's variable itself where it can. The rest are copied at the end."""
        names: dict[tuple[str, Value], str] = {}
        for port, value in zip(self.graph.outputs, values, strict=True):
            if (port.name, value) not in names:
                is_named = self._names.get(value) == port.name and value.data is None
                name = names[port.name, value] = port.name if is_named else self._unused(port.name)
                self._wanted.setdefault(value, name)
        return [names[port.name, value] for port, value in zip(self.graph.outputs, values, strict=True)]

    def _declare_output(self, port: Port, value: Value, name: str) -> None:
        if value.type is None and port.shape is not None and port.dtype is not None:
            self._root.variables[name] = Variable(name, port.shape, port.dtype)
        else:
            self._root.variables[name] = self._variable(name, value)

    def _make_varying(self, name: str) -> None:
        """Paddle 2's predictor folds a constant output together with its fetch op, and then fails."""
        source = self._unused(f"constant_{next(self._numbers)}")
        self._root.variables[source] = replace(self._root.variables[name], name=source)
        for op in self._root.ops:
            for slot in (*op.inputs.values(), *op.outputs.values()):
                cast(list[str], slot)[:] = [source if item == name else item for item in slot]
        first, spelling = self.graph.body.args[self.graph.inputs[0].index], Spelling(NO_NODE, self.version)
        count = spelling.make(TensorType((), dtypes.INT64), "size", {"Input": first})
        mask = spelling.cast(spelling.make(count.type, "scale", {"X": count}, scale=0.0), dtypes.INT32)
        self._add_plan([*spelling.steps])
        self._add_op("select_input", {"X": [source], "Mask": [self._read(mask)]}, {"Out": [name]})

    def _unused(self, name: str) -> str:
        while name in self._taken:
            name = f"{name.rstrip('0123456789').removesuffix('_')}_{next(self._numbers)}"
        self._taken.add(name)
        return name

    def _variable(self, name: str, like: Value) -> Variable:
        if isinstance(like.type, ArrayType):
            return Variable(name, (-1,), kind=type_codes.TENSOR_ARRAY)
        shape = _declared_shape(like) or ((1,) if self.version == 1 else ())
        flags = () if dtype_or(like) in dtypes.INEXACT else ("stop_gradient",)
        return Variable(name, shape, dtype_or(like), lod_level=int(like in self._lods), flags=flags)

    def _new(self, stem: str, like: Value) -> str:
        name = self._wanted.get(like) if self._block is self._root else None
        if name is None or name in self._root.variables:
            name = self._unused(f"{stem}_{next(self._numbers)}.tmp_0")
        self._block.variables[name] = self._variable(name, like)
        return name

    def _read(self, value: Value) -> str:
        if value not in self._names:
            if (step := literal_step(value, self.version)) is None:
                self._add_parameter(value)
            else:
                self._add_step(step)
        return self._names[value]

    # Ops

    def _add_op(
        self, type: str, inputs: dict[str, list[str]], outputs: dict[str, list[str]], **attrs: Any
    ) -> None:
        self._block.ops.append(Operation(type, inputs, outputs, {**attrs, "op_role": 0}))
        self._block.reads.update(dict.fromkeys(itertools.chain(*inputs.values())))
        self._block.writes.update(dict.fromkeys(itertools.chain(*outputs.values())))

    def _assign(self, source: str, target: str) -> None:
        self._add_op("assign", {"X": [source]}, {"Out": [target]})

    def _add_plan(self, plan: Plan) -> None:
        for item in plan:
            if isinstance(item, Step):
                self._add_step(item)
            elif item.node.op is IF:
                self._add_branch(item)
            else:
                self._add_loop(item)

    def _add_step(self, step: Step) -> None:
        if self._is_needless(step):
            source, target = step.reads()[0], step.writes()[0]
            self._names[target] = self._read(source)
            self._lods |= {target: self._lods[source]} if source in self._lods else {}
            return
        inputs = {slot: [*map(self._read, values)] for slot, values in step.inputs.items()}
        attrs = {name: self._attribute(attr) for name, attr in step.attrs.items()}
        if step.type == "cast":
            attrs["use_mkldnn"] = False  # Paddle 2 cannot build its gradient without this
        self._pass_on_lod(step)
        for value in step.writes():
            if value not in self._names:
                self._names[value] = self._new(step.type, value)
        outputs = {slot: [self._names[value] for value in values] for slot, values in step.outputs.items()}
        if step.type != "create_array":  # an array starts empty
            self._add_op(step.type, inputs, outputs, **attrs)

    def _is_needless(self, step: Step) -> bool:
        if step.type == "lod_of":
            self._lods[step.inputs["X"][0]] = step.writes()[0]
        if step.type == "lod_reset" and "Y" in step.inputs:
            return self._lods.get(step.inputs["X"][0]) is step.inputs["Y"][0]
        return step.type in (MOVE, "lod_of", "alias")

    def _pass_on_lod(self, step: Step) -> None:
        """The reader's table says which input's LoD each op gives to its results."""
        rule = RULES.get(step.type)
        is_sure = rule and rule.lod in step.inputs and not rule.rows_may_change
        lod = self._lods.get(step.inputs[rule.lod][0]) if rule and rule.lod and is_sure else None
        if step.type == "lod_reset":
            lod = next((item for item in step.inputs.get("Y", ()) if isinstance(item.type, ArrayType)), None)
        if rule and lod is not None:
            self._lods |= {value: lod for slot in rule.outputs for value in step.outputs.get(slot, ())}

    def _attribute(self, attr: Any) -> Any:
        values = attr if type(attr) is list else [attr]
        if not values or type(values[0]) is not Value:
            return attr
        names = [*map(self._read, values)]
        self._block.reads.update(dict.fromkeys(names))
        return Typed("vars", names) if type(attr) is list else Typed("var", names[0])

    # Control flow

    def _nested(self, build: Callable[[], None]) -> tuple[SubBlock, list[str], list[str]]:
        """Return a block, and the outer variables that it reads and writes."""
        outer, before = self._block, set(self._names)
        inner = self._block = _Block()
        build()
        self._block = outer
        for value in self._names.keys() - before:
            if self._names[value] in inner.variables:
                del self._names[value]  # a literal may be needed again outside
        reads, writes = (
            [name for name in names if name not in inner.variables] for names in (inner.reads, inner.writes)
        )
        return SubBlock(inner.ops, list(inner.variables.values())), reads, writes

    def _scopes(self) -> list[str]:
        name = self._unused(f"step_scopes_{next(self._numbers)}")
        self._block.variables[name] = Variable(name, kind=type_codes.STEP_SCOPES)
        return [name]

    def _computed(self, control: Control, build: Callable[[Spelling], Value]) -> str:
        spelling = Spelling(control.node, self.version)
        value = build(spelling)
        self._add_plan([*spelling.steps])
        return self._read(value)

    def _condition(self, control: Control, cond: Value) -> str:
        return self._computed(control, lambda spelling: spelling.vector(cond, dtypes.BOOL))

    def _add_branch(self, control: Control) -> None:
        node, flag = control.node, Value(TensorType((1,), dtypes.BOOL))
        taken = self._names[flag] = self._condition(control, node.args["cond"])
        skipped = self._computed(control, lambda s: s.make(flag.type, "logical_not", {"X": flag}))
        mask = self._computed(control, lambda spelling: spelling.cast(flag, dtypes.INT32))
        sides = [
            self._add_side(cond, plan, [block.results[index] for index in control.kept])
            for cond, plan, block in zip((taken, skipped), control.blocks, node.blocks, strict=True)
        ]
        for index, if_true, if_false in zip(control.kept, *sides, strict=True):
            out = self._names[node.outputs[index]] = self._new("select_input", node.outputs[index])
            self._add_op("select_input", {"X": [if_false, if_true], "Mask": [mask]}, {"Out": [out]})

    def _add_side(self, cond: str, plan: Plan, results: list[Value]) -> list[str]:
        targets = [self._new("branch", Value(value.type)) for value in results]

        def build() -> None:
            self._add_plan(plan)
            for value, target in zip(results, targets, strict=True):
                self._assign(self._read(value), target)

        block, reads, writes = self._nested(build)
        inputs, outputs = {"Cond": [cond], "Input": reads}, {"Out": writes, "Scope": self._scopes()}
        self._add_op("conditional_block", inputs, outputs, sub_block=block, is_scalar_condition=True)
        return targets

    def _add_loop(self, control: Control) -> None:
        node, body = control.node, control.node.blocks[0]
        cond = self._copy(self._condition(control, node.args["cond"]), TensorType((1,), dtypes.BOOL))
        targets = [cond]
        for index in control.kept:
            first, arg = node.args["values"][index], body.args[index]
            name = self._read(first) if first in control.movable else self._copy(self._read(first), arg.type)
            targets.append(name)
            self._names[arg] = self._names[node.outputs[index]] = name

        def build() -> None:
            self._add_plan(control.blocks[0])
            values = [body.results[index + 1] for index in control.kept]
            sources = [self._condition(control, body.results[0]), *map(self._read, values)]
            types = [TensorType((1,), dtypes.BOOL), *(value.type for value in values)]
            # Loop values may change places, so those are copied before any is overwritten.
            moves = [
                (self._copy(source, type) if source in targets else source, target)
                for source, target, type in zip(sources, targets, types, strict=True)
                if source != target or target == cond
            ]
            for source, target in moves:
                self._assign(source, target)

        block, reads, writes = self._nested(build)
        inputs = {"X": list(dict.fromkeys([*reads, *writes])), "Condition": [cond]}
        self._add_op(
            "while", inputs, {"Out": writes, "StepScopes": self._scopes()}, sub_block=block, is_test=False
        )

    def _copy(self, source: str, type: Any) -> str:
        name = self._new("assign", Value(type))
        self._assign(source, name)
        return name


def _declared_shape(value: Value) -> tuple[int, ...]:
    if not isinstance(value.type, TensorType):
        return (-1,)
    return tuple(size if known(size) else -1 for size in value.shape)


def _varying(ops: Sequence[Operation], feeds: Sequence[str]) -> set[str]:
    """Return the variables that depend on an input, or come out of a nested block."""
    names = set(feeds)
    for op in ops:
        if "sub_block" in op.attrs or not names.isdisjoint(itertools.chain(*op.inputs.values())):
            names.update(*op.outputs.values())
    return names
