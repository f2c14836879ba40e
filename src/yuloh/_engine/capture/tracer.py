"""`Tracer`: the mode that stands in for eager mode during capture. Calling an op adds a node to a graph."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..base.contexts import holding
from ..base.dtypes import INEXACT, Array, DType
from ..eager import EagerTensor, Record, evaluate, tape
from ..eager.calls import Call
from ..ir import Block, Graph, Node, Op, Port, TensorType, Undecided, Value, known, ops, unknown
from ..ir.schema import Kind, tracing, using
from ..ir.sizes import Symbol, differ, same
from ..passes.rewriter import remove_dead_nodes
from .cells import DATA, GRAD, HOOKS, Cell, diverting
from .contents import Contents
from .outside import Outside

_MAX_FOLDED = 1024  # elements
_MAX_FOLDED_RANGE = 16384

# The origin of results that need a gradient where there is no tape: when exporting, and in nested blocks.
UNTAPED = (Record("", [], []), 0)


class Tracer(Outside):
    """With `taping`, ops go on the tape as in eager mode, so backward can be traced too.

    Without it composite ops stay whole, as a file should have them.
    """

    def __init__(self, *, taping: bool, names: dict[EagerTensor, str] | None = None) -> None:
        super().__init__(names)
        self.taping = taping
        self.stands_for_eager = False  # the program is to take the paths that it takes in dynamic mode
        self.contents = Contents()
        self.differentiable: set[Value] = set()  # values that a gradient would go back from, if let
        self.entering: dict[Value, EagerTensor] = {}  # what nested blocks have read that needs a gradient
        self.hides_gradient = False  # a nested block has a PyLayer or a hook, which its graph cannot hold
        self.nested_since = 0
        self._depth = 0

    @contextmanager
    def active(self) -> Iterator[Tracer]:
        with holding(tape.packer, self._pack), diverting(), tracing(self):
            yield self

    def _pack(self, tensor: EagerTensor) -> Any:
        """Values never change, so what the tape saves cannot be overwritten."""
        value, scope = self.read(tensor.data), self.scope
        return lambda: self.tensor_on(Cell(value, scope))

    # Tensors and values

    def tensor_of(self, value: Value) -> EagerTensor:
        return self.tensor_on(Cell(value, self.scope))

    def constant(self, data: Array) -> EagerTensor:
        return self.tensor_of(self.builder.constant(data))

    def size_as_tensor(self, size: Any, dtype: DType | None = None) -> EagerTensor:
        """Return a number or a symbolic size as a 0-D tensor."""
        value = self.builder.size_value(size, dtype)
        self.contents.note(value, [size])
        return self.tensor_of(value)

    def size_of(self, tensor: EagerTensor) -> Any:
        """Return the number in a tensor of one element, as a symbolic size unless it is known."""
        value = self.read(tensor.data)
        if differ(value.size, 1):
            raise ValueError(f"A tensor of shape {list(value.shape)} is not one number.")
        if value.data is not None:
            return value.data.item()
        if (sizes := self.contents.of(value)) is not None:
            return sizes.item()
        if value.dtype.kind == "c":
            raise Undecided("this needs a complex number that is known only at run time")
        with using(self.builder):
            size = Symbol(is_float=value.dtype in INEXACT, is_data=True)
            value = ops.share_data(value) if size.is_float else value  # a number has no gradient
            value = ops.reshape(value, []) if value.ndim else value
            wide = np.dtype(np.float64 if size.is_float else np.int64)
            self.builder.hold_size(size, value if value.dtype == wide else ops.cast(value, wide))
        return size

    def declare_type(self, tensor: EagerTensor, type: TensorType) -> EagerTensor:
        """Give a new result the type that its shape rule could not tell, and return it."""
        tensor.type = tensor.data.type = self.read(tensor.data).type = type
        tensor.needs_grad &= type.dtype in INEXACT
        return tensor

    def value_of(self, tensor: EagerTensor) -> Value:
        """Return a tensor's value. Where there is no tape, the graph itself shows where gradients stop."""
        value = self.read(tensor.data)
        if self.taping and self.scope is self.root:
            return value
        if not (tensor.needs_grad and tape.is_recording()):
            if value in self.differentiable or (tensor.needs_grad and tensor.origin is None):
                with using(self.builder):
                    return ops.share_data(value)
            return value
        self.differentiable.add(value)
        if self.taping and tensor.origin is not UNTAPED:
            self._note_entering(tensor, value)
        return value

    def _note_entering(self, tensor: EagerTensor, value: Value) -> None:
        source = tape.source_of(tensor)
        if tensor.origin is not None:
            self.hides_gradient |= tensor.origin[0].time > self.nested_since
            tensor = self.tensor_of(value)  # the tensor itself may yet be changed in place
            tensor.needs_grad, tensor.origin = True, source
        self.hides_gradient |= tape.source_of(self.entering.setdefault(value, tensor)) != source

    # Ops

    def apply(self, op: Op, args: dict[str, Any], counts: Sequence[int] = ()) -> Any:
        inputs: list[EagerTensor] = []
        op.map_inputs(inputs.append, args)
        for tensor in inputs:
            if type(tensor) is not EagerTensor:
                raise TypeError(f"{op.name}: an input must be a Tensor, not {type(tensor).__name__}.")
        args = {
            name: arg if name in op.inputs else self._attribute(op, name, arg) for name, arg in args.items()
        }
        needs_grad = tape.is_recording() and any(tensor.needs_grad for tensor in inputs)
        is_taped = needs_grad and self.taping and self.scope is self.root
        if self.taping and op.is_composite and not (op.gradients or op.is_constant):
            try:
                return op.function(**self._with_symbols(op, args))
            except Undecided:
                if is_taped:
                    raise
        elif op.is_composite and _has_open_constant(op, args):
            return op.function(**self._with_symbols(op, args))
        needs_grad &= not op.is_constant and not (op.random and not op.gradients and not op.is_composite)
        node = self._add(op, args, counts, may_fold=not needs_grad)
        memory = args[op.view_of].data.memory if op.view_of else None
        outputs = [self.tensor_on(Cell(value, self.scope, memory)) for value in node.outputs]
        if needs_grad and is_taped:
            if any(value.type is None for value in node.outputs):
                raise Undecided(f"{op.name}: backward needs a rank that is known only at run time")
            typed = op.map_inputs(lambda tensor: tensor.type, self._with_symbols(op, args))
            tape.record(Call(op, typed, tuned=False), inputs, outputs)
        for value, tensor in zip(node.outputs, outputs, strict=True) if needs_grad and not is_taped else ():
            self.mark_untaped(tensor, value)
        supply = iter(outputs)
        return op.unpack(op.map_results(lambda _: next(supply), node.results))

    def mark_untaped(self, tensor: EagerTensor, value: Value) -> None:
        if not isinstance(value.type, TensorType) or value.dtype in INEXACT:
            tensor.needs_grad, tensor.origin = True, UNTAPED
            self.differentiable.add(value)

    def _attribute(self, op: Op, name: str, arg: Any) -> Any:
        """Replace the tensors in an attribute by their numbers or symbolic sizes, where those are known."""
        items = arg if type(arg) is tuple else (arg,)
        if EagerTensor not in map(type, items):
            return arg
        flat: list[Any] = []
        for item in items:
            value = self.read(item.data) if type(item) is EagerTensor else None
            if value is None or (sizes := self.contents.of(value)) is None:
                flat += [item] if value is None or value.data is None else value.data.ravel().tolist()
            else:
                flat += sizes.ravel().tolist()
        if known(*flat) and EagerTensor not in map(type, flat):
            return op.attribute_from_data(name, flat)
        is_whole = type(arg) is not tuple and (flat[0] is arg or op.parameters[name].kind is Kind.SCALAR)
        return flat[0] if is_whole and len(flat) == 1 else tuple(flat)

    def _with_symbols(self, op: Op, args: dict[str, Any]) -> dict[str, Any]:
        """Decompositions and gradient functions take attributes as numbers, which may be symbolic."""
        args = dict(args)
        for name, arg in args.items():
            if name in op.inputs:
                continue
            if type(arg) is EagerTensor and op.parameters[name].kind is Kind.SCALAR:
                args[name] = self.size_of(arg)
            elif type(arg) is EagerTensor:
                args[name] = (
                    tuple(
                        self.size_of(ops.slice(arg, [0], [at], [at + 1], [1], [0])) for at in range(arg.size)
                    )
                    if arg.ndim
                    else (self.size_of(arg),)
                )
            elif type(arg) is tuple:
                args[name] = tuple(self.size_of(item) if type(item) is EagerTensor else item for item in arg)
        return args

    def _add(self, op: Op, args: dict[str, Any], counts: Sequence[int], *, may_fold: bool) -> Node:
        """Append a node, unless its results are small constants. Return it either way."""
        args = op.map_inputs(self.value_of, args)
        for name, arg in args.items():
            if type(arg) is EagerTensor:
                args[name] = self.read(arg.data)
            elif type(arg) is tuple and EagerTensor in map(type, arg):
                args[name] = tuple(
                    self.read(item.data) if type(item) is EagerTensor else item for item in arg
                )
        self.builder.apply(op, args, counts)
        nodes = self.builder.block.nodes
        node = nodes[-1]
        self.contents.follow(node)
        if may_fold and (folded := self._folded(node)) is not None:
            nodes.pop()
            supply = map(self.builder.constant, folded)
            node = Node(op, args, op.map_results(lambda _: next(supply), node.results))
            for value in node.outputs:
                value.producer = None
        return node

    def _folded(self, node: Node) -> list[Array] | None:
        sizes = [self.contents.of(value) for value in node.outputs]
        if sizes and all(item is not None and known(*item.flat) for item in sizes):
            return [item.astype(value.dtype) for item, value in zip(sizes, node.outputs, strict=True)]
        if node.op.random or any(value.data is None or value.name for value in node.operands()):
            return None
        limit = _MAX_FOLDED_RANGE if node.op.data_dependent else _MAX_FOLDED
        for value in node.outputs:
            if not isinstance(value.type, TensorType) or (known(value.size) and value.size > limit):
                return None
        try:
            with tracing(None):
                return node.outputs_among(evaluate(node.op, node.map_args(lambda value: value.data)))
        except (ValueError, IndexError, ArithmeticError):
            if self.scope is self.root:
                raise
            return None  # the branch may never run

    # Changes in place

    def overwrite(self, target: EagerTensor, values: Any) -> None:
        """Give a tensor and its aliases new elements, broadcast and cast."""
        cell = target.data
        value = self.read(values) if type(values) is Cell else self.builder.constant(np.array(values))
        with using(self.builder):
            if value.dtype != cell.dtype:
                value = ops.cast(value, cell.dtype)
            if value.ndim != cell.ndim or not all(map(same, value.shape, cell.shape)):
                value = ops.expand(value, cell.shape)
        self.write(cell, value)

    def take_origin(self, target: EagerTensor, source: EagerTensor) -> None:
        """Put a tensor that was overwritten in the place of `source` on the tape."""
        origin = source.origin if source.needs_grad else None
        if origin is target.origin or not tape.is_recording():
            return
        if self.is_outside(target) and self.taping:
            raise Undecided("a tensor from outside the function is overwritten by one that needs a gradient")
        if type(DATA.__get__(target)) is Cell:
            if target.data.scope is not self.scope:
                self.scope.old_origins.setdefault(target, (target.needs_grad, target.origin))
            target.needs_grad, target.origin = origin is not None, origin

    # Backward

    def check_backward(self, outputs: Sequence[EagerTensor], inputs: Sequence[EagerTensor]) -> None:
        if not self.taping or self.scope is not self.root:
            raise Undecided("backward cannot be exported, or captured inside a branch or loop on a tensor")
        for tensor in (*outputs, *inputs):
            self.get_data(tensor)
        for tensor in inputs if self._depth == 0 else ():
            home = self.homes.get(tensor)
            self.differentiated.update(() if home is None else [home])
            real = self.arguments[home] if type(home) is int else home
            if isinstance(real, EagerTensor) and (hooks := HOOKS.__get__(real)) and hooks.functions:
                raise Undecided("a gradient is taken of a tensor that has hooks")

    @contextmanager
    def leaving_hooks(self) -> Iterator[None]:
        """In this block, gradients are traced that will go on through the real tape and its hooks."""
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    def accumulate(self, tensor: EagerTensor, grad: EagerTensor) -> None:
        if self.is_outside(tensor):
            self.leave_grad(tensor, self.read(grad.data))
        elif (own := GRAD.__get__(tensor)) is None:
            GRAD.__set__(tensor, self.tensor_on(grad.data.copy()))
        else:
            self.overwrite(own, (own + grad).data)

    # The result

    def graph(self, outputs: Sequence[EagerTensor], names: Sequence[str]) -> Graph:
        """Return what was traced with frozen tensors, as a model whose outputs have these names."""
        assert self.names is not None
        results = [self.read(tensor.data) for tensor in outputs]
        body = Block([*self.stages[0].loads], [*self.body.nodes], results)
        remove_dead_nodes(body)
        return Graph(
            body,
            [port_for(str(value.name), index, value) for index, value in enumerate(body.args)],
            [port_for(name, index, results[index]) for index, name in enumerate(names)],
        )


def _has_open_constant(op: Op, args: dict[str, Any]) -> bool:
    """Tell whether a symbolic size is given for an attribute that a graph cannot compute."""
    fixed = (args[name] for name, parameter in op.parameters.items() if parameter.kind is Kind.ATTRIBUTE)
    return not all(known(*arg) if type(arg) is tuple else known(arg) for arg in fixed)


def port_for(name: str, index: int, value: Value) -> Port:
    port = Port(name, index)
    if not isinstance(value.type, TensorType):
        return port
    shape = tuple(size if known(size) else -1 for size in value.shape)
    return dataclasses.replace(port, shape=shape, dtype=value.dtype)


def open_type(shape: Sequence[int | None], dtype: DType) -> TensorType:
    """Return the type in which each None or negative size is a new symbol."""
    return TensorType(tuple(unknown() if size is None or size < 0 else size for size in shape), dtype)
