"""`custom_op`: a NumPy function as an op of the engine."""

from __future__ import annotations

import functools
import inspect
import operator
import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._engine.ir import Op, TensorType, registry
from .._engine.ir.catalogue import CUSTOM_PREFIX
from .._engine.ir.sizes import differ
from ..framework._dtypes import engine_dtype
from ..tensor._ops import C
from ..tensor._tensor import Tensor
from ._elements import for_engine

Function = Callable[..., Any]


class Spec(NamedTuple):
    """A tensor's shape and NumPy dtype. A size may be a symbol, which allows arithmetic but has no value."""

    shape: tuple[int, ...]
    dtype: Any


def _only(kind: type) -> Function:
    def check(value: Any) -> Any:
        if not isinstance(value, kind):
            raise TypeError
        return value

    return check


# For each kind of attribute, the annotation that declares it, and what brings a value to that form.
_CONVERSIONS: dict[str, Function] = {
    "bool": _only(bool),
    "int": operator.index,
    "float": float,
    "str": _only(str),
    "Sequence[int]": lambda items: tuple(map(operator.index, items)),
    "Sequence[float]": lambda items: tuple(map(float, items)),
}


def _annotation(op_name: str, name: str, default: Any) -> str:
    annotation = type(default).__name__
    if isinstance(default, tuple | list):
        annotation = f"Sequence[{'float' if float in map(type, default) else 'int'}]"
    if annotation not in _CONVERSIONS:
        raise TypeError(
            f"{op_name}: the default of {name} is {default!r}. An attribute is a bool, an int, a float, "
            "a string or a tuple of numbers."
        )
    return annotation


def _names(function: Function) -> list[str]:
    return list(inspect.signature(function).parameters)


def _taking(parameters: Mapping[str, tuple[str, Any]], function: Function) -> Function:
    """Show `function` to the engine with these parameters, each given as its annotation and default."""
    declared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
        for name, (annotation, default) in parameters.items()
    ]
    vars(function)["__signature__"] = inspect.Signature(declared)
    return function


class CustomOp:
    """An op that `custom_op` has declared. Call it with tensors and attributes."""

    def __init__(
        self,
        name: str,
        kernel: Function,
        inputs: Sequence[str],
        attributes: Mapping[str, Any],
        outputs: Sequence[str],
        infer: Function,
    ) -> None:
        if not inputs:
            raise TypeError(f"{name}: an op needs a tensor, which is a parameter without a default.")
        if not name.isidentifier() or not name.isascii() or name.endswith("_"):
            raise ValueError(f"{name!r} cannot name an op. Use an ASCII identifier that does not end in _.")
        if CUSTOM_PREFIX + name in registry:
            raise ValueError(f"An op named {name} has already been declared. Give this one another name.")
        functools.update_wrapper(self, kernel)
        self._name, self._kernel, self._infer, self._attributes = name, kernel, infer, dict(attributes)
        self._kernel_reads, self._infer_reads = _names(kernel), _names(infer)
        self._kinds = {key: _annotation(name, key, default) for key, default in attributes.items()}
        parameters = dict.fromkeys(inputs, ("Array", inspect.Parameter.empty))
        parameters |= {key: (kind, attributes[key]) for key, kind in self._kinds.items()}
        run = _taking(
            parameters, lambda *given, **args: self._run(dict(zip(parameters, given, strict=False), **args))
        )
        self._op = Op(
            CUSTOM_PREFIX + name, run, lambda **args: self._op.unpack(self._types(args)), tuple(outputs)
        )
        self._op.edition = secrets.token_hex(8)
        self._op._check_names("infer", self._infer_reads, parameters)
        registry.add(self._op)

    def __call__(self, *positional: Any, **named: Any) -> Any:
        """Apply the op: at once, or to the graph that is being captured."""
        args = self._op.bind(positional, named)
        for name in self._op.inputs:
            if not isinstance(args[name], Tensor):
                raise TypeError(f"{self._name}: {name} must be a Tensor, not {type(args[name]).__name__}.")
        for name, kind in self._kinds.items():
            try:
                args[name] = _CONVERSIONS[kind](args[name])
            except (TypeError, ValueError):
                raise TypeError(f"{self._name}: {name} must be {kind}, not {args[name]!r}.") from None
        return getattr(C, self._op.name)(**args)

    def gradient(self, input: str) -> Callable[[Function], CustomOp]:
        """Declare an input's gradient, as a NumPy function that becomes an op too.

        Its parameters name what it needs: inputs, attributes, outputs, and `out_grad` for the output `out`.
        """
        op = self._op
        op._check_names("gradient", [input], op.inputs)

        def declare(kernel: Function) -> CustomOp:
            grads = [f"{name}_grad" for name in op.outputs]
            op._check_names("gradient", _names(kernel), [*op.parameters, *op.outputs, *grads])
            attributes = {key: item for key, item in self._attributes.items() if key in _names(kernel)}
            tensors = [name for name in dict.fromkeys([*_names(kernel), input]) if name not in attributes]
            like_input = _taking({input: ("", None)}, lambda **args: args[input])
            output = "grad" if "grad" not in tensors else f"grad{len(tensors)}"
            backward = CustomOp(
                f"{self._name}_{input}_grad", kernel, tensors, attributes, [output], like_input
            )
            reads = dict.fromkeys([*tensors, *attributes], ("", None))
            op.gradient(input)(_taking(reads, lambda **args: backward._op(**args)))
            return backward

        return declare

    def no_gradient(self) -> None:
        """Declare that backward stops at this op. Without this or a gradient, it raises there."""
        self._op.no_gradient()

    def per_element(self, function: Function) -> Function:
        """Declare the op elementwise, with a function of `lang` that is compiled and fused with others."""
        if len(self._op.outputs) != 1:
            raise TypeError(f"{self._name}: per_element needs an op with one output.")
        self._op.per_element(for_engine(function))
        return function

    def _types(self, args: Mapping[str, Any]) -> tuple[TensorType, ...]:
        op = self._op
        specs = dict(args) | {name: Spec(tuple(args[name].shape), args[name].dtype) for name in op.inputs}
        results = op.pack(self._infer(**{name: specs[name] for name in self._infer_reads}))
        if len(results) != len(op.outputs) or not all(isinstance(item, Spec) for item in results):
            raise TypeError(f"{self._name}: infer must return a Spec for each of {', '.join(op.outputs)}.")
        types = tuple(TensorType(tuple(shape), engine_dtype(dtype)) for shape, dtype in results)
        for name in op.inputs if op.element else ():
            if args[name].ndim != types[0].ndim or any(map(differ, args[name].shape, types[0].shape)):
                raise ValueError(
                    f"{self._name} is elementwise, so {name} must have the result's shape "
                    f"{list(types[0].shape)}, not {list(args[name].shape)}. Use broadcast_to first."
                )
        return types

    def _run(self, args: dict[str, Any]) -> Any:
        """Call the kernel on arrays that it cannot change, and check that it keeps the rule's word."""
        op, types = self._op, self._types(args)
        args |= {name: np.broadcast_to(args[name], np.shape(args[name])) for name in op.inputs}
        results = op.pack(self._kernel(**{name: args[name] for name in self._kernel_reads}))
        if (shapes := [*map(np.shape, results)]) != [type.shape for type in types]:
            raise ValueError(
                f"{self._name} gave results of shapes {shapes}, but should give "
                f"{[type.shape for type in types]}. An op's `infer` says what it gives."
            )
        return op.unpack(tuple(np.array(data, type.dtype) for data, type in zip(results, types, strict=True)))


def custom_op(
    *, name: str | None = None, infer: Function | None = None, outputs: Sequence[str] = ("out",)
) -> Callable[[Function], CustomOp]:
    """Declare a pure NumPy function as an op. Parameters with defaults are attributes, and the rest tensors.

    `infer` takes any of those parameters by name, with a `Spec` for each tensor, and returns a `Spec` for
    each output. By default the one output is like the first input.
    """

    def declare(kernel: Function) -> CustomOp:
        parameters = inspect.signature(kernel).parameters.values()
        inputs = [item.name for item in parameters if item.default is item.empty]
        attributes = {item.name: item.default for item in parameters if item.default is not item.empty}
        like_first = _taking(dict.fromkeys(inputs[:1], ("", None)), lambda **args: args[inputs[0]])
        return CustomOp(name or kernel.__name__, kernel, inputs, attributes, outputs, infer or like_first)

    return declare
