"""The table of forms: how each op is spelled in legacy ops."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from ....base.declarations import Declarations
from ....base.dtypes import FLOAT32, INT32, DType
from ....ir import IF, WHILE, Node, TensorType, Undecided, Value, known, type_of, unknown
from ...type_codes import code_of
from . import kernels, version_1

Function = TypeVar("Function", bound=Callable[..., Any])
Slots = dict[str, list[Value]]


class Refused(Exception):
    """A form cannot take this node. The message says why, and may be empty."""


class NoKernel(Refused):
    def __init__(self, dtype: DType, step_type: str) -> None:
        super().__init__(f"for {dtype.name}")
        self.dtype, self.step_type = dtype, step_type


@dataclass(eq=False)
class Step:
    """A legacy op. Values in `attrs` are attributes that name variables."""

    type: str
    inputs: Slots
    outputs: Slots
    attrs: dict[str, Any] = field(default_factory=dict)

    def reads(self) -> list[Value]:
        named = [item for attr in self.attrs.values() for item in (attr if type(attr) is list else [attr])]
        slots = [value for values in self.inputs.values() for value in values]
        return slots + [item for item in named if type(item) is Value]

    def writes(self) -> list[Value]:
        return [value for values in self.outputs.values() for value in values]


def literal(data: Any, dtype: DType | None = None) -> Value:
    array = np.asarray(data, dtype)
    return Value(type_of(array), array)


def dtype_or(value: Value, default: DType = FLOAT32) -> DType:
    return value.dtype if isinstance(value.type, TensorType) else default


def is_computed(attribute: Any) -> bool:
    return type(attribute) is Value or (type(attribute) is tuple and Value in map(type, attribute))


def require(condition: Any, reason: str) -> None:
    if not condition:
        raise Refused(reason)


def constant(name: str, attribute: Any) -> Any:
    require(not is_computed(attribute), f"with a computed {name}")
    return attribute


def _slots(given: Mapping[str, Any]) -> Slots:
    listed = {slot: item if isinstance(item, list) else [item] for slot, item in given.items()}
    return {slot: values for slot, values in listed.items() if values and values[0] is not None}


_WITH_XSHAPE = ("reshape2", "transpose2", "unsqueeze2")
NO_NODE = Node(IF, {}, ([],))  # for steps that spell no node of the graph


class Spelling:
    """Collects the steps of one node."""

    def __init__(self, node: Node, version: int) -> None:
        self.node, self.version = node, version
        self.steps: list[Step] = []
        self.out: Any = node.results[0]

    def emit(self, type: str, inputs: Mapping[str, Any], outputs: Any = "Out", /, **attrs: Any) -> None:
        """Add a step. `outputs` maps slots to values, or lists the slots of the node's leading results.

        In the list, `~` marks a slot that the op needs and nothing reads.
        """
        if isinstance(outputs, str):
            results = iter(self.node.results)
            given = {slot: None if slot[0] == "~" else next(results) for slot in outputs.split()}
            outputs = {
                slot.lstrip("~"): _spare(slot, inputs) if out is None else out for slot, out in given.items()
            }
        self.steps.append(Step(type, _slots(inputs), _slots(outputs), attrs))

    def make(self, like: Any, type: str, inputs: Mapping[str, Any], /, **attrs: Any) -> Value:
        """Add a step whose one result is a new value of the type `like`, and return that."""
        out = Value(like)
        spare = {"XShape": _spare("~XShape", inputs)} if type in _WITH_XSHAPE else {}
        self.emit(type, inputs, {"Out": out, **spare}, **attrs)
        return out

    def cast(self, x: Value, dtype: DType) -> Value:
        if x.type is not None and x.dtype == dtype:
            return x
        like = x.type and TensorType(x.shape, dtype)
        return self.make(like, "cast", {"X": x}, in_dtype=code_of(dtype_or(x)), out_dtype=code_of(dtype))

    def vector(self, numbers: Any, dtype: DType = INT32) -> Value:
        """Return a number, an IntArray or a tensor as a tensor of rank 1."""
        if type(numbers) is not Value:
            if not is_computed(numbers):
                return literal(np.ravel(_clamped(numbers) if dtype == INT32 else numbers), dtype)
            parts = [self.vector(item, dtype) for item in numbers]
            return self.make(TensorType((len(parts),), dtype), "concat", {"X": parts}, axis=0)
        if numbers.data is not None and numbers.name is None:
            return literal(numbers.data.ravel(), dtype)
        x = self.cast(numbers, dtype)
        if x.type is not None and x.ndim == 1:
            return x
        if x.type == ((), FLOAT32) and self.version == 2:  # oneDNN cannot always reshape a 0-D tensor
            return self.make(TensorType((1,), dtype), "unsqueeze2", {"X": x}, axes=[0])
        size = unknown() if x.type is None else x.size
        return self.make(TensorType((size,), dtype), "reshape2", {"X": x}, shape=[-1])

    def ranked(self, x: Value) -> Value:
        """Return an operand that is to be broadcast. oneDNN, the predictor's default, takes no 0-D one."""
        return self.vector(x, FLOAT32) if x.type == ((), FLOAT32) else x

    def items(self, numbers: Any, dtype: DType = INT32) -> list[Value]:
        """Return an IntArray as tensors of one element each."""
        if type(numbers) is not Value:
            return [self.vector(item, dtype) for item in numbers]
        whole, one = self.vector(numbers, dtype), TensorType((1,), dtype)
        return [
            self.make(one, "slice", {"Input": whole}, axes=[0], starts=[at], ends=[at + 1], infer_flags=[1])
            for at in range(whole.size)
        ]

    def int_array(
        self, numbers: Any, tensor_slot: str | None, list_slot: str | None, dtype: DType = INT32
    ) -> tuple[dict[str, Any], list[int]]:
        """Return the input that carries an IntArray, if it is computed, and the attribute beside that."""
        if not is_computed(numbers):
            return {}, _clamped(numbers)
        is_whole = type(numbers) is Value
        attribute = [] if is_whole else _clamped([-1 if type(item) is Value else item for item in numbers])
        if tensor_slot and (is_whole or not list_slot):
            return {tensor_slot: self.vector(numbers, dtype)}, attribute
        assert list_slot is not None
        return {list_slot: self.items(numbers, dtype)}, attribute

    def scalar(self, number: Any, slot: str, dtype: DType, placeholder: Any) -> tuple[dict[str, Any], Any]:
        """The same for a Scalar. The attribute has the Python type of `placeholder`."""
        if is_computed(number):
            return {slot: self.vector(number, dtype)}, placeholder
        return {}, type(placeholder)(number)


def _clamped(numbers: Any) -> list[int]:
    """Attributes are 32 bits wide. Numbers beyond that stand for the far end of an axis."""
    return [max(1 - 2**31, min(int(number), 2**31 - 1)) for number in np.ravel(numbers).tolist()]


def _spare(slot: str, inputs: Mapping[str, Any]) -> Value:
    """Backward reads the shape of X from what XShape declares."""
    x = inputs.get("X")
    if slot == "~XShape" and isinstance(x, Value):
        return Value(TensorType((0, *(x.shape if x.type else (unknown(),))), dtype_or(x)))
    return Value(None)


FORMS: Declarations[Callable[[Spelling], None]] = Declarations()


def form(*op_names: str) -> Callable[[Function], Function]:
    """Declare a function that spells these ops. It takes a `Spelling`, then arguments of the op by name.

    An argument that it does not take must have its default, so none is ignored by accident.
    """

    def declare(function: Function) -> Function:
        declared = [*inspect.signature(function).parameters.values()][1:]
        takes_all = any(item.kind is item.VAR_KEYWORD for item in declared)

        def spell_node(spelling: Spelling) -> None:
            node = spelling.node
            taken = {item.name for item in declared}
            args = {name: arg for name, arg in node.args.items() if takes_all or name in taken}
            require_defaults(node, node.args.keys() - args.keys())
            function(spelling, **args)

        for name in op_names:
            FORMS.declare(name, spell_node)
        return function

    return declare


def require_defaults(node: Node, names: Any) -> None:
    for name in sorted(names):
        arg = node.args[name]
        is_default = arg is None or (not is_computed(arg) and arg == node.op.parameters[name].default)
        require(is_default, f"with {name}" if is_computed(arg) else f"with {name}={arg!r}")


def spell(node: Node, version: int) -> list[Step]:
    require(node.op.name in FORMS, "")
    spelling = Spelling(node, version)
    try:
        FORMS[node.op.name](spelling)
        _check(spelling)
    except Undecided as error:
        raise Refused(str(error)) from None
    return [*map(version_1.respell, spelling.steps)] if version == 1 else spelling.steps


def _check(spelling: Spelling) -> None:
    node, version = spelling.node, spelling.version
    for step in spelling.steps:
        if (dtype := kernels.unsupported_dtype(step)) is not None:
            raise NoKernel(dtype, step.type)
        if (reason := kernels.limit_on(step)) is not None:
            raise Refused(reason)
        if version == 1 and (reason := version_1.refusal(step)) is not None:
            raise Refused(reason)
        if step.type not in kernels.TAKE_EMPTY and any(map(is_empty, step.reads())):
            raise Refused("of an empty tensor")
        if (
            node.op.name not in ("full", "lstsq", "qr")  # the last two leave unwanted results empty
            and step.type not in kernels.TAKE_EMPTY
            and any(map(is_empty, node.outputs))
        ):
            raise Refused("to an empty tensor")


def is_empty(value: Value) -> bool:
    return isinstance(value.type, TensorType) and any(known(size) and size == 0 for size in value.shape)


def refusal(version: int, avoided: Mapping[str, str], node: Node) -> str | None:
    if node.op in (IF, WHILE):
        return None
    try:
        spell(node, version)
    except Refused as error:
        return str(error)
    return avoided.get(node.op.name)
