"""Turns a parsed program into a graph."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np

from ...base import limits
from ...base.dtypes import Array
from ...base.errors import ModelError, UnsupportedOpsError
from ...ir import Builder, Graph, Port, TensorType, Value, ops, unknown
from .binding import bind, find_op, unknown_attributes, written_operand
from .document import ABSENT, Operation, Region, damaged, parse
from .scope import CHECKS, Scope, Variable
from .stops import stopped_values

# A larger `full` stays an op, so that loading never fills much memory with one number.
_LARGEST_LITERAL = 64


def read_graph(
    program: bytes, load_weights: Callable[[dict[str, TensorType | None]], dict[str, Array]]
) -> Graph:
    """Read a program. `load_weights` gets the parameters' declared types by name, and returns their data."""
    body = parse(program)
    limits.check_ops(len(operations := list(body.walk())))
    if unsupported := [name for operation in operations for name in _unsupported_parts(operation)]:
        raise UnsupportedOpsError(unsupported)
    declared: dict[str, TensorType | None] = {}
    frozen = set()
    for operation in operations:
        if operation.name == "builtin.parameter" and operation.attribute("persistable", bool):
            operation.expect(operands=0, results=1)
            name = operation.attribute("parameter_name", str)
            declared[name] = _tensor_type(operation)
            if operation.attributes.get("trainable") is False:
                frozen.add(name)
    translator = _Translator(load_weights(declared))
    for number in stopped_values(operations):
        translator.scope.stop_gradient(number)
    return dataclasses.replace(translator.graph(body), frozen=frozenset(frozen))


def _unsupported_parts(operation: Operation) -> list[str]:
    if operation.name in _HANDLERS or operation.name == "cf.yield":
        return []
    if (op := find_op(operation.name)) is None:
        return [operation.name]
    return [f"{operation.name} with the attribute {name}" for name in unknown_attributes(op, operation)]


def _tensor_type(operation: Operation) -> TensorType:
    if not isinstance(declared := operation.types[0], TensorType):
        raise damaged(f"the result of {operation.name} is not a dense tensor of a known dtype")
    return declared


class _Translator:
    def __init__(self, weights: dict[str, Array]) -> None:
        self.builder = Builder()
        self.body = self.builder.block
        self.scope = Scope()
        self.parameters = {name: self.builder.constant(data, name) for name, data in weights.items()}
        self.parameter_variables: dict[str, int] = {}
        self.inputs: dict[str, Port] = {}
        self.outputs: list[tuple[int, Port]] = []

    def graph(self, body: Region) -> Graph:
        self.scope.set(CHECKS, self.builder.constant(np.array(True)))
        with self.builder.active():
            self.translate(body.operations)
        if (checks := self.scope.value(CHECKS)).data is None:
            self.body.results.append(checks)
        if not self.outputs:
            raise ModelError("The program has no outputs: no op in it is a fetch. Export it for inference.")
        self._refuse_state()
        columns = sorted(self.outputs, key=lambda output: output[0])
        return Graph(self.body, [*self.inputs.values()], [port for _, port in columns])

    def _refuse_state(self) -> None:
        """In Paddle, a write to a parameter is still there on the next run. A graph keeps nothing."""
        changed = [
            name
            for name, variable in self.parameter_variables.items()
            if self.scope.one(variable) is not self.parameters[name]
        ]
        read = set(self.body.free_values()) if changed else set()
        if stateful := [name for name in changed if self.parameters[name] in read]:
            raise UnsupportedOpsError(f"an update of the parameter {name} between runs" for name in stateful)

    def translate(self, operations: Sequence[Operation]) -> None:
        for operation in operations:
            try:
                _HANDLERS.get(operation.name, _Translator.declared_op)(self, operation)
            except (ModelError, UnsupportedOpsError):
                raise
            except Exception as error:  # shape rules are not written for arguments that no exporter gives
                cause = str(error).removeprefix(f"{operation.name.removesuffix('_')}: ")
                raise ModelError(f"The program's {operation.name} op is invalid: {cause}") from error

    def define(self, operation: Operation, results: Sequence[Any]) -> None:
        """Bind the op's results. A file may list more than we compute, such as what only backward needs."""
        written = written_operand(operation)
        if written is not None:
            self.scope.one(written)
            self.scope.alias(operation.results[0], self.scope.variable(written))
        for number, result in zip(operation.results, chain(results, repeat(None)), strict=False):
            if isinstance(result, list):
                self.scope.set_list(number, result)
            else:
                self.scope.set(self.scope.variable(number), result)

    def declared_op(self, operation: Operation) -> None:
        op = find_op(operation.name)
        if op is None:
            raise damaged(f"{operation.name} is not at the end of a region")
        operation.expect()
        args = bind(op, operation, [self.scope.operand(number) for number in operation.operands])
        types = dict(zip(op.outputs, operation.types, strict=False))
        lists = [types.get(name) for name in op.outputs if name.endswith("*")]
        counts = [len(declared) if isinstance(declared, list) else 0 for declared in lists]
        self.define(operation, op.pack(self.builder.apply(op, args, counts)))

    # Inputs, outputs and constants

    def parameter(self, operation: Operation) -> None:
        name, number = operation.attribute("parameter_name", str), operation.results[0]
        if name not in self.parameters:
            # It has no data, like the state of an RNN's dropout, and so can only be an optional input.
            self.scope.alias(number, ABSENT)
        elif name in self.parameter_variables:
            self.scope.alias(number, self.parameter_variables[name])
        else:
            self.scope.set(number, self.parameters[name])
            if self.builder.block is self.body:
                self.parameter_variables[name] = number

    def input(self, operation: Operation) -> None:
        operation.expect(operands=0, results=1)
        name, declared = self._port_name(operation), _tensor_type(operation)
        if name in self.inputs:
            raise damaged(f"two inputs are named {name}")
        self.inputs[name] = Port(name, len(self.body.args), declared.shape, declared.dtype)
        sizes = tuple(unknown() for _ in declared.shape)
        self.define(operation, [self.builder.argument(TensorType(sizes, declared.dtype), name)])

    def output(self, operation: Operation) -> None:
        operation.expect(operands=1, results=1)
        shape, dtype = declared if isinstance(declared := operation.types[0], TensorType) else (None, None)
        port = Port(self._port_name(operation), len(self.body.results), shape, dtype)
        self.outputs.append((operation.attribute("col", int), port))
        self.body.results.append(self.scope.one(operation.operands[0]))
        self.define(operation, self.body.results[-1:])

    def _port_name(self, operation: Operation) -> str:
        if self.builder.block is not self.body:
            raise damaged(f"{operation.name} is inside control flow")
        return operation.attribute("name", str)

    def full(self, operation: Operation) -> None:
        operation.expect(operands=0, results=1)
        shape = operation.attribute("shape", tuple)
        if math.prod(shape) > _LARGEST_LITERAL or min(shape, default=0) < 0:
            self.declared_op(operation)
        else:
            self._literal(operation, (operation.attributes.get("value"),) * math.prod(shape), shape)

    def full_int_array(self, operation: Operation) -> None:
        operation.expect(operands=0, results=1)
        values = operation.attribute("value", tuple)
        self._literal(operation, values, (len(values),))

    def assign_value(self, operation: Operation) -> None:
        operation.expect(operands=int(operation.name.endswith("_")), results=1)
        self._literal(operation, operation.attribute("values", tuple), operation.attribute("shape", tuple))

    def _literal(self, operation: Operation, values: tuple[Any, ...], shape: tuple[int, ...]) -> None:
        data, dtype = np.array(values), operation.attributes.get("dtype")
        if data.dtype.kind not in "biufc" or not isinstance(dtype, np.dtype):
            raise damaged(f"{operation.name} lacks its numbers or their dtype")
        with np.errstate(all="ignore"):
            self.define(operation, [self.builder.constant(data.astype(dtype).reshape(shape))])

    def full_in_place(self, operation: Operation) -> None:
        operation.expect(operands=1, results=1)
        self.full(dataclasses.replace(operation, name="full", operands=[]))
        self.define(operation, [self.scope.one(operation.results[0])])

    def copy(self, operation: Operation) -> None:
        """Values never change and live on one device, so a copy of one is the value itself."""
        operation.expect(operands=2 if operation.name == "assign_out_" else 1, results=1)
        self.define(operation, [self.scope.one(operation.operands[0])])

    def detach(self, operation: Operation) -> None:
        """The result is its operand under another name, so each sees what is written to the other."""
        operation.expect(operands=1, results=1)
        self.scope.one(source := operation.operands[0])
        self.scope.alias(operation.results[0], self.scope.variable(source))
        self.scope.stop_gradient(operation.results[0])

    def check(self, operation: Operation) -> None:
        operation.expect(operands=2, results=0)
        cond, earlier = self.scope.one(operation.operands[0]), self.scope.value(CHECKS)
        self.scope.set(CHECKS, ops.check_condition(cond, earlier, "a condition"))

    def set_parameter(self, operation: Operation) -> None:
        """Storing a value under a name matters only if the program also reads that name."""
        operation.expect(operands=1, results=0)
        if (name := operation.attribute("parameter_name", str)) in self.parameters:
            raise UnsupportedOpsError([f"an update of the parameter {name} between runs"])

    def label(self, operation: Operation) -> None:
        """`shadow_output` only names a value for the executor."""
        operation.expect(operands=1, results=0)

    # Lists

    def combine(self, operation: Operation) -> None:
        operation.expect(results=1)
        self.scope.combine(operation.results[0], operation.operands)

    def split(self, operation: Operation) -> None:
        operation.expect(operands=1)
        members = self.scope.members(operation.operands[0])
        operation.expect(results=len(members))
        for number, member in zip(operation.results, members, strict=True):
            self.scope.alias(number, member)

    def pick(self, operation: Operation) -> None:
        operation.expect(operands=1, results=1)
        members, index = self.scope.members(operation.operands[0]), operation.attribute("index", int)
        if index not in range(len(members)):
            raise damaged(f"{operation.name} takes item {index} from a list of {len(members)}")
        self.scope.alias(operation.results[0], members[index])

    # Control flow. The outer variables that a region overwrites become further results of its op.

    def branch(self, operation: Operation) -> None:
        operation.expect(operands=1, regions=2)
        written, count = self.scope.written_in(operation.regions), len(operation.results)
        if_true, if_false = operation.regions
        results = self.builder.branch(
            self.scope.one(operation.operands[0]),
            lambda: self._region(if_true, [], count, written),
            lambda: self._region(if_false, [], count, written),
        )
        self._assign([*operation.results, *written], results)

    def loop(self, operation: Operation) -> None:
        operation.expect(operands=len(operation.results) + 1, regions=1)
        written, count = self.scope.written_in(operation.regions), len(operation.results)
        cond, *values = map(self.scope.one, operation.operands)

        def body(*args: Value) -> list[Value]:
            with self.scope.nested():
                self._assign(written, args[count:])
                return self._region(operation.regions[0], args[:count], count + 1, written)

        results = self.builder.loop(cond, [*values, *map(self.scope.value, written)], body)
        self._assign([*operation.results, *written], results)

    def select(self, operation: Operation) -> None:
        """A program converted from a ProgramDesc has an `if` for each branch, and then picks a result."""
        operation.expect(operands=3, results=1)
        mask, if_false, if_true = map(self.scope.one, operation.operands)
        self.define(
            operation, self.builder.branch(ops.cast(mask, "bool"), lambda: [if_true], lambda: [if_false])
        )

    def pylayer(self, operation: Operation) -> None:
        """A PyLayer's region is its forward function, which simply runs."""
        operation.expect(regions=1)
        written, count = self.scope.written_in(operation.regions), len(operation.results)
        self._assign([*operation.results, *written], self._region(operation.regions[0], [], count, written))

    def _region(
        self, region: Region, args: Sequence[Value], count: int, written: list[Variable]
    ) -> list[Value]:
        """Return the `count` values that a region yields, and then what it leaves in `written`."""
        operations, yielded = region.operations, []
        if operations and operations[-1].name == "cf.yield":
            operations, yielded = operations[:-1], operations[-1].operands
        if len(region.args) != len(args) or len(yielded) != count:
            raise damaged(
                f"a region takes {len(region.args)} values and yields {len(yielded)}, but its op needs "
                f"{len(args)} and {count}"
            )
        with self.scope.nested():
            self._assign(region.args, args)
            self.translate(operations)
            return [*map(self.scope.one, yielded), *map(self.scope.value, written)]

    def _assign(self, variables: Sequence[Variable], values: Sequence[Value]) -> None:
        for variable, value in zip(variables, values, strict=True):
            self.scope.set(variable, value)


_COPIES = "assign assign_ assign_out_ assign_array assign_array_ memcpy memcpy_d2h memcpy_h2d"
_HANDLERS: dict[str, Callable[[_Translator, Operation], None]] = {
    "builtin.parameter": _Translator.parameter,
    "builtin.set_parameter": _Translator.set_parameter,
    "builtin.shadow_output": _Translator.label,
    "builtin.combine": _Translator.combine,
    "builtin.split": _Translator.split,
    "builtin.slice": _Translator.pick,
    "data": _Translator.input,
    "feed": _Translator.input,
    "fetch": _Translator.output,
    "full": _Translator.full,
    "full_": _Translator.full_in_place,
    "full_int_array": _Translator.full_int_array,
    "assign_value": _Translator.assign_value,
    "assign_value_": _Translator.assign_value,
    "assert": _Translator.check,
    "print": _Translator.copy,
    "share_data_": _Translator.detach,
    "if": _Translator.branch,
    "while": _Translator.loop,
    "select_input": _Translator.select,
    "pylayer": _Translator.pylayer,
    **dict.fromkeys(_COPIES.split(), _Translator.copy),
}
