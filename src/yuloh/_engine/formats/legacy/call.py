"""`Call`: one legacy op in a program, as its rule sees it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NoReturn

from ...base.dtypes import Array, DType
from ...base.errors import ModelError
from ...ir import Op, Undecided, Value
from ...ops import ops
from ..program_desc import ATTRIBUTE_FIELDS, attribute_value
from ..type_codes import dtype_of
from .scope import Scope, lod_value

if TYPE_CHECKING:
    from .translator import Translator

REQUIRED: Any = object()
_VAR, _VARS = ATTRIBUTE_FIELDS.index("var"), ATTRIBUTE_FIELDS.index("vars")
# What Paddle 1.8 calls these attributes.
_FORMER_NAMES = {
    "flip": {"dims": "axis"},
    "roll": {"dims": "axis"},
    "trace": {"dim1": "axis1", "dim2": "axis2"},
}


class Call:
    """Gives a rule the op's inputs as values, and decodes only the attributes that it asks for."""

    def __init__(self, translator: Translator, scope: Scope, desc: Any) -> None:
        self.translator, self.scope, self.builder = translator, scope, translator.builder
        self.type: str = desc.type
        self.input_names = {slot.name: names for slot in desc.inputs if (names := slot.vars)}
        self.output_names = {slot.name: names for slot in desc.outputs if (names := slot.vars)}
        self.attributes = {attribute.name: attribute for attribute in desc.attrs}
        for old, new in _FORMER_NAMES.get(self.type, {}).items():
            if old in self.attributes:
                self.attributes.setdefault(new, self.attributes[old])
        self.unread_slots = set(self.input_names)
        self.output_lods: dict[str, Value | list[Value] | None] = {}

    # Inputs

    def inputs(self, slot: str) -> list[Value]:
        """Return the tensors in a slot, which may be none."""
        if self.holds_array(slot):
            self.refuse(f"a tensor array as its input {slot}")
        self.unread_slots.discard(slot)
        return [self.scope.read(name).value for name in self.input_names.get(slot, ())]

    def input(self, slot: str) -> Value:
        values = self.inputs(slot)
        if len(values) != 1:
            raise ModelError(f"Its input {slot} must be one variable, but is {len(values)}.")
        return values[0]

    def optional(self, slot: str) -> Value | None:
        return self.input(slot) if slot in self.input_names else None

    def holds_array(self, slot: str) -> bool:
        return any(map(self.scope.is_array, self.input_names.get(slot, ())))

    def array(self, slot: str) -> Value:
        """Return an input that is a tensor array."""
        names = self.input_names.get(slot, ())
        if len(names) != 1 or not self.holds_array(slot):
            raise ModelError(f"Its input {slot} must be one tensor array.")
        self.unread_slots.discard(slot)
        return self.scope.read(names[0]).value

    def ignore(self, *slots: str) -> None:
        """Accept input slots that do not affect the results."""
        self.unread_slots.difference_update(slots)

    # Attributes

    def attr(self, name: str, default: Any = REQUIRED) -> Any:
        """Return an attribute, with lists as tuples. One that names variables gives their values."""
        attribute = self.attributes.get(name)
        if attribute is None:
            if default is REQUIRED:
                raise ModelError(f"It lacks the attribute {name}.")
            return default
        value = attribute_value(attribute)
        if attribute.type == _VAR:
            return self.scope.read(value).value
        if attribute.type == _VARS:
            return tuple(self.scope.read(item).value for item in value)
        if default is not REQUIRED and default is not None and _sort_of(value) != _sort_of(default):
            raise ModelError(f"Its attribute {name} is {value!r}, but must be {_sort_of(default)}.")
        return int(value) if type(value) is bool and type(default) is int else value

    def computed(self, name: str, default: Any, *slots: str) -> Any:
        """Return an IntArray or Scalar: the first of `slots` that is filled, or else the attribute.

        A slot marked `*` holds a list of one-element tensors.
        """
        self.ignore(*(slot.removesuffix("*") for slot in slots))
        for slot in slots:
            if slot.removesuffix("*") in self.input_names:
                return tuple(self.inputs(slot[:-1])) if slot.endswith("*") else self.input(slot)
        return self.attr(name, default)

    def dtype(self, name: str = "dtype", default: Any = REQUIRED) -> DType | None:
        """Return the dtype that an attribute holds the code of, or None for the code -1."""
        code = self.attr(name, default)
        return None if code == -1 else dtype_of(code)

    def layout(self, name: str, default: str = "NCHW") -> str:
        layout = self.attr(name, default)
        return default if layout == "AnyLayout" else layout

    def require(self, name: str, *allowed: Any) -> None:
        """Refuse the op unless an attribute is absent or has one of these values."""
        value = self.attr(name, None)
        if value is not None and value not in allowed:
            self.refuse(f"{name}={value!r}")

    def refuse(self, what: str) -> NoReturn:
        raise ModelError(f"yuloh does not support {self.type} with {what}.")

    # Outputs

    def count(self, slot: str) -> int:
        """Return how many variables an output slot holds: 0 if the model does not ask for it."""
        return len(self.output_names.get(slot, ()))

    def declared_shape(self, slot: str) -> tuple[int, ...] | None:
        """Return the shape that the file declares for the first variable of an output slot."""
        variable = self.scope.declaration(self.output_names[slot][0]) if self.count(slot) else None
        return None if variable is None else tuple(variable.type.dense.tensor.dims)

    def apply(self, op: Op, *args: Any, counts: tuple[int, ...] = (), **named: Any) -> Any:
        """Call an op. `counts` gives the lengths of its list results, in case its inputs' ranks do not."""
        return self.builder.apply(op, op.bind(args, named), counts)

    def inline(self, op: Op, *args: Any) -> Any:
        """Emit the parts of a composite op or, if they depend on something not yet known, the op itself."""
        nodes = self.builder.block.nodes
        count = len(nodes)
        try:
            return op.function(*args)
        except Undecided:
            del nodes[count:]
            return op(*args)

    def as_declared(self, value: Value, slot: str = "Out") -> Value:
        """Give a 0-D result the shape [1] if the file expects that, as files from before Paddle 2.5 do."""
        return self.inline(ops.at_least_1d, value) if self.declared_shape(slot) == (1,) else value

    def constant(self, data: Array) -> Value:
        return self.builder.constant(data)

    # LoD

    def lod(self, slot: str, position: int = 0) -> Value:
        """Return an input's LoD: a list of int64 offset arrays, empty if it has none."""
        names = self.input_names.get(slot, ())
        if position >= len(names):
            raise ModelError(f"It lacks the input {slot}.")
        return lod_value(self.scope.read(names[position]))

    def has_lod(self, slot: str) -> bool:
        """Tell whether any variable in an input slot may have a LoD when the graph runs."""
        return any(self.scope.read(name).lod is not None for name in self.input_names.get(slot, ()))

    def set_lod(self, slot: str, lod: Value | list[Value] | None) -> None:
        """Give a LoD to an output slot's variables: one for all, or a list with one each."""
        self.output_lods[slot] = lod


def _sort_of(value: Any) -> str:
    return (
        "a list" if isinstance(value, tuple | list) else "a string" if isinstance(value, str) else "a number"
    )
