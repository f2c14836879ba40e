"""`Op`: the one declaration of an op, which every mode and back end reads."""

from __future__ import annotations

import enum
import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from ..base import dtypes
from ..base.contexts import holding
from ..base.dtypes import Array, DType
from .catalogue import Registry
from .sizes import Symbol, Undecided, is_whole, known
from .types import TensorType, type_of

Function = TypeVar("Function", bound=Callable[..., Any])
REQUIRED: Any = inspect.Parameter.empty
LONGEST_ATTRIBUTE = 1 << 16


class Kind(enum.Enum):
    """What a parameter takes. The value is the annotation that declares it."""

    TENSOR = "Array"
    TENSORS = "list[Array]"
    TENSOR_ARRAY = "TensorArray"
    # These three are attributes to the kernel, yet a graph may compute them at run time.
    INT_ARRAY = "IntArray"
    FLOAT_ARRAY = "FloatArray"
    SCALAR = "Scalar"
    DTYPE = "DType"
    ATTRIBUTE = ""


_KINDS = {kind.value: kind for kind in Kind}


class Parameter(NamedTuple):
    name: str
    kind: Kind
    default: Any
    optional: bool
    is_input: bool
    refuses_none: bool  # NumPy would take it for NaN

    @classmethod
    def declared_by(cls, parameter: inspect.Parameter) -> Parameter:
        annotation = str(parameter.annotation)
        text = annotation.removesuffix(" | None")
        text = {"Tensor": "Array", "list[Tensor]": "list[Array]"}.get(text, text)
        kind = _KINDS.get(text, Kind.ATTRIBUTE)
        is_input = kind in (Kind.TENSOR, Kind.TENSORS, Kind.TENSOR_ARRAY)
        optional = annotation.endswith(" | None")
        refuses_none = not optional and (is_input or kind is Kind.SCALAR or text == "float")
        return cls(parameter.name, kind, parameter.default, optional, is_input, refuses_none)


class Gradient(NamedTuple):
    """A function that gives the gradients of `inputs`, and the names that it reads."""

    inputs: tuple[str, ...]
    function: Callable[..., Any]
    reads: tuple[str, ...]


class Mode(Protocol):
    """What calling an op does: run it, add it to a graph, or plan it."""

    def apply(self, op: Op, args: dict[str, Any]) -> Any: ...

    def constant(self, data: Array) -> Any: ...


@dataclass(eq=False, repr=False)
class Op:
    """An op. `function` is its NumPy reference kernel or, for a composite, its decomposition.

    `args` below always maps every parameter's name to its argument. Results have one entry per name in
    `outputs`; an entry is a tensor, None when the op does not compute it, or a list if the name ends in `*`.
    """

    name: str
    function: Callable[..., Any]
    shape_rule: Callable[..., Any]
    outputs: tuple[str, ...] = ("out",)
    dtypes: frozenset[DType] | None = None  # what the first input may be
    is_composite: bool = False
    view_of: str | None = None
    mutates: tuple[str, ...] = ()
    data_dependent: bool = False  # an output's size depends on the inputs' values
    random: bool = False
    is_constant: bool = False  # no gradient flows through it; any other op without one fails in backward
    element: Callable[..., Any] | None = None
    gradients: list[Gradient] = field(default_factory=list)
    sampler: Callable[..., Iterable[Any]] | None = None
    edition: str = ""  # keeps apart the cached kernels of a custom op, whose code our source does not hold

    def __post_init__(self) -> None:
        declared = inspect.signature(self.function).parameters.values()
        self.parameters = {item.name: Parameter.declared_by(item) for item in declared}
        self.inputs = tuple(name for name, item in self.parameters.items() if item.is_input)
        self.output_names = tuple(name.removesuffix("*") for name in self.outputs)
        self._check_names("view_of", filter(None, [self.view_of]), self.inputs)
        self._check_names("mutates", self.mutates, self.inputs)
        self._rule_reads = self._names_read_by("shape rule", self.shape_rule, ["op", *self.parameters])

    def __repr__(self) -> str:
        return f"<op {self.name}>"

    # Declaring

    def per_element(self, function: Function) -> Function:
        """Declare the op elementwise. `function` computes one element, in the kernel language."""
        self._check_names("per_element", inspect.signature(function).parameters, self.parameters)
        self.element = function
        return function

    def gradient(self, *inputs: str) -> Callable[[Function], Function]:
        """Declare the gradient of `inputs`, written in ops.

        The function's parameters say what backward saves. It may name attributes, inputs, outputs,
        `<output>_grad` and `<input>_type`; the last gives a shape and dtype without keeping the data.
        """
        self._check_names("gradient", inputs, self.inputs)
        allowed = [*self.parameters, *self.output_names]
        allowed += [f"{name}_grad" for name in self.output_names] + [f"{name}_type" for name in self.inputs]

        def declare(function: Function) -> Function:
            reads = self._names_read_by("gradient", function, allowed)
            self.gradients.append(Gradient(inputs, function, reads))
            return function

        return declare

    def no_gradient(self) -> None:
        """Declare that the results are constants as far as backward is concerned."""
        self.is_constant = True

    def samples(self, function: Function) -> Function:
        """Declare the calls that this op is tested on."""
        self.sampler = function
        return function

    def _names_read_by(self, role: str, function: Callable[..., Any], allowed: list[str]) -> tuple[str, ...]:
        declared = inspect.signature(function).parameters.values()
        names = tuple(item.name for item in declared if item.kind is not item.VAR_KEYWORD)
        self._check_names(role, names, allowed)
        return names if len(names) == len(declared) else tuple(dict.fromkeys([*names, *self.parameters]))

    def _check_names(self, role: str, names: Iterable[str], allowed: Iterable[str]) -> None:
        if missing := [name for name in names if name not in allowed]:
            raise TypeError(
                f"{self.name}: its {role} names {', '.join(missing)}, but only these exist: "
                f"{', '.join(allowed)}."
            )

    # Calling

    def __call__(self, *positional: Any, **named: Any) -> Any:
        """Apply the op in the current mode. A number given for a tensor takes the other inputs' dtype."""
        if (mode := _mode.get(None)) is None:
            return _default_calls[0](self, positional, named)
        return mode.apply(self, self.operands(mode, positional, named))

    def operands(self, mode: Mode, positional: Sequence[Any], named: dict[str, Any]) -> dict[str, Any]:
        """Bind the arguments, and turn numbers and arrays given for tensors into `mode`'s constants."""
        args = self.bind(positional, named)
        for name in self.inputs:
            if isinstance(args[name], int | float | complex | np.generic):
                args[name] = mode.constant(self._number_as_array(args[name], args))
            elif isinstance(args[name], np.ndarray):
                args[name] = mode.constant(args[name])
            elif not known(args[name]):
                if not hasattr(mode, "size_as_tensor"):
                    raise Undecided(f"{self.name}: {name} is a size that is known only at run time")
                example = self._number_as_array(0 if is_whole(args[name]) else 0.0, args)
                args[name] = mode.size_as_tensor(args[name], example.dtype)
        return args

    def bind(self, positional: Sequence[Any], named: dict[str, Any]) -> dict[str, Any]:
        """Match arguments to parameters, fill in defaults, and put attributes in their usual form."""
        given = dict(zip(self.parameters, positional, strict=False), **named)
        if len(given) != len(positional) + len(named) or not given.keys() <= self.parameters.keys():
            raise TypeError(
                f"{self.name} takes ({', '.join(self.parameters)}), but got {len(positional)} positional "
                f"arguments and these named ones: {', '.join(named) or 'none'}."
            )
        args = {}
        for name, kind, default, optional, is_input, refuses_none in self.parameters.values():
            value = given.get(name, default)
            if value is REQUIRED and optional:
                value = None
            if value is REQUIRED or (value is None and refuses_none):
                raise TypeError(f"{self.name} needs the argument {name}.")
            if value is not None and kind is Kind.DTYPE:
                value = dtypes.as_dtype(value)
            elif kind is Kind.INT_ARRAY and isinstance(value, int | np.integer | Symbol):
                value = (int(value) if known(value) else value,)
            elif isinstance(value, list | tuple):
                value = list(value) if is_input else tuple(value)
            args[name] = value
        return args

    def _number_as_array(self, number: Any, args: dict[str, Any]) -> Array:
        tensors = [args[name] for name in self.inputs if hasattr(args[name], "ndim")]
        dtype = next((item.dtype for item in tensors if item.dtype != dtypes.BOOL), None)
        if dtype is None or (isinstance(number, float) and dtype not in dtypes.INEXACT):
            dtype = dtypes.FLOAT32 if isinstance(number, float) else dtypes.array_of(number).dtype
        return np.asarray(number, dtype)

    def attribute_from_data(self, name: str, data: Any) -> Any:
        """Turn the tensors that were given for a computed attribute into plain numbers."""
        if number := {Kind.INT_ARRAY: int, Kind.FLOAT_ARRAY: float}.get(self.parameters[name].kind):
            parts = data if isinstance(data, list | tuple) else [data]
            self.check_length(name, sum(map(np.size, parts)))
            return tuple(number(size) for part in parts for size in np.ravel(part))
        if np.size(data) != 1:
            raise ValueError(f"{self.name}: {name} must be one number, but has shape {list(np.shape(data))}.")
        return np.asarray(data).item()

    def check_length(self, name: str, length: int) -> None:
        """Refuse a tensor that is far too large to stand for a list of sizes or axes."""
        if length > LONGEST_ATTRIBUTE:
            raise ValueError(
                f"{self.name}: {name} has {length} items, but may have {LONGEST_ATTRIBUTE} at most."
            )

    def infer(self, args: dict[str, Any]) -> tuple[Any, ...]:
        """Check `args`, whose inputs are given as types, and return the results' types."""
        if self.dtypes is not None:
            first = args[self.inputs[0]]
            dtype = (first[0] if isinstance(first, list) else first).dtype
            if dtype not in self.dtypes:
                raise TypeError(
                    f"{self.name}: {self.inputs[0]} is {dtype.name}, but must be one of "
                    f"{', '.join(sorted(item.name for item in self.dtypes))}. Cast it first."
                )
        types = self.shape_rule(**{name: self if name == "op" else args[name] for name in self._rule_reads})
        return self.pack(types)

    def run_reference(self, args: dict[str, Any]) -> tuple[Any, ...]:
        """Run the reference kernel of a primitive op on NumPy data."""
        return self.run_inferred(args, self.infer(self.map_inputs(type_of, args)))

    def run_inferred(self, args: dict[str, Any], types: tuple[Any, ...]) -> tuple[Any, ...]:
        """Run the reference kernel on arguments that `infer` has accepted, giving `types`."""
        if self.view_of is None and not self.mutates and all(map(_holds_only_tensors, types)):
            args = self.map_inputs(_widen, args)
        with np.errstate(all="ignore"):
            results = self.pack(self.function(**args))
            return tuple([self._conform(*pair) for pair in zip(results, types, strict=True)])

    def _conform(self, data: Any, wanted: Any) -> Any:
        if isinstance(wanted, list):
            return [self._conform(*pair) for pair in zip(data, wanted, strict=True)]
        if not isinstance(wanted, TensorType):
            return data
        data = np.asarray(data).astype(wanted.dtype, copy=False)
        assert not known(*wanted.shape) or data.shape == wanted.shape, (self.name, data.shape, wanted.shape)
        return data

    def map_inputs(self, function: Callable[[Any], Any], args: dict[str, Any]) -> dict[str, Any]:
        """Return a copy of `args` with `function` applied to each tensor input."""
        mapped = dict(args)
        for name in self.inputs:
            if (value := args[name]) is not None:
                is_list = self.parameters[name].kind is Kind.TENSORS
                mapped[name] = [function(item) for item in value] if is_list else function(value)
        return mapped

    def map_results(self, function: Callable[[Any], Any], results: Sequence[Any]) -> tuple[Any, ...]:
        """Return `results` with `function` applied to each tensor."""
        return tuple(
            None if result is None else [*map(function, result)] if name[-1] == "*" else function(result)
            for name, result in zip(self.outputs, results, strict=True)
        )

    def flat_results(self, results: Sequence[Any]) -> list[Any]:
        """Return the tensors in `results`, in order."""
        flat: list[Any] = []
        self.map_results(flat.append, results)
        return flat

    def pack(self, returned: Any) -> tuple[Any, ...]:
        """Turn what a function returns into a tuple with an entry per output."""
        return (returned,) if len(self.outputs) == 1 else tuple(returned)

    def unpack(self, results: tuple[Any, ...]) -> Any:
        return results[0] if len(self.outputs) == 1 else results


def _holds_only_tensors(types: Any) -> bool:
    return types is None or isinstance(types, TensorType | list)


def _widen(data: Any) -> Any:
    is_half = isinstance(data, np.ndarray) and data.dtype in dtypes.HALVES
    return data.astype(np.float32) if is_half else data


registry = Registry()


class _Namespace:
    """`ops.name` finds an op when it is called, so families may use each other without import cycles."""

    def __getattr__(self, name: str) -> Op:
        if name.startswith("__") or name not in registry:
            raise AttributeError(f"no op is named {name}")
        return vars(self).setdefault(name, registry[name])


ops = _Namespace()

_mode: ContextVar[Mode | None] = ContextVar("mode", default=None)
_tracer: ContextVar[Any] = ContextVar("tracer", default=None)
_default_calls: list[Callable[[Op, tuple[Any, ...], dict[str, Any]], Any]] = []


# Returns the mode that `using` has set, or None if the default mode is in force.
special_mode = _mode.get

# Returns the tracer that stands in for eager mode here, or None.
capturing = _tracer.get


def set_default_call(call: Callable[[Op, tuple[Any, ...], dict[str, Any]], Any]) -> None:
    """Say what calling an op does outside any `using` block."""
    _default_calls[:] = [call]


def using(mode: Mode | None) -> AbstractContextManager[None]:
    """Send the op calls made in this block to `mode`, or with None to the tracer or the default mode."""
    return holding(_mode, _tracer.get() if mode is None else mode)


def stand_in(tracer: Any) -> None:
    """Do what `tracing` does, until this is called again."""
    _tracer.set(tracer)
    _mode.set(tracer)


@contextmanager
def tracing(tracer: Any) -> Iterator[None]:
    """Let a tracer stand in for eager mode in this block. With None, ops really run, even during capture."""
    with holding(_tracer, tracer), holding(_mode, tracer):
        yield
